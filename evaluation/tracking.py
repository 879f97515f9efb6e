"""The four trackers on synthetic clips, and the default tracker across large jumps.

The face moves by 1 LR pixel and 1% in size each frame, and each coordinate of the start is off by
0.04 eye distances (standard deviations). The motion error is that of the displacement from frame 0.
"""

from facesr_lite.experiments import Finding, Study
from facesr_lite.experiments.cases import Row, list_combinations
from facesr_lite.experiments.trials import CAMERA, RECOVERED, Trials, compute_track_errors
from facesr_lite.video import track
from facesr_lite.video.tracking import TRACKERS
from facesr_lite.video.tracks import landmark_error

CLIP_OPTIONS: dict[str, dict[str, float]] = {
    "plain": {},
    "mouth hidden": {"occlusion": 0.5},
    "turning, flickering": {"rotation": 3.0, "brightness": 0.05},
}
JUMPS = {"1.5 eye distances": (1.5, 1.0), "scale 1.8": (0.0, 1.8)}  # the paper's largest


def evaluate_trackers(study: Study) -> list[Finding]:
    """Track clips of 20 frames at factor 4 under each of `CLIP_OPTIONS`."""
    cases = list_combinations(condition=CLIP_OPTIONS, trial=range(2 if study.quick else 20))
    rows = study.run(track_clip, cases, Trials.of(study))
    scores = ["landmark error", "motion error", "lost"]
    table = rows.groupby(["clips", "method"], sort=False)[scores].mean().round(3).reset_index()
    return [
        Finding("tracking", "Errors in LR pixels, and the fraction of lost frames", rows, table)
    ]


def track_clip(trials: Trials, trial: int, condition: str) -> list[Row]:
    """Return the errors of every tracker, at its defaults, on one clip under `condition`."""
    clip, start = trials.make_random_walk_clip(trial, CAMERA, **CLIP_OPTIONS[condition])
    rows = []
    for method in TRACKERS:
        rng = trials.make_rng(trial)
        result = track(clip.frames, start, trials.parts, CAMERA, method=method, rng=rng)
        row = {"clips": condition, "trial": trial, "method": method, "lost": result.lost.mean()}
        rows.append(row | compute_track_errors(result.landmarks, clip))
    return rows


def evaluate_jump_recovery(study: Study) -> list[Finding]:
    """Count the `JUMPS` that the default tracker recovers without being told their size."""
    cases = list_combinations(jump=JUMPS, factor=[2, 4], trial=range(2 if study.quick else 40))
    rows = study.run(recover_jump, cases, Trials.of(study))
    outcomes = ["recovered", "reported lost", "wrong"]
    table = rows.groupby(["jump", "factor"], sort=False)[outcomes].sum().reset_index()
    return [Finding("jumps", "Jumps that tempered recovers within 1 pixel", rows, table)]


def recover_jump(trials: Trials, trial: int, jump: str, factor: int) -> list[Row]:
    """Track one pair of frames across `jump` from the true start, and return the outcome."""
    shift, scale = JUMPS[jump]
    clip, camera = trials.make_jump_clip(trial, shift=shift, scale=scale, factor=factor)
    result = track(clip.frames, clip.landmarks[0], trials.parts, camera, rng=trials.make_rng(trial))
    error = landmark_error(result.landmarks, clip.landmarks)[1]
    is_lost = bool(result.lost[1])
    outcome = {"recovered": error < RECOVERED and not is_lost, "reported lost": is_lost}
    outcome["wrong"] = not any(outcome.values())
    return [{"jump": jump, "factor": factor, "trial": trial, "error": error} | outcome]
