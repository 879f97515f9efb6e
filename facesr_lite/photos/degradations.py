"""Simulated degradations of real photos, so that a restoration can be scored against the truth."""

import numpy as np
from PIL import Image

from ..arrays import Seed
from ..data import as_picture


def reduce_photo(photo: Image.Image, factor: int) -> Image.Image:
    """Reduce `photo` by `factor`, with an antialiased bicubic filter."""
    return photo.resize((photo.width // factor, photo.height // factor), Image.Resampling.BICUBIC)


def with_noise(photo: Image.Image, noise: float, *, rng: Seed = 0) -> Image.Image:
    """Add Gaussian noise to a photo, independently in each channel.

    Parameters
    ----------
    photo : PIL.Image.Image
        A photo in mode L or RGB.
    noise : float
        The standard deviation, on a scale of 0 to 1.
    rng : int or Generator
        The source of randomness.

    Returns
    -------
    PIL.Image.Image
        A noisy copy.
    """
    pixels = np.asarray(photo) / 255
    return as_picture(pixels + np.random.default_rng(rng).normal(0, noise, pixels.shape))
