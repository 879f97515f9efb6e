"""The baselines for the trackers: the part filter as a loop over particles, and OpenCV's CSRT."""

from typing import Any

import cv2
import numpy as np
from skimage.transform import SimilarityTransform, warp

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.data import eye_distance
from facesr_lite.video import PartFilter, PartModel, appearance
from facesr_lite.video.noise import estimate_noise
from facesr_lite.video.smc import apply_kalman_update


class LoopedAppearance(appearance.Appearance):
    """The same update, one particle at a time, with scikit-image extracting each patch."""

    def update(self, cloud: appearance.Cloud, frame: Array) -> tuple[appearance.Cloud, Array]:
        size = float(np.exp(cloud.locations[..., 2].mean()))
        sigma = self.camera.noise or estimate_noise(frame)
        frame = self.model.band_limited(frame, size)
        resolution = self.model.resolution
        means, variances = np.empty(cloud.means.shape), np.empty(cloud.means.shape)
        costs = np.empty(cloud.means.shape[:2])
        for i, part in enumerate(self.model.parts):
            noise = appearance.compute_measurement_variance(part, sigma, resolution / size)
            max_cost = appearance.compute_max_cost(self.model, i, size)
            centre = (np.array(part.mean.shape[::-1]) - 1) / 2
            for n, (x, y, log_size) in enumerate(cloud.locations[i]):
                pitch = np.exp(log_size) / resolution
                to_frame = SimilarityTransform(scale=pitch, translation=(x, y) - pitch * centre)
                patch = warp(frame, to_frame, output_shape=part.mean.shape, mode="edge", clip=False)
                (observed,), (residual,) = part.project(patch)
                mean, variance = cloud.means[i, n], cloud.variances[i, n]
                cost = appearance.compute_negative_log_likelihood(
                    observed - mean, variance, residual, noise
                )
                costs[i, n] = np.minimum(cost, max_cost)
                means[i, n], variances[i, n] = apply_kalman_update(mean, variance, observed, noise)
        return appearance.Cloud(cloud.locations, means, variances), -costs


def track_parts_in_loop(frames: Array, start: Array, parts: PartModel, camera: Camera) -> Array:
    """Return the landmarks of ``track(method="parts")``, computed with `LoopedAppearance`."""
    part_filter = PartFilter(parts, camera, particles=300, rng=0)
    part_filter.appearance = LoopedAppearance(parts, camera)
    return np.array([belief.landmarks for belief in part_filter.run(frames, start)])


def track_with_csrt(frames: Array, start: Array, box_size: float = 2.6) -> tuple[Array, Array]:
    """Return the landmarks and lost flags from CSRT, on a square of `box_size` eye distances.

    CSRT tracks an upright box, so the landmarks follow that box's shift and scale.
    """
    cv2.setNumThreads(1)
    pictures = (frames.clip(0, 1) * 255).round().astype(np.uint8)
    side = box_size * eye_distance(start)
    first_box = np.r_[start.mean(axis=0) - side / 2, side, side].round().astype(int)
    tracker: Any = cv2.TrackerCSRT.create()
    tracker.init(pictures[0], tuple(first_box.tolist()))
    boxes = [first_box]
    is_lost = [False]
    for picture in pictures[1:]:
        is_found, box = tracker.update(picture)
        boxes.append(box if is_found else boxes[-1])
        is_lost.append(not is_found)
    corners, sides = np.split(np.array(boxes)[:, None], 2, axis=-1)
    return corners + (start + 0.5 - first_box[:2]) * sides / first_box[2:] - 0.5, np.array(is_lost)
