"""Scores that compare an estimate with the ground truth, one image at a time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, as_images


def psnr(estimate: ArrayLike, truth: ArrayLike, *, mask: ArrayLike | None = None) -> Any:
    """Return the peak signal-to-noise ratio (PSNR), ``-10 * log10(mean squared error)``.

    Halving the mean squared error adds 3 dB.

    Parameters
    ----------
    estimate, truth : (H, W) or (N, H, W) array_like
        Images of the same shape, as floats. Both are clipped to [0, 1].
    mask : (H, W) or (N, H, W) bool array_like, optional
        The pixels to score. The default is all of them.

    Returns
    -------
    float or (N,) ndarray
        The score of each image, in decibels. Identical images score infinity.

    Raises
    ------
    ValueError
        If the shapes differ, an image is invalid, or `mask` selects no pixel.

    Examples
    --------
    >>> round(float(psnr(np.full((8, 8), 0.6), np.full((8, 8), 0.5))), 1)
    20.0
    """
    estimate, truth = _validate_pair(estimate, truth)
    selected = np.ones(truth.shape[-2:], bool) if mask is None else np.asarray(mask)
    if selected.dtype != bool or selected.shape not in (truth.shape, truth.shape[-2:]):
        raise ValueError(
            f"mask has dtype {selected.dtype} and shape {selected.shape}; "
            f"expected a boolean array of shape {truth.shape[-2:]}"
        )
    if not selected.any(axis=(-2, -1)).all():
        raise ValueError("mask is False everywhere in an image; expected at least one True pixel")
    error = np.mean((estimate - truth) ** 2, axis=(-2, -1), where=selected)
    with np.errstate(divide="ignore"):
        return -10 * np.log10(error)


def ssim(estimate: ArrayLike, truth: ArrayLike) -> Any:
    """Return the structural similarity (SSIM) of local means, contrasts and patterns.

    The window is the authors' Gaussian, with a standard deviation of 1.5 pixels.

    Parameters
    ----------
    estimate, truth : (H, W) or (N, H, W) array_like
        Images of the same shape, as floats. Both are clipped to [0, 1].

    Returns
    -------
    float or (N,) ndarray
        The score of each image. Identical images score 1.

    Raises
    ------
    ValueError
        If the shapes differ, an image is invalid, or a side is shorter than 11 pixels.

    References
    ----------
    Wang, Bovik, Sheikh and Simoncelli (2004). Image quality assessment: from error visibility to
    structural similarity.

    Examples
    --------
    >>> round(float(ssim(np.full((16, 16), 0.2), np.full((16, 16), 0.4))), 2)
    0.8
    """
    from skimage.metrics import structural_similarity

    estimate, truth = _validate_pair(estimate, truth)
    if min(truth.shape[-2:]) < 11:
        raise ValueError(
            f"truth has shape {truth.shape}; expected at least 11 x 11 pixels for SSIM"
        )
    if truth.ndim == 3:
        return np.array([ssim(*pair) for pair in zip(estimate, truth, strict=True)])
    return structural_similarity(
        estimate, truth, data_range=1, gaussian_weights=True, sigma=1.5, use_sample_covariance=False
    )


def _validate_pair(estimate: ArrayLike, truth: ArrayLike) -> tuple[Array, Array]:
    # An estimate that diverges far outside [0, 1] gets a low score, not an error.
    """Return `estimate` and `truth` as clipped float64 arrays of one shape."""
    estimate = as_images(estimate, "estimate", overshoot=8)
    truth = as_images(truth, "truth")
    if estimate.shape != truth.shape:
        raise ValueError(
            f"estimate has shape {estimate.shape}; expected the shape of truth, {truth.shape}"
        )
    return estimate.clip(0, 1).astype(float), truth.clip(0, 1).astype(float)
