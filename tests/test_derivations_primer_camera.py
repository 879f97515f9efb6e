"""The camera primer's worked examples and folded derivations, checked with numbers."""

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

import facesr_lite as fsr
from notebooks.support.primer_camera import figures
from notebooks.support.primer_camera.figures import compute_alias, compute_frequency_response


@pytest.mark.parametrize("row", [(10, 30, 50, 70), (20, 20, 60, 60), (40, 0, 0, 120)])
def test_the_example_rows_have_the_same_lr_pixels(row):
    low = fsr.Camera(2, blur="box").reduce(np.array([row, row], float))
    assert low[0] == pytest.approx([20, 60])


def test_a_period_of_3_pixels_aliases_to_12():
    assert np.tile([90, 0, 0], 5)[::4].tolist() == [90, 0, 0, 90]
    assert compute_alias(1 / 3, 4) == pytest.approx(1 / 12)


@pytest.mark.parametrize(("squared_error", "expected"), [(0.01, 20), (0.005, 23), (0.001, 30)])
def test_the_example_psnr_values(squared_error, expected):
    estimate = np.full((2, 2), np.sqrt(squared_error))
    assert fsr.psnr(estimate, np.zeros((2, 2))) == pytest.approx(expected, abs=0.02)


def test_the_example_midpoint_equals_pillows_bicubic():
    row = Image.fromarray(np.array([[20, 40, 120, 60]], np.float32))
    midpoint = row.resize((1, 1), Image.Resampling.BICUBIC, box=(1.5, 0, 2.5, 1))
    assert midpoint.getpixel((0, 0)) == pytest.approx(85)


@pytest.mark.parametrize("blur", figures.BLURS)
@pytest.mark.parametrize("frequency", [0.05, 0.2, 0.42])
def test_stripes_are_aliased_and_scaled_by_the_frequency_response(blur, frequency):
    camera = fsr.Camera(4, blur=blur)
    stripes = np.tile(np.cos(2 * np.pi * frequency * np.arange(480)), (4, 1))
    inner = camera.reduce(stripes)[0, 10:110]
    amplitudes = 2 * np.abs(np.fft.rfft(inner)) / len(inner)
    assert amplitudes.argmax() == round(compute_alias(frequency, 4) * 400)
    assert amplitudes.max() == pytest.approx(
        compute_frequency_response(camera, [frequency])[0], abs=1e-5
    )


def test_the_answers_about_the_point_spread_functions():
    box, bicubic, gaussian = (
        compute_frequency_response(fsr.Camera(4, blur=blur), [0.1, 0.2, 0.25, 0.35])
        for blur in ("box", "bicubic", "gaussian")
    )
    assert max(box[2], bicubic[2], gaussian[2]) < 0.01
    assert np.all(box[[1, 3]] > 4 * np.maximum(bicubic, gaussian)[[1, 3]])
    assert gaussian[0] < min(box[0], bicubic[0])
    assert bicubic[0] == pytest.approx(box[0], abs=0.1)


def test_singular_values_sum_the_response_over_aliases():
    camera = fsr.Camera(4)
    row = np.pad(figures.compute_psf(camera)[1], (0, 20))
    wrapped = np.array([np.roll(row, shift) for shift in range(0, 48, 4)])
    response = compute_frequency_response(camera, np.arange(48) / 48).reshape(4, 12)
    derived = np.sqrt(np.mean(response**2, axis=0))
    assert np.sort(derived) == pytest.approx(np.sort(np.linalg.svd(wrapped).S), abs=1e-6)


def test_the_formula_of_ssim_and_what_it_penalises(orl):
    truth = orl.images[0].astype(float)
    degraded = figures.degrade_to_psnr(truth)
    assert [fsr.psnr(image, truth) for image in degraded.values()] == pytest.approx(
        [25] * 3, abs=0.02
    )
    assert fsr.ssim(degraded["brighter"], truth) > 0.95 > 0.7 > fsr.ssim(degraded["noisy"], truth)

    def average_locally(image):
        return gaussian_filter(image, 1.5, truncate=3.5)[5:-5, 5:-5]

    noisy = degraded["noisy"]
    a, b = average_locally(truth), average_locally(noisy)
    brightness = (2 * a * b + 0.01**2) / (a**2 + b**2 + 0.01**2)
    variances = average_locally(truth**2) - a**2 + average_locally(noisy**2) - b**2
    pattern = (2 * (average_locally(truth * noisy) - a * b) + 0.03**2) / (variances + 0.03**2)
    assert np.mean(brightness * pattern) == pytest.approx(fsr.ssim(noisy, truth), abs=1e-5)
