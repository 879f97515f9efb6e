"""A clip's samples, binned on the HR grid, so that memory does not grow with the clip."""

import numpy as np
from scipy import sparse

from ...arrays import Array
from ...geometry import pixel_positions, sampling_matrix
from .grid import Grid


class SampleAccumulator:
    """For each HR pixel: the total weight of the samples in it, their mean value and position.

    A weight is one over a variance. ``shared_variance`` is that of an error which all the samples
    in a pixel have in common, so that averaging does not reduce it.
    """

    def __init__(self, grid: Grid, shared_variance: float = 0.0) -> None:
        self.grid = grid
        self.shared_variance = shared_variance
        self._sums = np.zeros((4, *grid.shape))  # of weights, and weighted value, x and y

    def add(self, positions: Array, values: Array, weights: Array) -> None:
        """Add each sample to its nearest pixel."""
        height, width = self.grid.shape
        x, y = positions.real.round().astype(int), positions.imag.round().astype(int)
        inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
        amounts = (1, values, positions.real - x, positions.imag - y)
        for total, amount in zip(self._sums, amounts, strict=True):
            np.add.at(total, (y[inside], x[inside]), (weights * amount)[inside])

    @property
    def weights(self) -> Array:
        """One over the variance of each pixel's mean, which is 1 / total + shared_variance."""
        total = self._sums[0]
        return (total / (1 + total * self.shared_variance)).astype(np.float32)

    @property
    def values(self) -> Array:
        """The mean of the samples in each pixel, or 0 where there are none."""
        return (self._sums[1] / self._sums[0].clip(1e-30)).astype(np.float32)

    @property
    def brightness(self) -> float:
        """The mean of all the samples."""
        return float(self._sums[1].sum() / self._sums[0].sum())

    def build_measurements(self) -> tuple[Array, Array, sparse.csr_array]:
        """Return a mask of the pixels with samples, their values, and their sampling matrix."""
        filled = self.weights > 0
        dx, dy = self._sums[2:, filled] / self._sums[0, filled]
        positions = pixel_positions(self.grid.shape)[filled] + dx + 1j * dy
        return filled, self.values[filled], sampling_matrix(positions, self.grid.shape)
