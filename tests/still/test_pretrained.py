"""The shipped weights earn their figures on ORL's test people, and stay readable and small."""

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.still.networks import random_camera
from facesr_lite.still.networks.storage import KINDS, SHIPPED

CAMERA = fsr.Camera(4)


@pytest.fixture(scope="module")
def truth(orl):
    return orl.split(0)[1].images


def gains(high, low, truth):
    return fsr.psnr(high, truth) - fsr.psnr(CAMERA.enlarge(low), truth)


def detail(images):
    return np.diff(images, 2, axis=1).std(axis=(1, 2))


def test_they_are_small_and_fully_trained():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 6_000_000
    for name, kind in KINDS.items():
        model = fsr.pretrained(name)
        assert type(model) is kind and model.camera == CAMERA
        assert model.progress.step == kind._max_default_steps
    with pytest.raises(ValueError, match="expected one of network, blind, flow"):
        fsr.pretrained("best")


@pytest.mark.parametrize(("name", "min_gain"), [("network", 2.0), ("flow", 2.0), ("blind", 1.3)])
def test_the_gain_over_bicubic(truth, name, min_gain):
    low = CAMERA.capture(truth)
    assert gains(fsr.pretrained(name).upscale(low), low, truth).mean() > min_gain


def test_blind_gains_on_every_face_from_a_random_camera(truth):
    low = np.array([random_camera(rng=n).capture(face, rng=n) for n, face in enumerate(truth)])
    assert gains(fsr.pretrained("blind").upscale(low), low, truth).min() > 0


def test_samples_have_about_the_truths_detail(truth):
    samples = fsr.pretrained("flow").sample(CAMERA.capture(truth[::10]), rng=0)
    assert 0.85 < np.mean(detail(samples) / detail(truth[::10])) < 1.15
