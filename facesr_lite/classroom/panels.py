"""The two kinds of panel, `Picture` and `Chart`, which render in a few milliseconds each.

Laying out a chart's ticks, labels and legend takes twenty times longer than drawing its data. The
empty axes are therefore rendered once and cached, and each chart draws its marks over a copy.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import lru_cache
from itertools import cycle
from threading import Lock
from typing import Any

import numpy as np
from matplotlib import colormaps, ticker
from matplotlib.patches import Polygon
from PIL import Image, ImageDraw

from ..arrays import Array
from .charts import PIXEL, Figure, apply_style
from .marks import ORANGE, PALETTE, Band, Bars, Dots, Line, Mark

# JupyterLab may run a slider's callback on one thread while a cell runs on another.
_canvas_lock = Lock()


@dataclass(frozen=True)
class Picture:
    """A panel that shows an image, enlarged without smoothing.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) ndarray
        A grey or RGB image. By default 0 is black and 1 is white, so that any two pictures can be
        compared.
    title : str, optional
        The text above the image.
    marks : sequence of Line or Dots, optional
        Marks in the image's pixel coordinates.
    signed : float, optional
        Use a colour scale from ``-signed`` (blue) to ``signed`` (red), with a colour bar.
    heat : float, optional
        Use a colour scale from 0 (dark) to `heat` (bright), with a colour bar.
    unit : str, default "grey levels"
        The unit of the colour bar. Values in grey levels are multiplied by 255.

    Examples
    --------
    >>> Picture(np.eye(4), "identity").render(height=100).size
    (100, 100)
    """

    image: Array
    title: str = ""
    marks: Sequence[Mark] = ()
    _: KW_ONLY
    signed: float | None = None
    heat: float | None = None
    unit: str = "grey levels"

    def make_colour_bar(self) -> tuple[Image.Image, str, str] | None:
        """Create the colour bar of a picture with `signed` or `heat`.

        Returns
        -------
        tuple or None
            A Pillow image of the gradient, and the labels of its left and right ends. None if the
            picture has no colour scale.
        """
        if self.signed is None and self.heat is None:
            return None
        _, minimum, maximum = self._get_scale()
        strip = self._apply_scale(np.linspace(minimum, maximum, 64)[None])
        ends = np.array([minimum, maximum]) * (255 if self.unit == "grey levels" else 1)
        return strip, f"{ends[0]:.3g}".replace("-", "−"), f"{ends[1]:.3g} {self.unit}"

    def render(self, height: int) -> Image.Image:
        """Render the image and its marks, without the title.

        Parameters
        ----------
        height : int
            The height in screen pixels.

        Returns
        -------
        PIL.Image.Image
            An RGB image.

        Raises
        ------
        ValueError
            If a mark is neither a `Line` nor `Dots`.
        """
        zoom = height / self.image.shape[0]
        size = (max(1, round(self.image.shape[1] * zoom)), height)
        resampling = Image.Resampling.NEAREST if zoom >= 1 else Image.Resampling.LANCZOS
        picture = self._apply_scale(self.image).resize(size, resampling).convert("RGB")
        canvas = ImageDraw.Draw(picture, "RGBA")
        for mark in self.marks:
            points = (np.column_stack([np.ravel(mark.x), np.ravel(mark.y)]) + 0.5) * zoom - 0.5
            colour = mark.colour or ORANGE
            if isinstance(mark, Line):
                canvas.line(points.round().ravel().tolist(), colour, round(mark.width), "curve")
            elif isinstance(mark, Dots):
                radius = np.reshape(mark.size, (-1, 1)) / 2
                for corners in np.hstack([points - radius, points + radius]).round().tolist():
                    canvas.ellipse(corners, f"{colour}{round(mark.opacity * 255):02x}")
            else:
                raise ValueError(f"marks contains a {type(mark).__name__}; expected Line or Dots")
        return picture

    def draw(self, ax: Any) -> None:
        """Draw the picture, its title and its colour bar with Matplotlib.

        Parameters
        ----------
        ax : Axes
            The axes to draw on.
        """
        self._draw_image(ax)
        ax.set_title(self.title, fontsize=13 * PIXEL, parse_math=False)
        if bar := self.make_colour_bar():
            strip, first, last = bar
            bar_ax = ax.inset_axes((0, -0.06, 1, 0.04), frameon=False, yticks=[])
            bar_ax.imshow(strip, aspect="auto", extent=(0, 1, 0, 1))
            bar_ax.tick_params(length=0, labelsize=11 * PIXEL)
            bar_ax.set_xticks([0, 1], [first, last])
            for label, side in zip(bar_ax.get_xticklabels(), ("left", "right"), strict=True):
                label.set_horizontalalignment(side)

    def _draw_image(self, ax: Any) -> None:
        """Draw only the image and its marks on `ax`."""
        ax.imshow(self._apply_scale(self.image).convert("RGB"), interpolation="none")
        ax.set(frame_on=False, xticks=[], yticks=[], autoscale_on=False)
        for mark in self.marks:
            _add_mark(ax, replace(mark, colour=mark.colour or ORANGE))

    def _get_scale(self) -> tuple[str, float, float]:
        """Return the name of the colour map, and the values at its two ends."""
        if self.signed is not None:
            return "RdBu_r", -self.signed, self.signed
        return ("gray", 0, 1) if self.heat is None else ("magma", 0, self.heat)

    def _apply_scale(self, values: Array) -> Image.Image:
        """Return `values` as a Pillow image in this picture's colour scale."""
        name, minimum, maximum = self._get_scale()
        levels = (((values - minimum) / ((maximum - minimum) or 1)).clip(0, 1) * 255).round()
        levels = levels.astype(np.uint8)
        return Image.fromarray(levels if name == "gray" else colormaps[name](levels, bytes=True))


