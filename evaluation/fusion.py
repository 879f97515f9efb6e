"""Fusion with a face prior against the best classical fusion, on synthetic clips.

The default tracker follows every clip from a rough start. The classical methods get the same
samples and weights as the prior, and their strength is chosen afterwards on the test clips.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.experiments import Finding, Study, Trials, compare_fusions, psnr_in_parts
from facesr_lite.experiments.cases import Row, list_combinations
from facesr_lite.experiments.clips import on_still_background
from facesr_lite.experiments.study import Curves
from facesr_lite.experiments.trials import CAMERA, tabulate_means
from facesr_lite.geometry import to_low
from facesr_lite.video import Clip, Track, make_clip, track
from facesr_lite.video.fusion import RegisteredClip, classical, collect
from facesr_lite.video.rebuild import rebuild_face

from .tracking import CLIP_OPTIONS

DISTURBANCES = ("none", "mouth hidden", "still background", "turning, flickering", "unknown noise")


def run_trials(study: Study, measure: Callable[..., list[Row]], cases: list[Row]) -> pd.DataFrame:
    """Return the rows of ``measure(trials, train, **case)`` for all `cases`, on fold 0."""
    train = study.faces().split(0)[0]
    train = train.one_each()[:32] if study.quick else train
    return study.run(measure, cases, Trials.of(study), train)


def track_from_rough_start(trials: Trials, trial: int, clip: Clip, camera: Camera) -> Track:
    """Track `clip` from a start that is off by 0.04 eye distances."""
    start = clip.rough_start(rng=trials.make_rng(trial, 2))
    return track(clip.frames, start, trials.parts, camera, rng=trials.make_rng(trial))


def evaluate_fusion(study: Study) -> list[Finding]:
    """Score all methods in the part boxes, on 20 frames with noise of 10 grey levels."""
    cases = list_combinations(noise=[10], frames=[20], trial=range(2 if study.quick else 20))
    rows = select_best_classical(run_trials(study, fuse_clip, cases))
    table = rows.groupby("method", sort=False)["psnr"].mean().round(2).reset_index()
    return [Finding("fusion", "PSNR in the part boxes: 20 frames, noise 10", rows, table)]


def evaluate_noise_and_length(study: Study) -> list[Finding]:
    """Score the prior and the best classical method over noise levels and frame counts."""
    noises = [0, 10] if study.quick else [0, 10, 20]
    lengths = [1, 5] if study.quick else [1, 2, 5, 20, 50]
    cases = list_combinations(noise=noises, frames=lengths, trial=range(1 if study.quick else 3))
    rows = select_best_classical(run_trials(study, fuse_clip, cases))
    rows = rows[rows["method"].isin(["bicubic", "best classical", "prior"])]
    table = tabulate_means(rows, ["noise", "frames"], "method", "psnr", 2)
    chart = Curves("frames", "psnr", "method", "frames", "PSNR (dB), mean over noise", logx=True)
    return [Finding("fusion-grid", "PSNR in the part boxes", rows, table, curves=[chart])]


def fuse_clip(trials: Trials, train: Faces, noise: float, frames: int, trial: int) -> list[Row]:
    """Return the PSNR of every method and tuned baseline on one clip."""
    camera = replace(CAMERA, noise=noise / 255)
    clip, _ = trials.make_random_walk_clip(trial, camera, frames=frames, motion_noise=0)
    result = track_from_rough_start(trials, trial, clip, camera)
    registered = collect(clip.frames, result, train, camera)
    faces = {"bicubic": camera.enlarge(clip.frames[0])}
    faces["parts"] = rebuild_face(clip.frames, result, trials.parts, camera)
    estimates = solve_classical(registered) | {"prior": registered.estimate_with_prior()}
    faces |= {name: registered.picture(estimate) for name, estimate in estimates.items()}
    case = {"noise": noise, "frames": frames} | trials.get_labels(trial)
    return [
        case | {"method": name, "psnr": psnr_in_parts(face, clip)} for name, face in faces.items()
    ]


def solve_classical(registered: RegisteredClip) -> dict[str, Array]:
    """Return the package's two classical estimates, and three penalties at four strengths each."""
    samples = registered.samples
    gradient = registered.typical_gradient
    estimates = {"shift-and-add": classical.shift_and_add(samples)}
    linear = registered.estimate_linear()
    estimates["least-squares"] = registered.estimate_least_squares()
    for strength in (1, 2, 4, 8):
        tikhonov_spectrum = 2 * strength * gradient**2 / classical.compute_roughness(linear.shape)
        learned_spectrum = strength / 2 * registered.target.spectrum
        estimates[f"tuned Tikhonov {strength}"] = classical.solve_wiener(samples, tikhonov_spectrum)
        estimates[f"tuned Wiener {strength}"] = classical.solve_wiener(samples, learned_spectrum)
        estimates[f"tuned total variation {strength}"] = classical.solve_total_variation(
            samples, linear, 0.15 * strength / gradient
        )
    return estimates


