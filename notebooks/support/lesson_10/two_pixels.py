"""Figures of lesson 10's images that have only two pixels."""

from collections.abc import Callable

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    ORANGE,
    SKY,
    Chart,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    slider,
    subplots,
)
from facesr_lite.still.networks import integrate


def make_posterior_explorer(images: Array, compute_posterior: Callable[[float], Array]) -> Explorer:
    """Show the prior `images`, their weights by `compute_posterior`, and the posterior mean."""
    upper, lower = images.T

    def draw(low: float) -> Sheet:
        weights = compute_posterior(low)
        mean = weights @ images
        sizes = 11 * np.sqrt(weights / weights.max())
        marks = [
            Dots(upper, lower, "prior", colour=GREY, size=3),
            Line([2 * low - 1, 1], [1, 2 * low - 1], "fits the input", colour=SKY, width=1),
            Dots(upper, lower, "posterior", colour=BLUE, size=sizes),
            Dots(mean[0], mean[1], "mean", colour=ORANGE, size=14),
        ]
        chart = Chart(marks, "", "upper pixel", "lower pixel", xlim=(0, 1), ylim=(0, 1), width=330)
        sides = (upper <= lower, upper > lower)
        one, other = (images[side][weights[side].argmax()] for side in sides)
        examples = {"a possible image": one, "the mean": mean, "a possible image ": other}
        pictures = [Picture(image[:, None], title) for title, image in examples.items()]
        return Sheet([chart, *pictures], height=340)

    return Explorer(draw, low=slider("measured value", 0.22, 0.78, 0.5, step=0.02))


def plot_trajectories(
    denoise: Callable[[Array, float], Array], noises: Array, steps: int = 32
) -> Figure:
    """Plot the path from each of `noises` to an image, and the estimates of `denoise` along it."""
    figure, axes = subplots(1, 2, size=(860, 290), sharey=True)
    times = np.arange(steps) / steps
    for noise in noises:
        contrasts = np.array(list(integrate(denoise, noise, steps))) @ [1, -1]
        colour = BLUE if contrasts[-1, 1] > 0 else ORANGE
        for ax, path in zip(axes, contrasts.T, strict=True):
            ax.plot(times, path, color=colour, linewidth=0.8, alpha=0.7)
    axes[0].set(title="the noisy image $z$", ylabel="upper minus lower pixel", ylim=(-2.5, 2.5))
    axes[1].set(title="the denoiser's estimate")
    for ax in axes:
        ax.set(xlabel="time $t$", xlim=(0, 1))
    return figure