@dataclass(frozen=True)
class Chart:
    """A panel that shows a chart, and renders fast enough for a slider.

    The empty axes are cached, so in an explorer give fixed limits and labels. The title may change
    freely. For a static chart, use `subplots`.

    Parameters
    ----------
    marks : sequence of Line, Dots, Bars or Band
        The data, in drawing order.
    title : str, optional
        The text above the chart.
    xlabel, ylabel : str, optional
        The labels of the axes.
    xlim, ylim : tuple of float, optional
        The limits of the axes. By default they fit the data.
    xticks, yticks : mapping of float to str, optional
        The position and the label of each tick.
    logx, logy : bool, default False
        Whether the axis is logarithmic.
    width : int, default 420
        The width in screen pixels.

    Examples
    --------
    >>> Chart([Line([0, 1, 2], [0, 1, 4])], xlabel="x").render(height=200).size
    (420, 200)
    """

    marks: Sequence[Mark]
    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    _: KW_ONLY
    xlim: tuple[float, float] | None = None
    ylim: tuple[float, float] | None = None
    xticks: Mapping[Any, str] | None = field(default=None, hash=False)
    yticks: Mapping[Any, str] | None = field(default=None, hash=False)
    logx: bool = False
    logy: bool = False
    width: int = 420

    def render(self, height: int) -> Image.Image:
        """Render the chart, without the title.

        Parameters
        ----------
        height : int
            The height in screen pixels.

        Returns
        -------
        PIL.Image.Image
            An RGB image.
        """
        with _canvas_lock:
            canvas, ax, background = _render_empty(self._make_empty(), (self.width, height))
            canvas.restore_region(background)
            for mark in self._assign_colours():
                artist = _add_mark(ax, mark)
                ax.draw_artist(artist)
                artist.remove()
            return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    def draw_within(self, figure: Figure, box: Sequence[float], size: tuple[int, int]) -> None:
        """Draw the chart as vector graphics in a region of a figure.

        Parameters
        ----------
        figure : Figure
            The figure to draw on.
        box : sequence of float
            The region's left, bottom, width and height, as fractions of the figure.
        size : tuple of int
            The region's width and height in screen pixels.
        """
        empty = self._make_empty()
        with _canvas_lock:
            area = _render_empty(empty, size)[1].get_position().bounds * np.tile(box[2:], 2)
        area[:2] += box[:2]
        ax = figure.add_axes(tuple(area))
        empty._configure(ax, self.width)
        for mark in self._assign_colours():
            _add_mark(ax, mark)

    def _assign_colours(self) -> list[Mark]:
        """Return the marks, with a palette colour for each one that has none."""
        defaults = zip(self.marks, cycle(PALETTE))
        return [replace(mark, colour=mark.colour or colour) for mark, colour in defaults]

    def _make_empty(self) -> Chart:
        """Return a hashable chart with this one's axes and legend, but no data or title."""
        xs, ys = zip(*map(_compute_extent, self.marks), strict=True)
        xlim = self.xlim or _compute_limits(xs, self.logx)
        ylim = self.ylim or _compute_limits(ys, self.logy)
        legend = tuple(_make_legend_entry(mark) for mark in self._assign_colours() if mark.label)
        return replace(self, marks=legend, title="", xlim=xlim, ylim=ylim)

    def _configure(self, ax: Any, width: int) -> None:
        """Give `ax` this empty chart's scales, labels and legend, for `width` pixels."""
        apply_style(ax)
        for name, log, ticks in ("x", self.logx, self.xticks), ("y", self.logy, self.yticks):
            axis = getattr(ax, f"{name}axis")
            if log:
                ax.set(**{f"{name}scale": "log"})
                axis.set(major_formatter="{x:g}", minor_locator=ticker.NullLocator())
            else:
                integer = name == "x" and np.ptp(self.xlim or 0) > 2.5  # x is often a frame index
                axis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5], integer=integer))
            if ticks:
                axis.set_ticks(list(ticks), list(ticks.values()))
        ax.set(xlabel=self.xlabel, ylabel=self.ylabel, xlim=self.xlim, ylim=self.ylim)
        if self.marks:
            entry_width = 45 + 6.5 * max(len(mark.label) for mark in self.marks)  # pixels
            ax.legend(
                [_add_mark(ax, mark) for mark in self.marks],
                [mark.label for mark in self.marks],
                loc="lower center",
                bbox_to_anchor=(0.45, 1),
                ncols=max(1, int((width - 30) // entry_width)),
                fontsize=11 * PIXEL,
                frameon=False,
                columnspacing=1.2,
                handletextpad=0.5,
                borderpad=0,
                labelspacing=0.25,
            )


def _compute_extent(mark: Mark) -> tuple[Array, Array]:
    """Return the x and y values that the axis limits must contain to show `mark`."""
    x, y = np.ravel(mark.x).astype(float), np.ravel(mark.y).astype(float)
    if isinstance(mark, Band):
        return x, np.r_[y - mark.half_width, y + mark.half_width]
    if isinstance(mark, Bars):
        half = mark.width / 2
        return np.r_[x - half, x + half], np.r_[y, 0]
    return x, y


def _make_legend_entry(mark: Mark) -> Mark:
    """Return `mark` without its data and per-point options, so that it is hashable."""
    mark = replace(mark, x=(), y=())
    if isinstance(mark, Dots):
        return replace(mark, size=7, opacity=1)
    return replace(mark, half_width=0) if isinstance(mark, Band) else mark


@lru_cache(maxsize=32)
def _render_empty(empty: Chart, size: tuple[int, int]) -> tuple[Any, Any, Any]:
    """Return the canvas, axes and background of `empty`, rendered at `size` pixels."""
    figure: Any = Figure(size)
    ax = figure.add_subplot()
    empty._configure(ax, size[0])
    figure.canvas.draw()
    return figure.canvas, ax, figure.canvas.copy_from_bbox(figure.bbox)


def _compute_limits(values: Sequence[Array], log: bool) -> tuple[float, float]:
    """Return axis limits that contain `values` with a 4% margin, on a log scale if `log`."""
    points = np.concatenate(values)
    points = np.log(points[points > 0]) if log else points
    points = points[np.isfinite(points)]
    minimum, maximum = (points.min(), points.max()) if points.size else (0.0, 1.0)
    margin = 0.04 * (maximum - minimum) or 0.5
    bounds = np.array([minimum - margin, maximum + margin])
    return tuple(np.exp(bounds) if log else bounds)


def _add_mark(ax: Any, mark: Mark) -> Any:
    """Add `mark` to `ax` as one Matplotlib artist, and return the artist."""
    x, y = np.ravel(mark.x).astype(float), np.ravel(mark.y).astype(float)
    if isinstance(mark, Line):
        style = ("o" if mark.dotted else "") + ("--" if mark.dashed else "-")
        return ax.plot(x, y, style, color=mark.colour, linewidth=mark.width * PIXEL, markersize=4)[
            0
        ]
    if isinstance(mark, Dots):
        area = np.square(mark.size) * PIXEL**2
        return ax.scatter(x, y, area, color=mark.colour, alpha=mark.opacity, linewidths=0)
    if isinstance(mark, Band):
        low, high = y - mark.half_width, y + mark.half_width
        return ax.fill_between(x, low, high, color=mark.colour, alpha=0.2, linewidth=0)
    assert isinstance(mark, Bars)
    corner_x = x[:, None] + np.array([-0.5, -0.5, 0.5, 0.5]) * mark.width
    corner_y = y[:, None] * [0, 1, 1, 0]
    outline = np.column_stack([corner_x.ravel(), corner_y.ravel()])  # all the bars as one polygon
    return ax.add_artist(Polygon(outline, color=mark.colour, linewidth=0))
