"""The folded derivations of the primer on Gaussian estimation, checked with numbers."""

import numpy as np
import pytest
from scipy import optimize, stats

import facesr_lite as fsr
from facesr_lite.video.smc import apply_kalman_update
from notebooks.support.primer_gaussian_estimation import priors

CAMERA = fsr.Camera(2)
SHAPE = (6, 8)
D = np.kron(*CAMERA.matrices(SHAPE)).astype(float)
FACES = np.random.default_rng(0).random((9, *SHAPE))
MEAN = FACES.mean(axis=0).ravel()
H = FACES.reshape(9, -1) - MEAN
LOW = CAMERA.reduce(np.random.default_rng(1).random(SHAPE)).ravel()
SIGMA = 0.1


def compute_map_estimate(mean, covariance, sigma=SIGMA):
    system = D @ covariance @ D.T + sigma**2 * np.eye(len(D))
    return mean + covariance @ D.T @ np.linalg.solve(system, LOW - D @ mean)


def optimise_weights(penalty):
    """Return the optimal weights for `penalty`, from a general optimiser instead of the algebra."""

    def compute_cost(c):
        return np.sum((LOW - D @ (c @ (H + MEAN))) ** 2) + penalty * c @ c

    sum_to_one = {"type": "eq", "fun": lambda c: c.sum() - 1}
    return optimize.minimize(compute_cost, np.full(9, 1 / 9), constraints=sum_to_one, tol=1e-14).x


def test_the_kalman_update_is_the_prediction_times_the_likelihood():
    a, p, q, r, y = 0.4, 0.8, 0.3, 0.5, 1.7
    x, dx = np.linspace(-9, 9, 601, retstep=True)
    prediction = stats.norm.pdf(x[:, None], x, np.sqrt(q)) @ stats.norm.pdf(x, a, np.sqrt(p)) * dx
    joint = prediction * stats.norm.pdf(y, x, np.sqrt(r))
    mean = np.average(x, weights=joint)
    variance = np.average((x - mean) ** 2, weights=joint)

    assert variance == pytest.approx(1 / (1 / (p + q) + 1 / r))
    assert mean == pytest.approx(variance * (a / (p + q) + y / r))
    assert apply_kalman_update(a, p + q, y, r) == pytest.approx((mean, variance))  # with the gain
    assert joint.sum() * dx == pytest.approx(stats.norm.pdf(y - a, 0, np.sqrt(p + q + r)))


def test_gaussian_conditioning_is_the_joint_density_over_the_marginal():
    rng = np.random.default_rng(2)
    root = rng.normal(size=(5, 8))
    joint = root @ root.T
    mean, point = rng.normal(size=(2, 5))
    gain = joint[:3, 3:] @ np.linalg.inv(joint[3:, 3:])
    posterior = stats.multivariate_normal(
        mean[:3] + gain @ (point - mean)[3:], joint[:3, :3] - gain @ joint[3:, :3]
    )
    marginal = stats.multivariate_normal(mean[3:], joint[3:, 3:]).pdf(point[3:])
    ratio = stats.multivariate_normal(mean, joint).pdf(point) / marginal
    assert posterior.pdf(point[:3]) == pytest.approx(ratio)


def test_ridge_regression_is_the_map_estimate_under_the_training_covariance():
    penalty = 9 * SIGMA**2
    U, s, components = np.linalg.svd(H @ D.T, full_matrices=False)
    c = 1 / 9 + U @ (s / (s**2 + penalty) * (components @ (LOW - D @ MEAN)))
    assert c == pytest.approx(optimise_weights(penalty), abs=1e-4)
    assert c @ (H + MEAN) == pytest.approx(compute_map_estimate(MEAN, H.T @ H / 9))


def test_eigenfaces_are_the_map_estimate_under_a_truncated_covariance():
    kept = np.linalg.svd(H @ D.T).U[:, :3].T @ H
    model = fsr.upscaler("eigenface", components=3).fit(fsr.Faces(FACES), CAMERA)
    packaged = model.weights(LOW.reshape(3, 4)) @ (H + MEAN)
    assert packaged == pytest.approx(compute_map_estimate(MEAN, kept.T @ kept / 9, 1e-4), abs=1e-4)


def test_tikhonov_regularisation_is_the_map_estimate_under_the_smooth_covariance():
    pixels = np.eye(48).reshape(48, *SHAPE)
    gradient = np.hstack([np.diff(pixels, axis=axis).reshape(48, -1) for axis in (1, 2)]).T
    covariance = priors.apply_smooth_covariance(np.eye(48), FACES)
    centring = np.eye(48) - 1 / 48
    contrast = np.trace(centring @ covariance @ centring) / 47
    assert contrast == pytest.approx(FACES.var(axis=(1, 2)).mean())

    penalty = 47 / np.trace(gradient @ covariance @ gradient.T)
    system = np.vstack([D / SIGMA, np.sqrt(penalty) * gradient])
    minimum = np.linalg.lstsq(system, np.pad(LOW / SIGMA, (0, len(gradient))))[0]
    assert minimum == pytest.approx(compute_map_estimate(np.zeros(48), covariance), abs=1e-4)
