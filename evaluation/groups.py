"""Group photographs with known landmarks, composed from portraits and cluttered backgrounds."""

from collections.abc import Iterator, Sequence
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from skimage import data

from facesr_lite.arrays import Array
from facesr_lite.data import eye_distance

Portrait = tuple[Image.Image, Array]  # a picture and its (4, 2) landmarks
EYE_DISTANCE_RANGE = (12, 100)  # pixels, drawn log-uniformly
MAX_TILT = 30  # degrees in either direction
JPEG_QUALITY_RANGE = (60, 95)
COLUMN_COUNT, ROW_COUNT = 3, 2
CELL_SIZE = 400  # pixels: a head with the largest eye distance just fits
BACKGROUNDS = ("coffee", "rocket", "brick", "gravel", "immunohistochemistry", "page", "grass")


def compose_group_photos(
    portraits: Sequence[Portrait], seed: int
) -> Iterator[tuple[Image.Image, dict]]:
    """Yield pictures of six people, with each one's landmarks by their index in `portraits`."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(portraits))
    for start in range(0, len(order), COLUMN_COUNT * ROW_COUNT):
        background = Image.fromarray(getattr(data, rng.choice(BACKGROUNDS))()).convert("RGB")
        picture = background.resize((COLUMN_COUNT * CELL_SIZE, ROW_COUNT * CELL_SIZE))
        truth = {}
        for cell, index in enumerate(order[start : start + COLUMN_COUNT * ROW_COUNT].tolist()):
            head, landmarks = make_random_head(portraits[index], rng)
            corner = CELL_SIZE * (cell % COLUMN_COUNT), CELL_SIZE * (cell // COLUMN_COUNT)
            picture.paste(head, corner, mask=head)
            truth[index] = landmarks + corner
        picture.save(file := BytesIO(), "JPEG", quality=int(rng.integers(*JPEG_QUALITY_RANGE)))
        yield Image.open(file), truth


def make_random_head(portrait: Portrait, rng: np.random.Generator) -> Portrait:
    """Return the head in `portrait`, side-lit, resized and tilted, in a transparent cell."""
    photo, landmarks = portrait
    distance = float(np.exp(rng.uniform(*np.log(EYE_DISTANCE_RANGE))))
    size = np.rint(np.multiply(photo.size, distance / eye_distance(landmarks))).astype(int)
    landmarks = (landmarks + 0.5) * size / photo.size - 0.5
    centre = landmarks.mean(axis=0)
    pixels = np.asarray(photo.convert("RGB").resize(tuple(size), Image.Resampling.LANCZOS))
    x = (np.arange(size[0]) - centre[0]) / distance * rng.choice([-1, 1])
    illumination = 1 - rng.uniform(0, 0.6) * (1 + np.tanh(1.5 * x)) / 2
    head = Image.fromarray((pixels * illumination[:, None]).astype(np.uint8))

    mask = Image.new("L", head.size)
    corners = centre + distance * np.array([[-1.4, -2.1], [1.4, 1.7]])
    ImageDraw.Draw(mask).ellipse(corners.ravel().tolist(), 255)
    head.putalpha(mask.filter(ImageFilter.GaussianBlur(distance / 16)))

    max_offset = max(0, CELL_SIZE / 2 - 2.2 * distance)
    shift = np.rint(CELL_SIZE / 2 + rng.uniform(-1, 1, 2) * max_offset - centre)
    cell = Image.new("RGBA", (CELL_SIZE, CELL_SIZE))
    cell.paste(head, tuple(shift.astype(int).tolist()))
    degrees, pivot = rng.uniform(-MAX_TILT, MAX_TILT), centre + shift
    cell = cell.rotate(degrees, Image.Resampling.BICUBIC, center=tuple(pivot + 0.5))
    rotated = (landmarks - centre) @ [1, 1j] * np.exp(-1j * np.radians(degrees))
    return cell, np.column_stack([rotated.real, rotated.imag]) + pivot
