"""Lay out a Sheet's rows of panels for a slide, with the captions as HTML text."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image

from facesr_lite.classroom import Chart, Dots, Figure, Line, Picture, Sheet

from .figures import CHART_ZOOM, CONTENT_WIDTH, render_image, render_svg

Row = Sequence[Picture | Chart]
# In slide pixels. The first five match deck.css, and the others keep panels legible.
GAP = 12
LINE_HEIGHT = 26
CHARACTER_WIDTH = 11  # slightly above the font's average
COLOUR_BAR_HEIGHT = 38
TITLE_HEIGHT = LINE_HEIGHT + GAP
MAX_PANEL_HEIGHT = 480
MIN_PICTURE_HEIGHT = 130
MIN_CHART_HEIGHT = 330
CHART_HEIGHT = 390
CHART_WIDTH_FRACTION = 0.48  # of the width of a row that also has pictures
CAPTION_WIDTH = 210
MIN_HEIGHT_FRACTION = 0.45  # of the height that a row would have on a slide of its own
MARK_ZOOM = 1.5  # scales dots and lines that are drawn over a picture


def group_rows(sheet: Sheet, available_height: int) -> list[slice]:
    """Return a slice of rows for each slide, so that each group fits `available_height`."""
    rows = sheet.rows
    available_height -= TITLE_HEIGHT * bool(sheet.title)
    groups = [slice(len(rows) - 1, len(rows))]
    for start in reversed(range(len(rows) - 1)):  # the lower rows are more often a pair
        candidate = rows[start : groups[0].stop]
        has_chart = any(isinstance(panel, Chart) for row in candidate for panel in row)
        full_height = max(
            height for row in candidate for _, height in compute_panel_sizes(row, MAX_PANEL_HEIGHT)
        )
        min_height = (
            MIN_CHART_HEIGHT
            if has_chart
            else max(MIN_PICTURE_HEIGHT, int(MIN_HEIGHT_FRACTION * full_height))
        )
        if compute_total_height(candidate, min_height) <= available_height:
            groups[0] = slice(start, groups[0].stop)
        else:
            groups.insert(0, slice(start, start + 1))
    return groups


def render_sheet(sheet: Sheet, group: slice, available_height: int) -> str:
    """Return HTML for the title and the rows in `group`, scaled to `available_height`."""
    rows = sheet.rows[group]
    title = f"<b>{escape(sheet.title)}</b>" if sheet.title else ""
    available_height -= TITLE_HEIGHT * bool(title)
    fitting_heights = (
        max_height
        for max_height in range(MAX_PANEL_HEIGHT, 0, -5)
        if compute_total_height(rows, max_height) <= available_height
    )
    max_height = next(fitting_heights, MIN_PICTURE_HEIGHT)
    return title + "".join(render_row(row, max_height) for row in rows)


def compute_panel_sizes(row: Row, max_height: int) -> list[tuple[int, int]]:
    """Return each panel's (width, height). Charts share the width that pictures leave."""
    aspect_ratios = [
        panel.image.shape[1] / len(panel.image) for panel in row if isinstance(panel, Picture)
    ]
    chart_widths = [panel.width for panel in row if isinstance(panel, Chart)]
    available_width = CONTENT_WIDTH - GAP * (len(row) - 1)
    pictures_width = (
        available_width * (1 - CHART_WIDTH_FRACTION) if chart_widths else available_width
    )
    height = int(min(max_height, pictures_width / sum(aspect_ratios))) if aspect_ratios else 0
    charts_width = min(
        CHART_ZOOM * sum(chart_widths), available_width - height * sum(aspect_ratios)
    )
    chart_height = min(max_height, max(height, CHART_HEIGHT))
    return [
        (int(height * panel.image.shape[1] / len(panel.image)), height)
        if isinstance(panel, Picture)
        else (int(charts_width * panel.width / sum(chart_widths)), chart_height)
        for panel in row
    ]


def compute_column_widths(row: Row, max_height: int) -> list[int]:
    """Return each panel's column width, which includes some unused width for its caption."""
    widths = [width for width, _ in compute_panel_sizes(row, max_height)]
    extra_width = (CONTENT_WIDTH - sum(widths) - GAP * (len(row) - 1)) // len(row)
    return [width + min(extra_width, max(0, CAPTION_WIDTH - width), width // 2) for width in widths]


def compute_total_height(rows: Sequence[Row], max_height: int) -> int:
    """Return the height of `rows` with captions and colour bars, for panels up to `max_height`."""
    total = GAP * (len(rows) - 1)
    for row in rows:
        line_counts = [
            sum(
                len(textwrap.wrap(line, width // CHARACTER_WIDTH + 1))
                for line in panel.title.split("\n")
            )
            for panel, width in zip(row, compute_column_widths(row, max_height), strict=True)
        ]
        has_bar = any(isinstance(panel, Picture) and panel.make_colour_bar() for panel in row)
        total += LINE_HEIGHT * max(line_counts) + COLOUR_BAR_HEIGHT * has_bar
        total += max(height for _, height in compute_panel_sizes(row, max_height))
    return total


def render_row(row: Row, max_height: int) -> str:
    """Return a CSS grid with a column for each panel's caption, image and colour bar."""
    cells = []
    for panel, size in zip(row, compute_panel_sizes(row, max_height), strict=True):
        body = (
            render_picture(panel, *size)
            if isinstance(panel, Picture)
            else render_chart(panel, *size)
        )
        cells.append(f"<figcaption>{escape(panel.title)}</figcaption><div>{body}</div>")
    widths = " ".join(f"{width}px" for width in compute_column_widths(row, max_height))
    return f'<div class="row" style="grid-template-columns: {widths}">{"".join(cells)}</div>'


def render_picture(panel: Picture, width: int, height: int) -> str:
    """Return HTML for a picture. Without marks it keeps its resolution, and CSS enlarges it."""
    marks = [
        replace(mark, size=np.multiply(mark.size, MARK_ZOOM))
        if isinstance(mark, Dots)
        else replace(mark, width=mark.width * MARK_ZOOM)
        for mark in panel.marks
        if isinstance(mark, Dots | Line)
    ]
    pixels = replace(panel, marks=marks).render(height if marks else min(height, len(panel.image)))
    html = render_png(pixels, width, height)
    if bar := panel.make_colour_bar():
        strip, first, last = bar
        labels = f"<span>{escape(first)}</span> <span>{escape(last)}</span>"
        strip_html = render_png(strip, width, 10)
        html += f'<div class="bar" style="width: {width}px">{strip_html}{labels}</div>'
    return html


def render_png(pixels: Image.Image, width: int, height: int) -> str:
    """Return an <img> element that displays `pixels` at `width` x `height`."""
    buffer = BytesIO()
    pixels.save(buffer, "PNG")
    return render_image(buffer.getvalue(), "png", width, height)


def render_chart(panel: Chart, width: int, height: int) -> str:
    """Return HTML for a chart, drawn small and enlarged by CHART_ZOOM so that its text is large."""
    size = (int(width / CHART_ZOOM), int(height / CHART_ZOOM))
    figure = Figure(size, layout="none")
    replace(panel, width=size[0]).draw_within(figure, (0, 0, 1, 1), size)
    return render_svg(figure, figure.bbox_inches, CHART_ZOOM)
