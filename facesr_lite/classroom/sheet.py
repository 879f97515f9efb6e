"""Rows of titled panels, composed into one image fast enough for a slider."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from .charts import PIXEL, Figure
from .marks import INK
from .panels import Chart, Picture

Panel = Picture | Chart
# Spacing in screen pixels, proportioned to the 13-pixel font of the titles.
GAP = 10  # between panels
MARGIN = 5  # around the sheet
LINE_HEIGHT = 17
COLOUR_BAR_HEIGHT = 28  # with its labels


@dataclass(frozen=True)
class Caption:
    """One line of text. ``align`` says which point of its baseline is at ``x, y``."""

    text: str
    x: float
    y: float
    size: int = 13
    bold: bool = False
    align: str = "center"


@dataclass(frozen=True)
class LayoutItem:
    """The pixels of a panel and their position on the sheet. A colour bar has no ``panel``."""

    panel: Panel | None
    pixels: Image.Image
    left: int
    top: int


class Sheet:
    """A figure made of rows of panels, which a notebook displays as one image.

    Parameters
    ----------
    *rows : sequence of Picture or Chart
        The panels of each row. A notebook displays up to 930 pixels across, which is five faces, or
        two faces and a chart.
    title : str, optional
        A bold heading.
    height : int or sequence of int, default 224
        The height of the panels in screen pixels, for all rows or for each row. It is adjusted by
        up to 25% to enlarge a row's largest image by an integer factor.

    Attributes
    ----------
    image : PIL.Image.Image
        The rendered figure.
    rows : tuple
        The panels of each row.

    Examples
    --------
    >>> import numpy as np
    >>> Sheet([Picture(np.eye(8), "identity"), Picture(1 - np.eye(8), "its negative")])
    <Figure>
    """

    def __init__(
        self, *rows: Sequence[Panel], title: str = "", height: int | Sequence[int] = 224
    ) -> None:
        self.rows = rows
        self.title = title
        self._items: list[LayoutItem] = []
        self._captions: list[Caption] = []
        heights = [height] * len(rows) if isinstance(height, int) else height
        rendered = list(map(_render_row, rows, heights, strict=True))
        width = max(map(_measure_row, rendered)) + 2 * MARGIN
        top = MARGIN
        if title:
            lines = _wrap_text(title, width - 2 * MARGIN, size=14, bold=True)
            top += LINE_HEIGHT * len(lines)
            self._add_captions(lines, width / 2, top, size=14, bold=True)
            top += GAP
        for row, images in zip(rows, rendered, strict=True):
            top = self._add_row(row, images, (width - _measure_row(images)) // 2, top) + GAP
        self.image = self._compose((width, top - GAP + MARGIN))

    def png(self, *, compression: int = 6) -> bytes:
        """Encode the figure as PNG.

        Parameters
        ----------
        compression : int, default 6
            The zlib level, from 0 (fastest) to 9 (smallest).

        Returns
        -------
        bytes
            The contents of a PNG file.
        """
        file = BytesIO()
        self.image.save(file, "PNG", compress_level=compression)
        return file.getvalue()

    def savefig(self, path: Any, **options: Any) -> None:
        """Save the figure. In SVG and PDF, the text, marks and charts are vector graphics.

        Parameters
        ----------
        path : str or path-like
            The output file. Its suffix selects the format.
        **options
            Passed to ``matplotlib.figure.Figure.savefig``.
        """
        width, height = self.image.size
        figure = Figure((width, height), layout="none")
        for item in self._items:
            item_width, item_height = item.pixels.size
            bottom = height - item.top - item_height
            box = (item.left / width, bottom / height, item_width / width, item_height / height)
            if isinstance(item.panel, Chart):
                item.panel.draw_within(figure, box, item.pixels.size)
            elif isinstance(item.panel, Picture):
                item.panel._draw_image(figure.add_axes(box))
            else:
                figure.add_axes(box, frameon=False, xticks=[], yticks=[]).imshow(item.pixels)
        for line in self._captions:
            style: dict[str, Any] = {"size": line.size * PIXEL, "ha": line.align, "color": INK}
            style["weight"] = "bold" if line.bold else "normal"
            figure.text(line.x / width, 1 - line.y / height, line.text, parse_math=False, **style)
        figure.savefig(path, **options)

    _repr_png_ = png

    def __repr__(self) -> str:
        return "<Figure>"

    def _add_row(
        self, panels: Sequence[Panel], images: Sequence[Image.Image], left: int, top: int
    ) -> int:
        """Lay out `panels` and their `images` from (`left`, `top`). Return the row's bottom."""
        pairs = zip(panels, images, strict=True)
        titles = [_wrap_text(panel.title, image.width) for panel, image in pairs]
        top += LINE_HEIGHT * max(map(len, titles)) + 2
        bottom = top + images[0].height
        bars = [panel.make_colour_bar() if isinstance(panel, Picture) else None for panel in panels]
        for panel, image, lines, bar in zip(panels, images, titles, bars, strict=True):
            self._add_captions(lines, left + image.width / 2, top - 2)
            self._items.append(LayoutItem(panel, image, left, top))
            if bar:
                strip, first, last = bar
                gradient = strip.resize((image.width, 7))
                self._items.append(LayoutItem(None, gradient, left, bottom + 4))
                self._captions += [
                    Caption(first, left, bottom + 24, size=11, align="left"),
                    Caption(last, left + image.width, bottom + 24, size=11, align="right"),
                ]
            left += image.width + GAP
        return bottom + COLOUR_BAR_HEIGHT * any(bars)

    def _add_captions(self, lines: Sequence[str], x: float, bottom: int, **style: Any) -> None:
        """Add `lines` of text, centred on `x`, that end at the y coordinate `bottom`."""
        for index, line in enumerate(reversed(lines)):
            self._captions.append(Caption(line, x, bottom - 4 - LINE_HEIGHT * index, **style))

    def _compose(self, size: tuple[int, int]) -> Image.Image:
        """Return an image of `size` pixels with all the items and captions."""
        canvas = Image.new("RGB", size, "white")
        for item in self._items:
            canvas.paste(item.pixels, (item.left, item.top))
        for line in self._captions:
            mask = _render_text(line.text, line.size, line.bold)
            alignment = {"left": 0, "center": 0.5, "right": 1}[line.align]
            canvas.paste(INK, (round(line.x - alignment * mask.width), int(line.y) - 14), mask)
        return canvas


