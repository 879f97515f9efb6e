"""Colour scales, marks and charts that several lessons share."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba_array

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
    SKY,
    Dots,
    Figure,
    Line,
    plot_intervals,
    subplots,
)
from facesr_lite.classroom import make_crosses as make_crosses
from facesr_lite.experiments import mean_over_people, score_rows

type Mark = Line | Dots  # what can be drawn over a Picture
# The end of the colour bar of errors in lessons 6, 9 and 10. One scale makes them comparable.
ERROR_SCALE = 30 / 255
# One RGB row for each label of a cluster or a region, from a colour-blind-safe palette.
LABEL_COLOURS = to_rgba_array([BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, INK])[:, :3]


def ceil_to_power_of_two(value: float) -> float:
    """Return a power of two above `value`: an axis limit that seldom changes under a slider."""
    return float(2.0 ** np.ceil(np.log2(1.05 * value + 1e-9)))


def compute_gains(estimates: Mapping[str, Mapping[str, Array]], test: Faces) -> pd.DataFrame:
    """Return the mean gains over bicubic of `estimates[degradation][method]` of `test`."""
    rows = []
    for degradation, by_method in estimates.items():
        scores = {method: psnr(high, test.images) for method, high in by_method.items()}
        rows.append(score_rows(scores, test.people).assign(degradation=degradation))
    return mean_over_people(pd.concat(rows), by=["method", "degradation"], baseline="bicubic")


def plot_degradation_gains(gains: pd.DataFrame) -> Figure:
    """Plot the `gains` from `compute_gains`, with one chart for each of two methods."""
    figure, axes = subplots(1, 2, size=(820, 200), sharex=True)
    for ax, method, colour in zip(axes, gains.index.unique(0), (ORANGE, BLUE), strict=True):
        plot_intervals(ax, gains.loc[method], "gain over bicubic (dB)", colour=colour, digits=1)
        ax.set_title(method)
    axes[0].set_ylabel("damage")
    return figure
