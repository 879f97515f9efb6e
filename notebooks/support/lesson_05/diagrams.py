"""The diagram of lesson 5: the graphical model through time, and one step of the filter."""

from itertools import islice, pairwise

import numpy as np

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import BLUE, GREEN, GREY, ORANGE, Diagram, Node, Picture
from facesr_lite.video import LEAVES, NOSE, Clip, PartFilter, PartModel

from ..part_marks import PART_COLOURS
from .particle_marks import crop_to_face, mark_modes, mark_particles

NODE_OFFSETS = ((-48, -48), (48, -24), (0, 10), (0, 62))  # each part's node, relative to its tree
TIMES = ("t-1", "t", "t+1")


def draw_tracking_diagram(model: PartModel, camera: Camera, clip: Clip, start: Array) -> Diagram:
    """Draw the graphical model over the frames of `clip`, above one step of the filter."""
    diagram = Diagram(920, 580)
    _draw_model(diagram, clip)
    _draw_filter_step(diagram, PartFilter(model, camera, rng=0), clip, start)
    return diagram


def _draw_model(diagram: Diagram, clip: Clip) -> None:
    """Add lesson 4's tree to `diagram` for three frames of `clip`, each above its measurement."""
    heading = "The model: lesson 4's tree, in every frame"
    diagram.label(10, 14, heading, ha="left", fontweight="bold")
    trees = []
    for time, x, frame in zip(TIMES, (100, 345, 590), clip.frames, strict=False):
        centres = np.add(NODE_OFFSETS, (x, 125))
        nodes = [diagram.circle(*centres[i], radius=13, colour=PART_COLOURS[i]) for i in range(4)]
        for leaf in LEAVES:
            diagram.arrow(nodes[NOSE], nodes[leaf], head=False)
        state = diagram.group(nodes, f"state $X_{{{time}}}$", margin=10)
        measurement = diagram.circle(x, 280, f"$Y_{{{time}}}$", observed=True, radius=24)
        diagram.arrow(state, measurement, colour=GREY)
        diagram.picture(x + 70, 280, frame, height=80)
        trees.append(nodes)
    for earlier, later in pairwise(trees):
        for old, new in zip(earlier, later, strict=True):
            diagram.arrow(old, new, colour=BLUE, dashed=True)

    diagram.arrow((700, 80), (735, 80), head=False)
    diagram.label(745, 80, "pairwise potential $\\psi$", ha="left")
    diagram.arrow((700, 130), (735, 130), colour=BLUE, dashed=True)
    diagram.label(745, 130, "one part's step\nto the next frame", ha="left")
    diagram.arrow((700, 185), (735, 185), colour=GREY)
    diagram.label(745, 185, "likelihood $p(Y_t \\mid X_t)$", ha="left")
    diagram.label(745, 280, "shaded: measured\n(an LR frame)", ha="left")


def _draw_filter_step(diagram: Diagram, smc: PartFilter, clip: Clip, start: Array) -> None:
    """Add the particles of `smc` to `diagram`: before a frame, predicted, and resampled."""
    before, after = islice(smc.run(clip.frames, start), 2)

    def add_frame(x: int, t: int, marks: list, caption: str) -> Node:
        picture = crop_to_face(Picture(clip.frames[t], "", marks), clip.landmarks[t], span=2.4)
        return diagram.picture(x, 445, picture, caption, height=116)

    diagram.label(10, 358, "One step of the filter", ha="left", fontweight="bold")
    first = add_frame(68, 0, mark_modes(before.resampled.locations), "posterior at $t-1$")
    predict = diagram.block(192, 445, "predict:\nrandom\nsteps")
    proposed = add_frame(316, 1, mark_particles(after.proposed.locations), "$N$ particles")
    # The likelihood uses the means from before the update, and the potentials the updated means.
    weight = diagram.block(444, 445, "weight:\nlikelihood\nof each part", colour=ORANGE)
    update = diagram.block(578, 445, "update the\nappearance:\nKalman filters")
    resample = diagram.block(713, 445, "resample by\nlikelihood\n× potentials", colour=GREEN)
    last = add_frame(848, 1, mark_modes(after.resampled.locations), "posterior at $t$")
    diagram.chain(first, predict, proposed, weight, update, resample, last)
    diagram.arrow(last, first, "next frame", via=[(848, 565), (68, 565)])
    frame = diagram.label(511, 368, "frame $Y_t$")
    diagram.arrow(frame, update, colour=GREY)
    diagram.arrow(frame, weight, colour=GREY)
