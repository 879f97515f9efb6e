"""The statements of lesson 6 about its results, checked among its variables."""

import numpy as np

from facesr_lite.classroom import observe
from facesr_lite.experiments import mean_over_people, score_rows


def compute_lead(estimates, baseline):
    """Return the mean and the margin of the paired PSNR difference of `estimates` - `baseline`."""
    scores = {"baseline": fsr.psnr(baseline, truth), "method": fsr.psnr(estimates, truth)}
    table = mean_over_people(score_rows(scores, test.people), baseline="baseline")
    return table["mean"].item(), table["margin"].item()


observe(not set(train.people) & set(test.people), "no test person is in the training set")
observe(compute_gain(fast_result) > compute_gain(patch_result) + 0.5, "`fast` beats the patches")

# Sections 1 and 2: projection, and one map.
for estimates in (bicubic, patch_result):
    observe(abs(camera.reduce(estimates) - low).max() > 1 / 255, "the estimate is not consistent")
observe((fsr.psnr(projected, truth) > fsr.psnr(bicubic, truth)).all(), "projection always helps")
observe(abs(camera.reduce(truth - projected)).max() < 1e-4, "the error is in the null space")
observe((features.shape[1], errors.shape[1]) == (36, 32), "a map has the shape (36, 32)")
observe(0 < compute_gain(one_map_result) - compute_gain(projected) < 0.6, "one map adds little")

# Section 3: many maps.
on_test, on_train = curves.test["mean"], curves.training["mean"]
observe(on_test[64] > on_test[1] + 0.3, "many maps beat one")
observe(on_train.is_monotonic_increasing, "the gain on the training faces keeps rising")
observe(on_test[1024] < on_test[256] + 0.15, "the gain on the test people levels off")
observe((on_train - on_test)[1024] > (on_train - on_test)[256] + 0.2, "the gap widens")
for _, stage_centres, stage_maps in single_stages.values():
    stage_clusters = learned.nearest(patches.descriptors(), stage_centres)
    stage_moments = learned.moments(features, errors, stage_clusters, len(stage_centres))
    expected_maps = learned.ClusterRegression.solve(stage_centres, stage_moments).maps
    observe(np.allclose(stage_maps, expected_maps, atol=0.02), "our maps equal the library's")

# Sections 4 to 6: augmentation, the cascade and the comparison.
gain = {name: compute_gain(estimates) for name, estimates in results.items()}
observe(gain["shifted copies"] > gain["256 linear maps"], "augmentation helps")
steps = np.diff([compute_gain(estimates) for estimates in cascade_test])
observe(np.all(steps[1:] < steps[0] / 2) and steps[1:].sum() > 0, "later stages add less")
idea_gains = np.diff(list(gain.values())[3:8])
observe(idea_gains.argmax() == 1, "many maps give the largest learned gain")
observe(abs(gain["the library's fast"] - gain["our cascade"]) < 0.35, "`fast` is close to ours")
for name in ("patches (lesson 3)", "patches and residuals"):
    lead, margin = compute_lead(cascade_test[-1], results[name])
    observe(lead > margin, "person by person, the cascade beats the paper")
leak_cost, _ = compute_lead(cascade_test[-1], leaky_test[-1])
observe(0.05 < leak_cost < 0.15, "on the test people the leak costs about 0.1 dB")
observe(np.allclose(cascade_test[1], leaky_test[1]), "stage 1 is the same in both cascades")
out_of_fold, leaky = (train_gains["mean"][name] for name in ("out of fold", "with the leak"))
observe(
    leaky[3] > out_of_fold[3] + 0.9, "on the training faces the leak adds about a decibel or more"
)
observe(np.diff(leaky).min() > 0.3, "with the leak, every stage looks like progress")

# Section 7: camera mismatch.
real_lows = real_camera.capture(truth)
guarded, unguarded = map(
    np.array, zip(*map(mismatched.estimate_with_guard, real_lows), strict=True)
)
interpolated = assumed_camera.enlarge(real_lows)
observe(compute_lead(unguarded, interpolated)[0] < -0.5, "the wrong camera loses to bicubic")
observe(
    compute_lead(unguarded, interpolated)[0] < 0 < compute_lead(guarded, interpolated)[0],
    "the guard puts it back above bicubic",
)
observe(
    fsr.psnr(unguarded[0], truth[0]) < fsr.psnr(interpolated[0], truth[0]),
    "the face shown loses too",
)
right_share, wrong_share = (
    np.mean([mismatched.share(image) for image in lows])
    for lows in (assumed_camera.capture(truth), real_lows)
)
observe(right_share > wrong_share + 0.2, "the guard detects the wrong blur")
explorer = robustness.make_mismatch_explorer(mismatched, truth[0])
noise_gains = [
    np.diff(
        [
            float(panel.title.split()[-2])
            for panel in explorer.draw("gaussian", noise, "no JPEG").rows[0][1:3]
        ]
    ).item()
    for noise in (1, 6)
]
observe(noise_gains[0] > 0 > noise_gains[1], "a few grey levels of noise make it lose to bicubic")
mean_gains = degradation_gains["mean"]
observe(mean_gains["unguarded", "noise 8"] < -2, "noise of 8 costs several decibels")
observe(mean_gains["guarded"].min() > -0.5, "the guard limits the loss")
observe(mean_gains["guarded", "noise 8"] < 0.5, "the guard gives up the gain")

# Section 8: the prediction interval.
observe(0.84 < coverage < 0.96, "the interval covers about nine pixels in ten")
slopes = np.hypot(*np.gradient(centre, axis=(1, 2)))
is_edge = slopes > np.quantile(slopes, 0.8)
observe(half_width[is_edge].mean() > 1.5 * half_width[~is_edge].mean(), "it is wide at edges")
