"""Diagrams of lesson 6: the cascade, the geometry of projection, and the folds."""

import numpy as np

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import BLUE, GREEN, GREY, INK, ORANGE, Diagram, Picture
from facesr_lite.still import Fast

from ..panels import ERROR_SCALE


def draw_cascade_diagram(model: Fast, truth: Array) -> Diagram:
    """Draw the stages of `model` for the face `truth`, above the steps of its first stage."""
    low = model.camera.capture(truth)
    first, second, *_, last = (high[0] for high in model.iterate_stages(low[None]))
    diagram = Diagram(920, 400)
    source = diagram.picture(50, 62, low, "LR input $l$")
    start = diagram.block(175, 62, "bicubic,\nthen project")
    estimate = diagram.picture(305, 62, first, "first estimate")
    stages = [diagram.block(330 + 110 * n, 62, f"stage {n}", colour=ORANGE) for n in (1, 2, 3)]
    ellipsis = diagram.label(752, 62, " . . . ")
    result = diagram.picture(860, 62, last, "HR estimate")
    diagram.chain(source, start, estimate, *stages, ellipsis, result)

    before = diagram.picture(65, 272, first, r"estimate $\hat h$")
    features = diagram.block(180, 272, "features\nof each\npatch", colour=ORANGE)
    cluster = diagram.block(280, 272, "nearest\ncluster $j$", colour=ORANGE)
    maps = diagram.block(385, 272, "its linear\nmap $W_j$", colour=ORANGE)
    error = diagram.picture(
        505, 272, Picture(second - first, signed=ERROR_SCALE), "predicted error"
    )
    plus = diagram.circle(610, 272, "+", radius=14)
    project = diagram.block(712, 272, "project, so\nthat $D \\hat h = l$", colour=GREY)
    after = diagram.picture(850, 272, second, "next estimate")
    diagram.chain(before, features, cluster, maps, error, plus, project, after)
    diagram.arrow(before, plus, via=[(65, 364), (610, 364)])
    frame = diagram.group([before, after, diagram.label(400, 362, " ")], "one stage", margin=16)
    diagram.arrow(stages[0], (stages[0].x, frame.top), head=False, dashed=True, colour=GREY)
    diagram.label(895, frame.top + 14, "orange: learned from training faces", size=12, ha="right")
    return diagram


def draw_projection_diagram(truth: Array, camera: Camera) -> Diagram:
    """Draw `truth` and its estimates as points, and the images consistent with them as a line."""
    low = camera.capture(truth)
    bicubic = camera.enlarge(low)
    projected = camera.project(bicubic, low)
    diagram = Diagram(900, 430)
    left, right = 270, 700
    top, line = 30, 240
    diagram.ax.plot([20, 880], [line, line], color=GREY, linewidth=1.2, zorder=0)
    diagram.label(20, line + 24, "all consistent images:\n$D h = l$", ha="left")
    right_angle = [left, left + 16, left + 16], [line - 16, line - 16, line]
    diagram.ax.plot(*right_angle, color=INK, linewidth=1)
    start, foot, target = (
        diagram.circle(x, y, radius=5, observed=True)
        for x, y in ((left, top), (left, line), (right, line))
    )
    diagram.arrow(start, foot, "projection\n$D^+(l - D \\hat h)$", colour=BLUE)
    diagram.arrow(foot, target, "error after projection", colour=GREEN)
    diagram.arrow(start, target, dashed=True, colour=GREY)
    diagram.label(500, 122, "error before projection", colour=GREY, size=12, ha="left")
    diagram.picture(90, top + 32, bicubic, r"bicubic $\hat h$", height=112)
    diagram.arrow((140, top), start, head=False, colour=GREY, dashed=True)
    diagram.picture(left - 58, 150, Picture(projected - bicubic, signed=ERROR_SCALE), height=112)
    limit = round(255 * ERROR_SCALE)
    legend = f"Differences: red is +{limit} grey levels,\nand blue is −{limit}."
    diagram.label(880, top + 6, legend, size=12, ha="right")
    diagram.picture(left, line + 85, projected, "projected", height=140)
    remaining = Picture(truth - projected, signed=ERROR_SCALE)
    diagram.picture((left + right) / 2, line + 85, remaining, "error after projection", height=140)
    diagram.picture(right, line + 85, truth, "ground truth $h$", height=140)
    return diagram


def draw_folds_diagram(train: Faces) -> Diagram:
    """Draw how the first fold of `train` gets its out-of-fold errors."""
    diagram = Diagram(860, 250)
    faces = train.one_each()
    groups = []
    for n, x in enumerate((70, 200, 320, 440)):
        images = faces.images.take(np.arange(n, n + 12, 4), axis=0, mode="wrap")
        groups.append(diagram.stack(x, 85, images, f"fold {n + 1}", height=64))
    held_out = diagram.group(groups[:1], "held out", colour=GREEN, margin=10)
    others = diagram.group(groups[1:], "other people", colour=ORANGE, margin=10)
    maps = diagram.block(600, others.y, "fit the maps", colour=ORANGE)
    correct = diagram.block(600, 205, "correct fold 1")
    errors = diagram.block(770, 205, "out-of-fold errors,\nfor the next stage", colour=GREEN)
    diagram.chain(others, maps, correct, errors)
    diagram.arrow(held_out, correct, via=[(held_out.x, 205)])
    diagram.label(770, others.y, "Each fold is\nheld out in turn.")
    return diagram
