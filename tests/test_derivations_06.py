"""The folded derivations of lesson 6, step by step, on random numbers."""

import numpy as np
import pytest
from scipy.optimize import minimize_scalar

import facesr_lite as fsr
from facesr_lite.still.learned import ClusterRegression, moments
from facesr_lite.still.learned.camera_mismatch import compute_best_share

CAMERA = fsr.Camera(4, blur="gaussian")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_projection_makes_a_right_angle(rng):
    truth, estimate = rng.random((2, 16, 12))
    rows, columns = (matrix.astype(float) for matrix in CAMERA.matrices(truth.shape))
    D = np.kron(rows, columns)
    pseudo_inverse = D.T @ np.linalg.inv(D @ D.T)
    assert np.allclose(pseudo_inverse, np.kron(np.linalg.pinv(rows), np.linalg.pinv(columns)))
    h, start = truth.ravel(), estimate.ravel()
    p = start + pseudo_inverse @ (D @ h - D @ start)
    assert np.allclose(p, CAMERA.project(estimate, CAMERA.reduce(truth)).ravel(), atol=1e-5)
    assert np.allclose(D @ p, D @ h)
    assert np.sum((h - start) ** 2) == pytest.approx(np.sum((h - p) ** 2 + (p - start) ** 2))


def test_a_clusters_prior_is_centred_on_the_common_map(rng):
    F, E = rng.normal(size=(2, 40, 3))
    clusters = np.arange(40) % 2

    def fit_ridge(F, E, centre):  # the penalty of 2, written as three more rows
        root = np.sqrt(2) * np.eye(3)
        return np.linalg.lstsq(np.vstack([F, root]), np.vstack([E, root @ centre]))[0]

    zero = np.zeros((3, 3))
    W = fit_ridge(F, E, zero)
    maps = ClusterRegression.solve(zero, moments(F, E, clusters, 3), penalty=2).maps
    assert np.allclose(maps[0], fit_ridge(F[::2], E[::2], W))
    assert np.allclose(maps[0], W + fit_ridge(F[::2], E[::2] - F[::2] @ W, zero))
    assert np.allclose(maps[2], W)  # the empty cluster


def test_the_best_share(orl):
    h = orl.images[0].astype(float)
    low = fsr.Camera(4, blur="box").reduce(h)
    bicubic = CAMERA.enlarge(low)
    d = CAMERA.project(bicubic, low) - bicubic

    def compute_error(alpha):
        return np.sum((h - bicubic - alpha * d) ** 2)

    best = compute_best_share(low, h, CAMERA)
    assert best == pytest.approx(minimize_scalar(compute_error).x, abs=1e-4)
    assert compute_error(0.7) == pytest.approx(
        compute_error(0) - 0.7 * (2 * best - 0.7) * np.sum(d**2)
    )
    assert compute_best_share(CAMERA.reduce(h), h, CAMERA) == pytest.approx(1, abs=1e-4)


def test_a_rank_gives_the_coverage_whatever_the_distribution(rng):
    scores = np.abs(rng.standard_cauchy((50_000, 20)))
    held_out, new = np.sort(scores[:, :19]), scores[:, 19]
    assert np.mean(new <= held_out[:, 18 - 1]) == pytest.approx(18 / (19 + 1), abs=0.005)


def test_the_worked_example_of_projection():
    camera = fsr.Camera(2, blur="box")
    estimate, truth = (np.tile(row, (2, 1)) / 255 for row in ([80, 100], [70, 130]))
    assert np.allclose(255 * camera.project(estimate, camera.reduce(truth)), [90, 110], atol=1e-3)
