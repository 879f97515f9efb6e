"""Lesson 8's folded derivations, and its audit, checked numerically."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.optimize import least_squares
from skimage.color import rgb2ycbcr, rgb2ypbpr
from skimage.transform import estimate_transform

import facesr_lite as fsr
from facesr_lite.data import eye_distance, read_photo
from facesr_lite.data.landmarks import read_points
from facesr_lite.geometry import Similarity, as_complex
from facesr_lite.photos import find_faces
from facesr_lite.photos.enlarge import add_luminance


def test_the_similarity_is_the_least_squares_one_and_umeyamas():
    source, target = np.random.default_rng(0).uniform(0, 50, (2, 4, 2))
    fitted = Similarity.fit(source, target)

    def compute_residuals(numbers):
        return (Similarity(*as_complex(numbers.reshape(2, 2))).move(source) - target).ravel()

    assert np.allclose(
        as_complex(least_squares(compute_residuals, np.ones(4)).x.reshape(2, 2)), fitted
    )
    assert np.allclose(estimate_transform("similarity", source, target).params, fitted.matrix)


def test_adding_to_all_three_channels_changes_only_the_luminance():
    rng = np.random.default_rng(0)
    picture = Image.fromarray(rng.integers(60, 190, (5, 6, 3), np.uint8))
    change = rng.integers(-50, 50, (5, 6)) / 255
    before, after = (rgb2ypbpr(np.asarray(p)) for p in (picture, add_luminance(picture, change)))
    assert np.allclose(after - before, change[..., None] * [1, 0, 0], atol=1e-5)


def test_limited_range_scores_are_higher_by_a_constant():
    pair = np.random.default_rng(0).random((2, 8, 9, 3))
    full_range = fsr.psnr(*rgb2ypbpr(pair)[..., 0])
    limited_range = fsr.psnr(*rgb2ycbcr(pair)[..., 0] / 255)
    assert limited_range - full_range == pytest.approx(1.32, abs=0.005)


def test_all_thirteen_black_people_of_london_are_found(shared):
    people = pd.read_csv(shared / "london_info.csv").query("face_eth == 'black'").face_id
    assert len(people) == 13
    for person in people:
        (path,) = (shared / "london").glob(f"{person:03}*.jpg")
        truth = read_points(path.with_suffix(".tem")) / 8
        (detected,) = find_faces(read_photo(path).reduce(8))
        assert np.linalg.norm(detected - truth, axis=1).mean() < 0.15 * eye_distance(truth)
