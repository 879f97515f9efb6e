"""Registering one frame to a reference: where each pixel belongs, and what weight it gets.

A track is good to a fraction of a pixel, and knows only rigid motion. Lucas-Kanade first refines
that motion, then adds a smooth optical flow for a face that turns or speaks. Whatever still differs
from the reference, such as a blink, a hand or a still background, is an outlier with a low weight.

References
----------
Lucas and Kanade, "An iterative image registration technique with an application to stereo
vision", 1981.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...arrays import Array
from ...geometry import Similarity, inside, sample, sampling_matrix
from ..lucas_kanade import (
    as_similarity,
    compute_gradient,
    compute_jacobian,
    solve_gauss_newton_step,
)

FLOW_WIDTHS = (0.6, 0.4, 0.4, 0.3)  # tuned; the window of each flow step, in eye distances
NOISE_TOLERANCE = 1.4  # tuned; up to this many times the expected mean square is noise
OUTLIER_PENALTY = 10  # tuned; an outlier is assumed to persist for this many frames


@dataclass(frozen=True)
class RegisteredFrame:
    """A frame's pixels on the HR grid. ``residuals`` are ``values`` minus the reference."""

    positions: Array
    values: Array
    residuals: Array
    on_face: Array
    reference_variance: Array  # what the reference's own errors add to the residuals

    def compute_robust_weights(self, noise: float) -> Array:
        """Return a weight for each pixel: 1 if it agrees with the reference, near 0 if not."""
        expected = noise**2 + self.reference_variance
        excess = compute_local_mean(self.residuals**2, 1.5) - NOISE_TOLERANCE * expected
        # Noise averages out over a few pixels and a real change does not, so this test is finer.
        smooth = compute_local_mean(compute_local_mean(self.residuals, 1.0) ** 2, 1.5)
        smooth_excess = smooth - 0.2 * noise**2 - 0.1 * self.reference_variance
        outlier_variance = excess.clip(0) + 4 * smooth_excess.clip(0)
        return noise**2 / (noise**2 + OUTLIER_PENALTY * outlier_variance)


