"""Marks for the particles of lesson 5, and panels of the face that they estimate."""

from dataclasses import replace

import numpy as np
from skimage.transform import resize

from facesr_lite.arrays import Array
from facesr_lite.classroom import INK, Dots, Picture
from facesr_lite.experiments import CAMERA
from facesr_lite.geometry import to_high
from facesr_lite.video import Belief, Clip, PartModel, paste_parts, to_hr_locations

from ..panels import Mark, make_crosses
from ..part_marks import PART_COLOURS


def mark_particles(locations: Array) -> list[Mark]:
    """Return a small dot for each of the (4, N, 3) particle `locations`."""
    size = 2 if locations.shape[1] > 50 else 4  # a few particles need larger dots to be seen
    pairs = zip(locations, PART_COLOURS, strict=True)
    return [Dots(*part[:, :2].T, colour=colour, size=size, opacity=0.7) for part, colour in pairs]


def mark_modes(locations: Array) -> list[Mark]:
    """Return large dots at the three most frequent of each part's resampled `locations`."""
    dots = list[Mark]()
    for part, colour in zip(locations, PART_COLOURS, strict=True):
        positions, counts = np.unique(part[:, :2], axis=0, return_counts=True)
        modes = positions[np.argsort(-counts)[:3]].T
        dots += [Dots(*modes, colour=INK, size=11), Dots(*modes, colour=colour, size=8)]
    return dots


def crop_to_face(picture: Picture, landmarks: Array, span: float = 2.6) -> Picture:
    """Return the square of `picture` around `landmarks` that is `span` eye distances wide."""
    shape = np.array(picture.image.shape)
    side = min(round(span * np.linalg.norm(landmarks[1] - landmarks[0])), *shape)
    top, left = (landmarks.mean(axis=0)[::-1] - side / 2).round().clip(0, shape - side).astype(int)
    marks = [replace(mark, x=mark.x - left, y=mark.y - top) for mark in picture.marks]
    return replace(picture, image=picture.image[top : top + side, left : left + side], marks=marks)


def make_particle_picture(clip: Clip, belief: Belief, t: int, title: str) -> Picture:
    """Return frame `t` of `clip` with the particles of `belief`, its estimate and the truth."""
    marks = mark_particles(belief.proposed.locations) + mark_modes(belief.landmarks[:, None])
    picture = Picture(clip.frames[t], title, marks + make_crosses(clip.landmarks[t]))
    return crop_to_face(picture, clip.landmarks[t])


def make_rebuilt_picture(
    model: PartModel, clip: Clip, belief: Belief, t: int, side: int
) -> Picture:
    """Return frame `t` of `clip` with the parts of `belief` pasted on, `side` pixels square."""
    locations = to_hr_locations(belief.resampled.locations.mean(axis=1), CAMERA.factor)
    coefficients = belief.resampled.means.mean(axis=1)
    face = paste_parts(CAMERA.enlarge(clip.frames[t]), model, locations, coefficients, blend=False)
    cropped = crop_to_face(Picture(face), to_high(clip.landmarks[t], CAMERA.factor)).image
    # A picture that already has the row's height stops `Sheet` from adjusting that height.
    image = resize(cropped, (side, side), order=0, anti_aliasing=False)
    return Picture(image, "the four parts, drawn where\nthe filter believes they are")
