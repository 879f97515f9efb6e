import tracemalloc
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import facesr_lite as fsr
from facesr_lite.psf import BLURS

cameras = st.builds(fsr.Camera, st.integers(1, 8), blur=st.sampled_from(BLURS))
shapes = st.tuples(st.integers(8, 40), st.integers(8, 40))


def resize_with_pillow(image, shape):
    return np.asarray(Image.fromarray(image).resize(shape[::-1], Image.Resampling.BICUBIC))


@pytest.mark.parametrize("factor", [2, 4])
def test_bicubic_is_pillows_both_ways(orl, factor):
    camera, image = fsr.Camera(factor), orl.images[0]
    low = camera.capture(image)
    assert np.allclose(low, resize_with_pillow(image, low.shape), atol=1e-6)
    assert np.allclose(camera.enlarge(low), resize_with_pillow(low, image.shape), atol=1e-6)


def test_box_averages_blocks(orl):
    blocks = orl.images[0].reshape(28, 4, 23, 4).mean(axis=(1, 3))
    assert np.allclose(fsr.Camera(4, blur="box").capture(orl.images[0]), blocks, atol=1e-6)


@given(cameras, shapes)
def test_adjoint_padding_and_projection_at_any_size(camera, shape):
    rng = np.random.default_rng(0)
    sharp, other = rng.random((2, *shape), dtype=np.float32)
    low = camera.capture(other)
    assert low.dtype == np.float32 and low.shape == camera.low_shape(shape)
    assert np.allclose(low, camera.capture(camera.pad(other)), atol=1e-5)
    forward_product, adjoint_product = (
        np.vdot(camera.reduce(sharp), low),
        np.vdot(sharp, camera.adjoint(low, shape)),
    )
    assert forward_product == pytest.approx(adjoint_product, rel=1e-4)
    assert np.allclose(camera.reduce(camera.project(sharp, low)), low, atol=1e-3)


@given(st.integers(1, 8), st.sampled_from(BLURS[:3]), shapes)
def test_a_flat_image_stays_flat(factor, blur, shape):
    camera = fsr.Camera(factor, blur=blur)
    assert np.allclose(camera.enlarge(camera.capture(np.full(shape, 0.3))), 0.3, atol=1e-6)


@pytest.mark.parametrize("blur", BLURS)
def test_tiles_give_what_whole_matrices_give(blur, monkeypatch):
    camera = fsr.Camera(3, blur=blur)
    high, other = np.random.default_rng(0).random((2, 2, 20, 1201), dtype=np.float32)

    def apply_all_operators():
        low = camera.reduce(other)
        shape = high.shape
        return (
            low,
            camera.adjoint(low, shape),
            camera.enlarge(low, shape),
            camera.project(high, low),
        )

    tiled = apply_all_operators()
    monkeypatch.setattr("facesr_lite.camera.TILE_SIZE", 1000)
    for actual, expected in zip(tiled, apply_all_operators(), strict=True):
        assert np.allclose(actual, expected, atol=1e-4)


def test_memory_follows_the_pixel_count():
    camera, low = fsr.Camera(4), np.zeros((30, 4000), np.float32)
    tracemalloc.start()
    camera.project(camera.enlarge(low), low)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 60e6


def test_noise_has_its_stated_size_and_follows_its_seed():
    camera, grey = fsr.Camera(2, noise=0.05), np.full((400, 400), 0.5)
    assert camera.capture(grey, rng=0).std() == pytest.approx(0.05, rel=0.02)
    assert np.array_equal(camera.capture(grey, rng=1), camera.capture(grey, rng=1))
    assert not np.array_equal(camera.capture(grey, rng=1), camera.capture(grey, rng=2))


