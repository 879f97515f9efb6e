"""The widget for each kind of setting."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import ipywidgets as widgets

from ..explorer import choice, player, steps, switch
from .settings import Setting


def make_control(setting: Setting, value: Any) -> Any:
    """Return a control for `setting` that shows `value`, narrowed to fit the side panel."""
    # A selection widget takes None for "nothing selected", so its values are indices.
    options = [(label, index) for index, label in enumerate(setting.value_labels)]
    if setting.key == "frame":
        control = player(setting.label, len(options))
    elif isinstance(setting.default, bool) and setting.values == (False, True):
        control = switch(setting.label)
        control.indent = True
    elif any(isinstance(item, Real) for item in setting.values):
        control = steps(setting.label, options, 0)
    else:
        control = choice(setting.label, options)
    set_value(control, setting, value)
    control.layout.width = "auto"
    control.style.description_width = "44px" if setting.key == "frame" else "122px"
    control.tooltip = setting.tooltip or setting.label
    return control


def set_value(control: Any, setting: Setting, value: Any) -> None:
    """Set `control` to the index of `value` in the values of `setting`."""
    control.value = type(control.value)(setting.values.index(value))  # a checkbox needs a bool


def make_button(label: str, tooltip: str, action: Callable, **options: Any) -> widgets.Button:
    """Return a button that calls ``action()``."""
    button = widgets.Button(description=label, tooltip=tooltip, layout={"width": "auto"}, **options)
    button.on_click(lambda _: action())
    return button


def make_tabs(names: Iterable[str], selected: str) -> widgets.ToggleButtons:
    """Return a row of tabs with these `names`."""
    return widgets.ToggleButtons(options=list(names), value=selected).add_class("facesr-tabs")


def set_options(menu: Any, options: list[tuple[str, str]], default: str) -> None:
    """Give `menu` these `options`. Keep its value if that is among them, or select `default`."""
    if list(menu.options) != options:
        previous = menu.value
        menu.options = options
        menu.value = previous if previous in dict(options).values() else default
