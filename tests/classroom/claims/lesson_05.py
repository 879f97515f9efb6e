"""The statements of lesson 5 about its results, checked among the lesson's variables."""

from itertools import product

import numpy as np

from facesr_lite.classroom import observe
from facesr_lite.experiments import filter_ablation
from facesr_lite.video import effective_size, landmark_error
from support.lesson_05.explorers import PARTICLE_COUNTS, SCENES, run_filter


def draw_row(explorer, **values):
    """Return the panels of `explorer`, with `values` for some controls."""
    return explorer.draw(**explorer.values | values).rows[0]


def compute_run_error(beliefs):
    """Return the mean landmark error of `beliefs` on the lesson's clip."""
    return landmark_error(np.array([belief.landmarks for belief in beliefs]), clip.landmarks).mean()


def read_scene(scene):
    """Return both trackers' errors by frame, and the mean effective sample size, in `scene`."""
    chart = draw_row(scene_explorer, scene=scene)[-1]
    return chart.marks[0].y, chart.marks[1].y, float(chart.title.split()[-1])


# Section 1
initial_bars = draw_row(count_explorer)[-1].marks[0].y
observe(len(initial_bars) == 2, "the initial chart has bars only for 3 and 5 particles")
bars = draw_row(count_explorer, particles=max(PARTICLE_COUNTS))[-1].marks[0].y
count_errors = dict(zip(PARTICLE_COUNTS, bars, strict=True))
observe(count_errors[500] < 0.5, "the tracker is accurate to half a pixel")
observe(count_errors[50] < 0.6 and count_errors[5] > 1, "50 particles suffice, and 5 do not")
observe(0.6 < count_errors[500] / count_errors[100] < 1, "500 are a little better than 100")

# Section 2
observe(np.allclose(likelihoods, [0.14, 0.61, 1, 0.61, 0.01], atol=0.005), "the five likelihoods")
observe(round(guess_weights @ guesses, 1) == 1.9, "the weighted mean is 1.9")
observe(round(effective_size(guess_weights), 1) == 3.2, "the effective sample size is 3.2")
observe(abs(guesses[copies] - reading).max() <= 1, "the copies are near the reading")
for particle_count in (100, 1000):
    sizes = draw_row(line_explorer, particles=particle_count, resampling=False)[1].marks[0].y
    observe(np.median(sizes[10:]) < 2.5, "without resampling one or two particles matter")
dots, truth, mean_line = draw_row(line_explorer, particles=1000, sensor="distance from 0")[0].marks
observe(dots.y[8].min() < -3 and dots.y[8].max() > 3, "the particles split into two groups")
observe(abs(mean_line.y[8]) < truth.y[8] / 2, "their mean lies between the groups")
dots = draw_row(line_explorer, particles=5, sensor="distance from 0")[0].marks[0]
observe(abs(np.sign(dots.y[8]).sum()) == 5, "with few particles one group disappears")
for particle_count, resampling in product(line_explorer.controls["particles"].options, (0, 1)):
    chart = draw_row(line_explorer, particles=particle_count, resampling=resampling)[0]
    extent = max(abs(mark.y).max() for mark in chart.marks)
    observe(extent < chart.ylim[1], "the particles stay within their chart")

line_readings = np.random.default_rng(1).standard_normal(30).cumsum()
line_history = run_particle_filter(line_readings, 20_000, np.positive, resampling=True)
exact_mean, exact_variance, gaps = 0, 0, []
for line_reading, (positions, weights) in zip(line_readings, line_history, strict=True):
    exact_mean, exact_variance = update_kalman(exact_mean, exact_variance + 1, line_reading, 1)
    gaps.append(abs(weights @ positions - exact_mean))
observe(max(gaps) < 0.05, "on the line, the particle filter agrees with the Kalman filter")

# Section 3
observe(update_kalman(2, 0.9 + 0.1, 6, 3) == (3, 0.75), "the worked Kalman update")
eye_means, eye_variances = np.swapaxes(history, 0, 1)
observe((eye_variances[-1] < eye_variances[0] / 2).all(), "the uncertainty shrinks")
measured_jumps, mean_jumps = (
    np.diff(values[10:, 1]).std() for values in (eye.project(eye_patches)[0], eye_means)
)
observe(mean_jumps < measured_jumps / 4, "the filter's mean settles")
eye_error = np.mean((eye.draw(eye_means[-1]) - true_eye) ** 2)
observe(eye_error < np.mean((eye_patches - true_eye) ** 2), "the combined eye has less error")

