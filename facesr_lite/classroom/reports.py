"""The figures of a report, each from a sweep's table in one call."""

from typing import Any

import numpy as np
import pandas as pd

from ..experiments import intervals, tables
from ..experiments.grids import Data, label_methods, load_data, select_items
from ..experiments.leaks import guard_shipped_weights
from ..experiments.options import fitted
from ..experiments.sweeps import Scene, list_grid_options
from ..metrics import psnr
from .charts import Figure, plot_curves, plot_intervals, subplots
from .comparisons import make_comparison_row
from .sheet import Sheet

ERROR_BAR_NOTE = "bars: 95% over people"


def plot_sweep(
    table: pd.DataFrame, value: str = "psnr", *, x: str | None = None, baseline: Any = None
) -> Figure:
    """Plot a sweep's means with their 95% intervals over people.

    Each method and each value of the other settings gets a line. If no setting varies, each method
    gets a dot.

    Parameters
    ----------
    table : DataFrame
        The result of `sweep` or `sweep_clips`.
    value : str
        The score column.
    x : str, optional
        The setting on the horizontal axis. The default is the first that varies.
    baseline : object, optional
        As for `summarise`. The chart then shows paired differences from it.

    Returns
    -------
    Figure
        The chart, which a notebook displays and ``savefig`` saves.

    Raises
    ------
    ValueError
        If `x` is not a setting that varies in `table`.
    """
    means = intervals.summarise(table, value, baseline=baseline)
    settings = intervals.list_varying_settings(table)
    if x is not None and x not in settings:
        raise ValueError(f"x is {x!r}; expected a setting that varies, of {settings}")
    heading = _escape_math(tables.format_score_heading(value, baseline))
    if not settings:
        figure, ax = subplots(size=(620, 80 + 32 * len(means)))
        means.index = [_escape_math(str(label)) for label in means.index]
        plot_intervals(
            ax, means, f"{heading}; {ERROR_BAR_NOTE}", digits=tables.choose_decimals(value, means)
        )
        return figure

    x = x or settings[0]
    keys = means.index.to_frame(index=False)
    digits = tables.count_distinguishing_digits(keys.to_numpy().flat)
    line_labels = keys["method"].astype(str)
    for other in (setting for setting in settings if setting != x):
        line_labels += f", {other} = " + keys[other].map(tables.format_setting, digits=digits)
    figure, ax = subplots(size=(720, 300))
    positions = keys[x]
    if positions.dtype.kind not in "fiu" or positions.isna().any():  # names, kernels or None
        positions, ticks = pd.factorize(positions.map(tables.format_setting, digits=digits))
        ax.set_xticks(range(len(ticks)), map(_escape_math, ticks))
    elif positions.nunique() <= 8:
        ax.set_xticks(positions.unique())
    means.index = pd.MultiIndex.from_arrays([line_labels.map(_escape_math), positions])
    plot_curves(ax, means, label=" {}")  # a legend leaves out any label that starts with _
    ax.set(xlabel=x, ylabel=heading.replace(", difference", ",\ndifference"))
    ax.legend(title=ERROR_BAR_NOTE, loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def plot_samples(
    table: pd.DataFrame, methods: Any = None, data: Data = "orl", *, rng: int = 0
) -> Sheet:
    """Show the faces on which a sweep's last method does worst, at its median, and best.

    The faces are ranked by the gain in PSNR over the first method, so they are not hand-picked. The
    methods are fitted again.

    Parameters
    ----------
    table : DataFrame
        The rows of `sweep` for one combination of settings.
    methods : class, object, list or dict, optional
        The sweep's methods. They can be omitted if all are built-in names.
    data : str, Path, Faces or (Faces, Faces)
        The sweep's data.
    rng : int
        The sweep's seed.

    Returns
    -------
    Sheet
        A row for each face: the LR input, each method's estimate and the ground truth.

    Raises
    ------
    ValueError
        If a setting varies in `table`, or if the new fits do not reproduce its scores.
    """
    if "image" not in table or table.empty:
        raise ValueError(f"table has shape {table.shape}; expected rows with an image column")
    settings = {}
    for name in intervals.list_settings(table):
        if (count := table[name].nunique(dropna=False)) > 1:
            raise ValueError(f"{name} has {count} values; expected one. Use table.query(...)")
        settings[name.replace("method_option", "method")] = _as_grid_value(table[name].iloc[0])
    scene = Scene.of(load_data(data), settings, rng)
    scores = intervals.drop_repeated_rows(table, "psnr").pivot_table(
        "psnr", "image", "method", sort=False
    )
    gains = scores.iloc[:, -1] - (scores.iloc[:, 0] if scores.shape[1] > 1 else 0)
    indices = gains.sort_values().index[[0, len(gains) // 2, -1]].unique()
    mismatch = "the scores differ from those in table; expected the sweep's methods, data and rng"
    if indices.max() >= len(scene.low):
        raise ValueError(mismatch)
    estimates = {}
    for label in scores:
        method = label_methods(methods or []).get(label, label)
        options = select_items(settings, list_grid_options(method))
        with guard_shipped_weights(scene.test, settings):
            model = fitted(method, scene.train, scene.camera, **options)
            estimates[str(label)] = high = model.upscale(scene.low)[indices]
        if not np.allclose(psnr(high, scene.truth[indices]), scores.loc[indices, label], atol=0.05):
            raise ValueError(f"{mismatch}, and give {label} a seed if it is random")
    rows = []
    for row_index, image_index in enumerate(indices):
        images = {label: stack[row_index] for label, stack in estimates.items()}
        rows.append(make_comparison_row(scene.low[image_index], images, scene.truth[image_index]))
    against = f" against {scores.columns[0]}" if scores.shape[1] > 1 else ""
    title = f"From the top: the worst, median and best face for {scores.columns[-1]}{against}"
    return Sheet(*rows, title=title, height=200 if len(estimates) <= 2 else 112)


def _as_grid_value(cell: Any) -> Any:
    """Return `cell` as it was written in a grid: pandas stores None as NaN, and 30 as 30.0."""
    cell = cell.item() if isinstance(cell, np.generic) else cell
    if not isinstance(cell, float):
        return cell
    return None if np.isnan(cell) else int(cell) if cell.is_integer() else cell


def _escape_math(text: str) -> str:
    """Escape the dollar signs in `text`, which Matplotlib would parse as mathematics."""
    return text.replace("$", r"\$")
