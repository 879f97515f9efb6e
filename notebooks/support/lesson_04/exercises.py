"""The exercise checkers of lesson 4, the part-based model."""

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, as_indices, expect_close


@register_checker
def check_redraw_part(answer: Answer) -> None:
    """Check `answer` against the projection of a patch on an affine subspace."""
    rng = np.random.default_rng(0)
    patch, mean = rng.random((2, 5)).round(1)
    basis = np.linalg.qr(rng.random((5, 2)))[0].T
    projector = basis.T @ basis
    mistakes = {
        "Add the mean back at the end.": projector @ (patch - mean),
        "Subtract the mean before you project.": mean + projector @ patch,
        "The eigen-images describe differences from the mean: use it.": projector @ patch,
        "Those are the coefficients. Now draw the patch from them.": basis @ (patch - mean),
    }
    expect_close(answer(patch, mean, basis), mean + projector @ (patch - mean), mistakes)


@register_checker
def check_feather(answer: Answer) -> None:
    """Check that `answer` rises gradually to 1, symmetrically from both ends."""
    for size, fade in ((9, 3), (21, 5), (30, 3)):
        weights = np.asarray(answer(size, fade), dtype=float)
        depth = np.minimum(np.arange(size), np.arange(size)[::-1]) + 0.5
        example = f"for example {np.minimum(depth / fade, 1).round(2)}"
        if weights.shape != (size,):
            raise IncorrectAnswerError(f"Return one weight for each of the {size} pixels.", example)
        if not np.allclose(weights[fade:-fade], 1):
            raise IncorrectAnswerError("Weights must be 1, except `fade` at each end.", example)
        if not np.allclose(weights, weights[::-1]):
            raise IncorrectAnswerError("Fade both ends alike.", example)
        rises = np.diff(np.r_[0, weights[: fade + 1]])
        if rises.min() < -1e-9 or rises.max() > 2 / fade + 1e-9:
            message = "That still makes an edge: rise from 0 by at most 2 / fade a step."
            raise IncorrectAnswerError(message, example)


@register_checker
def check_guess_mouth(answer: Answer) -> str:
    """Check `answer` against kernel regression with a Gaussian kernel."""
    rng = np.random.default_rng(0)
    noses, mouths, nose = (rng.normal(size=shape).round(1) for shape in ((4, 2), (4, 3), 2))
    distances = np.sum((noses - nose) ** 2, axis=1)
    kernels = np.exp(-distances / (2 * 0.8**2))
    wide = np.exp(-distances / (2 * 0.8))
    narrow = kernels**2
    mistakes = {
        "Divide by the sum of the kernels.": kernels @ mouths,
        "That is the nearest example. Take a weighted mean of all.": mouths[distances.argmin()],
        "The bandwidth is a standard deviation: square it.": wide @ mouths / wide.sum(),
        "That is the plain mean. Weight each mouth by its nose's kernel.": mouths.mean(axis=0),
        "The exponent lacks its factor of one half.": narrow @ mouths / narrow.sum(),
    }
    expect_close(answer(nose, noses, mouths, 0.8), kernels @ mouths / kernels.sum(), mistakes)
    return "Statisticians call this kernel regression."


@register_checker
def check_best_layout(answer: Answer) -> None:
    """Check `answer` against min-sum message passing on a star-shaped tree."""

    def solve(root: Array, leaves: Array, edges: Array) -> list:
        totals = edges + leaves[:, None]
        nose = np.argmin(root + totals.min(axis=2).sum(axis=0))
        return [nose, *totals[:, nose].argmin(axis=1)]

    for seed, count in enumerate((4, 4, 4, 6, 6, 6, 6, 60)):
        rng = np.random.default_rng(seed)
        root = rng.random(count)
        leaves = rng.random((3, count))
        edges = 2 * rng.random((3, count, count))
        greedy = [root.argmin(), *(leaves + edges[:, root.argmin()]).argmin(axis=1)]
        mistakes = {
            "Each part chose alone: add the edges' costs.": [root.argmin(), *leaves.argmin(axis=1)],
            "The nose chose without the leaves' messages.": greedy,
            "These are costs: minimise them.": solve(-root, -leaves, -edges),
            "edges[i, q, p] has the nose's location first.": solve(root, leaves, edges.mT),
            "The nose's own cost is missing.": solve(0 * root, leaves, edges),
        }
        hint = "For each nose location, find each leaf's minimum cost, edge included."
        layout = as_indices(answer(root, leaves, edges))
        expect_close(layout, solve(root, leaves, edges), mistakes, hint=hint)
