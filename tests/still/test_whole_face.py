import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

import facesr_lite as fsr
from facesr_lite.still import Eigenface, Global
from facesr_lite.still.weights import solve_sum_to_one_weights

CAMERA = fsr.Camera(4)


def solve_with_general_solver(quadratic):
    """Minimise c' Q c subject to sum(c) = 1, knowing nothing of equation 4."""
    count = len(quadratic)
    return minimize(
        lambda c: c @ quadratic @ c,
        np.full(count, 1 / count),
        jac=lambda c: 2 * quadratic @ c,
        constraints=LinearConstraint(np.ones(count), 1, 1),
        method="SLSQP",
        options={"ftol": 1e-14, "maxiter": 500},
    ).x


def test_whole_face_weights_match_a_general_solver(orl):
    train, low = orl[10::20], CAMERA.capture(orl.images[0])
    differences = (CAMERA.enlarge(CAMERA.capture(train.images)) - CAMERA.enlarge(low)).astype(float)
    differences = differences.reshape(len(train), -1)
    weights = Global().fit(train, CAMERA).weights(low)
    assert np.allclose(weights, solve_with_general_solver(differences @ differences.T), atol=1e-4)


def test_patch_weights_match_a_general_solver():
    rng = np.random.default_rng(0)
    differences, penalty = rng.standard_normal((9, 30)), rng.uniform(0.01, 1, 30)
    expected = solve_with_general_solver(differences.T @ differences + np.diag(penalty))
    assert np.allclose(solve_sum_to_one_weights(differences, penalty), expected, atol=1e-5)


def test_more_faces_than_pixels_fit_the_input_exactly(orl):
    camera = fsr.Camera(16)
    model, low = Global().fit(orl[10:], camera), camera.capture(orl.images[0])
    assert model.weights(low).sum() == pytest.approx(1)
    assert np.allclose(camera.reduce(model.estimate(low[None])), low, atol=1e-3)


def test_components_run_from_the_mean_face_to_the_global_method(orl):
    train, low = orl[10::10], CAMERA.capture(orl.images[0])
    none = Eigenface(components=0).fit(train, CAMERA).upscale(low)
    every = Eigenface(components=len(train) - 1, interpolate=True).fit(train, CAMERA).upscale(low)
    assert np.allclose(none, train.images.mean(axis=0), atol=1e-5)
    assert np.allclose(every, Global().fit(train, CAMERA).upscale(low), atol=1e-5)


def test_more_components_than_faces_names_the_fix(orl):
    with pytest.raises(ValueError, match="at most 19"):
        Eigenface(components=50).fit(orl[:20], CAMERA)
