"""The PCA primer's worked example and folded derivation, checked with numbers."""

import numpy as np
import pytest

from facesr_lite.pca import pca

ROWS = np.random.default_rng(0).normal(size=(12, 5)) * [5, 4, 3, 2, 1]
CENTRED = ROWS - ROWS.mean(axis=0)


def test_the_table_of_the_worked_example():
    model = pca(np.array([[134, 138], [146, 122], [54, 78], [66, 62]]))
    assert model.mean == pytest.approx([100, 100])
    assert model.basis == pytest.approx(np.array([[0.8, 0.6], [-0.6, 0.8]]))
    expected = np.array([[50, 10], [50, -10], [-50, 10], [-50, -10]])
    assert model.coefficients == pytest.approx(expected)
    assert model.variances == pytest.approx([2500, 100])
    assert model.mean + 50 * model.basis[0] == pytest.approx([140, 130])


def test_the_svd_diagonalises_the_covariance_matrix():
    U, singular_values, components = np.linalg.svd(CENTRED, full_matrices=False)
    covariance = components.T * singular_values**2 / len(ROWS) @ components
    assert covariance == pytest.approx(np.cov(ROWS.T, bias=True))
    assert U * singular_values == pytest.approx(CENTRED @ components.T)


def test_no_direction_has_more_variance_than_the_first_component():
    directions = np.random.default_rng(1).normal(size=(5, 20_000))
    directions /= np.linalg.norm(directions, axis=0)
    assert 0.95 < (CENTRED @ directions).var(axis=0).max() / pca(ROWS).variances[0] <= 1


@pytest.mark.parametrize("k", [0, 2, 4])
def test_the_squared_error_is_the_variance_left_out(k):
    model = pca(ROWS)
    errors = CENTRED - model.coefficients[:, :k] @ model.basis[:k]
    assert np.sum(errors**2) / len(ROWS) == pytest.approx(model.variances[k:].sum())
