"""The part of a frame around a face, blurred so that it can be sampled without aliasing."""

from functools import cached_property

import numpy as np
from scipy import ndimage

from ...arrays import Array
from ...geometry import Similarity, Spline, centred, inside
from ..noise import estimate_noise


class Cutout:
    """The square within ``reach`` of a face, under a Gaussian ``blur``: both in eye distances.

    Work on it depends on the face's size, not on the frame's. Points are in the frame's pixels.
    """

    def __init__(self, frame: Array, pose: Similarity, blur: float, reach: float = 2) -> None:
        centre = np.array([pose.shift.imag, pose.shift.real])
        last = np.array(frame.shape) - 1
        top, left = (centre - reach * pose.scale - 2).clip(0, last).astype(int)
        bottom, right = (centre + reach * pose.scale + 2).clip(0, last).astype(int) + 1
        self.corner = complex(left, top)
        self.raw = frame[top:bottom, left:right]
        self.sigma = blur * pose.scale
        self.blurred = ndimage.gaussian_filter(self.raw, self.sigma, mode="nearest")

    def sample(self, points: Array) -> Array:
        """Return the blurred values at complex `points`."""
        return self._spline.at(points - self.corner)

    def is_visible(self, points: Array) -> Array:
        """Return whether each of the complex `points` lies within the cutout."""
        return inside(self.raw, points - self.corner)

    @cached_property
    def noise(self) -> float:
        """The standard deviation of the noise before the blur. It is never quite 0."""
        return estimate_noise(self.raw) + 1e-3

    @property
    def noise_variance(self) -> float:
        """The variance of the noise after the blur."""
        kernel = np.exp(-((centred(41) / self.sigma) ** 2) / 2)
        noise_gain = kernel @ kernel / kernel.sum() ** 2  # along each of the two axes
        return float(self.noise * noise_gain) ** 2

    @cached_property
    def _spline(self) -> Spline:
        return Spline(self.blurred)