@pytest.mark.parametrize(
    ("image", "fix"),
    [
        (np.zeros((16, 16), np.uint8), "divide by 255"),
        (np.zeros((16, 16), np.uint16), "divide by 65535"),
        (np.full((16, 16), 200.0), "255"),
        (np.full((16, 16), -1.0), "rescale"),
        (np.full((16, 16), np.nan), "NaN"),
        (np.zeros((32, 32, 3)), "grey"),
        (np.zeros(16), r"\(H, W\)"),
        (np.zeros((0, 16, 16)), "at least one pixel"),
        (np.zeros((2, 2)), "lower it"),
        ([np.zeros((8, 8)), np.zeros((9, 9))], "one size"),
        ("face.png", "read_image"),
    ],
)
def test_bad_images_are_refused_with_the_fix(image, fix):
    with pytest.raises(ValueError, match=fix):
        fsr.Camera(4).capture(image)


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"factor": 2.5}, "expected an integer"),
        ({"factor": 0}, "at least 1"),
        ({"blur": "lens"}, "bicubic, box"),
        ({"noise": 10}, "10 / 255"),
        ({"noise": -0.1}, "at least 0"),
        ({"noise": np.nan}, "finite"),
    ],
)
def test_bad_settings_are_refused_with_the_fix(options, fix):
    with pytest.raises(ValueError, match=fix):
        fsr.Camera(**options)


@pytest.mark.parametrize(("blur", "name"), [(0.5, "gaussian"), ([2, 2, 2, 2], "box")])
def test_a_width_or_a_kernel_equals_the_named_blur(orl, blur, name):
    actual, named = (fsr.Camera(4, blur=b).capture(orl.images[0, :110, :91]) for b in (blur, name))
    assert np.allclose(actual, named, atol=1e-6)


def test_a_width_and_a_kernel_match_scipy(orl):
    image = orl.images[0, :111, :90]
    blurred = ndimage.gaussian_filter(image, 0.8 * 3, truncate=5)[1::3, 1::3]
    assert np.allclose(
        fsr.Camera(3, blur=0.8).capture(image)[4:-4, 4:-4], blurred[4:-4, 4:-4], 1e-4
    )
    kernel = np.array([1, 5, 2, 1, 1]) / 10
    for axis in (0, 1):
        blurred = ndimage.correlate1d(blurred if axis else image, kernel, axis, mode="nearest")
    assert np.allclose(fsr.Camera(3, blur=kernel).capture(image), blurred[1::3, 1::3], atol=1e-6)


@given(st.integers(1, 6), st.sampled_from([1e-3, 0.3, (1,), (1, 1), (1, 2, 1), (1, 3, 3, 1)]))
def test_a_symmetric_blur_moves_nothing(factor, blur):
    rows, _ = fsr.Camera(factor, blur=blur).matrices((15 * factor, 15 * factor))
    assert rows[7] @ np.arange(15 * factor) == pytest.approx(7.5 * factor - 0.5, abs=1e-4)


def test_a_camera_with_a_kernel_can_be_hashed():
    assert len({fsr.Camera(blur=np.array([1, 2, 1])), fsr.Camera(blur=[1.0, 2.0, 1.0])}) == 1


@pytest.mark.parametrize(
    "invalid",
    [{"blur": b} for b in (0, -1, 5, np.nan, True, None, [], [1, -1], [[1, 1]], [1, np.inf], ["a"])]
    + [{"jpeg": quality} for quality in (0, 101, 0.6, True, "60")],
)
def test_a_wrong_blur_or_quality_is_refused(invalid):
    with pytest.raises(ValueError, match=next(iter(invalid))):
        fsr.Camera(4, **invalid)


def test_jpeg_comes_after_the_noise(orl):
    noisy = fsr.Camera(4, noise=0.05).capture(orl.images[:2], rng=0)
    Image.fromarray(np.rint(255 * noisy[1]).astype("uint8")).save(
        file := BytesIO(), "JPEG", quality=60
    )
    low = fsr.Camera(4, noise=0.05, jpeg=60).capture(orl.images[:2], rng=0)
    assert np.allclose(255 * low[1], Image.open(file), atol=1e-4)


def test_projection_survives_a_blur_that_erases_detail(orl):
    camera, image = fsr.Camera(4, blur=3), orl.images[0]
    low = camera.capture(image)
    bicubic = camera.enlarge(low)
    assert fsr.psnr(camera.project(bicubic, low), image) > fsr.psnr(bicubic, image) + 2
