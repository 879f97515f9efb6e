"""Colours, and the marks that are drawn on a `Chart` or over a `Picture`."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# Okabe and Ito's palette stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, GREY = "#cc79a7", "#56b4e9", "#777777"
INK = "#222222"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY, INK)


@dataclass(frozen=True)
class Mark:
    """The base class of marks: points ``x, y``, a legend ``label`` and a ``colour``."""

    x: Any
    y: Any
    label: str = ""
    _: KW_ONLY
    colour: str | None = None


@dataclass(frozen=True, kw_only=True)
class Line(Mark):
    """A polyline, on a `Chart` or over a `Picture`.

    Parameters
    ----------
    x, y : (N,) array_like
        The vertices: data coordinates on a chart, and pixel coordinates on a picture.
    label : str, optional
        The entry in a chart's legend.
    colour : str, optional
        The default is the palette's next colour on a chart, and orange on a picture.
    width : float, default 2
        The line width in screen pixels.
    dashed : bool, default False
        Whether the line is dashed. A picture ignores it.
    dotted : bool, default False
        Whether each vertex has a dot. A picture ignores it.
    """

    width: float = 2
    dashed: bool = False
    dotted: bool = False


@dataclass(frozen=True, kw_only=True)
class Dots(Mark):
    """A dot at each point, on a `Chart` or over a `Picture`.

    Parameters
    ----------
    x, y : float or (N,) array_like
        The centres: data coordinates on a chart, and pixel coordinates on a picture.
    label : str, optional
        The entry in a chart's legend.
    colour : str, optional
        The default is the palette's next colour on a chart, and orange on a picture.
    size : float or (N,) array_like, default 6
        The diameter in screen pixels.
    opacity : float, default 1
        From 0 (transparent) to 1 (opaque).
    """

    size: Any = 6
    opacity: float = 1


@dataclass(frozen=True, kw_only=True)
class Bars(Mark):
    """Vertical bars on a `Chart`.

    Parameters
    ----------
    x, y : (N,) array_like
        The centre and the height of each bar.
    label : str, optional
        The entry in the legend.
    colour : str, optional
        The default is the palette's next colour.
    width : float, default 0.8
        The width of each bar, in the units of `x`.
    """

    width: float = 0.8


@dataclass(frozen=True, kw_only=True)
class Band(Mark):
    """A shaded band around a curve on a `Chart`.

    Parameters
    ----------
    x, y : (N,) array_like
        The centre line.
    label : str, optional
        The entry in the legend.
    colour : str, optional
        The default is the palette's next colour.
    half_width : float or (N,) array_like
        The band extends from ``y - half_width`` to ``y + half_width``.
    """

    half_width: Any


def box(left: float, top: float, right: float, bottom: float, **style: Any) -> Line:
    """Create the outline of a rectangle.

    Parameters
    ----------
    left, top, right, bottom : float
        The edges. On a picture, pixel (0, 0) spans -0.5 to 0.5.
    **style
        Passed to `Line`, such as ``colour`` and ``width``.

    Returns
    -------
    Line
        A closed polyline.
    """
    return Line([left, right, right, left, left], [top, top, bottom, bottom, top], **style)


def make_crosses(landmarks: ArrayLike) -> list[Line]:
    """Mark points with white crosses, sized for an LR image.

    Parameters
    ----------
    landmarks : (N, 2) array_like
        The ``(x, y)`` of each point.

    Returns
    -------
    list of Line
        The marks, for a `Picture`.
    """
    xs, ys = 0.7 * np.array([[-1, 1, 0, 0, 0], [0, 0, 0, -1, 1]])
    return [Line(x + xs, y + ys, colour="#ffffff", width=1) for x, y in np.asarray(landmarks)]
