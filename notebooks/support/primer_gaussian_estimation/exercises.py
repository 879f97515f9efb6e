"""The exercise checkers of the primer on Gaussian estimation."""

import numpy as np

from facesr_lite.classroom import register_checker

from ..checking import Answer, expect_close


@register_checker
def check_combine_measurements(answer: Answer) -> str:
    """Check `answer` against the mean that is weighted by inverse variances."""
    cases = [([100.0, 150.0], [400.0, 100.0]), ([3.0, 8.0, 4.0, 1.0], [0.5, 4.0, 2.0, 9.0])]
    for values, variances in np.array(cases[0]), np.array(cases[1]):
        mistakes = {
            "That is the plain mean. Give the precise values more weight.": values.mean(),
            "A larger variance must get a smaller weight.": np.average(values, weights=variances),
            "Divide by the sum of the weights.": np.sum(values / variances),
            "Use the variances, not their square roots.": np.average(
                values, weights=variances**-0.5
            ),
        }
        expected = np.average(values, weights=1 / variances)
        hint = "Return one number. Each value has the weight 1 / variance."
        expect_close(answer(values, variances), expected, mistakes, hint=hint)
    return "With equal variances, this is the plain mean."


@register_checker
def check_settled_variance(answer: Answer) -> str:
    """Check `answer` against the fixed point of the Kalman filter's variance."""
    for process_noise, noise in ((1.0, 6.0), (0.01, 1.0), (2.0, 0.5)):
        first_variance = 1 / (1 / process_noise + 1 / noise)
        variance = 1.0
        for _ in range(500):
            variance = 1 / (1 / (variance + process_noise) + 1 / noise)
        mistakes = {
            "That is P before the update. Give the one after it.": variance + process_noise,
            "That is the negative root, and a variance is positive.": -variance - process_noise,
            "That is only the limit for a very small Q.": np.sqrt(process_noise * noise),
            "That is P after one update. Iterate to the limit.": first_variance,
        }
        hint = "At the fixed point, 1 / P = 1 / (P + Q) + 1 / R."
        expect_close(answer(process_noise, noise), variance, mistakes, tolerance=1e-3, hint=hint)
    return "For small Q it is about the root of Q R: the filter averages only root(R / Q) frames."
