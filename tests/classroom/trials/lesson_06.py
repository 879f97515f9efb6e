"""The edits and exercise answers that the tests try on lesson 6."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

EDITS = [
    {
        "penalty=0.3": "penalty=30",
        "cluster_count=256": "cluster_count=10",
        "stage_count=3": "stage_count=1",
        '"fast", effort=0.25': '"fast", stages=2, effort=0.05',
        'blur="gaussian")': 'blur="fei")',
    }
]


def project_by_least_squares(image, rows, columns):
    camera = np.kron(rows, columns)
    return image - np.linalg.lstsq(camera, camera @ image.ravel())[0].reshape(image.shape)


def project_by_svd(image, rows, columns):
    down, across = (np.linalg.svd(matrix, full_matrices=False).Vh for matrix in (rows, columns))
    return image - down.T @ down @ image @ across.T @ across


def fit_ridge(x, y, penalty):
    stacked = np.vstack([x, penalty**0.5 * np.eye(x.shape[1])])
    return np.linalg.lstsq(stacked, np.pad(y, [(0, x.shape[1]), (0, 0)]))[0]


def validate_by_row(x, y, people, penalty):
    maps = [fit_ridge(x[people != person], y[people != person], penalty) for person in people]
    return [target - row @ fitted for row, target, fitted in zip(x, y, maps, strict=True)]


def validate_by_hat_matrix(x, y, people, penalty):
    rest = np.eye(len(x)) - x @ fit_ridge(x, np.eye(len(x)), penalty)
    return np.linalg.solve(rest * (people[:, None] == people), rest @ y)


ANSWERS = {
    "unseen_part": [
        (lambda h, a, b: h - project_by_least_squares(h, a, b), "does measure"),
        (lambda h, a, b: h - a.T @ a @ h @ b.T @ b, "pseudo-inverse"),
        (lambda h, a, b: h - np.linalg.pinv(a) @ a @ h, "both sides"),
        (project_by_least_squares, "correct"),
        (project_by_svd, "correct"),
    ],
    "nearest_centres": [
        (lambda k, c: cdist(k, c).argmin(0), "for each key"),
        (lambda k, c: (k @ c.T).argmax(1), "squared length"),
        (lambda k, c: ((c**2).sum(1) - k @ c.T).argmin(1), "twice"),
        (lambda k, c: cdist(k, c, "cityblock").argmin(1), "absolute"),
        (lambda k, c: cdist(k, c).argmin(1).astype(float), "correct"),
        (lambda k, c: KDTree(c).query(k, [1])[1], "correct"),
    ],
    "interval_scale": [
        (lambda e, g, c: np.quantile(e / g, c), "absolute"),
        (lambda e, g, c: np.quantile(abs(e), c), "its own guess"),
        (lambda e, g, c: np.percentile(abs(e) / g, c), "percentage"),
        (lambda e, g, c: np.quantile(abs(e) / g, 0.8), "cover 80%"),
        (lambda e, g, c: np.sort(abs(e) / g)[int(c * len(e))], "correct"),
        (lambda e, g, c: np.quantile(abs(e) / g, [c], method="lower"), "correct"),
    ],
    "errors_on_strangers": [
        (lambda x, y, people, penalty: y - x @ fit_ridge(x, y, penalty), "helped to fit"),
        (
            lambda x, y, people, penalty: validate_by_row(x, y, np.arange(len(x)), penalty),
            "one row",
        ),
        (lambda x, y, people, penalty: validate_by_row(x, y, people, 0), "penalty is missing"),
        (validate_by_row, "correct"),
        (validate_by_hat_matrix, "correct"),
    ],
}
