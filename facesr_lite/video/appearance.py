"""The Kalman half of the second paper's filter: how each part looks, and how well that fits.

Given a particle's locations, the appearance is linear and Gaussian, so it needs no sampling: each
particle carries a mean and a variance for every coefficient. This is Rao-Blackwellisation.

References
----------
Doucet, de Freitas, Murphy and Russell (2000). Rao-Blackwellised particle filtering for dynamic
Bayesian networks.
Moghaddam and Pentland (1997). Probabilistic visual learning for object representation.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..camera import Camera
from .noise import estimate_noise
from .parts import BOX_SIZES, Part, PartModel
from .smc import apply_kalman_update

# The maximum cost for each LR pixel of a part: three times the cost of noise alone.
MAX_COST_PER_PIXEL = 1.5


@dataclass(frozen=True, kw_only=True)
class Design:
    """The switches of the filter. The defaults are the method ``"parts"``."""

    full_likelihood: bool = True  # or else only the distance inside the subspace
    part_by_part: bool = True  # how particles are resampled
    truncated_cost: bool = True
    shared_step: bool = False  # one random step for all four parts
    magnified_noise: bool = True  # the m squared in R
    location_potential: bool = True
    appearance_potential: bool = True
    motion_drift: bool = True  # Q grows with the step
    drift: float = 0.001  # Q in equation 14, as a fraction of each coefficient's variance


REPAIRED = Design()
LITERAL = Design(full_likelihood=False, part_by_part=False, truncated_cost=False)


@dataclass(frozen=True)
class Cloud:
    """N particles for each of the four parts.

    Parameters
    ----------
    locations : (4, N, 3) ndarray
        The ``(x, y, log size)`` of each part in each particle.
    means, variances : (4, N, k) ndarray
        The state of each particle's Kalman filters, one for each appearance coefficient.
    """

    locations: Array
    means: Array
    variances: Array

    def select(self, chosen: Array) -> Cloud:
        """Return a new cloud of the chosen particles.

        Parameters
        ----------
        chosen : (4, N) int ndarray
            Part i of the new particle n is copied from the particle ``chosen[i, n]``.

        Returns
        -------
        Cloud
            The chosen particles.
        """
        index = np.arange(4)[:, None], chosen
        return Cloud(self.locations[index], self.means[index], self.variances[index])


@dataclass(frozen=True)
class Appearance:
    """A Kalman filter for each coefficient of each part of each particle.

    Parameters
    ----------
    model : PartModel
        A fitted part model.
    camera : Camera
        The camera. If its noise is 0, the noise is estimated from the frames.
    design : Design
        The variant of the filter: `REPAIRED`, `LITERAL`, or a ``dataclasses.replace`` of one.
    """

    model: PartModel
    camera: Camera
    design: Design = REPAIRED

    def begin(self, frame: Array, start: Array, locations: Array) -> Cloud:
        """Return the initial density: the first frame's coefficients, with the PCA variances.

        Parameters
        ----------
        frame : (H, W) ndarray
            The first frame.
        start : (4, 3) ndarray
            The locations at which the coefficients are measured.
        locations : (4, N, 3) ndarray
            The locations of the particles.

        Returns
        -------
        Cloud
            The initial particles.
        """
        shape = (*locations.shape[:2], self.model.components)
        means = np.broadcast_to(self.model.describe(frame, start)[:, None], shape)
        return Cloud(locations, means, np.broadcast_to(self.model.variances[:, None], shape))

    def moved(self, cloud: Cloud, locations: Array) -> Cloud:
        """Apply the prediction step: a part that moves further may change more (equation 14).

        Parameters
        ----------
        cloud : Cloud
            The particles.
        locations : (4, N, 3) ndarray
            Their new locations.

        Returns
        -------
        Cloud
            The moved particles, with the process noise added to their variances.
        """
        squared_steps = np.sum((locations - cloud.locations) ** 2, axis=-1, keepdims=True)
        fraction = self.design.drift * (1 + self.design.motion_drift * squared_steps)
        process_noise = fraction * self.model.variances[:, None]
        return Cloud(locations, cloud.means, cloud.variances + process_noise)

    def update(self, cloud: Cloud, frame: Array) -> tuple[Cloud, Array]:
        """Update the Kalman filters (equations 15 and 16), and score particles (equation 18).

        Parameters
        ----------
        cloud : Cloud
            The particles.
        frame : (H, W) ndarray
            The current frame.

        Returns
        -------
        cloud : Cloud
            The particles with updated means and variances.
        log_likelihoods : (4, N) ndarray
            The log likelihood of each part of each particle.
        """
        # All particles use one size, or the smallest would have the fewest pixels to explain.
        size = float(np.exp(cloud.locations[..., 2].mean()))
        sigma = self.camera.noise or estimate_noise(frame)
        magnification = self.model.resolution / size if self.design.magnified_noise else 1.0
        frame = self.model.band_limited(frame, size)
        results = []
        for i, part in enumerate(self.model.parts):
            measured, residual = part.project(self.model.crop(frame, i, cloud.locations[i]))
            noise = compute_measurement_variance(part, sigma, magnification)
            mean, variance = apply_kalman_update(
                cloud.means[i], cloud.variances[i], measured, noise
            )
            if self.design.full_likelihood:
                innovation = measured - cloud.means[i]
                cost = compute_negative_log_likelihood(
                    innovation, cloud.variances[i], residual, noise
                )
            else:  # our reconstruction of equation 18
                cost = np.sum((measured - mean) ** 2 / part.variances, axis=-1) / 2
            if self.design.truncated_cost:
                cost = np.minimum(cost, compute_max_cost(self.model, i, size))
            results.append((mean, variance, -cost))
        means, variances, log_likelihoods = map(np.array, zip(*results, strict=True))
        return Cloud(cloud.locations, means, variances), log_likelihoods


def compute_measurement_variance(part: Part, sigma: float, magnification: float) -> float:
    """Return R, in which the ``magnification**2`` template pixels of an LR pixel count as one."""
    return max(1.0, magnification) ** 2 * (sigma**2 + part.residual_variance)


def compute_negative_log_likelihood(
    innovation: Array, variance: Array, residual: Array, noise: float
) -> Array:
    """Return the *cost* of a patch inside and outside the PCA subspace, up to a constant.

    ``innovation`` is the measured coefficients minus the predicted ones, whose variance is
    ``variance``. ``residual`` is the patch's squared distance from the subspace.
    """
    total = variance + noise
    inside = np.einsum("...k->...", innovation**2 / total + np.log(total / noise))
    return (inside + residual / noise) / 2


def compute_max_cost(model: PartModel, index: int, size: float) -> float:
    """Return the cost at which part `index` is truncated, for an eye distance of `size` pixels.

    An occluded part then has the same cost everywhere, and does not pull the others away.
    """
    return MAX_COST_PER_PIXEL * BOX_SIZES[index].prod() * min(size, model.resolution) ** 2