# Sections 4 and 5
distances = np.linalg.norm(predicted.locations[..., :2] - clip.landmarks[1, :, None], axis=-1)
observe(distances.min(axis=1).max() < 0.5, "some particles land near each part")
observe(distances[0, first_costs[0].argmin()] < 1, "the box with the lowest cost is on the eye")
observe(face_weights.max() > 0.5, "one whole face has most of the weight")
whole_size = np.median([belief.effective_size for belief in whole_run])
observe(compute_run_error(whole_run) > 0.8 and whole_size < 2.5, "whole faces track poorly")
observe(compute_run_error(parts_run) < compute_run_error(whole_run) / 2, "the repair halves it")

ablation = filter_ablation.filter_ablation(study)[0].table.set_index("filter")
visible, hidden = ablation["mouth in view"], ablation["mouth hidden"]
repaired = "parts (both repairs)"
observe(visible["literal"] > 0.8, "literal tracks poorly")
observe(visible["literal + part by part"] > visible[repaired], "the paper's cost tracks worse")
observe(visible.iloc[:4].min() > 1.2 * visible[repaired], "no single repair does as well")
observe(visible["literal + shared step"] < visible["literal"], "a shared step helps")
observe(visible["without m² in R"] > 1.3 * visible[repaired], "the m squared in R matters")
extras = visible[["without appearance potential", "without motion in Q"]]
observe((abs(extras - visible[repaired]) < 0.15).all(), "two ingredients hardly matter")
guards = hidden[["without truncation", "without location potential"]]
observe(guards.min() > hidden[repaired], "two others matter when the mouth is hidden")

# Section 7
normal, faster, fastest, noisy, occluded = map(read_scene, SCENES)
observe(normal[0].mean() < faster[0].mean() < fastest[0].mean(), "faster motion raises the error")
observe(fastest[0].max() > 5, "with steps of 3 pixels the filter loses the face")
observe(fastest[1].mean() < 1.3 * normal[1].mean(), "Lucas-Kanade is hardly affected")
observe(noisy[0].mean() > normal[0].mean() and noisy[2] > normal[2], "noise raises both")
observe(occluded[0].max() < 2, "the mouth stays near its place while it is hidden")
observe(occluded[0][-3:].mean() < 0.6, "the mouth is found again")
occluded_run = run_filter(trials, *trials.make_random_walk_clip(2, occlusion=0.5))
brightness_before, brightness_after = (
    model.parts[3].draw(occluded_run.beliefs[t].resampled.means[3].mean(axis=0)).mean()
    for t in (4, 14)  # just before the occlusion, and its last frame
)
observe(brightness_after < brightness_before - 0.1, "the card darkens the drawn mouth")

mean_scores = tracker_scores.groupby("method").mean(numeric_only=True)
ratios = mean_scores.loc["parts"] / mean_scores.loc["lucas-kanade"]
observe(ratios["motion error"] > 3, "Lucas-Kanade measures motion several times better")
lower, upper = {"orl": (0.8, 1.2), "london": (0, 0.5)}[DATASET]
observe(lower < ratios["landmark error"] < upper, "parts is equal on ORL and better on London")
for finding in (jump, growth):
    medians = finding.rows.groupby("method")["error"].median()
    observe(medians.idxmin() == "lucas-kanade", "Lucas-Kanade is the most accurate after a jump")

gains = rebuilt.table[["parts", "true track"]].sub(rebuilt.table["bicubic"], axis=0)
observe(gains.iloc[0].max() < 0 < gains.iloc[-1].min(), "the rebuilt face wins only under noise")
lead = (rebuilt.table["parts"] - rebuilt.table["lucas-kanade"]).mean()
lower, upper = {"orl": (-0.1, 0.5), "london": (1.5, 2.7)}[DATASET]
observe(lower < lead < upper, "the track of parts scores the same on ORL, and 2 dB more on London")
