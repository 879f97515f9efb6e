"""The exercise checkers of the primer on principal component analysis."""

import numpy as np

from facesr_lite.classroom import register_checker

from ..checking import Answer, expect_close


@register_checker
def check_count_components(answer: Answer) -> None:
    """Check `answer` against the number of components that explain a fraction of the variance."""
    cases = (([6, 2.5, 1, 0.5], 0.9, 3), ([1250, 50], 0.95, 1), ([4, 2, 1, 1], 0.75, 2))
    for variances, fraction, expected in cases:
        totals = np.cumsum(variances)
        index_message = "That is an index, which starts at 0. The count is one more."
        mistakes = {
            index_message: expected - 1,
            "Compare with a fraction of the total variance.": np.sum(totals < fraction) + 1,
            "Reaching the fraction exactly is enough.": np.sum(totals <= fraction * totals[-1]) + 1,
        }
        hint = "Divide np.cumsum(variances) by the total, and find where it reaches the fraction."
        expect_close(answer(np.array(variances, float), fraction), expected, mistakes, hint=hint)


@register_checker
def check_measure_unexplained(answer: Answer) -> None:
    """Check `answer` against the squared distance from a vector to its reconstruction."""
    worked_example = np.array([134.0, 138]), np.array([100.0, 100]), np.array([[0.8, 0.6]])
    rng = np.random.default_rng(0)
    orthonormal_rows = np.linalg.qr(rng.normal(size=(5, 2))).Q.T
    for vector, mean, components in (worked_example, (*rng.random((2, 5)), orthonormal_rows)):
        complement = np.eye(len(mean)) - components.T @ components
        expected = np.sum((complement @ (vector - mean)) ** 2)
        explained = np.sum((components @ (vector - mean)) ** 2)
        mistakes = {
            "Subtract the mean first.": np.sum((complement @ vector) ** 2),
            "Return the squared distance, not the distance.": np.sqrt(expected),
            "Sum the squared errors, do not average them.": expected / len(mean),
            "That is the part which the components do explain.": explained,
        }
        hint = "Rebuild the vector from its coefficients, and sum the squared differences."
        expect_close(answer(vector, mean, components), expected, mistakes, hint=hint)
