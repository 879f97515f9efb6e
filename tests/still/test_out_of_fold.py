"""The held-out steps inside `Fast` and `Best`. Those of `Residual` are in test_residual.py.

Each person here is random noise, shown three times. Nothing about one person can be learned from
the others, so any gain on a held-out person is a leak.
"""

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.still.learned import Best, Fast
from facesr_lite.still.learned.camera_mismatch import MismatchGuard, compute_texture_features
from facesr_lite.still.learned.cascade import fit_stage
from facesr_lite.still.learned.examples import TrainingSet, make_shifted_copies

CAMERA = fsr.Camera(2)
OPTIONS = {"stages": 1, "cells": 60, "shifts": False, "effort": 0.01}


def make_noise_people(count, seed):
    images = np.random.default_rng(seed).uniform(0.3, 0.7, (count, 24, 24))
    return fsr.Faces(images.repeat(3, axis=0), people=np.arange(count).repeat(3))


def compute_rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.fixture
def data():
    return TrainingSet.make(make_noise_people(12, seed=0), CAMERA, 0)


def test_no_person_is_in_two_folds():
    rng = np.random.default_rng(0)
    data = TrainingSet.make(
        make_shifted_copies(make_noise_people(12, seed=0), 2, 100, rng), CAMERA, rng
    )
    folds = data.split_folds(rng)
    assert sorted(np.concatenate(folds)) == list(range(100))
    assert sum(len(set(data.people[fold])) for fold in folds) == 12


def test_a_stage_passes_on_out_of_fold_estimates(data):
    before = data.estimates.copy()
    stage = fit_stage(data, 60, np.random.default_rng(0))
    memorised = stage.apply(before, data.low, framed=True)
    assert compute_rms(data.high - memorised) < 0.8 * compute_rms(data.high - before)
    assert compute_rms(data.high - data.estimates) > compute_rms(data.high - before)


def test_best_weighs_its_network_on_people_it_was_not_trained_on():
    faces = make_noise_people(3, seed=0)
    model = Best(**OPTIONS | {"cells": 1}, steps=150).fit(faces, CAMERA)
    low = CAMERA.capture(faces.images)
    errors = [compute_rms(entry) for entry in model.network.upscale(low) - faces.images]
    assert max(errors[3:]) < 0.9 * errors[0]  # it has memorised all but the first person
    assert model.weight < 0.45  # weighed on a person whom it had memorised, it would get the most


@pytest.mark.parametrize("method", [Fast, Best])
def test_the_interval_covers_new_people_when_the_model_has_memorised_its_own(method):
    model = method(**OPTIONS).fit(make_noise_people(12, seed=0), CAMERA)
    truth = make_noise_people(8, seed=1).one_each().images
    high, half_width = model.upscale_with_uncertainty(CAMERA.capture(truth))
    assert np.mean(np.abs(high - truth) <= half_width) > 0.87


def test_the_guard_sets_its_threshold_from_people_it_was_not_fitted_on(data, monkeypatch):
    # The threshold is clipped, so its value cannot show a leak. Watch who is scored instead.
    person_of = {
        compute_texture_features(low).tobytes(): person
        for low, person in zip(data.low, data.people, strict=True)
    }
    solve, score = MismatchGuard.solve, MismatchGuard.score
    fitted_on, scored = {}, []

    def list_people(features):  # a simulation that changed nothing has the features of its image
        return {person_of.get(row.tobytes()) for row in features} - {None}

    def record_solve(features, shares):
        guard = solve(features, shares)
        fitted_on[id(guard)] = list_people(features)
        return guard

    def record_score(guard, features):
        assert fitted_on[id(guard)] == set(range(12)) - list_people(features)
        scored.extend(list_people(features))
        return score(guard, features)

    monkeypatch.setattr(MismatchGuard, "solve", record_solve)
    monkeypatch.setattr(MismatchGuard, "score", record_score)
    MismatchGuard.fit(data, 0.01, np.random.default_rng(0))
    assert sorted(scored) == list(range(12))
