"""The building blocks of any particle filter (sequential Monte Carlo), independent of faces.

A posterior is held as a *cloud* of weighted samples, the particles. Weights arrive as logarithms,
because the likelihood of an image is far too small for a float.

References
----------
Gordon, Salmond and Smith (1993). Novel approach to nonlinear/non-Gaussian Bayesian state
estimation. (The bootstrap filter.)
Kitagawa (1996). Monte Carlo filter and smoother for non-Gaussian nonlinear state space models.
Kalman (1960). A new approach to linear filtering and prediction problems.
Sudderth, Ihler, Freeman and Willsky (2003). Nonparametric belief propagation.
"""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import softmax

from ..arrays import Array

# The number of particles of each leaf that are paired with one root particle. Time grows with it.
PARTNER_COUNT = 32

# ``log_potential(leaf, roots, leaves)`` takes two ``(G, K)`` arrays of particle indices. It scores
# every pair of a root particle and a leaf particle within each row, as ``(G, K, K)``.
type LogPotential = Callable[[int, Array, Array], Array]
type Resampler = Callable[[Array, np.random.Generator], Array]  # as `resample`


def normalised(log_weights: Array) -> Array:
    """Convert log weights to weights that sum to 1: the softmax, in double precision.

    Parameters
    ----------
    log_weights : (..., N) ndarray
        The logarithms of unnormalised weights.

    Returns
    -------
    (..., N) ndarray
        Weights that sum to 1 along the last axis.
    """
    return softmax(np.asarray(log_weights, float), axis=-1)


def effective_size(weights: Array) -> Array:
    """Return the effective sample size, ``1 / sum(weights**2)``.

    Parameters
    ----------
    weights : (..., N) ndarray
        Non-negative particle weights that sum to 1.

    Returns
    -------
    float or ndarray
        N for equal weights, and 1 if one particle has all the weight.

    Examples
    --------
    >>> float(effective_size(np.array([0.5, 0.5, 0.0])))
    2.0
    """
    return 1 / np.sum(weights**2, axis=-1)


def resample(weights: Array, random: np.random.Generator, count: int | None = None) -> Array:
    """Draw particles by systematic resampling, at evenly spaced cumulative weights.

    Parameters
    ----------
    weights : (N,) ndarray
        Non-negative particle weights that sum to 1.
    random : numpy.random.Generator
        The source of randomness.
    count : int, optional
        The number of particles to draw. The default is N.

    Returns
    -------
    (count,) int ndarray
        The indices of the drawn particles, in increasing order.

    Examples
    --------
    >>> resample(np.array([0.5, 0.0, 0.25, 0.25]), np.random.default_rng(0)).tolist()
    [0, 0, 2, 3]
    """
    count = count or len(weights)
    positions = (random.random() + np.arange(count)) / count
    return np.searchsorted(np.cumsum(weights), positions, side="right").clip(max=len(weights) - 1)


def apply_kalman_update(
    mean: Array, variance: Array, measurement: Array, noise: float
) -> tuple[Array, Array]:
    """Combine a Gaussian prior with a measurement of variance ``noise`` (equations 15 and 16)."""
    gain = variance / (variance + noise)
    return mean + gain * (measurement - mean), gain * noise


def resample_jointly(
    log_weights: Array,
    root: int,
    log_potential: LogPotential,
    rng: np.random.Generator,
    resampler: Resampler = resample,
) -> tuple[Array, Array]:
    """Resample whole particles of a star-shaped tree: particle n of all nodes stays together.

    Its weight is its nodes' weights times the potentials that join each leaf to the root.
    ``log_weights`` is ``(nodes, N)``. Returns the chosen particles, ``(nodes, N)``, and weights.
    """
    node_count, count = log_weights.shape
    indices = np.arange(count)[:, None]
    edges = [
        log_potential(leaf, indices, indices).ravel() for leaf in range(node_count) if leaf != root
    ]
    weights = normalised(log_weights.sum(axis=0) + sum(edges))
    return np.tile(resampler(weights, rng), (node_count, 1)), weights


def resample_tree(
    log_weights: Array,
    root: int,
    log_potential: LogPotential,
    rng: np.random.Generator,
    resampler: Resampler = resample,
) -> tuple[Array, Array]:
    """Like `resample_jointly`, but any particle of one node may join any particle of another.

    This is sum-product belief propagation: the leaves send messages to the root, the root is
    resampled, and each new root particle draws its leaves. The weights returned are the root's.

    All pairs would cost N squared, so each root particle is paired with only `PARTNER_COUNT`
    particles of each leaf. They estimate the message by importance sampling, so the result is exact
    as N grows.
    """
    node_count, count = log_weights.shape
    roots = np.resize(np.arange(count), (math.ceil(count / PARTNER_COUNT), PARTNER_COUNT))
    log_belief = log_weights[root].astype(float)
    candidates = {}
    for leaf in (node for node in range(node_count) if node != root):
        partners, log_importance = _draw_partners(log_weights[leaf], roots.shape, rng)
        terms = log_importance[:, None] + log_potential(leaf, roots, partners)
        terms = terms.reshape(-1, PARTNER_COUNT)[:count]  # a row for each root particle
        largest = terms.max(axis=1)
        cumulative_weights = np.exp(terms - largest[:, None]).cumsum(axis=1)
        log_belief += largest + np.log(cumulative_weights[:, -1])  # the leaf's message
        candidates[leaf] = partners, cumulative_weights

    weights = normalised(log_belief)
    parents = resampler(weights, rng)
    chosen = np.tile(parents, (node_count, 1))
    for leaf, (partners, cumulative_weights) in candidates.items():
        chosen[leaf] = partners[
            parents // PARTNER_COUNT, _draw_columns(cumulative_weights[parents], rng)
        ]
    return chosen, weights


def _draw_partners(
    log_weights: Array, shape: tuple[int, ...], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return an array of `shape` particle indices, and their log importance weights."""
    # Half by weight and half uniformly, in case those with large weights all fit the root badly.
    proposal = (normalised(log_weights) + 1 / len(log_weights)) / 2
    partners = rng.permutation(resample(proposal, rng, math.prod(shape))).reshape(shape)
    return partners, (log_weights - np.log(proposal))[partners]


def _draw_columns(cumulative_weights: Array, rng: np.random.Generator) -> Array:
    """Draw one column index for each row of `cumulative_weights`."""
    thresholds = rng.random(len(cumulative_weights)) * cumulative_weights[:, -1]
    return np.sum(cumulative_weights < thresholds[:, None], axis=1)
