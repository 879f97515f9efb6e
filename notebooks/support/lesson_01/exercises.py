"""The exercise checkers of lesson 1, eigenface weights."""

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, expect_close


@register_checker
def check_mix_faces(answer: Answer) -> None:
    """Check `answer` against the weighted sum of a stack of images."""
    small = np.array([1.5, -0.5]), np.array([[[0.4, 0, 0.8]], [[0.2, 0.6, 0.1]]])
    rng = np.random.default_rng(0)
    for weights, faces in (small, (np.array([0.7, -0.4, 0.5, 0.2]), rng.random((4, 3, 5)))):
        terms = weights[:, None, None] * faces
        expected = terms.sum(axis=0)
        mistakes = {
            "Add the weighted faces together: sum over axis 0.": terms,
            "Take the sum, not the mean: the weights already sum to one.": terms.mean(axis=0),
            "Keep the shape of one face, (height, width).": expected.ravel(),
            "Keep the signs: a weight may be negative.": np.tensordot(abs(weights), faces, 1),
            "Do not clip: equation 5 is only the sum.": expected.clip(0, 1),
        }
        hint = "Multiply each face by its weight, and add the results."
        expect_close(answer(weights, faces), expected, mistakes, hint=hint)


@register_checker
def check_fit_first_weight(answer: Answer) -> None:
    """Check `answer` against the least-squares weight of the first of two faces."""
    worked_example = np.array([[55.0, 95], [20, 90], [100, 30]])
    beyond_first = np.array([[0.9, 0.1, 0.8], [0.7, 0.3, 0.6], [0.2, 0.4, 0.1]])
    for target, first, second in (worked_example, beyond_first):
        direction = first - second
        product = direction @ (target - second)
        expected = product / (direction @ direction)
        mistakes = {
            "That is the weight of the second face.": 1 - expected,
            "Divide by the squared length, not the length.": product / np.linalg.norm(direction),
            "Divide by the squared length of first - second.": product,
            "Do not clip: a weight may be negative or above 1.": np.clip(expected, 0, 1),
        }
        hint = "Project target - second onto first - second."
        expect_close(answer(target, first, second), expected, mistakes, hint=hint)


@register_checker
def check_ridge_weights(answer: Answer) -> None:
    """Check `answer` against the sum-to-one weights of ridge regression."""
    small = np.array([1.0, 1.0]), np.array([[1.0, 0], [0, 2], [3, 2]]), 0.5
    rng = np.random.default_rng(0)
    for target, faces, penalty in (small, (rng.random(5), rng.random((8, 5)), 0.3)):
        gram = (faces - target) @ (faces - target).T
        ridge = penalty * np.eye(len(faces))
        mistakes = {
            "The weights do not sum to one: divide by their sum.": _solve(gram + ridge),
            "Subtract the target from each face to form S.": _fit_weights(faces @ faces.T + ridge),
            "Add the penalty as it is, not its square.": _fit_weights(gram + penalty * ridge),
            "Add the penalty to the diagonal, do not subtract it.": _fit_weights(gram - ridge),
        }
        hint = "Form S from the differences, add the penalty to its diagonal, and use equation 4."
        actual = answer(target, faces, penalty)
        expected = _fit_weights(gram + ridge)
        if np.shape(actual) == expected.shape and np.allclose(
            actual @ (faces - target), 0, atol=1e-4
        ):
            raise IncorrectAnswerError(
                "These weights fit exactly, so the penalty did nothing. Add it to the diagonal "
                "of S alone: penalty * np.eye(M).",
                expected,
            )
        expect_close(actual, expected, mistakes, hint=hint)


def _solve(matrix: Array) -> Array:
    """Return the solution x of ``matrix @ x = 1``."""
    return np.linalg.solve(matrix, np.ones(len(matrix)))


def _fit_weights(matrix: Array) -> Array:
    """Return the weights c that minimise ``c @ matrix @ c`` and sum to one."""
    return _solve(matrix) / _solve(matrix).sum()
