"""Static charts: plain Matplotlib, in one style.

`subplots` replaces ``plt.subplots``. It uses neither pyplot nor ``rcParams``, so a figure is
displayed only when a cell ends with it, and your own plots keep their style.
"""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import matplotlib.figure
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from .marks import BLUE, GREY, PALETTE

DPI = 84  # pixels per inch, at which Matplotlib's default text is about 12 pixels high
PIXEL = 72 / DPI  # one screen pixel in points, Matplotlib's unit for text and lines
ERROR_BAR_STYLE: dict[str, Any] = {"fmt": "o-", "markersize": 4, "capsize": 3, "elinewidth": 1}


class Figure(matplotlib.figure.Figure):
    """A Matplotlib figure that a notebook can display without pyplot.

    Parameters
    ----------
    size : tuple of int
        Width and height in screen pixels.
    title : str, optional
        A bold heading.
    layout : str, default "constrained"
        The Matplotlib layout engine.
    """

    def __init__(
        self, size: tuple[int, int], title: str = "", *, layout: Any = "constrained"
    ) -> None:
        super().__init__((size[0] / DPI, size[1] / DPI), DPI, facecolor="white", layout=layout)
        FigureCanvasAgg(self)
        if title:
            self.suptitle(title, fontweight="bold")

    @property
    def image(self) -> Image.Image:
        """The rendered figure, as an RGB Pillow image."""
        canvas: Any = self.canvas
        canvas.draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    def _repr_png_(self) -> bytes:
        file = BytesIO()
        self.image.save(file, "PNG", optimize=True)
        return file.getvalue()

    def __repr__(self) -> str:
        return "<Figure>"


def subplots(
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[int, int] = (620, 260),
    title: str = "",
    **options: Any,
) -> tuple[Figure, Any]:
    """Create a figure and a grid of axes, like ``plt.subplots``.

    Parameters
    ----------
    rows, columns : int, default 1
        The shape of the grid.
    size : tuple of int, default (620, 260)
        Width and height in screen pixels. A notebook displays up to 930 pixels across.
    title : str, optional
        A bold heading.
    **options
        Passed to ``matplotlib.figure.Figure.subplots``, such as ``sharex``.

    Returns
    -------
    figure : Figure
        End a cell with it to display it.
    axes : Axes or ndarray of Axes
        The axes, in the course's style.

    Examples
    --------
    >>> figure, ax = subplots()
    >>> lines = ax.plot([1, 2, 3], [1, 4, 9])
    >>> figure
    <Figure>
    """
    figure = Figure(size, title)
    axes = figure.subplots(rows, columns, **options)
    for ax in figure.axes:
        apply_style(ax)
    return figure, axes


def mosaic(
    plan: Any, *, size: tuple[int, int], title: str = "", **options: Any
) -> tuple[Figure, dict[Any, Any]]:
    """Create a figure and named axes, like ``plt.subplot_mosaic``.

    Parameters
    ----------
    plan : str or list of list
        The arrangement of the axes, such as ``"ab;cc"``.
    size : tuple of int
        Width and height in screen pixels.
    title : str, optional
        A bold heading.
    **options
        Passed to ``matplotlib.figure.Figure.subplot_mosaic``.

    Returns
    -------
    figure : Figure
        End a cell with it to display it.
    axes : dict of Axes
        The axes by their names in `plan`.
    """
    figure = Figure(size, title)
    axes = figure.subplot_mosaic(plan, **options)
    for ax in figure.axes:
        apply_style(ax)
    return figure, axes


def apply_style(ax: Axes) -> None:
    """Give `ax` the course's colour-blind-safe palette and a light grid."""
    ax.set_prop_cycle(color=PALETTE)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color("#888888")
    ax.grid(color="#ebebeb")
    ax.set_axisbelow(True)


def plot_intervals(
    ax: Axes, table: pd.DataFrame, xlabel: str = "", *, colour: Any = BLUE, digits: int = 2
) -> None:
    """Plot each row of a table of means as a labelled dot with a horizontal error bar.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    table : DataFrame
        Columns ``mean`` and ``margin``, as `mean_over_people` returns them.
    xlabel : str, optional
        The label of the x axis.
    colour : str or sequence of str, default BLUE
        One colour for all rows, or one for each row.
    digits : int, default 2
        The number of decimals in the label of each dot.
    """
    colours = np.broadcast_to(colour, len(table))
    background = {"color": "white", "pad": 0}  # hides any grid line behind a number
    for row, (mean, margin) in enumerate(zip(table["mean"], table["margin"], strict=True)):
        ax.errorbar(mean, row, xerr=margin, fmt="o", color=colours[row], capsize=3)
        number = f"{mean:z.{digits}f}".replace("-", "−")
        end = (mean + np.nan_to_num(margin), row)
        ax.annotate(number, end, (6, 0), textcoords="offset points", va="center", bbox=background)
    if table.attrs.get("baseline") is not None:
        ax.axvline(0, color=GREY, linewidth=1, zorder=1)
    ax.set_yticks(range(len(table)), map(str, table.index))
    ax.margins(x=0.12)
    ax.set(xlabel=xlabel, ylim=(len(table) - 0.5, -0.5))


def plot_curves(
    ax: Any, table: pd.DataFrame, *, colours: Mapping[Any, str] | None = None, label: str = "{}"
) -> None:
    """Plot a table of means as lines with error bars.

    Parameters
    ----------
    ax : Axes
        The axes to draw on.
    table : DataFrame
        Columns ``mean`` and ``margin``, as `mean_over_people` returns them. The first index level
        selects the line, and the second is x. For asymmetric bars, give the columns ``below`` and
        ``above`` instead of ``margin``.
    colours : mapping, optional
        The colour of each line, by its index value.
    label : str, default "{}"
        The format string that turns a line's index value into its legend entry.
    """
    error_columns = ["below", "above"] if "below" in table else "margin"
    for name in table.index.unique(0):
        curve = table.loc[name].sort_index()
        style = ERROR_BAR_STYLE | {"color": (colours or {}).get(name), "label": label.format(name)}
        ax.errorbar(curve.index, curve["mean"], curve[error_columns].T, **style)
    if table.attrs.get("baseline") is not None:
        ax.axhline(0, color=GREY, linewidth=1, zorder=1)
    ax.legend()
