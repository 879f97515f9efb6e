"""The exercise checkers of lesson 5, SMC tracking."""

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker
from facesr_lite.video import normalised

from ..checking import Answer, as_indices, expect_close


@register_checker
def check_safe_weights(answer: Answer) -> None:
    """Check that `answer` normalises log likelihoods without overflow or underflow."""
    moderate = np.array([-1.0, -3.0, -0.5, -2.0])
    mistakes = {
        "The weights must sum to one.": np.exp(moderate - moderate.max()),
        "Divide by the sum, so that the weights sum to one.": np.exp(moderate),
        "These are logarithms: take exp before you divide.": moderate / moderate.sum(),
        "A larger log likelihood must get a larger weight: check the sign.": normalised(-moderate),
    }
    expect_close(answer(moderate), normalised(moderate), mistakes)
    for extreme in (moderate - 5000, 1000 * moderate, moderate + 5000):
        weights = np.asarray(answer(extreme), dtype=float)
        if not np.isfinite(weights).all():
            message = "exp gave 0 or infinity. Subtract the largest log likelihood first."
            raise IncorrectAnswerError(message, normalised(extreme))
        expect_close(weights, normalised(extreme), hint="Subtract the largest value before exp.")


@register_checker
def check_comb(answer: Answer) -> str:
    """Check `answer` against systematic resampling."""

    def select(weights: Array, positions: Array) -> Array:
        return np.searchsorted(np.cumsum(weights), positions)

    rng = np.random.default_rng(0)
    cases = [(np.array([0.15, 0.06, 0.0, 0.24, 0.55]), offset) for offset in (0.9, 0.1, 0.55)]
    cases += [(rng.dirichlet(np.ones(count)), rng.random()) for count in (3, 8, 8, 50)]
    for weights, offset in cases:
        count = len(weights)
        n = np.arange(len(weights))
        expected = select(weights, (offset + n) / count)
        indices = as_indices(answer(weights, offset))
        if len(indices) != count:
            raise IncorrectAnswerError("Return N indices, where N is len(weights).", expected)
        mistakes = {
            "The positions must move with `offset`.": select(weights, (0.5 + n) / count),
            "Start at offset / N: you left `offset` out.": select(weights, n / count),
            "A larger `offset` moves them to the right.": select(weights, (n + 1 - offset) / count),
            "Divide `offset` by N too.": select(weights, offset + n / count),
            "Every index is one too small.": expected - 1,
            "Every index is one too large: the first particle is number 0.": expected + 1,
        }
        hint = "Position n is (offset + n) / N. Particle i ends at the sum of weights 0 to i."
        expect_close(np.sort(indices), expected, mistakes, hint=hint)
    return "Independent draws would be right on average too, but noisier."


@register_checker
def check_estimate_shift(answer: Answer) -> str:
    """Check `answer` against one least-squares step of Lucas-Kanade."""
    y, x = np.mgrid[-4:5, -5:6]
    first = np.exp(-(x**2 + x * y + 2 * y**2) / 18)
    for shift_x, shift_y in ((0.3, -0.1), (-0.2, 0.4)):
        moved_x, moved_y = x - shift_x, y - shift_y
        frame = np.exp(-(moved_x**2 + moved_x * moved_y + 2 * moved_y**2) / 18)
        gradients = np.reshape(np.gradient(first)[::-1], (2, -1)).T
        change = (first - frame).ravel()
        expected = np.linalg.lstsq(gradients, change)[0]
        separate = change @ gradients / np.sum(gradients**2, axis=0)
        mistakes = {
            "Return x first: np.gradient gives the derivative along y first.": expected[::-1],
            "The sign is wrong: the right-hand side is first - frame.": -expected,
            "Solve for both unknowns together, with np.linalg.lstsq.": separate,
        }
        hint = "Each pixel gives one row: its two derivatives, and first - frame."
        expect_close(answer(first, frame), expected, mistakes, tolerance=0.02, hint=hint)
    return "The full method shifts the frame back by this estimate, and repeats."


@register_checker
def check_find_anywhere(answer: Answer) -> str:
    """Check that `answer` finds a patch anywhere in a frame, whatever its gain and offset."""

    def expect_corner(frame: Array, patch: Array, corner: tuple[int, int], hint: str) -> None:
        actual = as_indices(answer(frame, patch))
        if len(actual) != 2:
            raise IncorrectAnswerError("Return two numbers: see np.unravel_index.", corner)
        error = actual - corner
        size = np.array(patch.shape)
        mistakes = {
            "Return the row first.": tuple(actual[::-1]) == corner,
            "That is the window's middle. Give its top left corner.": (error == size // 2).all(),
            "That is off by one. Count from 0, and try the last window.": abs(error).max() == 1,
            hint: True,
        }
        if error.any():
            raise IncorrectAnswerError(next(filter(mistakes.get, mistakes)), corner)

    rng = np.random.default_rng(0)
    frame = rng.integers(0, 10, (7, 9)) / 10
    expect_corner(frame, frame[0:4, 3:8], (0, 3), "Compare the patch with every window.")
    expect_corner(frame, frame[3:, 4:], (3, 4), "Your range is off by one: try the last window.")
    frame = rng.random((20, 24))
    patch = rng.random((7, 6))
    frame[:7, :6] = patch + 0.3 * rng.random((7, 6))  # a similar patch, in full light
    for gain, offset in ((0.2, 0.0), (0.2, 0.5)):
        frame[11:18, 2:8] = gain * patch + offset
        hint = "It fails in other light: remove each window's mean and contrast."
        expect_corner(frame, patch, (11, 2), hint)
    return "No jump is too far for this, and it has no particles."
