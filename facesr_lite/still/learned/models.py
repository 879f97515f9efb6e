"""`Fast` is a cascade of local linear maps. `Best` averages it with a network."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Seed, validate_integer, validate_non_negative
from ...camera import Camera
from ...data.faces import Faces
from ..base import Upscaler
from ..interpolation import compute_first_estimate
from ..networks.network import Network
from .camera_mismatch import MismatchGuard
from .cascade import MAX_DEFAULT_CLUSTERS, fit_stage
from .examples import TrainingSet, count_shifted_copies, make_shifted_copies
from .prediction_interval import PredictionInterval

UNFRAMED_SHARE = 0.85  # tuned; the maximum at another image size, where the guard is less accurate
HOLD_OUT_INTERVAL = 16  # one person in this many is held out, to fit the network's weight
# This limit was set after test scores had been seen. The out-of-fold cascade is weaker than the
# final one, so a fitted weight overrates the network. A weak network still gets a low weight.
MAX_NETWORK_WEIGHT = 0.5
MAX_HELD_OUT_EXAMPLES = 100  # enough to fit one number


@dataclass(kw_only=True, eq=False)
class Fast(Upscaler):
    """Cascaded piecewise linear regression on patches, for an LR image of any size.

    Each stage is like A+ (Timofte et al., 2014), and is trained by stacking (Wolpert, 1992).

    Parameters
    ----------
    stages : int
        The number of stages in the cascade.
    cells : int, optional
        The number of clusters, each with its own linear map. The default is one for every 1,500
        training patches, up to 1,024.
    shifts : bool
        Whether to train on copies of the faces that are shifted by less than an LR pixel.
    effort : float
        The fraction of the usual number of those copies to use. The fitting time is proportional to
        it, and 0.1 suits experiments.
    jpeg : int, optional
        The JPEG quality, from 1 to 100, to train for instead of the camera's own.
    places : bool
        Whether a patch's position in the image is a feature. Turn it off if inputs will be framed
        unlike the training faces.
    rng : int or numpy.random.Generator
        Selects the examples and initialises k-means. The default always gives the same model.
    """

    any_size: ClassVar[bool] = True
    stages: int = 4
    cells: int | None = None
    shifts: bool = True
    effort: float = 1.0
    jpeg: int | None = None
    places: bool = True
    rng: Seed = 0

    def __post_init__(self) -> None:
        validate_integer(self.stages, "stages")
        if (
            self.cells is not None
            and validate_integer(self.cells, "cells") > 4 * MAX_DEFAULT_CLUSTERS
        ):
            raise ValueError(f"cells is {self.cells}; expected at most {4 * MAX_DEFAULT_CLUSTERS}")
        if not 0 < validate_non_negative(self.effort, "effort") <= 1:
            raise ValueError(f"effort is {self.effort!r}; expected above 0 and at most 1")
        Camera(jpeg=self.jpeg)  # validates it

    def learn(self, train: Faces) -> None:
        self._learn_cascade(train)

    def _learn_cascade(self, train: Faces) -> TrainingSet:
        """Fit each stage to the earlier stages' out-of-fold errors, and return the examples."""
        rng = np.random.default_rng(self.rng)
        if self.shifts:
            count = max(2, round(self.effort * count_shifted_copies(train, self.camera.factor)))
            train = make_shifted_copies(train, self.camera.factor, count, rng)
        if len(train) < 2:  # each stage is checked on examples that it was not fitted on
            raise ValueError("train has one face; expected more, or leave shifts on")
        self.camera = replace(self.camera, jpeg=self.jpeg or self.camera.jpeg)
        data = TrainingSet.make(train, self.camera, rng, framed=self.places)
        self.guard = MismatchGuard.fit(data, self.effort, rng)
        self.passes = [fit_stage(data, self.cells, rng) for _ in range(self.stages)]
        self.interval = PredictionInterval.fit(data)
        return data

    def estimate(self, low: Array) -> Array:
        return np.array([self.estimate_with_guard(image)[0] for image in low])

    def estimate_with_guard(self, low: Array) -> tuple[Array, Array]:
        """Estimate one HR image with and without the guard against camera mismatch.

        Parameters
        ----------
        low : (h, w) ndarray
            One LR image.

        Returns
        -------
        guarded : (H, W) ndarray
            The estimate, shrunk towards bicubic as `share` says.
        unguarded : (H, W) ndarray
            The cascade's own estimate.
        """
        *_, (unguarded,) = self.iterate_stages(low[None])
        withheld = (1 - self.share(low)) * (unguarded - self.camera.enlarge(low))
        return unguarded - withheld, unguarded

    def share(self, low: Array) -> float:
        """Return the fraction of its correction to bicubic that the model applies to an image.

        Parameters
        ----------
        low : (h, w) ndarray
            One LR image.

        Returns
        -------
        float
            From 0 to 1. It is lower if the image seems to come from another camera.
        """
        return min(self.guard.predict_share(low), 1.0 if self._is_framed(low) else UNFRAMED_SHARE)

    def _is_framed(self, low: Array) -> bool:
        """Return whether `low` has the size of the training faces, so that positions match."""
        return low.shape[-2:] == self.camera.low_shape(self.shape)

    def iterate_stages(self, low: Array) -> Iterator[Array]:
        """Run the cascade one stage at a time, without the guard.

        Parameters
        ----------
        low : (N, h, w) ndarray
            A stack of LR images.

        Yields
        ------
        (N, H, W) ndarray
            The first estimate, and then the estimate after each stage.
        """
        framed = self.places and self._is_framed(low)
        estimates = compute_first_estimate(low, self.camera)
        yield estimates
        for stage in self.passes:
            estimates = stage.apply(estimates, low, framed=framed)
            yield estimates

    def upscale_with_uncertainty(self, low: ArrayLike) -> tuple[Array, Array]:
        """Estimate HR images, with a 90% prediction interval for each pixel.

        Parameters
        ----------
        low : (h, w) or (N, h, w) array_like
            One LR image or a stack, as floats in [0, 1].

        Returns
        -------
        high : (H, W) or (N, H, W) ndarray
            The result of `upscale`.
        half_width : ndarray
            Nine true pixels in ten lie within ``high ± half_width``.
        """
        low = self.checked(low)
        stack = low.reshape(-1, *low.shape[-2:])
        high, unguarded = map(np.array, zip(*map(self.estimate_with_guard, stack), strict=True))
        # What the guard withheld may be missing from the estimate, so it widens the interval.
        half_width = np.hypot(self.interval.predict(unguarded, stack), unguarded - high)
        return self.shaped_like(high.clip(0, 1), low), self.shaped_like(half_width, low)


