"""`Fast` and `Best`: they gain, they stay safe, and they know how wrong they are."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import facesr_lite as fsr
from facesr_lite.camera import jpeg
from facesr_lite.data.align import shifted
from facesr_lite.psf import BLURS
from facesr_lite.still.learned import Best, Fast, cascade
from facesr_lite.still.learned.clusters import ClusterRegression, moments, nearest
from facesr_lite.still.learned.features import make_patch_grid

CAMERA = fsr.Camera(4)


@pytest.fixture(scope="module")
def train(orl):
    return orl.split(0)[0]


@pytest.fixture(scope="module")
def truth(orl):
    return orl.split(0)[1].images[::5]


@pytest.fixture(scope="module")
def best(train):
    return Best(effort=0.15, stages=3, steps=200).fit(train, CAMERA)


def gain(model, low, truth):
    bicubic = model.camera.enlarge(low, truth.shape)
    return np.mean(fsr.psnr(model.upscale(low), truth) - fsr.psnr(bicubic, truth))


def measure_mismatch(truth, camera):
    """LR images that the camera would not give, each with its ground truth."""
    cameras = [replace(camera, blur=blur) for blur in BLURS]
    cameras += [replace(camera, noise=levels / 255) for levels in (2, 5)]
    cases = {other: (other.capture(truth, rng=0), truth) for other in cameras}
    cases["JPEG"] = [jpeg(low, 75) for low in camera.capture(truth)], truth
    moved = shifted(truth, 3 * camera.factor)
    cases["moved"] = camera.capture(moved), moved
    worst = replace(camera, blur="box", noise=2 / 255).capture(moved, rng=0)
    cases["all at once"] = [jpeg(low, 75) for low in worst], moved
    return {name: (np.array(low), high) for name, (low, high) in cases.items()}


def test_even_a_light_fit_is_well_above_bicubic(best, truth):
    low = CAMERA.capture(truth)
    assert gain(best, low, truth) > gain(best.fast(), low, truth) > 1.6


def test_the_estimate_explains_its_input(best, truth):
    low = CAMERA.capture(truth[:2])
    for estimate in best.iterate_stages(low):
        assert np.allclose(CAMERA.reduce(estimate), low, atol=1e-5)


@pytest.mark.parametrize(("blur", "min_gain"), [("bicubic", 0), ("fei", 0), ((1, 2, 5, 1), -0.05)])
def test_mirroring_helps_the_network_unless_the_psf_is_lopsided(train, truth, blur, min_gain):
    camera = fsr.Camera(4, blur=blur)
    model = Best()
    model.camera = camera
    model.network = fsr.upscaler("network", width=16, blocks=1, steps=80).fit(train, camera)
    truth = truth * np.linspace(0.4, 1, truth.shape[2], dtype=np.float32)  # the two sides differ
    low = camera.capture(truth)
    alone, both = model.network.estimate(low), model._average_with_mirror(low)
    assert fsr.psnr(both, truth).mean() > fsr.psnr(alone, truth).mean() + min_gain


def test_the_interval_covers_nine_pixels_in_ten(best, truth):
    for model, faces in ((best.fast(), truth), (best, truth[::2])):
        low = CAMERA.capture(faces)
        high, half_width = model.upscale_with_uncertainty(low)
        inside, wide = np.abs(high - faces) <= half_width, half_width > np.median(half_width)
        assert 0.85 < inside[wide].mean() < 0.95 and 0.85 < inside[~wide].mean() < 0.95
        assert np.array_equal(high[0], model.upscale(low[0]))


@pytest.mark.parametrize("blur", BLURS)
def test_a_wrong_camera_is_no_worse_than_bicubic(train, truth, blur):
    model = Fast(effort=0.1, stages=2).fit(train, fsr.Camera(4, blur=blur))
    gains = {
        name: gain(model, *case) for name, case in measure_mismatch(truth, model.camera).items()
    }
    assert min(gains.values()) > 0, gains
    assert np.mean([model.share(low) for low in model.camera.capture(truth)]) > 0.95


def test_without_the_guard_a_wrong_camera_would_lose(train, truth):
    model = Fast(effort=0.05, stages=1).fit(train, fsr.Camera(4, blur="gaussian"))
    low = fsr.Camera(4, blur="box").capture(truth)
    *_, unguarded = model.iterate_stages(low)
    assert np.mean(fsr.psnr(unguarded, truth) - fsr.psnr(CAMERA.enlarge(low), truth)) < -1
    assert gain(model, low, truth) > 0


@pytest.mark.parametrize(("factor", "noise"), [(2, 0), (3, 0), (5, 0), (8, 0), (4, 20), (2, 5)])
def test_other_factors_and_noise(train, truth, factor, noise):
    camera = fsr.Camera(factor, noise=noise / 255)
    model = Fast(effort=0.05, stages=2).fit(train, camera)
    low = camera.capture(truth, rng=1)
    assert gain(model, low, truth) > 0.6
    high, half_width = model.upscale_with_uncertainty(low)
    assert 0.85 < np.mean(np.abs(high - truth) <= half_width) < 0.95


@pytest.mark.parametrize("chosen", [[0, 1], [0, 1, 2], [0, 10], [0, 10, 20]])
@pytest.mark.parametrize("shifts", [True, False])
def test_a_handful_of_training_faces_still_gains(train, truth, chosen, shifts):
    model = Best(shifts=shifts, effort=0.5, steps=10).fit(train[chosen], CAMERA)
    assert gain(model, CAMERA.capture(truth[::4]), truth[::4]) > 0.1


def test_one_face_needs_its_shifted_copies(train, truth):
    assert gain(Fast().fit(train[0], CAMERA), CAMERA.capture(truth), truth) > 0.1
    with pytest.raises(ValueError, match="leave shifts on"):
        Fast(shifts=False).fit(train[0], CAMERA)


def test_training_for_jpeg_pays_on_jpeg(train, truth):
    low = np.array([jpeg(image, 60) for image in CAMERA.capture(truth)])
    plain, told = (Fast(effort=0.1, stages=2, jpeg=q).fit(train, CAMERA) for q in (None, 60))
    assert gain(told, low, truth) > gain(plain, low, truth) + 0.1


@given(st.integers(1, 9), st.integers(1, 9))
def test_any_size(best, height, width):
    low = np.random.default_rng(0).random((height, width))
    high, half_width = best.upscale_with_uncertainty(low)
    assert high.shape == half_width.shape == (4 * height, 4 * width)
    assert np.isfinite(high).all() and (half_width > 0).all()


def test_crops_and_mosaics_gain_too(best, truth):
    for faces in (truth[:, 24:88, 8:80], np.hstack(truth[:6])[None]):
        assert gain(best.fast(), CAMERA.capture(faces), faces) > 1


def test_cutting_a_large_image_into_bands_changes_nothing(best, truth, monkeypatch):
    low = CAMERA.capture(np.vstack(truth[:3]))
    whole = best.fast().upscale(low)
    monkeypatch.setattr(cascade, "BAND_PATCHES", 300)
    assert fsr.psnr(best.fast().upscale(low), whole) > 70


def test_the_fast_inside_best_is_fast_and_both_pickle(train, truth):
    options, low = {"effort": 0.02, "stages": 2}, CAMERA.capture(truth[0])
    inside = pickle.loads(pickle.dumps(Best(**options, steps=2).fit(train, CAMERA))).fast()
    alone = Fast(**options).fit(train, CAMERA)
    assert np.allclose(inside.upscale_with_uncertainty(low), alone.upscale_with_uncertainty(low))


@pytest.mark.parametrize(
    "option",
    [{"stages": 0}, {"effort": 0}, {"effort": 2}, {"cells": 10**5}, {"jpeg": 0.9}, {"jpeg": 101}],
)
def test_silly_options_are_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        Fast(**option)


@pytest.mark.parametrize("blur", BLURS)
@pytest.mark.parametrize("factor", [2, 3, 4])
def test_every_patch_sees_its_lr_pixel_alike_on_both_sides(blur, factor):
    camera, shape = fsr.Camera(factor, blur=blur), (9 * factor, 9 * factor)
    impulses = np.eye(81, dtype=np.float32)[[39, 41]].reshape(2, 9, 9)
    footprints = make_patch_grid(shape, camera).extract(camera.adjoint(impulses)).reshape(2, 81, -1)
    assert np.allclose(footprints[0, 39], footprints[1, 41], atol=1e-6)


def test_cutting_and_adding_up_gives_the_image_back(truth):
    grid = make_patch_grid(truth.shape[1:], CAMERA)
    assert np.allclose(grid.blend(grid.extract(truth) * grid.window), truth, atol=1e-5)


def test_two_clusters_learn_a_bent_line():
    x = np.linspace(-10, 10, 2000, dtype=np.float32)[:, None]
    centres = np.float32([[-1], [1]])
    clusters = nearest(x, centres)
    regression = ClusterRegression.solve(centres, moments(x, np.abs(x), clusters, 2))
    assert np.allclose(regression.predict(x, clusters), np.abs(x), atol=1e-3)
