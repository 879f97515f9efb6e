"""Figures and explorers of lesson 10's learned flow."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from facesr_lite import Faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    Chart,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    make_comparison_row,
    make_psnr_picture,
    player,
    slider,
    steps,
    subplots,
)
from facesr_lite.experiments import detail
from facesr_lite.still import Flow, upscaler
from facesr_lite.still.networks import pretrained

from ..panels import ERROR_SCALE
from .patch_sampler import INVENTED

# The colour and the methods of each legend entry in the chart of detail against PSNR.
FAMILIES = {
    "interpolation": (GREY, ["bicubic", "back-projection"]),
    "whole faces": (RED, ["global", "eigenface", "residual-2"]),
    "lesson 2": (ORANGE, ["residual-1", "residual-3"]),
    "lesson 3": (PURPLE, ["patch", "lcr", *(f"patch+residual-{n}" for n in (1, 2, 3))]),
    "lessons 6 and 9": (GREEN, ["fast", "network", "blind", "fast and network"]),
}


def plot_samples(flow: Flow, truths: Array, height: int = 224) -> Sheet:
    """Plot the mean and two samples of `flow` for each of `truths`, beside its LR image."""
    rows = []
    for truth in truths:
        low = flow.camera.capture(truth)
        estimates = {"the mean": flow.upscale(low), INVENTED: flow.sample(low, rng=0)}
        estimates["another sample"] = flow.sample(low, rng=1)
        rows.append(make_comparison_row(low, estimates, truth))
    return Sheet(*rows, height=height)


def make_trajectory_explorer(flow: Flow, low: Array, count: int = 16) -> Explorer:
    """Play the `count` steps in which `flow` turns noise into a sample for `low`."""
    first = flow.camera.project(flow.camera.enlarge(low), low)

    @cache
    def get_trajectory(seed: int) -> tuple[Array, Array]:
        return flow.trajectory(low, steps=count, rng=seed)

    def draw(step: int, seed: int) -> Sheet:
        noisy, denoised = (images[step] for images in get_trajectory(seed))
        pictures = [
            Picture(noisy - first, f"z at t = {step / count:.2f}", signed=ERROR_SCALE),
            Picture(noisy, "first estimate + z"),
            Picture(denoised - first, "z, denoised", signed=ERROR_SCALE),
            Picture(denoised, "first estimate + that\n(invented)"),
        ]
        return Sheet(pictures)

    return Explorer(draw, step=player("step", count), seed=slider("noise", 0, 9, 0))


def make_samples_explorer(flow: Flow, samples: Array, truths: Array) -> Explorer:
    """Show one of the `samples` of `truths`, their standard deviation, and the mean's error."""
    lows = flow.camera.capture(truths)
    errors = abs(truths - flow.upscale(lows))
    deviations = samples.std(axis=0, ddof=1)

    def draw(number: int, person: int) -> Sheet:
        index = person - 1
        sample = samples[number - 1, index]
        gap = 255 * abs(flow.camera.capture(sample) - lows[index]).max()
        pictures = [
            Picture(sample, f"{INVENTED}: LR\nwithin {gap:.1f} grey levels"),
            Picture(truths[index], "ground truth"),
            Picture(deviations[index], "standard deviation\nof the samples", heat=ERROR_SCALE),
            Picture(errors[index], "real absolute error\nof the mean", heat=ERROR_SCALE),
        ]
        return Sheet(pictures)

    return Explorer(
        draw,
        number=slider("another face", 1, len(samples), 1),
        person=slider("person", 1, len(truths), 1),
    )


