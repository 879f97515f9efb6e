"""The statements of the primer on validation about its results, checked among its variables."""

import numpy as np

from facesr_lite.classroom import observe

group_people = [set(group.people) for group in (train, validation, test)]
observe(len(set.union(*group_people)) == sum(map(len, group_people)), "no person is in two groups")
observe(0.15 < len(test.one_each()) / len(people) < 0.25, "a fold is about a fifth of the people")

explorer = figures.make_neighbours_explorer(average_neighbours, camera, train, validation)
training_curve, validation_curve = (np.array(line.y) for line in explorer.draw(64).rows[1][0].marks)
observe(
    training_curve[0] == 0 < np.diff(training_curve).min(), "the training error rises from zero"
)
observe(
    validation_curve[0] > validation_curve.min() < validation_curve[-1],
    "the validation error falls, and then rises again",
)
observe(
    split_errors["split by photograph"] < 0.7 * split_errors["split by person"],
    "the leak makes the error much lower",
)
truth, nearest = (
    panel.image
    for panel in figures.plot_nearest_examples(average_neighbours, camera, splits).rows[0][:2]
)
owners = {
    photos.people[np.all(photos.images == image, axis=(1, 2))][0] for image in (truth, nearest)
}
observe(len(owners) == 1, "with the leak, the nearest example shows the same person")

before, after = (figures.compute_interval(values[:32]) for values in scores.values())
observe(after[0] < before[1], "with 32 people, the separate intervals overlap")
low_end, high_end = figures.compute_interval(gains[:8])
observe(low_end > high_end - low_end, "with eight people, the gain's interval is far from zero")
rng = np.random.default_rng(0)
few, many = (
    np.mean([np.ptp(figures.compute_interval(rng.choice(gains, count))) for _ in range(100)])
    for count in (8, 32)
)
observe(0.38 < many / few < 0.5, "on average the interval is a little less than half as wide")
