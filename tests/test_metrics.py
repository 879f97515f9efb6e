import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio

import facesr_lite as fsr


def test_psnr_is_per_image_and_clipped(orl):
    truth, estimate = orl.images[:3], orl.images[3:6] * 1.5
    expected = [
        peak_signal_noise_ratio(a, b.clip(0, 1), data_range=1)
        for a, b in zip(truth, estimate, strict=True)
    ]
    assert fsr.psnr(estimate, truth) == pytest.approx(expected)
    assert fsr.psnr(truth[0], truth[0]) == np.inf


def test_a_mask_picks_the_pixels(orl):
    mask = np.zeros(orl.shape, bool)
    mask[10:50, 20:60] = True
    a, b = orl.images[:2]
    assert fsr.psnr(a, b, mask=mask) == pytest.approx(fsr.psnr(a[10:50, 20:60], b[10:50, 20:60]))


def test_ssim_of_flat_images_is_its_luminance_term():
    a, b = np.full((2, 20, 20), 0.2), np.full((2, 20, 20), 0.4)
    assert fsr.ssim(a, b) == pytest.approx([(0.16 + 1e-4) / (0.2 + 1e-4)] * 2, abs=1e-5)


@pytest.mark.parametrize("metric", [fsr.psnr, fsr.ssim])
def test_scales_and_shapes_must_agree(orl, metric):
    with pytest.raises(ValueError, match="255"):
        metric(orl.images[0] * 255, orl.images[0])
    with pytest.raises(ValueError, match="shape"):
        metric(orl.images[0], orl.images[:2])
