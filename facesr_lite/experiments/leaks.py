"""Refuse to score the shipped weights on the people that they were trained on.

Those are the training people of ORL's fold 0. They are recognised by their pixels, because a label
such as ``s2`` is common in other data sets too.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

import numpy as np

from ..arrays import Array
from ..data import Faces
from ..photos import load_faces
from ..photos.models import resize_images
from ..still.networks.network import shipped_weights_guard
from .identity import compute_pixel_features

RUN_LENGTH = 20  # pixels of one row; so many equal grey levels identify a crop of a photograph
MIN_RUN_LEVELS = 8  # distinct grey levels; a flatter run could match by chance
THUMBNAIL_SHAPE = (28, 23)  # a quarter of ORL's size, which averages out noise and compression
MAX_CORRELATION = 0.97  # of two thumbnails; different people in ORL reach 0.90
type Subset = Literal["train", "test"]  # of ORL's fold 0


@contextmanager
def guard_shipped_weights(test: Faces, settings: Mapping[str, Any]) -> Iterator[None]:
    """Make a shipped network raise ValueError in this block if its score on `test` is invalid.

    The network itself calls the check, so it does not matter which object or function holds it.
    """

    @cache
    def validate_use() -> None:
        if "training_size" in settings:
            raise ValueError(
                f"training_size is {settings['training_size']}, but the shipped weights have a "
                "fixed training set; expected no training_size with a pretrained network"
            )
        if people := test.people[flag_orl_copies(test, "train")].tolist():
            raise ValueError(
                f"the shipped weights were fitted on these test people, such as {people[0]!r}; "
                "expected the test people of ORL's fold 0, or people who are not in ORL"
            )

    with shipped_weights_guard.set(validate_use):
        yield


def reject_other_folds(train: Faces) -> None:
    """Raise ValueError if `train` is from another fold of ORL than 0, unless a guard is active.

    Outside `guard_shipped_weights` the test faces are unknown. But a split that trains on fold 0's
    test people must test on people whom the shipped weights have seen.
    """
    if shipped_weights_guard.get(None) is None and flag_orl_copies(train, "test").any():
        raise ValueError(
            "train contains test people of ORL's fold 0, so the shipped weights were fitted on "
            "this split's test people; expected the training faces of fold 0"
        )


def flag_orl_copies(faces: Faces, subset: Subset) -> Array:
    """Return whether each of `faces` is a cropped or resized copy of an image in ORL's `subset`."""
    pixels, thumbnails = _index_orl(subset)
    runs = map(_extract_run, faces.images)
    is_cropped = [len(set(run)) >= MIN_RUN_LEVELS and run in pixels for run in runs]
    correlations = (
        compute_pixel_features(resize_images(faces.images, THUMBNAIL_SHAPE)) @ thumbnails.T
    )
    return (correlations.max(axis=1) > MAX_CORRELATION) | is_cropped


@cache
def _index_orl(subset: Subset) -> tuple[bytes, Array]:
    """Return the pixels and the thumbnails of `subset`: unaligned, aligned, and both mirrored."""
    splits = [load_faces("orl", aligned=aligned).split(0) for aligned in (False, True)]
    versions = [train if subset == "train" else test for train, test in splits]
    images = np.concatenate([faces.mirrored().images for faces in versions])
    return _quantise(images).tobytes(), compute_pixel_features(
        resize_images(images, THUMBNAIL_SHAPE)
    )


def _extract_run(image: Array) -> bytes:
    """Return the central run of pixels with the most grey levels, of five rows of `image`."""
    height, width = image.shape
    left = max(0, (width - RUN_LENGTH) // 2)
    runs = _quantise(image[height * np.arange(3, 8) // 10, left : left + RUN_LENGTH])
    return max((run.tobytes() for run in runs), key=lambda run: len(set(run)))


def _quantise(images: Array) -> Array:
    """Return `images` as 8-bit grey levels."""
    return np.rint(images.clip(0, 1) * 255).astype(np.uint8)
