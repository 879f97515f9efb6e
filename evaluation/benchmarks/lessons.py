"""Each lesson in a new process: Run All, peak memory, and the time from a control to its PNG."""

import json
import os
import sys
import time
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from facesr_lite.experiments.cases import Row
from tools.lessons import LESSONS, PRIMERS, list_control_values, read_lesson, run_all

from .timing import measure_process, time_call

MOVE_COUNT = 3  # new values for each control: both ends and the middle


def run_benchmarks() -> Iterator[Row]:
    """Yield a row for each lesson, then the baseline: six ready panels as an inline figure."""
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    for path in LESSONS + PRIMERS:
        _, memory, output = measure_process("-m", __name__, str(path), env=environment)
        times = json.loads(output.splitlines()[-1])
        name = f"lesson {int(path.name[:2])}" if path in LESSONS else path.stem.replace("_", " ")
        yield {"lesson": name, **times, "memory, MB": memory}
    panels = np.random.default_rng(0).random((6, 61, 50)).repeat(4, axis=1).repeat(4, axis=2)
    yield {"lesson": "baseline", "median move, s": time_call(partial(render_inline_figure, panels))}


def render_inline_figure(images: np.ndarray) -> bytes:
    """Return six `images` as a new titled figure, saved as a notebook's inline backend saves it."""
    figure = Figure(figsize=(12, 3))
    for axes, image in zip(figure.subplots(1, 6), images, strict=True):
        axes.imshow(image, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
        axes.set_title("a method, 25.0 dB")
        axes.set_axis_off()
    figure.savefig(file := BytesIO(), format="png", bbox_inches="tight")
    return file.getvalue()


def time_lesson(path: Path) -> Row:
    """Run the lesson at `path`, and move each control to values that it has not had."""
    start_time = time.perf_counter()
    _, explorers = run_all(read_lesson(path))
    row: Row = {"Run All, s": time.perf_counter() - start_time}
    times_by_control = []
    for control in (control for explorer in explorers for control in explorer.controls.values()):
        trait, values = list_control_values(control)
        initial_value = getattr(control, trait)
        if new_values := [value for value in values if value != initial_value]:
            indices = np.unique(np.linspace(0, len(new_values) - 1, MOVE_COUNT).astype(int))
            moves = [partial(setattr, control, trait, new_values[index]) for index in indices]
            times_by_control.append([time_call(move, 1) for move in moves])
            setattr(control, trait, initial_value)
    row["median move, s"] = np.median(np.concatenate(times_by_control))
    row["slowest control, s"] = max(map(np.median, times_by_control))
    return row


if __name__ == "__main__":
    print(json.dumps(time_lesson(Path(sys.argv[1]))))
