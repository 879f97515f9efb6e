"""The exercise checkers of lesson 7, beyond video."""

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, as_number, expect_close


@register_checker
def check_interleave(answer: Answer) -> str:
    """Check that `answer` alternates the pixels of shifted frames along both axes."""
    for m, shape in [(2, (4, 6)), (3, (9, 6))]:
        image = np.arange(float(np.prod(shape))).reshape(shape)
        frames = np.array([[image[i::m, j::m] for j in range(m)] for i in range(m)])
        side_by_side = np.block([list(row) for row in frames])
        swapped = frames.transpose(2, 1, 3, 0).reshape(shape)
        mistakes = {
            "The frames lie side by side. Their pixels should alternate.": side_by_side,
            "The shifts are swapped: i moves down and j moves across.": swapped,
            "Reshaping alone keeps each frame's pixels together.": frames.reshape(shape),
        }
        expect_close(answer(frames), image, mistakes, hint="frames[i, j] belongs at [i::m, j::m].")
    return "With a real sensor the result would still be blurred."


@register_checker
def check_posterior_mean(answer: Answer) -> None:
    """Check `answer` against the posterior mean for a Gaussian prior and noisy linear samples."""
    mean = np.array([1.0, 0.0, 2.0])
    C = np.array([[2.0, 1, 0], [1, 2, 1], [0, 1, 3]])
    A = np.array([[1.0, 1, 0], [0, 2, 1]])
    y = np.array([4.0, 1.0])
    noise = 0.5
    innovation = y - A @ mean
    identity = np.eye(2)

    def solve(R: Array | float, target: Array = innovation) -> Array:
        return mean + C @ A.T @ np.linalg.solve(A @ C @ A.T + R, target)

    expected = solve(noise**2 * identity)
    mistakes = {
        "That is the change. Add the prior mean to it.": expected - mean,
        "`noise` is a standard deviation: square it.": solve(noise * identity),
        "The noise is missing, so the samples count as exact.": solve(0),
        "The noise belongs on the diagonal only: use the identity matrix.": solve(noise**2),
        "Only y - A @ mean should move the estimate.": solve(noise**2 * identity, y),
    }
    expect_close(answer(mean, C, A, y, noise), expected, mistakes)


@register_checker
def check_noise_of_clip(answer: Answer) -> None:
    """Check that the noise estimate of `answer` ignores both the scene and an occlusion."""
    rng = np.random.default_rng(0)
    mistakes = {
        np.sqrt(2): "A difference of two frames has twice the variance: divide by √2.",
        0.6745: "The median of |N(0, 1)| is 0.6745, not 1: divide by it.",
        0.6745 * np.sqrt(2): "Two constants are missing, √2 and 0.6745. They nearly cancel.",
    }
    for noise, occluded in [(0.02, []), (0.05, []), (0.02, [5]), (0.02, [0]), (0.02, [39])]:
        frames = rng.random((60, 60)) + rng.normal(0, noise, (40, 60, 60))
        frames[occluded, :16, :16] = 2
        ratio = as_number(answer(frames)) / noise
        expected = f"about {noise}"
        if occluded and abs(ratio - 1) > 0.1:
            raise IncorrectAnswerError("A hand in one frame biases it. Use a median.", expected)
        if occluded or abs(ratio - 1) <= 0.035:
            continue
        if ratio > 3:
            raise IncorrectAnswerError("The scene is counted as noise. Subtract frames.", expected)
        known = (message for factor, message in mistakes.items() if abs(ratio / factor - 1) < 0.03)
        raise IncorrectAnswerError(next(known, f"It is {ratio:.2f} times the truth."), expected)


@register_checker
def check_worth_of_frames(answer: Answer) -> str:
    """Check `answer` against the effective number of frames that share one error."""
    for count, noise, change in [(20, 0.04, 0.01), (5, 0.02, 0.03), (7, 0.1, 0.0)]:
        variance = noise**2 / count + change**2
        averaged = count * noise**2 / (noise**2 + change**2)
        unsquared = noise / (noise / count + change)
        mistakes = {
            "The shared change does not average out: do not divide it by the count.": averaged,
            "That is their variance. Compare it with one frame's, noise².": variance,
            "Variances add, not standard deviations: square both.": unsquared,
        }
        hint = "The mean of n unchanged frames has squared error noise² / n. What has this one?"
        expect_close(answer(count, noise, change), noise**2 / variance, mistakes, hint=hint)
    return "However many there are, they are worth at most (noise / change)² frames."
