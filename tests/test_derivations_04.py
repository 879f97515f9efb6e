"""Lesson 4's folded derivations, checked with numbers."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from facesr_lite.video.appearance import compute_negative_log_likelihood
from facesr_lite.video.parts import Part
from facesr_lite.video.smc import apply_kalman_update


def test_a_held_out_error_is_the_training_error_over_one_minus_the_leverage():
    rng = np.random.default_rng(0)
    count, k = 18, 10
    design = np.column_stack([np.ones(count), rng.normal(size=(count, k))])
    y = rng.normal(size=count)
    hat = design @ np.linalg.pinv(design)
    held_out = [
        y[i] - design[i] @ np.linalg.lstsq(np.delete(design, i, 0), np.delete(y, i))[0]
        for i in range(count)
    ]
    assert np.allclose(held_out, (y - hat @ y) / (1 - hat.diagonal()))
    assert hat.trace() == pytest.approx(k + 1)


@pytest.mark.parametrize(("count", "factor"), [(18, 6.6), (40, 1.9), (636, 1.04)])
def test_the_factor_turns_the_training_error_into_that_of_new_patches(count, factor):
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(600 // count + 1):
        basis = rng.normal(size=(10, 300))
        rows = rng.normal(size=(count + 200, 10)) @ basis + rng.normal(0, 0.3, (count + 200, 300))
        patches = rows.reshape(-1, 15, 20)
        part = Part.learn(patches[:count], 10)
        ratios.append(part.project(patches[count:])[1].mean() / 300 / part.training_error)
    assert part.residual_variance / part.training_error == pytest.approx(factor, rel=0.01)
    assert np.mean(ratios) == pytest.approx(factor, rel=0.2)


def test_the_full_cost_and_the_shrinkage_are_those_of_the_dense_gaussian():
    rng = np.random.default_rng(0)
    phi = np.linalg.qr(rng.normal(size=(12, 3)))[0]
    v = np.array([4.0, 1.0, 0.2])
    noise = 0.5
    covariance = phi * v @ phi.T + noise * np.eye(12)
    patches = rng.normal(size=(5, 12))  # less their mean
    z = patches @ phi
    outside = np.sum((patches - z @ phi.T) ** 2, axis=1)

    cost = np.sum(z**2 / (v + noise), axis=1) / 2 + outside / (2 * noise)
    assert np.ptp(cost + multivariate_normal(cov=covariance).logpdf(patches)) < 1e-9
    assert np.ptp(cost - compute_negative_log_likelihood(z, v, outside, noise)) < 1e-9
    conditional_mean = patches @ np.linalg.solve(covariance, phi * v)
    assert np.allclose(conditional_mean, v / (v + noise) * z)
    assert np.allclose(conditional_mean, apply_kalman_update(0, v, z, noise)[0])


def test_the_worked_example_of_the_two_costs():
    variances = np.array([900.0])
    part = Part(np.array([[100.0, 100]]), np.array([[0.6, 0.8]]), variances, 0, np.zeros((1, 1)))
    z, squared_residuals = part.project(np.array([[[110.0, 130]], [[140, 70]]]))
    assert np.allclose(z, [[30], [0]]) and np.allclose(squared_residuals, [10**2, 50**2])
    assert np.allclose(part.draw(z[0]), [[118, 124]])
    costs = compute_negative_log_likelihood(z, variances, squared_residuals, 100)
    assert costs[1] - costs[0] == pytest.approx(12.5 - 0.95)
    shrunk = [apply_kalman_update(0, 900, 30, noise)[0] for noise in (100, 900)]
    assert shrunk == pytest.approx([27, 15])
