"""Scores for samples, which measure what PSNR does not: fine detail and spread."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array


def detail(images: Array, truth: Array, *, mask: ArrayLike = True) -> Array:
    """Return the amount of fine detail in each image, relative to its ground truth.

    The amount is the standard deviation of the vertical second differences. It does not measure
    whether the detail is correct: noise also scores high.

    Parameters
    ----------
    images, truth : (H, W) or (N, H, W) ndarray
        The estimates and their ground truth.
    mask : array_like of bool
        The pixels to include, broadcast to the shape of `truth`.

    Returns
    -------
    float or (N,) ndarray
        1 where an image has as much detail as its ground truth.

    Examples
    --------
    >>> stripes = np.tile([[0.0], [1.0]], (4, 8))
    >>> float(detail(0.25 * stripes, stripes))
    0.25
    """
    included = np.broadcast_to(np.asarray(mask), truth.shape)[..., 1:-1, :]
    actual, expected = (np.diff(stack, 2, axis=-2) for stack in (images, truth))
    return actual.std((-2, -1), where=included) / expected.std((-2, -1), where=included)


def rank_among(samples: Array, truth: Array) -> Array:
    """Count the samples that lie below each true value.

    If the truth is one more draw from the samples' distribution, all ranks are equally likely.

    Parameters
    ----------
    samples : (S, ...) ndarray
        S samples of each value.
    truth : (...) ndarray
        The true values.

    Returns
    -------
    (...) ndarray of int
        Ranks from 0 to S.
    """
    return np.sum(samples < truth, axis=0)


def within_range(samples: Array, truth: Array) -> Array:
    """Return whether each true value lies between its smallest and its largest sample.

    Parameters
    ----------
    samples : (S, ...) ndarray
        S samples of each value.
    truth : (...) ndarray
        The true values.

    Returns
    -------
    (...) ndarray of bool
        True with probability (S - 1) / (S + 1) if the samples come from the true posterior.
    """
    ranks = rank_among(samples, truth)
    return (ranks > 0) & (ranks < len(samples))
