"""Figures of lesson 10 on identity and bias, and the tables that `evaluation` stores for it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    INK,
    ORANGE,
    Explorer,
    Figure,
    Picture,
    Sheet,
    make_size_picture,
    plot_curves,
    plot_intervals,
    slider,
    steps,
    subplots,
)

TABLES = Path(__file__).with_name("tables")
INDEX_COLUMNS = {  # the columns that identify a row of each table
    "identity": ["factor", "probe"],
    "glasses": ["method", "faces", "wearers"],
    "groups": ["method", "group"],
    "own-group": ["tested"],
}


def load_means(name: str, column: str) -> pd.DataFrame:
    """Return `column` of the stored table `name`, in the format of `mean_over_people`."""
    table = pd.read_csv(TABLES / f"{name}.csv", index_col=INDEX_COLUMNS[name])
    means = table[[column, f"{column}, margin"]].fillna(0)
    return means.set_axis(["mean", "margin"], axis=1).join(table.filter(["people"]))


def make_impostor_explorer(
    make_impostor: Callable[[Array, Array, Camera], Array], faces: Array, start: int
) -> Explorer:
    """Show the first of `faces`, and another that `make_impostor` gives the same LR image."""

    def draw(factor: int, other: int) -> Sheet:
        camera = Camera(factor)
        low = camera.capture(faces[0])
        impostor = make_impostor(faces[other], low, camera)
        impostor_low = camera.capture(impostor)
        gap = 255 * np.abs(impostor_low - low).max()
        pictures = [
            Picture(faces[0], "person A"),
            make_size_picture(low, "A's LR image"),
            Picture(impostor_low, f"the impostor's: within\n{gap:.1f} grey levels of A's"),
            Picture(impostor, "the impostor"),
            Picture(faces[other], "made from person B"),
        ]
        return Sheet(pictures, height=192)

    return Explorer(
        draw,
        factor=steps("factor", sorted({2, 4, 8, 12, 16, start}), start),
        other=slider("person B", 1, len(faces) - 1, 1),
    )


def plot_recognition_rates(rates: pd.DataFrame) -> Figure:
    """Plot the recognition `rates` of each kind of probe."""
    probes = rates.index
    colours = [INK if "truth" in name else GREEN if "gallery" in name else BLUE for name in probes]
    figure, ax = subplots(size=(720, 340))
    plot_intervals(ax, rates, "photographs recognised (%)", colour=colours, digits=0)
    return figure


def plot_glasses_changes(changes: pd.DataFrame) -> Figure:
    """Plot each group's `changes` in PSNR as people with glasses enter the training set."""
    figure, ax = subplots(size=(620, 280))
    changes.attrs["baseline"] = 0
    colours = {"with glasses": ORANGE, "without glasses": BLUE}
    plot_curves(ax, changes, colours=colours, label="test faces {}")
    ax.set(xlabel="people with glasses, of 9 in training", ylabel="change in PSNR (dB)")
    ax.legend(loc="lower left")
    ax.set_xticks(changes.index.unique("wearers"))
    return figure


def plot_group_scores(method: str) -> Figure:
    """Plot the gain and the final PSNR of `method` for each of London's groups."""
    figure, axes = subplots(1, 2, size=(860, 280), sharey=True)
    columns = {"gain, dB": "gain over bicubic (dB)", "PSNR, dB": "final PSNR (dB)"}
    for ax, (column, label) in zip(axes, columns.items(), strict=True):
        table = load_means("groups", column).loc[method]
        table.index = [f"{group} ({people})" for group, people in table["people"].items()]
        plot_intervals(ax, table, label, digits=1)
    axes[0].set_xlim(0, 1.1 * axes[0].get_xlim()[1])
    axes[0].set_ylabel("group (people)")
    return figure
