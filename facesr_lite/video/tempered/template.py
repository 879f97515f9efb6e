"""The appearance of the tracked face, and the sub-pixel refinement of its pose.

The template is part first frame, part running mean of the recent ones. The mean follows a head that
turns or talks. But with any such *template update*, small errors add up to a drift, which the first
frame's weight prevents.

References
----------
Matthews, Ishikawa and Baker, "The template update problem", 2004. Baker and Matthews,
"Lucas-Kanade 20 years on: a unifying framework", 2004.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...arrays import Array
from ...geometry import Similarity, grid, sample
from ..lucas_kanade import (
    HEIGHT,
    PITCH,
    WIDTH,
    as_similarity,
    compute_gradient,
    compute_jacobian,
    make_taper,
    solve_gauss_newton_step,
)
from .cutout import Cutout

# These values were tuned by experiment.
BLOCKS = 4  # along each axis; a hand or a blink affects some blocks, and the others still match
BLUR = 0.45  # in samples; it suppresses aliasing, which does not move with the face
FIRST_FRAME_WEIGHT = 0.4  # in the template; the running mean has the rest
LEARNING_RATE = 0.3  # of the running mean
MAX_ITERATIONS = 12  # of Lucas-Kanade
OUTLIER_RATIO = 6.0  # a squared error of this many times the typical one has half the weight
BORDER_ERROR_RANGE = (2.5, 4.0)  # that ratio at the border: noise below, and background above
MIN_SIGNIFICANCE = 6.0  # standard deviations above the covariance that noise alone would give


def split_blocks(values: Array) -> Array:
    """Reshape a grid of `values` to ``(blocks, values in each)``."""
    blocks = values.reshape(BLOCKS, len(values) // BLOCKS, BLOCKS, -1)
    return blocks.swapaxes(1, 2).reshape(BLOCKS**2, -1)


def split_centred_blocks(values: Array, visible: Array) -> Array:
    """Return the blocks of `values` minus their means, and 0 where `visible` is False."""
    blocks = split_blocks(values)
    return split_blocks(visible) * (blocks - blocks.mean(axis=1, keepdims=True))


def estimate_signal_power(power: Array, noise: Array, min_fraction: float) -> Array:
    """Return ``power - noise``, but at least `min_fraction` of `power`, so that it is positive."""
    return np.maximum(power - noise, min_fraction * power) + 1e-12


def compute_relative_errors(error: Array, visible: Array) -> Array:
    """Return the local mean of ``error**2``, as a multiple of its typical value.

    The local mean reveals occlusion, which covers whole regions, unlike noise.
    """
    local = visible * ndimage.uniform_filter(error**2, 3)
    typical = np.sort(local[visible])[int(0.3 * visible.sum())]
    return local / (typical + 2e-7)


@dataclass(frozen=True)
class View:
    """A frame's `values` on the template's grid, their visibility, and their `noise` variance."""

    values: Array
    visible: Array
    noise: float


@dataclass(frozen=True)
class Match:
    """A pose, the frame as seen there, and its correlation with the template."""

    pose: Similarity
    view: View
    correlation: float
    update: Array  # the view in the template's light, with outliers weighted down
    gain: float  # view = gain * template + offset
    offset: float


class Template:
    """The appearance of the tracked face, on a grid of ``points`` in face coordinates.

    Parameters
    ----------
    frame : (H, W) ndarray
        The first frame.
    pose : Similarity
        The pose of the face in that frame.
    """

    def __init__(self, frame: Array, pose: Similarity) -> None:
        block_width = int(
            np.clip(round(pose.scale * WIDTH / BLOCKS / PITCH), 3, 9)
        )  # samples a block
        block_height = round(block_width * HEIGHT / WIDTH)
        self.pitch = WIDTH / (BLOCKS * block_width)
        self.points = self.pitch * grid(BLOCKS * block_width, BLOCKS * block_height, 1)
        self.taper = make_taper(self.points)
        self.block_taper = split_blocks(self.taper**2).mean(axis=1)
        self.blur = BLUR * max(self.pitch, 1 / pose.scale)
        cutout = Cutout(frame, pose, self.blur)
        positions = pose(self.points)
        self.first = View(
            cutout.sample(positions), cutout.is_visible(positions), cutout.noise_variance
        )
        self.face = self.recent = self.first.values
        self.gain = 1.0
        self.offset = 0.0

    def sample(self, values: Array, points: Array) -> Array:
        """Interpolate values that lie on the template's grid.

        Parameters
        ----------
        values : ndarray
            One value for each of ``self.points``.
        points : complex ndarray
            The positions to read, in face coordinates.

        Returns
        -------
        ndarray
            One value for each position.
        """
        return sample(values, (points - self.points[0, 0]) / self.pitch)

    def refine(self, frame: Array, pose: Similarity) -> Match:
        """Refine a pose by robust inverse compositional Lucas-Kanade, with gain and offset.

        Parameters
        ----------
        frame : (H, W) ndarray
            The current frame.
        pose : Similarity
            The initial estimate, which must be within about a pixel.

        Returns
        -------
        Match
            The refined ``pose``, the ``view`` of the face there, and its ``correlation``.
        """
        cutout = Cutout(frame, pose, self.blur)
        motion = compute_jacobian(compute_gradient(self.face, self.pitch), self.points)
        jacobian = np.vstack([motion, self.face.ravel(), np.ones(self.face.size)])
        for iteration in range(MAX_ITERATIONS):
            positions = pose(self.points)
            observed = cutout.sample(positions)
            visible = cutout.is_visible(positions) & self.first.visible
            if visible.sum() <= self.first.visible.sum() / 2:
                return Match(
                    pose, View(observed, visible, 0), 0.0, self.face, self.gain, self.offset
                )
            if iteration == 0:
                error = observed - self.gain * self.face
                error -= np.median(error)
            relative = compute_relative_errors(error, visible)
            weights = visible / (1 + (relative / OUTLIER_RATIO) ** 2)  # Cauchy weights
            fit = solve_gauss_newton_step(
                jacobian, observed, weights * self._compute_region_weights(relative, visible)
            )
            error = observed - (fit @ jacobian).reshape(observed.shape)
            gain = max(fit[4], 0.05)
            step = (fit[:4] / gain).clip(-0.1, 0.1)
            pose = pose @ as_similarity(step).inverse
            if iteration and abs(step).max() < 0.02 * self.pitch:
                break
        view = View(observed, visible, cutout.noise_variance)
        correlation = self.correlate(view, self.face, cutout.noise / (self.pitch * pose.scale))
        update = self.face + (weights + visible) / 2 * error / gain
        return Match(pose, view, correlation, update, gain, offset=fit[5])

    def _compute_region_weights(self, relative: Array, visible: Array) -> Array:
        """Return the taper, raised towards 1 if the border moves with the face."""
        border = 1 - self.taper
        border_error = np.vdot(relative, border) / (np.vdot(visible, border) + 1e-9)
        return np.maximum(self.taper, np.interp(border_error, BORDER_ERROR_RANGE, (1, 0)))

    def correlate(self, view: View, face: Array, noise: float = 0) -> float:
        """Return the normalised cross-correlation, corrected for noise and averaged over blocks.

        Parameters
        ----------
        view : View
            A frame's values on the template's grid.
        face : ndarray
            The values to compare them with.
        noise : float
            The standard deviation of the noise in one sample.

        Returns
        -------
        float
            From -1 to 1. It is 0 if that noise alone could have agreed with `face` as well.
        """
        observed = split_centred_blocks(view.values, view.visible)
        expected = split_centred_blocks(face, view.visible)
        covariance = np.vecdot(observed, expected)
        expected_power = np.vecdot(expected, expected) + 1e-12
        if covariance.clip(0).sum() <= MIN_SIGNIFICANCE * noise * np.sqrt(expected_power.sum()):
            return 0.0
        noise_power = split_blocks(view.visible).sum(axis=1) * view.noise
        observed_power = estimate_signal_power(
            np.vecdot(observed, observed), noise_power, min_fraction=0.15
        )
        correlations = covariance / np.sqrt(observed_power * expected_power)
        # A featureless block says little, and so does one on the border.
        weights = np.sqrt(expected_power.clip(0, np.median(expected_power))) * self.block_taper
        return float(correlations.clip(-1, 1) @ weights / weights.sum())

    def learn(self, match: Match) -> None:
        """Update the template: move its running mean towards the face in a frame.

        Parameters
        ----------
        match : Match
            The result of `refine` for that frame.
        """
        self.recent = self.recent + LEARNING_RATE * (match.update - self.recent)
        self.face = FIRST_FRAME_WEIGHT * self.first.values + (1 - FIRST_FRAME_WEIGHT) * self.recent
        self.gain = match.gain
        self.offset = match.offset
