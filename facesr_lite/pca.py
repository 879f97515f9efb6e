"""Principal component analysis (PCA): the few directions along which a set of vectors varies most.

Eigenfaces, the eigen-images of the face parts and the features of patches all come from `pca`.
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Array

# An eigenvalue below this fraction of the rows' sum of squares is rounding error. The value is a
# few hundred times float64's precision.
RANK_TOLERANCE = 1e-13


@dataclass(frozen=True)
class PCA:
    """M rows of D numbers, as ``mean + coefficients @ basis``. The largest component is first."""

    mean: Array  # (D,)
    basis: Array  # (k, D): orthonormal rows
    variances: Array  # (k,): the mean square of each coefficient
    coefficients: Array  # (M, k): of the rows that were analysed

    def project(self, rows: Array) -> Array:
        """Return the ``(N, k)`` coefficients of ``(N, D)`` `rows`."""
        return (rows - self.mean) @ self.basis.T


def pca(rows: Array, components: int | None = None, *, centre: bool = True) -> PCA:
    """Return the principal components of ``(M, D)`` `rows`, in float64.

    By default there are as many as the rank of the rows. If more ``components`` are asked for than
    that, the rest are zero. Without ``centre``, the mean is taken to be zero.

    The D x D scatter matrix and the M x M Gram matrix have the same nonzero eigenvalues, so the
    smaller one is decomposed. Turk and Pentland (1991) computed eigenfaces in this way.

    >>> pca(np.array([[0, 1], [2, 1], [4, 1]])).coefficients.round(6).tolist()
    [[-2.0], [0.0], [2.0]]
    """
    rows = np.asarray(rows, float)
    row_count, dimension = rows.shape
    mean = rows.mean(axis=0) if centre else np.zeros(dimension)
    centred = rows - mean
    use_gram = row_count <= dimension
    values, vectors = np.linalg.eigh(centred @ centred.T if use_gram else centred.T @ centred)
    kept = np.flatnonzero(values > RANK_TOLERANCE * np.vdot(rows, rows))[::-1][:components]
    values = values[kept]
    vectors = vectors[:, kept]
    if use_gram:
        basis = (vectors / np.sqrt(values)).T @ centred
        coefficients = vectors * np.sqrt(values)
    else:
        basis = vectors.T
        coefficients = centred @ vectors
    # An eigenvector's sign is arbitrary. This rule gives the same one on every machine.
    signs = np.where(basis @ np.linspace(1, 2, dimension) < 0, -1, 1)
    padding = (0, (components or len(kept)) - len(kept))
    return PCA(
        mean,
        np.pad(basis * signs[:, None], [padding, (0, 0)]),
        np.pad(values / row_count, padding),
        np.pad(coefficients * signs, [(0, 0), padding]),
    )
