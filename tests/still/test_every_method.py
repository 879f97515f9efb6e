"""What holds for every name that `upscaler` knows."""

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.still.registry import METHODS, list_option_names

pytestmark = pytest.mark.parametrize("name", METHODS)


def quick(name):
    options = {"effort": 0.02, "steps": 3}
    return fsr.upscaler(
        name, **{key: options[key] for key in list_option_names(name) if key in options}
    )


@pytest.fixture(scope="module")
def few(orl):
    return fsr.Faces(orl.images[:100:5, 35:80, 25:66], people=orl.people[:100:5])


def test_a_fit_depends_on_its_training_faces_and_not_on_earlier_fits(few, name):
    train, other = few[:10], few[10:]
    camera = fsr.Camera(4)
    low = camera.capture(other.images)
    fresh = quick(name).fit(train, camera).upscale(low)
    reused = quick(name).fit(other, camera)
    if name not in ("bicubic", "back-projection"):
        assert not np.allclose(reused.upscale(low), fresh, atol=1e-3)
    assert np.array_equal(reused.fit(train, camera).upscale(low), fresh)


@pytest.mark.parametrize("factor", [3, 8])
def test_uneven_sizes_one_image_or_a_stack(few, name, factor):
    (train, test), camera = few.split(0), fsr.Camera(factor)
    low, before = camera.capture(test.images), train.images.copy()
    model = quick(name).fit(train, camera)
    high = model.upscale(low)
    assert high.shape == test.images.shape and high.dtype == np.float32
    assert high.min() >= 0 and high.max() <= 1
    assert np.allclose(model.upscale(low[1]), high[1], atol=2e-3)
    assert np.array_equal(train.images, before) and np.array_equal(low, camera.capture(test.images))


def test_flat_faces_stay_flat(name):
    camera = fsr.Camera(4)
    model = quick(name).fit(fsr.Faces(np.full((6, 32, 32), 0.4)), camera)
    assert np.allclose(model.upscale(np.full((8, 8), 0.4)), 0.4, atol=1e-3)


def test_bad_input_names_the_fix(few, name):
    model = quick(name)
    with pytest.raises(ValueError, match="call fit"):
        model.upscale(np.zeros((12, 11)))
    model.fit(few, fsr.Camera(4))
    with pytest.raises(ValueError, match="divide by 255"):
        model.upscale(np.zeros((12, 11), np.uint8))
    if not model.any_size:
        with pytest.raises(ValueError, match=r"\(12, 11\)"):
            model.upscale(few.images[0])
