"""Fusion methods side by side, and the regions in which they are scored."""

import numpy as np

from ..arrays import Array, Shape
from ..camera import Camera
from ..data import Faces
from ..data.align import eye_distance
from ..geometry import to_high
from ..metrics import psnr
from ..video import Clip, Track, part_mask
from ..video.fusion import collect


def compare_fusions(frames: Array, found: Track, train: Faces, camera: Camera) -> dict[str, Array]:
    """Estimate frame 0 by interpolation, and by fusion without and with the face prior.

    Parameters
    ----------
    frames : (T, h, w) ndarray
        The LR frames.
    found : Track
        The face's track through them.
    train : Faces
        The training faces of the prior.
    camera : Camera
        The camera that captured the frames.

    Returns
    -------
    dict of str to (H, W) ndarray
        The estimates ``"bicubic"``, ``"least-squares"`` and ``"prior"``.
    """
    registered = collect(frames, found, train, camera)
    return {
        "bicubic": camera.enlarge(frames[0]),
        "least-squares": registered.picture(registered.estimate_least_squares()),
        "prior": registered.picture(registered.estimate_with_prior()),
    }


def psnr_in_parts(face: Array, clip: Clip) -> float:
    """Return the PSNR within the boxes around the eyes, the nose and the mouth.

    Parameters
    ----------
    face : (H, W) ndarray
        An HR estimate of frame 0.
    clip : Clip
        The clip, which holds the ground truth and its landmarks.

    Returns
    -------
    float
        The PSNR in dB.
    """
    landmarks = to_high(clip.landmarks[0], len(clip.sharp) // clip.frames.shape[1])
    return float(psnr(face, clip.sharp, mask=part_mask(landmarks, clip.sharp.shape)))


def face_mask(landmarks: Array, shape: Shape) -> Array:
    """Return an elliptical mask of the face, 2.2 eye distances wide and 2.8 high.

    Parameters
    ----------
    landmarks : (4, 2) ndarray
        The landmarks. Their mean is the centre of the ellipse.
    shape : (int, int)
        The height and the width of the image.

    Returns
    -------
    (H, W) ndarray of bool
        True inside the ellipse.
    """
    y, x = np.indices(shape)
    centre_x, centre_y = landmarks.mean(axis=0)
    return np.hypot((x - centre_x) / 1.1, (y - centre_y) / 1.4) < eye_distance(landmarks)
