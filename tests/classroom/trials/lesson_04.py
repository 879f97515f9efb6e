"""The edits and exercise answers that the tests try on lesson 4."""

import numpy as np

EDITS = [
    {
        "components=10": "components=20",
        "bandwidth = 0.8": "bandwidth = 0.3",
        "factor=4": "factor=3",
    },
    {"components=10": "components=1", "noise=5 / 255": "noise=0", "scenes[-1]": "scenes[2]"},
]


def make_ramp(size, fade):
    return np.interp(range(size), [0, fade, size - 1 - fade, size - 1], [0, 1, 1, 0])


def evaluate_kernels(nose, noses, variance):
    return np.exp(-np.sum((noses - nose) ** 2, axis=1) / (2 * variance))


def search_all_layouts(root, leaves, edges):
    a, b, c = edges + leaves[:, None]
    cost = (root[:, None] + a)[:, :, None, None] + b[:, None, :, None] + c[:, None, None]
    return np.unravel_index(cost.argmin(), cost.shape)


def choose_nose_first(root, leaves, edges):
    return [root.argmin(), *(leaves + edges[:, root.argmin()]).argmin(axis=1)]


def search_noses_as_floats(root, leaves, edges):
    best = min(range(len(root)), key=lambda q: root[q] + (leaves + edges[:, q]).min(axis=1).sum())
    return np.r_[float(best), (leaves + edges[:, best]).argmin(axis=1)]


ANSWERS = {
    "redraw_part": [
        (lambda patch, mean, basis: basis @ patch @ basis + mean, "Subtract"),
        (lambda patch, mean, basis: basis @ (patch - mean), "coefficients"),
        (lambda patch, mean, basis: basis @ (patch - mean) @ basis, "Add the mean back"),
        (lambda p, m, basis: m + np.linalg.lstsq(basis.T, p - m)[0] @ basis, "correct"),
        (lambda p, m, basis: list(sum((row @ (p - m) * row for row in basis), m)), "correct"),
    ],
    "feather": [
        (lambda size, fade: np.ones(size), "still makes an edge"),
        (lambda size, fade: np.hanning(size), "must be 1"),
        (lambda size, fade: np.minimum(np.arange(size) / fade, 1), "both ends"),
        (lambda size, fade: np.linspace(0, 1, fade), "one weight for each"),
        (lambda size, fade: list(make_ramp(size, fade)), "correct"),
        (
            lambda size, fade: 3 * make_ramp(size, fade) ** 2 - 2 * make_ramp(size, fade) ** 3,
            "correct",
        ),
    ],
    "guess_mouth": [
        (lambda a, n, m, b: m[np.linalg.norm(n - a, axis=1).argmin()], "nearest"),
        (lambda a, n, m, b: evaluate_kernels(a, n, b**2) @ m, "Divide by the sum"),
        (lambda a, n, m, b: np.average(m, 0, evaluate_kernels(a, n, b)), "square it"),
        (lambda a, n, m, b: m.mean(axis=0), "plain mean"),
        (lambda a, n, m, b: np.average(m, 0, evaluate_kernels(a, n, b**2)).tolist(), "correct"),
        (
            lambda a, n, m, b: np.average(m, 0, np.exp((n @ a - np.vecdot(n, n) / 2) / b**2)),
            "correct",
        ),
    ],
    "best_layout": [
        (lambda root, leaves, edges: [root.argmin(), *leaves.argmin(1)], "alone"),
        (choose_nose_first, "leaves' messages"),
        (
            lambda root, leaves, edges: search_all_layouts(root, leaves, edges.mT),
            "nose's location first",
        ),
        (lambda root, leaves, edges: search_all_layouts(0 * root, leaves, edges), "own cost"),
        (search_all_layouts, "correct"),
        (search_noses_as_floats, "correct"),
    ],
}
