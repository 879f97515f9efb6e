"""The playground's widget: controls on the left, and four panes on the right."""

from collections.abc import Mapping
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from ...experiments.tables import format_score_heading
from ..explorer import LiveSheet
from . import page
from .comparison import ComparisonModel
from .controls import make_button, make_control, make_tabs, set_options, set_value
from .export import save_files
from .settings import SIDES, Setting
from .step_cache import StepDeferredError
from .sweeps import Sweep

TABS = ("Data", "Camera", "Clip", "A", "B", "View")
PANES = ("Picture", "Sweep", "Pins", "Copy as code")


class Playground(LiveSheet):
    """A view of one of several ``models`` at a time. ``controls`` holds its widgets by key."""

    summary = "playground"

    def __init__(self, models: Mapping[str, ComparisonModel], mode: str) -> None:
        super().__init__()
        self.models = models
        self.error: BaseException | None = None
        self.controls: dict[str, Any] = {}
        self._settings: dict[str, Setting] = {}  # the setting that each control was made for
        self._drawn_modes: set[str] = set()
        self.mode = make_tabs(models, mode)
        self.tab = make_tabs(TABS, "Camera")
        self.pane = make_tabs(PANES, "Picture")
        panels = widgets.HBox([self._build_side_panel(), self._build_main_panel()])
        self.children = [panels, widgets.HTML(page.STYLE, layout={"display": "none"}), self.rules]
        self.add_class("facesr-playground")
        self.mode.observe(self._on_mode_change, "value")
        self.tab.observe(lambda _: self._update_tab(), "value")
        self.pane.observe(lambda _: self._update_pane(), "value")
        self.model.update_results(allow_slow_steps=True)  # an error here should fail the cell
        self._on_mode_change()

    @property
    def model(self) -> ComparisonModel:
        """The model of the current mode."""
        return self.models[self.mode.value]

    def set(self, key: str, value: Any) -> None:
        """Move the control `key` to `value`, as the mouse does."""
        set_value(self.controls[key], self._settings[key], value)

    def refresh_picture(self, *, allow_slow_steps: bool = False) -> None:
        """Draw the current settings, or show why that is not possible."""
        cache = self.model.cache
        cache.on_start = lambda task: self._show_notice(page.render_progress(f"Working: {task}"))
        self.add_class("facesr-busy")
        self.error = None
        try:
            self.show(self.model.update_results(allow_slow_steps=allow_slow_steps))
            self._drawn_modes.add(self.mode.value)
            self._show_notice("")
        except (Exception, KeyboardInterrupt) as error:
            self.error = error
            can_run = isinstance(error, StepDeferredError | KeyboardInterrupt | OSError)
            self._show_notice(page.render_stale_notice(_describe_error(error)), can_run=can_run)
        self.remove_class("facesr-busy")
        for button in self.result_buttons:
            button.disabled = self.error is not None
        self.status.value = page.render_pin_gain(self.model.pins, self.model.results)
        self._update_controls()
        self._update_pane()

    def run_sweep(self) -> None:
        """Sweep the control that the menu names, and redraw the chart after each value."""
        if isinstance(self.error, StepDeferredError | KeyboardInterrupt):
            self.pane.value = "Picture"
            self.refresh_picture(allow_slow_steps=True)  # the sweep needs these steps too
        if isinstance(self.error, KeyboardInterrupt):
            return
        self.pane.value = "Sweep"
        setting = self._settings[self.sweep_menu.value]
        if setting.name == "fusion":
            self.score_menu.value = "psnr"  # the other scores depend only on the tracker
        sweep = Sweep(setting, self.score_menu.value, self.model.values)
        try:
            for index, label in enumerate(self.model.run_sweep(sweep)):
                text = f"Sweeping {setting.title}: {label}"
                self.sweep_notes.value = page.render_progress(text, index / len(sweep.planned))
                self._update_chart()
        except KeyboardInterrupt:
            sweep.stop_reason = "You stopped it."
        except Exception as error:
            sweep.stop_reason = _describe_error(error)
        self._update_chart()
        self._update_pane()

    def reset_settings(self) -> None:
        """Return every control of the current mode to its default. The pins are kept."""
        self.model.selected.clear()
        self.pane.value = "Picture"
        self._on_mode_change()

    def pin_result(self, side: str) -> None:
        """Keep the current result of `side`."""
        self.model.pins.append(self.model.results[side])
        self.status.value = f"Kept as pin {len(self.model.pins)}. Now change a setting."
        self._update_pane()

    def save_files(self) -> None:
        """Write PNG and CSV files to the notebook's directory."""
        try:
            self.status.value = f"Saved {', '.join(save_files(self.model, self.sheet, Path.cwd()))}"
        except OSError as error:
            self.status.value = f"<b>Not saved:</b> {escape(str(error))}"

    def _build_side_panel(self) -> widgets.VBox:
        """Return the panel of controls and buttons."""
        self.fixed_box = widgets.VBox()
        self.tab_box = widgets.VBox().add_class("facesr-controls")
        self.no_options = widgets.HTML("<center>This method has no options to set.</center>")
        self.sweep_menu = widgets.Dropdown(layout={"width": "140px"}, tooltip="What to sweep")
        sweep_button = make_button("Sweep this control", "Score each of its values", self.run_sweep)
        self.result_buttons = [
            make_button("Pin A", "Keep it for comparison", partial(self.pin_result, "A")),
            make_button("Pin B", "Keep it for comparison", partial(self.pin_result, "B")),
            make_button("Save", "Write PNG and CSV files beside the notebook", self.save_files),
        ]
        reset_button = make_button("Reset", "Restore the default settings", self.reset_settings)
        rows = [
            widgets.HBox([self.sweep_menu, sweep_button]),
            widgets.HBox([*self.result_buttons, reset_button]),
        ]
        panel = widgets.VBox([self.mode, self.fixed_box, self.tab, self.tab_box, *rows])
        return panel.add_class("facesr-side")

    def _build_main_panel(self) -> widgets.VBox:
        """Return the panel of panes, with the notice that can cover them."""
        self.message = widgets.HTML()
        run = partial(self.refresh_picture, allow_slow_steps=True)
        self.run_button = make_button("Run", "Run the slow steps", run, button_style="primary")
        self.notice = widgets.HBox([self.message, self.run_button]).add_class("facesr-notice")
        self.score_menu = widgets.Dropdown(description="score to sweep", layout={"width": "370px"})
        self.score_menu.style.description_width = "110px"
        self.chart = widgets.HTML()
        self.sweep_notes = widgets.HTML()
        self.text = widgets.HTML()
        self.status = widgets.HTML()
        self.pane_box = widgets.VBox().add_class("facesr-pane")
        panel = widgets.VBox([self.pane, self.pane_box, self.status, self.notice])
        return panel.add_class("facesr-main")

    def _on_mode_change(self, change: Any = None) -> None:
        """Replace the controls and the panes with those of the current model."""
        self.score_menu.options = [(format_score_heading(name), name) for name in self.model.SCORES]
        self.score_menu.index = 0
        self._settings = {}  # each model has its own values
        self._update_controls()
        self._update_chart()
        self.refresh_picture(allow_slow_steps=self.mode.value not in self._drawn_modes)

    def _on_control_change(self, setting: Setting, change: Any) -> None:
        """Store the new value of `setting`, and redraw."""
        self.model.selected[setting.key] = setting.values[change.new]
        if setting.is_sweepable:
            self.sweep_menu.value = setting.key
        if setting.key in SIDES:
            self.tab.value = setting.key
        if setting.is_view_only and self.pane.value == "Sweep":
            self.pane.value = "Picture"
        self.refresh_picture()

    def _update_controls(self) -> None:
        """Make a control for each new or changed setting, and keep the others."""
        settings = {setting.key: setting for setting in self.model.list_settings()}
        for key, setting in settings.items():
            if self._settings.get(key) != setting:
                self.controls[key] = make_control(setting, self.model.get_value(setting))
                self.observe_control(self.controls[key], partial(self._on_control_change, setting))
        self._settings = settings
        self.controls = {key: self.controls[key] for key in settings}
        tabs = {setting.tab for setting in settings.values()} | set(SIDES)
        set_options(self.tab, [(name, name) for name in TABS if name in tabs], "Camera")
        sweepable = [(item.title, item.key) for item in settings.values() if item.is_sweepable]
        set_options(self.sweep_menu, sweepable, "noise")
        self.fixed_box.children = self._list_controls("")
        self._update_tab()
        self.mark_current(self.controls.values())

    def _list_controls(self, tab: str) -> list[Any]:
        """Return the widgets to lay out in `tab`."""
        controls = (self.controls[key] for key, item in self._settings.items() if item.tab == tab)
        return [getattr(control, "container", control) for control in controls]

    def _update_tab(self) -> None:
        """Show the controls of the selected tab."""
        self.tab_box.children = self._list_controls(self.tab.value) or [self.no_options]

    def _update_pane(self) -> None:
        """Show the contents of the selected pane."""
        match self.pane.value:
            case "Picture":
                self.pane_box.children = [self.picture]
            case "Sweep":
                is_current = self.model.get_current_sweep() is not None
                self.sweep_notes.value = page.render_sweep_notes(self.model.sweep, is_current)
                _set_class(self.chart, "facesr-stale-chart", not is_current)
                self.pane_box.children = [self.score_menu, self.sweep_notes, self.chart]
            case "Pins":
                self.text.value = page.render_pins(self.model.pins, self.model.results)
                self.pane_box.children = [self.text]
            case _:
                self.text.value = page.render_code(self.model.generate_code())
                self.pane_box.children = [self.text]
        self._update_notice()

    def _update_chart(self) -> None:
        """Draw the finished values of the model's sweep."""
        sweep = self.model.sweep
        png = sweep.render_chart() if sweep and sweep.finished else None
        self.chart.value = page.render_image(png) if png else ""

    def _show_notice(self, html: str, *, can_run: bool = False) -> None:
        """Dim the picture and cover it with `html`, or remove the notice if that is empty."""
        self.message.value = html
        self.run_button.layout.display = None if can_run else "none"
        self._update_notice()

    def _update_notice(self) -> None:
        """Show any notice: over the pictures that it makes stale, or else below the pane."""
        self.notice.layout.display = None if self.message.value else "none"
        is_stale = bool(self.message.value) and self.pane.value in ("Picture", "Pins")
        _set_class(self, "facesr-stale", is_stale)


def _set_class(widget: widgets.DOMWidget, name: str, is_set: bool) -> None:
    """Add the CSS class `name` to `widget` if `is_set`, or else remove it."""
    (widget.add_class if is_set else widget.remove_class)(name)


def _describe_error(error: BaseException) -> str:
    """Return a message about `error` that tells the user what to do next."""
    if isinstance(error, StepDeferredError):
        return f"The next step may take a while: {error}. Finish your changes, then press Run."
    if isinstance(error, KeyboardInterrupt):
        return "You stopped the work. Press Run to start it again, or change the settings."
    if isinstance(error, ValueError | OSError):
        return f"These settings do not work: {error}"
    return f"{type(error).__name__}: {error}. To see where, run the script under Copy as code."
