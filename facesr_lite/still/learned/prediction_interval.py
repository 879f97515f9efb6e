"""A prediction interval for each pixel, calibrated in the manner of conformal prediction.

Errors are large where the model added much and where the image gradient is large. A regression on
those features gives the interval's shape, and a quantile of the out-of-fold errors gives its size.
The same errors serve both steps and neighbouring pixels are correlated, so the coverage is
measured, not guaranteed.

References
----------
Angelopoulos and Bates (2021). A gentle introduction to conformal prediction and distribution-free
uncertainty quantification.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array
from ...camera import Camera
from .examples import TrainingSet

COVERAGE = 0.9  # the fraction of true pixels that the interval should contain
STRIDE = 7  # neighbouring pixels are alike, so one in seven is enough to calibrate
MIN_WIDTH = 1e-4  # far below one grey level, but never 0


def compute_error_features(estimates: Array, low: Array, camera: Camera) -> Array:
    """Return maps that are large where `estimates` tend to be wrong, along a new last axis."""
    added = np.abs(estimates - camera.enlarge(low))
    padded = np.pad(estimates, [(0, 0), (1, 1), (1, 1)], mode="edge")
    dy = padded[:, 2:, 1:-1] - padded[:, :-2, 1:-1]
    dx = padded[:, 1:-1, 2:] - padded[:, 1:-1, :-2]
    gradient = np.hypot(dy, dx)
    lens = Camera(camera.factor, blur="gaussian")
    smoothed = [np.abs(lens.enlarge(lens.reduce(image))) for image in (added, gradient)]
    return np.stack([np.ones_like(added), added, gradient, *smoothed, np.sqrt(smoothed[0])], -1)


@dataclass(frozen=True)
class PredictionInterval:
    """The half-width of the interval as a weighted sum of `compute_error_features`."""

    camera: Camera
    weights: Array

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        """Calibrate on the training set's estimates, which must be out-of-fold."""
        features, errors = [], []
        for batch in data.iterate_batches(data.sample_indices(200_000)):
            maps = compute_error_features(data.estimates[batch], data.low[batch], data.camera)
            features.append(maps.reshape(-1, maps.shape[-1])[::STRIDE].copy())
            error = data.high[batch] - data.estimates[batch].clip(0, 1)
            errors.append(np.abs(error).ravel()[::STRIDE])
        return cls.solve(data.camera, np.concatenate(features), np.concatenate(errors))

    @classmethod
    def solve(cls, camera: Camera, features: Array, errors: Array) -> Self:
        """Non-negative least squares, so that no width is negative; then scale to `COVERAGE`."""
        from scipy.optimize import nnls

        weights, _ = nnls(features.astype(float), errors.astype(float))
        scale = np.quantile(errors / np.maximum(features @ weights, MIN_WIDTH), COVERAGE)
        return cls(camera, (weights * scale).astype(np.float32))

    def predict(self, estimates: Array, low: Array) -> Array:
        """Return the half-width of the interval at every pixel of `estimates`."""
        return np.maximum(
            compute_error_features(estimates, low, self.camera) @ self.weights, MIN_WIDTH
        )
