"""Patch features: PCA coefficients of patches, normalised for brightness and contrast.

There is one patch for each LR pixel: the square of HR pixels under it and its eight neighbours.
One PCA basis describes the patches of an estimate, and another the patches of its error.

References
----------
Freeman, Jones and Pasztor (2002). Example-based super-resolution.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array, Shape
from ...camera import Camera
from ...patches import compute_patch_corners, extract_patches, make_hann_window
from ...pca import pca

SPAN = 3  # the side of a patch, in LR pixels; as in the first paper
COMPONENTS = 32  # in each basis; tuned
CLUSTER_COMPONENTS = 24  # how many of them decide a patch's cluster; tuned
CONTRAST_FLOOR = 0.4  # added to every contrast, so that noise in flat patches stays small; tuned
POSITION_WEIGHT = 1.75  # the distance between descriptors that the image's height adds; tuned


@dataclass(frozen=True)
class PatchGrid:
    """Where the patches of an image lie. Those of the left half are mirrored.

    A face is nearly symmetric, so every left eye is then also an example of a right eye.
    """

    pixels: Array  # (P, side * side): which pixel of the image each pixel of each patch is
    positions: Array  # (P, 2): height, and distance from the middle
    window: Array  # (side * side,): fades each patch out, so that no seam shows
    window_sum: Array  # (H, W): the sum of the windows over each pixel

    def extract(self, images: Array) -> Array:
        """Return the patches of the stack `images`, one in each row."""
        flat = images.reshape(len(images), -1)
        return flat.take(self.pixels, axis=1, mode="wrap").reshape(-1, len(self.window))

    def blend(self, windowed: Array) -> Array:
        """Return the stack whose patches, multiplied by the window, are the rows of `windowed`."""
        rows = windowed.reshape(-1, self.pixels.size)
        totals = np.array([np.bincount(self.pixels.ravel(), values) for values in rows], np.float32)
        return totals.reshape(-1, *self.window_sum.shape) / self.window_sum


@lru_cache(maxsize=4)
def make_patch_grid(shape: Shape, camera: Camera) -> PatchGrid:
    """Return the grid for HR images of `shape`."""
    height, width = shape
    factor = camera.factor
    side = SPAN * factor
    indices = np.pad(np.arange(height * width).reshape(shape), (factor, factor + 1), mode="edge")
    corners = compute_patch_corners((height + 2 * factor, width + 2 * factor), side, factor)
    horizontal = corners[:, 1] + (factor - width) / 2
    positions = np.column_stack([corners[:, 0], np.abs(horizontal)]) * POSITION_WEIGHT / height
    left = horizontal < 0
    corners[left, 1] += camera.mirror_offset
    pixels = extract_patches(indices, corners, side)
    pixels[left] = pixels[left, :, ::-1]
    window = np.outer(make_hann_window(side), make_hann_window(side)).ravel()
    window_sum = np.bincount(pixels.ravel(), np.tile(window, len(corners))).reshape(shape)
    arrays = (array.astype(np.float32) for array in (positions, window, window_sum))
    return PatchGrid(pixels.reshape(len(corners), -1), *arrays)


class PatchFeatures(NamedTuple):
    """The description of P patches."""

    features: Array  # (P, COMPONENTS + 4): coefficients, a constant, contrast (twice), brightness
    contrast: Array  # (P, 1): what each patch was divided by
    positions: Array  # (P, 2), or (P, 0) in an image that is not framed like the training faces

    def descriptors(self) -> Array:
        """Return the vectors to cluster: the first coefficients, brightness and position."""
        coefficients = self.features[:, :-4]
        brightness = self.features[:, -1:]
        return np.hstack([coefficients[:, :CLUSTER_COMPONENTS], brightness, self.positions])


@dataclass(frozen=True)
class PatchBasis:
    """The PCA bases for the patches of an estimate, and for the patches of its error.

    Parameters
    ----------
    camera : Camera
        The camera that makes the LR images.
    feature_basis : (pixels, 33) ndarray
        The basis for the estimate. Its last column measures brightness.
    error_basis : (pixels, 32) ndarray
        The basis for the error.
    """

    camera: Camera
    feature_basis: Array
    error_basis: Array

    @classmethod
    def fit(cls, estimates: Array, high: Array, camera: Camera) -> Self:
        """Compute both bases.

        Parameters
        ----------
        estimates, high : (N, H, W) ndarray
            The current estimates, and the true HR images.
        camera : Camera
            The camera that makes the LR images.

        Returns
        -------
        PatchBasis
            The fitted bases.
        """
        grid = make_patch_grid(high.shape[1:], camera)
        mean, centring = _make_centring(camera.factor)
        patches = grid.extract(estimates) @ centring.astype(np.float32)
        patches /= np.linalg.norm(patches, axis=1, keepdims=True) + CONTRAST_FLOOR / 8
        components = min(COMPONENTS, patches.shape[1])
        features = pca(patches, components, centre=False)
        errors = pca(
            grid.extract(high - estimates) * np.sqrt(grid.window), components, centre=False
        )
        # Partial whitening (the power is tuned): fine structure counts for more than its variance.
        relative = np.maximum(features.variances / max(features.variances[0], 1e-12), 1e-5)
        feature_basis = np.column_stack([centring @ features.basis.T / relative**0.25, mean])
        return cls(camera, feature_basis.astype(np.float32), errors.basis.T.astype(np.float32))

    def describe(self, estimates: Array, *, framed: bool = True) -> PatchFeatures:
        """Compute the features of every patch, of which there is one for each LR pixel.

        Parameters
        ----------
        estimates : (N, H, W) ndarray
            The current estimates.
        framed : bool
            Whether the images are framed like the training faces, so that a patch's position is
            meaningful.

        Returns
        -------
        PatchFeatures
            The ``features``, ``contrast`` and ``positions`` of the P patches. Its method
            ``descriptors()`` returns the vectors to cluster.
        """
        grid = make_patch_grid(estimates.shape[1:], self.camera)
        measured = grid.extract(estimates) @ self.feature_basis
        coefficients, brightness = np.hsplit(measured, [-1])
        norms = np.sqrt(np.einsum("pk,pk->p", coefficients, coefficients))
        contrast = norms[:, None] + CONTRAST_FLOOR
        features = [
            coefficients / contrast,
            np.ones_like(contrast),
            CONTRAST_FLOOR / contrast,
            np.log(contrast) / 10,
            brightness - 0.5,
        ]
        positions = grid.positions if framed else grid.positions[:, :0]
        return PatchFeatures(np.hstack(features), contrast, np.tile(positions, (len(estimates), 1)))

    def encode(self, errors: Array) -> Array:
        """Project the patches of errors onto the error basis.

        Parameters
        ----------
        errors : (N, H, W) ndarray
            The true images minus the estimates.

        Returns
        -------
        (P, 32) ndarray
            The coefficients of each patch.
        """
        grid = make_patch_grid(errors.shape[1:], self.camera)
        return grid.extract(errors) @ (np.sqrt(grid.window)[:, None] * self.error_basis)

    def decode(self, coefficients: Array, shape: Shape) -> Array:
        """Reconstruct errors from their coefficients, and blend the overlapping patches.

        Parameters
        ----------
        coefficients : (P, 32) ndarray
            The coefficients of each patch.
        shape : tuple of int
            The HR shape, which ends in ``(H, W)``.

        Returns
        -------
        (N, H, W) ndarray
            The errors.
        """
        grid = make_patch_grid(shape[-2:], self.camera)
        return grid.blend(coefficients @ (self.error_basis.T * np.sqrt(grid.window)))


def _make_centring(factor: int) -> tuple[Array, Array]:
    """Return the weights of a patch's mean, and a matrix that subtracts it and tapers the edge."""
    side = SPAN * factor
    gaussian = np.exp(-0.5 * ((np.arange(side) - (side - 1) / 2) / factor) ** 2)
    gaussian = np.outer(gaussian, gaussian).ravel()
    mean = gaussian / gaussian.sum()
    scale = 4 / factor  # a contrast is then the same number at every factor
    return mean, (np.eye(side**2) - mean[:, None]) * gaussian * scale
