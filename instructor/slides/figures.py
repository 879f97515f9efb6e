"""Render Matplotlib figures for slides, with labels that are legible on a projector."""

from base64 import b64encode
from contextlib import AbstractContextManager
from io import BytesIO
from typing import Any
from unittest.mock import patch

import numpy as np
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from facesr_lite.arrays import Array
from facesr_lite.classroom import Diagram, Figure
from facesr_lite.classroom.charts import DPI, PIXEL

# In pixels of a 1280 x 720 slide.
CONTENT_WIDTH, CONTENT_HEIGHT = 1232, 570  # the area under a headline, as in deck.css
MIN_FONT_SIZE = 20  # 15 points on a slide 7.5 inches high
# In pixels of a notebook.
CHART_FONT_SIZE = 11  # a legend's text, the smallest that charts normally have
DIAGRAM_FONT_SIZE = 15.5  # MIN_FONT_SIZE when a 955-pixel diagram fills CONTENT_WIDTH
CHART_ZOOM = 1.85  # just over MIN_FONT_SIZE / CHART_FONT_SIZE


def enlarge_diagram_labels() -> AbstractContextManager:
    """Return a context in which new diagrams get labels of at least DIAGRAM_FONT_SIZE."""
    label = Diagram.label

    def draw_large_label(*arguments: Any, size: float = 0, **style: Any) -> Any:
        return label(*arguments, size=max(size, DIAGRAM_FONT_SIZE), **style)

    return patch.object(Diagram, "label", draw_large_label)


def render_figure(figure: Figure) -> list[str]:
    """Return `figure` as HTML: one string, or several if it is too tall for one slide."""
    if isinstance(figure, Diagram):
        min_zoom = MIN_FONT_SIZE / DIAGRAM_FONT_SIZE
    else:
        min_zoom = CHART_ZOOM
        resize_chart(figure)
    boxes = split_figure(figure, CONTENT_HEIGHT / min_zoom)
    return [
        render_svg(
            figure, box, min(CONTENT_WIDTH / box.width / DPI, CONTENT_HEIGHT / box.height / DPI)
        )
        for box in boxes
    ]


def resize_chart(figure: Figure) -> None:
    """Shrink a chart but not its text, so that the text is large when the chart fills a slide."""
    width, height = figure.get_size_inches() * DPI
    rows = {spec.rowspan.start for ax in figure.axes if (spec := ax.get_subplotspec())}
    if len(rows) <= 1:  # several rows keep their height, and are split across slides
        height = min(height * 1.25, CONTENT_HEIGHT / CHART_ZOOM)
    figure.set_size_inches(min(width, CONTENT_WIDTH / CHART_ZOOM) / DPI, height / DPI)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()), CHART_FONT_SIZE * PIXEL))


def split_figure(figure: Figure, max_height: float) -> list[Bbox]:
    """Return bounding boxes from top to bottom, split at blank rows to fit `max_height` pixels."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # saving a part must not move anything
    bounds = figure.get_tightbbox().padded(4 / DPI)  # larger labels may extend beyond the figure
    buffer = BytesIO()
    figure.savefig(buffer, format="png", bbox_inches=bounds, dpi=DPI)
    is_drawn = np.asarray(Image.open(buffer).convert("L"))[::-1] < 255  # y points up, as in Bbox

    def split_rows(rows: Array) -> list[Bbox]:
        gaps = np.diff(rows)
        if np.ptp(rows) > max_height and gaps.max() > 1:
            below, above = np.split(rows, [gaps.argmax() + 1])
            return split_rows(above) + split_rows(below)
        columns = np.flatnonzero(is_drawn[rows].any(axis=0))
        corners = np.array([[columns[0] - 1, rows[0] - 1], [columns[-1] + 2, rows[-1] + 2]])
        return [Bbox(bounds.p0 + corners / DPI)]

    return split_rows(np.flatnonzero(is_drawn.any(axis=1)))


def render_svg(figure: Figure, box: Bbox, zoom: float) -> str:
    """Return an <img> of the part of `figure` in `box`. Its glyphs are paths, and need no font."""
    buffer = BytesIO()
    figure.savefig(buffer, format="svg", bbox_inches=box, dpi=2 * DPI)
    return render_image(
        buffer.getvalue(), "svg+xml", box.width * DPI * zoom, box.height * DPI * zoom
    )


def render_image(data: bytes, subtype: str, width: float, height: float) -> str:
    """Return an <img> element that embeds `data`, whose MIME type is image/`subtype`."""
    source = f"data:image/{subtype};base64,{b64encode(data).decode()}"
    return f'<img src="{source}" width="{width:.0f}" height="{height:.0f}">'
