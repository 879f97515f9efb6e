"""The forward model of fusion: every pixel of every frame is a sample of one blurred face.

An LR pixel is a weighted mean of the HR pixels around its centre, and the weights are the camera's
point spread function. Blur the HR face ``h`` with them, ``g = blur(h)``, and each LR pixel is ``g``
read at one position, plus noise. Motion changes only the positions.

Positions are complex numbers, ``x + 1j * y``, in pixels of the HR grid.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from ...arrays import Array, Shape
from ...camera import Camera
from ...geometry import to_high
from ...psf import make_reduction_matrix


@dataclass(frozen=True)
class Grid:
    """The HR grid behind LR images of ``low_shape``.

    It has a margin, because filtering with Fourier transforms joins opposite edges. ``extra_blur``
    is the width, in LR pixels, of a Gaussian blur that adds to the camera's own.
    """

    low_shape: Shape
    camera: Camera
    extra_blur: float = 0.0

    @property
    def margin(self) -> int:
        """Grid pixels before the first pixel of the HR image."""
        return max(2, self.camera.reach // 2) * self.camera.factor

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns, margin included."""
        height, width = (n + 2 * self.margin for n in self.camera.sharp_shape(self.low_shape))
        return fft.next_fast_len(height, real=True), fft.next_fast_len(width, real=True)

    @cached_property
    def response(self) -> Array:
        """The transfer function on this grid."""
        return self.compute_transfer_function(self.shape)

    def compute_transfer_function(self, shape: Shape) -> Array:
        """Return the Fourier transform of the PSF, for an image of `shape`."""
        factor = self.camera.factor
        centre = self.camera.reach + 1  # an LR pixel whose PSF touches neither border
        taps = make_reduction_matrix((2 * centre + 1) * factor, factor, self.camera.blur)[centre]
        offsets = np.arange(len(taps)) - (centre * factor + factor // 2)

        def compute_axis_response(cycles: Array) -> Array:
            gaussian = np.exp(-2 * (np.pi * self.extra_blur * factor * cycles) ** 2)
            return gaussian * (np.exp(2j * np.pi * cycles[..., None] * offsets) @ taps)

        vertical, horizontal = compute_frequencies(shape)
        return (compute_axis_response(vertical) * compute_axis_response(horizontal)).astype(
            np.complex64
        )

    def blur(self, high: Array) -> Array:
        """Convolve `high` with the PSF, which gives an LR pixel centred on each HR pixel."""
        on_grid = high.shape[-2:] == self.shape
        return apply_filter(
            high, self.response if on_grid else self.compute_transfer_function(high.shape)
        )

    def to_grid_positions(self, points: Array) -> Array:
        """Convert complex `points` from frame 0's LR pixels to positions on the blurred image."""
        factor = self.camera.factor
        return points * factor + (self.margin + factor // 2) * (1 + 1j)

    def to_grid_landmarks(self, points: Array) -> Array:
        """Convert ``(x, y)`` `points` from LR pixels to the HR image on this grid.

        That image is offset from the blurred one by up to half a pixel.
        """
        return to_high(points, self.camera.factor) + self.margin

    def crop(self, image: Array) -> Array:
        """Return `image` without the margin."""
        height, width = self.camera.sharp_shape(self.low_shape)
        return image[self.margin : self.margin + height, self.margin : self.margin + width]


def compute_frequencies(shape: Shape) -> tuple[Array, Array]:
    """Return the vertical and horizontal cycles per pixel of each Fourier term for `shape`."""
    return fft.fftfreq(shape[-2])[:, None], fft.rfftfreq(shape[-1])[None, :]


def apply_filter(images: Array, response: Array) -> Array:
    """Multiply each spatial frequency of `images` by its `response`."""
    return fft.irfft2(fft.rfft2(images) * response, images.shape[-2:])
