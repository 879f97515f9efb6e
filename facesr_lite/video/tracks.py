"""What a tracker returns, and how it is scored."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..geometry import Similarity


@dataclass(frozen=True, repr=False)
class Track:
    """The position of a face in each of T frames.

    Parameters
    ----------
    landmarks : (T, 4, 2) ndarray
        The ``(x, y)`` of each point, in frame pixels. Row 0 is the tracker's own estimate, which
        may improve on the start that it was given.
    lost : (T,) bool ndarray
        True where the face was not found. The landmarks of those frames are unreliable.
    """

    landmarks: Array
    lost: Array

    def __len__(self) -> int:
        return len(self.landmarks)

    def __repr__(self) -> str:
        return f"Track({len(self)} frames, {self.lost.sum()} lost)"

    @property
    def motions(self) -> Array:
        """``(T, 3, 3)``: the matrices of the similarities from frame 0's pixels to each frame's."""
        first = self.landmarks[0]
        return np.array([Similarity.fit(first, points).matrix for points in self.landmarks])


def landmark_error(landmarks: Array, truth: Array) -> Array:
    """Return the mean distance of the four landmarks from their true positions.

    Parameters
    ----------
    landmarks, truth : (T, 4, 2) ndarray
        The tracked and the true landmarks.

    Returns
    -------
    (T,) ndarray
        The error in each frame, in pixels.
    """
    return np.linalg.norm(landmarks - truth, axis=-1).mean(axis=-1)


def motion_error(landmarks: Array, truth: Array) -> Array:
    """Return the error in the landmarks' displacement since frame 0.

    A constant offset causes no motion error. This is the error that blurs a fusion.

    Parameters
    ----------
    landmarks, truth : (T, 4, 2) ndarray
        The tracked and the true landmarks.

    Returns
    -------
    (T - 1,) ndarray
        The error in each frame after the first, in pixels.
    """
    return landmark_error(landmarks[1:] - landmarks[0], truth[1:] - truth[0])
