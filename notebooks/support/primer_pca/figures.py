"""Figures and explorers on principal component analysis."""

import numpy as np

from facesr_lite import Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    GREY,
    RED,
    Bars,
    Chart,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    mosaic,
    slider,
    steps,
)

# The stops of the component slider. They grow geometrically, so that each one changes the face.
COMPONENT_COUNTS = (0, 1, 2, 3, 5, 10, 20, 40, 60, 100, 150, 200, 250)
POINT_COUNT = 40  # faces in the scatter plot: few enough that their error lines stay separate


def rebuild_image(image: Array, mean: Array, components: Array) -> Array:
    """Return the nearest image to `image` that is `mean` plus a sum of the rows of `components`."""
    coefficients = components @ (image.ravel() - mean)
    return (mean + coefficients @ components).reshape(image.shape)


def plot_preview(train: Faces) -> Sheet:
    """Plot two faces of `train`, each rebuilt from more and more of its coefficients."""
    vectors = train.images.reshape(len(train), -1)
    mean = vectors.mean(axis=0)
    components = np.linalg.svd(vectors - mean, full_matrices=False).Vh
    counts = np.minimum([0, 3, 10, 30, 70], len(train) - 1)
    people = train.one_each().images
    rows = []
    for image in people[[len(people) // 5, -1]]:
        row = [Picture(rebuild_image(image, mean, components[:k]), f"{k} numbers") for k in counts]
        rows.append([*row, Picture(image, f"all {image.size:,} pixels")])
    return Sheet(*rows, height=128)


def measure_cheeks(faces: Faces) -> Array:
    """Return the (M, 2) grey levels of one pixel on each cheek of the inner `faces`."""
    height, width = faces.shape
    return 255 * faces.images[:, height // 2, [3 * width // 10, 7 * width // 10]].astype(float)


def make_direction_explorer(train: Faces) -> Explorer:
    """Return an explorer that projects two pixels of the `train` faces onto a rotating line."""
    points = measure_cheeks(train.sample(min(POINT_COUNT, len(train))))
    points -= points.mean(axis=0)
    total_variance = points.var(axis=0).sum()
    limit = 1.1 * np.linalg.norm(points, axis=1).max()

    def draw(angle: int) -> Sheet:
        direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        coefficients = points @ direction
        projections = np.outer(coefficients, direction)
        # A row of NaN after each pair of points splits one Line into separate segments.
        segments = np.stack([points, projections, np.full_like(points, np.nan)], axis=1)
        scatter = Chart(
            [
                Line(*segments.reshape(-1, 2).T, colour=RED, width=1),
                Line(*np.outer(direction, [-2 * limit, 2 * limit]), colour=GREY),
                Dots(*projections.T, colour=GREEN, size=6),
                Dots(*points.T, colour=BLUE, size=7),
            ],
            f"{len(points)} faces, and a line at {angle}°",
            "left cheek − mean (grey levels)",
            "right cheek − mean (grey levels)",
            xlim=(-limit, limit),
            ylim=(-limit, limit),
            width=395,
        )
        variance = coefficients.var()
        error = np.sum((points - projections) ** 2, axis=1).mean()
        bars = Chart(
            [Bars([0], [variance], colour=GREEN), Bars([1], [error], colour=RED)],
            f"variance {variance:.0f}, error {error:.0f}",
            ylabel="squared grey levels",
            xticks={0: "variance along\nthe line", 1: "mean squared\nerror"},
            xlim=(-0.6, 1.6),
            ylim=(0, 1.05 * total_variance),
            width=320,
        )
        return Sheet([scatter, bars], height=380)

    return Explorer(draw, angle=slider("angle (degrees)", 0, 175, 10, step=5))


def plot_eigenfaces(mean: Array, components: Array, variances: Array) -> Figure:
    """Plot the `mean` image, four of the `components`, and the cumulative sum of `variances`."""
    rank = int(np.sum(variances > 1e-8 * variances[0]))
    percentages = 100 * variances[:rank].cumsum() / variances.sum()
    numbers = np.minimum([1, 2, 10, rank], rank)
    figure, axes = mosaic("mabcd;vvvvv", size=(900, 400))
    Picture(mean, "mean face").draw(axes["m"])
    for name, number in zip("abcd", numbers, strict=True):
        image = components[number - 1].reshape(mean.shape)
        contrast = 7 * np.sqrt(np.mean(image**2))
        Picture(0.5 + image / contrast, f"eigenface {number}").draw(axes[name])
    axes["v"].plot(np.arange(1, rank + 1), percentages)
    axes["v"].plot(numbers, percentages[numbers - 1], "o", label="the eigenfaces above")
    axes["v"].set(xlabel="components kept, $k$", ylabel="variance explained (%)", ylim=(0, 105))
    axes["v"].legend(loc="lower right")
    return figure


def make_component_explorer(mean: Array, components: Array, variances: Array) -> Explorer:
    """Return an explorer that moves the `mean` image along one of the `components`."""

    def draw(number: int) -> Sheet:
        variance = variances[number - 1]
        step = np.sqrt(variance) * components[number - 1].reshape(mean.shape)
        pictures = [
            Picture(mean + size * step, title)
            for size, title in ((-3, "mean − 3 steps"), (0, "mean face"), (3, "mean + 3 steps"))
        ]
        change = Picture(3 * step, "3 steps alone", signed=80 / 255)
        title = f"Component {number}: {variance / variances.sum():.1%} of the variance"
        return Sheet([*pictures, change], title=title, height=192)

    return Explorer(draw, number=slider("component j", 1, min(40, len(variances)), 2))


def make_rebuild_explorer(train: Faces, test: Faces, mean: Array, components: Array) -> Explorer:
    """Return an explorer that rebuilds a `train` and a `test` face from `mean` and `components`."""
    rank = len(train) - 1
    counts = [count for count in COMPONENT_COUNTS if count < rank] + [rank]
    people = {"training face": train.one_each().images, "new face": test.one_each().images}

    def draw(count: int, person: int) -> Sheet:
        pictures = []
        for name, images in people.items():
            image = images[person - 1]
            rebuilt = rebuild_image(image, mean, components[:count])
            error = 255 * np.sqrt(np.mean((rebuilt - image) ** 2))
            title = f"rebuilt with k = {count}\nerror: {error:.1f} grey levels"
            pictures += [Picture(image, name), Picture(rebuilt, title)]
        return Sheet(pictures, height=192)

    return Explorer(
        draw,
        count=steps("components k", counts, min(10, rank)),
        person=slider("person", 1, len(people["new face"]), min(2, len(people["new face"]))),
    )
