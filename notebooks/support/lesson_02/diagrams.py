"""Diagrams of lesson 2: the residual database, and the three methods that use it."""

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import GREEN, GREY, ORANGE, Diagram, Picture
from facesr_lite.still import Global

from .figures import RESIDUAL_SCALE


def draw_database_diagram(train: Faces, camera: Camera) -> Diagram:
    """Draw how one face of `train` gives one pair of HR and LR residuals."""
    face = train.images[0]
    others = train[train.people != train.people[0]]
    low = camera.capture(face)
    estimate = Global().fit(others, camera).upscale(low)
    error = face - estimate
    diagram = Diagram(920, 345)
    y = 125
    high = diagram.picture(55, y, face, "training face\n$h_i$")
    reduced = diagram.picture(190, y, low, "$l_i$")
    base = diagram.block(330, y, "hallucinate\n(lesson 1)")
    faces = diagram.stack(330, 262, others.one_each().images[:4], "all the other people")
    estimated = diagram.picture(470, y, estimate, "estimate $\\hat h_i$")
    subtract = diagram.circle(570, y, "−", radius=14)
    residuals = [
        diagram.picture(x, y, Picture(image, caption, signed=RESIDUAL_SCALE))
        for x, image, caption in (
            (690, error, "HR residual\n$e_i = h_i - \\hat h_i$"),
            (840, camera.reduce(error), "LR residual\n$r_i = D e_i$"),
        )
    ]
    diagram.arrow(high, reduced, "$D$")
    diagram.chain(reduced, base, estimated, subtract, residuals[0])
    diagram.arrow(faces, base)
    diagram.arrow(high, subtract, via=[(high.x, 30), (subtract.x, 30)])
    diagram.arrow(residuals[0], residuals[1], "$D$")
    diagram.group(residuals, "one row of the database", colour=ORANGE, margin=20)
    return diagram


def draw_methods_diagram(low: Array) -> Diagram:
    """Draw one round of residual compensation for `low`, above the paper's three methods."""
    diagram = Diagram(920, 385)
    y = 130
    start = diagram.block(80, y, "estimate $\\hat h$")
    camera = diagram.block(195, y, "$D$", colour=GREY)
    subtract = diagram.circle(285, y, "−", radius=14)
    lr_input = diagram.picture(285, 62, low, height=56)
    lr_label = diagram.label(lr_input.right + 8, lr_input.y, "LR input $l$", ha="left")
    corrector = diagram.block(535, y, "hallucinate from the\nresidual database", colour=ORANGE)
    add = diagram.circle(745, y, "+", radius=14)
    result = diagram.block(845, y, "corrected\nestimate", colour=GREEN)
    diagram.chain(start, camera, subtract)
    diagram.arrow(lr_input, subtract)
    diagram.arrow(subtract, corrector, "LR residual $r$")
    diagram.arrow(corrector, add, "estimate of $e$")
    diagram.arrow(add, result)
    diagram.arrow(start, add, via=[(start.x, 180), (add.x, 180)])
    corner = diagram.label(start.x, 180, " ")
    diagram.group([start, lr_input, lr_label, result, corner], "one round", margin=8)
    methods = (("bicubic", 1), ("hallucinate (lesson 1)", 1), ("bicubic", 2))
    for number, (first, rounds) in enumerate(methods, start=1):
        y = 180 + 56 * number
        diagram.label(130, y, f"Method {number}", fontweight="bold")
        steps = [diagram.label(215, y, "$l$", size=15), diagram.block(350, y, first, width=170)]
        for index in range(rounds):
            steps.append(diagram.block(530 + 140 * index, y, "one round", colour=GREY))
        diagram.chain(*steps, diagram.label(steps[-1].right + 52, y, "$\\hat h$", size=15))
    return diagram