class Reference:
    """The blurred face as known so far, with its ``centre`` and eye distance ``size`` on the grid.

    Its edges may be misplaced by ``edge_error`` HR pixels. An LR pixel is ``factor`` of those wide.
    """

    def __init__(
        self, image: Array, centre: complex, size: float, factor: int, edge_error: float
    ) -> None:
        self.image = image
        self.centre = centre
        self.size = size
        self.factor = factor
        self.edge_error = edge_error
        self.gradient = compute_gradient(image)

    def register(self, frame: Array, positions: Array, noise: float) -> RegisteredFrame:
        """Find where a frame's pixels belong, starting from these positions."""
        positions = self.align(frame, positions, noise)
        values = self.match_lighting(frame, positions, noise)
        for width in FLOW_WIDTHS:
            positions = positions + self.estimate_flow(values, positions, noise, width)
        expected = sampling_matrix(positions, self.image.shape) @ self.image.ravel()
        residuals = values - expected.reshape(frame.shape)
        variance = compute_local_mean(
            abs(self.edge_error * sample_nearest(self.gradient, positions)) ** 2, 1.0
        )
        return RegisteredFrame(positions, values, residuals, self._is_on_face(positions), variance)

    def align(self, frame: Array, positions: Array, noise: float) -> Array:
        """Return `positions` after the shift, scale and rotation that fit the face best."""
        face = self._is_on_face(positions)
        pose = Similarity(self.size, self.centre)
        for _ in range(8):
            step = self._solve_rigid_step(frame[face], positions[face], pose, noise)
            positions = (pose @ as_similarity(step) @ pose.inverse)(positions)
            if (np.hypot(*step[:2]) + np.hypot(*step[2:])) * self.size < 0.01 * self.factor:
                break
        return positions

    def match_lighting(self, frame: Array, positions: Array, noise: float) -> Array:
        """Return `frame` with the brightness and contrast of the reference."""
        face = self._is_on_face(positions)
        # Only broad shading is compared: in fine detail the reference has too little contrast.
        observed = compute_local_mean(frame, 1.5)[face]
        expected = compute_local_mean(sample(self.image, positions), 1.5)[face]
        gain, offset = fit_robustly(
            [expected, np.ones_like(observed)], observed - expected, noise / 3
        )
        return (frame - offset) / max(1 + gain, 0.5)

    def estimate_flow(self, values: Array, positions: Array, noise: float, width: float) -> Array:
        """Return one step of dense Lucas-Kanade flow, with a window of `width` eye distances.

        In each window the flow ``d`` solves ``(G + I / variance) d = b``. ``G`` is the structure
        tensor, the sum of gradient times gradient, and ``b`` the sum of gradient times error. The
        flow's prior ``variance`` is estimated from the frame, so a rigid face gets no flow at all.
        """
        width = width * self.size / self.factor
        gradient = sample_nearest(self.gradient, positions)
        errors = values - sample(self.image, positions)
        weights = 1 / np.maximum(compute_local_mean(errors**2, 1.5), noise**2)

        def sum_over_window(term: Array) -> Array:
            return 2 * np.pi * width**2 * compute_local_mean(weights * term, width)

        b = sum_over_window(gradient * errors)
        # In complex numbers, G d = (trace * d + anisotropy * conj(d)) / 2.
        trace = sum_over_window(abs(gradient) ** 2)
        anisotropy = sum_over_window(gradient**2)

        # Noise alone gives |b|² of about half the trace. The rest measures real flow.
        face = self._is_on_face(positions)
        variance = np.sum((abs(b) ** 2 - trace / 2)[face]) / (np.sum(trace[face] ** 2) + 1e-9)
        if variance <= 0:
            return np.zeros_like(positions)
        diagonal = trace + 1 / variance
        return 2 * (diagonal * b - anisotropy * b.conj()) / (diagonal**2 - abs(anisotropy) ** 2)

    def _solve_rigid_step(
        self, values: Array, positions: Array, pose: Similarity, noise: float
    ) -> Array:
        """Return one Lucas-Kanade step in log scale, angle, x and y, given any gain and offset."""
        expected = sample(self.image, positions)
        jacobian = compute_jacobian(
            sample_nearest(self.gradient, positions), pose.inverse(positions)
        )
        fit = fit_robustly([*jacobian, expected, np.ones_like(values)], values - expected, noise)
        return fit[:4] / pose.scale  # fitted in pixels, where the ridge is a sensible prior

    def _is_on_face(self, positions: Array) -> Array:
        return is_on_face(positions, self.centre, self.size) & inside(self.image, positions)


def is_on_face(positions: Array, centre: complex, eye_distance: float) -> Array:
    """Return whether each position is on the inner face, which moves with the landmarks."""
    return abs(positions - centre) < 1.1 * eye_distance


def fit_robustly(columns: list[Array], target: Array, noise: float) -> Array:
    """Fit ``columns`` to ``target`` by iteratively reweighted least squares (Cauchy weights)."""
    matrix = np.array(columns)
    coefficients = np.zeros(len(columns))
    for _ in range(3 if len(target) else 0):
        residuals = target - coefficients @ matrix
        variance = max(noise, 1.5 * float(np.median(abs(residuals)))) ** 2
        weights = 1 / (variance + residuals**2 / 5)
        coefficients = solve_gauss_newton_step(matrix, target, weights, ridge=1)
    return coefficients


def sample_nearest(image: Array, positions: Array) -> Array:
    """Return the pixel of `image` nearest to each of the complex `positions`."""
    rows = positions.imag.round().astype(int).clip(0, image.shape[0] - 1)
    columns = positions.real.round().astype(int).clip(0, image.shape[1] - 1)
    return image[rows, columns]


def compute_local_mean(values: Array, width: float) -> Array:
    """Return the mean of `values` under a Gaussian with standard deviation `width`."""
    return ndimage.gaussian_filter(values, width, truncate=2.5)
