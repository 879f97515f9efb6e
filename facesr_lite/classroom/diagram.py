"""Diagrams of methods: blocks, circles and pictures, joined by arrows.

Coordinates are screen pixels from the top left, and ``x, y`` is always a centre. Text may contain
``$mathematics$``. The background is white in both light and dark notebook themes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path
from matplotlib.text import Text

from ..arrays import Array
from .charts import PIXEL, Figure
from .marks import BLUE, GREY, INK
from .panels import Picture

Point = tuple[float, float]
CLEARANCE = 4  # screen pixels between an arrow and a node, so that the two outlines stay apart


@dataclass(frozen=True)
class Node:
    """The extent of an element of a `Diagram`, in screen pixels.

    Parameters
    ----------
    x, y : float
        The centre.
    width, height : float, default 0
        The size, without the caption.
    is_round : bool, default False
        Whether arrows end on a circle instead of a rectangle.
    caption : float, default 0
        The height of the caption below the element.
    """

    x: float
    y: float
    width: float = 0
    height: float = 0
    is_round: bool = False
    caption: float = 0

    @property
    def left(self) -> float:
        """The x coordinate of the left edge."""
        return self.x - self.width / 2

    @property
    def right(self) -> float:
        """The x coordinate of the right edge."""
        return self.x + self.width / 2

    @property
    def top(self) -> float:
        """The y coordinate of the top edge."""
        return self.y - self.height / 2

    @property
    def bottom(self) -> float:
        """The y coordinate of the bottom edge, including the caption."""
        return self.y + self.height / 2 + self.caption

    def _find_exit(self, towards: Array) -> Array:
        """Return where an arrow from the centre to the point `towards` leaves the node."""
        centre = np.array([self.x, self.y])
        direction = (towards - centre) / np.linalg.norm(towards - centre)
        if self.width == 0:
            return centre
        if self.is_round:
            return centre + direction * (self.width / 2 + CLEARANCE / 2)
        half_size = np.array([self.width / 2, self.height / 2 + self.caption * (direction[1] > 0)])
        return centre + direction / np.max(np.abs(direction) / (half_size + CLEARANCE))


class Diagram(Figure):
    """A figure of nodes and arrows, in screen pixels from the top left.

    Parameters
    ----------
    width, height : int
        The size in screen pixels.
    title : str, optional
        A bold heading.

    Attributes
    ----------
    ax : Axes
        Matplotlib axes in the same coordinates, for any other artist.

    Examples
    --------
    >>> diagram = Diagram(300, 80)
    >>> state = diagram.circle(40, 40, "$x$")
    >>> camera = diagram.block(200, 40, "camera")
    >>> diagram.arrow(state, camera, "seen by")
    """

    def __init__(self, width: int, height: int, title: str = "") -> None:
        super().__init__((width, height), layout="none")
        self.ax: Any = self.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.ax.set_axis_off()
        if title:
            self.label(width / 2, 16, title, size=14, fontweight="bold")

    def label(
        self, x: float, y: float, text: str, *, colour: str = INK, size: float = 13, **style: Any
    ) -> Node:
        """Add text.

        Parameters
        ----------
        x, y : float
            The anchor, by default the centre of the text.
        text : str
            The text, which may contain ``$mathematics$``.
        colour : str, default INK
            The colour of the text.
        size : float, default 13
            The font size in screen pixels.
        **style
            Passed to ``matplotlib.axes.Axes.text``.

        Returns
        -------
        Node
            The bounding box of the text.
        """
        style = {"ha": "center", "va": "center", "linespacing": 1.3, "zorder": 4} | style
        return self._measure_text(
            self.ax.text(x, y, text, color=colour, size=size * PIXEL, **style)
        )

    def block(
        self,
        x: float,
        y: float,
        text: str,
        *,
        colour: str = BLUE,
        width: float | None = None,
        height: float | None = None,
    ) -> Node:
        """Add a rounded box that contains text.

        Parameters
        ----------
        x, y : float
            The centre.
        text : str
            The text in the box.
        colour : str, default BLUE
            The colour of the outline. The fill is a tint of it.
        width, height : float, optional
            The size. By default the box fits its text.

        Returns
        -------
        Node
            The extent of the box.
        """
        text_node = self.label(x, y, text)
        node = Node(x, y, width or text_node.width + 22, height or text_node.height + 18)
        self._add_rounded_box(
            node, facecolor=_blend_with_white(colour, 0.13), edgecolor=colour, zorder=2
        )
        return node

    def circle(
        self,
        x: float,
        y: float,
        text: str = "",
        *,
        observed: bool = False,
        radius: float = 22,
        colour: str = INK,
    ) -> Node:
        """Add a circle, for a variable of a graphical model or an operator.

        Parameters
        ----------
        x, y : float
            The centre.
        text : str, optional
            The text in the circle.
        observed : bool, default False
            Whether to shade the circle, which marks an observed variable.
        radius : float, default 22
            The radius in screen pixels.
        colour : str, default INK
            The colour of the outline.

        Returns
        -------
        Node
            The extent of the circle.
        """
        fill = _blend_with_white(colour, 0.2 * observed)
        self.ax.add_patch(Circle((x, y), radius, fc=fill, ec=colour, linewidth=1.2, zorder=2))
        self.label(x, y, text, size=15)
        return Node(x, y, 2 * radius, 2 * radius, is_round=True)

    def picture(
        self, x: float, y: float, image: Array | Picture, caption: str = "", *, height: int = 96
    ) -> Node:
        """Add an image above a caption.

        Parameters
        ----------
        x, y : float
            The centre of the image.
        image : (H, W) ndarray or Picture
            Values in [0, 1], or a panel with its own colour scale and marks.
        caption : str, optional
            The text below the image. The default is the panel's title.
        height : int, default 96
            The height of the image in screen pixels.

        Returns
        -------
        Node
            The extent of the image and its caption.
        """
        picture = image if isinstance(image, Picture) else Picture(image)
        pixels = picture.render(height)
        left = round(x - pixels.width / 2)
        top = round(y - height / 2)
        extent = (left, left + pixels.width, top + height, top)
        self.ax.imshow(pixels, extent=extent, aspect="auto", interpolation="none", zorder=3)
        self.ax.add_patch(Rectangle((left, top), *pixels.size, fill=False, ec=GREY, zorder=3))
        return self._add_caption(Node(x, y, *pixels.size), caption or picture.title)

    def stack(
        self, x: float, y: float, images: Any, caption: str = "", *, height: int = 80
    ) -> Node:
        """Add overlapping images that represent a set.

        Parameters
        ----------
        x, y : float
            The centre of the stack.
        images : sequence of (H, W) ndarray or Picture
            The images, from front to back.
        caption : str, optional
            The text below the stack.
        height : int, default 80
            The height of each image in screen pixels.

        Returns
        -------
        Node
            The extent of the stack and its caption.
        """
        offsets = 9 * (np.arange(len(images)) - (len(images) - 1) / 2)
        for image, offset in reversed(list(zip(images, offsets, strict=True))):
            front = self.picture(x + offset, y - offset, image, height=height)
        depth = np.ptp(offsets)
        return self._add_caption(Node(x, y, front.width + depth, height + depth), caption)

    def group(
        self, nodes: Sequence[Node], text: str = "", *, colour: str = GREY, margin: float = 12
    ) -> Node:
        """Add a tinted frame behind some nodes.

        Parameters
        ----------
        nodes : sequence of Node
            The nodes to enclose.
        text : str, optional
            A heading in the top left corner.
        colour : str, default GREY
            The colour whose tints fill and outline the frame.
        margin : float, default 12
            The distance between the nodes and the frame, in screen pixels.

        Returns
        -------
        Node
            The extent of the frame.
        """
        left = min(node.left for node in nodes) - margin
        right = max(node.right for node in nodes) + margin
        top = min(node.top for node in nodes) - margin - 18 * bool(text)
        bottom = max(node.bottom for node in nodes) + margin
        frame = Node((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
        self._add_rounded_box(
            frame,
            facecolor=_blend_with_white(colour, 0.05),
            edgecolor=_blend_with_white(colour, 0.4),
            zorder=0,
        )
        self.label(left + 10, top + 14, text, ha="left", size=12, fontweight="bold")
        return frame

    def arrow(
        self,
        start: Node | Point,
        end: Node | Point,
        text: str = "",
        *,
        via: Sequence[Point] = (),
        bend: float = 0,
        side: int = 1,
        head: bool = True,
        dashed: bool = False,
        colour: str = INK,
    ) -> None:
        """Add an arrow between two nodes or points.

        Parameters
        ----------
        start, end : Node or tuple of float
            The two ends. A point is ``(x, y)``.
        text : str, optional
            A label beside the longest segment.
        via : sequence of tuple of float, optional
            The points at which the arrow turns.
        bend : float, default 0
            The curvature. A positive value bends the arrow to its left.
        side : {1, -1}, default 1
            With 1 the label is above or to the right of the arrow, and with -1 it is opposite.
        head : bool, default True
            Whether to draw the arrowhead.
        dashed : bool, default False
            Whether the line is dashed.
        colour : str, default INK
            The colour of the arrow and its label.
        """
        first, last = (node if isinstance(node, Node) else Node(*node) for node in (start, end))
        points = np.array([(first.x, first.y), *via, (last.x, last.y)], dtype=float)
        if bend:
            dx, dy = points[-1] - points[0]
            control = points.mean(axis=0) + bend * np.array([dy, -dx])
            points = np.array([points[0], control, points[-1]])
        points[0], points[-1] = first._find_exit(points[1]), last._find_exit(points[-2])
        path = Path(points, [Path.MOVETO, Path.CURVE3, Path.CURVE3] if bend else None)
        style: dict[str, Any] = {"color": colour, "linewidth": 1.2, "mutation_scale": 13}
        style["linestyle"] = (0, (4, 3)) if dashed else "-"
        self.ax.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>" if head else "-", **style))
        if bend:  # label a segment of the same direction, through the middle of the curve
            points = (points[[0, 2]] + points[1]) / 2
        tail, tip = max(pairwise(points), key=lambda ends: float(np.linalg.norm(ends[1] - ends[0])))
        self._label_segment(tail, tip, text, side, colour)

    def chain(self, *nodes: Node | Point, **style: Any) -> None:
        """Add an arrow from each node to the next.

        Parameters
        ----------
        *nodes : Node or tuple of float
            The nodes or points, in order.
        **style
            Passed to `Diagram.arrow`.
        """
        for start, end in pairwise(nodes):
            self.arrow(start, end, **style)

    def _label_segment(self, tail: Array, tip: Array, text: str, side: int, colour: str) -> None:
        """Write `text` on the given `side` of the segment from `tail` to `tip`."""
        x, y = (tail + tip) / 2
        dx, dy = np.abs(tip - tail)
        if dx >= dy:
            anchor = "bottom" if side > 0 else "top"
            self.label(x, y - 5 * side, text, colour=colour, size=12, va=anchor)
        else:
            anchor = "left" if side > 0 else "right"
            self.label(x + 7 * side, y, text, colour=colour, size=12, ha=anchor)

    def _add_caption(self, node: Node, caption: str) -> Node:
        """Write `caption` below `node`, and return a node that includes it."""
        if not caption:
            return node
        text_node = self.label(node.x, node.bottom + 6, caption, va="top")
        return Node(node.x, node.y, node.width, node.height, caption=text_node.height + 6)

    def _add_rounded_box(self, node: Node, **style: Any) -> None:
        """Draw a rounded rectangle with the extent of `node`."""
        corner = (node.left, node.top)
        shape = "round,pad=0,rounding_size=7"
        self.ax.add_patch(FancyBboxPatch(corner, node.width, node.height, shape, lw=1.2, **style))

    def _measure_text(self, text: Text) -> Node:
        """Return the bounding box of `text`."""
        bounds = text.get_window_extent()
        x, y = self.ax.transData.inverted().transform(bounds.get_points().mean(axis=0))
        return Node(x, y, bounds.width, bounds.height)


def _blend_with_white(colour: str, strength: float) -> Any:
    """Return the RGB mixture of `colour`, with the weight `strength`, and white."""
    return 1 - strength * (1 - np.array(to_rgb(colour)))
