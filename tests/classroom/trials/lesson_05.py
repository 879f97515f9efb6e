"""The edits and exercise answers that the tests try on lesson 5."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax
from skimage.feature import match_template

EDITS = [
    {
        "[0, 1, 2, 3, 5]), 2": "[-2, 0, 1, 1, 4, 7]), 3.5",
        "DRIFT = 0.001": "DRIFT = 0.05",
        "factor=4": "factor=3",
        "clip(6, camera)": "clip(0, camera)",
        "particle_count=300": "particle_count=100",
    }
]


def select(weights, positions):
    return np.searchsorted(np.cumsum(weights), positions)


def make_positions(weights, offset):
    return (offset + np.arange(len(weights))) / len(weights)


def resample_by_counts(weights, offset):
    ends = np.ceil(len(weights) * np.cumsum(weights) - offset).astype(int)
    return np.repeat(np.arange(len(weights)), np.diff(ends, prepend=0))[::-1]


def find_peak(scores):
    return np.array(np.unravel_index(scores.argmax(), scores.shape))


def compute_differences(frame, patch):
    return sliding_window_view(frame, patch.shape) - patch


def match_by_cosine(frame, patch):
    windows = sliding_window_view(frame, patch.shape)
    return find_peak(np.sum(windows * patch, axis=(2, 3)) / np.linalg.norm(windows, axis=(2, 3)))


def match_by_corrcoef(frame, patch):
    rows = sliding_window_view(frame, patch.shape)
    scores = [[np.corrcoef(w.ravel(), patch.ravel())[0, 1] for w in row] for row in rows]
    return list(find_peak(np.array(scores)))


def stack_gradients(image):
    return np.column_stack([np.gradient(image, axis=axis).ravel() for axis in (1, 0)])


def solve_shift(first, frame):
    gradients = stack_gradients(first)
    return np.linalg.solve(gradients.T @ gradients, gradients.T @ (first - frame).ravel())


def solve_each_axis(first, frame):
    return [(first - frame).ravel() @ row / (row @ row) for row in stack_gradients(first).T]


ANSWERS = {
    "safe_weights": [
        (lambda x: np.exp(x) / np.exp(x).sum(), "Subtract the largest"),
        (lambda x: np.exp(x - x.max()), "sum to one"),
        (lambda x: x / x.sum(), "logarithms"),
        (lambda x: softmax(-x), "sign"),
        (lambda x: np.exp(x - np.logaddexp.reduce(x)), "correct"),
        (lambda x: [1 / np.exp(x - value).sum() for value in x], "correct"),
    ],
    "comb": [
        (lambda w, offset: select(w, make_positions(w, 0.5)), "must move with"),
        (lambda w, offset: select(w, make_positions(w, 0)), "left `offset` out"),
        (lambda w, offset: select(w, make_positions(w, 1 - offset)), "to the right"),
        (lambda w, offset: select(w, (offset + np.arange(5)) / 5), "len(weights)"),
        (lambda w, offset: select(w, offset + make_positions(w, 0)), "by N too"),
        (lambda w, offset: select(w, make_positions(w, offset)).astype(float), "correct"),
        (resample_by_counts, "correct"),
    ],
    "estimate_shift": [
        (lambda a, b: solve_shift(a, b)[::-1], "x first"),
        (lambda a, b: -solve_shift(a, b), "sign"),
        (solve_each_axis, "together"),
        (lambda a, b: tuple(solve_shift(a, b)), "correct"),
        (lambda a, b: np.linalg.pinv(stack_gradients(a)) @ (a - b).ravel(), "correct"),
    ],
    "find_anywhere": [
        (
            lambda f, p: find_peak(-np.sum(compute_differences(f, p) ** 2, axis=(2, 3))),
            "other light",
        ),
        (lambda f, p: find_peak(-compute_differences(f, p).var(axis=(2, 3))), "contrast"),
        (match_by_cosine, "mean"),
        (lambda f, p: find_peak(match_template(f, p))[::-1], "row first"),
        (lambda f, p: find_peak(match_template(f, p)) + 1, "off by one"),
        (lambda f, p: find_peak(match_template(f, p)[:-1, :-1]), "off by one"),
        (lambda f, p: find_peak(match_template(f, p, pad_input=True)), "middle"),
        (lambda f, p: match_template(f, p).argmax(), "two numbers"),
        (lambda f, p: find_peak(match_template(f, p)).astype(float), "correct"),
        (match_by_corrcoef, "correct"),
    ],
}
