"""The HTML and CSS that show an explorer's static image, and flag its live image as stale.

A kernel that is busy or stopped cannot update the page, so style rules do both jobs.
"""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import ipywidgets as widgets

HOW_TO_RUN = (
    "<p><small>This is a still picture. To get its sliders, open the lesson in JupyterLab and "
    "choose <b>Run ▸ Run All Cells</b>.</small></p>"
)
# The busy and stale indicators appear after a delay, so that a fast redraw does not flicker.
LIVE_CSS = """
.facesr-explorer > :first-child { order: -2; }
.facesr-explorer img { max-width: 100%; align-self: flex-start; margin: 0; }
.facesr-busy img { opacity: 0.45; cursor: progress; transition: opacity 0.15s 0.25s; }
.facesr-explorer::after {
    content: "This picture is out of date: Python is busy or was stopped. "
        "Wait, or run the cell again.";
    order: -1; z-index: 1; align-self: flex-start;  /* overlays the top of the image */
    height: 32px; margin: 44px 12px -80px; padding: 0 12px; line-height: 32px; white-space: nowrap;
    color: #222; background: #ffe9b3; border: 2px solid #e69f00; visibility: hidden;
}
"""
STALE_CSS = "{ visibility: visible; transition: visibility 0s 0.6s; }"
# A saved widget has no model, so JupyterLab would display an error instead of it.
HIDE_SAVED_WIDGET_CSS = (
    ".jp-OutputArea-child:has(+ * .facesr-still):not(:has(.facesr-explorer)) { display: none; }"
)


def get_css_class(widget: Any) -> str:
    """Return the CSS class that identifies `widget`."""
    return f"facesr-{widget.model_id}"


def format_static_html(explorer: Any, png: bytes) -> str:
    """Return HTML that shows `png` unless the live `explorer` is on the page."""
    name = get_css_class(explorer)
    return (
        f'<div class="facesr-still {name}-still"><style>{HIDE_SAVED_WIDGET_CSS}</style>'
        f'<img alt="A still picture" src="data:image/png;base64,{b64encode(png).decode()}">'
        f"{HOW_TO_RUN}</div>"
    )


def format_live_style(explorer: Any, controls: Iterable[Any]) -> str:
    """Return CSS that flags the image of `explorer` as stale once any of `controls` changes."""
    name = get_css_class(explorer)
    rules = [LIVE_CSS, f".{name}-still {{ display: none; }}"]
    for control in controls:
        if selector := _make_change_selector(control):
            changed = f".{get_css_class(control)} {selector}"
            rules.append(f".{name}:not(.facesr-busy):has({changed})::after {STALE_CSS}")
    return f"<style>{' '.join(rules)}</style>"


def _make_change_selector(control: Any) -> str | None:
    """Return a selector that matches when the page shows a value other than that of `control`."""
    if isinstance(control, widgets.Checkbox):
        return "input:not(:checked)" if control.value else "input:checked"
    if isinstance(control, widgets.Dropdown):
        return f"option:checked:not(:nth-child({control.index + 1}))"
    if isinstance(control, widgets.SelectionSlider | widgets.IntSlider | widgets.FloatSlider):
        position = getattr(control, "index", control.value)
        # The attribute has one decimal, and the browser may round a tie either way.
        unchanged = (f'[aria-valuenow="{position + epsilon:.1f}"]' for epsilon in (-1e-6, 1e-6))
        return f".noUi-handle:not({', '.join(unchanged)})"
    return None
