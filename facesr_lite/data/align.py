"""Aligning faces: warping each one so that its landmarks lie near a common target."""

import numpy as np
from PIL import Image

from ..arrays import Array, Shape
from ..geometry import TYPICAL_FACE, Similarity, as_complex, warp
from .faces import Faces

MIN_WARP_SCALE = 0.75  # a warp that reduces more than this aliases, so a filter reduces first


def eye_distance(landmarks: Array) -> Array:
    """Return the distance between the eyes, in pixels.

    Parameters
    ----------
    landmarks : (..., 4, 2) ndarray
        The landmarks of one face or of many.

    Returns
    -------
    (...) ndarray
        One distance for each face.
    """
    return np.linalg.norm(landmarks[..., 1, :] - landmarks[..., 0, :], axis=-1)


def target_landmarks(shape: Shape) -> Array:
    """Return the landmarks of a typical face in an aligned image.

    Parameters
    ----------
    shape : tuple of int
        The shape of the image, which ends in ``(H, W)``.

    Returns
    -------
    (4, 2) ndarray
        The eyes are level and centred, ``0.36 * W`` apart and ``0.44 * H`` from the top.
    """
    height, width = shape[-2:]
    return TYPICAL_FACE * 0.36 * width + [(width - 1) / 2, 0.44 * height]


def align_face(
    image: Array, landmarks: Array, shape: Shape, *, rotate: bool = True
) -> tuple[Array, Array]:
    """Warp a face so that its landmarks lie near the `target_landmarks` of `shape`.

    Parameters
    ----------
    image : (H, W) ndarray
        A grey image that contains the face.
    landmarks : (4, 2) ndarray
        The landmarks of the face in `image`.
    shape : tuple of int
        The height and width of the result.
    rotate : bool
        If False, the face is only shifted and scaled, and keeps its tilt.

    Returns
    -------
    image : ndarray
        The aligned face, with the given `shape`.
    landmarks : (4, 2) ndarray
        Its landmarks.
    """
    target = target_landmarks(shape)
    scale = Similarity.fit(landmarks, target).scale
    if scale < MIN_WARP_SCALE:
        size = np.ceil(np.array(image.shape[::-1]) * scale).astype(int)
        landmarks = (landmarks + 0.5) * size / image.shape[::-1] - 0.5
        image = np.asarray(Image.fromarray(image).resize(tuple(size), Image.Resampling.LANCZOS))
    transform = Similarity.fit(landmarks, target)
    if not rotate:
        shift = as_complex(target - transform.scale * landmarks).mean()
        transform = Similarity(transform.scale, shift)
    return warp(image, transform, shape).clip(0, 1), transform.move(landmarks)


def shifted(images: Array, pixels: int) -> Array:
    """Misalign images by a diagonal shift, repeating their border pixels.

    Parameters
    ----------
    images : (H, W) or (N, H, W) ndarray
        The images to shift.
    pixels : int
        The shift to the right and downwards. A negative value shifts left and upwards.

    Returns
    -------
    ndarray
        A shifted copy of `images`.
    """
    rows, columns = ((np.arange(side) - pixels).clip(0, side - 1) for side in images.shape[-2:])
    return images[..., rows[:, None], columns]


def inner_faces(aligned: Faces) -> Faces:
    """Crop aligned faces to a square from brow to chin, which excludes hair and background.

    Parameters
    ----------
    aligned : Faces
        Faces that were loaded with ``aligned=True``.

    Returns
    -------
    Faces
        The crops. Their side is 70% of the shorter image side, rounded down to a multiple of 8.
    """
    height, width = aligned.shape
    side = max(8, int(0.7 * min(height, width)) // 8 * 8)
    centre = target_landmarks(aligned.shape).mean(axis=0) + 0.5
    left, top = np.rint(centre - side / 2).astype(int).clip(0, [width - side, height - side])
    images = aligned.images[:, top : top + side, left : left + side]
    landmarks = None if aligned.landmarks is None else aligned.landmarks - [left, top]
    return Faces(images, landmarks, aligned.people, folds=aligned.folds)
