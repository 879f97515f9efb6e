"""The exercise checkers of lesson 10, many possible faces."""

import numpy as np
from scipy.special import softmax

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, as_number, expect_close


@register_checker
def check_softmax_mix(answer: Answer) -> str:
    """Check `answer` against the softmax-weighted mean, also for costs that underflow."""
    examples = np.array([[0.0, 1], [1, 0], [1, 1]])
    for costs in (np.array([1.0, 2, 4]), np.array([2001.0, 2002, 2004])):
        actual = answer(examples, costs)
        expected = softmax(-costs) @ examples
        if costs[0] > 1000 and not np.isfinite(actual).all():
            raise IncorrectAnswerError("exp underflows to 0. Subtract the minimum cost.", expected)
        mistakes = {
            "The sign is wrong: a high cost must give a low weight.": softmax(costs) @ examples,
            "The weights must sum to one.": np.exp(-costs) @ examples,
            "Divide the weights by their sum.": np.exp(costs.min() - costs) @ examples,
            "That is the most probable example. Return the weighted mean.": examples[0],
            "Those are the weights. Mix the examples with them.": softmax(-costs),
        }
        expect_close(actual, expected, mistakes, hint="Weight i is proportional to exp(-costs[i]).")
    return "It also survives the large costs of whole faces."


@register_checker
def check_best_suspect(answer: Answer) -> str:
    """Check that `answer` compares the gallery with the probe at low resolution."""
    camera = Camera(2, blur="box")
    rng = np.random.default_rng(0)
    for low, gallery in _make_galleries(camera, rng):
        squares = np.sum((camera.reduce(gallery) - low) ** 2, axis=(1, 2))
        enlarged = np.sum((gallery - camera.enlarge(low)) ** 2, axis=(1, 2))
        mistakes = {
            "That compares at high resolution. Reduce the gallery instead.": enlarged.argmin(),
            "That is the worst match.": squares.argmax(),
            "Return the index of the face, not its distance.": squares.min(),
        }
        hint = "Apply `camera.reduce` to the gallery, and minimise the sum of squared differences."
        actual = as_number(answer(low, gallery, camera))
        expect_close(actual, squares.argmin(), mistakes, hint=hint)
    return "You used all of the evidence, and invented none."


def _make_galleries(camera: Camera, rng: np.random.Generator) -> list[tuple[Array, Array]]:
    """Return LR images and galleries in which only the correct face has strong detail."""
    cases = []
    for order in ([1, 2, 0], [0, 1, 2], [2, 0, 1]):
        low = rng.uniform(0.4, 0.6, (1, 2)).round(1)
        smooth = np.kron(low, np.ones((camera.factor, camera.factor)))
        stripes = 0.3 * (-1) ** np.arange(smooth.shape[1])
        gallery = np.array([smooth + stripes + 0.02, smooth + 0.1, smooth - 0.4])
        cases.append((low, gallery[order]))
    return cases


@register_checker
def check_euler_sample(answer: Answer) -> None:
    """Check `answer` against Euler's method for the sampler's differential equation."""

    def denoise(z: Array, t: float) -> Array:
        """the function (z, t) -> t * z + 1"""
        return t * z + 1

    noise = np.array([2.0, -1.0])
    for steps in (2, 1, 5):
        times = np.arange(steps) / steps
        z = unscaled = jumped = full_steps = noise
        for t in times:
            z = z + (denoise(z, t) - z) / (1 - t) / steps
            unscaled = unscaled + (denoise(unscaled, t) - unscaled) / steps
            jumped = denoise(jumped, t)
            full_steps = full_steps + (denoise(full_steps, t) - full_steps) / (1 - t)
        mistakes = {
            "Divide by 1 - t, the time that is left.": unscaled,
            "Move only a part of the way to the denoised image at each step.": jumped,
            "Multiply the velocity by the length of a step, 1 / steps.": full_steps,
        }
        hint = "The times are 0, 1 / steps, ... and stop before 1."
        expect_close(answer(denoise, noise, steps), z, mistakes, hint=hint)


@register_checker
def check_gaussian_denoiser(answer: Answer) -> str:
    """Check `answer` against the posterior mean for a Gaussian prior."""
    for z, t, mean, variance in ((2.0, 0.5, 1.0, 4.0), (-1.0, 0.8, 3.0, 0.5), (2.0, 0.0, 3.0, 2.0)):
        total = t**2 * variance + (1 - t) ** 2
        gain = t * variance / total
        mistakes = {
            "The mean of z is t * mean, so subtract that.": mean + gain * (z - mean),
            "Add the prior's mean.": gain * (z - t * mean),
            "The covariance of h and z is t * variance.": mean + t * gain * (z - t * mean),
            "The noise's variance is the square of 1 - t.": (
                mean + t * variance / (t**2 * variance + 1 - t) * (z - t * mean)
            ),
        }
        hint = "Find the mean and variance of z, and its covariance with h. Then condition."
        actual = as_number(answer(z, t, mean, variance))
        expect_close(actual, mean + gain * (z - t * mean), mistakes, hint=hint)
    return "At t = 0 it gives the mean, whatever z is."