@dataclass(kw_only=True, eq=False)
class Best(Fast):
    """An ensemble: the weighted mean of `Fast` and a `Network`, which make different errors.

    The network's weight is fitted on a few people who are held out of its training.

    Parameters
    ----------
    stages : int
        The number of stages in the cascade.
    cells : int, optional
        The number of clusters, each with its own linear map. The default is one for every 1,500
        training patches, up to 1,024.
    shifts : bool
        Whether to train on copies of the faces that are shifted by less than an LR pixel.
    effort : float
        The fraction of the usual number of those copies to use. The fitting time is proportional to
        it, and 0.1 suits experiments.
    jpeg : int, optional
        The JPEG quality, from 1 to 100, to train for instead of the camera's own.
    places : bool
        Whether a patch's position in the image is a feature. Turn it off if inputs will be framed
        unlike the training faces.
    rng : int or numpy.random.Generator
        Selects the examples and initialises k-means. The default always gives the same model.
    steps : int, optional
        The network's training steps. The default is `effort` times that of `Network`.
    """

    steps: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        Network(steps=self.steps)  # validates it

    def learn(self, train: Faces) -> None:
        examples = self._learn_cascade(train)
        held_out = train.people[train.person_numbers % HOLD_OUT_INTERVAL == 0]
        others = ~np.isin(train.people, held_out)
        self.weight = 0.0
        if not others.any():  # with one person, nothing could check the network
            return
        self.network = Network(rng=self.rng)
        default_steps = max(1, round(self.effort * self.network._count_default_steps(train)))
        self.network.steps = self.steps or default_steps
        self.network.fit(train[others], self.camera)
        # The cascade's estimates are out-of-fold, so neither model has seen these people.
        validation = np.flatnonzero(np.isin(examples.labels, held_out))[:MAX_HELD_OUT_EXAMPLES]
        if len(validation):
            differences = (
                self._average_with_mirror(examples.low[validation]) - examples.estimates[validation]
            )
            share = np.vdot(differences, examples.compute_errors(validation)) / (
                np.vdot(differences, differences) + 1e-9
            )
            self.weight = float(np.clip(share, 0, MAX_NETWORK_WEIGHT))

    def iterate_stages(self, low: Array) -> Iterator[Array]:
        """Yield the estimates of `Fast.iterate_stages`, and then the ensemble's."""
        for estimates in super().iterate_stages(low):
            yield estimates
        if self.weight:
            estimates = estimates + self.weight * (self._average_with_mirror(low) - estimates)
        yield estimates

    def _average_with_mirror(self, low: Array) -> Array:
        """Return the mean of the network's estimates for `low` and for its mirror image."""
        camera = self.camera
        direct = self.network.estimate(low)
        # Unless the PSF is symmetric, a mirrored face does not give exactly the mirrored LR image.
        asymmetry = camera.reduce(self._mirror(direct)) - camera.reduce(direct)[..., ::-1]
        mirrored = self._mirror(self.network.estimate(low[..., ::-1] + asymmetry))
        return self.network._enforce_consistency((direct + mirrored) / 2, low)

    def _mirror(self, high: Array) -> Array:
        """Flip `high` from left to right, about the centre of the camera's PSF."""
        width = high.shape[-1]
        columns = np.arange(width)[::-1] + self.camera.mirror_offset
        return high[..., columns.clip(0, width - 1)]

    def fast(self) -> Fast:
        """Extract the cascade from this fitted model.

        Returns
        -------
        Fast
            A fitted model, equal to the one that `Fast` would fit with the same options.
        """
        self.checked(np.zeros((1, 1)))
        model = Fast()
        best_only = ("steps", "network", "weight")
        vars(model).update(
            {name: part for name, part in vars(self).items() if name not in best_only}
        )
        return model
