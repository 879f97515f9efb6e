"""Figures and explorers of lesson 1 on weighted sums of faces."""

from functools import lru_cache
from math import ceil, isqrt

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces, load_faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    GREY,
    ORANGE,
    SKY,
    Chart,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    box,
    make_comparison_row,
    make_psnr_picture,
    slider,
    steps,
    subplots,
)
from facesr_lite.data import inner_faces, shifted
from facesr_lite.still import Eigenface, Global

# The stops of a component slider. They grow geometrically, so that each one changes the face.
COMPONENT_COUNTS = (0, 1, 3, 6, 10, 15, 20, 30, 45, 60, 90, 130, 170, 210, 240)


def choose_factor(train: Faces) -> int:
    """Return the smallest factor that leaves no more LR pixels than `train` has square faces."""
    return ceil(train.shape[0] / isqrt(len(train)))


def choose_component_count(train: Faces) -> int:
    """Return a component count that is far from overfitting `train`: at most 20."""
    return min(20, len(train) // 8)


def list_component_counts(maximum: int) -> list[int]:
    """Return the stops of a slider from 0 to `maximum` components."""
    return [count for count in COMPONENT_COUNTS if count < maximum] + [maximum]


def describe_camera(camera: Camera) -> str:
    """Return the factor and the noise of `camera`, for a title."""
    return f"factor {camera.factor}, noise of {255 * camera.noise:.0f} grey levels"


def keep_first_of_each_person(indices: Array, people: Array) -> Array:
    """Return `indices` in order, without those whose entry in `people` has already occurred."""
    return indices[np.sort(np.unique(people[indices], return_index=True)[1])]


def plot_preview(dataset: str) -> Sheet:
    """Plot a test face of `dataset` as a weighted sum, above the faces with the most weight."""
    train, test = inner_faces(load_faces(dataset, aligned=True)).split(fold=4)
    camera = Camera(choose_factor(train), noise=25 / 255)
    model = Eigenface(components=choose_component_count(train)).fit(train, camera)
    truth = test.one_each().images[-2]
    low = camera.capture(truth, rng=0)
    estimates = {
        "ordinary enlargement": camera.enlarge(low, truth.shape),
        "sum of other people": model.upscale(low),
    }
    pictures = [Picture(image, title) for title, image in estimates.items()]
    weights = model.weights(low)
    largest = keep_first_of_each_person(np.argsort(-weights), train.people)[:6]
    terms = [Picture(train.images[index], f"weight {weights[index]:.3f}") for index in largest]
    return Sheet(
        [Picture(low, "input"), *pictures, Picture(truth, "original photograph")],
        terms,
        title=f"A face rebuilt from {len(train)} photographs ({describe_camera(camera)})",
        height=[192, 128],
    )


def select_unusual_images(faces: Faces, mean_face: Array) -> Array:
    """Return each person's image that is farthest from `mean_face`, the farthest person first.

    These need the largest corrections, so the component slider changes them most.
    """
    order = np.argsort(-np.linalg.norm(faces.images - mean_face, axis=(1, 2)))
    return faces.images[keep_first_of_each_person(order, faces.people)]


def make_component_explorer(train: Faces, test: Faces, camera: Camera) -> Explorer:
    """Return an explorer that rebuilds two `test` people from the first components of `train`."""
    model = Global(interpolate=False).fit(train, camera)
    truths = select_unusual_images(test, train.images.mean(axis=0))
    lows = camera.capture(truths, rng=0)
    counts = list_component_counts(len(model.variances))

    def draw(components: int, pair: int) -> Sheet:
        model.kept = components
        rows = []
        for index in (2 * pair - 2, 2 * pair - 1):
            low, truth = lows[index], truths[index]
            estimates = {
                "bicubic": camera.enlarge(low, truth.shape),
                f"rebuilt with k = {components}": model.upscale(low),
            }
            _, *others = make_comparison_row(low, estimates, truth)
            title = f"LR input, factor {camera.factor}\nnoise: {255 * camera.noise:.0f} grey levels"
            rows.append([Picture(low, title), *others])
        return Sheet(*rows, height=192)

    return Explorer(
        draw,
        components=steps("components k", counts, min(20, counts[-1])),
        pair=slider("pair of test people", 1, len(truths) // 2, min(4, len(truths) // 2)),
    )


def plot_weighted_sums(low: Array, estimate: Array, truth: Array, camera: Camera) -> Sheet:
    """Plot the weighted sum `estimate` at both resolutions, beside `low` and `truth`."""
    return Sheet(
        [
            Picture(low, "LR input"),
            Picture(camera.reduce(estimate), "sum of the LR faces"),
            make_psnr_picture(estimate, truth, "same sum of the HR faces"),
            Picture(truth, "ground truth"),
        ],
        height=192,
    )


def plot_eigenfaces(train: Faces, camera: Camera, face_weights: Array) -> Sheet:
    """Plot the mean of `train` and five eigenfaces, in LR and HR.

    Column j of `face_weights`, of shape (M, components), makes eigenface j from the faces.
    """
    count = min(face_weights.shape[1], len(train) - 1)
    numbers = np.minimum([1, 2, 3, 10, count], count)
    mean = train.images.mean(axis=0)
    highs = np.tensordot(face_weights[:, numbers - 1].T, train.images - mean, axes=1)
    highs /= 6 * np.sqrt(np.mean(highs**2, axis=(1, 2), keepdims=True))  # ±3 deviations fill [0, 1]
    images = np.array([mean, *(0.5 + highs)])
    names = ["mean face", *(f"eigenface {number}" for number in numbers)]
    rows = (
        [Picture(image, f"{resolution} {name}") for image, name in zip(stack, names, strict=True)]
        for resolution, stack in (("LR", camera.reduce(images)), ("HR", images))
    )
    return Sheet(*rows, height=128)


def plot_validation_scores(scores: dict[int, float], bicubic_score: float) -> Figure:
    """Plot the PSNR `scores` against their component counts, with a line at `bicubic_score`."""
    best_count = max(scores, key=scores.__getitem__)
    figure, ax = subplots(size=(680, 290))
    ax.plot(list(scores), list(scores.values()), "o-", label="eigenfaces")
    ax.axhline(bicubic_score, color=GREY, linestyle="--", label="bicubic")
    ax.set(xscale="log", xlabel="components $k$", ylabel="mean PSNR (dB)")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.set_title(f"On the validation people, the best $k$ is {best_count}")
    ax.legend()
    return figure


def make_weight_panels(weights: Array, faces: Array) -> list[Chart | Picture]:
    """Return a chart of `weights`, and the `faces` with the two largest and the most negative."""
    extremes = np.argsort(-weights)[[0, 1, -1]]
    # Both axes are relative, because a Chart with fixed limits redraws much faster.
    positions = np.linspace(0, 1, len(weights))
    heights = weights / np.abs(weights).max()
    stems = Line(positions.repeat(3), np.outer(heights, [0, 1, 0]), width=1)
    chart = Chart(
        [stems, Dots(positions[extremes], heights[extremes], colour=ORANGE)],
        f"The weights sum to {weights.sum():.2f}, their squares to {weights @ weights:.2f}",
        "training face",
        "relative weight",
        xlim=(-0.03, 1.03),
        ylim=(-1.15, 1.15),
        xticks={0: "first", 1: "last"},
        width=390,
    )
    ranks = ("largest weight", "second largest", "most negative")
    pictures = [
        Picture(faces[index], f"{rank}\nface {index}: {weights[index]:+.2f}")
        for rank, index in zip(ranks, extremes, strict=True)
    ]
    return [chart, *pictures]


def make_conditions_explorer(train: Faces, test: Faces) -> Explorer:
    """Return an explorer of when a sum of the `train` faces beats bicubic on a `test` face."""
    truths = test.one_each().images
    max_shift = train.shape[1] // 6
    height, width = np.subtract(train.shape, max_shift)
    face_counts = [count for count in (5, 10, 20, 40, 60, 100, 150, 200) if count < len(train)]

    @lru_cache(maxsize=2)
    def fit_model(face_count: int, factor: int) -> Global:
        return Global(interpolate=False).fit(train.sample(face_count), Camera(factor))

    def draw(
        noise: int, factor: int, shift: int, face_count: int, components: int, person: int
    ) -> Sheet:
        model = fit_model(face_count, factor)
        model.kept = min(components, len(model.variances))
        truth = shifted(truths[person - 1], shift)
        low = Camera(factor, noise=noise / 255).capture(truth, rng=person)
        estimates = {
            "bicubic": model.camera.enlarge(low, truth.shape),
            f"k = {model.kept}, M = {face_count}": model.upscale(low),
        }
        # Score the same pixels of the face at every shift: those that never leave the frame.
        scored = np.s_[shift : shift + height, shift : shift + width]
        outline = box(*np.array([0, 0, width, height]) + shift - 0.5, colour=SKY, width=2)
        faces = [Picture(low, f"LR input, factor {factor}\nnoise: {noise} grey levels")]
        for name, image in estimates.items():
            faces.append(Picture(image, f"{name}\n{psnr(image[scored], truth[scored]):.1f} dB"))
        faces.append(Picture(truth, f"ground truth, shift {shift}\n(scored in the box)", [outline]))
        return Sheet(
            faces, make_weight_panels(model.weights(low), model.pairs.high), height=[192, 136]
        )

    counts = list_component_counts(len(train) - 1)
    return Explorer(
        draw,
        noise=slider("noise (grey levels)", 0, 40, 25),
        factor=slider("factor", 4, 16, 4),
        shift=slider("shift (HR pixels)", 0, max_shift, 0),
        face_count=steps("training faces M", [*face_counts, len(train)], len(train)),
        components=steps("components k", counts, min(20, counts[-1])),
        person=slider("test person", 1, len(truths), min(8, len(truths))),
    )


def plot_gains(by_noise: pd.DataFrame, by_factor: pd.DataFrame) -> Figure:
    """Plot the gains over bicubic, `by_noise` at factor 4 and `by_factor` without noise."""
    figure, axes = subplots(1, 2, size=(860, 280), sharey=True)
    in_grey_levels = by_noise.rename(lambda noise: 255 * noise)
    for ax, gains in zip(axes, (in_grey_levels, by_factor), strict=True):
        ax.errorbar(gains.index, gains["mean"], gains["margin"], fmt="o-", capsize=3)
        ax.axhline(0, color=GREY, linestyle="--", label="equal to bicubic")
        ax.set_xticks(gains.index)
    axes[0].set(title="At factor 4", xlabel="noise (grey levels)", ylabel="gain over bicubic (dB)")
    axes[0].legend(loc="lower right")
    axes[1].set(title="Without noise", xlabel="factor")
    return figure
