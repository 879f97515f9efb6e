import numpy as np
import pytest
from PIL import Image, ImageFilter
from skimage import data

import facesr_lite as fsr
from facesr_lite.data import as_grey
from facesr_lite.photos import photo_model
from facesr_lite.photos.degradations import reduce_photo
from facesr_lite.photos.resampling_detection import estimate_zoom
from notebooks.support.lesson_08.degradations import compress_photo, stretch_photo

PORTRAIT = Image.fromarray(data.astronaut()[16:208, 128:320]).convert("L")


@pytest.mark.parametrize("zoom", [1.5, 2, 2.7, 4])
def test_the_zoom_is_found_even_in_a_cropped_jpeg(zoom):
    photo = compress_photo(stretch_photo(PORTRAIT, zoom).crop((5, 3, 180, 190)), "JPEG", 95)
    assert estimate_zoom(as_grey(photo)) == pytest.approx(zoom, rel=0.03)


@pytest.mark.parametrize("quality", [20, 60, 100])
@pytest.mark.parametrize("blur", [0, 1])
def test_blur_and_jpeg_are_not_taken_for_stretching(blur, quality):
    photo = compress_photo(PORTRAIT.filter(ImageFilter.GaussianBlur(blur)), "JPEG", quality)
    assert estimate_zoom(as_grey(photo)) == 1


def test_a_small_sharp_face_on_a_stretched_background_is_not_reduced():
    image = stretch_photo(PORTRAIT, 2)
    image.paste(reduce_photo(PORTRAIT, 6), (10, 150))
    assert estimate_zoom(as_grey(image)) == 1


def test_a_flat_or_thin_picture_is_not_stretched():
    assert estimate_zoom(np.zeros((40, 40))) == estimate_zoom(np.ones((1, 300))) == 1


def test_a_stretched_face_beats_bicubic_and_the_network_alone():
    low = as_grey(stretch_photo(reduce_photo(PORTRAIT, 4), 2))
    estimates = [model.upscale(low) for model in (photo_model(), fsr.pretrained("blind"))]
    estimates.append(fsr.Camera(4).enlarge(low))
    actual, *others = (fsr.psnr(estimate, as_grey(PORTRAIT)) for estimate in estimates)
    assert actual > max(others)
