"""Lesson 2's worked examples, and its proof that method 2 adds nothing, without regularisation."""

import numpy as np
import pytest
from scipy.linalg import null_space

RNG = np.random.default_rng(0)
HIGH = RNG.random((7, 40))  # the last face is the test face
LOW = HIGH @ RNG.random((40, 12))
M = 6


def fit_weights(target, examples):
    """Return the least-squares weights of `examples` for `target` that sum to one."""
    rest = np.linalg.lstsq((examples[1:] - examples[0]).T, target - examples[0])[0]
    return np.r_[1 - rest.sum(), rest]


def build_database(count):
    """Return the M training faces' LR and HR residuals, each fitted on the other `count - 1`."""
    combinations = np.eye(7)[:M]
    for index, row in enumerate(combinations):
        others = np.delete(np.arange(count), index)
        row[others] = -fit_weights(LOW[index], LOW[others])
    return combinations @ LOW, combinations @ HIGH


RESIDUAL = LOW[M] - fit_weights(LOW[M], LOW[:M]) @ LOW[:M]
OUTSIDE_V = null_space(LOW[1:M] - LOW[0])


def test_the_input_residual_is_orthogonal_to_v_and_the_stored_ones_lie_in_it():
    assert np.linalg.norm(RESIDUAL) > 0.01
    assert (LOW[1:M] - LOW[0]) @ RESIDUAL == pytest.approx(0, abs=1e-9)
    assert build_database(M)[0] @ OUTSIDE_V == pytest.approx(0, abs=1e-9)


def test_the_best_sum_of_residuals_is_zero_at_both_resolutions():
    low, high = build_database(M)
    c = fit_weights(RESIDUAL, low)
    assert c @ low == pytest.approx(0, abs=1e-9)
    assert c @ high == pytest.approx(0, abs=1e-9)


def test_the_leak_breaks_step_2():
    low, high = build_database(M + 1)
    assert np.abs(low @ OUTSIDE_V).max() > 0.01
    assert np.abs(fit_weights(RESIDUAL, low) @ high).max() > 0.01


def test_the_worked_example_of_a_correction():
    camera = np.kron(np.eye(2), [0.5, 0.5])
    truth = np.array([2, 6, 8, 4])
    estimate = np.array([3, 3, 7, 7])
    high_residuals = np.array([[0, 4, 1, -1], [-1, 1, 0, -4]])
    residual = camera @ (truth - estimate)
    low_residuals = high_residuals @ camera.T
    assert residual.tolist() == [1, -1]
    assert low_residuals.tolist() == [[2, 0], [0, -2]]
    corrected = estimate + fit_weights(residual, low_residuals) @ high_residuals
    assert corrected == pytest.approx([2.5, 5.5, 7.5, 4.5])


def test_the_worked_example_with_two_pixels():
    train = np.array([[1, 2], [5, 2]])
    low = np.array([2, 5])
    residual = low - fit_weights(low, train) @ train
    assert residual == pytest.approx([0, 3])
    assert fit_weights(residual, train - train[::-1]) == pytest.approx([0.5, 0.5])
    assert fit_weights(train[0], np.array([train[1], low])) == pytest.approx([1 / 3, 2 / 3])
