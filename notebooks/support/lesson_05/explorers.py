"""The explorers of lesson 5. The face filters run in advance, so a control only redraws."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    INK,
    ORANGE,
    Bars,
    Chart,
    Dots,
    Explorer,
    Line,
    Sheet,
    choice,
    player,
    steps,
    switch,
)
from facesr_lite.experiments import CAMERA, Trials
from facesr_lite.video import (
    Belief,
    Clip,
    PartFilter,
    effective_size,
    landmark_error,
    track_lucas_kanade,
)

from .particle_marks import make_particle_picture, make_rebuilt_picture

PARTICLE_COUNTS = (3, 5, 10, 20, 50, 100, 200, 500)
PEOPLE = {"A": 6, "B": 0, "C": 1}  # the trial number of each person in the particle-count explorer
SHORT_FRAME_COUNT = 12  # keeps that explorer's 24 runs to about two seconds
FRAME_COUNT = 20  # long enough for the filter to recover after an occlusion
PANEL_HEIGHT = 272  # screen pixels; two square pictures and a chart fit in one row
# The noise in grey levels and the options of `make_clip`, by the name of each scene.
SCENES: dict[str, tuple[int, dict[str, float]]] = {
    "normal: 1 pixel a frame, noise 5": (5, {}),
    "faster: 1.5 pixels a frame": (5, {"motion": 1.5}),
    "much faster: 3 pixels a frame": (5, {"motion": 3}),
    "noise 40 (grey levels)": (40, {}),
    "mouth hidden": (5, {"occlusion": 0.5}),
}


@dataclass(frozen=True)
class FilterRun:
    """A clip, and the face filter's posterior and landmark error in each of its frames."""

    clip: Clip
    beliefs: list[Belief]
    errors: Array


def run_filter(
    trials: Trials, clip: Clip, start: Array, camera: Camera = CAMERA, particle_count: int = 300
) -> FilterRun:
    """Run the repaired filter on `clip` from `start`, with the part model of `trials`."""
    smc = PartFilter(trials.parts, camera, particles=particle_count, rng=0)
    beliefs = list(smc.run(clip.frames, start))
    landmarks = np.array([belief.landmarks for belief in beliefs])
    return FilterRun(clip, beliefs, landmark_error(landmarks, clip.landmarks))


def make_particle_count_explorer(trials: Trials) -> Explorer:
    """Show how the particle count changes the track and the rebuilt face, on clips of `trials`."""
    runs = {}
    for person, trial in PEOPLE.items():
        clip, start = trials.make_random_walk_clip(trial, frames=SHORT_FRAME_COUNT)
        for count in PARTICLE_COUNTS:
            runs[person, count] = run_filter(trials, clip, start, particle_count=count)
    errors = [np.mean([runs[person, n].errors for person in PEOPLE]) for n in PARTICLE_COUNTS]

    def draw(particles: int, person: str, t: int) -> Sheet:
        run, index = runs[person, particles], PARTICLE_COUNTS.index(particles)
        title = f"{particles} particles, person {person}, frame {t}"
        title += f"\nlandmark error {run.errors[t]:.2f} LR pixels"
        frame = make_particle_picture(run.clip, run.beliefs[t], t, title)
        rebuilt = make_rebuilt_picture(trials.parts, run.clip, run.beliefs[t], t, PANEL_HEIGHT)
        visible_errors = errors[: index + 1]  # later bars would answer the lesson's prediction
        chart = Chart(
            [
                Bars(range(len(visible_errors)), visible_errors, colour="#bbbbbb"),
                Bars(index, errors[index], colour=BLUE),
            ],
            f"Mean over all frames and people:\n{errors[index]:.2f} LR pixels",
            "particles",
            "landmark error (LR pixels)",
            xticks=dict(enumerate(map(str, PARTICLE_COUNTS))),
            xlim=(-0.6, len(PARTICLE_COUNTS) - 0.4),
            ylim=(0, 1.05 * max(errors)),
            width=350,
        )
        return Sheet([frame, rebuilt, chart], height=PANEL_HEIGHT)

    return Explorer(
        draw,
        particles=steps("particles", PARTICLE_COUNTS, 5),
        person=choice("person", list(PEOPLE)),
        t=player("frame", SHORT_FRAME_COUNT, SHORT_FRAME_COUNT - 1),
    )


