"""What the PCA primer says about its results. This runs among its variables, at its end."""

import numpy as np

from facesr_lite.classroom import observe

cheeks = figures.measure_cheeks(train)
observe(np.corrcoef(cheeks.T)[0, 1] > 0.5, "a bright left cheek predicts a bright right cheek")
direction_explorer = figures.make_direction_explorer(train)
bar_charts = [direction_explorer.draw(angle=angle).rows[0][1] for angle in range(0, 180, 15)]
bar_heights = np.array([[bar.y[0] for bar in chart.marks] for chart in bar_charts])
observe(np.ptp(bar_heights.sum(axis=1)) < 1e-6, "the two bars add up to the same total")
observe(bar_heights[:, 0].argmax() == bar_heights[:, 1].argmin(), "one angle is best for both")

if DATASET == "orl":
    shapes = face_rows.shape, mean.shape, components.shape, variances.shape
    observe(shapes == ((318, 4096), (4096,), (318, 4096), (318,)), "the shapes are as listed")
observe(variances[:10].sum() > 0.5 * variances.sum(), "a few components explain most variance")

unit_vectors = components[: len(train) - 1]
first_step, last_step = (
    np.diff(unit_vectors[index].reshape(train.shape)).std() for index in (0, -1)
)
observe(last_step > 3 * first_step, "the first eigenface is broad, and the last is like noise")

rebuild_explorer = figures.make_rebuild_explorer(train, test, mean, components)
pictures = rebuild_explorer.draw(count=len(train) - 1, person=2).rows[0]
seen, seen_rebuilt, new, new_rebuilt = (255 * picture.image for picture in pictures)
observe(np.abs(seen - seen_rebuilt).max() < 0.01, "all components rebuild a training face exactly")
observe(np.std(new - new_rebuilt) > 5, "all components do not rebuild a new face")
