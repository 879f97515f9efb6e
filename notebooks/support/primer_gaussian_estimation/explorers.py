"""The explorers of the primer on Gaussian estimation."""

from collections.abc import Callable

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    Band,
    Chart,
    Dots,
    Explorer,
    Line,
    Sheet,
    slider,
    steps,
)

PRIOR_MEAN = 100  # grey levels, as in the worked example
FRAME_COUNT = 60  # long enough for the gain to settle before and after the change of brightness


def make_product_explorer() -> Explorer:
    """Show a Gaussian prior, a Gaussian likelihood and their normalised product."""
    levels, spacing = np.linspace(-50, 300, 701, retstep=True)

    def normalise_curve(curve: Array) -> Array:
        return curve / (curve.sum() * spacing)

    def draw(measurement: int, noise: int, prior_deviation: int) -> Sheet:
        prior = np.exp(-(((levels - PRIOR_MEAN) / prior_deviation) ** 2) / 2)
        likelihood = np.exp(-(((levels - measurement) / noise) ** 2) / 2)
        posterior = normalise_curve(prior * likelihood)
        mean = np.average(levels, weights=posterior)
        deviation = np.sqrt(np.average((levels - mean) ** 2, weights=posterior))
        marks = [
            Band(levels, posterior / 2, half_width=posterior / 2, colour=GREEN),
            Line(levels, normalise_curve(prior), "prior", colour=BLUE, dashed=True),
            Line(levels, normalise_curve(likelihood), "likelihood", colour=ORANGE),
            Line(levels, posterior, "posterior: their product", colour=GREEN, width=3),
        ]
        title = (
            f"Prior {PRIOR_MEAN} ± {prior_deviation} and measurement {measurement} ± {noise} "
            f"give the posterior {mean:.0f} ± {deviation:.1f}"
        )
        labels = "the pixel's value h (grey levels)", "probability density"
        chart = Chart(marks, title, *labels, xlim=(0, 255), ylim=(0, 0.075), width=760)
        return Sheet([chart], height=320)

    return Explorer(
        draw,
        measurement=slider("measurement y", 40, 200, 150, step=5),
        noise=slider("noise (grey levels)", 8, 40, 10, step=2),
        prior_deviation=slider("prior's std. deviation", 8, 40, 20, step=2),
    )


def make_kalman_explorer(run_filter: Callable[..., Array]) -> Explorer:
    """Show the Kalman filter `run_filter` on a pixel that becomes brighter halfway through."""
    time = np.arange(FRAME_COUNT)
    truth = np.where(time < FRAME_COUNT // 2, 110.0, 170.0)
    unit_noise = np.random.default_rng(0).standard_normal(FRAME_COUNT)

    def draw(step_variance: int, noise: int) -> Sheet:
        measurements = truth + noise * unit_noise
        means, variances = run_filter(measurements, Q=step_variance, R=noise**2).T
        marks = [
            Band(
                time, means, "± 2 standard deviations", half_width=2 * variances**0.5, colour=BLUE
            ),
            Dots(time, measurements, "measurements", colour=GREY, size=5),
            Line(time, truth, "true value", colour=INK, dashed=True),
            Line(time, means, "the filter's mean", colour=BLUE),
        ]
        error = np.sqrt(np.mean((means - truth) ** 2))
        title = f"Q = {step_variance}, noise {noise}: the typical error is {error:.1f} grey levels"
        labels = "frame", "grey level"
        chart = Chart(marks, title, *labels, xlim=(-1, FRAME_COUNT), ylim=(0, 270), width=860)
        return Sheet([chart], height=340)

    return Explorer(
        draw,
        step_variance=steps("Q (variance of a step)", [0, 1, 3, 10, 30, 100, 300, 1000, 10000], 10),
        noise=slider("noise (grey levels)", 2, 24, 16, step=2),
    )