def run_earlier_methods(flow: Flow, train: Faces, low: Array) -> dict[str, Array]:
    """Return each earlier method's estimates of `low`, fitted on a small subset of `train`."""
    subset = train.sample(min(96, 2_000_000 // train.images[0].size))
    names = [name for _, members in list(FAMILIES.values())[:-1] for name in members]
    models = {name: upscaler(name) for name in names}
    models["fast"] = upscaler("fast", effort=0.08, stages=2)
    results = {name: model.fit(subset, flow.camera).upscale(low) for name, model in models.items()}
    results |= {name: pretrained(name).upscale(low) for name in ("network", "blind")}
    results["fast and network"] = (results["fast"] + results["network"]) / 2  # as `best` does
    return results


def make_trade_off_explorer(
    by_steps: Mapping[int, Array], others: Mapping[str, Array], truths: Array
) -> Explorer:
    """Show detail against PSNR, for the flow's samples `by_steps` and the `others` estimates."""

    def measure(high: Array) -> tuple[float, float]:
        return psnr(high, truths).mean(), detail(high, truths).mean()

    curve = {count: measure(high) for count, high in by_steps.items()}
    points = {name: measure(high) for name, high in others.items()}
    x_min = min(points["bicubic"][0], *(db for db, _ in curve.values())) - 0.5
    points = {name: (max(db, x_min + 0.04), y) for name, (db, y) in points.items()}
    dots = []
    for label, (colour, names) in FAMILIES.items():
        x, y = np.transpose([points[name] for name in names])
        dots.append(Dots(x, y, label, colour=colour, size=9))
    x, y = np.transpose([*curve.values(), *points.values()])
    limits: dict = {"xlim": (x_min, x.max() + 0.2), "ylim": (0, 1.1 * max(1, y.max()))}
    target = Line(limits["xlim"], [1, 1], "ground truth", colour=INK, width=1, dashed=True)

    def draw(count: int, person: int) -> Sheet:
        scores, details = np.transpose([curve[n] for n in curve if n <= count])
        marks = [*dots, target, Line(scores, details, "flow", colour=BLUE, dotted=True)]
        marks.append(Dots(scores[-1], details[-1], colour=BLUE, size=14))
        xlabel = "PSNR (dB); lower scores sit at the left edge"
        chart = Chart(marks, "", xlabel, "detail", width=560, **limits)
        title = "the mean" if count == 1 else f"{count} steps (invented)"
        face = make_psnr_picture(by_steps[count][person - 1], truths[person - 1], title)
        return Sheet([face, chart], height=336)

    return Explorer(
        draw,
        count=steps("steps", list(curve), list(curve)[len(curve) // 3]),
        person=slider("person", 1, len(truths), 1),
    )


def plot_sampling_loss(losses: Array) -> Figure:
    """Plot `losses`, the PSNR of the mean minus that of N averaged samples, beside the theory."""
    counts = np.arange(1, len(losses) + 1)
    figure, ax = subplots(size=(620, 270))
    ax.plot(counts, 10 * np.log10(1 + 1 / counts), "--", color=GREY, label="a perfect sampler")
    ax.plot(counts, losses, "o-", color=BLUE, label="flow")
    ax.set(xlabel="samples averaged, $N$", ylabel="PSNR below the mean's (dB)", xticks=counts)
    ax.set_ylim(bottom=0)
    ax.legend()
    return figure


def plot_rank_histograms(ranks: Mapping[str, Array], count: int) -> Figure:
    """Plot histograms of `ranks`, the number of the `count` samples that lie below the truth."""
    figure, axes = subplots(1, len(ranks), size=(820, 260), sharey=True)
    for ax, (name, values), colour in zip(axes, ranks.items(), (BLUE, ORANGE), strict=True):
        percentages = 100 * np.bincount(values.ravel(), minlength=count + 1) / values.size
        ax.bar(range(count + 1), percentages, color=colour)
        ax.axhline(100 / (count + 1), color=INK, linestyle="--", label="a perfect sampler")
        ax.set(title=name, xlabel="samples below the truth", xticks=range(count + 1))
    axes[0].set_ylabel("share (%)")
    axes[0].legend(loc="upper center")
    return figure
