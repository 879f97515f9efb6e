"""The baselines compute what the package computes, so that their timings are comparable."""

import subprocess

import pytest

import facesr_lite as fsr
from evaluation.benchmarks.images import LOOP_OPTIONS, upscale_patches_in_loop
from evaluation.benchmarks.timing import measure_process


@pytest.mark.parametrize("method", ["patch", "lcr"])
def test_the_patch_loop_agrees_with_the_package(orl, method):
    train, camera = orl[10::10], fsr.Camera(4)
    low = camera.capture(orl.images[0])
    pairs = camera.capture(train.images), train.images
    actual = upscale_patches_in_loop(low, *pairs, **LOOP_OPTIONS[f"{method}, loop"])
    assert fsr.psnr(actual, fsr.upscaler(method).fit(train, camera).upscale(low)) > 50


def test_a_failed_process_is_not_reported_as_a_timing():
    with pytest.raises(subprocess.CalledProcessError):
        measure_process("-c", "raise SystemExit(1)")
