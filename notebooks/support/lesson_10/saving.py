"""Saving a sample with a label, so that it cannot be mistaken for a photograph."""

from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from facesr_lite.arrays import Array, as_images

LABEL = "INVENTED DETAIL\nnot evidence of identity"
DESCRIPTION = (
    "Invented detail: one of many faces that fit a low-resolution image, drawn by a generative "
    "model of facesr-lite. It is not a photograph, and not evidence of identity."
)
MIN_WIDTH = 180  # pixels; in a narrower image the label is illegible


def add_warning_label(sample: Array) -> Image.Image:
    """Return `sample`, enlarged without smoothing if it is small, above a band with `LABEL`."""
    sample = as_images(sample, "sample")
    if sample.ndim != 2:
        raise ValueError(f"sample has shape {sample.shape}; expected (H, W), not a stack")
    zoom = -(-MIN_WIDTH // sample.shape[1])
    levels = np.rint(255 * sample.clip(0, 1)).astype(np.uint8)
    levels = levels.repeat(zoom, 0).repeat(zoom, 1)
    height, width = levels.shape
    font_size = width // 14
    picture = Image.fromarray(np.pad(levels, [(0, 3 * font_size), (0, 0)]))
    centre = (width / 2, height + 1.5 * font_size)
    font = ImageFont.load_default(font_size)
    ImageDraw.Draw(picture).text(centre, LABEL, 255, font, anchor="mm", align="center")
    return picture


def save_sample(sample: Array, path: str | PathLike[str]) -> None:
    """Write `sample` to the PNG file `path`, marked as invented in its pixels and metadata."""
    path = Path(path).expanduser()
    if path.suffix.lower() != ".png":
        raise ValueError(f"path is {path.name!r}; expected a PNG file name, ending in .png")
    metadata = PngInfo()
    metadata.add_text("Description", DESCRIPTION)
    add_warning_label(sample).save(path, pnginfo=metadata)
