"""The second paper's filter: particles for where each part is, Kalman filters for how it looks.

It is a Rao-Blackwellised particle filter whose weights include the potentials of a Markov random
field. Our copy of the paper lacks several equations, so `LITERAL` is our reconstruction. That
tracks poorly. `REPAIRED` resamples part by part, and has a truncated cost of the whole patch.

References
----------
Khan, Balch and Dellaert (2004). A Rao-Blackwellized particle filter for EigenTracking.
Khan, Balch and Dellaert (2004). An MCMC-based particle filter for tracking multiple interacting
targets.
"""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np

from ..arrays import Array, Seed
from ..camera import Camera
from .appearance import REPAIRED, Appearance, Cloud, Design
from .parts import NOSE, PartModel, locations_of
from .smc import LogPotential, effective_size, resample, resample_jointly, resample_tree

# The maximum offset of an initial particle, which covers the error of a user's click.
START_SHIFT = 0.1  # in eye distances
START_ZOOM = 0.05  # in log size


@dataclass(frozen=True)
class Belief:
    """The posterior after one frame.

    Parameters
    ----------
    proposed : Cloud
        The particles before resampling.
    resampled : Cloud
        The particles after resampling, which have equal weights.
    effective_size : float
        The effective sample size of the weights that were resampled.
    """

    proposed: Cloud
    resampled: Cloud
    effective_size: float

    @property
    def landmarks(self) -> Array:
        """The posterior mean of each part's position, with shape ``(4, 2)``."""
        return self.resampled.locations[..., :2].mean(axis=1)


