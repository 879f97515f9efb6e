"""Methods, clips and fusion with a camera that has a blur of the user's own, or JPEG."""

from dataclasses import replace

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.camera import jpeg
from facesr_lite.video import make_clip
from facesr_lite.video.fusion.grid import Grid

JPEG = fsr.Camera(4, jpeg=30)


@pytest.fixture(scope="module")
def faces(orl):
    return orl[::10].split(0)


def measure_gain(name, camera, faces, assumed_camera=None, **options):
    train, test = faces
    low = camera.capture(test.images, rng=0)
    high = fsr.upscaler(name, **options).fit(train, assumed_camera or camera).upscale(low)
    return np.mean(fsr.psnr(high, test.images) - fsr.psnr(camera.enlarge(low), test.images))


def test_pairs_and_residuals_are_made_from_compressed_images(faces):
    train, _ = faces
    low = JPEG.capture(train.images)
    assert np.array_equal(fsr.upscaler("lcr").fit(train, JPEG).pairs.low, low)
    model = fsr.upscaler("residual-1", database="matched").fit(train, JPEG)
    assert np.allclose(
        model.correctors[0].pairs.low, model.iterate_rounds(low)[0].low_residual, atol=1e-5
    )


@pytest.mark.parametrize("camera", [JPEG, fsr.Camera(4, blur=[1, 0, 0, 0, 0, 1])])
def test_back_projection_stops_before_it_does_harm(faces, camera):
    assert measure_gain("back-projection", camera, faces) > -0.01


def test_fast_takes_jpeg_from_its_option_or_its_camera(faces):
    options = {"effort": 0.1, "stages": 1}
    by_camera = measure_gain("fast", JPEG, faces, **options)
    assert by_camera > 0.2
    assert measure_gain("fast", JPEG, faces, fsr.Camera(4), jpeg=30, **options) == by_camera


def test_fast_inverts_a_wide_blur_without_amplifying_noise(faces):
    assert (
        measure_gain("fast", fsr.Camera(4, blur=1.5, noise=0.01), faces, effort=0.1, stages=1) > 2
    )


@pytest.mark.parametrize("blur", [1.5, (4, 3, 2, 1, 1)])
def test_fusions_grid_blurs_as_the_camera_does(blur):
    camera = fsr.Camera(4, blur=blur)
    high = np.random.default_rng(0).random((96, 96), np.float32)
    blurred = Grid((24, 24), camera).blur(high)[2::4, 2::4]
    assert np.allclose(blurred[8:-8, 8:-8], camera.reduce(high)[8:-8, 8:-8], atol=1e-5)


def test_a_clip_is_compressed_and_fusion_allows_for_it(faces):
    train, test = faces
    camera = replace(JPEG, noise=0.02)
    plain = replace(camera, jpeg=None)
    clip, raw = (
        make_clip(test.images[0], test.landmarks[0], c, frames=4, rng=0) for c in (camera, plain)
    )
    assert np.array_equal(clip.frames, jpeg(raw.frames, 30))
    jpeg_score, uncompressed_score = (
        fsr.psnr(fsr.fuse(clip.frames, clip.truth, train, c, method="least-squares"), clip.sharp)
        for c in (camera, plain)
    )
    assert jpeg_score > uncompressed_score + 0.2
