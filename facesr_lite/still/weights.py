"""Equation 4 for patches, where there are many more examples than pixels."""

import numpy as np

from ..arrays import Array


def solve_sum_to_one_weights(differences: Array, penalty: Array) -> Array:
    """Minimise ``|differences @ c|^2 + sum(penalty * c^2)`` over weights c that sum to one.

    ``differences`` is ``(..., pixels, M)``: each example minus the target. ``penalty`` is
    ``(..., M)`` and positive; infinity excludes an example.

    Equation 4 inverts the M x M matrix Z'Z + P, where Z is ``differences`` and P the diagonal
    of penalties. By the Woodbury identity a pixels x pixels system gives the same weights, and for
    a 3 x 3 patch that is 9 x 9 however many faces there are. Lesson 3 derives it.

    References
    ----------
    Roweis and Saul (2000). Nonlinear dimensionality reduction by locally linear embedding.
    """
    inverse = 1 / penalty[..., None, :]
    scaled = differences * inverse
    system = scaled @ differences.mT + np.eye(differences.shape[-2])
    dual = np.linalg.solve(system, differences @ inverse.mT)
    weights = (inverse - dual.mT.astype(scaled.dtype) @ scaled)[..., 0, :]
    return weights / weights.sum(axis=-1, keepdims=True)
