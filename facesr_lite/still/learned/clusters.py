"""Piecewise linear regression: k-means clusters of patches, with a ridge regression in each.

No single matrix predicts the error of every patch, but among similar patches one nearly does.
A+ groups patches by a dictionary, and RAISR by their gradients.

References
----------
Timofte, De Smet and Van Gool (2014). A+: adjusted anchored neighborhood regression for fast
super-resolution.
Romano, Isidoro and Milanfar (2016). RAISR: rapid and accurate image super resolution.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array

BLOCK_ROWS = 256  # a block of this many rows stays in the processor's cache
RIDGE = 0.3  # the default penalty of `ClusterRegression.solve`; tuned
K_MEANS_SAMPLE = 40  # patches for each cluster; small for speed
K_MEANS_ITERATIONS = 4  # few for speed


def nearest(descriptors: Array, centres: Array) -> Array:
    """Assign each descriptor to its nearest centre.

    The nearest centre c to z maximises ``z.c - c.c / 2``, which is one matrix product.

    Parameters
    ----------
    descriptors : (P, D) ndarray
        The vectors. If they lack the last coordinates, those of `centres` are ignored.
    centres : (C, D) ndarray
        The centres of the clusters.

    Returns
    -------
    (P,) int ndarray
        The index of the nearest centre.
    """
    centres = centres[:, : descriptors.shape[1]]
    scorer = np.vstack([centres.T, -0.5 * np.einsum("ck,ck->c", centres, centres)])
    rows = np.hstack([descriptors, np.ones_like(descriptors[:, :1])])
    blocks = range(0, len(rows), BLOCK_ROWS)
    return np.concatenate([(rows[n : n + BLOCK_ROWS] @ scorer).argmax(axis=1) for n in blocks])


def fit_k_means(descriptors: Array, contrast: Array, count: int, rng: np.random.Generator) -> Array:
    """Return `count` centres. Patches are sampled by `contrast`, because errors grow with it."""
    weights = contrast.ravel().astype(float)
    sample = descriptors[
        rng.choice(len(weights), K_MEANS_SAMPLE * count, p=weights / weights.sum())
    ]
    centres = sample[:count]
    for _ in range(K_MEANS_ITERATIONS):
        clusters = nearest(sample, centres)
        totals = np.column_stack([np.bincount(clusters, column, count) for column in sample.T])
        sizes = np.bincount(clusters, minlength=count)[:, None]
        centres = ((totals + centres) / (sizes + 1)).astype(np.float32)  # keeps an empty one
    return centres


def sort_by_cluster(clusters: Array, count: int) -> tuple[Array, Array]:
    """Return the indices that sort `clusters`, and the ``count + 1`` boundaries between them."""
    order = np.argsort(clusters.astype(np.uint16), kind="stable")
    return order, np.r_[0, np.cumsum(np.bincount(clusters, minlength=count))]


def moments(features: Array, targets: Array, clusters: Array, count: int) -> Array:
    """Compute the sufficient statistics of a linear regression in each cluster.

    The statistics of two sets of rows add up to those of their union.

    Parameters
    ----------
    features : (P, F) ndarray
        The inputs X, one in each row.
    targets : (P, T) ndarray
        The outputs Y.
    clusters : (P,) int ndarray
        The cluster of each row.
    count : int
        The number of clusters, C.

    Returns
    -------
    (C, F, F + T) ndarray
        ``XᵀX`` beside ``XᵀY`` for each cluster.
    """
    order, bounds = sort_by_cluster(clusters, count)

    def compute_for_cluster(members: Array) -> Array:
        x = features.take(members, axis=0)
        return np.hstack([x.T @ x, x.T @ targets.take(members, axis=0)])

    return np.array([compute_for_cluster(members) for members in np.split(order, bounds[1:-1])])


@dataclass(frozen=True)
class ClusterRegression:
    """A piecewise linear regression, with one linear map for each cluster.

    Parameters
    ----------
    centres : (C, D) ndarray
        The centres of the clusters.
    maps : (C, F, T) ndarray
        The maps from F features to T targets.
    """

    centres: Array
    maps: Array

    @classmethod
    def solve(cls, centres: Array, moments: Array, *, penalty: float = RIDGE) -> Self:
        """Fit ridge regressions that shrink each cluster's map towards the map of all the rows.

        Parameters
        ----------
        centres : (C, D) ndarray
            The centres of the clusters.
        moments : (C, F, F + T) ndarray
            The result of the function `moments`.
        penalty : float
            The strength of the shrinkage.

        Returns
        -------
        ClusterRegression
            The fitted model.
        """
        size = moments.shape[1]
        ridge = penalty * np.eye(size, dtype=np.float32)
        gram, cross = np.split(moments, [size], axis=-1)
        common = np.linalg.solve(gram.sum(axis=0) + ridge, cross.sum(axis=0))
        return cls(centres, np.linalg.solve(gram + ridge, cross + penalty * common))

    def predict(self, features: Array, clusters: Array) -> Array:
        """Multiply each row by the map of its cluster.

        Parameters
        ----------
        features : (P, F) ndarray
            The inputs X, one in each row.
        clusters : (P,) int ndarray
            The cluster of each row.

        Returns
        -------
        (P, T) ndarray
            The predicted targets.
        """
        blocks = (slice(n, n + BLOCK_ROWS) for n in range(0, len(clusters), BLOCK_ROWS))
        return np.concatenate([features[b, None] @ self.maps[clusters[b]] for b in blocks])[:, 0]
