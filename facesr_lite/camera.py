"""The forward (or degradation) model: from a high-resolution (HR) to a low-resolution (LR) image.

The camera blurs with its point spread function (PSF), keeps one pixel in ``factor`` along each
axis, adds noise, and may compress the result as a JPEG. Every PSF is separable, so the linear part
is one matrix for each axis::

    low = rows @ image @ columns.T + noise

Their transposes give the adjoint, and their singular values say which detail is measured. The
module `psf` builds the matrices.

References
----------
Park, Park and Kang (2003). Super-resolution image reconstruction: a technical overview.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from io import BytesIO
from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, Seed, Shape, as_images, validate_integer, validate_non_negative
from .psf import (
    GAUSSIAN_RADIUS,
    Blur,
    compute_reduction_svd,
    make_enlargement_matrix,
    make_reduction_matrix,
    validate_blur,
)
from .tiles import compute_tile_slices

# A matrix grows with the square of an image's side, so a larger image is processed in tiles.
TILE_SIZE = 256  # LR pixels; any face of the data sets is one tile
TILE_MARGIN = 32  # LR pixels discarded at an inner edge, where `project` has border effects
MAX_PSF_RADIUS = 20  # LR pixels; well within `TILE_MARGIN`
# `project` ignores singular values below this fraction of the largest. Dividing by them would
# amplify float32's rounding error, 1e-7, to more than a quarter of a grey level.
MIN_SINGULAR_VALUE = 1e-4


@dataclass(frozen=True)
class Camera:
    """A model of how an HR image becomes an LR image: blur, subsampling, noise and JPEG.

    A side that `factor` does not divide is first extended with copies of its last pixel.

    Parameters
    ----------
    factor : int
        The number of HR pixels along each side of an LR pixel.
    blur : str, float or sequence of float
        The point spread function (PSF). ``"bicubic"`` is Pillow's antialiased reduction, ``"box"``
        a sensor that averages its own square, ``"gaussian"`` a lens with a standard deviation of
        half an LR pixel, and ``"fei"`` the published FEI protocol: a mean filter, then MATLAB's
        bicubic reduction. A number is a Gaussian's standard deviation in LR pixels. A 1-D kernel
        holds the weights of neighbouring HR pixels, for both axes. It is scaled to sum to 1 and
        centred on the LR pixel, by linear interpolation if necessary.
    noise : float
        The standard deviation of Gaussian noise, on the 0 to 1 scale.
    jpeg : int, optional
        The quality, from 1 to 100, at which the noisy image is compressed.

    Raises
    ------
    ValueError
        If a parameter is out of range, or the PSF extends beyond 20 LR pixels from its centre.

    Examples
    --------
    >>> Camera(factor=4).capture(np.zeros((112, 90))).shape
    (28, 23)
    """

    factor: int = 4
    _: KW_ONLY
    blur: Blur = "bicubic"
    noise: float = 0.0
    jpeg: int | None = None

    def __post_init__(self) -> None:
        validate_integer(self.factor, "factor")
        object.__setattr__(self, "blur", validate_blur(self.blur))
        if self.reach > MAX_PSF_RADIUS:
            raise ValueError(
                f"blur is too wide, with a radius of {self.reach} LR pixels; expected a width of "
                f"at most {MAX_PSF_RADIUS // GAUSSIAN_RADIUS} LR pixels, or a kernel of at most "
                f"{2 * MAX_PSF_RADIUS * self.factor} HR pixels"
            )
        if self.jpeg is not None and validate_integer(self.jpeg, "jpeg") > 100:
            raise ValueError(f"jpeg is {self.jpeg}; expected a quality from 1 to 100, or None")
        if validate_non_negative(self.noise, "noise") >= 1:
            raise ValueError(
                f"noise is {self.noise:g}; expected the 0 to 1 scale: write {self.noise:g} / 255"
            )

    @property
    def reach(self) -> int:
        """The radius of the PSF, in LR pixels."""
        if isinstance(self.blur, str):
            return 3
        if isinstance(self.blur, Sequence):
            return ceil(len(self.blur) / (2 * self.factor))
        return ceil(GAUSSIAN_RADIUS * self.blur)

    @property
    def mirror_offset(self) -> int:
        """The shift, in HR pixels, from the PSF to its mirror image: 1 for an even mean filter."""
        return int(self.blur == "fei" and self.factor % 2 == 0)

    def capture(self, images: ArrayLike, *, rng: Seed = None) -> Array:
        """Photograph HR images: blur and subsample them, then add any noise and JPEG.

        Parameters
        ----------
        images : (H, W) or (N, H, W) array_like
            HR images, as floats in [0, 1].
        rng : int or numpy.random.Generator, optional
            The source of the noise.

        Returns
        -------
        (h, w) or (N, h, w) ndarray
            The LR images. Noisy pixels are clipped to [0, 1].

        Raises
        ------
        ValueError
            If `images` are not valid grey images, or a side is shorter than `factor`.
        """
        images = as_images(images)
        if min(images.shape[-2:]) < self.factor:
            raise ValueError(
                f"factor is {self.factor}; expected at most the shorter side of the images, "
                f"which have shape {images.shape[-2:]}: lower it"
            )
        low = self.reduce(images)
        if self.noise:
            noise = np.random.default_rng(rng).standard_normal(low.shape, dtype=np.float32)
            low = np.clip(low + np.float32(self.noise) * noise, 0, 1)
        return self._compress(low)

    def without_noise(self, images: Array) -> Array:
        """Apply the deterministic part of the camera: `reduce`, then any JPEG.

        Parameters
        ----------
        images : (H, W) or (N, H, W) ndarray
            HR images.

        Returns
        -------
        (h, w) or (N, h, w) ndarray
            The LR images.
        """
        return self._compress(self.reduce(images))

    def jpeg_error(self, images: Array) -> Array:
        """Return the error that JPEG compression adds to the LR versions of `images`.

        Parameters
        ----------
        images : (H, W) or (N, H, W) ndarray
            HR images.

        Returns
        -------
        (h, w) or (N, h, w) ndarray
            The error, which is zero if the camera does not compress.
        """
        return self.without_noise(images) - self.reduce(images)

    def reduce(self, images: Array) -> Array:
        """Apply the linear part of the camera: blur and subsample, with no noise or clipping.

        Parameters
        ----------
        images : (..., H, W) ndarray
            Any values on the HR grid. They are not validated.

        Returns
        -------
        (..., h, w) ndarray
            The values on the LR grid.
        """
        low_shape = self.low_shape(images.shape)
        if max(low_shape) > TILE_SIZE:
            return self._map_tiles(lambda _, high: self.reduce(images[high]), low_shape, 1)
        rows, columns = self.matrices(images.shape)
        return rows @ images @ columns.T

    def adjoint(self, low: Array, shape: Shape | None = None) -> Array:
        """Apply the transpose of `reduce`, which spreads each LR pixel over its PSF.

        Parameters
        ----------
        low : (..., h, w) ndarray
            Any values on the LR grid.
        shape : tuple of int, optional
            The HR shape ``(H, W)``. The default is `factor` times the LR shape.

        Returns
        -------
        (..., H, W) ndarray
            The values on the HR grid.
        """
        shape = shape or self.sharp_shape(low.shape)
        if max(low.shape[-2:]) > TILE_SIZE:
            grid = np.broadcast_to(0, shape)
            return self._map_tiles(
                lambda tile, high: self.adjoint(low[tile], grid[high].shape), low.shape, self.factor
            )
        rows, columns = self.matrices(shape)
        return rows.T @ low @ columns

    def enlarge(self, low: Array, shape: Shape | None = None) -> Array:
        """Interpolate LR images onto the HR grid with the bicubic kernel.

        Parameters
        ----------
        low : (..., h, w) ndarray
            LR images.
        shape : tuple of int, optional
            The shape ``(H, W)`` to crop to. The default is `factor` times the LR shape.

        Returns
        -------
        (..., H, W) ndarray
            The interpolated images, which are not clipped.
        """
        height, width = (shape or self.sharp_shape(low.shape))[-2:]
        if max(low.shape[-2:]) > TILE_SIZE:
            high = self._map_tiles(lambda tile, _: self.enlarge(low[tile]), low.shape, self.factor)
            return high[..., :height, :width]
        rows, columns = self.interpolators(low.shape)
        return rows[:height] @ low @ columns[:width].T

    def project(self, sharp: Array, low: Array, *, regularisation: float = 0.0) -> Array:
        """Return the HR image nearest to `sharp` that the camera reduces to `low`.

        This orthogonal projection adds the pseudo-inverse of the LR residual to `sharp`.

        Parameters
        ----------
        sharp : (..., H, W) ndarray
            The HR estimate.
        low : (..., h, w) ndarray
            The observed LR image.
        regularisation : float
            Tikhonov's parameter: the variance of the noise over that of the estimate's error. It
            damps the correction where the camera's singular values are small.

        Returns
        -------
        (..., H, W) ndarray
            The corrected estimate.
        """
        if max(low.shape[-2:]) > TILE_SIZE:
            project = partial(self.project, regularisation=regularisation)
            return self._map_tiles(
                lambda tile, high: project(sharp[high], low[tile]), low.shape, self.factor
            )
        rows, columns = (compute_reduction_svd(n, self.factor, self.blur) for n in sharp.shape[-2:])
        singular_values = np.outer(rows.S, columns.S)
        residual = rows.U.T @ (low - self.reduce(sharp)) @ columns.U
        # A wide PSF removes the finest detail. An infinite divisor gives those terms no correction.
        measured = singular_values > MIN_SINGULAR_VALUE * singular_values[0, 0]
        power = np.where(measured, singular_values**2 + np.float32(regularisation), np.inf)
        correction = residual * singular_values / power
        return sharp + rows.Vh.T @ correction @ columns.Vh

    def matrices(self, shape: Shape) -> tuple[Array, Array]:
        """Return the matrices for which ``reduce(image) == rows @ image @ columns.T``.

        Parameters
        ----------
        shape : tuple of int
            The HR shape, which ends in ``(H, W)``.

        Returns
        -------
        rows : (h, H) ndarray
            The reduction along the vertical axis. It is read-only.
        columns : (w, W) ndarray
            The reduction along the horizontal axis. It is read-only.
        """
        rows, columns = (make_reduction_matrix(n, self.factor, self.blur) for n in shape[-2:])
        return rows, columns

    def interpolators(self, shape: Shape) -> list[Array]:
        """Return the matrices for which ``enlarge(low) == rows @ low @ columns.T``.

        Parameters
        ----------
        shape : tuple of int
            The LR shape, which ends in ``(h, w)``.

        Returns
        -------
        list of ndarray
            The read-only matrices ``rows``, of shape ``(H, h)``, and ``columns``, of ``(W, w)``.
        """
        return [make_enlargement_matrix(n, self.factor, self.blur == "fei") for n in shape[-2:]]

    def low_shape(self, shape: Shape) -> tuple[int, int]:
        """Return the shape of the LR image that the camera makes from an HR image.

        Parameters
        ----------
        shape : tuple of int
            The HR shape, which ends in ``(H, W)``.

        Returns
        -------
        tuple of int
            The height and width, divided by `factor` and rounded up.
        """
        return -(-shape[-2] // self.factor), -(-shape[-1] // self.factor)

    def sharp_shape(self, shape: Shape) -> tuple[int, int]:
        """Return the shape of the HR grid that an LR image covers.

        Parameters
        ----------
        shape : tuple of int
            The LR shape, which ends in ``(h, w)``.

        Returns
        -------
        tuple of int
            The height and width, multiplied by `factor`.
        """
        return shape[-2] * self.factor, shape[-1] * self.factor

    def pad(self, images: Array) -> Array:
        """Extend HR images by repeating the last row and column, as the camera does.

        Parameters
        ----------
        images : (..., H, W) ndarray
            HR images.

        Returns
        -------
        ndarray
            A copy whose height and width are multiples of `factor`.
        """
        padding = [(0, -side % self.factor) for side in images.shape[-2:]]
        return np.pad(images, [(0, 0)] * (images.ndim - 2) + padding, mode="edge")

    def _compress(self, low: Array) -> Array:
        return low if self.jpeg is None else jpeg(low, self.jpeg)

    def _map_tiles(
        self, function: Callable[[tuple, tuple], Array], low_shape: Shape, scale: int
    ) -> Array:
        """Call ``function(lr_index, hr_index)`` for each tile, and join the results.

        A result has `scale` pixels for each LR pixel. Its inner margins are discarded.
        """

        def compute_tile(*tile: slice) -> Array:
            high = [slice(side.start * self.factor, side.stop * self.factor) for side in tile]
            margin = TILE_MARGIN * scale
            interior = [
                slice(margin if side.start else None, -margin if side.stop < size else None)
                for side, size in zip(tile, low_shape[-2:], strict=True)
            ]
            return function((..., *tile), (..., *high))[..., *interior]

        rows, columns = (compute_tile_slices(n, TILE_SIZE, 2 * TILE_MARGIN) for n in low_shape[-2:])
        return np.block([[compute_tile(row, column) for column in columns] for row in rows])


def validate_camera(camera: object) -> None:
    """Raise ValueError unless `camera` is a `Camera`. A bare factor is the usual mistake."""
    if not isinstance(camera, Camera):
        raise ValueError(f"camera is {camera!r}; expected a Camera, such as Camera(factor=4)")


def jpeg(image: Array, quality: int) -> Array:
    """Compress an image as a JPEG, and decode it again.

    Parameters
    ----------
    image : (H, W) or (N, H, W) ndarray
        A grey image, or a stack whose images are compressed separately.
    quality : int
        The JPEG quality, from 1 to 100.

    Returns
    -------
    ndarray
        The decoded image, with the shape of `image`.
    """
    from PIL import Image

    if image.ndim > 2:
        return np.array([jpeg(single_image, quality) for single_image in image])
    file = BytesIO()
    pixels = np.rint(image.clip(0, 1) * 255).astype(np.uint8)
    Image.fromarray(pixels).save(file, "JPEG", quality=int(quality))
    return np.asarray(Image.open(file), np.float32) / 255
