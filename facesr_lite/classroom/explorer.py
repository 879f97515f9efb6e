"""The widget of every interactive figure: controls above a `Sheet`."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from .explorer_html import format_live_style, format_static_html, get_css_class
from .marks import RED
from .sheet import Sheet

WIDGET = "application/vnd.jupyter.widget-view+json"  # the MIME type of a widget's output
CONTROL_WIDTH = "410px"  # two controls fit in one row of a notebook


class LiveSheet(widgets.VBox):
    """A widget that displays a `Sheet`, and leaves a static image in a saved notebook.

    A subclass puts ``picture`` and ``rules`` in its layout, and calls `mark_current` after each
    redraw.
    """

    summary = ""  # the text/plain output, for a viewer that cannot show images

    def __init__(self) -> None:
        super().__init__()
        self.picture = widgets.Image(format="png")
        self.rules = widgets.HTML(layout={"display": "none"})
        self.add_class("facesr-explorer").add_class(get_css_class(self))

    def observe_control(self, control: Any, callback: Callable[[Any], None]) -> None:
        """Call `callback` whenever the value of `control` changes."""
        control.add_class(get_css_class(control))
        control.observe(callback, "value")

    def mark_current(self, controls: Iterable[Any]) -> None:
        """Make the page flag the image as stale as soon as one of `controls` changes."""
        self.rules.value = format_live_style(self, controls)

    def show(self, sheets: Sheet | Iterable[Sheet]) -> None:
        """Display `sheets`: one sheet, or each sheet of an iterable as it is produced."""
        for sheet in [sheets] if isinstance(sheets, Sheet) else sheets:
            self.sheet = sheet
            with self.picture.hold_sync():
                self.picture.value = sheet.png(compression=1)
                self.picture.width = sheet.image.width

    def savefig(self, path: Any, **options: Any) -> None:
        """Save the current figure.

        Parameters
        ----------
        path : str or path-like
            The output file. Its suffix selects SVG, PDF or PNG.
        **options
            Passed to ``matplotlib.figure.Figure.savefig``.
        """
        self.sheet.savefig(path, **options)

    def _ipython_display_(self) -> None:
        """Display two outputs: the widget, and the static image for a saved notebook.

        They cannot be one output, because JupyterLab prefers the widget even without a kernel.
        """
        png = self.sheet.png()
        fallback = {
            "text/html": format_static_html(self, png),
            "image/png": png,
            "text/plain": f"<Explorer: {self.summary}>",
        }
        display({WIDGET: self._repr_mimebundle_()[WIDGET]}, fallback, raw=True)


class Explorer(LiveSheet):
    """A figure that is redrawn whenever one of its controls changes.

    Parameters
    ----------
    draw : callable
        Takes the controls' values as keyword arguments and returns a `Sheet`. A slow function may
        yield sheets instead, and each is displayed at once. It should close over its own data,
        because a notebook's globals change as later cells run.
    **controls : widget
        The controls, by parameter name: see `slider`, `steps`, `choice`, `switch` and `player`.

    Attributes
    ----------
    controls : dict
        The controls, by parameter name.
    sheet : Sheet
        The current figure.
    error : BaseException or None
        The exception of the latest redraw, if it failed.
    message : ipywidgets.HTML
        The status line below the figure.

    Notes
    -----
    The browser withholds a control's next value until the kernel has handled the previous one, and
    then sends only the newest. Drawing inside the callback therefore drops stale updates.

    Examples
    --------
    >>> import numpy as np
    >>> from facesr_lite.classroom import Picture
    >>> def draw(level):
    ...     return Sheet([Picture(np.full((8, 8), level), f"grey {level}")])
    >>> explorer = Explorer(draw, level=slider("brightness", 0.0, 1.0, 0.5, step=0.1))
    """

    def __init__(self, draw: Callable[..., Sheet | Iterable[Sheet]], **controls: Any) -> None:
        super().__init__()
        self.draw = draw
        self.controls = controls
        self.summary = ", ".join(control.description for control in controls.values())
        self.error: BaseException | None = None
        self.message = widgets.HTML()
        self.show(draw(**self.values))  # an exception here must fail the cell
        row = widgets.Box([getattr(control, "container", control) for control in controls.values()])
        row.layout.flex_flow = "row wrap"
        self.children = [row, self.picture, self.message, self.rules]
        self.mark_current(controls.values())
        for control in controls.values():
            self.observe_control(control, self.redraw)

    @property
    def values(self) -> dict[str, Any]:
        """The current value of each control, by parameter name."""
        return {name: control.value for name, control in self.controls.items()}

    def redraw(self, change: Any = None) -> None:
        """Redraw the figure, and display any exception below it.

        Parameters
        ----------
        change : dict, optional
            The ipywidgets change notification, which is ignored.
        """
        self.add_class("facesr-busy")
        try:
            self.show(self.draw(**self.values))
            self.mark_current(self.controls.values())
            self.error = None
            self.message.value = ""
        except (Exception, KeyboardInterrupt) as error:
            text = f"{type(error).__name__}: {error}"
            if isinstance(error, KeyboardInterrupt):
                text = "Interrupted, so this picture is out of date. Move a control to redraw it."
            self.error = error
            self.message.value = f'<b style="color:{RED}">{escape(text)}</b>'
        finally:
            self.remove_class("facesr-busy")


def slider(label: str, low: float, high: float, start: float, *, step: float = 1) -> Any:
    """Create a slider over a range of numbers.

    Its values are ints if all four numbers are ints, and floats otherwise.

    Parameters
    ----------
    label : str
        The text beside the control.
    low, high : float
        The minimum and the maximum.
    start : float
        The initial value.
    step : float, default 1
        The distance between neighbouring values.

    Returns
    -------
    ipywidgets.IntSlider or ipywidgets.FloatSlider
        A control for an `Explorer`.
    """
    is_integer = all(isinstance(number, int) for number in (low, high, start, step))
    widget_class = widgets.IntSlider if is_integer else widgets.FloatSlider
    return widget_class(start, min=low, max=high, step=step, **_make_options(label))


def steps(label: str, values: Sequence[Any], start: Any) -> Any:
    """Create a slider over a list of values.

    Parameters
    ----------
    label : str
        The text beside the control.
    values : sequence
        The values, or ``(name, value)`` pairs.
    start : object
        The initial value.

    Returns
    -------
    ipywidgets.SelectionSlider
        A control for an `Explorer`.
    """
    return widgets.SelectionSlider(options=list(values), value=start, **_make_options(label))


def choice(label: str, options: Sequence[Any], start: Any = None) -> Any:
    """Create a drop-down menu.

    Parameters
    ----------
    label : str
        The text beside the control.
    options : sequence
        The values, or ``(name, value)`` pairs.
    start : object, optional
        The initial value. The default is the first option.

    Returns
    -------
    ipywidgets.Dropdown
        A control for an `Explorer`.
    """
    initial = {} if start is None else {"value": start}
    return widgets.Dropdown(options=list(options), **initial, **_make_options(label))


def switch(label: str, start: bool = False) -> Any:
    """Create a checkbox.

    Parameters
    ----------
    label : str
        The text beside the control.
    start : bool, default False
        The initial value.

    Returns
    -------
    ipywidgets.Checkbox
        A control for an `Explorer`.
    """
    return widgets.Checkbox(start, description=label, indent=False, layout={"width": CONTROL_WIDTH})


def player(label: str, count: int, start: int = 0) -> Any:
    """Create a slider over frame indices, with play and pause buttons.

    Parameters
    ----------
    label : str
        The text beside the control.
    count : int
        The number of frames.
    start : int, default 0
        The initial frame index.

    Returns
    -------
    ipywidgets.IntSlider
        A control for an `Explorer`, which also displays its buttons.
    """
    frame = slider(label, 0, count - 1, start)
    buttons = widgets.Play(start, min=0, max=count - 1, interval=200, show_repeat=False)
    buttons.layout.width = "92px"  # so that another control fits beside it
    widgets.jslink((buttons, "value"), (frame, "value"))
    frame.container = widgets.HBox([frame, buttons])
    return frame


def _make_options(label: str) -> dict[str, Any]:
    """Return the ipywidgets options that give a control its `label` and the common width."""
    style = {"description_width": "165px"}
    return {"description": label, "style": style, "layout": {"width": CONTROL_WIDTH}}
