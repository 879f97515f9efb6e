import numpy as np
import pytest
from PIL import Image
from skimage import data

from evaluation import photos
from facesr_lite.photos.degradations import reduce_photo


def test_the_seven_cameras_differ_and_none_shifts_the_face(orl):
    high = orl.images[:1]
    cameras = photos.capture_with_seven_cameras(high, np.random.default_rng(0))
    assert len({low.tobytes() for low in cameras.values()}) == 7
    for low in cameras.values():
        moved = [np.roll(high[0], shift, (0, 1)) for shift in (-1, 0, 1)]
        errors = [
            np.std((low[0] - image.reshape(28, 4, 23, 4).mean((1, 3)))[1:-1, 1:-1])
            for image in moved
        ]
        assert np.argmin(errors) == 1


def test_halving_the_error_is_a_gain_of_six_decibels(monkeypatch):
    truth = Image.fromarray(data.astronaut()[16:208, 128:320])
    landmarks = np.array([[75, 85], [118, 87], [96, 110], [95, 130]])
    low = reduce_photo(truth, 8)
    halfway = Image.blend(low.resize(truth.size), truth, 0.5)
    monkeypatch.setattr(photos, "enlarge_photo", lambda *_: halfway)
    assert photos.compute_gains(low, truth, landmarks)["gain"] == pytest.approx(6.02, abs=0.1)
