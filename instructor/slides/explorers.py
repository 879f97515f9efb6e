"""Record an explorer's output at a few settings, so that its sliders work without Python."""

import re
from dataclasses import dataclass
from itertools import pairwise, product
from math import prod
from typing import Any

import numpy as np

from facesr_lite.classroom import Explorer, Sheet
from tools.lessons import list_control_values

# These two limits keep a deck to a few megabytes.
STOP_COUNT = 5  # stops for each slider besides its initial value; doubled for a single slider
MAX_COMBINATIONS = 20  # above this, only one slider at a time leaves its initial value
NUMBER = re.compile(r"(?<=[ $])(?<!# )(?<![Ll]esson )(?<![Ss]ection )\d+(?:\.\d+)?")

Setting = tuple[int, ...]  # each slider's stop index


@dataclass
class Recording:
    """Each slider's name and stop labels, the initial setting, and the sheet at each setting."""

    sliders: list[tuple[str, list[str]]]
    start: Setting
    sheets: dict[Setting, Sheet]


def record_explorer(explorer: Explorer, text: str) -> Recording:
    """Record `explorer` at evenly spaced stops, and at each number that `text` mentions."""
    mentioned_numbers = set(NUMBER.findall(text.replace(",", "")))
    controls = [
        control for control in explorer.controls.values() if list_control_values(control)[1]
    ]
    traits = [list_control_values(control)[0] for control in controls]
    stop_count = STOP_COUNT if len(controls) > 1 else 2 * STOP_COUNT
    stops = [select_stops(control, stop_count, mentioned_numbers) for control in controls]
    start = tuple(
        values.index(getattr(control, trait))
        for control, trait, values in zip(controls, traits, stops, strict=True)
    )
    sliders = [
        (control.description, [format_stop(control, value) for value in values])
        for control, values in zip(controls, stops, strict=True)
    ]
    sheets = {start: explorer.sheet}
    for previous, setting in pairwise([start, *list_settings(start, list(map(len, stops))), start]):
        for slider_index in np.flatnonzero(
            np.not_equal(previous, setting)
        ):  # one control may set others
            setattr(
                controls[slider_index],
                traits[slider_index],
                stops[slider_index][setting[slider_index]],
            )
        if explorer.error:
            raise explorer.error
        sheets.setdefault(setting, explorer.sheet)
    return Recording(sliders, start, sheets)


def select_stops(control: Any, stop_count: int, mentioned_numbers: set[str]) -> list[Any]:
    """Return evenly spaced, mentioned and initial values, or all values of a short range."""
    trait, values = list_control_values(control)
    if len(values) > 2 * STOP_COUNT:
        spaced_indices = np.linspace(0, len(values) - 1, stop_count).round()
        values = [
            value
            for index, value in enumerate(values)
            if index in spaced_indices or format_stop(control, value) in mentioned_numbers
        ]
    start = getattr(control, trait)
    return sorted([start, *(value for value in values if not np.isclose(value, start))])


def format_stop(control: Any, position: Any) -> str:
    """Return the text that `control` displays at `position`."""
    if isinstance(position, bool):
        return "on" if position else "off"
    if hasattr(control, "options"):
        option = control.options[position]
        return str(option[0] if isinstance(option, tuple) else option)
    return f"{round(position, 2):g}"


def list_settings(start: Setting, stop_counts: list[int]) -> list[Setting]:
    """Return every combination of stops, or one slider at a time above MAX_COMBINATIONS."""
    if prod(stop_counts) <= MAX_COMBINATIONS:
        return list(product(*map(range, stop_counts)))
    return [
        (*start[:slider_index], stop, *start[slider_index + 1 :])
        for slider_index, stop_count in enumerate(stop_counts)
        for stop in range(stop_count)
    ]
