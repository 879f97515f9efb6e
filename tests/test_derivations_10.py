"""The folded derivations of lesson 10, by simulation."""

import numpy as np
import pytest
from scipy.special import softmax

from facesr_lite.experiments import rank_among, within_range
from facesr_lite.still.networks import integrate

VALUES = np.array([-1.0, 0.5, 2.0])  # a posterior over three images of one pixel
PROBABILITIES = np.array([0.2, 0.5, 0.3])
COUNT = 200_000


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def predict_image(z, t):
    costs = -np.log(PROBABILITIES) + (z[..., None] - t * VALUES) ** 2 / (2 * (1 - t) ** 2)
    return softmax(-costs, axis=-1) @ VALUES


@pytest.mark.parametrize("averaged", [1, 2, 9])
def test_an_average_of_samples_loses_what_the_lesson_says(rng, averaged):
    truth, *samples = rng.choice(VALUES, (averaged + 1, COUNT), p=PROBABILITIES)
    minimum_error = np.mean((truth - PROBABILITIES @ VALUES) ** 2)
    loss = 10 * np.log10(np.mean((truth - np.mean(samples, axis=0)) ** 2) / minimum_error)
    assert loss == pytest.approx(10 * np.log10(1 + 1 / averaged), abs=0.04)


def test_the_softmax_is_the_expected_image_and_gives_the_average_velocity(rng):
    h, noise, t = rng.choice(VALUES, COUNT, p=PROBABILITIES), rng.standard_normal(COUNT), 0.6
    z = t * h + (1 - t) * noise
    for position in np.array([-0.3, 0.2, 0.8]):
        near = abs(z - position) < 0.03
        assert h[near].mean() == pytest.approx(predict_image(position, t), abs=0.03)
        velocity = (predict_image(position, t) - position) / (1 - t)
        assert (h - noise)[near].mean() == pytest.approx(velocity, abs=0.07)


def test_the_sampler_reaches_each_image_with_its_probability(rng):
    *_, (_, samples) = integrate(predict_image, rng.standard_normal(20_000), 64)
    assert np.allclose(
        np.mean(abs(samples[:, None] - VALUES) < 0.01, axis=0), PROBABILITIES, atol=0.015
    )


def test_eulers_samples_vary_too_little(rng):
    def predict_gaussian(z, t):
        return t * z / (t**2 + (1 - t) ** 2)

    z = noise = rng.standard_normal(COUNT)
    for t in np.arange(8) / 8:
        z = z + (predict_gaussian(z, t) - z) / (1 - t) / 8
    *_, (_, actual) = integrate(predict_gaussian, noise, 8)
    assert z.var() < 0.75 and abs(actual.var() - 1) < 0.1


def test_a_true_sampler_has_a_flat_rank_histogram(rng):
    truth, *samples = rng.exponential(size=(10, COUNT))
    assert np.allclose(np.bincount(rank_among(np.array(samples), truth)) / COUNT, 0.1, atol=0.004)
    assert within_range(np.array(samples), truth).mean() == pytest.approx(0.8, abs=0.004)
