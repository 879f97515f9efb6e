"""Distinguishing sensor noise from compression error, by the registered frames' residuals.

Sensor noise is white: it is new in each pixel and each frame, and equally strong everywhere. A
video codec removes that noise, and builds most frames as moved copies of earlier ones. Its errors
are smooth, gather at edges, and repeat from frame to frame. They measure as almost no noise, and a
fusion that assumes so amplifies them into a mesh pattern.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array
from ..noise import estimate_noise
from .register import RegisteredFrame, compute_local_mean, sample_nearest

# The first four values were tuned on H.264 clips of training people, from crf 18 to 28.
# docs/results.md says what influenced the last three.
CODEC_NOISE = 4 / 255  # the part of a codec's error that averages out
SHARED_ERROR = 1.35 / 255  # the part that does not, in an area of one LR pixel
CODEC_BLUR = 0.22  # in LR pixels: a codec weakens fine detail first
DETAIL_POWER = 5  # a frame with 10% less fine detail than frame 0 has 0.9 ** 5 of its weight
MIN_FRAME_COUNT = 12  # fewer cannot distinguish compression from registration error
WHITE_MISFIT = 1.2  # white noise leaves residuals of up to this many times their own estimate
EXACT_MISFIT = 0.15 / 255  # and a noise-free clip leaves this much, times √frames


@dataclass(frozen=True)
class ErrorModel:
    """Independent ``noise``, and ``compression`` from 0 (a raw clip) to 1 (a compressed one)."""

    noise: float
    compression: float = 0.0

    @classmethod
    def estimate(cls, frames: list[RegisteredFrame], noise: float, lattice: Array) -> Self:
        """Estimate the errors from the residuals of `frames`, given their white `noise`.

        `lattice` marks the HR pixels that frame 0 samples. Call `can_be_compressed` first.
        """
        frames = [frame for frame in frames if frame.on_face.any()]
        if not frames:
            return cls(noise)
        misfits = [compute_local_mean(frame.residuals**2, 1.5)[frame.on_face] for frame in frames]
        # Quantiles, because a blink or a hand may spoil part of the face.
        low, typical = np.quantile(np.concatenate(misfits), [0.3, 0.6])
        explained = (WHITE_MISFIT * estimate_white_noise(frames)) ** 2 + len(
            frames
        ) * EXACT_MISFIT**2
        not_white = 4 * (1 - explained / (typical + 1e-12))
        # Copies of a still frame leave no residual, so they must be recognised by standing still.
        still = 2 * compute_fraction_on(lattice, frames) - 1
        compression = np.clip(max(not_white, still), 0, 1) * (1 - (noise / CODEC_NOISE) ** 4)
        if compression == 0:
            return cls(noise)
        variance = max(noise**2, low) + compression * CODEC_NOISE**2
        return cls(float(np.sqrt(variance)), float(compression))

    def compute_frame_weight(self, detail: float) -> float:
        """Return the weight of a frame that has the fraction `detail` of frame 0's fine detail.

        A codec spends more bits on some frames, and those keep more detail and have less error.
        """
        return float(np.clip(detail, 0.5, 1.1) ** (DETAIL_POWER * self.compression) / self.noise**2)

    def compute_shared_variance(self, factor: int) -> float:
        """Return the variance, in one HR pixel, of the error that does not average out."""
        return self.compression * (factor * SHARED_ERROR) ** 2

    @property
    def extra_blur(self) -> float:
        """The blur that the codec adds to the camera's, in LR pixels."""
        return self.compression * CODEC_BLUR


def can_be_compressed(first: Array, count: int, noise: float) -> bool:
    """Return whether to test for compression in `count` frames with this white `noise`.

    A short clip is tested only if its `first` frame has integer grey levels, as a file has.
    """
    if noise >= CODEC_NOISE:  # a codec that keeps this noise loses little else
        return False
    return count >= MIN_FRAME_COUNT or np.allclose(255 * first, np.rint(255 * first), atol=0.01)


def estimate_white_noise(frames: list[RegisteredFrame]) -> float:
    """Return the standard deviation of the white noise in the residuals of `frames`."""
    levels = [
        estimate_noise(f.residuals[np.ix_(f.on_face.any(axis=1), f.on_face.any(axis=0))])
        for f in frames
        if f.on_face.sum() > 25
    ]
    return float(np.median(levels)) if levels else np.inf


def measure_fine_detail(pixels: Array, face: Array) -> float:
    """Return the mean square of what a slight blur removes from `pixels` in the mask `face`."""
    detail = (pixels - compute_local_mean(pixels, 0.7))[face]
    return float(detail @ detail + 1e-9) / max(detail.size, 1)


def compute_fraction_on(pixels: Array, frames: list[RegisteredFrame]) -> float:
    """Return the fraction of the face's samples that fall in the HR mask `pixels`."""
    positions = np.concatenate([frame.positions[frame.on_face] for frame in frames])
    return float(sample_nearest(pixels, positions).mean())
