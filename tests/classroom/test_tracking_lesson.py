"""Lesson 5's claim about a real clip, which does not depend on the lesson's data set."""

import numpy as np
import pytest

from facesr_lite import Camera, track
from facesr_lite.experiments import Study, Trials, carphone
from facesr_lite.geometry import to_low
from facesr_lite.video import landmark_error

TRACKERS = ("parts", "lucas-kanade")


def test_parts_and_lucas_kanade_are_about_equal_on_carphone_at_factor_4():
    frames, labels = carphone()
    low = Camera(4, noise=5 / 255).capture(frames, rng=0)
    truth = to_low(labels, 4)
    arguments = (low, truth[0], Trials.of(Study("orl")).parts, Camera(4))
    parts, baseline = (
        np.nanmean(landmark_error(track(*arguments, method=method, rng=0).landmarks, truth))
        for method in TRACKERS
    )
    assert parts == pytest.approx(baseline, rel=0.15)
