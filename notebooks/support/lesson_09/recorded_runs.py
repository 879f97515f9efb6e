"""Training runs that are too long for a lesson. tools/record_lesson_09.py records them on ORL."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator

from facesr_lite import Camera, psnr
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    ORANGE,
    Chart,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    make_psnr_picture,
    plot_curves,
    steps,
    subplots,
)
from facesr_lite.experiments import mean_over_people
from facesr_lite.photos import load_faces
from facesr_lite.still import Upscaler, compute_first_estimate

from ..panels import ERROR_SCALE

RUNS_DIRECTORY = Path(__file__).with_name("runs")
METHOD_COLOURS = {"cascade": ORANGE, "network": BLUE, "mean of both": GREEN}


def load_sizes() -> pd.DataFrame:
    """Return the number of ``weights`` and the ``gain`` over bicubic, by width, blocks and step."""
    return pd.read_csv(RUNS_DIRECTORY / "sizes.csv", index_col=["width", "blocks", "step"])


def make_sizes_explorer() -> Explorer:
    """Show one validation face by each network, and the mean gain of all as they train."""
    table = load_sizes()
    with np.load(RUNS_DIRECTORY / "sizes.npz") as file:
        images = {name: array / np.float32(255) for name, array in file.items()}
    camera = Camera(4)
    truth = images["truth"]
    low = camera.capture(truth)
    first = compute_first_estimate(low, camera)
    widths, depths, checkpoints = (table.index.unique(level).tolist() for level in range(3))
    curves = table["gain"].unstack()
    others = [Line(checkpoints, curve, colour="#d0d0d0", width=1) for curve in curves.to_numpy()]
    limits: dict = {"xlim": (0, 1.05 * checkpoints[-1]), "ylim": (0, 1.1 * table["gain"].max())}

    def draw(width: int, blocks: int, step: int) -> Sheet:
        high = camera.enlarge(low) + images[f"{width}_{blocks}_{step}"]
        weights, gain = table.loc[width, blocks, step]
        marks = [
            *others,
            Line(checkpoints, curves.loc[width, blocks], colour=BLUE),
            Dots([step], [gain], colour=BLUE, size=10),
        ]
        title = f"{weights:,.0f} weights: {gain:+.2f} dB on validation people"
        chart = Chart(marks, title, "step", "gain over bicubic (dB)", **limits)
        error = Picture(high - first, "predicted error", signed=ERROR_SCALE)
        return Sheet([make_psnr_picture(high, truth, "a validation face"), error, chart])

    return Explorer(
        draw,
        width=steps("width", widths, widths[1]),
        blocks=steps("blocks", depths, depths[1]),
        step=steps("step", checkpoints, checkpoints[-1]),
    )


def load_comparison(name: str, by: str, baseline: str | None = None) -> pd.DataFrame:
    """Return the mean gains in the comparison `name`, "time" or "faces", by method and `by`."""
    rows = pd.read_csv(RUNS_DIRECTORY / "race.csv")
    rows = rows[rows["race"] == name]
    return mean_over_people(rows, "gain", by=["method", by], baseline=baseline)


def load_inference_times() -> pd.Series:
    """Return the CPU milliseconds in which each method restores a face, at its longest training."""
    rows = (
        pd.read_csv(RUNS_DIRECTORY / "race.csv").query("race == 'time'").sort_values("fit_seconds")
    )
    return 1000 * rows.groupby("method")["face_seconds"].last()


def measure_gain(model: Upscaler) -> float:
    """Return the mean gain over bicubic of the fitted `model`, on the comparison's test people."""
    test = load_faces("orl").split(0)[1]
    low = model.camera.capture(test.images)
    gains = psnr(model.upscale(low), test.images) - psnr(model.camera.enlarge(low), test.images)
    return float(pd.Series(gains).groupby(test.people).mean().mean())


def plot_comparison(by_time: pd.DataFrame, by_faces: pd.DataFrame, shipped: float) -> Figure:
    """Plot two tables from `load_comparison`, and `shipped`, the pretrained network's gain."""
    figure, (left, right) = subplots(1, 2, size=(880, 310), sharey=True)
    plot_curves(left, by_time, colours=METHOD_COLOURS)
    plot_curves(right, by_faces, colours=METHOD_COLOURS)
    left.set(title="By training time", xlabel="CPU seconds", ylabel="gain over bicubic (dB)")
    right.set(title="By the number of faces", xlabel="training faces")
    for ax, ticks in ((left, [1, 3, 10, 30, 100]), (right, sorted(by_faces.index.unique(1)))):
        ax.set_xscale("log")
        ax.set_xticks(ticks, map(str, ticks))
        ax.xaxis.set_minor_locator(NullLocator())
    line = left.axhline(shipped, color=BLUE, linestyle="--", linewidth=1)
    left.legend([line], ["the shipped network"], loc="lower right")
    right.legend(loc="lower right")
    left.set_ylim(bottom=0)
    return figure
