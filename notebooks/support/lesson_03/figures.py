"""Figures and explorers of lesson 3, alignment-free patches."""

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    INK,
    ORANGE,
    SKY,
    Chart,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    make_size_picture,
    slider,
    steps,
)
from facesr_lite.data import shifted
from facesr_lite.experiments import first_paper, mean_over_people, score_rows
from facesr_lite.patches import extract_patches
from facesr_lite.still import Global, Patch, Upscaler

from ..lesson_02.figures import plot_gains
from .zoom import Zoom, find_most_improved_corner, make_outline

# Indices of test images. In ORL's fold 4, these show the effects that the text describes clearly.
EXAMPLE_INDEX = 11
SIZE_INDEX = 74
SHIFT_INDEX = 68
PATCH_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16)  # LR pixels: from one pixel to most of an ORL face
ZOOM_HEIGHTS = (190, 180)  # screen pixels of the faces and their crops, which must fit one screen


def get_example_face(test: Faces) -> Array:
    """Return the image of `test` that the lesson follows."""
    return test.images[EXAMPLE_INDEX % len(test)]


def find_example_corner(train: Faces, truth: Array, camera: Camera, size: int) -> Array:
    """Return the corner of the LR patch of `size` where patches most improve on bicubic."""
    low = camera.capture(truth)
    estimate = Patch().fit(train, camera).upscale(low)
    factor = camera.factor
    return find_most_improved_corner(estimate, camera.enlarge(low), truth, size * factor, factor)


def estimate_patch(model: Patch, low: Array, corner: Array) -> Array:
    """Return the HR patch that `model` estimates for the patch of `low` at `corner`."""
    (offsets,) = model.search.find_best_offsets(low[None], corner[None], model.radius)
    return model.mix_hr_patches(model.weigh(low, corner[None], offsets))[0]


def plot_preview(train: Faces, test: Faces, camera: Camera) -> Sheet:
    """Plot a face of `test` restored by whole faces, bicubic and patches, with zoomed crops."""
    truth = get_example_face(test)
    low = camera.capture(truth)
    bicubic = camera.enlarge(low)
    estimate = Patch(overlap=2).fit(train, camera).upscale(low)
    estimates = {
        "whole faces (lesson 1)": Global().fit(train, camera).upscale(low),
        "bicubic": bicubic,
        "patches (this lesson)": estimate,
    }
    zoom = Zoom.from_improvement(estimate, bicubic, truth, camera.factor)
    return Sheet(*zoom.make_rows(low, estimates), height=ZOOM_HEIGHTS)


