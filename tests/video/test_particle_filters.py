"""The filters against answers that can be had exactly."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

import facesr_lite as fsr
from facesr_lite.video import PartFilter, PartModel
from facesr_lite.video.appearance import Appearance, Design
from facesr_lite.video.parts import NOSE, locations_of
from facesr_lite.video.smc import effective_size, normalised, resample, resample_tree
from facesr_lite.video.tempered.tempering import temper


@pytest.fixture(scope="module")
def model(orl):
    return PartModel(4).fit(orl[::8])


@given(st.integers(1, 60), st.integers(0, 99))
def test_each_particle_gets_its_share_of_copies_to_within_one(count, seed):
    rng = np.random.default_rng(seed)
    weights = normalised(rng.normal(-5000, 3, count))
    copies = np.bincount(resample(weights, rng), minlength=count)
    assert (abs(copies - count * weights) < 1).all()
    assert 1 - 1e-9 <= effective_size(weights) <= count + 1e-9


@pytest.mark.parametrize("count", [30_000, 30_011])
def test_tree_resampler_draws_what_enumeration_says(count):
    rng = np.random.default_rng(0)
    unary, pairs = rng.normal(size=(4, 3)), rng.normal(size=(4, 3, 3))
    expected = np.zeros((3, 3, 3, 3))
    for state in product(range(3), repeat=4):
        edges = sum(pairs[leaf, state[2], state[leaf]] for leaf in (0, 1, 3))
        expected[state] = np.exp(unary[range(4), state].sum() + edges)

    def compute_log_potential(leaf, roots, leaves):  # particle n is in state n % 3
        return pairs[leaf, roots[:, :, None] % 3, leaves[:, None] % 3]

    chosen, _ = resample_tree(unary[:, np.arange(count) % 3], 2, compute_log_potential, rng)
    actual = np.zeros_like(expected)
    np.add.at(actual, tuple(chosen % 3), 1 / count)
    assert abs(actual - expected / expected.sum()).sum() / 2 < 0.025


class DirectObservation(Appearance):
    """Each "frame" is the four positions plus unit Gaussian noise: a linear-Gaussian world."""

    def update(self, cloud, frame):
        return cloud, -np.sum((cloud.locations[..., :2] - frame[:, None]) ** 2, axis=-1) / 2


@pytest.mark.parametrize(("part_by_part", "particles"), [(True, 5_000), (False, 60_000)])
def test_locations_follow_the_exact_kalman_filter(orl, model, part_by_part, particles):
    design = Design(part_by_part=part_by_part, location_potential=False, appearance_potential=False)
    smc = PartFilter(model, fsr.Camera(), design=design, particles=particles, step=0.5, rng=0)
    smc.appearance, rng = DirectObservation(model, fsr.Camera()), np.random.default_rng(1)
    mean, variance = orl.landmarks[0], 0.0
    start = locations_of(mean)
    cloud = smc.appearance.begin(orl.images[0], start, np.repeat(start[:, None], particles, 1))
    for _ in range(5):
        observed = mean + rng.normal(0, 0.8, (4, 2))
        gain = (variance + 0.25) / (variance + 0.25 + 1)
        mean, variance = mean + gain * (observed - mean), gain
        belief = smc.choose(*smc.appearance.update(smc.move(cloud), observed))
        cloud = belief.resampled
        assert np.allclose(belief.landmarks, mean, atol=0.07)
        assert np.allclose(cloud.locations[..., :2].var(axis=1), variance, rtol=0.2)


def test_appearance_equals_a_dense_kalman_filter_on_the_pixels(orl, model):
    camera, part = fsr.Camera(1, noise=0.05), model.parts[NOSE]
    appearance = Appearance(model, camera, Design(truncated_cost=False, magnified_noise=False))
    start = locations_of(orl.landmarks[0])
    locations = start[:, None] + [[0, 0, 0], [1.5, -1, 0]]  # two particles
    cloud = appearance.begin(orl.images[0], start, locations)
    sensor = part.basis.T.astype(float)
    noise = (0.05**2 + part.residual_variance) * np.eye(len(sensor))
    means, covariance = cloud.means[NOSE].astype(float), np.diag(part.variances)
    for seed in range(3):
        frame = camera.capture(orl.images[0], rng=seed)
        cloud, log_likelihoods = appearance.update(appearance.moved(cloud, locations), frame)

        covariance = covariance + Design().drift * np.diag(part.variances)
        pixels = (model.crop(frame, NOSE, locations[NOSE]) - part.mean).reshape(2, -1)
        innovations, dispersion = pixels - means @ sensor.T, sensor @ covariance @ sensor.T + noise
        gain = covariance @ sensor.T @ np.linalg.inv(dispersion)
        means, covariance = means + innovations @ gain.T, covariance - gain @ sensor @ covariance
        constant = multivariate_normal(cov=noise).logpdf(0)
        expected = multivariate_normal(cov=dispersion).logpdf(innovations) - constant

        assert np.allclose(cloud.means[NOSE], means, atol=1e-4)
        assert np.allclose(cloud.variances[NOSE], covariance.diagonal(), rtol=1e-3)
        assert np.allclose(log_likelihoods[NOSE], expected, rtol=1e-4)


def test_a_shared_step_keeps_the_layout_of_the_parts(orl, model):
    smc = PartFilter(model, fsr.Camera(), design=Design(shared_step=True), particles=20, rng=0)
    cloud = smc.begin(orl.images[0], orl.landmarks[0])
    moves = smc.move(cloud).locations - cloud.locations
    assert np.allclose(moves, moves[NOSE]) and moves[NOSE, :, 0].std() > 1


def test_tempering_ends_on_the_exact_gaussian_posterior():
    peak, width, dispersion = np.array([1.5, -0.5]), 0.05, np.array([1.0, 2.0])

    def compute_log_likelihood(particles):
        return -np.sum((particles - peak) ** 2, axis=1) / (2 * width**2)

    *earlier, last = temper(compute_log_likelihood, dispersion, 5000, np.random.default_rng(0))
    variance = 1 / (1 / dispersion**2 + 1 / width**2)
    assert len(earlier) > 2 and last.power == pytest.approx(1)
    assert np.allclose(last.particles.mean(axis=0), variance * peak / width**2, atol=0.01)
    assert np.allclose(last.particles.var(axis=0), variance, rtol=0.2)


def test_tempering_without_evidence_keeps_the_prior():
    dispersion = np.array([1.0, 3.0])
    *_, last = temper(lambda x: np.zeros(len(x)), dispersion, 20_000, np.random.default_rng(0))
    assert np.allclose(last.particles.std(axis=0), dispersion, rtol=0.02)
