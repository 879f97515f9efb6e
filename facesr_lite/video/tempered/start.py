"""Correcting a rough start: estimating from the part model where the four landmarks are.

A tracker that follows the first frame keeps the first frame's error for ever. Only knowledge of
what faces look like can remove it. Near the start, there are few enough positions to try them all.

References
----------
Felzenszwalb and Huttenlocher, "Pictorial structures for object recognition", 2005.
"""

import numpy as np
from scipy import ndimage

from ...arrays import Array
from ...geometry import as_complex, as_xy, face_pose, grid
from ..appearance import (
    compute_max_cost,
    compute_measurement_variance,
    compute_negative_log_likelihood,
)
from ..parts import PartModel
from ..smc import normalised
from .cutout import Cutout
from .regressor import StartRegressor

# These values were tuned by experiment. Lengths are in eye distances.
PITCH = 0.02
CANDIDATES = grid(0.5, 0.5, PITCH)  # the corrections that are tried
INDEPENDENT_ERROR = 0.04  # the standard deviation of each point's error in a rough start
SHARED_ERROR = 0.03  # and of an error that all four share
CORRECTION_ERROR = 0.022  # of the corrections themselves, even when the two estimates agree
REGRESSOR_WEIGHT = 0.6  # in the mean of its correction and the part model's
COMPONENTS = 10  # at most: a small face does not show the finer ones


def correct_start(frame: Array, start: Array, model: PartModel, noise: float) -> Array:
    """Return corrected landmarks for the first `frame`.

    The part model and the regressor each estimate the corrections. Their mean is shrunk towards 0
    by its own likely error, so a start that was right stays (nearly) where it is.
    """
    searched = compute_posterior_means(compute_part_likelihoods(frame, start, model, noise))
    regressed = model.extra(StartRegressor.learn).predict(frame, start)
    corrections = searched + REGRESSOR_WEIGHT * (regressed - searched)
    variance = CORRECTION_ERROR**2 + 0.4 * np.median(abs(searched - regressed) ** 2)
    shrinkage = np.clip(1.3 - variance / (np.mean(abs(corrections) ** 2) + 1e-12), 0, 1)
    return start + as_xy(shrinkage * corrections * face_pose(start).zoom)


def compute_part_likelihoods(frame: Array, start: Array, model: PartModel, noise: float) -> Array:
    """Return the normalised likelihood of each part at each of the `CANDIDATES`."""
    pose = face_pose(start)
    points = grid(2.6, 2.6, 1 / model.resolution)
    upright = Cutout(frame, pose, blur=0.3 / model.resolution).sample(pose(points))
    costs = []
    for i, centre in enumerate(pose.inverse(as_complex(start))):
        part = model.parts[i].truncate(COMPONENTS)
        centres = as_xy(centre + CANDIDATES.ravel() - points[0, 0]) * model.resolution
        sizes = np.full(len(centres), np.log(model.resolution))
        patches = model.crop(upright, i, np.column_stack([centres, sizes]))
        patches += part.mean.mean() - patches.mean()  # the light may differ from the training's
        coefficients, residuals = part.project(patches)
        variance = compute_measurement_variance(part, noise, model.resolution / pose.scale)
        cost = compute_negative_log_likelihood(coefficients, part.variances, residuals, variance)
        max_cost = compute_max_cost(model, i, pose.scale)
        temperature = max(1, 5 * cost.min() / max_cost)  # a part that fits nowhere is less certain
        costs.append(np.minimum(cost, max_cost) / temperature)
    return normalised(-np.array(costs)).reshape(4, *CANDIDATES.shape)


def compute_posterior_means(likelihoods: Array) -> Array:
    """Return each point's mean correction, by belief propagation with the shared error as root.

    The pairwise potential is a Gaussian in the difference, so on a grid a message is a convolution.
    """

    def send_message(values: Array) -> Array:
        width = INDEPENDENT_ERROR / PITCH
        return ndimage.gaussian_filter(values, width, mode="constant", axes=(1, 2)) + 1e-9

    upward = send_message(likelihoods)
    root = np.exp(-(abs(CANDIDATES / SHARED_ERROR) ** 2) / 2) * upward.prod(axis=0)
    beliefs = likelihoods * send_message(root / root.sum() / upward)
    return np.sum(beliefs * CANDIDATES, axis=(1, 2)) / beliefs.sum(axis=(1, 2))
