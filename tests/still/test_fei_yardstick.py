"""Our baselines against the figures and images that others published for FEI's standard split."""

import numpy as np
import pytest

import facesr_lite as fsr


@pytest.mark.parametrize(
    ("name", "file", "published", "tolerance", "agreement"),
    [
        ("bicubic", "Bicubic", 27.50, 0.02, 55),
        ("eigenface", "Wang", 27.57, 0.1, 41),
        ("lcr", "LcR", 32.76, 0.15, 58),  # 58.9 dB is pure 8-bit rounding
    ],
)
def test_scores_and_images(shared, name, file, published, tolerance, agreement):
    (train, test), camera = fsr.load_faces("fei").split(0), fsr.Camera(4, blur="fei")
    ours = fsr.upscaler(name).fit(train, camera).upscale(camera.capture(test.images))
    directory = shared / "fei-published"
    theirs = np.stack([fsr.read_image(directory / f"{file}_{n}.bmp") for n in range(1, 41)])
    assert fsr.psnr(ours, test.images).mean() == pytest.approx(published, abs=tolerance)
    assert fsr.psnr(ours, theirs).mean() > agreement
    if name != "eigenface":
        assert np.abs(np.rint(ours * 255) - np.rint(theirs * 255)).max() <= 1
