import numpy as np
import pytest

from facesr_lite.photos import photo_model


@pytest.mark.parametrize("method", ["blind", "network", "bicubic", "back-projection"])
@pytest.mark.parametrize("factor", [3, 5])
def test_an_input_of_the_training_size_is_not_cropped(method, factor):
    model = photo_model(method, factor)
    height, width = model.camera.low_shape(model.shape)
    actual = model.upscale(np.full((height, width), 0.5, np.float32))
    assert actual.shape == (height * factor, width * factor)
