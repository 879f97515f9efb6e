"""Data augmentation: unlimited training examples from a few faces, and random cameras.

The ranges of the random numbers are our own choices.

References
----------
Zhang, Liang, Van Gool and Timofte (2021). Designing a practical degradation model for deep blind
image super-resolution.
"""

import numpy as np
from PIL import Image

from ...arrays import Array, Seed, Shape
from ...camera import Camera
from ...geometry import centred, pixel_positions
from ...psf import evaluate_cubic_kernel

# The filters with which programs reduce a picture, as functions of the distance in LR pixels.
FILTERS = {
    "bicubic": evaluate_cubic_kernel,
    "lanczos": lambda d: np.sinc(d) * np.sinc(d / 3) * (abs(d) < 3),
    "box": lambda d: 1.0 * (abs(d) < 0.5),
    "bilinear": lambda d: (1 - abs(d)).clip(0),
    "no antialiasing": lambda d: 1.0 * (abs(d) == abs(d).min()),
}
FILTER_PROBABILITIES = (0.3, 0.25, 0.2, 0.1, 0.15)


def random_camera(factor: int = 4, *, rng: Seed = None) -> Camera:
    """Draw a camera with a random filter and, each at random, more blur, noise and JPEG.

    Parameters
    ----------
    factor : int
        The factor of the camera.
    rng : int or numpy.random.Generator, optional
        The source of randomness.

    Returns
    -------
    Camera
        One of the cameras that `Blind` is trained on.
    """
    rng = np.random.default_rng(rng)
    distances = centred(11 * factor) / factor
    kernel = FILTERS[str(rng.choice(list(FILTERS), p=FILTER_PROBABILITIES))](distances)
    if rng.random() < 0.4:
        width = rng.uniform(0.1, 1.1)
        kernel = np.convolve(kernel, np.exp(-0.5 * (distances / width) ** 2))
    noise = 10 / 255 * rng.random() ** 1.5 if rng.random() < 0.45 else 0.0
    quality = int(98 - 68 * rng.random() ** 1.3) if rng.random() < 0.6 else None
    return Camera(factor, blur=kernel.tolist(), noise=noise, jpeg=quality)


def crop_mirrored(image: Array, corner: Array, shape: Shape | Array) -> Array:
    """Return the crop of `shape` at the ``(row, column)`` `corner`, mirrored outside `image`."""
    for axis, (start, side) in enumerate(zip(corner, shape, strict=True)):
        size = image.shape[axis]
        index = np.arange(start, start + side) % (2 * size)
        image = image.take(np.minimum(index, 2 * size - 1 - index), axis)
    return image


def apply_random_tone(image: Array, strength: float, rng: np.random.Generator) -> Array:
    """Change `image`'s gamma, contrast and brightness, each by up to about `strength`."""
    gamma = np.exp(strength * rng.uniform(-1, 1))
    contrast = np.exp(strength * rng.uniform(-1, 1))
    toned = image.clip(0, 1) ** float(gamma)
    mean = toned.mean()
    toned = (toned - mean) * float(contrast) + mean + strength * rng.uniform(-0.3, 0.3)
    return toned.clip(0, 1)


def sample_view(image: Array, side: int, zoom: float, rng: np.random.Generator) -> Array:
    """Return a square of `image` at `zoom`, usually central, rotated by up to 15 degrees."""
    padded_side = round(1.25 * side / 2) * 2 + side % 2  # it contains the rotated square
    span = max(2, round(padded_side / zoom))
    slack = np.subtract(image.shape, side / zoom)
    corner = slack * rng.beta(2, 2, 2) - (span - side / zoom) / 2
    crop = Image.fromarray(crop_mirrored(image, corner.round().astype(int), (span, span)))
    crop = crop.resize((padded_side, padded_side), Image.Resampling.LANCZOS)
    crop = crop.rotate(rng.uniform(-15, 15), Image.Resampling.BICUBIC)
    margin = (padded_side - side) // 2
    return np.asarray(crop)[margin : margin + side, margin : margin + side]


def add_random_backdrop(image: Array, rng: np.random.Generator) -> Array:
    """Return `image` with a plain backdrop outside a random, wavy outline.

    ORL has few clean edges: its backdrop is dark, and its outlines have a halo.
    """
    side = len(image)
    radius = side * rng.uniform(0.45, 1.2)
    off_centre = (radius - side * rng.uniform(0.1, 0.45)) * 1j ** rng.uniform(0, 4)
    offsets = (pixel_positions(image.shape) - side * (0.5 + 0.5j) - off_centre).astype(np.complex64)
    angles = np.angle(offsets)
    outside = abs(offsets) - radius
    for frequency in (2, 5, 11, 23):
        amplitude = radius * rng.normal(0, 0.15 / frequency**1.3)
        outside -= amplitude * np.sin(frequency * angles + rng.uniform(0, 2 * np.pi))
    opacity = 0.5 + 0.5 * np.tanh(outside / rng.uniform(0.6, 2))
    return image + opacity * (rng.random() ** 0.5 - image)
