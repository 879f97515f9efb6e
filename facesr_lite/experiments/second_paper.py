"""The second paper's three figures: error against translation and scale, and the rebuilt face.

``literal`` is our reconstruction of the paper's filter, and ``parts`` is its repaired version.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data.align import eye_distance
from ..video import Clip, track
from ..video.rebuild import rebuild_face
from ..video.tracking import TRACKERS
from ..video.tracks import landmark_error
from .cases import Row, list_combinations
from .fusion import psnr_in_parts
from .study import Curves, Finding, Study
from .trials import CAMERA, RECOVERED, Trials, tabulate_means

__all__ = ["error_against_scale", "reconstruction", "translation"]

JUMP_PARTICLES = 1000  # enough to sample a long jump; the paper gives no number
ERROR_LABEL = "median landmark error (LR pixels)"


def error_against_translation(study: Study) -> list[Finding]:
    """Reproduce figure 2, and repeat it with noise that does not grow with the jump."""
    return [translation(study), translation(study, noisy=False)]


def translation(study: Study, methods: Sequence[str] = TRACKERS, *, noisy: bool = True) -> Finding:
    """Reproduce figure 2: the landmark error against the length of one jump, at factor 2.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.
    methods : sequence of str
        The trackers to compare.
    noisy : bool
        Whether the noise grows with the length of the jump.

    Returns
    -------
    Finding
        The median error and the number of recovered jumps, for each length and tracker.
    """
    shifts = [0.1, 0.5, 1.5] if study.quick else [0.1, 0.5, 1.0, 1.5]
    cases = list_combinations(noisy=[noisy], shift=shifts, trial=range(4 if study.quick else 12))
    rows = study.run(score_jump, cases, Trials.of(study), methods)
    name = "translation" if noisy else "translation-steady-noise"
    title = "Our reconstruction of figure 2: error against translation"
    title += "" if noisy else ", steady noise"
    return make_jump_finding(name, title, rows, "shift", "jump (eye distances)")


def error_against_scale(study: Study, methods: Sequence[str] = TRACKERS) -> list[Finding]:
    """Reproduce figure 3: the landmark error against the change of scale between two frames.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.
    methods : sequence of str
        The trackers to compare.

    Returns
    -------
    list of Finding
        One table of the median error and the number of recovered jumps.
    """
    scales = [1.1, 1.4, 1.8] if study.quick else [1.1, 1.2, 1.4, 1.6, 1.8]
    cases = list_combinations(scale=scales, trial=range(4 if study.quick else 12))
    rows = study.run(score_jump, cases, Trials.of(study), methods)
    title = "Our reconstruction of figure 3: error against scale"
    return [make_jump_finding("scale", title, rows, "scale", "change of scale")]


def score_jump(
    trials: Trials,
    methods: Sequence[str],
    trial: int,
    shift: float = 0,
    scale: float = 1,
    noisy: bool = True,
) -> list[Row]:
    """Score each of `methods` on one pair of frames, from the true start.

    ``literal`` and ``parts`` are given the length of the jump but not its direction, because their
    default step could not cover it. The other trackers widen their own search.
    """
    clip, camera = trials.make_jump_clip(trial, shift=shift, scale=scale, noisy=noisy)
    start = clip.landmarks[0]
    case = trials.get_labels(trial) | {"shift": shift, "scale": scale, "noisy": noisy}
    search_step = eye_distance(start) * (shift + 0.7 * (scale - 1)) / np.sqrt(2)
    rows = []
    for method in methods:
        result = track(
            clip.frames,
            start,
            trials.parts,
            camera,
            method=method,
            particles=JUMP_PARTICLES,
            step=max(1.5, search_step),
            zoom_step=max(0.015, np.log(scale)),
            rng=trials.make_rng(trial),
        )
        error = landmark_error(result.landmarks, clip.landmarks)[1]
        rows.append(case | {"method": method, "error": error, "lost": result.lost[1]})
    return rows


def make_jump_finding(name: str, title: str, rows: pd.DataFrame, x: str, label: str) -> Finding:
    """Tabulate the median error in `rows` against `x`, with the recovered jumps in brackets."""

    def format_cell(error: pd.Series) -> str:
        return f"{error.median():.2f} ({(error < RECOVERED).sum()}/{len(error)})"

    table = rows.pivot_table("error", x, "method", aggfunc=format_cell, sort=False)
    table = table.rename_axis(index=label, columns=None).reset_index()
    curves = Curves(x, "error", "method", label, ERROR_LABEL, average="median", logy=True)
    return Finding(name, title, rows, table, curves=[curves])


def reconstruction(study: Study, methods: Sequence[str] = TRACKERS) -> list[Finding]:
    """Reproduce figure 4: the face rebuilt from its parts at factor 4, as the noise grows.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.
    methods : sequence of str
        The trackers to compare. They must include ``"parts"``.

    Returns
    -------
    list of Finding
        One table of PSNR within the part boxes, beside bicubic interpolation.
    """
    levels = [0, 15, 30] if study.quick else [0, 5, 10, 20, 30]
    frames = 10 if study.quick else 20
    cases = list_combinations(frames=[frames], noise=levels, trial=range(4 if study.quick else 6))
    trials = Trials.of(study)
    rows = study.run(score_rebuilt_faces, cases, trials, methods)
    label = "frame 0's noise (grey levels)"
    table = tabulate_means(rows, "noise", "method", "psnr", 1).rename(columns={"noise": label})
    clip, faces = rebuild_faces(trials, ("literal", "parts"), trial=0, noise=20, frames=frames)
    example_names = ("bicubic", "literal", "parts", "parts, blended")
    pictures = {"ground truth": clip.sharp} | {name: faces[name] for name in example_names}
    title = f"Our reconstruction of figure 4: the face rebuilt from {frames} noisy frames"
    curves = Curves("noise", "psnr", "method", label, "PSNR in the part boxes (dB)")
    return [Finding("reconstruction", title, rows, table, curves=[curves], pictures=pictures)]


def score_rebuilt_faces(
    trials: Trials, methods: Sequence[str], trial: int, noise: float, frames: int
) -> list[Row]:
    """Return the PSNR of each result of `rebuild_faces` within the true part boxes."""
    clip, faces = rebuild_faces(trials, methods, trial, noise, frames)
    case = trials.get_labels(trial) | {"noise": noise}
    return [case | {"method": name, "psnr": psnr_in_parts(faces[name], clip)} for name in faces]


def rebuild_faces(
    trials: Trials, methods: Sequence[str], trial: int, noise: float, frames: int
) -> tuple[Clip, dict[str, Array]]:
    """Return a clip, and its face rebuilt along the track of each of `methods` and the true one."""
    camera = replace(CAMERA, noise=noise / 255)
    clip, start = trials.make_random_walk_clip(trial, camera, frames=frames)
    arguments = (clip.frames, start, trials.parts, camera)
    tracks = {name: track(*arguments, method=name, rng=trials.make_rng(trial)) for name in methods}
    faces = {"bicubic": camera.enlarge(clip.frames[0])}
    for name, result in (tracks | {"true track": clip.truth}).items():
        faces[name] = rebuild_face(clip.frames, result, trials.parts, camera, blend=False)
    faces["parts, blended"] = rebuild_face(clip.frames, tracks["parts"], trials.parts, camera)
    return clip, faces
