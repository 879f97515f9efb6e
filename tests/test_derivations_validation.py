"""The worked examples of the primer on validation, checked with numbers."""

import numpy as np
import pytest

from facesr_lite.experiments import mean_over_people, score_rows


def test_pairing_narrows_the_interval_of_the_worked_example():
    rows = score_rows({"old": [22, 25, 28, 29], "new": [22.4, 25.8, 28.4, 29.8]}, range(4))
    separate = mean_over_people(rows)[["mean", "margin"]].to_numpy()
    assert separate.round(1).tolist() == [[26.0, 5.0], [26.6, 5.2]]
    paired = mean_over_people(rows, baseline="old")[["mean", "margin"]].to_numpy()
    assert paired.round(2).tolist() == [[0.6, 0.37]]


@pytest.mark.parametrize(("person_count", "multiplier"), [(4, 3.18), (8, 2.36), (1000, 1.96)])
def test_each_multiplier_gives_95_percent_coverage(person_count, multiplier):
    scores = np.random.default_rng(0).normal(size=(4000, person_count))
    margins = multiplier * scores.std(axis=1, ddof=1) / np.sqrt(person_count)
    assert np.mean(abs(scores.mean(axis=1)) < margins) == pytest.approx(0.95, abs=0.01)


def test_the_best_of_ten_equal_settings_is_optimistic():
    errors = np.random.default_rng(0).normal(size=(4000, 10))
    assert errors.min(axis=1).mean() == pytest.approx(-1.5, abs=0.07)
