"""Cutting an image into overlapping patches, and blending patches back into an image."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Array, Shape

__all__ = ["blend_patches", "compute_patch_corners", "extract_patches", "make_hann_window"]


def compute_patch_corners(shape: Shape, size: int, stride: int) -> Array:
    """Return the positions of square patches that cover an image, in reading order.

    Parameters
    ----------
    shape : tuple of int
        The shape of the image, which ends in ``(H, W)``.
    size : int
        The side of a patch, in pixels.
    stride : int
        The distance between neighbouring patches. The last patch of a row or column moves back to
        end at the border.

    Returns
    -------
    (P, 2) int ndarray
        The top-left ``(row, column)`` of each patch.

    Examples
    --------
    >>> compute_patch_corners((3, 6), size=3, stride=2).tolist()
    [[0, 0], [0, 2], [0, 3]]
    """
    rows, columns = ([*range(0, side - size, stride), side - size] for side in shape[-2:])
    return np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=-1).reshape(-1, 2)


def extract_patches(images: Array, corners: Array, size: int) -> Array:
    """Copy square patches out of an image or a stack.

    Parameters
    ----------
    images : (..., H, W) ndarray
        The images.
    corners : (P, 2) int ndarray
        The top-left ``(row, column)`` of each patch.
    size : int
        The side of a patch, in pixels.

    Returns
    -------
    (..., P, size, size) ndarray
        The patches.
    """
    windows = sliding_window_view(images, (size, size), axis=(-2, -1))  # type: ignore[call-overload]
    return windows[..., corners[:, 0], corners[:, 1], :, :]


def blend_patches(
    patches: Array, corners: Array, shape: Shape, *, window: Array | None = None
) -> Array:
    """Assemble an image from patches, and average them where they overlap.

    Parameters
    ----------
    patches : (P, size, size) ndarray
        The patches.
    corners : (P, 2) int ndarray
        The top-left ``(row, column)`` of each patch.
    shape : tuple of int
        The shape of the image, which ends in ``(H, W)``.
    window : (size,) ndarray, optional
        Positive weights for the rows, and for the columns, of each patch.

    Returns
    -------
    (H, W) ndarray
        The image. A pixel that no patch covers is 0.
    """
    height, width = shape[-2:]
    offsets = np.arange(patches.shape[-1])
    weight = np.ones(patches.shape[1:]) if window is None else np.outer(window, window)
    pixels = ((corners @ [width, 1])[:, None, None] + offsets[:, None] * width + offsets).ravel()
    total = np.bincount(pixels, (patches * weight).ravel(), height * width)
    total_weight = np.bincount(
        pixels, np.broadcast_to(weight, patches.shape).ravel(), height * width
    )
    return (
        (total / np.where(total_weight > 0, total_weight, 1))
        .reshape(height, width)
        .astype(np.float32)
    )


def make_hann_window(size: int) -> Array:
    """Return the Hann window, sampled so that it does not reach 0 at either end.

    Parameters
    ----------
    size : int
        The number of samples.

    Returns
    -------
    (size,) ndarray
        The weights.
    """
    return np.sin(np.pi * (np.arange(size) + 0.5) / size) ** 2
