"""The exercise checkers of lesson 3, alignment-free patches."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from facesr_lite.arrays import Array, Shape
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, as_indices, expect_close


@register_checker
def check_patch_starts(answer: Answer) -> None:
    """Check that `answer` covers a row with the fewest patches that overlap enough."""
    for length, size, overlap in ((9, 3, 1), (10, 3, 1), (11, 4, 0), (5, 5, 2), (12, 5, 3)):
        starts = np.sort(as_indices(answer(length, size, overlap)))
        example = [*range(0, length - size, size - overlap), length - size]
        expected = f"{example}, or any valid list of that length"
        if starts.size == 0 or starts[0] > 0 or starts[-1] + size < length:
            raise IncorrectAnswerError("Pixels at an end are in no patch.", expected)
        if starts[0] < 0 or starts[-1] + size > length:
            raise IncorrectAnswerError("A patch extends outside the image.", expected)
        if (np.diff(starts) > size - overlap).any():
            raise IncorrectAnswerError("Some neighbours overlap too little.", expected)
        if (np.diff(starts) == 0).any():
            raise IncorrectAnswerError("One patch is listed twice.", expected)
        if len(starts) > len(example):
            raise IncorrectAnswerError("Use fewer patches: the step is size - overlap.", expected)


@register_checker
def check_ssd_map(answer: Answer) -> None:
    """Check `answer` against the sum of squared differences at every position."""
    small = np.array([[1.0, 2, 0, 3], [4, 0, 1, 1], [2, 2, 5, 0]]), np.array([[2.0, 0], [0, 1]])
    rng = np.random.default_rng(0)
    for image, patch in (small, (rng.random((7, 9)), rng.random((3, 3)))):
        windows = sliding_window_view(image, patch.shape)
        flipped = patch[::-1, ::-1]
        differences = windows - patch
        ssd = _sum_2d(differences**2)
        mistakes = {
            "Rows and columns are swapped: index the result as [row, column].": ssd.T,
            "The patch is flipped: correlate, do not convolve.": _sum_2d((windows - flipped) ** 2),
            "The patch's own sum of squares is missing.": ssd - np.sum(patch**2),
            "Sum the squared differences; do not average them.": ssd / patch.size,
            "Leave out the square root.": np.sqrt(ssd),
            "Square the differences before you sum them.": _sum_2d(differences),
            "Square each difference, not their sum.": _sum_2d(differences) ** 2,
            "Those are absolute differences. Square them.": _sum_2d(np.abs(differences)),
            "Subtract first, and then square.": _sum_2d(windows**2 - patch**2),
            "Sum over the last two axes, which run across a patch.": np.sum(differences**2, (0, 1)),
            "The last row and column of positions are missing.": ssd[:-1, :-1],
        }
        hint = "Entry [0, 0] compares the patch with the image's top-left corner."
        expect_close(answer(image, patch), ssd, mistakes, hint=hint)


def _sum_2d(windows: Array) -> Array:
    """Return the sum over each of the (rows, columns, h, w) `windows`."""
    return windows.sum(axis=(2, 3))


@register_checker
def check_windowed_blend(answer: Answer) -> None:
    """Check `answer` against the window-weighted average of overlapping patches."""
    rng = np.random.default_rng(0)
    side_by_side = np.array([[0, 0], [0, 1]]), (2, 3), np.array([[1.0, 3], [2, 4]])
    staggered = np.array([[0, 0], [0, 2], [1, 0], [1, 2]]), (4, 5), rng.uniform(0.2, 1, (3, 3))
    for corners, shape, window in (side_by_side, staggered):
        patches = rng.integers(1, 10, (len(corners), *window.shape)).astype(float)
        total, weighted, count, weight = (
            _accumulate(pieces, corners, shape)
            for pieces in (patches, patches * window, patches**0, patches**0 * window)
        )
        mistakes = {
            "Divide by the total weight that each pixel received.": weighted,
            "Divide by the sum of the weights, not the number of patches.": weighted / count,
            "Do not clip: the patches may have values outside [0, 1].": (weighted / weight).clip(
                0, 1
            ),
            "The window is not used.": total / count,
            "Multiply each patch by the window, too.": total / weight,
        }
        hint = "Add (+=) window * patch at each corner, and divide by the sum of the windows there."
        actual = answer(patches, corners, shape, window)
        expect_close(actual, weighted / weight, mistakes, hint=hint)


def _accumulate(patches: Array, corners: Array, shape: Shape) -> Array:
    """Return an image of `shape` that is the sum of `patches`, each at its one of `corners`."""
    total = np.zeros(shape)
    for (row, column), patch in zip(corners, patches, strict=True):
        total[row : row + len(patch), column : column + len(patch)] += patch
    return total