def make_1d_filter_explorer(run_1d_filter: Callable[..., Iterator]) -> Explorer:
    """Show the one-dimensional particle filter `run_1d_filter`, with two kinds of sensor."""
    time = np.arange(24)
    truth = 6 * np.sin(time / 5) * (time < 16) + 0.5 * (time - 16).clip(0)
    noise = np.random.default_rng(3).normal(size=len(time))

    def draw(particles: int, sensor: str, resampling: bool) -> Sheet:
        measure = np.abs if sensor == "distance from 0" else np.positive
        history = run_1d_filter(measure(truth) + noise, particles, measure, resampling)
        positions, weights = map(np.array, zip(*history, strict=True))
        stride = -(-particles // 100)  # more dots than this would slow the slider
        subset = np.s_[:, ::stride]
        size = np.sqrt(weights[subset] / weights.max(axis=1, keepdims=True)).ravel() * 6 + 2
        x = np.broadcast_to(time[:, None], positions.shape)[subset]
        marks = [
            Dots(x, positions[subset], "particles", size=size, opacity=0.35, colour=BLUE),
            Line(time, truth, "truth", colour=INK),
            Line(time, np.vecdot(positions, weights), "weighted mean", colour=ORANGE),
        ]
        title = f"{particles} particles{f' (1 in {stride} drawn)' * (stride > 1)}, "
        title += f"sensor: {sensor}, resampling {'on' if resampling else 'off'}"
        make_chart = partial(Chart, xlabel="time", xlim=(-1, len(time)))
        left = make_chart(marks, title, ylabel="position", ylim=(-18, 18), width=600)
        line = [Line(time, effective_size(weights), colour=BLUE)]
        title = "Effective sample size"
        right = make_chart(line, title, ylabel="particles", ylim=(0.8, 1200), logy=True, width=310)
        return Sheet([left, right], height=380)

    return Explorer(
        draw,
        particles=steps("particles", [3, 5, 10, 20, 50, 100, 200, 500, 1000], 100),
        sensor=choice("the sensor measures", ["position", "distance from 0"]),
        resampling=switch("resample", True),
    )


def make_filter_explorer(trials: Trials) -> Explorer:
    """Show the face filter beside Lucas-Kanade, on one clip of `trials` for each of SCENES."""
    runs, baseline_errors = {}, {}
    for scene, (noise, options) in SCENES.items():
        camera = replace(CAMERA, noise=noise / 255)
        clip, start = trials.make_random_walk_clip(2, camera, frames=FRAME_COUNT, **options)
        runs[scene] = run_filter(trials, clip, start, camera)
        landmarks = np.array(list(track_lucas_kanade(clip.frames, start)))
        baseline_errors[scene] = landmark_error(landmarks, clip.landmarks)
    all_errors = np.array([*baseline_errors.values(), *(run.errors for run in runs.values())])
    time = np.arange(FRAME_COUNT)

    def draw(scene: str, t: int) -> Sheet:
        run = runs[scene]
        size = np.mean([belief.effective_size for belief in run.beliefs])
        marks = [
            Line(time, run.errors, "parts", colour=BLUE),
            Line(time, baseline_errors[scene], "Lucas-Kanade", colour=ORANGE),
            Dots(t, run.errors[t], colour=BLUE, size=10),
        ]
        chart = Chart(
            marks,
            f"Mean error of parts: {run.errors.mean():.2f}\nMean effective sample size: {size:.1f}",
            "frame",
            "landmark error (LR pixels)",
            xlim=(-0.5, FRAME_COUNT - 0.5),
            ylim=(all_errors.min() / 1.2, all_errors.max() * 1.2),
            yticks={tick: f"{tick:g}" for tick in (0.1, 0.3, 1, 3, 10, 30)},
            logy=True,
            width=350,
        )
        frame = make_particle_picture(
            run.clip, run.beliefs[t], t, f"{scene}\n300 particles, frame {t}"
        )
        rebuilt = make_rebuilt_picture(trials.parts, run.clip, run.beliefs[t], t, PANEL_HEIGHT)
        return Sheet([frame, rebuilt, chart], height=PANEL_HEIGHT)

    return Explorer(
        draw,
        scene=choice("scene", list(SCENES), "mouth hidden"),
        t=player("frame", FRAME_COUNT, 12),
    )
