"""Lesson 5's folded derivations, against sums and integrals that are done by brute force."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import norm

from facesr_lite.video.appearance import compute_negative_log_likelihood
from facesr_lite.video.smc import apply_kalman_update, normalised, resample, resample_jointly

PARTICLES = 200_000


def draw_steps(transition, states, rng):
    """Return the next state of each of `states`, drawn from its row of `transition`."""
    return np.sum(transition.cumsum(axis=1)[states] < rng.random((*states.shape, 1)), axis=-1)


def compute_last_posterior(transition, likelihoods):
    """Return the posterior of the last state, summed over every path that starts from state 0."""
    posterior = np.zeros(len(transition))
    for path in product(range(len(transition)), repeat=len(likelihoods)):
        steps = transition[(0, *path[:-1]), path]
        posterior[path[-1]] += steps.prod() * likelihoods[range(len(path)), path].prod()
    return posterior / posterior.sum()


@pytest.mark.parametrize("resampling", [False, True])
def test_equations_3_and_6_to_8_give_the_posterior(resampling):
    rng = np.random.default_rng(0)
    transition = rng.dirichlet(np.ones(4), 4)
    likelihoods = rng.random((3, 4))
    recursive = np.eye(4)[0]
    states = np.zeros(PARTICLES, int)
    weights = np.full(PARTICLES, 1 / PARTICLES)
    for likelihood in likelihoods:
        recursive = likelihood * (recursive @ transition)  # equation 3
        if resampling:
            states = states[resample(weights, rng)]
            weights = np.ones(PARTICLES)
        states = draw_steps(transition, states, rng)  # equation 7
        weights = normalised(np.log(weights * likelihood[states]))  # equation 8

    exact = compute_last_posterior(transition, likelihoods)
    assert np.allclose(recursive / recursive.sum(), exact)
    assert np.allclose(np.bincount(states, weights), exact, atol=0.005)


def test_equations_9_10_and_17_treat_the_potential_as_one_more_likelihood():
    """Two parts of three states each. The face's state is 3 * root + leaf."""
    rng = np.random.default_rng(1)
    dynamics = 0.7 * np.eye(3) + 0.1
    psi = np.exp(rng.normal(0, 1.5, (3, 3)))
    likelihoods = rng.random((3, 2, 3))
    states = np.zeros((2, PARTICLES), int)

    def compute_log_psi(leaf, roots, leaves):
        return np.log(psi[states[0, roots[:, :, None]], states[leaf, leaves[:, None]]])

    for likelihood in likelihoods:
        states = draw_steps(dynamics, states, rng)  # equation 10
        log_likelihoods = np.log(np.take_along_axis(likelihood, states, axis=1))
        indices, _ = resample_jointly(log_likelihoods, 0, compute_log_psi, rng)  # equation 17
        states = np.take_along_axis(states, indices, axis=1)
    estimated = np.bincount(3 * states[0] + states[1]) / PARTICLES

    independent = np.kron(dynamics, dynamics)
    face_likelihoods = np.array([np.kron(*likelihood) for likelihood in likelihoods])  # equation 4
    as_likelihood = compute_last_posterior(independent, face_likelihoods * psi.ravel())
    assert np.allclose(estimated, as_likelihood, atol=0.01)

    transition = independent * psi.ravel()  # equation 5, but for its constant
    assert np.allclose(compute_last_posterior(transition, face_likelihoods), as_likelihood)
    transition /= transition.sum(axis=1, keepdims=True)
    assert not np.allclose(
        compute_last_posterior(transition, face_likelihoods), as_likelihood, atol=0.03
    )


def test_a_kalman_filter_for_each_path_gives_the_joint_posterior():
    """Equations 11 to 14, for two locations and one coefficient. A patch has two pixels."""
    rng = np.random.default_rng(0)
    dynamics = np.array([[0.7, 0.3], [0.4, 0.6]])  # equation 13
    q = np.array([[0.1, 0.6], [0.6, 0.1]])  # equation 14: larger after a move
    r = 0.4
    phi = np.array([0.6, 0.8])
    patches = rng.normal(size=(3, 2, 2))  # by frame and location
    a = np.linspace(-8, 8, 321)

    joint = np.array([norm.pdf(a), 0 * a])  # by location and appearance
    for frame in patches:
        changes = norm.pdf(a[:, None], a, np.sqrt(q)[..., None, None])
        joint = np.einsum("lm,lmba,la->mb", dynamics, changes, joint)  # equation 12
        joint *= norm.pdf(frame[:, None], a[:, None] * phi, np.sqrt(r)).prod(axis=-1)

    mixture = np.zeros_like(joint)
    for path in product(range(2), repeat=3):
        mean, variance, weight = np.zeros(1), np.ones(1), 1.0
        for frame, before, current in zip(patches, (0, *path), path, strict=False):
            variance = variance + q[before, current]
            z = frame[current] @ phi
            cost = compute_negative_log_likelihood(
                z - mean, variance, frame[current] @ frame[current] - z**2, r
            )
            weight *= dynamics[before, current] * np.exp(-cost)
            mean, variance = apply_kalman_update(mean, variance, z, r)
        mixture[path[-1]] += weight * norm.pdf(a, mean, np.sqrt(variance))
    assert np.allclose(mixture / mixture.sum(), joint / joint.sum(), atol=1e-9)
