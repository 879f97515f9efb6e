"""Calibration: estimating a reference and an error model from the first few frames.

Registration needs a good reference, and a good reference needs registration. So each of the first
frames is registered to the fusion of the frames before it, starting from frame 0 alone.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...data.align import eye_distance
from ...geometry import as_complex, pixel_positions
from ..noise import estimate_noise
from .classical import solve_wiener
from .errors import ErrorModel, can_be_compressed, estimate_white_noise, measure_fine_detail
from .grid import Grid
from .register import Reference, RegisteredFrame, is_on_face
from .samples import SampleAccumulator

CALIBRATION_FRAMES = 16  # tuned; these frames are held in memory together
MIN_NOISE = 0.7 / 255  # tuned; it allows for the error of the camera model


@dataclass(frozen=True)
class Crop:
    """The part of a frame around the face, and where the track puts its pixels in frame 0."""

    pixels: Array
    points: Array


@dataclass(frozen=True)
class Target:
    """The view to restore: frame 0's face, its landmarks, its grid, and the spectrum of faces."""

    pixels: Array
    landmarks: Array
    grid: Grid
    spectrum: Array

    @property
    def centre(self) -> complex:
        """The centre of the face on the grid."""
        return complex(self.grid.to_grid_positions(as_complex(self.landmarks)).mean())

    @property
    def size(self) -> float:
        """The eye distance on the grid."""
        return self.grid.camera.factor * float(eye_distance(self.landmarks))

    def calibrate(self, crops: list[Crop]) -> tuple[Reference, ErrorModel]:
        """Return the reference and the error model for frame 0 and the later `crops`."""
        stated = self.grid.camera.noise
        noise = max(stated or estimate_noise(self.pixels), MIN_NOISE)
        reference = self.build_reference([], noise)
        frames = []
        for count, crop in enumerate(crops, 2):
            frames.append(self.register(crop, reference, noise))
            if count.bit_count() == 1 or count > len(crops):  # at each doubling, and at the end
                if not stated:
                    held_out = frames[len(frames) // 2 :]
                    noise = max(min(noise, estimate_white_noise(held_out)), MIN_NOISE)
                reference = self.build_reference(frames, noise)
        if not can_be_compressed(self.pixels, 1 + len(crops), noise):
            return reference, ErrorModel(noise)

        frames = [self.register(crop, reference, noise) for crop in crops]
        errors = ErrorModel.estimate(
            frames, noise, self.accumulate([], ErrorModel(noise)).weights > 0
        )
        if errors.compression:
            reference = self.build_reference(frames, errors.noise)
        return reference, errors

    def register(self, crop: Crop, reference: Reference, noise: float) -> RegisteredFrame:
        """Register `crop` to `reference`."""
        return reference.register(crop.pixels, self.grid.to_grid_positions(crop.points), noise)

    def accumulate(
        self, frames: Iterable[RegisteredFrame], errors: ErrorModel
    ) -> SampleAccumulator:
        """Return the samples of frame 0, which is never an outlier, and of `frames`."""
        grid = replace(self.grid, extra_blur=errors.extra_blur)
        samples = SampleAccumulator(grid, errors.compute_shared_variance(grid.camera.factor))
        positions = grid.to_grid_positions(pixel_positions(self.pixels.shape))
        samples.add(positions, self.pixels, np.full(positions.shape, errors.noise**-2))
        first_detail = measure_fine_detail(
            self.pixels, is_on_face(positions, self.centre, self.size)
        )
        for frame in frames:
            weight = errors.compute_frame_weight(
                measure_fine_detail(frame.values, frame.on_face) / first_detail
            )
            samples.add(
                frame.positions, frame.values, weight * frame.compute_robust_weights(errors.noise)
            )
        return samples

    def build_reference(self, frames: list[RegisteredFrame], noise: float) -> Reference:
        """Return the blurred face that frame 0 and `frames` give."""
        factor = self.grid.camera.factor
        samples = self.accumulate(frames, ErrorModel(noise))
        # Smoothed less than usual: detail missing here would make every frame seem to disagree.
        image = self.grid.blur(solve_wiener(samples, 3 * self.spectrum, steps=15))
        edge_error = 0.22 * factor / (1 + len(frames)) ** 0.3  # tuned
        return Reference(image, self.centre, self.size, factor, edge_error)
