"""Simulated degradations of a photo, so that a restoration can be scored against the truth."""

from io import BytesIO

import numpy as np
from PIL import Image
from scipy.ndimage import uniform_filter1d

from facesr_lite.data import as_picture


def compress_photo(photo: Image.Image, file_format: str, quality: int) -> Image.Image:
    """Encode a photo in a lossy format, and decode it again.

    Parameters
    ----------
    photo : PIL.Image.Image
        A photo in mode L or RGB.
    file_format : {"JPEG", "WEBP"}
        The format.
    quality : int
        The encoder's quality setting, from 0 to 100.

    Returns
    -------
    PIL.Image.Image
        A copy with compression artefacts.
    """
    file = BytesIO()
    photo.save(file, file_format, quality=quality)
    return Image.open(file).convert(photo.mode)


def add_motion_blur(photo: Image.Image, length: int) -> Image.Image:
    """Blur a photo horizontally, as a moving camera does.

    Parameters
    ----------
    photo : PIL.Image.Image
        A photo in mode L or RGB.
    length : int
        The length of the blur in pixels. An even length also shifts the photo by half a pixel.

    Returns
    -------
    PIL.Image.Image
        A blurred copy.
    """
    return as_picture(uniform_filter1d(np.asarray(photo) / 255, length, axis=1))


def stretch_photo(photo: Image.Image, zoom: float) -> Image.Image:
    """Reduce a photo, and interpolate it back to its original size.

    Parameters
    ----------
    photo : PIL.Image.Image
        A photo in mode L or RGB.
    zoom : float
        The ratio of the original size to the reduced size.

    Returns
    -------
    PIL.Image.Image
        A copy of the same size, with the detail of the smaller image.
    """
    small = photo.resize((max(1, round(photo.width / zoom)), max(1, round(photo.height / zoom))))
    return small.resize(photo.size)
