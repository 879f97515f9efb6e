"""Comparing a lesson's results with the library's, and what the exercise checkers share.

A checker ``check_<name>(answer)`` calls the student's function ``<name>``, and raises
`IncorrectAnswerError` if a result is wrong. ``check`` finds it through `register_checker`.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, confirm

type Answer = Callable[..., Any]


def show_agreement(actual: Any, expected: Any, statement: str, *, tolerance: float = 1e-4) -> None:
    """Print `statement` as verified if `actual` is within `tolerance` of `expected`.

    Otherwise `confirm` reports the difference. The tolerance is printed, and not the difference
    itself, because rounding errors vary between machines.
    """
    is_same_shape = np.ndim(expected) == 0 or np.shape(actual) == np.shape(expected)
    if is_same_shape and np.allclose(actual, expected, rtol=0, atol=tolerance):
        print(f"Verified: {statement} (to within {tolerance:g}).")
    else:
        confirm(actual, expected, f'the result in "{statement}"', atol=tolerance)


def expect_close(
    actual: Any,
    expected: Any,
    mistakes: Mapping[str, Any] | None = None,
    *,
    tolerance: float = 1e-4,
    hint: str = "",
) -> None:
    """Raise `IncorrectAnswerError` unless `actual` is within `tolerance` of `expected`.

    `mistakes` maps a message to the result of a common mistake. Any other error gets `hint`.
    """
    actual = np.asarray(actual, dtype=complex)  # a cast to float would hide an imaginary part
    if actual.size == np.size(expected) == 1:
        actual = actual.reshape(np.shape(expected))

    def is_close(other: Any) -> bool:
        return actual.shape == np.shape(other) and np.allclose(actual, other, tolerance, tolerance)

    if is_close(expected):
        return
    for message, result in (mistakes or {}).items():
        if is_close(result):
            raise IncorrectAnswerError(message, expected)
    if actual.shape != np.shape(expected):
        problem = f"has shape {actual.shape}; expected {np.shape(expected)}"
    elif not np.isfinite(actual).all():
        problem = "contains NaN or infinity"
    else:
        problem = f"is off by up to {np.abs(actual - expected).max():.3g}"
    raise IncorrectAnswerError(f"The result {problem}. {hint}", expected)


def as_number(result: Any) -> float:
    """Return `result` as a float. Raise `IncorrectAnswerError` unless it has one element."""
    if np.size(result) != 1:
        raise IncorrectAnswerError(f"Return one number, not {np.size(result)}.", "one number")
    return float(np.ravel(result)[0])


def as_indices(result: Any) -> Array:
    """Return `result` as a flat int array. Raise `IncorrectAnswerError` if it has a fraction."""
    values = np.asarray(list(result) if np.iterable(result) else result, dtype=float).ravel()
    if not np.all(values % 1 == 0):
        raise IncorrectAnswerError("Indices must be integers.", "integers")
    return values.astype(int)