def make_size_explorer(train: Faces, test: Faces, camera: Camera) -> Explorer:
    """Show the effect of the patch size and the overlap on a face of `test`, with zoomed crops."""
    truths = test.images
    default_model = Patch().fit(train, camera)

    @lru_cache(maxsize=1)
    def fit_model(size: int) -> Patch:
        return Patch(patch_size=size).fit_pairs(default_model.pairs, camera)

    @cache
    def find_zoom(face: int) -> Zoom:
        truth = truths[face - 1]
        low = camera.capture(truth)
        estimate = default_model.upscale(low)
        return Zoom.from_improvement(estimate, camera.enlarge(low), truth, camera.factor)

    def draw(size: int, overlap: int, face: int) -> Sheet:
        model = fit_model(size)
        model.overlap = min(overlap, size - 1)
        zoom = find_zoom(face)
        low = camera.capture(zoom.truth)
        title = f"size {size}, overlap {model.overlap}"
        estimates = {"bicubic": camera.enlarge(low), title: model.estimate(low[None])[0]}
        faces, crops = zoom.make_rows(low, estimates)
        outline = make_outline((np.array(low.shape) - size) // 2, size)
        faces[0] = Picture(low, "LR input, with\none patch outlined", [outline])
        return Sheet(faces, crops, height=ZOOM_HEIGHTS)

    sizes = [size for size in PATCH_SIZES if size <= min(camera.low_shape(train.shape))]
    return Explorer(
        draw,
        size=steps("patch size (LR pixels)", sizes, 3),
        overlap=slider("overlap (LR pixels)", 0, 2, 2),
        face=slider("test face", 1, len(truths), SIZE_INDEX % len(truths) + 1),
    )


def plot_patch_pair(low: Array, truth: Array, corner: Array, size: int, factor: int) -> Sheet:
    """Plot the patch of `size` at `corner` in `low`, and its HR counterpart in `truth`."""
    (lr_patch,) = extract_patches(low, corner[None], size)
    (hr_patch,) = extract_patches(truth, corner[None] * factor, size * factor)
    return Sheet(
        [
            Picture(low, "LR input", [make_outline(corner, size, SKY)]),
            make_size_picture(lr_patch, "the template (known)"),
            make_size_picture(hr_patch, "its HR patch (unknown)"),
            Picture(truth, "ground truth", [make_outline(corner, size, SKY, factor)]),
        ]
    )


def plot_search(
    low: Array, train_low: Array, corner: Array, size: int, costs: Sequence[Mapping]
) -> Sheet:
    """Plot a patch of `low`, and its match in the one of `train_low` where searching helps most.

    `costs` has the SSD by corner for each training face.
    """
    ratios = [cost[tuple(corner)] / (min(cost.values()) + 1e-12) for cost in costs]
    face = int(np.argmax(ratios))
    cost = costs[face]
    best = min(cost, key=cost.__getitem__)
    outlines = [make_outline(corner, size, SKY), make_outline(np.array(best), size)]
    same_patch, best_patch = extract_patches(train_low[face], np.array([corner, best]), size)
    row = [
        Picture(low, "LR input", outlines[:1]),
        Picture(train_low[face], "one training face", outlines),
        Picture(extract_patches(low, corner[None], size)[0], "the template"),
        Picture(same_patch, f"same position (blue)\nSSD {cost[tuple(corner)]:.3f}"),
        Picture(best_patch, f"best match (orange)\nSSD {cost[best]:.3f}"),
    ]
    return Sheet(row, height=168)


def plot_mixed_patch(high_patch: Array, truth: Array, corner: Array, camera: Camera) -> Sheet:
    """Plot `high_patch` beside bicubic and `truth` at `corner`, and a profile through each."""
    side = len(high_patch)
    bicubic_patch, true_patch = (
        extract_patches(image, corner[None] * camera.factor, side)[0]
        for image in (camera.enlarge(camera.capture(truth)), truth)
    )
    patches = {"bicubic": bicubic_patch, "our mix": high_patch, "ground truth": true_patch}
    is_row = np.ptp(true_patch[side // 2]) >= np.ptp(true_patch[:, side // 2])
    positions, middle = np.arange(side), np.full(side, side // 2)
    rows, columns = (middle, positions) if is_row else (positions, middle)
    black, contrast = true_patch.min(), max(np.ptp(true_patch), 1 / 255)
    pictures = [
        Picture((patch - black) / contrast, name, [Line(columns, rows, colour=SKY, width=1)])
        for name, patch in patches.items()
    ]
    profiles = [
        Line(positions, 255 * patch[rows, columns], name, colour=colour, dashed=colour == INK)
        for (name, patch), colour in zip(patches.items(), (ORANGE, BLUE, INK), strict=True)
    ]
    chart = Chart(profiles, "Brightness along the blue line", "HR pixel", "grey level", width=350)
    return Sheet([*pictures, chart], height=180)


def make_patch_explorer(train: Faces, truth: Array, camera: Camera, corner: Array) -> Explorer:
    """Show one patch of `truth`: its matches in `train`, their weights and their mixture."""
    model = Patch().fit(train, camera)
    low = camera.capture(truth)
    factor = camera.factor
    size = model.patch_size
    pairs = model.pairs

    def draw(row: int, column: int, radius: int) -> Sheet:
        query = np.array([[row, column]])
        (offsets,) = model.search.find_best_offsets(low[None], query, radius)
        matches = model.weigh(low, query, offsets)
        weights = matches.weights[0]
        distances = matches.distances[0].clip(4e-4)  # keeps every dot on the logarithmic axis
        top_faces = np.argsort(-weights)[:7]
        corners = np.column_stack(np.divmod(matches.offsets[0, top_faces], low.shape[1]))
        lr_row, hr_row = [], []
        for face, match_corner in zip(top_faces, corners[:, None], strict=True):
            (lr_match,) = extract_patches(pairs.low[face], match_corner, size)
            (hr_match,) = extract_patches(pairs.high[face], match_corner * factor, size * factor)
            lr_row.append(Picture(lr_match, f"face {face}"))
            hr_row.append(Picture(hr_match, f"× {weights[face]:.3f}"))
        relative = weights / abs(weights).max()  # so that the axes never need a slow redraw
        chart = Chart(
            [
                Dots(distances, relative, size=5),
                Dots(distances[top_faces], relative[top_faces], size=8),
            ],
            "One dot for each match; the orange ones are shown below",
            "SSD from the template",
            "relative weight",
            xlim=(3e-4, 5),
            xticks={ssd: str(ssd) for ssd in (0.001, 0.01, 0.1, 1)},
            ylim=(-1.1, 1.1),
            logx=True,
            width=440,
        )
        (true_patch,) = extract_patches(truth, query * factor, size * factor)
        (template,) = extract_patches(low, query, size)
        fit = (model.get_matched_pixels(matches.offsets)[0] @ weights).reshape(size, size)
        (mixed,) = model.mix_hr_patches(matches)
        input_title = f"row {row}, column {column}, radius {radius}"
        match_outline = make_outline(corners[0], size, ORANGE, factor)
        marked_input = Picture(low, input_title, [make_outline(query[0], size, SKY)])
        source = Picture(
            pairs.high[top_faces[0]], "the match with the largest weight", [match_outline]
        )
        return Sheet(
            [marked_input, source, chart],
            [Picture(template, "template"), Picture(fit, "our fit"), *lr_row],
            [Picture(true_patch, "true HR"), Picture(mixed, "our mix"), *hr_row],
            height=[168, 84, 84],
        )

    return Explorer(
        draw,
        row=slider("row", 0, low.shape[0] - size, int(corner[0])),
        column=slider("column", 0, low.shape[1] - size, int(corner[1])),
        radius=slider("search radius", 0, 8, 4),
    )


def plot_overlaps(model: Patch, truth: Array) -> Sheet:
    """Plot zoomed crops of the estimates of `truth` by `model`, with overlaps from 0 to 2."""
    camera = model.camera
    low = camera.capture(truth)
    variant = copy(model)
    estimates = {}
    for overlap in range(min(3, model.patch_size)):
        variant.overlap = overlap
        estimates[f"overlap {overlap}: {len(variant.corners)} patches"] = variant.upscale(low)
    images = list(estimates.values())
    zoom = Zoom.from_improvement(images[-1], images[0], truth, camera.factor)
    faces, crops = zoom.make_rows(low, estimates)
    return Sheet(faces[1:], crops[1:], height=ZOOM_HEIGHTS)


def make_shift_explorer(train: Faces, test: Faces, camera: Camera) -> Explorer:
    """Show patches with and without the search on a shifted face of `test`, with zoomed crops."""
    truths = test.images
    model = Patch().fit(train, camera)

    def draw(shift: int, radius: int, face: int) -> Sheet:
        truth = shifted(truths[face - 1], shift)
        low = camera.capture(truth)
        model.radius = 0
        without_search = model.upscale(low)
        model.radius = radius
        with_search = model.upscale(low)
        estimates = {
            "bicubic": camera.enlarge(low),
            "patches, no search": without_search,
            f"patches, radius {radius}": with_search,
        }
        zoom = Zoom.from_improvement(with_search, without_search, truth, camera.factor)
        faces, crops = zoom.make_rows(low, estimates)
        faces[0] = Picture(low, f"LR input, shifted\nby {shift} HR pixels")
        return Sheet(faces, crops, height=ZOOM_HEIGHTS)

    return Explorer(
        draw,
        shift=slider("shift (HR pixels)", 0, 32, 8, step=2),
        radius=slider("search radius", 1, 8, 4),
        face=slider("test face", 1, len(truths), SHIFT_INDEX % len(truths) + 1),
    )


def measure_gains(methods: Mapping[str, Upscaler], faces: Faces, camera: Camera) -> pd.DataFrame:
    """Return the mean gain over bicubic of each of `methods`, on eight people of `faces`.

    The test people come from fold 0, because the methods' defaults were tuned without them.
    """
    train, test = faces.split(fold=0)
    train, test = train.sample(120), test.one_each()[:8]
    low = camera.capture(test.images)
    estimates = {name: method.fit(train, camera).upscale(low) for name, method in methods.items()}
    estimates["bicubic"] = camera.enlarge(low)
    scores = {name: psnr(estimate, test.images) for name, estimate in estimates.items()}
    return mean_over_people(score_rows(scores, test.people), baseline="bicubic")


def plot_table_2(gains: pd.DataFrame) -> Figure:
    """Plot the `gains` from `measure_gains`, beside those of the paper's Table 2."""
    paper_names = {
        "whole faces": "global",
        "patches": "patch",
        "method 3, the paper's database": "patch+residual-3, one database",
    }
    return plot_gains(gains, first_paper.TABLE_2, paper_names)
