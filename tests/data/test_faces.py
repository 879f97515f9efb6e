import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.data.align import align_face, eye_distance, target_landmarks
from facesr_lite.geometry import Similarity


def test_orl_is_repaired_and_labelled(orl):
    assert orl.images.shape == (398, 112, 92) and orl.images.dtype == np.float32
    assert len(set(orl.people)) == 40
    # One extra byte shifts every later row sideways, which makes diagonal neighbours more alike.
    diagonal_differences = np.abs(orl.images[:, 1:, 1:] - orl.images[:, :-1, :-1]).mean(axis=(1, 2))
    vertical_differences = np.abs(np.diff(orl.images, axis=1)).mean(axis=(1, 2))
    assert (vertical_differences < diagonal_differences).all()
    left, right, nose, mouth = orl.landmarks.transpose(1, 0, 2)
    assert (left[:, 0] < right[:, 0]).all() and (nose[:, 1] < mouth[:, 1]).all()


def test_a_caller_cannot_modify_the_next_load():
    fsr.load_faces("orl").images[:] = 0
    assert fsr.load_faces("orl").images.mean() > 0.3


@pytest.mark.parametrize("name", ["orl", "london", "fei"])
def test_folds_test_everybody_once_and_never_train_on_them(load, name):
    faces, test_people = load(name), []
    for fold in range(5):
        train, test = faces.split(fold)
        assert not set(train.people) & set(test.people) and len(train) + len(test) == len(faces)
        test_people += test.people.tolist()
    assert sorted(test_people) == sorted(faces.people.tolist())


def test_sizes_of_the_fetched_sets(load):
    assert load("london").images.shape == (102, 244, 200)
    assert [part.images.shape for part in load("fei").split(0)] == [(360, 120, 100), (40, 120, 100)]


@pytest.mark.parametrize("name", ["orl", "london"])
def test_alignment_moves_pixels_with_their_landmarks(load, name):
    unaligned, aligned = load(name), load(name, aligned=True)
    assert aligned.landmarks.std(axis=0).mean() < 0.6 * unaligned.landmarks.std(axis=0).mean()
    actual, points = align_face(unaligned.images[0], unaligned.landmarks[0], unaligned.shape)
    assert np.allclose(points, aligned.landmarks[0], atol=0.01)
    interior = np.s_[unaligned.shape[0] // 4 : -unaligned.shape[0] // 4, 20:-20]
    assert fsr.psnr(actual[interior], aligned.images[0][interior]) > 40


def test_similarity_recovers_a_known_transform():
    angle = 0.3
    matrix = np.array(
        [[np.cos(angle), -np.sin(angle), 5], [np.sin(angle), np.cos(angle), -2], [0, 0, 1]]
    )
    matrix[:2, :2] *= 1.7
    points = target_landmarks((100, 80))
    assert np.allclose(
        Similarity.fit(points, points @ matrix[:2, :2].T + matrix[:2, 2]).matrix, matrix
    )


def test_mirror_images_keep_their_person_and_swap_eyes(orl):
    mirrored = orl[:3].mirrored()
    assert mirrored.people.tolist() == ["s1"] * 6
    assert np.allclose(mirrored.landmarks[3, 0], [91, 0] + orl.landmarks[0, 1] * [-1, 1])
    assert np.allclose(eye_distance(mirrored.landmarks[3:]), eye_distance(orl.landmarks[:3]))


def test_a_sample_is_spread_over_people(orl):
    assert set(np.unique(orl.sample(100).people, return_counts=True)[1]) == {2, 3}


def test_invalid_arguments_are_described(orl):
    with pytest.raises(ValueError, match=r"people has shape \(2,\); expected \(3,\)"):
        fsr.Faces(orl.images[:3], people=[1, 2])
    with pytest.raises(ValueError, match=r"\(3, 4, 2\)"):
        fsr.Faces(orl.images[:3], np.zeros((3, 68, 2)))
    with pytest.raises(ValueError, match="two people"):
        orl[:10].split()
    with pytest.raises(ValueError, match="from 0 to 4"):
        orl.split(5)
