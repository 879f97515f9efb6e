"""What lesson 1 says about its results. This runs among its variables, after its last cell."""

import numpy as np

from facesr_lite.classroom import observe


def read_scores(explorer, **values):
    """Return the (rows, 2) PSNR of bicubic and eigenfaces that `explorer` shows at `values`."""
    rows = explorer.draw(**explorer.values | values).rows
    titles = [panel.title for row in rows for panel in row if panel.title.endswith(" dB")]
    return np.reshape([float(title.split()[-2]) for title in titles], (-1, 2))


# Section 1
observe(not set(train.people) & set(test.people), "no test person appears in training")
observe(0.7 < low.size / face_count <= 1, "there is about one LR pixel for each training face")
component_explorer = figures.make_component_explorer(train, test, camera)
counts = component_explorer.controls["components"].options
by_count = np.array([read_scores(component_explorer, components=n)[:, 1] for n in counts])
observe(len(counts) >= 8, "the component slider has at least eight stops")
improvements = by_count.max(axis=0) - by_count[0]
observe(improvements.min() > 0 and improvements.mean() > 1, "the rebuilt face improves at first")
observe(np.all(by_count[-1] < by_count.max(axis=0) - 8), "it then becomes much worse")
first, second = (row[2].image for row in component_explorer.draw(components=0, pair=1).rows)
observe(np.allclose(first, second), "with k = 0, both people get the same face")
for _, _, rebuilt_panel, truth_panel in component_explorer.draw(components=3, pair=1).rows:
    brightness_error = abs(rebuilt_panel.image.mean() - truth_panel.image.mean())
    observe(brightness_error < 0.03, "the first components set the brightness")

# Sections 3 and 4
if DATASET == "orl":
    shapes = train.images.shape, low_faces.shape, dot_products.shape, weights.shape
    observe(shapes == ((318, 64, 64), (318, 256), (318, 318), (318,)), "the shapes are as listed")
observe(np.isclose(weights.sum(), 1), "the weights sum to one")
observe(weights.min() < -1 and weights.max() > 1, "the weights of a perfect fit are large")
observe(fsr.psnr(camera.reduce(estimate), low) > 35, "the sum of the LR faces copies the input")
observe(fsr.psnr(estimate.clip(0, 1), truth) < fsr.psnr(bicubic, truth) - 5, "the HR sum is ruined")

# Section 5
low_row, high_row = figures.plot_eigenfaces(train, camera, U).rows
observe(
    low_row[-1].image.std() < 0.1 * high_row[-1].image.std(), "the last eigenface cancels in LR"
)
observe(fsr.psnr(rebuilt, truth) > fsr.psnr(bicubic, truth), "few components beat bicubic")
observe(min(scores) < best_k < max(scores), "the best k is neither the smallest nor the largest")
observe(not set(fitting.people) & set(validation.people), "the validation people are set aside")

# Section 6
conditions_explorer = figures.make_conditions_explorer(train, test)
(noisy,), (clean,) = read_scores(conditions_explorer), read_scores(conditions_explorer, noise=0)
bicubic_gain, eigenface_gain = clean - noisy
observe(bicubic_gain > 4 * abs(eigenface_gain), "bicubic gains much more when the noise is removed")
observe(noisy[0] < noisy[1] and clean[0] > clean[1], "bicubic wins only without noise")
(smallest,) = read_scores(conditions_explorer, noise=0, factor=16)
observe(smallest[0] < smallest[1], "bicubic loses at factor 16")
shifts = range(conditions_explorer.controls["shift"].max + 1)
by_shift = np.vstack([read_scores(conditions_explorer, shift=n) for n in shifts])
observe(np.ptp(by_shift[:, 0]) < 0.8, "a shift hardly changes bicubic")
observe(by_shift[-1, 1] < by_shift[0, 1] - 4, "a shift makes eigenfaces much worse")
for gains in (by_noise["mean"].to_numpy(), by_factor["mean"].to_numpy()):
    observe(np.all(np.diff(gains) > 0), "the worse the input, the more the training faces help")
    observe(gains[0] < 0 < gains[-1], "eigenfaces lose on a clean input, and win on the worst")

# Section 7
observe(measured["global"] < oracle_score < measured["bicubic"], "even the oracle is below bicubic")
