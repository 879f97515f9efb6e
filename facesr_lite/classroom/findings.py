"""The figure of an experiment's `Finding`."""

from itertools import batched
from typing import Any

import numpy as np
import pandas as pd

from ..experiments.intervals import compute_median_margin, mean_over_people
from ..experiments.study import Curves, Finding
from .charts import Figure, apply_style, plot_curves
from .marks import BLUE, GREEN, GREY, INK, ORANGE, RED
from .panels import Picture

# Each tracker has the same colour in every chart.
TRACKER_COLOURS = {"parts": BLUE, "lucas-kanade": ORANGE, "tempered": GREEN, "literal": RED}
TRACKER_COLOURS |= {"bicubic": GREY, "true track": INK}
# The most panels that stay legible side by side in a notebook.
PICTURES_PER_ROW = 5
CHARTS_PER_ROW = 2


def plot_finding(finding: Finding) -> Figure:
    """Plot an experiment's example images above its charts.

    Parameters
    ----------
    finding : Finding
        The result of an experiment.

    Returns
    -------
    Figure
        The figure, under the finding's title.
    """
    pictures = [Picture(image, title) for title, image in (finding.pictures or {}).items()]
    picture_rows = list(batched(pictures, PICTURES_PER_ROW, strict=False))
    chart_rows = list(batched(finding.curves, CHARTS_PER_ROW, strict=False))
    heights = [230] * len(picture_rows) + [300] * len(chart_rows)
    figure = Figure((920, 30 + sum(heights)), finding.title)
    grid = figure.add_gridspec(max(1, len(heights)), height_ratios=heights or None)
    for row_index, row in enumerate(picture_rows):
        columns = grid[row_index].subgridspec(1, len(picture_rows[0]))
        for index, picture in enumerate(row):
            picture.draw(figure.add_subplot(columns[index]))
    for row_index, charts in enumerate(chart_rows, start=len(picture_rows)):
        columns = grid[row_index].subgridspec(1, len(chart_rows[0]))
        for index, curves in enumerate(charts):
            draw_curves(figure.add_subplot(columns[index]), finding.rows, curves)
    return figure


def draw_curves(ax: Any, rows: pd.DataFrame, curves: Curves) -> None:
    """Draw one chart of a `Finding`.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    rows : DataFrame
        The finding's ``rows``. With a ``person`` column, each point gets a 95% confidence interval
        over people.
    curves : Curves
        An element of the finding's ``curves``, which selects the columns, labels and scales.
    """
    apply_style(ax)
    if curves.only:
        rows = rows[rows[curves.by].isin(curves.only)]
    colours = TRACKER_COLOURS if rows[curves.by].isin(TRACKER_COLOURS).all() else {}
    points = _compute_points(rows, curves)
    plot_curves(ax, points, colours=colours)
    ax.set(xlabel=curves.xlabel, ylabel=curves.ylabel)
    for axis, is_log in (ax.xaxis, curves.logx), (ax.yaxis, curves.logy):
        if is_log:
            ax.set(**{f"{axis.axis_name}scale": "log"})
            axis.set_major_formatter("{x:g}")
    ticks = rows[curves.x].unique()
    if len(ticks) <= 8:
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.set_xticks([], minor=True)
    note = "bars: 95% over people" if points["people"].max() > 1 else None
    has_many_lines = rows[curves.by].nunique() > 4  # a legend inside the axes would cover lines
    legend_options = {"loc": "upper left", "bbox_to_anchor": (1, 1)} if has_many_lines else {}
    ax.legend(title=note, fontsize="small", title_fontsize="small", **legend_options)


def _compute_points(rows: pd.DataFrame, curves: Curves) -> pd.DataFrame:
    """Return the points of `curves` and their error bars, as `plot_curves` takes them."""
    by = [curves.by, curves.x]
    if "person" not in rows:
        rows = rows.assign(person=0)  # a single person gets no error bar
    if curves.average == "median":
        return rows.groupby(by, sort=False)[[curves.y, "person"]].apply(_compute_median, curves)
    return mean_over_people(rows, curves.y, by=by)


def _compute_median(rows: pd.DataFrame, curves: Curves) -> pd.Series:
    """Return the median of `rows`, and the lengths of its error bar below and above."""
    values = rows[curves.y]
    median = values.median()
    if curves.logy:  # a bar that is symmetric on the chart, and never reaches 0
        ratio = np.exp(compute_median_margin(np.log(values), rows["person"]))
        below, above = median - median / ratio, median * ratio - median
    else:
        below = above = compute_median_margin(values, rows["person"])
    people = rows["person"].nunique()
    return pd.Series({"mean": median, "below": below, "above": above, "people": people})
