"""The training examples, with data augmentation by sub-pixel shifts.

Shifting an HR face by less than one LR pixel gives a different LR image, so at factor 4 each face
gives 16 examples. Each example has a current estimate, which every stage of training improves.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Seed
from ...camera import Camera
from ...data.faces import Faces
from ..interpolation import compute_first_estimate

MAX_PATCHES = 4_500_000  # at factor 4; bounds the memory and the time of a fit
EXAMPLES_PER_PERSON = 56  # tuned; more of the same person add little
FOLD_COUNT = 4  # each out-of-fold model then has three quarters of the people
BATCH_PATCHES = 4_000  # a batch fits in the processor's cache


def count_shifted_copies(train: Faces, factor: int) -> int:
    """Return the number of possible shifted copies of `train`, within the two limits above."""
    pixels = train.images[0].size
    people = train.person_numbers.max() + 1
    cost = pixels * (1 / factor**2 + 1 / 16) / 2  # half by the patch, half by the pixel
    allowed = min(EXAMPLES_PER_PERSON * people * pixels / 16, MAX_PATCHES) / cost
    return max(2, round(min(allowed, len(train) * factor**2)))


def make_shifted_copies(train: Faces, factor: int, count: int, rng: np.random.Generator) -> Faces:
    """Return `count` distinct copies of faces, each shifted by less than one LR pixel."""
    height, width = train.shape
    chosen = rng.permutation(len(train) * factor**2)[:count]
    faces, dy, dx = np.unravel_index(chosen, (len(train), factor, factor))
    padded = np.pad(train.images, [(0, 0)] + [(factor // 2, factor // 2)] * 2, mode="edge")
    views = np.lib.stride_tricks.sliding_window_view(padded, (1, height, width))
    return Faces(views[faces, dy, dx, 0], people=train.people[faces])


@dataclass(frozen=True)
class TrainingSet:
    """HR images, their LR images, the current estimates, and the person in each."""

    camera: Camera
    high: Array
    low: Array
    estimates: Array
    people: Array  # numbered from 0
    labels: Array  # the same people, as the faces label them
    framed: bool = True  # whether a patch's position in the image is a feature

    @classmethod
    def make(cls, faces: Faces, camera: Camera, rng: Seed, *, framed: bool = True) -> Self:
        """Apply the camera to the faces, and make the first estimates."""
        low = camera.capture(faces.images, rng=rng)
        estimates = np.empty_like(faces.images)
        data = cls(camera, faces.images, low, estimates, faces.person_numbers, faces.people, framed)
        for batch in data.iterate_batches():
            estimates[batch] = compute_first_estimate(low[batch], camera)
        return data

    def compute_errors(self, indices: Array) -> Array:
        """Return the true images minus the current estimates, at `indices`."""
        return self.high[indices] - self.estimates[indices]

    def project(self, indices: Array, regularisation: float) -> Array:
        """Return the current estimates at `indices`, made consistent with their LR images."""
        return self.camera.project(
            self.estimates[indices], self.low[indices], regularisation=regularisation
        )

    def iterate_batches(self, indices: Array | None = None) -> Iterator[Array]:
        """Yield `indices`, or all indices, in batches of about `BATCH_PATCHES` patches."""
        indices = np.arange(len(self.low)) if indices is None else indices
        size = max(1, BATCH_PATCHES // self.low[0].size)
        return (indices[start : start + size] for start in range(0, len(indices), size))

    def split_folds(self, rng: np.random.Generator) -> list[Array]:
        """Return the indices of each cross-validation fold. No person is in two folds."""
        one_person = len(np.unique(self.people)) == 1  # then only images can be held out
        groups = np.arange(len(self.low)) if one_person else self.people
        _, group = np.unique(groups, return_inverse=True)
        fold = rng.permutation(group.max() + 1)[group] % FOLD_COUNT
        return [np.flatnonzero(fold == index) for index in np.unique(fold)]

    def sample_indices(self, patches: int) -> Array:
        """Return evenly spaced indices of images that have about this many `patches` in all."""
        count = np.clip(patches // self.low[0].size, 1, len(self.low))
        return np.arange(count) * len(self.low) // count
