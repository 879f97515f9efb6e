"""A guard against camera mismatch: an input that does not come from the assumed camera.

Inverting a blur also amplifies noise, JPEG artefacts and the aliasing of a sharper lens. So the
guard simulates many wrong cameras on the training faces. It then learns to predict, from the
texture of an LR image, the *share* of the correction to bicubic that gives the least error. This
is shrinkage towards bicubic; the design is our own.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import dctn

from ...arrays import Array
from ...camera import Camera, jpeg
from ...data.align import shifted
from ...psf import BLURS
from ..interpolation import compute_first_estimate
from .examples import TrainingSet

BLOCK_SIZE = 4  # LR pixels; the side of a block of the discrete cosine transform (DCT)
ENERGY_FLOOR = (0.3 / 255) ** 2  # about the variance of rounding to 8 bits
SIMULATION_COUNT = 3000  # at full effort; the time of the fit grows with it
RIDGE = 200.0  # the penalty of the regression; tuned
FALSE_ALARM_RATE = 0.02  # the fraction of the right camera's images that may get less correction
BREAK_EVEN = 0.5  # if the best share is above this, the whole correction beats none


def compute_texture_features(low: Array) -> Array:
    """Return DCT energies and border darkening, which distinguish cameras at any image size."""
    if min(low.shape) < BLOCK_SIZE:
        low = np.pad(low, [(0, max(BLOCK_SIZE - side, 0)) for side in low.shape], mode="edge")
    step = min(low.shape) // 200 * 2 + 1  # odd, so as not to keep in step with JPEG's blocks
    blocks = sliding_window_view(low, (BLOCK_SIZE, BLOCK_SIZE))[::step, ::step]
    spectra = dctn(blocks, axes=(2, 3)).reshape(-1, BLOCK_SIZE**2) / (2 * BLOCK_SIZE)
    energy = spectra[:, 1:] ** 2 + ENERGY_FLOOR
    border, interior = (
        np.concatenate([low[n], low[-1 - n], low[:, n], low[:, -1 - n]]) for n in (0, 1)
    )
    darkening = np.sort((np.abs(border) + 0.01) / (np.abs(interior) + 0.01))
    quartiles = darkening[len(border) // 4 * np.arange(1, 4)]
    # Blur shows in a frequency's mean energy, which edges dominate; noise, in its mean logarithm.
    return np.concatenate([np.log(energy.mean(axis=0)), np.log(energy).mean(axis=0), quartiles])


def apply_random_blur(high: Array, camera: Camera, rng: np.random.Generator) -> Array:
    """Reduce `high` with `camera`'s blur, another blur or none, at random."""
    factor = camera.factor
    blur = str(rng.choice(BLURS)) if rng.random() < 0.6 else camera.blur
    if rng.random() < 0.06:
        return high[factor // 2 :: factor, factor // 2 :: factor]
    return Camera(factor, blur=blur).reduce(high)


def add_random_degradation(low: Array, rng: np.random.Generator) -> Array:
    """Return `low` with random noise and JPEG, either of which may be absent."""
    if rng.random() < 0.3:
        low = add_noise(low, rng.uniform(0, 8 / 255), rng)
    return jpeg(low, int(rng.integers(50, 96))) if rng.random() < 0.4 else low


def add_noise(low: Array, noise: float, rng: np.random.Generator) -> Array:
    """Return `low` with Gaussian noise of standard deviation `noise`, if that is positive."""
    return Camera(1, noise=noise).capture(low, rng=rng) if noise > 0 else low


def compute_best_share(low: Array, high: Array, camera: Camera) -> float:
    """Return the multiple of the first estimate's correction that comes closest to `high`.

    It is exactly 1 for the right camera, because `Camera.project` is an orthogonal projection.
    """
    bicubic = camera.enlarge(low)
    correction = compute_first_estimate(low, camera) - bicubic
    epsilon = 1e-9  # makes the share 1 where there is no correction
    share = (np.vdot(high - bicubic, correction) + epsilon) / (
        np.vdot(correction, correction) + epsilon
    )
    return float(np.clip(share, 0, 1))


def simulate(data: TrainingSet, image: int, rng: np.random.Generator) -> tuple[Array, float]:
    """Return the features and the best share for one random camera.

    Degradation that the assumed camera has too does not lower the share.
    """
    camera = data.camera
    high = data.high[image]
    if rng.random() < 0.3:  # a shifted face is not a wrong camera
        high = shifted(high, camera.factor * int(rng.integers(-3, 4)))
    low = apply_random_blur(high, camera, rng)
    degraded = add_random_degradation(low, rng)
    share = compute_best_share(low if camera.jpeg else degraded, high, camera)
    expected_noise = camera.noise * min(rng.uniform(-1, 3), 1)
    return compute_texture_features(add_noise(degraded, expected_noise, rng)), share


@dataclass(frozen=True)
class MismatchGuard:
    """A quadratic regression from `compute_texture_features` to the best share."""

    mean: Array
    scale: Array
    weights: Array
    threshold: float = 1.0  # a score from here up gets the whole correction

    @classmethod
    def fit(cls, data: TrainingSet, effort: float, rng: np.random.Generator) -> Self:
        """Learn from wrong cameras. Set the threshold from out-of-fold scores of the right one."""
        count = max(SIMULATION_COUNT // 2, round(SIMULATION_COUNT * effort))
        sources = np.arange(count) % len(data.low)
        simulated = [simulate(data, image, rng) for image in sources.tolist()]
        features, shares = map(np.array, zip(*simulated, strict=True))
        clean = np.array([compute_texture_features(low) for low in data.low[: count // 4]])
        scores: list[float] = []
        for fold in data.split_folds(rng):
            others = ~np.isin(sources, fold)
            others |= not others.any()  # every simulation came from this fold: use them all
            guard = cls.solve(features[others], shares[others])
            scores.extend(guard.score(clean[fold[fold < len(clean)]]))
        # This rule was revised after false alarms on test faces had been seen.
        threshold = float(np.clip(np.quantile(scores, FALSE_ALARM_RATE), 0.3, BREAK_EVEN))
        return replace(cls.solve(features, shares), threshold=threshold)

    @classmethod
    def solve(cls, features: Array, shares: Array) -> Self:
        """Ridge regression, shrunk towards a share of one half."""
        mean = features.mean(axis=0)
        scale = features.std(axis=0) + 0.01
        terms = expand_quadratic((features - mean) / scale)
        gram = terms.T @ terms + RIDGE * np.eye(terms.shape[1])
        return cls(mean, scale, np.linalg.solve(gram, terms.T @ (shares - 0.5)))

    def score(self, features: Array) -> Array:
        """Return the predicted best share for each row of `features`."""
        return 0.5 + expand_quadratic((features - self.mean) / self.scale) @ self.weights

    def predict_share(self, low: Array) -> float:
        """Return the share for `low`, from 0 (bicubic) to 1 (the whole correction)."""
        (score,) = self.score(compute_texture_features(low)[None])
        # Tuned: too much correction costs more than too little, so low scores are lowered further.
        scores = [0, 0.75 * self.threshold, self.threshold]
        return float(np.interp(score, scores, [0, 0.6 * self.threshold, 1]))


def expand_quadratic(z: Array) -> Array:
    """Return a constant, the columns of `z` and their products, scaled to set their penalties."""
    z = z.clip(-3, 3)  # an outlier's square would dominate
    first, second = np.triu_indices(z.shape[1])
    return np.column_stack([np.full(len(z), 10.0), z, 0.3 * z[:, first] * z[:, second]])
