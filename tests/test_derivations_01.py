"""Lesson 1's worked examples, folded derivations and quoted figures, checked with numbers."""

import numpy as np
import pytest
from scipy import optimize

import facesr_lite as fsr
from notebooks.support.lesson_01.diagrams import EXAMPLE_FACES, EXAMPLE_INPUT

EXAMPLE_HR_FACES = np.array([[40, 0, 110, 70], [80, 120, 10, 50], [83, 43, 44, 84]])
LOW_FACES = np.random.default_rng(0).random((9, 12))
LOW = np.random.default_rng(1).random(12)


def optimise_weights(penalty):
    """Return the optimal weights for `penalty`, from a general optimiser instead of the algebra."""

    def compute_cost(c):
        return np.sum((LOW - c @ LOW_FACES) ** 2) + penalty * c @ c

    sum_to_one = {"type": "eq", "fun": lambda c: c.sum() - 1}
    return optimize.minimize(compute_cost, np.full(9, 1 / 9), constraints=sum_to_one, tol=1e-14).x


def compute_components(faces, low):
    """Return U, the singular values, the eigenfaces and the coefficients of `low`."""
    mean = faces.mean(axis=0)
    U, singular_values, eigenfaces = np.linalg.svd(faces - mean, full_matrices=False)
    return U, singular_values, eigenfaces, eigenfaces @ (low - mean)


@pytest.mark.parametrize(
    ("weights", "expected_low", "expected_high"),
    [
        ((0.75, 0.25, 0), (40, 75), (50, 30, 85, 65)),
        ((-1.75, -2.25, 5), EXAMPLE_INPUT, (165, -55, 5, 185)),
    ],
)
def test_the_example_sums(weights, expected_low, expected_high):
    assert EXAMPLE_HR_FACES.reshape(3, 2, 2).mean(axis=2) == pytest.approx(EXAMPLE_FACES)
    assert sum(weights) == 1
    assert weights @ EXAMPLE_FACES == pytest.approx(expected_low)
    assert weights @ EXAMPLE_HR_FACES == pytest.approx(expected_high)


def test_the_example_of_equation_4():
    differences = EXAMPLE_FACES[:2] - EXAMPLE_INPUT
    dot_products = differences @ differences.T
    assert differences.tolist() == [[-35, -5], [45, -65]]
    assert dot_products.tolist() == [[1250, -1250], [-1250, 6250]]
    assert np.linalg.solve(dot_products, [1, 1]) == pytest.approx([0.0012, 0.0004])


def test_the_example_components():
    U, singular_values, eigenfaces, coefficients = compute_components(EXAMPLE_FACES, EXAMPLE_INPUT)
    distances = (np.array([EXAMPLE_INPUT, EXAMPLE_FACES[2]]) - EXAMPLE_FACES[0]) @ eigenfaces[1]
    assert abs(distances) == pytest.approx([25, 5])
    assert singular_values == pytest.approx([71, 4.1], rel=0.005)
    assert abs(coefficients) == pytest.approx([25, 23], abs=0.5)
    assert np.outer(U[:, 0], eigenfaces[0]) == pytest.approx(
        np.outer([1, -1, 0], [-0.8, 0.6]) / np.sqrt(2)
    )
    weights = 1 / 3 + U[:, 0] * coefficients[0] / singular_values[0]
    assert weights == pytest.approx([0.58, 0.08, 0.33], abs=0.005)
    assert weights @ EXAMPLE_HR_FACES == pytest.approx([58, 24, 80, 73], abs=0.5)


def test_equation_4_minimises_equation_3():
    differences = LOW_FACES - LOW
    c = np.linalg.solve(differences @ differences.T, np.ones(9))
    assert c / c.sum() == pytest.approx(optimise_weights(0), abs=1e-4)


def test_a_tiny_diagonal_selects_the_smallest_exact_weights():
    differences = (LOW_FACES - LOW)[:, :4]
    c = np.linalg.solve(differences @ differences.T + 1e-9 * np.eye(9), np.ones(9))
    expected = np.linalg.pinv(np.vstack([differences.T, np.ones(9)])) @ [0, 0, 0, 0, 1]
    assert c / c.sum() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("k", [0, 3, 8])
def test_k_components_give_the_projection_and_the_stated_sum_of_squares(k):
    U, singular_values, eigenfaces, coefficients = compute_components(LOW_FACES, LOW)
    ratios = coefficients[:k] / singular_values[:k]
    c = 1 / 9 + U[:, :k] @ ratios
    assert c.sum() == pytest.approx(1)
    assert c @ LOW_FACES == pytest.approx(LOW_FACES.mean(0) + coefficients[:k] @ eigenfaces[:k])
    assert c @ c == pytest.approx(1 / 9 + ratios @ ratios)


@pytest.mark.parametrize("penalty", [1e-9, 0.3])
def test_ridge_regression_weakens_each_component(penalty):
    U, singular_values, _, coefficients = compute_components(LOW_FACES, LOW)
    c = 1 / 9 + U @ (singular_values / (singular_values**2 + penalty) * coefficients)
    assert c == pytest.approx(optimise_weights(penalty), abs=1e-4)


def test_on_fei_the_oracle_beats_bicubic(load):
    train, test = load("fei").split(0)
    oracle = fsr.upscaler("global").fit(train, fsr.Camera(1)).upscale(test.images)
    camera = fsr.Camera(4, blur="fei")
    bicubic = camera.enlarge(camera.capture(test.images))
    scores = [fsr.psnr(image, test.images).mean() for image in (oracle, bicubic)]
    assert scores == pytest.approx([29.70, 27.50], abs=0.005)
