"""The figures and explorers of the primer on validation."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy import stats

from facesr_lite import Camera, Faces, load_faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    INK,
    SKY,
    Chart,
    Dots,
    Explorer,
    Line,
    Picture,
    Sheet,
    steps,
)

# Takes LR images, the training faces and the number of neighbours. Returns the HR estimates.
type NeighbourMethod = Callable[[Array, Faces, int], Array]
# The stops of the two sliders. They grow geometrically, so each step changes the picture.
NEIGHBOUR_COUNTS = (1, 2, 4, 8, 16, 32, 64)
PERSON_COUNTS = (4, 6, 8, 12, 16, 24, 32, 40)


def plot_preview() -> Sheet:
    """Plot the nearest training face to a training input, and to a test input."""
    train, test = load_faces("orl").split(fold=4)
    camera = Camera(4)
    example_lows = camera.capture(train.images)
    row = []
    for name, faces, index in (("training photo", train, 6), ("new person", test, 1)):
        low = camera.capture(faces.one_each().images[index])
        nearest = np.sum((example_lows - low) ** 2, axis=(1, 2)).argmin()
        row += [
            Picture(low, f"input: a {name}"),
            Picture(train.images[nearest], "the method's estimate"),
        ]
    return Sheet(row)


def plot_groups(groups: Mapping[str, Faces]) -> Sheet:
    """Plot up to eight people from each of `groups`, with the size of the group."""
    rows = []
    for name, faces in groups.items():
        people = faces.one_each()
        first, *others = people.images[:8]
        rows.append([Picture(first, f"{name}:\n{len(people)} people"), *map(Picture, others)])
    return Sheet(*rows, height=112)


def make_neighbours_explorer(
    method: NeighbourMethod, camera: Camera, train: Faces, validation: Faces
) -> Explorer:
    """Show the errors of `method` on `train` and `validation`, up to a number of neighbours."""
    subjects = {"training": train.one_each()[:16], "validation": validation}
    errors: dict[str, list[float]] = {name: [] for name in subjects}
    pictures: dict[int, list[Picture]] = {count: [] for count in NEIGHBOUR_COUNTS}
    for name, faces in subjects.items():
        lows = camera.capture(faces.images)
        for count in NEIGHBOUR_COUNTS:
            estimates = method(lows, train, count)
            errors[name].append(255 * np.sqrt(np.mean((estimates - faces.images) ** 2)))
            index = min(6, len(faces) - 1)
            pictures[count] += [
                Picture(faces.images[index], f"a {name}\nface"),
                Picture(estimates[index].copy(), "its estimate"),
            ]
    max_error = max(map(max, errors.values()))

    def draw(count: int) -> Sheet:
        stop = NEIGHBOUR_COUNTS.index(count) + 1
        curves = [
            Line(NEIGHBOUR_COUNTS[:stop], errors[name][:stop], name, colour=colour, dotted=True)
            for name, colour in (("training", GREY), ("validation", BLUE))
        ]
        chart = Chart(
            curves,
            "",
            "neighbours",
            "RMS error (grey levels)",
            xlim=(0.8, 80),
            ylim=(-0.05 * max_error, 1.1 * max_error),
            logx=True,
            xticks={value: str(value) for value in NEIGHBOUR_COUNTS},
            width=620,
        )
        return Sheet(pictures[count], [chart], title=f"Neighbour count: {count}", height=[160, 230])

    return Explorer(draw, count=steps("neighbours", NEIGHBOUR_COUNTS, 4))


def plot_nearest_examples(
    method: NeighbourMethod, camera: Camera, splits: Mapping[str, tuple[Faces, Faces]]
) -> Sheet:
    """Plot the held-out face of each of `splits` that `method` matches best, and its match."""
    row = []
    for name, (examples, held_out) in splits.items():
        estimates = method(camera.capture(held_out.images), examples, 1)
        index = np.sum((estimates - held_out.images) ** 2, axis=(1, 2)).argmin()
        truth, nearest = held_out.images[index], estimates[index]
        row += [
            Picture(truth, f"{name}:\na held-out face"),
            Picture(nearest, "its nearest\ntraining example"),
        ]
    return Sheet(row)


def compute_interval(values: Array) -> Array:
    """Return the two ends of the 95% confidence interval of the mean of `values`."""
    return np.array(stats.t.interval(0.95, len(values) - 1, values.mean(), stats.sem(values)))


def make_interval_marks(x: float, values: Array) -> list[Line | Dots]:
    """Return a dot at `x` and the mean of `values`, with a vertical error bar."""
    bar = Line([x, x], compute_interval(values), colour=INK)
    return [bar, Dots(x, values.mean(), colour=INK, size=8)]


def format_interval(values: Array) -> str:
    """Return the confidence interval of the mean of `values`, as its centre and its margin."""
    return f"{values.mean():.2f} ± {np.ptp(compute_interval(values)) / 2:.2f}"


def compute_limits(samples: list[Array]) -> tuple[float, float]:
    """Return axis limits that contain each of `samples` and its confidence interval."""
    values = np.concatenate([*samples, *map(compute_interval, samples)])
    margin = 0.08 * np.ptp(values)
    return values.min() - margin, values.max() + margin


def make_pairing_explorer(scores: Mapping[str, Array]) -> Explorer:
    """Show the intervals of two methods' `scores` and of their difference, for some people."""
    baseline, method = scores.values()
    counts = sorted({min(count, len(baseline)) for count in PERSON_COUNTS})
    score_limits = compute_limits(
        [values[:count] for values in scores.values() for count in counts]
    )
    gain_limits = compute_limits([(method - baseline)[:count] for count in counts])

    def draw(count: int) -> Sheet:
        before, after = baseline[:count], method[:count]
        gains = after - before
        separate = Chart(
            [
                *(
                    Line([0, 1], pair, colour=SKY, width=1, dotted=True)
                    for pair in np.c_[before, after]
                ),
                *make_interval_marks(-0.15, before),
                *make_interval_marks(1.15, after),
            ],
            f"Separate: {format_interval(before)} and {format_interval(after)} dB",
            ylabel="PSNR (dB)",
            xlim=(-0.5, 1.5),
            ylim=score_limits,
            xticks=dict(enumerate(scores)),
        )
        paired = Chart(
            [
                Line([-1, 2], [0, 0], colour=GREY, width=1),
                Dots(np.linspace(-0.2, 0.2, count), gains, colour=SKY),
                *make_interval_marks(1, gains),
            ],
            f"Paired: {format_interval(gains)} dB",
            ylabel="gain (dB)",
            xlim=(-0.5, 1.5),
            ylim=(min(-0.1, gain_limits[0]), gain_limits[1]),
            xticks={0: "each person", 1: "mean and interval"},
        )
        return Sheet([separate, paired], title=f"{count} people", height=320)

    return Explorer(draw, count=steps("people", counts, min(8, counts[-1])))
