"""The worked examples of lesson 3, and its folded derivations on random numbers."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.linalg import inv
from scipy.linalg import null_space

from facesr_lite.still.weights import solve_sum_to_one_weights

RNG = np.random.default_rng(0)
Z = RNG.normal(size=(9, 30))
PENALTY = np.diag(RNG.uniform(0.1, 2, 30))
ONES = np.ones(30)


def test_the_penalty_adds_to_the_diagonal_of_s():
    unscaled = inv(Z.T @ Z + PENALTY) @ ONES
    # Independently: all weights that sum to one are 1/M + N y, and the cost is a sum of squares.
    free, root = null_space(ONES[None]), np.vstack([Z, np.sqrt(PENALTY)])
    best = ONES / 30 + free @ np.linalg.lstsq(root @ free, -root @ ONES / 30)[0]
    assert np.allclose(unscaled / unscaled.sum(), best)
    assert np.allclose(solve_sum_to_one_weights(Z, PENALTY.diagonal()), best)


def test_the_weights_are_the_mode_of_a_gaussian_posterior():
    # The prior has covariance 1 / penalty. We observe Z c = 0 with unit noise, and sum(c) = 1.
    observed, noise = np.vstack([Z, ONES]), np.diag([1.0] * 9 + [0])
    gain = inv(PENALTY) @ observed.T @ inv(observed @ inv(PENALTY) @ observed.T + noise)
    assert np.allclose(gain[:, -1], solve_sum_to_one_weights(Z, PENALTY.diagonal()))


def test_the_woodbury_identity():
    inverse = inv(PENALTY)
    small_matrix = np.eye(9) + Z @ inverse @ Z.T
    assert np.allclose((Z.T @ Z + PENALTY) @ inverse @ Z.T, Z.T @ small_matrix)
    assert np.allclose(
        inv(Z.T @ Z + PENALTY), inverse - inverse @ Z.T @ inv(small_matrix) @ Z @ inverse
    )


def test_the_worked_example_of_the_search():
    candidates = sliding_window_view([2, 2, 3, 8, 7, 7], 3)
    assert np.sum((candidates - [2, 8, 8]) ** 2, axis=1).tolist() == [61, 25, 2, 38]


def test_the_worked_example_of_the_penalty():
    low = np.array([4, 6, 8])
    high = np.array([[2, 6], [5, 7], [7, 9]])
    weights = np.array([[0.5, 0.5, 0], [0.75, 0, 0.25], [5.5, -9.5, 5]])
    assert weights.sum(axis=1).tolist() == [1, 1, 1]
    assert (weights @ low).tolist() == [5, 5, 5]
    assert (weights @ high).tolist() == [[3.5, 6.5], [3.25, 6.75], [-1.5, 11.5]]
    assert weights**2 @ (0.05 * (low - 5) ** 2) == pytest.approx([0.025, 0.056, 17.3], rel=0.005)
