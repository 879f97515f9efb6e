"""The test images and the figures of lesson 4's search for the parts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import Figure, Picture, Sheet, subplots
from facesr_lite.geometry import to_low
from facesr_lite.video import NOSE, PART_NAMES, locations_of

from ..panels import make_crosses
from ..part_marks import PART_COLOURS, make_part_dots
from .figures import select_people

CANDIDATE_SPACING = 1 / 8  # in eye distances; about one LR pixel on ORL at factor 4


class Scene(NamedTuple):
    """An LR image, its (N, 3) candidate locations, and its true (4, 2) landmarks."""

    low: Array
    candidates: Array
    landmarks: Array


def make_scenes(test: Faces, camera: Camera, count: int = 8) -> list[Scene]:
    """Capture `count` people of `test` with `camera`. Candidates have each face's true size."""
    people = select_people(test)[:count]
    lows = camera.capture(people.images, rng=0)
    scenes = []
    for low, landmarks in zip(lows, to_low(people.require_landmarks(), camera.factor), strict=True):
        log_size = locations_of(landmarks)[NOSE, 2]
        step = CANDIDATE_SPACING * np.exp(log_size)
        x, y = np.meshgrid(*(np.arange(0, length - 1, step) for length in low.shape[::-1]))
        candidates = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, log_size)])
        scenes.append(Scene(low, candidates, landmarks))
    return scenes


def compute_errors(scenes: Sequence[Scene], positions: Sequence[Array]) -> Array:
    """Return the (scenes, 4) distances of `positions` from the landmarks, in eye distances."""
    distances = np.linalg.norm(np.array(positions) - [scene.landmarks for scene in scenes], axis=-1)
    return distances / np.exp([scene.candidates[:1, 2] for scene in scenes])


def draw_cost_map(ax: Axes, scene: Scene, cost: Array, title: str, limit: float) -> AxesImage:
    """Draw `cost` minus its minimum over the candidates of `scene`, saturating at `limit`."""
    x, y = (np.unique(coordinates) for coordinates in scene.candidates.T[:2])
    half_step = x[1] / 2
    extent = (-half_step, x[-1] + half_step, y[-1] + half_step, -half_step)
    excess = (cost - cost.min()).reshape(len(y), len(x))
    ax.set(title=title, xticks=[], yticks=[], frame_on=False)
    return ax.imshow(excess, "magma_r", vmin=0, vmax=limit, extent=extent)


def draw_positions(ax: Axes, scene: Scene, positions: Array, title: str) -> None:
    """Draw the image of `scene` with its true landmarks, and the four estimated `positions`."""
    ax.imshow(scene.low, "gray", vmin=0, vmax=1)
    for position, name, colour, size in zip(
        positions, PART_NAMES, PART_COLOURS, (11, 7, 9, 9), strict=True
    ):
        ax.plot(*position, "o", color=colour, markersize=size, label=name)
    ax.plot(*scene.landmarks.T, "+", color="white", markersize=8, label="true landmark")
    ax.set(title=title, xticks=[], yticks=[], frame_on=False)


def plot_cost_maps(scene: Scene, costs: Mapping[str, Array]) -> Figure:
    """Plot the left eye's `costs` in `scene`, and the cheapest candidate of each part."""
    figure, axes = subplots(1, 4, size=(900, 440))
    for map_ax, face_ax, (name, cost) in zip(axes[::2], axes[1::2], costs.items(), strict=True):
        limit = float(np.median(cost[0]) - cost[0].min())
        image = draw_cost_map(map_ax, scene, cost[0], f"{name} cost\nof the left eye", limit)
        label = "cost above the minimum (bright is a good match)"
        figure.colorbar(image, ax=[map_ax, face_ax], location="bottom", label=label, shrink=0.8)
        cheapest = scene.candidates[cost.argmin(axis=1), :2]
        draw_positions(face_ax, scene, cheapest, f"lowest {name} cost\nof each part")
    handles = axes[1].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=5, facecolor="#999999")
    return figure


def plot_messages(
    scene: Scene, costs: Array, positions: Array, messages: Mapping[int, Array]
) -> Figure:
    """Plot the nose's `costs`, the leaves' `messages`, their product and the best `positions`."""
    maps = {"the nose's own\nlikelihood": costs[NOSE]}
    for leaf, message in messages.items():
        maps[f"× the {PART_NAMES[leaf]}'s\nmessage"] = -np.log(message + np.finfo(float).tiny)
    maps["= their product"] = np.sum(list(maps.values()), axis=0)
    limit = float(np.median(costs[NOSE]) - costs[NOSE].min())
    figure, axes = subplots(1, 6, size=(920, 305))
    for ax, (title, cost) in zip(axes, maps.items(), strict=False):
        image = draw_cost_map(ax, scene, cost, title, limit)
    label = "cost above the minimum (bright is probable)"
    figure.colorbar(image, ax=axes, location="bottom", label=label, shrink=0.4)
    draw_positions(axes[-1], scene, positions, "the result")
    return figure


def plot_part_estimates(scenes: Sequence[Scene], positions: Mapping[str, Sequence[Array]]) -> Sheet:
    """Plot each method's `positions` in the first five `scenes`, with its mean error in all."""
    rows = []
    for name, layouts in positions.items():
        error = compute_errors(scenes, layouts).mean()
        title = f"{name}\nmean error {error:.2f} d"
        pictures = [
            Picture(scene.low, "", make_part_dots(layout) + make_crosses(scene.landmarks))
            for scene, layout in zip(scenes[:5], layouts, strict=False)
        ]
        rows.append([replace(pictures[0], title=title), *pictures[1:]])
    return Sheet(*rows, height=196)
