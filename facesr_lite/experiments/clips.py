"""Test clips that are harder than the synthetic ones: a real clip, and a still background."""

from pathlib import Path

import numpy as np

from ..arrays import Array
from ..data.clips import read_frames
from ..data.datasets import ORL_LANDMARKS, carphone_path
from ..video import Clip
from .fusion import face_mask

CARPHONE_LANDMARKS = ORL_LANDMARKS.with_name("carphone_landmarks.csv")


def carphone() -> tuple[Array, Array]:
    """Load Carphone, a real clip of a man who talks in a moving car.

    Returns
    -------
    frames : (120, H, W) ndarray
        The grey frames.
    landmarks : (120, 4, 2) ndarray
        The landmarks in each frame. A model labelled them, not a person.
    """
    return read_labelled_clip(carphone_path(), CARPHONE_LANDMARKS)


def read_labelled_clip(clip: str | Path, labels: str | Path) -> tuple[Array, Array]:
    """Return the frames of `clip`, and the ``(T, 4, 2)`` landmarks in the CSV file `labels`."""
    table = np.loadtxt(labels, delimiter=",", skiprows=1, ndmin=2)
    return np.array(list(read_frames(clip))), table[:, 1:].reshape(-1, 4, 2)


def on_still_background(clip: Clip, square: float) -> Array:
    """Replace the background of a clip with a static chequerboard.

    Parameters
    ----------
    clip : Clip
        A synthetic clip, whose background otherwise moves with the face.
    square : float
        The side of a square, in LR pixels.

    Returns
    -------
    (T, h, w) ndarray
        The frames, with the chequerboard outside `face_mask`.
    """
    y, x = np.indices(clip.frames.shape[1:]) // square
    masks = [face_mask(points, x.shape) for points in clip.landmarks]
    return np.where(masks, clip.frames, 0.3 + 0.4 * ((x + y) % 2)).astype(np.float32)