def _render_row(panels: Sequence[Panel], height: int) -> list[Image.Image]:
    """Render `panels` at about `height` pixels, preferring an integer zoom."""
    heights = (len(panel.image) for panel in panels if isinstance(panel, Picture))
    tallest = max(heights, default=height)
    integer_zoom_height = tallest * max(1, round(height / tallest))
    if abs(integer_zoom_height - height) <= 0.25 * height:
        height = integer_zoom_height
    return [panel.render(height) for panel in panels]


def _measure_row(images: Sequence[Image.Image]) -> int:
    """Return the width in pixels of `images` side by side."""
    return sum(image.width + GAP for image in images) - GAP


@lru_cache(maxsize=256)
def _wrap_text(text: str, width: int, size: int = 13, bold: bool = False) -> list[str]:
    """Split `text` at each newline, and wherever a line would exceed `width` pixels."""
    lines = []
    for paragraph in text.splitlines():
        lines.append("")
        for word in paragraph.split():
            if lines[-1] and _load_font(size, bold).getlength(f"{lines[-1]} {word}") > width:
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
    return lines


@lru_cache(maxsize=512)
def _render_text(text: str, size: int, bold: bool) -> Image.Image:
    """Return a mask of one line of `text`, with its baseline 14 pixels from the top."""
    font = _load_font(size, bold)
    mask = Image.new("L", (round(font.getlength(text)) + 1, 19))
    ImageDraw.Draw(mask).text((0, 14), text, 255, font, anchor="ls")
    return mask


@cache
def _load_font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Load Matplotlib's bundled font, so that titles match the charts on every machine."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", name), size)
