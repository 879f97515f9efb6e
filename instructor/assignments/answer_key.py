"""The model answer and the contest's secret, for the hidden tests. Never handed out.

A gradebook stores the hidden tests that were current when it was written. They call `use`,
`agree`, `close`, `contest_gains` and `share`, so those names must not change.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import cache
from inspect import signature
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import numpy as np

import support
from facesr_lite.arrays import Array
from support import Tests

# One camera of each kind: the ranges of blur, noise (grey levels) and JPEG quality.
CAMERA_RANGES = [
    ((0.3, 0.5), (1, 3), None),
    ((0.6, 0.9), (1, 3), None),
    ((0.3, 0.9), (5, 10), None),
    ((0.3, 0.9), (1, 6), (60, 90)),
]


def use(assignment: str) -> None:
    """Replace `support.Tests` with a class that passes the model answer to hidden tests."""

    class GradingTests(Tests):
        def run_test(self, test: Callable) -> Any:
            """Run `test` with the model's earlier steps, so that a mistake costs marks once."""
            model = load_model_answer(assignment)
            arguments = [model] if signature(test).parameters else []
            if self.step not in model.steps[1:]:
                return test(*arguments)
            earlier_steps = model.steps[: model.steps.index(self.step)]
            notebook_globals = vars(sys.modules["__main__"])
            try:
                with patch.dict(
                    notebook_globals, {name: getattr(model, name) for name in earlier_steps}
                ):
                    return test(*arguments)
            except Exception:  # the step may rely on something that only the student's version has
                with suppress(Exception):
                    return test(*arguments)
                raise

    support.Tests = GradingTests


@cache
def load_model_answer(assignment: str) -> Any:
    """Return what the cells tagged `model` define. `steps` names the functions tagged `step`."""
    namespace: dict[str, Any] = {"__name__": "model_answer", "steps": []}
    for cell in json.loads(Path(__file__).with_name(f"{assignment}.ipynb").read_bytes())["cells"]:
        tags, previous_names = cell["metadata"].get("tags", []), set(namespace)
        if "model" in tags:
            exec("".join(cell["source"]), namespace)
        if "step" in tags:
            namespace["steps"] += [name for name in namespace if name not in previous_names]
    return SimpleNamespace(**namespace)


def agree(function: Callable, reference: Callable, *arguments: Any, atol: float = 1e-5) -> None:
    """Assert that `function` and `reference` agree, each on its own copy of `arguments`."""
    close(function(*deepcopy(arguments)), reference(*deepcopy(arguments)), atol=atol)


def close(actual: Any, expected: Any, *, atol: float = 1e-5) -> None:
    """Assert that arrays, or tuples of arrays, have equal shapes and values within `atol`."""
    if isinstance(expected, tuple):
        for pair in zip(actual, expected, strict=True):
            close(*pair, atol=atol)
        return
    shape, expected_shape = np.shape(actual), np.shape(expected)
    assert shape == expected_shape, f"the result has shape {shape}; expected {expected_shape}"
    max_error = np.max(np.abs(np.asarray(actual, float) - expected))
    assert max_error <= atol, f"the largest error is {max_error:.3g}; expected at most {atol:g}"


@cache
def make_contest_batches() -> list[tuple[Array, Array]]:
    """Return (LR images, HR images) for each camera. No photograph is used twice."""
    if "FACESR_SECRET" in os.environ:
        secret = np.load(os.environ["FACESR_SECRET"])
        seed, faces = int(str(secret["seed"])), secret["faces"]
    else:  # a teacher is running the source notebook
        seed, faces = 0, support.begin()[1].images
    rng = np.random.default_rng(seed)
    cameras = [
        support.Camera(
            4,
            blur=rng.uniform(*blur),
            noise=rng.uniform(*noise) / 255,
            jpeg=jpeg and int(rng.integers(*jpeg)),
        )
        for blur, noise, jpeg in CAMERA_RANGES
    ]
    groups = np.array_split(rng.permutation(faces), len(cameras))
    order = rng.permutation(len(cameras))  # or the order of the calls would reveal the cameras
    return [(cameras[index].capture(groups[index], rng=rng), groups[index]) for index in order]


@cache
def contest_gains(restore: Callable) -> Array:
    """Return the mean gain of `restore` over bicubic, in dB, for each secret camera."""
    gains = []
    for lows, truth in make_contest_batches():
        restored = np.clip(restore(lows.copy(), support.begin()[0].images), 0, 1)
        bicubic = support.Camera(4).enlarge(lows)
        gains.append(np.mean(support.psnr(restored, truth) - support.psnr(bicubic, truth)))
    return np.array(gains)


def share(gain: float, low: float, high: float) -> float:
    """Return the position of `gain` between `low` and `high`, clipped to [0, 1]."""
    return 1.0 if gain >= high else 0.0 if gain <= low else (gain - low) / (high - low)
