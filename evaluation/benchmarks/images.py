"""The single-image methods at factor 4: the time to fit, and the time to enlarge one face."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.experiments.cases import Row
from facesr_lite.patches import compute_patch_corners

from .timing import time_call

# By data set. `fast` is omitted on London, where fitting it would add over a minute to the run.
METHODS = {
    "orl": ("bicubic", "eigenface", "patch", "patch, loop", "patch+residual-3", "fast"),
    "london": ("bicubic", "eigenface", "patch", "patch, loop", "patch+residual-3"),
    "fei": ("fast", "lcr, loop"),
}
LOOP_OPTIONS: dict[str, Row] = {
    "patch, loop": {"radius": 4, "locality": 0.05, "regularisation": 1e-5},
    "lcr, loop": {"radius": 0, "locality": 0.04, "regularisation": 1e-6},
}


def run_benchmarks() -> Iterator[Row]:
    """Yield a row for each data set and method in `METHODS`."""
    for dataset, methods in METHODS.items():
        train, test = fsr.load_faces(dataset).split(0)
        camera = fsr.Camera(4, blur="fei" if dataset == "fei" else "bicubic")
        low = camera.capture(test.images[0])
        for method in methods:
            row: Row = {"data": dataset, "method": method}
            if method in LOOP_OPTIONS:
                pairs = camera.capture(train.images), train.images
                upscale = partial(upscale_patches_in_loop, low, *pairs, **LOOP_OPTIONS[method])
            else:
                model = fsr.upscaler(method)
                row["fit, s"] = time_call(partial(model.fit, train, camera), 1)
                upscale = partial(model.upscale, low)
            yield row | {"upscale, s": time_call(upscale, 7)}


def upscale_patches_in_loop(
    low: Array, lows: Array, highs: Array, *, radius: int, locality: float, regularisation: float
) -> Array:
    """Enlarge `low` as `patch` does, with OpenCV's template matching and one M x M solve a patch.

    `lows` and `highs` are the M training pairs. A search `radius` of 0 gives `lcr`.
    """
    m, face_count = highs.shape[1] // lows.shape[1], len(lows)
    total, coverage = np.zeros((2, *highs.shape[1:]))
    for row, column in compute_patch_corners(low.shape, 3, 2):
        patch = low[row : row + 3, column : column + 3]
        region = np.s_[..., row * m : (row + 3) * m, column * m : (column + 3) * m]
        low_patches = lows[:, row : row + 3, column : column + 3].astype(float)
        high_patches = highs[region].copy()
        top, left = max(row - radius, 0), max(column - radius, 0)
        windows = lows[:, top : row + radius + 3, left : column + radius + 3]
        for index, window in enumerate(windows if radius else ()):
            x, y = cv2.minMaxLoc(cv2.matchTemplate(window, patch, cv2.TM_SQDIFF))[2]
            low_patches[index] = window[y : y + 3, x : x + 3]
            x, y = (left + x) * m, (top + y) * m
            high_patches[index] = highs[index, y : y + 3 * m, x : x + 3 * m]
        differences = (low_patches - patch).reshape(face_count, -1)
        gram = differences @ differences.T
        penalty = locality * gram.diagonal() + regularisation * gram.trace()
        gram[np.diag_indices(face_count)] += penalty
        weights = np.linalg.solve(gram, np.ones(face_count))
        total[region] += np.tensordot((weights / weights.sum()).astype(np.float32), high_patches, 1)
        coverage[region] += 1
    return (total / coverage).clip(0, 1)
