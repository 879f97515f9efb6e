import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facesr_lite as fsr
from facesr_lite.patches import compute_patch_corners
from facesr_lite.still import Patch
from facesr_lite.still.search import PatchSearch


def upscale_by_brute_force(image, patch, row, column, radius):
    size = len(patch)
    return min(
        (np.sum((image[y : y + size, x : x + size] - patch) ** 2), y, x)
        for y in range(image.shape[0] - size + 1)
        for x in range(image.shape[1] - size + 1)
        if abs(y - row) <= radius and abs(x - column) <= radius
    )[1:]


@given(st.integers(5, 11), st.integers(5, 11), st.integers(2, 5), st.integers(0, 6))
def test_search_equals_brute_force(height, width, size, radius):
    rng = np.random.default_rng(0)
    train, queries = rng.uniform(-1, 1, (2, 2, height, width))
    grid = compute_patch_corners((height, width), size, 2)
    places = PatchSearch(train, size).find_best_offsets(queries, grid, radius)
    for (n, p, m), offset in np.ndenumerate(places):
        row, column = grid[p]
        patch = queries[n, row : row + size, column : column + size]
        assert divmod(offset, width) == upscale_by_brute_force(train[m], patch, row, column, radius)


@given(st.integers(2, 5), st.integers(1, 4), st.integers(0, 3), st.integers(20, 31))
def test_a_training_image_is_found_and_copied(factor, size, overlap, width):
    images = np.random.default_rng(0).random((4, 23, width), dtype=np.float32)
    camera = fsr.Camera(factor)
    model = Patch(patch_size=size, overlap=min(overlap, size - 1), radius=2).fit(images, camera)
    error = np.abs(model.upscale(camera.capture(images[2])) - images[2])
    assert error.mean() < (0.15 if size == 1 else 0.002)  # one pixel has near twins


def test_search_undoes_a_shift(orl):
    camera, moved = fsr.Camera(4), np.roll(orl.images[0], (8, -4), axis=(0, 1))
    sharp = Patch().fit(orl[::10], camera).upscale(camera.capture(moved))
    assert fsr.psnr(sharp[28:-20, 20:-24], moved[28:-20, 20:-24]) > 40


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"patch_size": 30}, "at most 23"),
        ({"patch_size": 3, "overlap": 3}, "at most 2"),
        ({"radius": -1}, "at least 0"),
        ({"regularisation": 0}, "at least"),
        ({"patchsize": 3}, "it takes patch_size"),
    ],
)
def test_bad_settings_name_the_fix(orl, options, fix):
    with pytest.raises(ValueError, match=fix):
        fsr.upscaler("patch", **options).fit(orl[:20], fsr.Camera(4))


@pytest.mark.parametrize(
    ("name", "plain", "compensated"), [("orl", 0.7, 1.1), ("london", 1.7, 2.2)]
)
def test_gain_over_bicubic_on_fold_0(load, name, plain, compensated):
    (train, test), camera = load(name).split(0), fsr.Camera(4)
    low = camera.capture(test.images)
    bicubic, patch, residual = (
        fsr.psnr(fsr.upscaler(method).fit(train, camera).upscale(low), test.images).mean()
        for method in ("bicubic", "patch", "patch+residual-3")
    )
    assert patch - bicubic >= plain
    assert residual - bicubic >= compensated


def test_of_equal_matches_the_first_in_reading_order_wins():
    flat = np.zeros((2, 9, 9))
    assert PatchSearch(flat, 3).find_best_offsets(flat[:1], np.array([[4, 3]]), 2).tolist() == [
        [[19, 19]]
    ]


@pytest.mark.parametrize("corner", [(-1, 0), (0, 7), (7, 0)])
def test_a_patch_outside_the_training_images_is_refused(corner):
    search = PatchSearch(np.zeros((2, 9, 9)), 3)
    with pytest.raises(ValueError, match=r"to \[6, 6\]"):
        search.find_best_offsets(np.zeros((1, 20, 20)), np.array([corner]), 2)


@pytest.mark.parametrize("shape", [(5, 16, 16), (4, 64, 64)])
def test_another_models_matches_are_refused(shape):
    random, camera = np.random.default_rng(0), fsr.Camera(4)
    ours, theirs = (Patch().fit(random.random(size), camera) for size in ((4, 16, 16), shape))
    (matches,) = theirs.find_matches(theirs.pairs.low[:1])
    with pytest.raises(ValueError, match="this model's find_matches"):
        ours.mix_hr_patches(matches)
