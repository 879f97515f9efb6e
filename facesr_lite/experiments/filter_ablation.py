"""The second paper's filter: the effect of each component, and of the number of particles."""

from dataclasses import replace

import numpy as np

from ..video import LITERAL, REPAIRED, PartFilter, track
from .cases import Row, list_combinations
from .study import Curves, Finding, Study
from .trials import CAMERA, Trials, compute_track_errors, tabulate_means

__all__ = ["filter_ablation"]

DESIGNS = {
    "literal": LITERAL,
    "literal + shared step": replace(LITERAL, shared_step=True),
    "literal + full likelihood": replace(LITERAL, full_likelihood=True),
    "literal + part by part": replace(LITERAL, part_by_part=True),
    "parts (both repairs)": REPAIRED,
    "without truncation": replace(REPAIRED, truncated_cost=False),
    "without m² in R": replace(REPAIRED, magnified_noise=False),
    "without location potential": replace(REPAIRED, location_potential=False),
    "without appearance potential": replace(REPAIRED, appearance_potential=False),
    "without motion in Q": replace(REPAIRED, motion_drift=False),
}


def filter_ablation(study: Study) -> list[Finding]:
    """Score each repair alone, and the repaired filter without each of its components.

    Parameters
    ----------
    study : Study
        The data set and the size of the experiment.

    Returns
    -------
    list of Finding
        One table of landmark errors on the same clips, with and without an occluded mouth.
    """
    trial_count, frames = (4, 8) if study.quick else (10, 20)
    cases = list_combinations(is_occluded=[False, True], trial=range(trial_count), frames=[frames])
    rows = study.run(score_designs, cases, Trials.of(study))
    table = tabulate_means(rows, "filter", "mouth", "landmark error", 2)
    unoccluded = rows[rows["mouth"] == "mouth in view"].groupby("filter", sort=False)
    table["effective sample size"] = unoccluded["effective"].mean().round(1).array
    title = "Our reconstruction and its repairs: landmark error in LR pixels"
    return [Finding("filter-ablation", title, rows, table)]


def score_designs(trials: Trials, trial: int, is_occluded: bool, frames: int) -> list[Row]:
    """Score every design on one clip. If `is_occluded`, half of the frames hide the mouth."""
    clip, start = trials.make_random_walk_clip(trial, frames=frames, occlusion=0.5 * is_occluded)
    case = trials.get_labels(trial) | {"mouth": "mouth hidden" if is_occluded else "mouth in view"}
    rows = []
    for name, design in DESIGNS.items():
        smc = PartFilter(trials.parts, CAMERA, design=design, rng=trials.make_rng(trial))
        beliefs = list(smc.run(clip.frames, start))
        scores = compute_track_errors(np.array([belief.landmarks for belief in beliefs]), clip)
        scores["effective"] = np.mean([belief.effective_size for belief in beliefs])
        rows.append(case | {"filter": name} | scores)
    return rows


def error_against_particles(study: Study) -> list[Finding]:
    """Measure the landmark error of the three particle trackers against the particle count."""
    counts = [10, 100, 1000] if study.quick else [10, 30, 100, 300, 1000, 3000]
    cases = list_combinations(particles=counts, trial=range(2 if study.quick else 8))
    rows = study.run(score_particle_trackers, cases, Trials.of(study))
    label = "landmark error (LR pixels)"
    title = "Landmark error against the number of particles"
    table = tabulate_means(rows, "particles", "method", "landmark error", 2)
    curves = Curves("particles", "landmark error", "method", "particles", label, logx=True)
    return [Finding("particles", title, rows, table, curves=[curves])]


def score_particle_trackers(trials: Trials, trial: int, particles: int) -> list[Row]:
    """Score each tracker with the given number of `particles` on ten frames of `trial`."""
    clip, start = trials.make_random_walk_clip(trial, frames=10)
    arguments = (clip.frames, start, trials.parts, CAMERA)
    rows = []
    for method in ("literal", "parts", "tempered"):
        result = track(*arguments, method=method, particles=particles, rng=trials.make_rng(trial))
        case = trials.get_labels(trial) | {"particles": particles, "method": method}
        rows.append(case | compute_track_errors(result.landmarks, clip))
    return rows
