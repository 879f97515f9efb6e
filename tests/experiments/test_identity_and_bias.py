"""The recogniser, the measure of detail, and the glasses experiment's training sets."""

import numpy as np
import pytest

from facesr_lite.experiments import detail, glasses, identity


def test_a_photograph_is_never_its_own_gallery():
    people = np.repeat(np.arange(30), 3)
    unrelated = identity.compute_pixel_features(np.random.default_rng(0).random((90, 8, 8)))
    assert identity.compute_recognition_rates(unrelated, unrelated, people).mean() < 0.12


def test_every_gallery_is_used():
    people = np.array(list("abababa"))
    features = np.eye(2)[[0, 1, 0, 1, 0, 1, 0]]
    gallery = features.copy()
    gallery[2] = -1  # in the second gallery, b is nearer to a than a is
    rates = identity.compute_recognition_rates(features, gallery, people)
    assert np.allclose(rates, [1 / 2, 1, 1, 1, 1 / 2, 1, 2 / 3])


def test_one_photograph_each_is_refused():
    with pytest.raises(ValueError, match="two photographs"):
        identity.compute_recognition_rates(np.eye(3), np.eye(3), np.arange(3))


def test_detail_counts_only_the_mask():
    truth = np.random.default_rng(0).random((2, 12, 12))
    left = np.indices((12, 12))[1] < 6
    half_flat = np.where(left, truth, 0.5)
    assert np.allclose(detail(half_flat, truth, mask=left), 1)
    assert np.allclose(detail(half_flat, truth, mask=~left), 0)


@pytest.mark.parametrize("fold", range(5))
def test_training_sets_differ_only_in_their_wearers(orl, fold):
    labelled = orl.images[glasses.wears_glasses(orl)]
    assert len(labelled) == 119
    with_glasses = {image.tobytes() for image in labelled}
    train, test = orl.split(fold)
    for wearers in (0, 3, 9):
        subset = glasses.training_set(train, wearers)
        assert np.unique(subset.people, return_counts=True)[1].tolist() == [5] * 9
        assert sum(image.tobytes() in with_glasses for image in subset.images) == 5 * wearers
        assert not set(subset.people) & set(test.people)
