"""Tracking and fusion on real clips, which are reduced so that the original is the ground truth.

The reference landmarks are model-labelled, by tools/label_clip.py. The training faces are ORL's,
and no tracker or fusion method is told the noise.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from facesr_lite import Camera, pretrained, psnr, track
from facesr_lite.arrays import Array
from facesr_lite.data import eye_distance
from facesr_lite.experiments import Finding, Study, Trials, carphone, compare_fusions, face_mask
from facesr_lite.experiments.cases import Row
from facesr_lite.experiments.clips import read_labelled_clip
from facesr_lite.experiments.trials import tabulate_means
from facesr_lite.geometry import as_complex, to_low
from facesr_lite.video import part_mask
from facesr_lite.video.tracking import TRACKERS
from facesr_lite.video.tracks import landmark_error

from .benchmarks.tracking_baselines import track_with_csrt

NOISE = 5 / 255  # standard deviation added after the reduction, as in the synthetic clips
CSRT_BOX_SIZES = (2.0, 2.6, 3.2)  # eye distances; each clip gets the best of them


def reduce_clip(frames: Array, labels: Array, factor: int, seed: int) -> tuple[Array, Array]:
    """Return `frames` reduced by `factor` with noise, and `labels` in LR pixels."""
    return Camera(factor, noise=NOISE).capture(frames, rng=seed), to_low(labels, factor)


def score_against_labels(landmarks: Array, labels: Array) -> Row:
    """Return the mean errors in eye distances and degrees, and the frames with error < 0.25."""
    error = landmark_error(landmarks, labels) / np.nanmedian(eye_distance(labels))
    actual, expected = (as_complex(points[:, 1] - points[:, 0]) for points in (landmarks, labels))
    roll = np.nanmean(abs(np.angle(actual * expected.conj(), deg=True)))
    return {"error": np.nanmean(error), "roll error": round(roll, 1), "held": np.sum(error < 0.25)}


def track_real_clip(study: Study, frames: Array, labels: Array) -> list[Row]:
    """Score our trackers and OpenCV's CSRT on reduced `frames`, from frame 0's `labels`."""
    parts = Trials.of(study).parts
    rows = []
    for factor in [4] if study.quick else [2, 4]:
        low, truth = reduce_clip(frames, labels, factor, study.seed)
        tracks = {}
        for method in TRACKERS:
            result = track(low, truth[0], parts, Camera(factor), method=method, rng=study.seed)
            tracks[method] = result.landmarks, result.lost
        candidates = [track_with_csrt(low, truth[0], box_size) for box_size in CSRT_BOX_SIZES]
        errors = [score_against_labels(landmarks, truth)["error"] for landmarks, _ in candidates]
        tracks["CSRT"] = candidates[np.argmin(errors)]
        for method, (landmarks, is_lost) in tracks.items():
            row = {"factor": factor, "method": method} | score_against_labels(landmarks, truth)
            rows.append(row | {"reported lost": is_lost.sum()})
    return rows


def fuse_real_clip(study: Study, frames: Array, start: Array) -> list[Row]:
    """Reduce `frames` 4 times, track them from `start`, and score the estimates of frame 0."""
    camera = Camera(4)
    low, low_start = reduce_clip(frames, start, camera.factor, study.seed)
    result = track(low, low_start, Trials.of(study).parts, camera, rng=study.seed)
    faces = compare_fusions(low, result, study.faces().split(0)[0], camera)
    faces["blind, frame 0"] = pretrained("blind").upscale(low[0])
    truth = camera.pad(frames[0])
    masks = {"face": face_mask(start, truth.shape), "parts": part_mask(start, truth.shape)}
    return [
        {"scored in": region, "method": method, "psnr": psnr(face, truth, mask=mask)}
        for region, mask in masks.items()
        for method, face in faces.items()
    ]


def evaluate_carphone_tracking(study: Study) -> list[Finding]:
    """Score every tracker on Carphone's 120 frames."""
    rows = pd.DataFrame(track_real_clip(study, *carphone()))
    return [Finding("carphone-tracking", "Tracking Carphone", rows, rows.round(3))]


def evaluate_carphone_fusion(study: Study) -> list[Finding]:
    """Fuse Carphone from several first frames, beside the single-image network."""
    frames, labels = carphone()
    rows = pd.DataFrame(
        {"first frame": first} | row
        for first in ([0] if study.quick else range(0, 60, 10))
        for row in fuse_real_clip(study, frames[first:], labels[first])
    )
    table = tabulate_means(rows[rows["scored in"] == "face"], "first frame", "method", "psnr", 2)
    return [Finding("carphone-fusion", "Carphone: PSNR in the face", rows, table)]


def evaluate_clips(study: Study, paths: Sequence[Sequence[str]]) -> list[Finding]:
    """Track and fuse other clips. `paths` has a video file and a label file for each."""
    tracking_rows = []
    fusion_rows = []
    for clip_path, labels_path in paths:
        frames, labels = read_labelled_clip(clip_path, labels_path)
        case = {"clip": Path(clip_path).stem, "frames": len(frames)}
        tracking_rows += [case | row for row in track_real_clip(study, frames, labels)]
        fusion_rows += [case | row for row in fuse_real_clip(study, frames, labels[0])]
    tracking = pd.DataFrame(tracking_rows)
    fusion = pd.DataFrame(fusion_rows).sort_values("scored in", kind="stable")
    fusion_table = tabulate_means(fusion, ["scored in", "clip"], "method", "psnr", 2)
    return [
        Finding("clips-tracking", "Tracking real clips", tracking, tracking.round(3)),
        Finding("clips-fusion", "Fusing real clips: PSNR", fusion, fusion_table),
    ]
