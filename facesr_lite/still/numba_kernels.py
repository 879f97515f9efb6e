"""The two inner loops of the patch method, which Numba compiles to machine code.

A face of 200 x 244 pixels needs five million comparisons of tiny patches. As NumPy calls they spend
most of their time writing and re-reading temporary arrays. Numba checks no index, so the callers
do. An index is made unsigned to promise that it is not negative, which lets the processor work
on many numbers at once.
"""

from collections.abc import Callable

import numpy as np
from numba import njit
from numpy import uint64

from ..arrays import Array


def compile_kernel(kernel: Callable[..., Array]) -> Callable[..., Array]:
    """Compile `kernel` with Numba, and cache it on disk if there is a writable directory."""
    try:
        return njit(kernel, cache=True, nogil=True)
    except RuntimeError:
        return njit(kernel, nogil=True)


@compile_kernel
def find_min_ssd_offsets(patches: Array, corners: Array, pixels: Array, radius: int) -> Array:
    """Return the ``(P, M)`` offsets of the best match for each patch in each image.

    A tie goes to the first in reading order. `pixels` is ``(height, width, M)``, so that one row
    of candidates from all M images is contiguous in memory.
    """
    height, width, count = pixels.shape
    size = patches.shape[-1]
    lines = pixels.reshape(height, width * count)
    offsets = np.zeros((len(corners), count), np.int32)
    min_ssd = np.empty(count, np.float32)
    ssd = np.empty(width * count, np.float32)
    for p in range(len(corners)):
        row, column = corners[p, 0], corners[p, 1]
        left, right = max(column - radius, 0), min(column + radius, width - size) + 1
        min_ssd[:] = np.inf
        candidates = uint64((right - left) * count)
        for y in range(max(row - radius, 0), min(row + radius, height - size) + 1):
            ssd[:candidates] = 0
            for i in range(size):
                for j in range(size):
                    value = patches[p, i, j]
                    start = uint64((left + j) * count)
                    for n in range(candidates):
                        difference = lines[uint64(y + i), start + n] - value
                        ssd[n] += difference * difference
            for x in range(left, right):
                offset = np.int32(y * width + x)
                start = uint64((x - left) * count)
                for m in range(uint64(count)):
                    better = np.int32(ssd[start + m] < min_ssd[m])  # a sum is quicker than an `if`
                    offsets[p, m] += better * (offset - offsets[p, m])
                    min_ssd[m] = min(min_ssd[m], ssd[start + m])
    return offsets


@compile_kernel
def sum_weighted_blocks(weights: Array, offsets: Array, blocks: Array, size: int) -> Array:
    """Return, for each patch, the weighted sum of the `blocks` at its `offsets` (equation 5).

    `blocks` is ``(M, height, width, B)``: the B HR pixels behind each LR one. The result is
    ``(P, size, size * B)``. Images are the outer loop, so each is fetched from memory only once.
    """
    count, _, width, block = blocks.shape
    sums = np.zeros((len(offsets), size, size * block), np.float32)
    for m in range(count):
        image = blocks[m].ravel().copy()  # reading in order fills the processor's cache soonest
        for p in range(len(offsets)):
            weight = weights[p, m]
            for i in range(size):
                start = uint64((offsets[p, m] + i * width) * block)
                for n in range(uint64(size * block)):
                    sums[p, i, n] += weight * image[start + n]
    return sums
