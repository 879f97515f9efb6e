"""Lesson 7's folded derivation, checked by simulation."""

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.video.fusion.grid import Grid
from facesr_lite.video.fusion.samples import SampleAccumulator


@pytest.mark.parametrize("count", [1, 4, 100])
def test_a_shared_error_does_not_average_out(count):
    noise, shared = 0.03, 0.01
    rng = np.random.default_rng(0)
    errors = rng.normal(0, shared, (20_000, 1)) + rng.normal(0, noise, (20_000, count))
    simulated = errors.mean(axis=1).var()
    assert simulated == pytest.approx(shared**2 + noise**2 / count, rel=0.03)

    samples = SampleAccumulator(Grid((4, 4), fsr.Camera(2)), shared_variance=shared**2)
    samples.add(np.full(count, 3 + 3j), errors[0], np.full(count, noise**-2))
    assert 1 / samples.weights[3, 3] == pytest.approx(simulated, rel=0.03)
