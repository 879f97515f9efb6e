"""Outlines and zoomed crops, which make the differences between estimates visible."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facesr_lite.arrays import Array
from facesr_lite.classroom import ORANGE, SKY, Line, Picture, box, make_comparison_row

# The side of a zoomed crop, as a fraction of the image's width. Single pixels are then visible.
ZOOM_FRACTION = 0.22
# The weight of an estimate's own squared error in the choice of a crop. Above 1, it prefers regions
# that the estimate gets right to regions where both estimates are far off.
ESTIMATE_ERROR_WEIGHT = 2


def make_outline(corner: Array, size: int, colour: str = ORANGE, scale: float = 1) -> Line:
    """Return the outline of the patch of `size` at the (row, column) `corner`, times `scale`."""
    top, left = np.asarray(corner) * scale - 0.5
    return box(left, top, left + size * scale, top + size * scale, colour=colour)


def find_most_improved_corner(
    estimate: Array, baseline: Array, truth: Array, size: int, stride: int
) -> Array:
    """Return the corner of the square of `size` where `estimate` most improves on `baseline`.

    The corner is in units of `stride` pixels.
    """
    improvement = (baseline - truth) ** 2 - ESTIMATE_ERROR_WEIGHT * (estimate - truth) ** 2
    totals = sliding_window_view(improvement, (size, size))[::stride, ::stride].sum(axis=(2, 3))
    return np.array(np.unravel_index(totals.argmax(), totals.shape))


@dataclass(frozen=True)
class Zoom:
    """A square of `size` LR pixels at the LR `corner`, in `truth` and its estimates."""

    truth: Array
    corner: Array
    size: int
    factor: int

    @classmethod
    def from_improvement(cls, estimate: Array, baseline: Array, truth: Array, factor: int) -> Zoom:
        """Return the zoom on the region where `estimate` most improves on `baseline`."""
        size = max(1, round(ZOOM_FRACTION * min(truth.shape) / factor))
        corner = find_most_improved_corner(estimate, baseline, truth, size * factor, factor)
        return cls(truth, corner, size, factor)

    def make_crop(self, image: Array, title: str = "") -> Picture:
        """Return a panel of the square in the LR or HR `image`, stretched to the truth's range."""
        black, white = np.percentile(self._crop(self.truth), [1, 99])
        return Picture((self._crop(image) - black) / max(white - black, 1 / 255), title)

    def make_rows(
        self, low: Array, estimates: Mapping[str, Array]
    ) -> tuple[list[Picture], list[Picture]]:
        """Return a row of `low`, the scored `estimates` and the truth, and a row of their crops."""
        faces = make_comparison_row(low, estimates, self.truth)
        faces[-1] = replace(
            faces[-1], marks=[make_outline(self.corner, self.size, SKY, self.factor)]
        )
        return faces, [self.make_crop(face.image) for face in faces]

    def _crop(self, image: Array) -> Array:
        """Return the square of the LR or HR `image`."""
        scale = self.factor if image.shape == self.truth.shape else 1
        top, left = self.corner * scale
        return image[top : top + self.size * scale, left : left + self.size * scale]
