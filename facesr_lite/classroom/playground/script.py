"""Generate Python source for calls and values, including the user's own classes and objects."""

import inspect
import json
import sys
from collections.abc import Iterable
from functools import partial
from itertools import accumulate
from textwrap import indent
from typing import Any

import numpy as np

from ...experiments.options import get_defaults, get_label, method_options

MAX_EXPRESSION_WIDTH = 66  # characters; with an assignment's target, this fits the code pane


class Code(str):
    """A string that is already Python source."""


class Script:
    """Lines of code, and the imports that they need."""

    def __init__(self) -> None:
        self.header: set[str] = set()  # imports, and comments about placeholders
        self.lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join([*sorted(self.header), "", *self.lines, ""])

    def assign(self, name: str, function: Any, /, *arguments: Any, **options: Any) -> Code:
        """Add the line ``name = function(*arguments, **options)``, and return `name` as code."""
        self.lines.append(f"{name} = {self.format_call(function, *arguments, **options)}")
        return Code(name)

    def format_call(self, function: Any, /, *arguments: Any, **options: Any) -> Code:
        """Return the source of ``function(*arguments, **options)``."""
        keywords = [f"{name}={self.format_value(value)}" for name, value in options.items()]
        items = [*map(self.format_value, arguments), *keywords]
        return _join_items(f"{self.format_value(function)}(", items, ")")

    def format_value(self, value: Any) -> Code:
        """Return an expression that evaluates to `value` in the user's notebook."""
        match value:
            case Code():
                return value
            case np.generic():
                return self.format_value(value.item())
            case str():
                return Code(json.dumps(value, ensure_ascii=False))
            case float() if not np.isfinite(value):
                return Code(f'float("{value}")')
            case float() if round(value, 4) != value == round(255 * value) / 255:  # grey levels
                return Code(f"{round(255 * value)} / 255")
            case None | int() | float():
                return Code(repr(value))
            case list():
                return _join_items("[", map(self.format_value, value), "]")
            case tuple():
                return _join_items("(", map(self.format_value, value), ")")
            case dict():
                pairs = (": ".join(map(self.format_value, item)) for item in value.items())
                return _join_items("{", pairs, "}")
        return Code(self._import_name(value) or _find_variable(value) or self._format_object(value))

    def _import_name(self, value: Any) -> str:
        """Import `value` from the outermost module that has it, and return its name if one does."""
        name = getattr(value, "__name__", "")
        if name and callable(value) and value.__module__ != "__main__":
            for module in accumulate(str(value.__module__).split("."), "{}.{}".format):
                if getattr(sys.modules.get(module), name, None) is value:
                    self.header.add(f"from {module} import {name}")
                    return name
        return ""

    def _format_object(self, value: Any) -> str:
        """Return a call that constructs `value`, or else a placeholder."""
        if isinstance(value, partial):
            return self.format_call(partial, value.func, *value.args, **value.keywords)
        if isinstance(value, np.ndarray):
            return self.format_call(np.array, value.tolist(), str(value.dtype))
        if hasattr(value, "upscale") and not inspect.isclass(value):
            options = method_options(value)  # for a Residual, this includes those of its base
            arguments = {name: options[name] for name in get_defaults(type(value))}
            return self.format_call(type(value), **arguments)
        self.header.add(f"# Write your {get_label(value)} in place of the three dots.")
        return "..."


def _join_items(opening: str, items: Iterable[str], closing: str) -> Code:
    """Join `items` with commas between `opening` and `closing`, one per line if they are long."""
    items = list(items)
    comma = "," if opening == "(" and len(items) == 1 else ""  # for a tuple of one item
    if len(line := opening + ", ".join(items) + comma + closing) <= MAX_EXPRESSION_WIDTH:
        return Code(line)
    body = indent("".join(f"{item},\n" for item in items), "    ")
    return Code(f"{opening}\n{body}{closing}")


def _find_variable(value: Any) -> str:
    """Return the name of a notebook variable that refers to `value`, or an empty string."""
    variables = vars(sys.modules["__main__"])
    return next((key for key, item in variables.items() if item is value and key[0] != "_"), "")
