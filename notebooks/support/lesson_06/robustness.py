"""Figures and explorers of lesson 6: camera mismatch and prediction intervals."""

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    ORANGE,
    SKY,
    Band,
    Chart,
    Explorer,
    Line,
    Picture,
    Sheet,
    choice,
    compare,
    make_comparison_row,
    slider,
    steps,
)
from facesr_lite.still import Fast
from facesr_lite.still.learned import jpeg

from ..panels import compute_gains


def plot_mismatch(model: Fast, real_camera: Camera, truth: Array) -> Sheet:
    """Plot the unguarded estimate by `model` of the face `truth`, as `real_camera` captures it."""
    low = real_camera.capture(truth)
    _, unguarded = model.estimate_with_guard(low)
    return compare(low, {"bicubic": model.camera.enlarge(low), "wrong camera": unguarded}, truth)


def make_mismatch_explorer(model: Fast, truth: Array) -> Explorer:
    """Show `model` with and without its guard, when `truth` is captured by another camera."""
    blurs = list(dict.fromkeys([model.camera.blur, "gaussian", "bicubic", "box"]))

    def draw(blur: str, noise: int, quality: int | str) -> Sheet:
        low = Camera(model.camera.factor, blur=blur, noise=noise / 255).capture(truth, rng=0)
        low = jpeg(low, quality) if isinstance(quality, int) else low
        guarded, unguarded = model.estimate_with_guard(low)
        estimates = {"bicubic": model.camera.enlarge(low), "unguarded": unguarded}
        estimates[f"guarded: share {model.share(low):.2f}"] = guarded
        compression = f"JPEG quality {quality}" if isinstance(quality, int) else quality
        title = f"Real blur: {blur}. Noise: {noise} grey levels. Compression: {compression}."
        return Sheet(make_comparison_row(low, estimates, truth), title=title, height=200)

    return Explorer(
        draw,
        blur=choice("real blur", blurs, "box"),
        noise=slider("noise (grey levels)", 0, 15, 0),
        quality=steps("JPEG quality", [30, 50, 75, 90, "no JPEG"], "no JPEG"),
    )


def compute_degradation_gains(model: Fast, test: Faces) -> pd.DataFrame:
    """Return the gains of `model` on `test`, with and without its guard, for each degradation."""
    clean = model.camera.capture(test.images)
    degraded = {"none": clean, "JPEG 50": np.array([jpeg(low, 50) for low in clean])}
    for noise in (4, 8):
        degraded[f"noise {noise}"] = Camera(1, noise=noise / 255).capture(clean, rng=0)
    estimates = {}
    for name, lows in degraded.items():
        guarded, unguarded = map(np.array, zip(*map(model.estimate_with_guard, lows), strict=True))
        bicubic = model.camera.enlarge(lows)
        estimates[name] = {"bicubic": bicubic, "unguarded": unguarded, "guarded": guarded}
    return compute_gains(estimates, test)


def make_interval_explorer(high: Array, half_width: Array, truth: Array) -> Explorer:
    """Show the predicted `half_width` and the real error of `high`, and both along one row."""
    height, width = truth.shape
    error = np.abs(high - truth)
    x = np.arange(width)

    def draw(row: int) -> Sheet:
        cursor = [Line([0, width - 1], [row, row], colour=SKY, width=1)]
        marks = [
            Band(x, 255 * high[row], colour=BLUE, half_width=255 * half_width[row]),
            Line(x, 255 * high[row], "estimate", colour=BLUE, width=1),
            Line(x, 255 * truth[row], "ground truth", colour=ORANGE, width=1.5),
        ]
        title = f"{np.mean(error[row] <= half_width[row]):.0%} of row {row} is inside the interval"
        chart = Chart(marks, title, "column", "grey level", ylim=(0, 270), width=360)
        predicted = Picture(half_width, "predicted\nhalf-width", cursor, heat=40 / 255)
        actual = Picture(error, "real absolute\nerror", cursor, heat=40 / 255)
        return Sheet([Picture(high, "estimate", cursor), predicted, actual, chart])

    return Explorer(draw, row=slider("row", 0, height - 1, round(0.55 * height)))
