"""The values that a control offers for an option of a method or a tracker."""

import inspect
from math import isfinite
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from ...experiments.options import NO_DEFAULT
from .settings import OptionValues, Setting

# The values and the tooltip of each built-in option. No values means `list_values_around`.
BUILT_IN_OPTIONS: dict[str, tuple[tuple, str]] = {
    "blocks": ((0, 1, 2, 3, 5, 8), "Residual blocks, of two convolutions each"),
    "cells": ((1, 4, 16, 64, 256), "Linear maps per pass. Auto follows the training size"),
    "components": ((1, 2, 5, 10, 20, 50, 100, 200), "Eigenfaces, or below 1 a variance fraction"),
    "database": (("paper", "matched"), "The errors to learn from. Auto picks the better"),
    "effort": ((0.05, 0.1, 0.25, 0.5, 1.0), "The fraction of shifted training copies to use"),
    "interpolate": ((), "Compare LR images after bicubic enlargement"),
    "iterations": ((), "Iterations of back-projection"),
    "keep_start": ((), "Trust the first frame's landmarks"),
    "locality": ((0.0, 0.001, 0.01, 0.1, 1.0, 10.0), "The penalty on dissimilar patches"),
    "overlap": ((0, 1, 2, 3, 4), "LR pixels that adjacent patches share. Auto is 1 if possible"),
    "particles": ((10, 30, 100, 300, 1000), "Hypotheses that the filter keeps"),
    "patch_size": ((1, 2, 3, 4, 5, 7, 9), "The side of a patch, in LR pixels"),
    "pictures": ((0.0, 0.1, 0.25, 0.5, 1.0), "The fraction of the examples that show no face"),
    "places": ((), "Learn what is typical at each position"),
    "radius": ((0, 1, 2, 3, 4, 6), "How far to search for a patch, in LR pixels"),
    "regularisation": ((1e-6, 1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0), "The penalty on large weights"),
    "shifts": ((), "Also train on slightly translated faces"),
    "stages": ((), "Passes of the cascade"),
    "step": ((0.25, 0.5, 1.0, 2.0, 4.0), "Expected LR pixels per frame. Auto follows face size"),
    "steps": ((30, 100, 300, 1000), "Training steps of the network. A full fit has thousands"),
    "width": ((8, 16, 24, 32, 64), "Channels in each hidden layer"),
    "zoom_step": ((), "The expected change of scale per frame"),
}
# Words for the built-in options whose names do not explain themselves.
OPTION_LABELS = {"cells": "clusters", "places": "use position", "radius": "search radius"}
OPTION_LABELS |= {
    "step": "expected motion",
    "zoom_step": "expected zoom",
    "steps": "training steps",
}
INITIAL_STEPS = 300  # of a built-in network, whose default training takes many minutes


def make_option_setting(key: str, method: Any, default: Any, offered: OptionValues) -> Setting:
    """Return the setting for the option `key` of `method`. Its ``values`` may be empty."""
    name = key.rpartition("/")[2]
    if isinstance(method, str):
        values, tooltip = BUILT_IN_OPTIONS.get(name, ((), ""))
        default = INITIAL_STEPS if name == "steps" else default
    else:
        values, tooltip = _get_literal_values(method, name), ""
    values = tuple(offered.get(name, values or list_values_around(default)))
    if values and default is NO_DEFAULT:
        default = values[0]
    if values and default not in values:
        values = (default, *values)
    if all(isinstance(value, Real) for value in values):
        values = tuple(sorted(values))
    if isinstance(method, str):
        return Setting(key, OPTION_LABELS.get(name, name), values, default, key[0], tooltip, "auto")
    return Setting(key, name, values, default, key[0], tooltip, "None")


def list_values_around(default: Any) -> tuple[Any, ...]:
    """Return the values to offer for an option of which only the `default` is known.

    >>> list_values_around(0.5)
    (0.0, 0.05, 0.125, 0.25, 0.375, 0.5, 0.75, 1.0, 2.0, 5.0)
    """
    if isinstance(default, bool):
        return (False, True)
    if not isinstance(default, Real) or not isfinite(default):
        return ()
    scaled = [float(default or 1) * ratio for ratio in (0, 0.1, 0.25, 0.5, 0.75, 1.5, 2, 4, 10)]
    if isinstance(default, Integral):
        return tuple(sorted({int(default), int(default) + 1, *map(round, scaled[:-1])}))
    return tuple(sorted({float(default), *(float(f"{value:.3g}") for value in scaled)}))


def _get_literal_values(method: Any, name: str) -> tuple:
    """Return the values of the option `name` if `method` annotates it as ``Literal["a", "b"]``."""
    is_instance = hasattr(method, "fit") and not isinstance(method, type)
    parameter = inspect.signature(type(method) if is_instance else method).parameters.get(name)
    annotation = parameter and parameter.annotation
    return get_args(annotation) if get_origin(annotation) is Literal else ()
