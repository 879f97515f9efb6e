"""The state that the playground's image mode and video mode share: settings, pins and a sweep."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from ...arrays import Array
from ...data import Faces
from ...data.datasets import NAMES
from ...experiments.cases import Row
from ...experiments.leaks import guard_shipped_weights
from ...photos import load_faces
from ..sheet import Sheet
from .options import make_option_setting
from .script import Code, Script
from .settings import COMMON, DATA_KEYS, SIDES, OptionValues, Setting, Unset, Values
from .step_cache import Speed, StepCache
from .sweeps import Sweep


@dataclass
class Configuration:
    """Everything that determines one side's scores, in the form that a sweep takes."""

    label: str
    title: str
    method: Any
    options: Values  # only those that differ from the method's own
    data: Values  # of `DATA_KEYS`
    settings: Values
    seed: int

    @property
    def training_inputs(self) -> tuple:
        """What determines the training faces. The seed matters only if they are sampled."""
        size = self.settings.get("training_size")
        return self.data, size, self.seed if size else None


@dataclass(frozen=True)
class Result:
    """One side's estimate of one face, with its scores and its settings by label."""

    side: str
    method: str
    image: Array
    scores: dict[str, float]
    settings: dict[str, str]
    face: tuple  # identifies the test face: the data set, its alignment, the fold and the index


