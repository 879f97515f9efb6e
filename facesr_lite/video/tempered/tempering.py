"""Tempering, or annealing: apply a sharp likelihood in several steps, so that particles survive.

Weighting widely scattered particles by a sharp likelihood L leaves one particle, seldom a good one.
Weighting them by L to a small power, the *inverse temperature*, leaves many. Resample, move the
copies apart, raise the power, and repeat. The particles gather at the peak, and no layer reduces
the effective sample size below a fixed fraction. This is a sequential Monte Carlo sampler. A
tracker that runs one in each frame is called an annealed particle filter.

References
----------
Deutscher, Blake and Reid, "Articulated body motion capture by annealed particle filtering", 2000.
Del Moral, Doucet and Jasra, "Sequential Monte Carlo samplers", 2006.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ..smc import effective_size, normalised, resample

MIN_EFFECTIVE_FRACTION = 0.3  # the effective sample size that each layer keeps, over N; tuned
MAX_LAYERS = 12  # bounds the time of one search


@dataclass(frozen=True)
class Layer:
    """Equally weighted particles from ``prior * likelihood ** power``.

    Parameters
    ----------
    power : float
        The inverse temperature, from 0 to 1.
    particles : (N, D) ndarray
        The particles.
    log_likelihoods : (N,) ndarray
        Their log likelihoods.
    """

    power: float
    particles: Array
    log_likelihoods: Array


def temper(
    log_likelihood: Callable[[Array], Array],
    prior_std: Array,
    count: int,
    random: np.random.Generator,
    *,
    stride: float = np.inf,
) -> Iterator[Layer]:
    """Move particles from a Gaussian prior to the posterior, one layer at a time.

    Parameters
    ----------
    log_likelihood : callable
        A function from ``(N, D)`` particles to their ``(N,)`` log likelihoods.
    prior_std : (D,) ndarray
        The standard deviations of the Gaussian prior, whose mean is 0.
    count : int
        The number of particles, N.
    random : numpy.random.Generator
        The source of randomness.
    stride : float
        The maximum standard deviation of a move, which keeps a particle on its own peak. Below
        that, it is half the particles' standard deviation.

    Yields
    ------
    Layer
        The prior, and then each layer until the power is 1, or for at most 12 layers.
    """
    particles = random.normal(0, prior_std, (count, len(prior_std)))
    layer = Layer(0.0, particles, log_likelihood(particles))
    yield layer
    for _ in range(MAX_LAYERS):
        rise = largest_rise(layer.log_likelihoods, 1 - layer.power)
        kept = resample(normalised(rise * layer.log_likelihoods), random)
        layer = Layer(layer.power + rise, layer.particles[kept], layer.log_likelihoods[kept])
        layer = metropolis_move(layer, log_likelihood, prior_std, stride, random)
        yield layer
        if layer.power > 1 - 1e-9:
            return


def largest_rise(log_likelihoods: Array, most: float) -> float:
    """Return the largest increase in power that keeps an effective sample size of 0.3 N.

    Parameters
    ----------
    log_likelihoods : (N,) ndarray
        The log likelihoods of equally weighted particles.
    most : float
        The maximum increase.

    Returns
    -------
    float
        The increase.
    """
    rises = most * 0.7 ** np.arange(24)
    sizes = effective_size(normalised(rises[:, None] * log_likelihoods))
    is_large_enough = sizes >= MIN_EFFECTIVE_FRACTION * len(log_likelihoods)
    return float(rises[is_large_enough.argmax()] if is_large_enough.any() else rises[-1])


def metropolis_move(
    layer: Layer,
    log_likelihood: Callable[[Array], Array],
    prior_std: Array,
    stride: float,
    random: np.random.Generator,
) -> Layer:
    """Separate the copies that resampling made, without changing their distribution.

    Parameters
    ----------
    layer : Layer
        The particles.
    log_likelihood : callable
        A function from ``(N, D)`` particles to their ``(N,)`` log likelihoods.
    prior_std : (D,) ndarray
        The standard deviations of the Gaussian prior, whose mean is 0.
    stride : float
        The maximum standard deviation of a move, which keeps a particle on its own peak. Below
        that, it is half the particles' standard deviation.
    random : numpy.random.Generator
        The source of randomness.

    Returns
    -------
    Layer
        The particles after one Metropolis step each.
    """
    old = layer.particles
    new = random.normal(old, np.minimum(old.std(axis=0) / 2, stride))
    scores = log_likelihood(new)
    log_prior_ratio = (old**2 - new**2) @ (0.5 / prior_std**2)
    log_ratio = layer.power * (scores - layer.log_likelihoods) + log_prior_ratio
    accepted = log_ratio > -random.standard_exponential(len(old))  # the log of a uniform number
    particles = np.where(accepted[:, None], new, old)
    return Layer(layer.power, particles, np.where(accepted, scores, layer.log_likelihoods))
