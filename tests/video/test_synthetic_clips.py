import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import facesr_lite as fsr
from facesr_lite.video import make_clip, part_mask
from facesr_lite.video.synthetic import film, flag_occluded_frames

POINTS = np.array([[30.3, 40.0], [62.0, 41.5], [45.0, 58.0], [46.0, 76.2]])


@given(st.integers(2, 4), st.integers(90, 95), st.integers(0, 3))
def test_a_spot_painted_on_a_landmark_stays_under_it(factor, width, part):
    y, x = np.mgrid[:111, :width]
    spot = np.exp(-((x - POINTS[part, 0]) ** 2 + (y - POINTS[part, 1]) ** 2) / 40) / 2
    camera = fsr.Camera(factor, blur="box")
    clip = make_clip(spot, POINTS, camera, frames=4, motion=2, zoom=0.1, rotation=9, rng=width)
    centres = [ndimage.center_of_mass(frame)[::-1] for frame in clip.frames]
    assert np.allclose(centres, clip.landmarks[:, part], atol=0.01)
    assert np.allclose(camera.capture(clip.sharp), clip.frames[0])


def test_noise_grows_with_the_step_and_gain_scales_the_light():
    grey, camera = np.full((200, 200), 0.4), fsr.Camera(2, noise=0.01)
    path = {"shifts": [0, 3 + 4j, 3 + 4j], "gains": [1, 1, 1.5]}
    frames = film(grey, POINTS, camera, **path, motion_noise=0.01, rng=0).frames
    assert np.allclose(frames.std(axis=(1, 2)), [0.01, 0.06, 0.01], rtol=0.03)
    assert np.allclose(frames.mean(axis=(1, 2)), [0.4, 0.4, 0.6], atol=0.003)


def test_the_card_hides_the_mouth_but_never_in_frame_0(orl):
    assert flag_occluded_frames(6, 0.5).tolist() == [0, 0, 1, 1, 1, 0]
    assert flag_occluded_frames(3, 1).tolist() == [0, 1, 1]
    clip = make_clip(orl.images[0], orl.landmarks[0], fsr.Camera(1), frames=2, occlusion=1, rng=0)
    mouth = part_mask(clip.landmarks[1], clip.sharp.shape, parts=[3])
    assert np.ptp(clip.frames[1][mouth]) == 0 < np.ptp(clip.frames[0][mouth])


@pytest.mark.parametrize("option", ["frames", "motion", "occlusion", "margin", "motion_noise"])
def test_an_invalid_option_is_named(orl, option):
    with pytest.raises(ValueError, match=option):
        make_clip(orl.images[0], orl.landmarks[0], fsr.Camera(), **{option: -1})
