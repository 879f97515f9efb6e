"""The figures of the primer on Gaussian estimation."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import multivariate_normal

from facesr_lite import Faces, load_faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    ORANGE,
    Figure,
    Picture,
    Sheet,
    make_psnr_picture,
    subplots,
)

PREVIEW_NOISE = 50  # grey levels; strong enough to hide the eyes in a single frame
PICTURE_HEIGHT = 136  # screen pixels, so that six square pictures fit in one row


def plot_preview(dataset: str) -> Sheet:
    """Plot a noisy frame of a face from `dataset`, and the mean of more and more such frames."""
    truth = load_faces(dataset).split(fold=4)[1].one_each().images[1]
    frames = np.random.default_rng(0).normal(truth, PREVIEW_NOISE / 255, (30, *truth.shape))
    row = [make_psnr_picture(frames[0], truth, f"1 frame, noise {PREVIEW_NOISE}")]
    row += [
        make_psnr_picture(frames[:count].mean(axis=0), truth, f"{count} frames combined")
        for count in (5, 30)
    ]
    return Sheet([*row, Picture(truth, "ground truth")])


def plot_two_pixels(
    prior: tuple[Array, Array], posterior: tuple[Array, Array], measurement: float
) -> Figure:
    """Plot the (mean, covariance) of `prior` and `posterior`, and pixel 1's `measurement`."""
    figure, ax = subplots(size=(620, 380), title="Measuring pixel 1 also moves pixel 2")
    grid = np.dstack(np.meshgrid(*[np.linspace(40, 180, 141)] * 2))
    for name, (mean, covariance), colour in ("prior", prior, BLUE), ("posterior", posterior, GREEN):
        density = multivariate_normal(mean, covariance)
        levels = density.pdf(mean) * np.exp([-2, -0.5])  # at 2 and 1 standard deviations
        ax.contour(grid[..., 0], grid[..., 1], density.pdf(grid), levels, colors=colour)
        ax.plot(*mean, "o", color=colour, label=f"{name}: mean ({mean[0]:.0f}, {mean[1]:.0f})")
    ax.axvline(measurement, color=ORANGE, label=f"measurement of pixel 1: {measurement:g}")
    ax.annotate("", tuple(posterior[0]), tuple(prior[0]), arrowprops={"arrowstyle": "->"})
    ax.set(xlabel="pixel 1 (grey levels)", ylabel="pixel 2 (grey levels)", aspect="equal")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def plot_priors(lows: Array, estimates: Mapping[str, Array], test: Faces) -> Sheet:
    """Plot `lows` and `estimates` for two faces of `test`, with mean scores over all its faces."""
    scores = {name: psnr(high.clip(0, 1), test.images).mean() for name, high in estimates.items()}
    columns = {"noisy LR input": lows}
    columns |= {f"{name}\nmean {scores[name]:.1f} dB": high for name, high in estimates.items()}
    columns["ground truth"] = test.images
    first_indices = np.unique(test.person_numbers, return_index=True)[1]
    top, bottom = first_indices[[0, min(6, len(first_indices) - 1)]]
    return Sheet(
        [Picture(images[top], title) for title, images in columns.items()],
        [Picture(images[bottom]) for images in columns.values()],
        height=PICTURE_HEIGHT,
    )