def select_best_classical(rows: pd.DataFrame) -> pd.DataFrame:
    """Replace the tuned baselines in `rows` by the best classical one at each noise and length."""
    tables = []
    for _, group in rows.groupby(["noise", "frames"], sort=False):
        is_tuned = group["method"].str.startswith("tuned")
        is_prior = group["method"] == "prior"
        candidates = group[is_tuned | group["method"].isin(["least-squares", "shift-and-add"])]
        name = candidates.groupby("method")["psnr"].mean().idxmax()
        winner = group[group["method"] == name].assign(method="best classical", winner=name)
        tables += [group[~is_tuned & ~is_prior], winner, group[is_prior]]
    return pd.concat(tables, ignore_index=True)


def evaluate_disturbances(study: Study) -> list[Finding]:
    """Fuse clips whose frames disagree with the first, and score the parts and the whole frame."""
    cases = list_combinations(disturbance=DISTURBANCES, trial=range(1 if study.quick else 3))
    rows = run_trials(study, fuse_disturbed_clip, cases)
    table = tabulate_means(rows, ["scored in", "disturbance"], "method", "psnr", 2)
    table = table.sort_values("scored in", kind="stable")
    return [Finding("fusion-trouble", "PSNR when frames disagree", rows, table)]


def fuse_disturbed_clip(trials: Trials, train: Faces, disturbance: str, trial: int) -> list[Row]:
    """Return each method's PSNR on one clip with `disturbance` and noise of 10 grey levels."""
    camera = replace(CAMERA, noise=10 / 255)
    options = CLIP_OPTIONS.get(disturbance, {})
    clip, _ = trials.make_random_walk_clip(trial, camera, motion_noise=0, **options)
    if disturbance == "still background":
        clip = make_wall_clip(*trials.face(trial), camera, trials.make_rng(trial, 1))
    if disturbance == "unknown noise":
        camera = replace(camera, noise=0)
    result = track_from_rough_start(trials, trial, clip, camera)
    rows = []
    for name, face in compare_fusions(clip.frames, result, train, camera).items():
        case = {"disturbance": disturbance, "trial": trial, "method": name}
        rows.append(case | {"scored in": "parts", "psnr": psnr_in_parts(face, clip)})
        rows.append(case | {"scored in": "whole frame", "psnr": psnr(face, clip.sharp)})
    return rows


def make_wall_clip(image: Array, points: Array, camera: Camera, rng: np.random.Generator) -> Clip:
    """Return a clip of the face in `image`, with landmarks `points`, on a still chequerboard."""
    m = camera.factor
    high = make_clip(camera.pad(image), points, Camera(1), motion=m, margin=6 * m, rng=rng)
    scenes = on_still_background(high, square=11)
    return Clip(camera.capture(scenes, rng=rng), to_low(high.landmarks, m), scenes[0])
