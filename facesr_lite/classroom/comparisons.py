"""Panels that compare estimates of a face with its ground truth."""

from collections.abc import Mapping

from ..arrays import Array
from ..metrics import psnr
from .panels import Picture
from .sheet import Sheet


def make_size_picture(image: Array, title: str = "LR input") -> Picture:
    """Return a panel whose title gives the size of its image.

    Parameters
    ----------
    image : (H, W) ndarray
        Values in [0, 1].
    title : str, default "LR input"
        The first line of the title.

    Returns
    -------
    Picture
        A panel for a `Sheet`.
    """
    return Picture(image, f"{title}\n{image.shape[1]} × {image.shape[0]} pixels")


def make_psnr_picture(estimate: Array, truth: Array, title: str) -> Picture:
    """Return a panel whose title gives the PSNR of an estimate.

    Parameters
    ----------
    estimate : (H, W) ndarray
        The image to show. It is clipped to [0, 1] before it is scored.
    truth : (H, W) ndarray
        The ground truth.
    title : str
        The first line of the title.

    Returns
    -------
    Picture
        A panel for a `Sheet`.
    """
    return Picture(estimate, f"{title}\n{psnr(estimate.clip(0, 1), truth):.1f} dB")


def make_comparison_row(low: Array, estimates: Mapping[str, Array], truth: Array) -> list[Picture]:
    """Return panels of an LR input, its scored estimates and the ground truth.

    Parameters
    ----------
    low : (h, w) ndarray
        The LR input.
    estimates : mapping of str to (H, W) ndarray
        The HR estimates, by title.
    truth : (H, W) ndarray
        The ground truth.

    Returns
    -------
    list of Picture
        One row for a `Sheet`.
    """
    scored = [make_psnr_picture(estimate, truth, name) for name, estimate in estimates.items()]
    return [make_size_picture(low), *scored, make_size_picture(truth, "ground truth")]


def compare(low: Array, estimates: Mapping[str, Array], truth: Array) -> Sheet:
    """Return a figure of an LR input, its scored estimates and the ground truth.

    Parameters
    ----------
    low : (h, w) ndarray
        The LR input.
    estimates : mapping of str to (H, W) ndarray
        The HR estimates, by title.
    truth : (H, W) ndarray
        The ground truth.

    Returns
    -------
    Sheet
        One row of panels. Each estimate's title gives its PSNR.
    """
    return Sheet(make_comparison_row(low, estimates, truth), height=200)
