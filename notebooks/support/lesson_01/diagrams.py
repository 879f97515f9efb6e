"""Diagrams of lesson 1: face hallucination, and the worked example in the plane."""

from typing import Any

import numpy as np

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import BLUE, GREEN, GREY, ORANGE, RED, Diagram, Figure, subplots
from facesr_lite.still import Eigenface

from .figures import choose_component_count

# The text's worked example, in grey levels: three LR training faces and an input of two pixels.
EXAMPLE_FACES = np.array([[20, 90], [100, 30], [63, 64]])
EXAMPLE_INPUT = np.array([55, 95])


def draw_hallucination_diagram(train: Faces, low: Array, camera: Camera) -> Diagram:
    """Draw weights being fitted to `low` on the LR faces of `train`, and used on its HR faces."""
    examples = train.one_each().images
    faces = examples[[0, len(examples) // 5, -1]]
    estimate = Eigenface(components=choose_component_count(train)).fit(train, camera).upscale(low)
    diagram = Diagram(920, 350)
    pictures = []
    rows = ((90, camera.reduce(faces), "l", "LR"), (255, faces, "h", "HR"))
    for y, images, symbol, name in rows:
        for x, image, index in zip((345, 510, 730), images, "12M", strict=True):
            pictures.append(diagram.picture(x, y, image, f"{name} face ${symbol}_{index}$"))
            operator = {"1": "", "2": "+\\;", "M": "+ \\cdots +\\;"}[index]
            left = pictures[-1].left - 8
            diagram.label(left, y, f"${operator}c_{index}\\,\\times$", size=16, ha="right")
    frame = diagram.group([diagram.label(255, 90, " "), *pictures], "training pairs", colour=ORANGE)
    diagram.picture(100, 90, low, "LR input $l$")
    diagram.picture(100, 255, np.clip(estimate, 0, 1), "HR estimate $\\hat h$")
    diagram.label(190, 90, "≈", size=24)
    diagram.label(190, 255, "=", size=24)
    fit = diagram.block(frame.right + 72, 90, "1. fit the\nweights $c$")
    apply = diagram.block(frame.right + 72, 255, "2. use the\nsame $c$", colour=GREEN)
    diagram.arrow(fit, apply)
    return diagram


def plot_example_points(faces: Array, title: str) -> tuple[Figure, Any]:
    """Plot the two-pixel `faces` and the example's input as points. Return the figure and axes."""
    figure, ax = subplots(size=(640, 330))
    ax.plot(*faces.T, "o", color=BLUE, markersize=8, zorder=3, label="training faces")
    ax.plot(*EXAMPLE_INPUT, "s", color=RED, markersize=8, zorder=3, label="input")
    for number, face in enumerate(faces, 1):
        ax.annotate(f"$l_{number}$", face, (12, -1), textcoords="offset points", size=13)
    ax.annotate("$l$", EXAMPLE_INPUT, (7, 4), textcoords="offset points", size=13)
    ax.set(xlabel="first LR pixel (grey levels)", ylabel="second LR pixel (grey levels)")
    ax.set(xlim=(0, 120), ylim=(10, 110), aspect="equal", title=title)
    return figure, ax


def plot_nearest_sum() -> Figure:
    """Plot the weighted sums of the example's first two faces, and the one nearest to its input."""
    first, second = faces = EXAMPLE_FACES[:2]
    figure, ax = plot_example_points(faces, "The best weights give the nearest point")
    direction = first - second
    nearest = second + direction * (direction @ (EXAMPLE_INPUT - second)) / (direction @ direction)
    ax.axline(first, second, color=GREY, label="all weighted sums")
    ax.plot(*nearest, "D", color=GREEN, markersize=8, zorder=3, label="nearest sum")
    ax.plot(*np.transpose([nearest, EXAMPLE_INPUT]), "--", color=RED, label="its error")
    figure.legend(loc="outside right center", frameon=False)
    return figure


def plot_example_components() -> Figure:
    """Plot the example's three faces, with a line along each of their two components."""
    figure, ax = plot_example_points(EXAMPLE_FACES, "Three faces that lie almost on one line")
    mean = EXAMPLE_FACES.mean(axis=0)
    components = np.linalg.svd(EXAMPLE_FACES - mean).Vh
    labels = ("direction 1:\nthe faces vary much", "direction 2:\nthe faces vary little")
    styles = zip(components, labels, (GREEN, ORANGE), ("-", "--"), strict=True)
    for component, label, colour, line_style in styles:
        ax.axline(mean, mean + component, color=colour, linestyle=line_style, label=label)
    figure.legend(loc="outside right center", frameon=False)
    return figure