@dataclass
class PartFilter:
    """The second paper's Rao-Blackwellised particle filter.

    To change one step, write a subclass with your own `propose`, `weigh` or `resample`, and pass
    the class to `track` as its ``method``. Draw random numbers from ``self.random``.

    Parameters
    ----------
    model : PartModel
        A fitted part model.
    camera : Camera
        The camera. If its noise is 0, the noise is estimated from the frames.
    design : Design
        The variant of the filter: `REPAIRED`, `LITERAL`, or a ``dataclasses.replace`` of one.
    particles : int
        The number of particles, N.
    step : float
        The standard deviation of a part's movement between frames, in pixels.
    zoom_step : float
        The standard deviation of the change in its log size.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    """

    model: PartModel
    camera: Camera
    _: KW_ONLY
    design: Design = REPAIRED
    particles: int = 300
    step: float = 1.5
    zoom_step: float = 0.015
    rng: Seed = None

    def __post_init__(self) -> None:
        self.random = np.random.default_rng(self.rng)
        self.appearance = Appearance(self.model, self.camera, self.design)

    def run(self, frames: Iterable[Array], start: Array) -> Iterator[Belief]:
        """Filter a clip (equation 3).

        Parameters
        ----------
        frames : iterable of (H, W) ndarray
            The frames, which are read one at a time.
        start : (4, 2) ndarray
            The landmarks in the first frame.

        Yields
        ------
        Belief
            The posterior after each frame.
        """
        belief = None
        for frame in frames:
            if belief is None:
                cloud, log_ratios = self.begin(frame, start), np.zeros(1)
            else:
                cloud, log_ratios = self.propose(belief.resampled, frame)  # 13, 14
            cloud, log_likelihoods = self.weigh(cloud, frame)  # 15, 16, 18
            belief = self.choose(cloud, log_likelihoods + log_ratios)  # 17
            yield belief

    def begin(self, frame: Array, start: Array) -> Cloud:
        """Draw the initial particles uniformly around the given landmarks.

        Parameters
        ----------
        frame : (H, W) ndarray
            The first frame.
        start : (4, 2) ndarray
            The landmarks in that frame.

        Returns
        -------
        Cloud
            The initial particles.
        """
        centre = locations_of(start)
        shift = START_SHIFT * np.exp(centre[NOSE, 2])
        limits = np.array([shift, shift, START_ZOOM])
        offsets = self.random.uniform(-limits, limits, (4, self.particles, 3))
        return self.appearance.begin(frame, centre, centre[:, None] + offsets)

    def propose(self, cloud: Cloud, frame: Array) -> tuple[Cloud, Array]:
        """Draw new locations from the proposal distribution.

        The paper proposes from the motion model and ignores the frame, so its log ratios are zero.

        Parameters
        ----------
        cloud : Cloud
            The particles.
        frame : (H, W) ndarray
            The current frame.

        Returns
        -------
        cloud : Cloud
            The moved particles.
        log_ratios : (4, N) ndarray
            The logarithm of the motion model's density over the proposal's.
        """
        return self.move(cloud), np.zeros((4, self.particles))

    def weigh(self, cloud: Cloud, frame: Array) -> tuple[Cloud, Array]:
        """Evaluate the likelihood, and update each particle's Kalman filters.

        Parameters
        ----------
        cloud : Cloud
            The particles.
        frame : (H, W) ndarray
            The current frame.

        Returns
        -------
        cloud : Cloud
            The updated particles.
        log_likelihoods : (4, N) ndarray
            The log likelihood of each part of each particle.
        """
        return self.appearance.update(cloud, frame)

    def resample(self, weights: Array, random: np.random.Generator) -> Array:
        """Draw N particles in proportion to their weights, by systematic resampling.

        Parameters
        ----------
        weights : (N,) ndarray
            Weights that sum to 1.
        random : numpy.random.Generator
            The source of randomness.

        Returns
        -------
        (N,) int ndarray
            The indices of the drawn particles.
        """
        return resample(weights, random)

    def move(self, cloud: Cloud) -> Cloud:
        """Move each part of each particle by a random step (equations 10, 13 and 14).

        Parameters
        ----------
        cloud : Cloud
            The particles.

        Returns
        -------
        Cloud
            The moved particles.
        """
        shape = (1 if self.design.shared_step else 4, self.particles, 3)
        steps = self.random.normal(0, [self.step, self.step, self.zoom_step], shape)
        return self.appearance.moved(cloud, cloud.locations + steps)

    def choose(self, cloud: Cloud, log_likelihoods: Array) -> Belief:
        """Weight the particles by their likelihoods and potentials (equation 17), and resample.

        Parameters
        ----------
        cloud : Cloud
            The particles.
        log_likelihoods : (4, N) ndarray
            The log likelihood of each part of each particle.

        Returns
        -------
        Belief
            The particles before and after resampling.

        Raises
        ------
        ValueError
            If `log_likelihoods` has another shape, or contains NaN.
        """
        if log_likelihoods.shape != (4, self.particles) or np.isnan(log_likelihoods).any():
            raise ValueError(
                f"propose and weigh returned log values of shape {log_likelihoods.shape}; "
                f"expected (4, {self.particles}), without NaN"
            )
        resample_parts = resample_tree if self.design.part_by_part else resample_jointly
        potentials = self.potentials(cloud)
        chosen, weights = resample_parts(
            log_likelihoods, NOSE, potentials, self.random, self.resample
        )
        return Belief(cloud, cloud.select(chosen), float(effective_size(weights)))

    def potentials(self, cloud: Cloud) -> LogPotential:
        """Return the log potentials of equation 2 for pairs of particles.

        Parameters
        ----------
        cloud : Cloud
            The particles.

        Returns
        -------
        callable
            ``function(leaf, noses, leaves)``, which takes two ``(G, K)`` arrays of particle indices
            and scores each pair within a row, as ``(G, K, K)``.
        """
        model = self.model
        locations = cloud.locations.astype(np.float32)
        nose_kernels = model.parts[NOSE].evaluate_kernels(cloud.means[NOSE])

        def compute_log_potential(leaf: int, noses: Array, leaves: Array) -> Array:
            total = np.zeros((*noses.shape, leaves.shape[1]), np.float32)
            if self.design.location_potential:
                pairs = locations[NOSE, noses[:, :, None]], locations[leaf, leaves[:, None]]
                total += model.log_location_potential(leaf, *pairs)
            if self.design.appearance_potential:
                leaf_kernels = model.parts[leaf].evaluate_kernels(cloud.means[leaf, leaves])
                total += np.log(nose_kernels[noses] @ leaf_kernels.mT)
            return total

        return compute_log_potential
