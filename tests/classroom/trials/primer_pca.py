"""The edits and exercise answers that the tests try on the primer on PCA."""

import numpy as np

EDITS = [{"fold=4": "fold=1", "[66, 62]": "[0, 255], [9, 9]"}]


def compute_fractions(variances):
    return variances.cumsum() / variances.sum()


def compute_residual(vector, mean, components):
    return vector - mean - components.T @ components @ (vector - mean)


ANSWERS = {
    "count_components": [
        (lambda v, fraction: np.argmax(compute_fractions(v) >= fraction), "an index"),
        (lambda v, fraction: np.argmax(v.cumsum() >= fraction) + 1, "total variance"),
        (lambda v, fraction: np.argmax(compute_fractions(v) > fraction) + 1, "exactly is enough"),
        (lambda v, fraction: np.searchsorted(compute_fractions(v), fraction) + 1, "correct"),
        (lambda v, fraction: 1.0 + sum(compute_fractions(v) < fraction), "correct"),
    ],
    "measure_unexplained": [
        (lambda h, mean, rows: np.sum(compute_residual(h, 0, rows) ** 2), "Subtract the mean"),
        (lambda *args: np.linalg.norm(compute_residual(*args)), "not the distance"),
        (lambda *args: np.mean(compute_residual(*args) ** 2), "do not average"),
        (lambda h, mean, rows: np.sum((rows @ (h - mean)) ** 2), "do explain"),
        (lambda h, mean, rows: np.linalg.lstsq(rows.T, h - mean)[1], "correct"),
        (lambda h, mean, rows: sum((h - mean) ** 2) - sum((rows @ (h - mean)) ** 2), "correct"),
    ],
}
