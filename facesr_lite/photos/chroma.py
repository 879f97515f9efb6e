"""Colour for a restored luminance: a guided filter enlarges the chroma and removes its noise.

Within a small window, chroma is nearly a linear function of luminance. We fit that line at every LR
pixel, and apply it to the HR luminance. The residual is kept only where it exceeds the noise.

References
----------
He, Sun and Tang (2013). Guided image filtering.
"""

from functools import partial

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from skimage.color import rgb2ypbpr, ypbpr2rgb

from ..arrays import Array
from ..camera import Camera
from ..data import as_picture
from ..video.noise import estimate_noise

# These were tuned on six of London's people 011 to 030, and on four other colour images.
WINDOW_SIGMA = 1.5  # LR pixels: the standard deviation of the Gaussian window
REGULARISATION = 0.03**2  # where the luminance has less variance than this, the slope is near 0
NOISE_MARGIN = 1.2  # multiplies the measured chroma noise


def restore_colour(luminance: Array, photo: Image.Image) -> Image.Image:
    """Return the HR `luminance` with the colours of the LR `photo` that it was restored from."""
    if photo.mode == "L":
        return as_picture(luminance)
    camera = Camera(len(luminance) // photo.height)
    channels = np.moveaxis(rgb2ypbpr(np.asarray(photo) / np.float32(255)), -1, 0)
    grey, chroma = channels[0], channels[1:]
    guide = camera.reduce(luminance)
    slope, offset = local_lines(guide, chroma)
    residual = chroma - (slope * guide + offset)
    offset += _compute_wiener_gain(residual, _estimate_chroma_noise(grey, guide, chroma)) * residual
    high_chroma = camera.enlarge(slope) * luminance + camera.enlarge(offset)
    return as_picture(ypbpr2rgb(np.dstack([luminance, *high_chroma])))


def local_lines(guide: Array, chroma: Array) -> tuple[Array, Array]:
    """Fit ``chroma = slope * guide + offset`` by ridge regression in a window around each pixel.

    Parameters
    ----------
    guide : (H, W) ndarray
        The luminance.
    chroma : (C, H, W) ndarray
        The channels to predict from it.

    Returns
    -------
    slope : (C, H, W) ndarray
        The slope of the line at each pixel.
    offset : (C, H, W) ndarray
        Its value where `guide` is 0.

    References
    ----------
    He, Sun and Tang (2013). Guided image filtering.
    """
    mean = partial(gaussian_filter, sigma=WINDOW_SIGMA, axes=(-2, -1))
    covariance = mean(guide * chroma) - mean(guide) * mean(chroma)
    variance = mean(guide**2) - mean(guide) ** 2
    slope = covariance / (variance + REGULARISATION)
    return slope, mean(chroma) - slope * mean(guide)


def _estimate_chroma_noise(grey: Array, guide: Array, chroma: Array) -> float:
    """Return the standard deviation of the error in `chroma`, inside any flat border of `grey`."""
    interior = np.ix_(np.ptp(grey, axis=1) > 0, np.ptp(grey, axis=0) > 0)
    if not grey[interior].size:
        return 0.0
    white_noise = NOISE_MARGIN * np.mean([estimate_noise(channel[interior]) for channel in chroma])
    # JPEG's chroma error is too smooth to measure, but it grows with the luminance error.
    return float(max(white_noise, np.median(abs(grey - guide)[interior])))


def _compute_wiener_gain(residual: Array, noise: float) -> Array:
    """Return the fraction of the local power of a ``(2, H, W)`` `residual` that exceeds `noise`."""
    power = gaussian_filter(np.mean(residual**2, axis=0), 1)
    return (1 - noise**2 / (power + 1e-12)).clip(0)
