"""Checks that a lesson's results agree with its text.

A student who changes a setting may make the text false, so a failed check prints a note and the
notebook continues. The tests set ``FACESR_STRICT=1``, which raises AssertionError instead.
"""

import os
from typing import Any

import numpy as np

STRICT = "FACESR_STRICT"  # the environment variable that turns a failed check into an error


def observe(holds: Any, claim: str) -> None:
    """Print a note unless a claim of the lesson's text holds in this run.

    Parameters
    ----------
    holds : bool
        Whether the results agree with the claim.
    claim : str
        The claim, worded to follow "The text says that".

    Examples
    --------
    >>> observe(27.1 > 26.5, "patches beat bicubic")
    """
    if not holds:
        _report(f"The text says that {claim}. In this run it is not so.")


def confirm(ours: Any, theirs: Any, what: str, *, atol: float = 1e-4, rtol: float = 0) -> None:
    """Print a note unless a value that a lesson computes by hand is close to a reference.

    Parameters
    ----------
    ours : array_like
        The value that the lesson computed.
    theirs : array_like
        The reference: an array of the same shape, or one number.
    what : str
        The name of the quantity, such as ``"the weights"``.
    atol : float, default 1e-4
        The absolute tolerance.
    rtol : float, default 0
        The tolerance relative to `theirs`.

    Examples
    --------
    >>> confirm([0.1 + 0.2], [0.3], "the sum")
    """
    actual = np.asarray(ours, dtype=complex)  # a cast to float would drop the y of points x + iy
    expected = np.asarray(theirs, dtype=complex)
    claim = f"The text expects two versions of {what} to be equal"
    if expected.ndim and actual.shape != expected.shape:
        _report(f"{claim}. In this run their shapes are {actual.shape} and {expected.shape}.")
    elif not np.allclose(actual, expected, rtol=rtol, atol=atol):
        _report(f"{claim}. In this run they differ by up to {np.abs(actual - expected).max():.2g}.")


def _report(text: str) -> None:
    """Print `text` as a note, or raise it as an AssertionError in strict mode."""
    if os.environ.get(STRICT) == "1":
        raise AssertionError(text)
    print(f"Note: {text}\n      If you changed the code or the faces, can you see why?")
