"""Two baselines that learn nothing from faces."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Array, validate_integer
from ..camera import Camera
from ..data.faces import Faces
from .base import Upscaler

DAMPING = 0.01  # the first estimate's regularisation for a PSF that may be wide; tuned


@dataclass(kw_only=True, eq=False)
class Bicubic(Upscaler):
    """Bicubic interpolation, the usual baseline.

    References
    ----------
    Keys (1981). Cubic convolution interpolation for digital image processing.
    """

    any_size = True

    def estimate(self, low: Array) -> Array:
        return self.camera.enlarge(low)


@dataclass(kw_only=True, eq=False)
class BackProjection(Upscaler):
    """Iterative back-projection: interpolate the estimate's LR residual, add it, and repeat.

    The iterations would also restore JPEG's errors, and can diverge for a custom PSF. With such a
    camera it stops early, after the number that is best on the training faces.

    Parameters
    ----------
    iterations : int
        The maximum number of iterations.

    References
    ----------
    Irani and Peleg (1991). Improving resolution by image registration.
    """

    any_size = True
    iterations: int = 10

    def __post_init__(self) -> None:
        validate_integer(self.iterations, "iterations", minimum=0)

    def learn(self, train: Faces) -> None:
        self.stop = self.iterations
        if self.camera.jpeg or not isinstance(self.camera.blur, str):
            truth = train.sample(32).images  # enough to choose one number
            estimates = self._iterate_estimates(self.camera.capture(truth, rng=0))
            self.stop = int(np.argmin([np.mean((high - truth) ** 2) for high in estimates]))

    def estimate(self, low: Array) -> Array:
        return next(islice(self._iterate_estimates(low), self.stop, None))

    def _iterate_estimates(self, low: Array) -> Iterator[Array]:
        """Yield the interpolation of `low`, and then the estimate after each iteration."""
        high = self.camera.enlarge(low)
        yield high
        for _ in range(self.iterations):
            high = high + self.camera.enlarge(low - self.camera.reduce(high))
            yield high


def compute_first_estimate(low: Array, camera: Camera) -> Array:
    """Interpolate LR images, and project the result onto the images that give them.

    Parameters
    ----------
    low : (..., h, w) ndarray
        LR images.
    camera : Camera
        The camera that makes the LR images.

    Returns
    -------
    (..., H, W) ndarray
        The estimate from which the learned methods start.
    """
    # A named PSF is narrow, and the stages remove the little noise that inverting it amplifies.
    unstable = (camera.noise or camera.jpeg) and not isinstance(camera.blur, str)
    return camera.project(camera.enlarge(low), low, regularisation=DAMPING if unstable else 0.0)
