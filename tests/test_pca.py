import numpy as np
import pytest

from facesr_lite.pca import pca


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("shape", [(6, 20), (20, 6), (6, 6)])
def test_components_are_the_singular_vectors_whichever_side_is_longer(shape, centre):
    rows = np.random.default_rng(0).random(shape)
    actual = pca(rows, centre=centre)
    _, singular, right = np.linalg.svd(rows - centre * rows.mean(axis=0), full_matrices=False)
    rank = min(shape[0] - centre, shape[1])
    assert np.allclose(actual.variances, singular[:rank] ** 2 / len(rows))
    assert np.allclose(abs(actual.basis @ right[:rank].T), np.eye(rank))
    assert np.allclose(actual.mean + actual.coefficients @ actual.basis, rows)
    assert np.allclose(actual.project(rows), actual.coefficients)


def test_signs_do_not_depend_on_which_matrix_was_decomposed():
    rows = np.random.default_rng(0).random((6, 9))
    assert np.allclose(pca(rows, 3).basis, pca(np.vstack([rows, rows]), 3).basis)


def test_components_beyond_the_rank_are_zero():
    line = pca(np.outer([1, 2, 3], [1, 1, 0, 0]), 3)
    assert np.allclose(np.linalg.norm(line.basis, axis=1), [1, 0, 0])
    assert np.allclose(line.variances, [4 / 3, 0, 0])
    assert line.coefficients.shape == (3, 3)
    assert pca(np.full((5, 4), 0.3)).basis.shape == (0, 4)
