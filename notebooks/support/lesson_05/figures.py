"""The figures of lesson 5, SMC tracking."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from facesr_lite import track
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    TRACKER_COLOURS,
    Dots,
    Figure,
    Picture,
    Sheet,
    box,
    draw_curves,
    mosaic,
    plot_curves,
    plot_intervals,
    subplots,
)
from facesr_lite.experiments import CAMERA, Finding, Trials, mean_over_people
from facesr_lite.geometry import to_high
from facesr_lite.video import (
    LEAVES,
    NOSE,
    Belief,
    Clip,
    Cloud,
    Part,
    PartFilter,
    PartModel,
    landmark_error,
    locations_of,
    motion_error,
    normalised,
)

from ..panels import Mark, make_crosses
from ..part_marks import PART_COLOURS, make_tree_edges
from .particle_marks import crop_to_face, make_particle_picture, mark_modes, mark_particles


def plot_filter_run(clip: Clip, beliefs: Sequence[Belief], name: str) -> Sheet:
    """Plot the `beliefs` of the filter called `name` in four frames of `clip`, with its scores."""
    errors = landmark_error(np.array([belief.landmarks for belief in beliefs]), clip.landmarks)
    size = np.median([belief.effective_size for belief in beliefs])
    indices = np.linspace(1, len(beliefs) - 1, 4).astype(int)
    row = [make_particle_picture(clip, beliefs[t], t, f"frame {t}") for t in indices]
    title = f"{name}: landmark error {errors.mean():.1f} LR pixels"
    return Sheet(row, title=f"{title}, effective sample size {size:.0f}", height=200)


def plot_preview(trials: Trials) -> Sheet:
    """Plot the particles of the four parts as they follow a face of `trials`."""
    clip, start = trials.make_random_walk_clip(0)
    beliefs = list(PartFilter(trials.parts, CAMERA, rng=0).run(clip.frames, start))
    row = [make_particle_picture(clip, beliefs[t], t, f"frame {t}") for t in (1, 7, 13, 19)]
    return Sheet(row, height=200)


def plot_one_step(positions: Array, measurement: float, weights: Array, indices: Array) -> Figure:
    """Plot particles at `positions`, their `weights` for `measurement`, and copies `indices`."""
    figure, axes = subplots(1, 3, size=(920, 230), sharex=True, sharey=True)
    predicted, weighted, resampled = axes
    predicted.scatter(positions, 0 * positions, 130, BLUE)
    x = np.linspace(positions.min() - 1, positions.max() + 1, 200)
    weighted.plot(x, np.exp(-((x - measurement) ** 2) / 2), color=ORANGE)
    weighted.text(measurement + 0.8, 0.9, f"likelihood of\nthe reading {measurement:g}")
    weighted.scatter(positions, 0 * positions, 5 + 130 * len(weights) * weights, BLUE)
    for position, weight in zip(positions, weights, strict=True):
        weighted.text(position, -0.28, f"{weight:.2f}", ha="center")
    copy_numbers = np.arange(len(indices)) - np.searchsorted(indices, indices)
    resampled.scatter(positions[indices], 0.17 * copy_numbers, 130, GREEN)
    titles = "1. Predict: the guesses", "2. Weight each guess", "3. Resample: copy by weight"
    for ax, title in zip(axes, titles, strict=True):
        ax.set(title=title, xlabel="position", yticks=[], ylim=(-0.35, 1.2))
        ax.spines["left"].set_visible(False)
    return figure


def crop_noisy_eyes(trials: Trials, person: int, noise: float) -> tuple[Array, Array, float]:
    """Return the left eye in each frame of a clip of `person` with `noise`, the HR eye, and R."""
    model = trials.parts
    clip, _ = trials.make_random_walk_clip(person, replace(CAMERA, noise=noise))
    pairs = zip(clip.frames, map(locations_of, clip.landmarks), strict=True)
    patches = np.array([model.cut(frame, locations)[0] for frame, locations in pairs])
    true_patch = model.cut(clip.sharp, locations_of(to_high(clip.landmarks[0], CAMERA.factor)))[0]
    magnification = model.resolution / np.exp(locations_of(clip.landmarks[0])[NOSE, 2])
    return patches, true_patch, magnification**2 * (noise**2 + model.parts[0].residual_variance)


def plot_kalman_filter(
    part: Part, patches: Array, true_patch: Array, history: Sequence[tuple[Array, Array]]
) -> Figure:
    """Plot one coefficient of `patches` and its `history` of (mean, variance), above patches."""
    figure, axes = mosaic("aaaaa;bcdef", size=(820, 420), height_ratios=[1.7, 1])
    means, variances = np.swapaxes(history, 0, 1)
    time = np.arange(len(patches))
    deviation = np.sqrt(variances[:, 1])
    ax = axes["a"]
    ax.plot(time, part.project(patches)[0][:, 1], "o", color=GREY, label="measurement $z$")
    ax.plot(time, means[:, 1], color=BLUE, label=r"the filter's mean $\mu$")
    band = means[:, 1] - deviation, means[:, 1] + deviation
    ax.fill_between(time, *band, color=BLUE, alpha=0.2, label=r"$\pm\sqrt{P}$")
    ax.set(title="One of the left eye's ten coefficients", xlabel="frame", xticks=time[::2])
    ax.set_ylabel("value")
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    for t, name in enumerate("bcd"):
        Picture(patches[t], f"measured\nin frame {t}").draw(axes[name])
    Picture(part.draw(means[-1]), f"combined from\n{len(time)} frames").draw(axes["e"])
    Picture(true_patch, "ground truth").draw(axes["f"])
    return figure


def plot_prediction(clip: Clip, before: Cloud, after: Cloud) -> Sheet:
    """Plot the particles `before` and `after` a random step, on frames 0 and 1 of `clip`."""
    row = []
    for t, (cloud, title) in enumerate([(before, "at the start"), (after, "after a random step")]):
        marks = mark_particles(cloud.locations) + make_crosses(clip.landmarks[t])
        picture = Picture(clip.frames[t], f"frame {t}: {title}", marks)
        row.append(crop_to_face(picture, clip.landmarks[0]))
    return Sheet(row, height=240)


def plot_costs(model: PartModel, clip: Clip, cloud: Cloud, costs: Array) -> Sheet:
    """Plot where four left eyes of `cloud` lie in frame 1 of `clip`, and their relative `costs`."""
    order = np.argsort(costs[0])
    ranks = {"best": 0, "good": len(order) // 10, "median": len(order) // 2, "worst": -1}
    row = []
    for name, rank in ranks.items():
        x, y, log_size = cloud.locations[0, order[rank]]
        half_height, half_width = model.shapes[0] * np.exp(log_size) / model.resolution / 2
        edges = x - half_width, y - half_height, x + half_width, y + half_height
        marks = [box(*edges, colour=PART_COLOURS[0]), *make_crosses(clip.landmarks[1, :1])]
        excess = costs[0, order[rank]] - costs[0].min()
        picture = Picture(clip.frames[1], f"{name}: cost {excess:.0f}", marks)
        row.append(crop_to_face(picture, clip.landmarks[1]))
    title = f"Four of the {len(order)} guesses at the left eye, with costs relative to the best"
    return Sheet(row, title=title, height=200)


def plot_tree_sampling(
    clip: Clip,
    cloud: Cloud,
    costs: Array,
    resample_parts: Callable,
    compute_log_potentials: Callable,
) -> Sheet:
    """Plot how `resample_parts` draws one face from `cloud`, in frame 1 of `clip`."""
    positions = cloud.locations[..., :2]
    all_indices, nose_weights = resample_parts(cloud, costs, np.random.default_rng(0))
    indices = all_indices[:, len(nose_weights) // 2]

    def mark_weights(part: int, weights: Array) -> list[Mark]:
        visible = np.flatnonzero(weights > weights.max() / 100)
        sizes = 3 + 9 * np.sqrt(weights[visible] / weights.max())
        x, y = positions[part, visible].T
        outlines = Dots(x, y, colour=INK, size=sizes + 2)
        return [outlines, Dots(x, y, colour=PART_COLOURS[part], size=sizes)]

    def make_panel(title: str, marks: list[Mark]) -> Picture:
        picture = Picture(clip.frames[1], title, marks + make_crosses(clip.landmarks[1]))
        return crop_to_face(picture, clip.landmarks[1], span=2.2)

    particles = mark_particles(cloud.locations)
    leaves = mark_weights(NOSE, np.arange(len(nose_weights)) == indices[NOSE])
    for leaf in LEAVES:
        log_weights = compute_log_potentials(cloud, leaf)[indices[NOSE]] - costs[leaf]
        leaves += mark_weights(leaf, normalised(log_weights))
    face = positions[range(4), indices]
    row = [
        make_panel("1. weight the noses", particles + mark_weights(NOSE, nose_weights)),
        make_panel("2. draw a nose, and weight\nthe other parts for it", particles + leaves),
        make_panel(
            "3. draw the other parts:\na new face",
            make_tree_edges(face) + mark_modes(face[:, None]),
        ),
    ]
    return Sheet(row, title="Resampling part by part (larger dots have more weight)", height=240)


def score_trackers(trials: Trials) -> pd.DataFrame:
    """Return both errors of `parts` and Lucas-Kanade, on a clip of each of 8 faces of `trials`."""
    rows = []
    for trial in range(8):
        clip, start = trials.make_random_walk_clip(trial, frames=10)
        for method in ("parts", "lucas-kanade"):
            result = track(clip.frames, start, trials.parts, CAMERA, method=method, rng=0)
            row = trials.get_labels(trial) | {"method": method}
            row["landmark error"] = landmark_error(result.landmarks, clip.landmarks).mean()
            row["motion error"] = motion_error(result.landmarks, clip.landmarks).mean()
            rows.append(row)
    return pd.DataFrame(rows)


def plot_tracker_errors(scores: pd.DataFrame, jump: Finding, growth: Finding) -> Figure:
    """Plot the `scores` from `score_trackers`, above the errors after a `jump` and a `growth`."""
    figure, axes = subplots(2, 2, size=(920, 460), height_ratios=[1, 3])
    for ax, score in zip(axes[0], ("landmark error", "motion error"), strict=True):
        table = mean_over_people(scores, score)
        colours = [TRACKER_COLOURS[method] for method in table.index]
        plot_intervals(ax, table, "LR pixels", colour=colours)
        ax.set_title(f"Small steps: {score}")
        ax.set_xlim(left=0)
    findings = {"One long jump (the paper's figure 2)": jump, "One zoom (its figure 3)": growth}
    for ax, (title, finding) in zip(axes[1], findings.items(), strict=True):
        draw_curves(ax, finding.rows, finding.curves[0])
        ax.set_title(title)
        ax.get_legend().remove()
    figure.legend(*axes[1, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def plot_reconstruction(finding: Finding) -> Figure:
    """Plot the rebuilt faces of `finding`, and each tracker's gain over bicubic."""
    figure, axes = mosaic("abcde;fffff", size=(860, 520), title=finding.title)
    for key, (name, face) in zip("abcde", (finding.pictures or {}).items(), strict=True):
        Picture(face[24:-24, 24:-24], name + ", noise 20" * (name == "bicubic")).draw(axes[key])
    rows = finding.rows[finding.rows["method"] != "parts, blended"]
    gains = mean_over_people(rows, by=["method", "noise"], baseline="bicubic")
    plot_curves(axes["f"], gains, colours=TRACKER_COLOURS)
    axes["f"].set(xlabel="noise (grey levels)", ylabel="gain over bicubic\nin the boxes (dB)")
    return figure
