"""Re-identification: deciding from a gallery of earlier views whether a face is the same one.

Any two faces correlate well, because both are faces. So views are compared by what is particular to
them: the *partial correlation* of their fine detail, with the mean face's detail regressed out.
"""

from collections import deque
from dataclasses import replace

import numpy as np
from scipy import ndimage

from ...arrays import Array
from ...geometry import as_xy, sample
from .regressor import FACE_GRID, FACE_PITCH
from .template import Match, Template, View, estimate_signal_power

# These values were tuned on training people and on the real clips of docs/results.md.
DETAIL_SCALE = 0.18  # eye distances; anything smoother is mostly lighting
# The similarity that a match needs. It falls from the maximum to the minimum as the face's
# similarity to its first view falls through `VARIATION_RANGE`.
MAX_THRESHOLD, MIN_THRESHOLD = 0.8, 0.6
VARIATION_RANGE = (0.88, 0.97)
HALF_PENALTY = 0.1  # two people agree in half a face more easily than in a whole one
INNER_PENALTY = -0.05  # clutter lowers the similarity even of the inner face
NOISE_MARGIN = 1.3  # multiplies the noise variance of a tracked face, and divides a lost one's
KEYFRAME_SIMILARITY = 0.9  # a view that is less similar to every keyframe becomes one
MAX_KEYFRAMES = 24
MIN_FACE_CORRELATION = 0.35  # with the first view or with the mean face
# Two vertical strips beside the head, in face coordinates.
BACKGROUND_POINTS = 2.1 * np.array([[-1], [1]]) + 1j * np.linspace(-1.5, 1, 12)


def is_cluttered(frame: Array, match: Match) -> bool:
    """Return whether the background varies on both sides of a face. One may show a neighbour."""
    variance = sample(frame, match.pose(BACKGROUND_POINTS)).var(axis=1).min()
    return bool(variance > 0.1 * match.view.values.var() + 4 * match.view.noise)


class Identity:
    """The views of one person so far: the first, the latest, and some keyframes between."""

    def __init__(self, template: Template, mean_face: Array) -> None:
        self.template = template
        # On so small a grid, a Gaussian filter is quickest as one matrix for each axis.
        self.smooth_rows, self.smooth_columns = (
            ndimage.gaussian_filter1d(
                np.eye(count), DETAIL_SCALE / template.pitch, 0, mode="nearest"
            )
            for count in template.points.shape
        )
        blurred = ndimage.gaussian_filter(mean_face, template.blur / FACE_PITCH)
        self.mean_face = sample(blurred, (template.points - FACE_GRID[0, 0]) / FACE_PITCH)
        self.mean_detail = self.extract_detail(
            replace(template.first, values=self.mean_face)
        ).values
        # The whole face, then four halves of it, one of which a hand may have left clear.
        x, y = as_xy(template.points.ravel()).T
        regions = np.array([np.ones(x.size), y < 0.1, y > -0.2, x < 0.15, x > -0.15])
        # Last, the face without its outline. It counts only where clutter changes the outline.
        inner = np.exp(-(((x / 0.75) ** 2 + (y / 0.95) ** 2) ** 3))
        self.regions = np.vstack([regions * template.taper.ravel(), inner])
        self.penalties = np.array([0, *4 * [HALF_PENALTY], np.inf])
        self.first = self.latest = self.extract_detail(template.first)
        self.keyframes = deque[View](maxlen=MAX_KEYFRAMES)
        self.threshold = MAX_THRESHOLD

    def is_same_person(self, frame: Array, match: Match, *, lost: bool) -> bool:
        """Return whether `match` shows this person. `lost` is the state of the previous frame."""
        view = match.view
        penalties = self.penalties.copy()
        if is_cluttered(frame, match):
            penalties[-1] = INNER_PENALTY
        margin = 1 / NOISE_MARGIN if lost else NOISE_MARGIN
        detail = self.extract_detail(replace(view, noise=margin * view.noise))
        similarities = self.compute_similarities(detail, [self.first, *self.keyframes, self.latest])
        if np.max(similarities - penalties) <= self.threshold:
            return False
        return similarities[0, 0] > MIN_FACE_CORRELATION or self.is_face(view)

    def add_view(self, view: View) -> None:
        """Add `view` to the gallery, and lower the threshold if the face has varied."""
        self.latest = self.extract_detail(view)
        noisier = replace(self.latest, noise=NOISE_MARGIN * self.latest.noise)
        similarities = self.compute_similarities(noisier, [self.first, *self.keyframes])
        if np.max(similarities - self.penalties) < KEYFRAME_SIMILARITY:
            self.keyframes.append(self.latest)
        target = min(
            self.threshold,
            np.interp(similarities[0, :-1].max(), VARIATION_RANGE, (MIN_THRESHOLD, MAX_THRESHOLD)),
        )
        self.threshold += 0.3 * (target - self.threshold)

    def is_face(self, view: View) -> bool:
        """Return whether `view` resembles the first view or the mean face, which limits drift."""
        references = (self.template.first.values, self.mean_face)
        return any(
            self.template.correlate(view, face) > MIN_FACE_CORRELATION for face in references
        )

    def extract_detail(self, view: View) -> View:
        """Return `view` without its low frequencies, as flat arrays."""
        smooth = self.smooth_rows @ view.values @ self.smooth_columns.T
        # The fraction of the blurred noise's variance that this subtraction passes.
        ratio = (DETAIL_SCALE / self.template.blur) ** 2
        noise_gain = 1 - 4 / (2 + ratio) + 1 / (1 + ratio)
        return View((view.values - smooth).ravel(), view.visible.ravel(), noise_gain * view.noise)

    def compute_similarities(self, detail: View, others: list[View]) -> Array:
        """Return the ``(others, regions)`` partial correlations, corrected for noise."""
        weights = self.regions * detail.visible
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        rows = np.array([view.values for view in (detail, *others)])
        noise = np.array([[view.noise] for view in (detail, *others)])
        mean = self.mean_detail
        along_mean = (rows * mean) @ weights.T / np.sqrt(weights @ mean**2 + 1e-12)
        covariance = (rows[1:] * rows[0]) @ weights.T - along_mean[1:] * along_mean[0]
        power = estimate_signal_power(rows**2 @ weights.T - along_mean**2, noise, min_fraction=0.01)
        return covariance / np.sqrt(power[1:] * power[0])
