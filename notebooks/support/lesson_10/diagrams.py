"""Diagrams of lesson 10: the sampler's loop, and the identification experiment."""

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import GREEN, GREY, ORANGE, Diagram, Picture
from facesr_lite.still import Flow

from ..panels import ERROR_SCALE


def draw_sampler_diagram(flow: Flow, low: Array) -> Diagram:
    """Draw how `flow` turns the input `low` and noise into one sample."""
    first = flow.camera.project(flow.camera.enlarge(low), low)
    noisy, denoised = flow.trajectory(low, rng=0)
    diagram = Diagram(920, 390)
    source = diagram.picture(60, 62, low, "LR input $l$")
    start = diagram.block(190, 62, "bicubic,\nthen project")
    estimate = diagram.picture(340, 62, first, "first estimate")
    initial = Picture(noisy[0] - first, "noise in the\nnull space", signed=ERROR_SCALE)
    noise = diagram.picture(60, 250, initial)
    state = diagram.circle(190, 250, "$z$")
    network = diagram.block(340, 250, "network, then\nproject: $\\hat e(z, t)$", colour=ORANGE)
    move = diagram.block(340, 345, "move $z$ towards $\\hat e$, and raise $t$")
    final = Picture(denoised[-1] - first, "a possible\nerror $e$", signed=ERROR_SCALE)
    error = diagram.picture(560, 250, final)
    plus = diagram.circle(690, 250, "+", radius=14)
    result = diagram.picture(830, 250, denoised[-1], "one possible face", height=168)
    diagram.chain(source, start, estimate, network, move)
    diagram.chain(noise, state, network)
    diagram.arrow(move, state, via=[(190, 345)])
    diagram.arrow(network, error, "last step")
    diagram.chain(error, plus, result)
    diagram.arrow(estimate, plus, via=[(690, 62)])
    return diagram


def draw_identification_diagram(faces: Faces, camera: Camera) -> Diagram:
    """Draw two ways to compare a probe from `camera` with a gallery of `faces`."""
    gallery = faces.one_each().images[:4]
    low = camera.capture(faces.images[1])
    diagram = Diagram(900, 310)
    for y, reduce in ((72, False), (222, True)):
        probe = diagram.picture(55, y, low, "LR probe")
        enlarge = diagram.block(190, y, "bicubic" if reduce else "any method")
        match = diagram.block(375, y, "nearest\nneighbour", colour=GREEN)
        stack = diagram.stack(825, y, gallery, "HR gallery")
        diagram.chain(probe, enlarge, match)
        if reduce:
            reduction = diagram.block(690, y, "the same\ncamera", colour=GREY)
            diagram.chain(stack, reduction, diagram.block(545, y, "bicubic"), match)
        else:
            diagram.arrow(stack, match)
    return diagram
