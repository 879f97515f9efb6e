"""Point spread functions (PSFs), and the matrices that reduce and enlarge one axis of an image.

References
----------
Keys (1981). Cubic convolution interpolation for digital image processing.
"""

from collections.abc import Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from .arrays import Array, validate_choice

type Blur = str | float | Sequence[float]
BLURS = ("bicubic", "box", "gaussian", "fei")
# A Gaussian PSF is truncated at this many standard deviations, where it is 4e-6 of its peak.
GAUSSIAN_RADIUS = 5


def validate_blur(blur: Any) -> Blur:
    """Return `blur` as a hashable name, width or kernel. Raise ValueError if it is none of them."""
    if isinstance(blur, str):
        validate_choice(blur, BLURS, "blur")
        return blur
    if isinstance(blur, Real) and not isinstance(blur, bool) and 0 < float(blur) < np.inf:
        return float(blur)
    kernel = np.asarray(blur)
    if kernel.ndim != 1 or kernel.dtype.kind not in "fiu":
        raise ValueError(
            f"blur is {blur!r}; expected one of {', '.join(BLURS)}, a width above 0, or a 1-D "
            "kernel for both axes, such as [1, 3, 3, 1]"
        )
    if not 0 < kernel.sum() < np.inf:
        raise ValueError(f"blur is {blur!r}; expected finite kernel weights with a sum above 0")
    return tuple(kernel.astype(float).tolist())


def evaluate_cubic_kernel(distance: Array) -> Array:
    """Return Keys's kernel (a = -0.5) at `distance`: the "bicubic" of Pillow and of MATLAB."""
    d = np.abs(distance)
    near = (1.5 * d - 2.5) * d**2 + 1
    far = ((2.5 - 0.5 * d) * d - 4) * d + 2
    return np.where(d < 1, near, np.where(d < 2, far, 0))


@lru_cache(maxsize=64)
def make_reduction_matrix(size: int, factor: int, blur: Blur) -> Array:
    """Return the matrix that blurs and subsamples `size` HR pixels. Row i is LR pixel i's PSF."""
    low_size = -(-size // factor)
    padded_size = low_size * factor
    # "fei" and kernels repeat the edge pixel. Other PSFs are cut at the edge and renormalised.
    margin = 2 * factor if blur == "fei" else len(blur) if isinstance(blur, tuple) else 0
    taps = np.arange(-margin, padded_size + margin)
    distance = (taps + 0.5) / factor - (np.arange(low_size)[:, None] + 0.5)  # in LR pixels
    weights = _evaluate_psf(distance, factor, 0.5 if blur == "gaussian" else blur)
    matrix = _clamp_columns(weights / weights.sum(axis=1, keepdims=True), margin, padded_size)
    if blur == "fei":  # its mean filter pads with zeros
        offset = np.arange(padded_size) - np.arange(padded_size)[:, None]
        matrix = matrix @ ((offset >= -((factor - 1) // 2)) & (offset <= factor // 2)) / factor
    return _make_read_only(_clamp_columns(matrix, 0, size))


@lru_cache(maxsize=64)
def make_enlargement_matrix(low_size: int, factor: int, repeat_edge: bool = False) -> Array:
    """Return the bicubic interpolation matrix: MATLAB's if `repeat_edge`, or else Pillow's."""
    margin = 2 if repeat_edge else 0
    position = (np.arange(low_size * factor)[:, None] + 0.5) / factor - 0.5
    weights = evaluate_cubic_kernel(position - np.arange(-margin, low_size + margin))
    weights /= weights.sum(axis=1, keepdims=True)
    return _make_read_only(_clamp_columns(weights, margin, low_size))


@lru_cache(maxsize=64)
def compute_reduction_svd(size: int, factor: int, blur: Blur) -> Any:
    """Return the singular value decomposition of `make_reduction_matrix`."""
    return np.linalg.svd(make_reduction_matrix(size, factor, blur), full_matrices=False)


def _evaluate_psf(distance: Array, factor: int, blur: Blur) -> Array:
    """Return the unnormalised PSF at `distance`, in LR pixels from its centre."""
    if blur == "box":
        return (np.abs(distance) < 0.5).astype(float)
    if isinstance(blur, str):
        return evaluate_cubic_kernel(distance)
    if isinstance(blur, Sequence):
        taps = np.arange(len(blur) + 2) - (len(blur) + 1) / 2
        return np.interp(distance * factor, taps, [0, *blur, 0])
    # Scaled to 1 at the nearest HR pixel, so that a very narrow Gaussian does not underflow.
    squared = distance.round(12) ** 2
    excess = squared - squared.min()
    return np.exp(-excess / (2 * blur**2)) * (excess < (GAUSSIAN_RADIUS * blur) ** 2)


def _clamp_columns(weights: Array, start: int, size: int) -> Array:
    """Return `size` columns from `start` on, with each other column added to the nearest edge."""
    clamped = weights[:, start : start + size].copy()
    clamped[:, 0] += weights[:, :start].sum(axis=1)
    clamped[:, -1] += weights[:, start + size :].sum(axis=1)
    return clamped


def _make_read_only(matrix: Array) -> Array:
    """Return a read-only float32 copy of `matrix`, which callers can share through a cache."""
    matrix = matrix.astype(np.float32)
    matrix.flags.writeable = False
    return matrix
