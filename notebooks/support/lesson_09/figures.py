"""Figures and explorers of lesson 9, except those of training runs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from scipy.spatial.distance import cdist
from skimage.segmentation import find_boundaries
from skimage.util import montage

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    RED,
    Dots,
    Explorer,
    Figure,
    Picture,
    Sheet,
    compare,
    make_comparison_row,
    make_size_picture,
    slider,
    steps,
    subplots,
)
from facesr_lite.still import Network, compute_first_estimate
from facesr_lite.still.networks import forward, pixel_shuffle, pixel_unshuffle

from ..panels import LABEL_COLOURS, compute_gains

SIDE = 300  # screen pixels across a picture of regions, which has one input for each pixel
MAX_UNITS = 32  # the end of the slider; each unit takes one bit of a region's label
# Twelve light colours for regions: six hues, each at two strengths.
TINTS = np.concatenate([1 - strength * (1 - LABEL_COLOURS[:6]) for strength in (0.6, 0.35)])
# The options of the camera for each degradation.
DEGRADATIONS: dict[str, dict[str, Any]] = {
    "none": {},
    "more blur": {"blur": 0.8},
    "JPEG 50": {"jpeg": 50},
    "noise 8": {"noise": 8 / 255},
}


def plot_preview(network: Network, blind: Network, test: Faces) -> Sheet:
    """Plot two people of `test`: by `network` from a clean camera, by `blind` from a poor one."""
    clean = network.camera
    poor = Camera(clean.factor, blur=0.7, jpeg=95)
    truths = test.one_each().images.take([0, 3], axis=0, mode="wrap")
    rows = []
    for truth, camera, model in zip(truths, (clean, poor), (network, blind), strict=True):
        low = camera.capture(truth)
        estimates = {"bicubic": camera.enlarge(low), "a small network": model.upscale(low)}
        rows.append(make_comparison_row(low, estimates, truth))
    return Sheet(*rows)


def make_regions_explorer() -> Explorer:
    """Show the regions of a plane of inputs that share a linear map, by clusters and by units."""
    rng = np.random.default_rng(2)
    plane = np.indices((SIDE, SIDE))[::-1].reshape(2, -1).T
    centres = rng.uniform(0.1, 0.9, (MAX_UNITS, 2)) * SIDE
    distances = cdist(plane, centres)
    angles = np.arange(MAX_UNITS) * np.pi * (5**0.5 - 1) / 2 + 0.4  # the golden angle spreads them
    W = np.array([np.cos(angles), np.sin(angles)])
    anchors = rng.uniform(0.2, 0.8, (MAX_UNITS, 2)) * SIDE
    active = plane @ W > np.sum(anchors * W.T, axis=1)

    def draw_regions(labels: Array, name: str, marks: list[Dots]) -> Picture:
        distinct, labels = np.unique(labels, return_inverse=True)
        colours = TINTS[labels % len(TINTS)].reshape(SIDE, SIDE, 3)
        colours[find_boundaries(labels.reshape(SIDE, SIDE), mode="inner")] = 1
        return Picture(colours, f"{name}\n{len(distinct)} linear maps", marks)

    def draw(count: int) -> Sheet:
        dots = Dots(*centres[:count].T, colour=GREY)
        clusters = draw_regions(distances[:, :count].argmin(1), f"{count} clusters", [dots])
        units = draw_regions(active[:, :count] @ 2 ** np.arange(count), f"{count} hidden units", [])
        return Sheet([clusters, units], height=SIDE)

    return Explorer(draw, count=steps("clusters or units", [2, 3, 4, 6, 8, 12, 16, 24, 32], 4))


def plot_gradient_check(sizes: Array, errors: Mapping[str, Array]) -> Figure:
    """Plot the `errors` of backpropagation against finite differences with step `sizes`."""
    figure, ax = subplots(size=(660, 290))
    for (label, values), colour in zip(errors.items(), (BLUE, RED), strict=True):
        ax.loglog(sizes, values, "o-", color=colour, label=label, markersize=4)
    ax.set(xlabel=r"step $\varepsilon$", ylabel="relative difference")
    ax.set_title("Backpropagation against finite differences")
    ax.legend(loc="lower left")
    return figure


def tile_channels(channels: Array, columns: int, colormap: str) -> Array:
    """Return the (H, W, C) `channels` as one RGB grid with `columns` columns and white gaps."""
    tiles = colormaps[colormap](np.moveaxis(channels, -1, 0))[..., :3]
    grid = (-(-len(tiles) // columns), columns)
    return montage(tiles, (1, 1, 1), grid_shape=grid, padding_width=1, channel_axis=-1)


def plot_unshuffle(image: Array, side: int) -> Sheet:
    """Plot the HR `image`, and the same values as ``side**2`` channels on the LR grid."""
    (channels,) = pixel_unshuffle(image[None], side)
    height, width, count = channels.shape
    title = f"after pixel unshuffle\n{count} channels of {width} × {height}"
    tiles = Picture(tile_channels(channels, side, "gray"), title)
    return Sheet([make_size_picture(image, "HR image"), tiles], height=300)


def compute_activations(model: Network, truth: Array) -> dict[str, Array]:
    """Return the input of each layer of `model`, by name, as it restores the face `truth`."""
    first = compute_first_estimate(model.camera.capture(truth[None]), model.camera)
    return forward(model.progress.weights, model.make_inputs(first))[1]


def make_units_explorer(model: Network, truths: Array) -> Explorer:
    """Show the ten most often active hidden channels of a block of `model`, on one of `truths`."""

    def draw(block: int, face: int) -> Sheet:
        (units,) = compute_activations(model, truths[face - 1])[f"{block - 1}b"]
        top_units = units[..., np.argsort(-np.mean(units > 0, axis=(0, 1)))[:10]]
        scaled = top_units / (np.quantile(top_units, 0.995, axis=(0, 1)) + 1e-9)
        title = f"the ten busiest of the {model.width} hidden channels of block {block}"
        channels = Picture(tile_channels(scaled, 5, "magma"), f"{title}\nblack is inactive")
        low = make_size_picture(model.camera.capture(truths[face - 1]))
        return Sheet([low, channels], height=300)

    return Explorer(
        draw, block=slider("block", 1, model.blocks, 1), face=slider("face", 1, len(truths), 1)
    )


def crop_centre(image: Array, side: int = 64) -> Array:
    """Return the central square of `image`, `side` pixels wide, as a stack of one."""
    top, left = np.maximum(np.subtract(image.shape, side) // 2, 0)
    return image[None, top : top + side, left : left + side]


def plot_overfitting(results: Mapping[str, tuple[Array, Array]]) -> Sheet:
    """Plot each (target, output) pair of `results`. Both have about unit variance."""
    pictures = []
    for name, (target, output) in results.items():
        side = round(target.shape[-1] ** 0.5)
        loss = np.mean((output - target) ** 2)
        titles = [f"{name}:\ntrue error", f"predicted error\nloss {loss:.2f}"]
        for values, title in zip((target, output), titles, strict=True):
            pictures.append(Picture(pixel_shuffle(values, side)[0], title, signed=3, unit="s.d."))
    return Sheet(pictures, height=192)


def plot_captures(truth: Array, cameras: list[Camera]) -> Sheet:
    """Plot `truth` as each of `cameras` captures it."""

    row = []
    for camera in cameras:
        jpeg = f"JPEG {camera.jpeg}" if camera.jpeg else "no JPEG"
        row.append(Picture(camera.capture(truth, rng=0), f"noise {255 * camera.noise:.0f}\n{jpeg}"))
    return Sheet(row, height=168)


def make_degradation_explorer(models: Mapping[str, Network], truth: Array) -> Explorer:
    """Show `models` side by side on `truth`, as the real camera changes."""
    factor = next(iter(models.values())).camera.factor

    def draw(noise: int, quality: int | str, blur: float | str) -> Sheet:
        jpeg = quality if isinstance(quality, int) else None
        camera = Camera(factor, blur=blur, noise=noise / 255, jpeg=jpeg)
        low = camera.capture(truth, rng=0)
        estimates = {name: model.upscale(low) for name, model in models.items()}
        return compare(low, {"bicubic": camera.enlarge(low)} | estimates, truth)

    return Explorer(
        draw,
        noise=steps("noise, grey levels", [0, 2, 4, 6, 8, 12, 20, 30], 8),
        quality=steps("JPEG quality", [10, 30, 50, 75, 90, "no JPEG"], 75),
        blur=steps("blur, LR pixels", ["bicubic", 0.6, 0.8, 1.0, 1.5], "bicubic"),
    )


def compute_degradation_gains(models: Mapping[str, Network], test: Faces) -> pd.DataFrame:
    """Return the gain over bicubic of each of `models` on `test`, for each degradation."""
    factor = next(iter(models.values())).camera.factor
    estimates = {}
    for degradation, options in DEGRADATIONS.items():
        camera = Camera(factor, **options)
        low = camera.capture(test.images, rng=0)
        estimates[degradation] = {name: model.upscale(low) for name, model in models.items()}
        estimates[degradation]["bicubic"] = camera.enlarge(low)
    return compute_gains(estimates, test)
