"""Figures and explorers of lesson 6, sections 1 to 6. Later sections use `robustness`."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from facesr_lite import Camera, Faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    choice,
    make_comparison_row,
    make_psnr_picture,
    plot_curves,
    plot_intervals,
    slider,
    steps,
    subplots,
)
from facesr_lite.data import shifted
from facesr_lite.experiments import mean_over_people, score_rows
from facesr_lite.still import compute_first_estimate
from facesr_lite.still.learned import PatchBasis, nearest

from ..panels import ERROR_SCALE, LABEL_COLOURS

Stage = tuple[PatchBasis, Array, Array]  # a basis, cluster centres and their maps
# These two limits keep the lesson's run time under a minute.
MAX_TRAINING_FACES = 120
MAX_TRAINING_PIXELS = 2_000_000


def split_small(faces: Faces) -> tuple[Faces, Faces]:
    """Return a sample of the training people of `faces`, and eight of its test people."""
    train, test = faces.split(fold=faces.folds.max())  # on ORL, this fold has two women
    people = test.one_each()[:8]
    train_count = min(MAX_TRAINING_FACES, MAX_TRAINING_PIXELS // train.images[0].size)
    return train.sample(train_count, rng=0), people[np.roll(np.arange(len(people)), -1)]


def make_zoomed_picture(image: Array, title: str = "") -> Picture:
    """Return a panel of the region of `image` that holds one eye and the side of the head."""
    height, width = image.shape
    return Picture(image[round(0.35 * height) :, width // 2 :][: height // 2], title)


def plot_preview(low: Array, bicubic: Array, patch: Array, fast: Array, truth: Array) -> Sheet:
    """Plot the first face of `low`, its estimates and its `truth`, above zoomed crops of each."""
    estimates = {"bicubic": bicubic[0], "lesson 3's patches": patch[0], "this lesson": fast[0]}
    row = make_comparison_row(low[0], estimates, truth[0])
    blocks = low[0].repeat(len(truth[0]) // len(low[0]), axis=0)
    blocks = blocks.repeat(truth.shape[2] // low.shape[2], axis=1)
    return Sheet(row, list(map(make_zoomed_picture, [blocks, *estimates.values(), truth[0]])))


def make_patch_picture(patch: Array, title: str) -> Picture:
    """Return a panel of the flattened `patch` at full contrast, with zero as mid-grey."""
    side = round(len(patch) ** 0.5)
    scale = float(np.abs(patch).max()) or 1
    return Picture(0.5 + patch.reshape(side, side) / (2 * scale), title)


def plot_bases(basis: PatchBasis) -> Sheet:
    """Plot some principal components of `basis`, for the patches and for their errors."""
    ranks = [k for k in (1, 2, 3, 4, 6, 8, 12, 20, 32) if k <= basis.error_basis.shape[1]]
    rows = [
        [make_patch_picture(vectors[:, k - 1], f"{name} PC {k}") for k in ranks]
        for name, vectors in (("patch", basis.feature_basis), ("error", basis.error_basis))
    ]
    return Sheet(*rows, height=96)


def plot_correction(before: Array, after: Array, truth: Array, title: str) -> Sheet:
    """Plot the true error of the estimate `before`, and the correction that gives `after`."""
    row = [
        make_psnr_picture(before, truth, "projected"),
        Picture(truth - before, "true error", signed=ERROR_SCALE),
        Picture(after - before, "predicted error", signed=ERROR_SCALE),
        make_psnr_picture(after, truth, title),
    ]
    return Sheet(row)


def plot_toy_maps() -> Figure:
    """Plot the worked example: two kinds of patch, fitted by one map and by two."""
    figure, axes = subplots(1, 2, size=(760, 270), sharex=True, sharey=True)
    features, line_ends = np.array([1, 2]), np.array([0, 2.4])
    for slope, name, colour, marker in (
        (2, "first kind", BLUE, "o"),
        (-2, "second kind", ORANGE, "s"),
    ):
        for ax in axes:
            ax.plot(features, slope * features, marker, color=colour, label=name)
        axes[1].plot(line_ends, slope * line_ends, color=colour)
    axes[0].plot(line_ends, 0 * line_ends, color=GREY)
    axes[0].set(title="One map: W = 0", xlabel="feature", ylabel="error")
    axes[1].set(title="Two maps: W = 2 and W = −2", xlabel="feature")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right center")
    return figure


def plot_cluster_means(clusters: Array, estimates: Array, truths: Array, camera: Camera) -> Sheet:
    """Plot the mean patch of `estimates` and its mean error, in the `clusters` that err most."""
    m = camera.factor
    labels = clusters.reshape(len(truths), *camera.low_shape(truths.shape))[:, 1:-1, 1:-1]
    right_half = np.s_[:, :, labels.shape[2] // 2 + 1 :]  # whose patches are not mirrored
    labels = labels[right_half]
    patches, errors = (
        sliding_window_view(images, (3 * m, 3 * m), axis=(1, 2))[:, ::m, ::m][right_half]
        for images in (estimates, truths - estimates)
    )
    means = {
        label: (patches[labels == label].mean(axis=0), errors[labels == label].mean(axis=0))
        for label in np.flatnonzero(np.bincount(labels.ravel()) >= 20)
    }
    largest = sorted(means, key=lambda label: -np.linalg.norm(means[label][1]))[:14:2]
    return Sheet(
        [Picture(means[label][0], "mean patch") for label in largest],
        [Picture(means[label][1], "mean error", signed=ERROR_SCALE / 2) for label in largest],
        title="Some clusters with large errors, one in each column",
        height=120,
    )


class ClusterCurves(NamedTuple):
    """The gains over projection, and panels of one test face, by the number of clusters."""

    test: pd.DataFrame
    training: pd.DataFrame
    pictures: dict[int, list[Picture]]


def compute_cluster_curves(
    apply_stage: Callable[[Array, Array, Stage], Array],
    stages: Mapping[int, Stage],
    train: Faces,
    test: Faces,
) -> ClusterCurves:
    """Evaluate each of `stages` with `apply_stage`, on `test` and on as many faces of `train`."""
    camera = next(iter(stages.values()))[0].camera

    def measure_gains(faces: Faces) -> pd.DataFrame:
        low = camera.capture(faces.images)
        start = compute_first_estimate(low, camera)
        results = {0: start} | {n: apply_stage(start, low, stages[n]) for n in sorted(stages)}
        scores: dict = {count: psnr(high, faces.images) for count, high in results.items()}
        return mean_over_people(score_rows(scores, faces.people), baseline=0)

    def make_panels(stage: Stage) -> list[Picture]:
        basis, centres, _ = stage
        low = camera.capture(test.images[:1])
        start = compute_first_estimate(low, camera)
        (high,) = apply_stage(start, low, stage)
        clusters = nearest(basis.describe(start).descriptors(), centres).reshape(low.shape[1:])
        colours = LABEL_COLOURS[clusters % len(LABEL_COLOURS)]
        return [
            Picture(colours, "each patch's cluster\n(colours repeat)"),
            Picture(high - start[0], "predicted error", signed=ERROR_SCALE),
            make_psnr_picture(high, test.images[0], "a test face"),
        ]

    panels = {count: make_panels(stage) for count, stage in stages.items()}
    return ClusterCurves(measure_gains(test), measure_gains(train.one_each()[: len(test)]), panels)


def make_clusters_explorer(curves: ClusterCurves) -> Explorer:
    """Show one test face for a growing number of clusters, and `curves` up to that number."""
    counts = sorted(curves.pictures)
    y_max = max(table.fillna(0).eval("mean + margin").max() for table in curves[:2])
    axis_options: dict = {"xticks": {n: str(n) for n in counts}, "logx": True, "width": 360}
    axis_options |= {"xlim": (0.8 * counts[0], 1.3 * counts[-1]), "ylim": (0, 1.05 * y_max)}

    def make_lines(table: pd.DataFrame, label: str, colour: str, x_scale: float) -> list[Line]:
        x = table.index.to_numpy() * x_scale  # keeps the two curves' error bars apart
        bars = [
            Line([x_i, x_i], [mean - margin, mean + margin], colour=colour, width=1)
            for x_i, mean, margin in zip(x, table["mean"], table["margin"].fillna(0), strict=True)
        ]
        return [Line(x, table["mean"], label, colour=colour, dotted=True), *bars]

    def draw(count: int) -> Sheet:
        lines = make_lines(curves.training.loc[:count], "training faces", GREY, 0.95)
        lines += make_lines(curves.test.loc[:count], "test faces", BLUE, 1.05)
        chart = Chart(lines, "", "clusters", "gain over projection (dB)", **axis_options)
        return Sheet([*curves.pictures[count], chart], title=f"Cluster count: {count}")

    return Explorer(draw, count=steps("clusters", counts, counts[len(counts) // 2]))


def plot_shifts(truth: Array, camera: Camera) -> Sheet:
    """Plot an eye of `truth` through `camera`, as the face shifts by one HR pixel at a time."""
    m = camera.factor
    rows, columns = camera.low_shape(truth.shape)
    top, left = rows * 3 // 10, columns // 8
    side = max(2, columns * 2 // 5)
    window = np.s_[top : top + side, left : left + side]
    high = Picture(truth[top * m : (top + side) * m, left * m : (left + side) * m], "HR")
    lows = [Picture(camera.capture(shifted(truth, n))[window], f"LR, shift {n}") for n in range(m)]
    return Sheet([high, *lows], height=168)


def plot_stages(estimates: Sequence[Array], truth: Array) -> Sheet:
    """Plot the `estimates` of `truth` after each stage, above the correction of that stage."""
    names = ["projected", *(f"stage {n}" for n in range(1, len(estimates)))]
    top = [make_psnr_picture(estimates[index], truth, name) for index, name in enumerate(names)]
    added = [
        Picture(step, f"added by {name}", signed=ERROR_SCALE)
        for step, name in zip(np.diff(estimates, axis=0), names[1:], strict=True)
    ]
    return Sheet(top, [Picture(truth - estimates[0], "true error", signed=ERROR_SCALE), *added])


def compute_stage_gains(
    out_of_fold: Sequence[Array], leaky: Sequence[Array], faces: Faces, camera: Camera
) -> pd.DataFrame:
    """Return the gains over bicubic of the `out_of_fold` and `leaky` estimates of `faces`."""
    baseline = psnr(camera.enlarge(camera.capture(faces.images)), faces.images)
    tables = []
    for stage, pair in enumerate(zip(out_of_fold, leaky, strict=True)):
        scores = {
            name: psnr(estimates, faces.images) - baseline
            for name, estimates in zip(("out of fold", "with the leak"), pair, strict=True)
        }
        tables.append(score_rows(scores, faces.people).assign(stage=stage))
    return mean_over_people(pd.concat(tables), by=["method", "stage"])


def plot_leak(train_gains: pd.DataFrame, test_gains: pd.DataFrame) -> Figure:
    """Plot `train_gains` and `test_gains`, from `compute_stage_gains`, against the stage."""
    figure, axes = subplots(1, 2, size=(820, 320), sharey=True)
    tables = {"Training faces": train_gains, "Test people": test_gains}
    for ax, (name, gains) in zip(axes, tables.items(), strict=True):
        plot_curves(ax, gains)
        stages = gains.index.unique("stage")
        out_of_fold, leaky = gains["mean"].xs(stages.max(), level="stage")
        title = f"{name}: the leak changes\nthe final gain by {leaky - out_of_fold:+.1f} dB"
        ax.set(title=title.replace("-", "−"), xlabel="stages", xticks=stages)
    axes[0].set_ylabel("gain over bicubic (dB)")
    return figure


def plot_method_gains(estimates: Mapping[str, Array], test: Faces) -> Figure:
    """Plot the gain of each method's `estimates` of `test` over those of "bicubic"."""
    scores = {name: psnr(high, test.images) for name, high in estimates.items()}
    gains = mean_over_people(score_rows(scores, test.people), baseline="bicubic")
    figure, ax = subplots(size=(700, 280))
    plot_intervals(ax, gains, "gain over bicubic (dB)")
    return figure


def make_methods_explorer(estimates: Mapping[str, Array], truths: Array) -> Explorer:
    """Show one of `truths`, and zoomed crops of its `estimates` by bicubic and another method."""
    baseline, *methods = estimates

    def draw(method: str, person: int) -> Sheet:
        truth = truths[person - 1]
        faces = {name: estimates[name][person - 1] for name in (baseline, method)}
        pictures = [make_psnr_picture(face, truth, name) for name, face in faces.items()]
        pictures.append(Picture(truth, "ground truth"))
        crops = [make_zoomed_picture(picture.image, picture.title) for picture in pictures]
        return Sheet([Picture(truth, f"test person {person}"), *crops])

    return Explorer(
        draw,
        method=choice("method", methods, "our cascade"),
        person=slider("test person", 1, len(truths), min(6, len(truths))),
    )
