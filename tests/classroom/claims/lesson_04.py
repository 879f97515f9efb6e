"""The statements of lesson 4 about its results, checked among its variables."""

from dataclasses import replace

import numpy as np

from facesr_lite.classroom import observe
from support.lesson_04 import explorers

# Section 1: the component slider.
explorer = explorers.make_components_explorer(train, test)
redrawn = {
    count: np.array([panel.image for panel in explorer.draw(count, 1).rows[1]])
    for count in explorer.controls["components"].options
}
observe(np.ptp(redrawn[0], axis=0).max() == 0, "at k = 0 everybody gets the same parts")
changes = np.abs(np.diff(list(redrawn.values()), axis=0)).max(axis=(1, 2, 3))
observe(changes.min() > 15 / 255, "every stop of the slider visibly changes a face")
for part in model.parts:
    observe(
        part.truncate(5).training_error < part.truncate(0).training_error / 2,
        "a few components explain most of the variance",
    )
    observe(
        abs(part.basis[0].sum()) > 0.8 * np.sqrt(part.mean.size),
        "the first eigen-image is the brightness",
    )
observe(eyes.shape[1] >= 200, "a patch has hundreds of pixels")

# Section 4: the potentials.
explorer = explorers.make_potentials_explorer(model, train)
for part_index in range(4):
    for right, down in ((0, 0), (-30, 30), (30, -30)):
        chart = explorer.draw(part_index, right, down).rows[0][1]
        observe(
            all(chart.ylim[0] <= bar.y[0] <= chart.ylim[1] for bar in chart.marks),
            "the bars stay inside their chart",
        )
eye_moved, nose_moved = (
    [bar.y[0] for bar in explorer.draw(**explorer.values | {"part": index}).rows[0][1].marks]
    for index in (LEFT_EYE, NOSE)
)
observe(nose_moved[3] < eye_moved[3] / 3, "moving the nose lowers the product much more")
observe(np.allclose(eye_moved[1:3], 1), "moving one eye leaves the other potentials unchanged")

# Sections 5 and 6: the search.
observe(200 < len(scene.candidates) < 1000, "there are several hundred candidates")
for cost in costs.values():
    cheapest = scene.candidates[cost.argmin(axis=1), :2]
    observe(search.compute_errors([scene], [cheapest]).max() > 0.5, "a part alone is misplaced")
alone, inside_only, full = (
    search.compute_errors(scenes, layouts) for layouts in positions.values()
)
observe(np.mean(alone > 0.3) > 0.2, "a part alone is often misplaced")
observe(full[-1].max() < 0.2, "the product of the messages finds the face")
observe(
    max(inside_only.mean(), full.mean()) < alone.mean() / 3, "the tree removes the large errors"
)
observe(abs(full.mean() - inside_only.mean()) < 0.06, "with the tree, the two costs are similar")

# Section 7: shrinkage and blending.
explorer = explorers.make_seams_explorer(model, test, camera, estimate_appearance)
blend_gains = [
    np.diff([float(panel.title.split()[-2]) for panel in explorer.draw(20, person).rows[0][1:3]])
    for person in range(1, 9)
]
observe(abs(np.mean(blend_gains)) < 0.6, "blending changes the PSNR by much less than a decibel")
people = test.one_each()
late_energy = {0: 0.0, 60: 0.0}
for noise in late_energy:
    lows = replace(camera, noise=noise / 255).capture(people.images, rng=0)
    for enlarged, landmarks in zip(camera.enlarge(lows), people.landmarks, strict=True):
        appearance = estimate_appearance(enlarged, locations_of(landmarks), noise / 255)
        late_energy[noise] += np.sum((appearance**2 / model.variances)[:, 5:])
observe(late_energy[60] < 0.7 * late_energy[0], "noise shrinks the late coefficients")

# Section 8: the paper's claim.
estimated, limit = (gains["mean"][name] for name in ("estimated coefficients", "true coefficients"))
observe(estimated[0] < 0.3 and estimated[40] > 2, "the claim holds only for noisy images")
minimum, maximum = (0.6, 1.4) if DATASET == "orl" else (-np.inf, 0)
observe(minimum < limit[0] < maximum, "the true coefficients gain 1 dB on ORL, and lose on London")
observe((limit > estimated).all(), "the true coefficients are an upper limit")

# Section 9: the appearance potential.
correlation = np.corrcoef(nose.examples[:, 0], mouth.examples[:, 0])[0, 1]
observe(correlation > 0.5, "a bright nose rarely comes with a dark mouth")
eye_pairs = np.array([model.sample(rng=seed)[1][:2, 0] for seed in range(100)])
real_correlation = np.corrcoef([part.examples[:, 0] for part in model.parts[:2]])[0, 1]
observe(np.corrcoef(eye_pairs.T)[0, 1] < real_correlation - 0.2, "sampled eyes often do not match")
