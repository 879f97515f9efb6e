"""Marks and panels for the four parts of a face, which lessons 4, 5 and 7 share."""

import numpy as np

from facesr_lite import Faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import GREEN, ORANGE, PURPLE, SKY, Dots, Line, Picture, box
from facesr_lite.data import align_face
from facesr_lite.video import (
    LEAVES,
    NOSE,
    Part,
    PartModel,
    locations_of,
    part_boxes,
    part_mask,
    paste_parts,
)

from .panels import Mark

PART_COLOURS = (SKY, GREEN, ORANGE, PURPLE)  # in the order of PART_NAMES


def make_part_outlines(landmarks: Array) -> list[Mark]:
    """Return the outline of each part's box, for a face with these `landmarks`."""
    boxes = zip(part_boxes(landmarks), PART_COLOURS, strict=True)
    return [box(*edges, colour=colour) for edges, colour in boxes]


def make_part_dots(landmarks: Array) -> list[Mark]:
    """Return a dot at each of `landmarks`. The sizes differ, so that coincident eyes both show."""
    points = zip(landmarks, PART_COLOURS, (11, 7, 9, 9), strict=True)
    return [Dots(x, y, colour=colour, size=size) for (x, y), colour, size in points]


def make_tree_edges(landmarks: Array) -> list[Mark]:
    """Return a line from the nose of `landmarks` to each of the other three parts."""
    return [Line(*landmarks[[NOSE, leaf]].T, colour="#ffffff") for leaf in LEAVES]


def make_eigen_image(part: Part, index: int) -> Array:
    """Return eigen-image `index` of `part` at full contrast, with zero as mid-grey."""
    image = part.basis[index].reshape(part.mean.shape)
    return 0.5 + 0.5 * image / (abs(image).max() or 1)


def make_part_psnr_picture(estimate: Array, truth: Array, landmarks: Array, title: str) -> Picture:
    """Return a panel of `estimate`, titled with its PSNR against `truth` in the part boxes."""
    score = psnr(estimate, truth, mask=part_mask(landmarks, truth.shape))
    return Picture(estimate, f"{title}\n{score:.1f} dB in the boxes")


def compute_average_face(faces: Faces) -> tuple[Array, Array]:
    """Return the mean of some aligned `faces`, and its landmarks."""
    people = faces.one_each()[:30].mirrored()
    pairs = zip(people.images, people.require_landmarks(), strict=True)
    images, landmarks = zip(*(align_face(*pair, faces.shape) for pair in pairs), strict=True)
    return np.mean(images, axis=0), np.mean(landmarks, axis=0)


def project_parts(
    model: PartModel, image: Array, landmarks: Array, *, blend: bool = False
) -> Array:
    """Return `image` with each part replaced by its projection on the eigen-images of `model`."""
    locations = locations_of(landmarks)
    return paste_parts(image, model, locations, model.describe(image, locations), blend=blend)
