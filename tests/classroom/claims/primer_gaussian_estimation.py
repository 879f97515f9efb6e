"""The statements of the primer on Gaussian estimation, checked among its variables."""

import re
from itertools import product

import numpy as np

import facesr_lite as fsr
from facesr_lite.classroom import observe


def read_posterior(**values):
    """Return the mean and standard deviation in the product explorer's title, at `values`."""
    title = product_explorer.draw(**product_explorer.values | values).rows[0][0].title
    return tuple(map(float, re.findall(r"[\d.]+", title)[-2:]))


def read_kalman_marks(**values):
    """Return the Kalman explorer's band width, measurements, truth and mean, at `values`."""
    band, dots, truth, mean = (
        kalman_explorer.draw(**kalman_explorer.values | values).rows[0][0].marks
    )
    return band.half_width, dots.y, truth.y, mean.y


# Sections 1 and 2
columns = [100, 120, 140, 150, 160]
table = np.round([prior[columns], likelihood[columns], (prior * likelihood)[columns]], 3)
expected_table = [
    [1, 0.607, 0.135, 0.044, 0.011],
    [0, 0.011, 0.607, 1, 0.607],
    [0, 0.007, 0.082, 0.044, 0.007],
]
observe(np.allclose(table, expected_table), "section 1's table")
observe(np.allclose([new_mean, new_variance], [140, 80]), "the posterior has mean 140, variance 80")
observe(100 < read_posterior(noise=40)[0] < 120 < read_posterior()[0], "noise favours the prior")
widths = {read_posterior(measurement=value)[1] for value in (100, 150, 200)}
observe(len(widths) == 1 and max(widths) < 10, "the posterior's width is constant, and smallest")

# Sections 3 and 4
observe(np.allclose(K.ravel(), [0.8, 0.4]), "the two gains are 0.8 and 0.4")
observe(np.allclose(posterior_mean, [140, 120]), "pixel 2 moves to 120")
observe(DATASET != "orl" or D.shape == (256, 4096), "the table of shapes")
map_costs = -2 * np.log(prior * likelihood)
observe(np.allclose(map_costs[[100, 150, 140]], [25, 6.25, 5]), "the three MAP costs")
scores = {name: fsr.psnr(high.clip(0, 1), test.images).mean() for name, high in estimates.items()}
bicubic_score = scores.pop("bicubic")
observe(min(scores.values()) > bicubic_score + 1, "each prior has a higher mean than bicubic")
quiet_camera = fsr.Camera(camera.factor, noise=2 / 255)
quiet_lows = quiet_camera.capture(test.images, rng=0)
eigenface_score, quiet_bicubic_score = (
    fsr.psnr(method.fit(train, quiet_camera).upscale(quiet_lows), test.images).mean()
    for method in (fsr.upscaler("eigenface", components=20), fsr.upscaler("bicubic"))
)
observe(eigenface_score < quiet_bicubic_score, "with little noise a face prior can lose")

# Sections 5 and 6
rows = run_kalman_filter([130, 152] + [150] * 5, Q=20, R=100, mean=140, variance=80)
observe(np.array_equal(rows[:2].round(), [[135, 50], [142, 41]]), "section 5's table")
observe(round(rows[-1, 1]) == 36, "P settles near 36 within a few frames")
step_variances = kalman_explorer.controls["step_variance"].options
runs = [read_kalman_marks(step_variance=value) for value in step_variances]
squared_errors = np.array([(mean - truth) ** 2 for _, _, truth, mean in runs])
observe(squared_errors[:, :30].mean(axis=1).argmin() == 0, "Q = 0 is best before the change")
observe(squared_errors[0, -1] ** 0.5 > 3 * runs[0][0][-1], "it ends confident and wrong")
observe(np.allclose(runs[-1][3], runs[-1][1], atol=2), "a large Q copies the measurements")
observe(0 < squared_errors.mean(axis=1).argmin() < len(runs) - 1, "the best Q lies between")

for step_variance, noise in product((0, 10000), (2, 24)):
    half_width, readings, _, means = read_kalman_marks(step_variance=step_variance, noise=noise)
    extent = np.r_[readings, means - half_width, means + half_width]
    lower, upper = kalman_explorer.sheet.rows[0][0].ylim
    observe(lower < extent.min() and extent.max() < upper, "the curves stay within their chart")
