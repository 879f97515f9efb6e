"""The exercise checkers of lesson 6, beyond one image."""

from functools import partial

import numpy as np

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import register_checker

from ..checking import Answer, as_number, expect_close


@register_checker
def check_unseen_part(answer: Answer) -> str:
    """Check `answer` against the projection on the camera's null space."""
    for camera, shape in ((Camera(2, blur="box"), (2, 4)), (Camera(4), (16, 12))):
        image = np.random.default_rng(0).random(shape).round(1)
        rows, columns = (matrix.astype(float) for matrix in camera.matrices(shape))
        left, right = (np.linalg.pinv(matrix) @ matrix for matrix in (rows, columns))
        measured = left @ image @ right
        mistakes = {
            "That is the part that the camera does measure. Return the rest.": measured,
            "The transpose does not undo the camera: use the pseudo-inverse.": (
                image - rows.T @ rows @ image @ columns.T @ columns
            ),
            "The sign is wrong: the image minus what is measured.": measured - image,
            "The camera acts on both sides of the image, and so must you.": image - left @ image,
            "That removes too much. Subtract the measured part, found on both sides at once.": (
                (image - left @ image) @ (np.eye(shape[1]) - right)
            ),
        }
        hint = "Apply the camera, undo that with a pseudo-inverse on each side, and subtract."
        expect_close(answer(image, rows, columns), image - measured, mistakes, hint=hint)
    return "The camera turns it into pure black."


@register_checker
def check_nearest_centres(answer: Answer) -> None:
    """Check `answer` against the index of the nearest centre in Euclidean distance."""
    small = np.array([[1.0, 0], [0, 2], [4, 1], [2, -2]]), np.array([[0.0, 0], [5, -2], [0, 3]])
    rng = np.random.default_rng(0)
    for keys, centres in (small, (rng.normal(size=(20, 3)), rng.normal(size=(7, 3)))):
        products = keys @ centres.T
        lengths = np.sum(centres**2, axis=1)
        offsets = keys[:, None] - centres
        distances = np.sum(offsets**2, axis=2)
        mistakes = {
            "The dot product is not enough: include a centre's squared length.": products.argmax(1),
            "Expand the square again: the dot product comes twice.": (lengths - products).argmin(1),
            "Those are the farthest centres.": distances.argmax(1),
            "Return a centre for each key, not a key for each centre.": distances.argmin(0),
            "Square the differences: absolute values give another distance.": (
                np.abs(offsets).sum(axis=2).argmin(1)
            ),
            "Return the index of each centre, not its distance.": distances.min(1),
        }
        hint = "The squared distance is |key|² - 2 key · centre + |centre|²."
        expect_close(np.ravel(answer(keys, centres)), distances.argmin(1), mistakes, hint=hint)


@register_checker
def check_interval_scale(answer: Answer) -> str:
    """Check that the scale from `answer` gives the requested coverage."""
    small_errors = np.array([1.0, -4, 3, -2, 10, -12, 7, -16, -9, 40])
    small = small_errors, np.array([1.0, 2, 1, 0.5, 2, 2, 1, 2, 1, 2]), 0.8
    rng = np.random.default_rng(0)
    sizes = rng.uniform(0.2, 3, 4000)
    for errors, widths, coverage in (small, (0.3 * sizes * rng.laplace(size=4000), sizes, 0.6)):
        scale = as_number(answer(errors, widths, coverage))
        ratios = np.abs(errors) / widths
        covered = np.mean(ratios <= scale)
        if abs(covered - coverage) <= max(1.01 / len(errors), 0.005):  # any quantile method
            continue
        mistakes = {
            "Take the absolute values of the errors.": np.quantile(errors / widths, coverage),
            "Divide each error by its own guess.": np.quantile(abs(errors), coverage),
            "`coverage` is a fraction, not a percentage.": np.percentile(ratios, coverage),
        }
        hint = (
            f"Asked for {coverage:.0%}, those intervals cover {covered:.0%} of the errors. Find "
            "the scale that each error needs by itself, and take a quantile of those."
        )
        expect_close(scale, np.quantile(ratios, coverage), mistakes, hint=hint)
    return "You assumed nothing about the errors' distribution."


@register_checker
def check_errors_on_strangers(answer: Answer) -> None:
    """Check `answer` against leave-one-person-out ridge regression."""
    small = np.c_[[1.0, 2, 1, 3]], np.c_[[2.0, 3, 0, 5]], np.array([0, 0, 1, 1]), 2.0
    rng = np.random.default_rng(0)
    shuffled = rng.permutation(np.arange(12) % 4) * 3 + 2
    larger = rng.normal(size=(12, 3)), rng.normal(size=(12, 2)), shuffled, 0.7
    for features, targets, people, penalty in (small, larger):
        get_errors = partial(_compute_cv_errors, features, targets)
        expected = get_errors(people, penalty)
        mistakes = {
            "A leak: each person helped to fit the map that predicts them.": (
                targets - features @ _fit_ridge(features, targets, penalty)
            ),
            "A leak: leave out a person, not one row.": get_errors(np.arange(len(people)), penalty),
            "Those are the predictions. Subtract them from the targets.": targets - expected,
            "The sign is wrong: targets minus predictions.": -expected,
            "The penalty is missing.": get_errors(people, 0),
            "Keep the rows in their original order.": expected[np.argsort(people, kind="stable")],
        }
        hint = "People may have any numbers, in any order. The penalty goes on the diagonal alone."
        expect_close(answer(features, targets, people, penalty), expected, mistakes, hint=hint)


def _fit_ridge(features: Array, targets: Array, penalty: float) -> Array:
    """Return the ridge regression matrix from `features` to `targets`, with this `penalty`."""
    gram = features.T @ features + penalty * np.eye(features.shape[1])
    return np.linalg.solve(gram, features.T @ targets)


def _compute_cv_errors(features: Array, targets: Array, groups: Array, penalty: float) -> Array:
    """Return the errors in `targets` when each of `groups` is predicted from the others."""
    errors = targets.copy()
    for group in np.unique(groups):
        held_out = groups == group
        errors[held_out] -= features[held_out] @ _fit_ridge(
            features[~held_out], targets[~held_out], penalty
        )
    return errors
