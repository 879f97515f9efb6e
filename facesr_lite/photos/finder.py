"""Finding the faces in a photo, and the four landmarks of each.

A detector proposes boxes. A regressor moves each box's landmarks onto the face, if there is one.
The face is then warped upright, and a classifier and the detector score it together.
"""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ..arrays import Array, as_face_landmarks, as_images
from ..data import as_picture, eye_distance
from ..geometry import to_high

# These four were tuned on London's training people and on images without faces.
MIN_CLASSIFIER_SCORE = -0.3  # a candidate below this is rejected without running the detector
DETECTION_WEIGHT = 0.25  # multiplies the log of the detection count, which is added to that score
MIN_UPRIGHT_SCORE = 0.65  # the threshold on that sum
MIN_SIDEWAYS_SCORE = 1.3  # the threshold in a rotated image, where a face is less likely
MAX_SIDEWAYS_SIDE = 320  # pixels: rotated images are searched at low resolution, to save time
NO_FACE_MESSAGE = "no face was found; expected a frontal face with 12 or more pixels between eyes"


def find_faces(image: Array | Image.Image) -> list[Array]:
    """Return the landmarks of each face in an image.

    A face must be nearly frontal, with at least 12 pixels between the eyes. If there is no upright
    face, the image is also searched after a rotation by 90 degrees in each direction.

    Parameters
    ----------
    image : (H, W) ndarray or PIL.Image.Image
        The image. An array holds floats in [0, 1].

    Returns
    -------
    list of (4, 2) ndarray
        The landmarks of each face, from the largest face to the smallest.

    Examples
    --------
    >>> from facesr_lite import load_faces
    >>> [landmarks.shape for landmarks in find_faces(load_faces("orl").images[0])]
    [(4, 2)]
    """
    grey = (image if isinstance(image, Image.Image) else as_picture(as_images(image))).convert("L")
    faces = _find_upright_faces(np.asarray(grey), MIN_UPRIGHT_SCORE) or _find_sideways_faces(grey)
    return sorted(faces, key=lambda landmarks: -eye_distance(landmarks))


def is_overlapping(first: Array, second: Array) -> bool:
    """Return whether the centre of either face lies within the other face.

    Parameters
    ----------
    first, second : (4, 2) ndarray
        The landmarks of two faces.

    Returns
    -------
    bool
        True if the centres are closer than the larger of the two eye distances.
    """
    distance = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    return bool(distance < max(eye_distance(first), eye_distance(second)))


def select_face(photo: Image.Image, start: ArrayLike | None = None) -> Array:
    """Return the validated landmarks `start`, or else those of the largest face in `photo`."""
    if start is not None:
        landmarks = as_face_landmarks(np.reshape(start, (-1, 2)), "start")
        return validate_landmarks(landmarks, photo.size)
    if faces := find_faces(photo):
        return faces[0]
    raise ValueError(NO_FACE_MESSAGE)


def validate_landmarks(landmarks: Array, size: tuple[int, ...]) -> Array:
    """Return `landmarks`. Raise ValueError unless they fit an image of `size` (width, height)."""
    if (landmarks < -0.5).any() or (landmarks > np.array(size) - 0.5).any():
        raise ValueError(
            f"landmarks {landmarks.round().tolist()} lie outside the image size {size}"
        )
    if (distance := eye_distance(landmarks)) < 4:
        raise ValueError(f"landmarks have eyes {distance:.2g} pixels apart; expected at least 4")
    return landmarks


def _find_upright_faces(grey: Array, min_score: float) -> list[Array]:
    """Return the faces in `grey` that reach `min_score`, after non-maximum suppression."""
    from .boxes import count_detections, propose  # these two modules import OpenCV, which is slow
    from .supervised_descent import load_supervised_descent, make_octaves, warp_upright

    levels = make_octaves(grey)
    regressor = load_supervised_descent()
    candidates = [regressor.refine(levels, landmarks) for landmarks in propose(grey)]
    scored = [(regressor.score(levels, landmarks), landmarks) for landmarks in candidates]
    faces: list[Array] = []
    for score, landmarks in sorted(scored, key=lambda pair: -pair[0]):
        if score < MIN_CLASSIFIER_SCORE or any(is_overlapping(landmarks, face) for face in faces):
            continue
        detection_count = count_detections(warp_upright(levels, landmarks, margin=10))
        if score + DETECTION_WEIGHT * np.log1p(detection_count) >= min_score:
            faces.append(landmarks)
    return faces


def _find_sideways_faces(image: Image.Image) -> list[Array]:
    """Return the faces in `image` that are rotated by 90 degrees, in its own coordinates."""
    reduction = -(-max(image.size) // MAX_SIDEWAYS_SIDE)
    grey = np.asarray(image.reduce(reduction))
    height, width = grey.shape
    for direction, origin in ((1, [width - 1, 0]), (-1, [0, height - 1])):
        if faces := _find_upright_faces(np.rot90(grey, direction).copy(), MIN_SIDEWAYS_SCORE):
            unrotated = [points[:, ::-1] * [-direction, direction] + origin for points in faces]
            return [to_high(landmarks, reduction) for landmarks in unrotated]
    return []
