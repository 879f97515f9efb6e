"""Masks of the regions of a face in which a score is computed."""

import numpy as np

from facesr_lite.arrays import Array, Shape
from facesr_lite.data import Faces, eye_distance

# Half the width and half the height of each box, in eye distances.
INNER_FACE_BOX = (0.7, 0.875)  # excludes the hair, whose outline would dominate a gain
WHOLE_FACE_BOX = (1.1, 1.3)


def make_box_mask(shape: Shape, landmarks: Array, half_size: tuple[float, float]) -> Array:
    """Return the mask of a box of `half_size` eye distances around the mean of `landmarks`."""
    offsets = np.moveaxis(np.indices(shape)[::-1], 0, -1) - landmarks.mean(axis=0)
    half_size_in_pixels = eye_distance(landmarks) * np.array(half_size)
    return np.asarray(np.all(abs(offsets) <= half_size_in_pixels, axis=-1))


def make_face_masks(faces: Faces) -> Array:
    """Return an ``(N, H, W)`` mask of the inner face in each of `faces`."""
    landmarks = faces.require_landmarks()
    return np.array([make_box_mask(faces.shape, points, INNER_FACE_BOX) for points in landmarks])