class ComparisonModel(ABC):
    """Two methods, A and B, under the same conditions. The user's ``methods`` are listed first."""

    BUILT_IN_METHODS: ClassVar[tuple[str, ...]]
    SCORES: ClassVar[tuple[str, ...]]  # those that a sweep can plot
    GRID_NAMES: ClassVar[tuple[str, ...]]  # the settings of `sweep_function`
    sweep_function: Callable
    get_options: Callable[[Any], Values]  # a method's options with their defaults

    def __init__(self, methods: Mapping[str, Any], data: Any, options: OptionValues) -> None:
        built_in = {name: name for name in self.BUILT_IN_METHODS if name not in methods}
        self.methods = {**methods, **built_in}
        self.user_labels = list(methods)
        self.option_values = options
        label = "your faces" if isinstance(data, Faces) else str(data)
        self.sources = {label: str(data) if isinstance(data, Path) else data}
        self.sources |= {name: name for name in NAMES}
        self.cache = StepCache()
        self.selected: Values = {}  # only what the user has set
        self.face_count = 1
        self.results: dict[str, Result] = {}
        self.pins: list[Result] = []
        self.sweep: Sweep | None = None

    @abstractmethod
    def list_settings(self) -> list[Setting]:
        """Return every setting, for the methods that are selected now."""

    @abstractmethod
    def draw_screen(self, values: Values) -> tuple[Sheet, dict[str, tuple[Array, Row]]]:
        """Return the picture for `values`, and each side's estimate with its scores."""

    @abstractmethod
    def score_test_faces(self, config: Configuration, score: str) -> list[Row]:
        """Return the rows that `sweep_function` gives for `config`. They include `score`."""

    @abstractmethod
    def write_screen(self, script: Script, values: Values) -> None:
        """Add code to `script` that assigns the picture for `values` to ``screen``."""

    @property
    def values(self) -> Values:
        """The value of every control."""
        return {setting.key: self.get_value(setting) for setting in self.list_settings()}

    def get_value(self, setting: Setting) -> Any:
        """Return the user's selection for `setting` if it is still offered, or else the default."""
        value = self.selected.get(setting.key, setting.default)
        return value if value in setting.values else setting.default

    def list_common_settings(self, noun: str, default_labels: list[str]) -> list[Setting]:
        """Return the data and view settings, and each side's menu of `noun` with its options."""
        sources = tuple(self.sources)
        settings = [Setting("data", "data set", sources, sources[0], "Data"), *COMMON]
        for side, default_label in zip(SIDES, default_labels, strict=False):
            settings.append(Setting(side, f"{noun} {side}", tuple(self.methods), default_label))
            label = self.get_value(settings[-1])
            for name, default in self.get_options(method := self.methods[label]).items():
                key = f"{side}/{label}/{name}"
                option = make_option_setting(key, method, default, self.option_values)
                if option.values and name not in ("rng", "jpeg"):  # JPEG comes from the camera
                    settings.append(option)
        return settings

    def configure_side(self, values: Values, side: str) -> Configuration:
        """Return the configuration of `side` for the controls' `values`."""
        label = values[side]
        method = self.methods[label]
        options = {
            name: values[key]
            for name, default in self.get_options(method).items()
            if (key := f"{side}/{label}/{name}") in values and values[key] != default
        }
        settings = {
            name: value
            for key, value in values.items()
            if (name := key.removeprefix(f"{side}/")) in self.GRID_NAMES
            and not (name in DATA_KEYS or isinstance(value, Unset))
        }
        data = {key: values[key] for key in DATA_KEYS}
        title = f"{side}: {label}"
        return Configuration(label, title, method, options, data, settings, values["seed"])

    def split_faces(self, data: Values) -> tuple[Faces, Faces]:
        """Return the training and the test faces for the `DATA_KEYS` in `data`."""
        faces = source = self.sources[data["data"]]
        if not isinstance(source, Faces):
            load = partial(load_faces, source, aligned=data["aligned"])
            speed: Speed = "fast" if source == "orl" else "unknown"
            faces = self.cache.call(f"load {source}", data["aligned"], load, speed)
        elif data["aligned"]:
            raise ValueError("aligned is ticked; expected it unticked, as Faces are used unchanged")
        inputs = [data[key] for key in DATA_KEYS]
        return self.cache.call("split the faces", inputs, lambda: faces.split(data["fold"]), "fast")

    def update_results(self, *, allow_slow_steps: bool) -> Sheet:
        """Compute `results` and return their picture. A slow step may raise StepDeferredError."""
        self.results = {}
        self.cache.allows_slow_steps = allow_slow_steps
        test = self.split_faces(self.values)[1]
        self.face_count = self.count_test_faces(test)
        values = self.values
        with guard_shipped_weights(test, self.configure_side(values, "A").settings):
            sheet, estimates = self.draw_screen(values)
        face = tuple(values[key] for key in (*DATA_KEYS, "face"))
        for side, (image, scores) in estimates.items():
            settings = self._describe(side)
            self.results[side] = Result(side, values[side], image, scores, settings, face)
        return sheet

    def count_test_faces(self, test: Faces) -> int:
        """Return the number of faces in `test` that the face control offers."""
        return len(test)

    def run_sweep(self, sweep: Sweep) -> Iterator[str]:
        """Score both sides at each value of `sweep`, and yield its label before starting on it."""
        self.sweep = sweep
        worker = copy(self)
        worker.cache = StepCache(self.cache)  # so that the sweep evicts no result on the screen
        for label, value in sweep.planned.items():
            yield label
            values = sweep.values | {sweep.setting.key: value}
            try:
                tables = [worker._score_side(values, side, sweep) for side in SIDES]
            except ValueError as error:
                sweep.errors.setdefault(str(error), []).append(label)
            else:
                sweep.rows = pd.concat([sweep.rows, pd.concat(tables).assign(value=label)])
                sweep.finished.append(value)

    def get_current_sweep(self) -> Sweep | None:
        """Return the last sweep, unless a setting that it depends on has changed since."""
        sweep = self.sweep
        is_current = sweep and all(
            self.get_value(setting) == sweep.values.get(setting.key)
            for setting in self.list_settings()
            if not setting.is_view_only and setting != sweep.setting
        )
        return sweep if is_current else None

    def generate_code(self) -> str:
        """Return a script that draws the picture again, and repeats any current sweep."""
        script = Script()
        self.write_screen(script, self.values)
        if (sweep := self.get_current_sweep()) and sweep.finished:
            self._write_sweep(script, sweep)
        script.lines.append("screen")
        return str(script)

    def format_faces(self, script: Script, data: Values) -> Code:
        """Return an expression in `script` for all the faces that `data` selects."""
        source = self.sources[data["data"]]
        if isinstance(source, Faces):
            return script.format_value(source)
        return script.format_call(load_faces, source, aligned=data["aligned"])

    def make_grid(self, config: Configuration, sweep: Sweep, side: str) -> dict[str, list]:
        """Return the grid with which `sweep_function` repeats one `side` of `sweep`."""
        fixed = {"fold": config.data["fold"]} | config.settings | config.options
        swept = {sweep.setting.name: sweep.finished} if sweep.setting.side in ("", side) else {}
        return {name: [value] for name, value in fixed.items()} | swept

    def _describe(self, side: str) -> dict[str, str]:
        """Return the values that the result of `side` depends on, by their controls' labels."""
        return {
            f"option {setting.label}" if setting.side else setting.label: setting.get_label(
                self.get_value(setting)
            )
            for setting in self.list_settings()
            if setting.side in ("", side) and setting.tab != "View"
            if setting.key not in (side, "frame")
        }

    def _score_side(self, values: Values, side: str, sweep: Sweep) -> pd.DataFrame:
        """Return the rows of `side`. They are cached, as an option changes one side only."""
        config = self.configure_side(values, side)
        compute = partial(self.score_test_faces, config, sweep.score)
        with guard_shipped_weights(self.split_faces(values)[1], config.settings):
            rows = self.cache.call("score", config, compute, "slow")
        label = sweep.get_curve_label(side, config.title)
        return pd.DataFrame([{"method": label} | row for row in rows])

    def _write_sweep(self, script: Script, sweep: Sweep) -> None:
        """Add code to `script` that assigns the rows of `sweep` to ``table_a`` and ``table_b``."""
        configs = {side: self.configure_side(sweep.values, side) for side in SIDES}
        options = {name for config in configs.values() for name in self.get_options(config.method)}
        # A sweep refuses a grid name that is both an option and a setting, except for jpeg.
        if name := min(options & set(self.GRID_NAMES) - {"jpeg"}, default=""):
            script.lines.append(f"# For the sweep, rename your option {name}: it is a setting too.")
            return
        faces = self.format_faces(script, sweep.values)
        for side, config in configs.items():
            methods = {sweep.get_curve_label(side, config.title): config.method}
            arguments = (methods, self.make_grid(config, sweep, side), faces)
            script.assign(f"table_{side.lower()}", self.sweep_function, *arguments, rng=config.seed)


def get_view_options(values: Values) -> Values:
    """Return the options of `image_screen` and `clip_screen` for the controls' `values`."""
    centre = (values["centre_x"], values["centre_y"])
    return {"large": values["large"], "zoom": values["magnify"], "centre": centre}
