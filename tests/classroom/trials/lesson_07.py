"""The edits and exercise answers that the tests try on lesson 7."""

import numpy as np

EDITS = [
    {
        "m = 4\ncamera": "m = 3\ncamera",
        "penalty = 100": "penalty = 10",
        "count = 2000": "count = 300",
        "size = 16": "size = 20",
        "neighbour_count = 160": "neighbour_count = 10",
        "counts = [1, 2, 4, 8, 16]": "counts = [1, 3]",
        "crf=23": "crf=40",
        "one_each()[:5]": "one_each()[:1]",
    }
]


def merge_by_slices(frames):
    m, _, h, w = frames.shape
    image = np.zeros((m * h, m * w))
    for i, j in np.ndindex(m, m):
        image[i::m, j::m] = frames[i, j]
    return image


def get_hr_shape(frames):
    return len(frames) * frames.shape[2], len(frames) * frames.shape[3]


def compute_update(mean, c, a, y, added):
    return c @ a.T @ np.linalg.solve(a @ c @ a.T + added, y - a @ mean)


def solve_by_precision(mean, c, a, y, noise):
    prior = np.linalg.inv(c)
    return np.linalg.solve(prior + a.T @ a / noise**2, prior @ mean + a.T @ y / noise**2)


def compute_median_difference(frames):
    return np.median(abs(np.diff(frames, axis=0)))


ANSWERS = {
    "interleave": [
        (lambda f: np.block([list(row) for row in f]), "side by side"),
        (lambda f: f.transpose(2, 1, 3, 0).reshape(get_hr_shape(f)), "swapped"),
        (lambda f: f.reshape(get_hr_shape(f)), "Reshaping alone"),
        (merge_by_slices, "correct"),
        (lambda f: np.einsum("ijyx->yixj", f).reshape(get_hr_shape(f)).tolist(), "correct"),
    ],
    "posterior_mean": [
        (
            lambda m, c, a, y, s: compute_update(m, c, a, y, s**2 * np.eye(len(y))),
            "Add the prior mean",
        ),
        (lambda m, c, a, y, s: m + compute_update(m, c, a, y, s * np.eye(len(y))), "square it"),
        (lambda m, c, a, y, s: m + compute_update(m, c, a, y, s**2), "identity matrix"),
        (solve_by_precision, "correct"),
        (
            lambda m, c, a, y, s: list(m + compute_update(m, c, a, y, np.diag([s**2] * len(y)))),
            "correct",
        ),
    ],
    "noise_of_clip": [
        (lambda f: f.std(), "scene"),
        (lambda f: np.diff(f, axis=0).std(), "divide by √2"),
        (lambda f: compute_median_difference(f) / 2**0.5, "not 1"),
        (compute_median_difference, "Two constants"),
        (lambda f: np.diff(f, axis=0).std() / 2**0.5, "hand"),
        (lambda f: (f[1] - f[0]).std() / 2**0.5, "hand"),
        (lambda f: np.median(f.std(axis=0)), "correct"),
        (lambda f: np.array([1.4826 * np.median(abs(f - np.median(f, axis=0)))]), "correct"),
    ],
    "worth_of_frames": [
        (lambda n, s, c: n * s**2 / (s**2 + c**2), "does not average out"),
        (lambda n, s, c: s**2 / n + c**2, "their variance"),
        (lambda n, s, c: s / (s / n + c), "square both"),
        (lambda n, s, c: 1 / (1 / n + (c / s) ** 2), "correct"),
        (lambda n, s, c: np.array([n * s**2 / (s**2 + n * c**2)]), "correct"),
    ],
}
