"""The edits and exercise answers that the tests try on lesson 1."""

import numpy as np

EDITS = [
    {
        "fold=4)  # every": "fold=1)  # every",
        "factor = figures.choose_factor(train)": "factor = 6",
        "noise=25 / 255": 'blur="box"',
        "tiny = 1e-6": "tiny = 1e-1",
        "k = min(20, face_count // 8)": "k = 0",
        "[4, 8, 12, 16]": "[3]",
    }
]


def project(target, first, second):
    return (first - second) @ (target - second)


def fit_line(target, first, second):
    return np.linalg.lstsq((first - second)[:, None], target - second)[0]


def fit_ridge(target, faces, added):
    weights = np.linalg.solve((faces - target) @ (faces - target).T + added, np.ones(len(faces)))
    return weights / weights.sum()


def fit_unnormalised(target, faces, penalty):
    gram = (faces - target) @ (faces - target).T + penalty * np.eye(len(faces))
    return np.linalg.solve(gram, np.ones(len(faces)))


def fit_by_lagrange(target, faces, penalty):
    ones = np.ones((len(faces), 1))
    system = np.block([[faces @ faces.T + penalty * np.eye(len(faces)), ones], [ones.T, 0]])
    return np.linalg.solve(system, [*(faces @ target), 1])[:-1]


ANSWERS = {
    "mix_faces": [
        (lambda c, faces: c[:, None, None] * faces, "sum over axis 0"),
        (lambda c, faces: np.mean(c[:, None, None] * faces, axis=0), "not the mean"),
        (lambda c, faces: c @ faces.reshape(len(c), -1), "Keep the shape"),
        (lambda c, faces: np.tensordot(abs(c), faces, 1), "Keep the signs"),
        (lambda c, faces: np.tensordot(c, faces, 1).clip(0, 1), "Do not clip"),
        (lambda c, faces: np.average(faces, axis=0, weights=c), "correct"),
        (lambda c, faces: np.einsum("i,ijk", c, faces).tolist(), "correct"),
    ],
    "fit_first_weight": [
        (lambda t, a, b: fit_line(t, b, a), "the second face"),
        (lambda t, a, b: project(t, a, b) / np.linalg.norm(a - b), "not the length"),
        (project, "squared length of first - second"),
        (lambda t, a, b: fit_line(t, a, b).clip(0, 1), "Do not clip"),
        (fit_line, "correct"),
        (lambda t, a, b: fit_by_lagrange(t, np.array([a, b]), 0)[0], "correct"),
    ],
    "ridge_weights": [
        (fit_unnormalised, "do not sum to one"),
        (lambda t, f, penalty: fit_ridge(t, f, penalty), "np.eye"),
        (lambda t, f, penalty: fit_ridge(0, f, penalty * np.eye(len(f))), "Subtract the target"),
        (fit_by_lagrange, "correct"),
        (lambda t, f, penalty: list(fit_ridge(t, f, np.diag([penalty] * len(f)))), "correct"),
    ],
}
