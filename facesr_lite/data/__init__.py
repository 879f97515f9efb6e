"""Faces, and the files that they come from."""

from .align import (
    align_face,
    eye_distance,
    fit_similarity_matrix,
    inner_faces,
    shifted,
    target_landmarks,
)
from .clips import read_frames, read_pictures
from .datasets import carphone_path
from .download import fetch
from .faces import Faces
from .images import as_grey, as_photo, as_picture, read_image, read_photo

__all__ = [
    "Faces",
    "align_face",
    "as_grey",
    "as_photo",
    "as_picture",
    "carphone_path",
    "eye_distance",
    "fetch",
    "fit_similarity_matrix",
    "inner_faces",
    "read_frames",
    "read_image",
    "read_photo",
    "read_pictures",
    "shifted",
    "target_landmarks",
]
