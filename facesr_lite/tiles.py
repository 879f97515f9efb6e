"""Splitting a large image into overlapping tiles, to bound memory, and blending them again."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from .arrays import Array, Shape


def compute_tile_slices(size: int, tile_size: int, overlap: int, *, align: int = 1) -> list[slice]:
    """Return the fewest slices of about equal length, up to `tile_size`, that cover `size` pixels.

    Neighbours share `overlap` pixels. Each start is rounded down to a multiple of `align`.

    >>> [(tile.start, tile.stop) for tile in compute_tile_slices(100, 60, 10)]
    [(0, 55), (45, 100)]
    """
    count = max(1, -(-(size - overlap) // (tile_size - overlap)))
    starts = [(size - overlap) * index // count // align * align for index in range(count)]
    return [slice(start, stop + overlap) for start, stop in pairwise([*starts, size - overlap])]


def iterate_tiles(
    shape: Shape, tile_size: int, overlap: int, *, align: int = 1
) -> Iterator[tuple[slice, slice, Array]]:
    """Yield ``rows, columns, opacity`` for each tile of an image of `shape`, in reading order.

    Draw each tile over the earlier ones with that opacity. The result is a weighted mean, in which
    a tile's weight falls to 0 at its inner edges, so no seam shows.
    """
    height, width = shape
    total_weight = np.zeros(shape, np.float32)
    slices = (compute_tile_slices(side, tile_size, overlap, align=align) for side in shape)
    for rows, columns in product(*slices):
        ramps = make_fade_ramp(rows, height, overlap), make_fade_ramp(columns, width, overlap)
        weight = np.outer(*ramps) ** 2
        total_weight[rows, columns] += weight
        yield rows, columns, weight / total_weight[rows, columns]


def make_fade_ramp(side: slice, size: int, width: int) -> Array:
    """Return weights along `side` that fall from 1 to 0 over `width` pixels at each inner end.

    An end at 0 or at `size` is the image's own border, and does not fade.
    """
    position = np.arange(side.start, side.stop) + 0.5
    start = side.start or -np.inf
    stop = side.stop if side.stop < size else np.inf
    return (np.minimum(position - start, stop - position) / width).clip(0, 1).astype(np.float32)
