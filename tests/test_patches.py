import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facesr_lite.patches import (
    blend_patches,
    compute_patch_corners,
    extract_patches,
    make_hann_window,
)


@given(st.integers(6, 30), st.integers(6, 30), st.integers(1, 6), st.integers(0, 5), st.booleans())
def test_cutting_then_blending_gives_the_image_back(height, width, size, overlap, windowed):
    image = np.random.default_rng(0).random((height, width))
    grid = compute_patch_corners(image.shape, size, max(size - overlap, 1))
    window = make_hann_window(size) if windowed else None
    assert np.allclose(
        blend_patches(extract_patches(image, grid, size), grid, image.shape, window=window), image
    )
    assert len(np.unique(grid, axis=0)) == len(grid)
