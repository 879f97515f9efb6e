import numpy as np
import pytest
from PIL import Image, ImageOps
from skimage import data

import facesr_lite as fsr
from facesr_lite.data.images import as_grey, as_picture
from facesr_lite.geometry import TYPICAL_FACE
from facesr_lite.photos import enlarge, enlarge_photo, photo_model
from facesr_lite.photos.chroma import restore_colour
from facesr_lite.photos.degradations import reduce_photo, with_noise
from notebooks.support.lesson_08.degradations import compress_photo


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "LA", "P", "CMYK", "YCbCr"])
def test_every_pillow_mode_gives_the_same_opaque_picture(orl, mode):
    camera = fsr.Camera(4)
    model = fsr.upscaler("back-projection").fit(orl[:2], camera)
    grey, faces = as_picture(camera.capture(orl.images[0])), [orl.landmarks[0] / 4]
    large = enlarge_photo(grey.convert(mode), faces, model)
    assert large.mode in ("L", "RGB")
    assert np.allclose(as_grey(large), as_grey(enlarge_photo(grey, faces, model)), atol=0.005)


@pytest.fixture(scope="module")
def truth():
    """A colour portrait of someone in no training set."""
    return Image.fromarray(data.astronaut()[16:208, 128:320])


def compute_gain(actual, low, truth, channels=slice(1)):
    """Return the PSNR of `actual` minus that of bicubic, in these `channels` of YCbCr."""
    pictures = (actual, low.resize(truth.size), truth)
    actual, bicubic, expected = (
        np.asarray(image.convert("YCbCr"), float)[..., channels] for image in pictures
    )
    return 10 * np.log10(np.mean((bicubic - expected) ** 2) / np.mean((actual - expected) ** 2))


@pytest.mark.parametrize("factor", [2, 3, 4, 6, 8])
def test_the_default_beats_bicubic_at_every_factor(truth, factor):
    low = compress_photo(reduce_photo(truth, factor), "JPEG", 90)
    assert compute_gain(enlarge_photo(low, [], photo_model(factor=factor)), low, truth) > 0.5


def test_noise_is_removed_in_luminance_and_in_colour(truth):
    low = with_noise(reduce_photo(truth, 4), 10 / 255)
    actual = enlarge_photo(low, [], photo_model())
    assert compute_gain(actual, low, truth) > 0.7
    assert compute_gain(actual, low, truth, slice(1, 3)) > 3


def test_a_plain_border_does_not_hide_the_colour_noise(truth):
    low = with_noise(reduce_photo(truth, 4), 10 / 255)
    actual = enlarge_photo(ImageOps.expand(low, 24, "white"), [], photo_model())
    assert compute_gain(ImageOps.crop(actual, 96), low, truth, slice(1, 3)) > 2


def test_a_sharp_clean_face_is_preserved(truth):
    face = truth.crop((48, 56, 144, 152))
    reduced = reduce_photo(enlarge_photo(face, [], photo_model()), 4)
    assert np.abs(np.asarray(reduced, float) - np.asarray(face)).mean() < 2


def test_a_colour_edge_that_the_luminance_lacks_stays_sharp():
    low = Image.new("RGB", (24, 24), (200, 80, 80))
    low.paste((80, 141, 80), (12, 0, 24, 24))
    actual = restore_colour(as_grey(low.resize((96, 96))), low)
    assert np.abs(np.asarray(actual, float) - np.asarray(low.resize((96, 96)))).max() < 3


@pytest.mark.parametrize("method", ["network", "flow"])
def test_a_network_for_one_camera_does_not_damage_a_jpeg(truth, method):
    low = compress_photo(with_noise(reduce_photo(truth, 4), 8 / 255), "JPEG", 50)
    assert compute_gain(enlarge_photo(low, [], photo_model(method)), low, truth) > 0.3


def test_tiles_leave_no_seam(truth, monkeypatch):
    low = reduce_photo(truth, 2).convert("L")
    model = photo_model("bicubic", 3, fsr.Faces(np.zeros((1, 9, 9))))
    monkeypatch.setattr(enlarge, "TILE_SIDE", 48)
    tiled = enlarge.restore_image(low, np.empty((0, 2)), model)
    assert np.allclose(as_grey(tiled), model.upscale(as_grey(low)), atol=0.01)


def test_in_a_large_photo_the_noise_returns_gradually_around_a_head(monkeypatch):
    monkeypatch.setattr(enlarge, "MAX_WHOLE_PHOTO_PIXELS", 0)
    background = with_noise(Image.new("L", (160, 60), 128), 8 / 255)
    large = as_grey(enlarge_photo(background, [TYPICAL_FACE * 24 + [80, 24]], photo_model()))
    noise_ratio = large[80:160, 320:].reshape(80, -1, 16).std(axis=(0, 2))
    noise_ratio /= (
        as_grey(background.resize((640, 240)))[80:160, 320:].reshape(80, -1, 16).std(axis=(0, 2))
    )
    assert noise_ratio[0] < 0.5 and noise_ratio[-1] == 1
    assert np.diff(noise_ratio).max() < 0.25
