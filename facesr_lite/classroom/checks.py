"""Grading of exercises: not attempted, correct, or a description of the mistake.

A lesson registers a checker ``check_<name>(answer)`` for the student's function ``<name>``. The
checker raises `IncorrectAnswerError`, or may return a remark on a correct answer. The report shows
the latest call, so a checker starts with an input that is small enough to work by hand.
"""

import ast
import inspect
import textwrap
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

Answer = Callable[..., Any]
MAX_PRINTED_SIZE = 64  # elements; a report gives only the shape of a larger array, to stay readable
_checkers: dict[str, Callable[[Answer], str | None]] = {}  # by exercise name


class IncorrectAnswerError(Exception):
    """Raised by a checker when the latest result of a student's function is incorrect.

    Parameters
    ----------
    message : str
        What is wrong, and how to correct it.
    expected : object, optional
        The expected result, or a description of it. The report prints it beside the actual one.
    """

    def __init__(self, message: str, expected: Any = None) -> None:
        super().__init__(message.strip())
        self.expected = expected


class RecordingWrapper:
    """A wrapper of a student's function that records the latest call for the report."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self.inputs: dict[str, Any] = {}
        self.result: Any = None

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        self.result = None
        self.inputs = inspect.signature(self.answer).bind(*arguments, **options).arguments
        # Pass copies, so that an answer that works in place cannot modify the checker's data.
        self.result = self.answer(*deepcopy(arguments), **options)
        if self.result is ... or (self.result is None and _is_stub(self.answer)):
            raise NotImplementedError
        if self.result is None:
            raise IncorrectAnswerError("It returns None. Is a `return` missing?")
        return self.result

    def format_call(self, expected: Any = None) -> str:
        """Format the latest call's inputs, the `expected` result and the actual result."""
        rows = [(f"Input {name} = ", value) for name, value in self.inputs.items()]
        rows += [("Expected: ", expected), ("Got:      ", self.result)]
        return "".join(_format_row(label, value) for label, value in rows if value is not None)


def register_checker[Checker: Callable[..., Any]](checker: Checker) -> Checker:
    """Register a function named ``check_<name>`` as the checker of the exercise ``<name>``.

    Parameters
    ----------
    checker : callable
        Takes the student's function and calls it. It raises `IncorrectAnswerError` for an incorrect
        result, and otherwise returns None or a remark for the student.

    Returns
    -------
    callable
        `checker` itself, so that this function can be used as a decorator.

    Examples
    --------
    >>> @register_checker
    ... def check_double(answer):
    ...     if answer(2) != 4:
    ...         raise IncorrectAnswerError("Multiply by 2.", expected=4)
    >>> def double(x):
    ...     return x + x
    >>> check(double)
    double: correct.
    """
    _checkers[checker.__name__.removeprefix("check_")] = checker
    return checker


def check(answer: Answer) -> None:
    """Grade a student's function and print the verdict.

    An exception in the function is printed as part of the verdict, so the notebook keeps running.

    Parameters
    ----------
    answer : callable
        The student's function. Its name selects the checker.
    """
    print(f"{getattr(answer, '__name__', 'check')}: {grade_answer(answer)}")


def grade_answer(answer: Answer) -> str:
    """Return the verdict of the checker that is registered for the name of `answer`."""
    name = getattr(answer, "__name__", "")
    checker = _checkers.get(name)
    if checker is None:
        return "no such exercise. Pass the function itself, under the name that the stub gave it."
    wrapper = RecordingWrapper(answer)
    try:
        with np.errstate(all="ignore"):  # the verdict reports NaN more clearly than a warning does
            remark = checker(wrapper)
    except NotImplementedError:
        return "not attempted."
    except IncorrectAnswerError as error:
        return f"not yet. {error}{wrapper.format_call(error.expected)}"
    except Exception as error:
        return f"not yet. Trying it raised {type(error).__name__}: {error}{wrapper.format_call()}"
    return f"correct. {remark}" if remark else "correct."


def _is_stub(answer: Answer) -> bool:
    """Return whether the body of `answer` contains only a docstring, ``...`` or ``pass``."""
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(answer))).body[0]
    except OSError, SyntaxError:  # the source is unavailable, or is not a whole statement
        return False
    return isinstance(definition, ast.FunctionDef) and all(
        isinstance(statement, ast.Pass)
        or (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
        for statement in definition.body
    )


def _format_row(label: str, value: Any) -> str:
    """Format `value` as an indented line of a report, after `label`."""
    if isinstance(value, np.ndarray) and value.size > MAX_PRINTED_SIZE:
        text = f"an array of shape {value.shape}"
    elif isinstance(value, float | np.floating):
        text = f"{value:.5g}"
    elif inspect.isfunction(value):
        text = inspect.getdoc(value) or "a function"
    else:  # the legacy format prints a scalar in a list as 1.0, not as np.float64(1.0)
        with np.printoptions(precision=3, threshold=MAX_PRINTED_SIZE, suppress=True, legacy="1.25"):
            text = str(value)
    return f"\n  {label}" + text.replace("\n", "\n  " + " " * len(label))
