from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facesr_lite.tiles import compute_tile_slices, iterate_tiles


@given(st.integers(1, 5000))
def test_slices_cover_the_side_overlap_equally_and_start_aligned(size):
    slices = compute_tile_slices(size, 256, 16, align=8)
    assert (slices[0].start, slices[-1].stop) == (0, size)
    assert all(first.stop - second.start == 16 for first, second in pairwise(slices))
    assert all(tile.start % 8 == 0 and tile.stop - tile.start <= 264 for tile in slices)


@given(st.integers(1, 150), st.integers(1, 150))
def test_blending_the_tiles_of_an_image_restores_it(height, width):
    image = np.random.default_rng(0).random((height, width))
    result = np.full(image.shape, -1.0)
    for rows, columns, opacity in iterate_tiles(image.shape, 40, 8):
        result[rows, columns] += opacity * (image - result)[rows, columns]
    assert np.allclose(result, image)


def test_tiles_that_disagree_are_blended_without_a_step():
    result = np.zeros((1, 100))
    for value, (rows, columns, opacity) in enumerate(iterate_tiles(result.shape, 60, 16)):
        result[rows, columns] += opacity * (value - result[rows, columns])
    assert (result[0, 0], result[0, -1]) == (0, 1)
    assert np.abs(np.diff(result)).max() < 0.13
