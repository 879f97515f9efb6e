"""Diagrams of lesson 9: the network, a convolution, its adjoint, and backpropagation."""

from functools import partial
from itertools import product

import numpy as np
from matplotlib.patches import Rectangle

from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    Diagram,
    Node,
    Picture,
    box,
)
from facesr_lite.still import Network, compute_first_estimate

from ..panels import ERROR_SCALE
from .figures import compute_activations

TAPS = {-1: (r"\alpha", BLUE), 0: (r"\beta", PURPLE), 1: (r"\gamma", GREEN)}  # by kernel offset
LIGHT_GREY = "#d9d9d9"  # for the arrows and matrix entries that are not highlighted


def draw_network_diagram(model: Network, truth: Array) -> Diagram:
    """Draw the layers of `model`, above the channels of its first block for the face `truth`."""
    low = model.camera.capture(truth)
    first = compute_first_estimate(low, model.camera)
    high = model.upscale(low)
    diagram = Diagram(935, 420)
    start = diagram.picture(56, 88, first, "first\nestimate")
    unshuffle = diagram.block(168, 88, "pixel\nunshuffle")
    first_conv = diagram.block(270, 88, "conv", colour=ORANGE)
    blocks = diagram.block(366, 88, "residual\nblocks", colour=ORANGE)
    last_conv = diagram.block(462, 88, "conv", colour=ORANGE)
    shuffle = diagram.block(553, 88, "pixel\nshuffle")
    error = diagram.picture(657, 88, Picture(high - first, signed=ERROR_SCALE), "predicted\nerror")
    add = diagram.block(766, 88, "add, and\nproject", colour=GREY)
    end = diagram.picture(880, 88, high, "HR\nestimate")
    diagram.chain(start, unshuffle, first_conv, blocks, last_conv, shuffle, error, add, end)
    diagram.arrow(start, add, via=[(start.x, 14), (add.x, 14)])

    saved = compute_activations(model, truth)

    def add_channels(x: float, name: str, caption: str) -> Node:
        strongest = np.moveaxis(saved[name][0], -1, 0)[np.argsort(-saved[name].std((0, 1, 2)))[:4]]
        panels = [
            Picture(image, signed=float(np.quantile(abs(image), 0.99))) for image in strongest
        ]
        return diagram.stack(x, 300, panels, caption, height=84)

    before = add_channels(85, "0a", f"{model.width} channels")
    inner = diagram.block(205, 300, "conv", colour=ORANGE)
    relu = diagram.block(305, 300, "ReLU")
    hidden = add_channels(440, "0b", "hidden units")
    outer = diagram.block(575, 300, "conv", colour=ORANGE)
    plus = diagram.circle(690, 300, "+", radius=14)
    after = add_channels(840, "1a", f"{model.width} channels")
    diagram.chain(before, inner, relu, hidden, outer, plus, after)
    diagram.arrow(before, plus, via=[(before.x, 402), (plus.x, 402)])
    frame = diagram.group([before, after, Node(400, 400)], "one residual block", margin=14)
    diagram.arrow(blocks, (blocks.x, frame.top), head=False, dashed=True, colour=GREY)
    legend = "orange: a convolution, which is learned"
    diagram.label(890, frame.top + 14, legend, size=12, ha="right")
    return diagram


def draw_convolution_diagram(image: Array, kernel: Array, output: Array) -> Diagram:
    """Draw the 3 x 3 `kernel` on `image` at the minimum and maximum of `output`, then ReLU."""
    height = len(image)
    inner = output[2:-2, 2:-2]
    extremes = np.unravel_index([inner.argmin(), inner.argmax()], inner.shape)
    centres = dict(zip((SKY, GREEN), np.transpose(extremes) + 2, strict=True))
    scale = float(abs(inner).max()) or 1
    diagram = Diagram(920, 270)

    def make_boxes(radius: float) -> list:
        return [
            box(column - radius, row - radius, column + radius, row + radius, colour=colour)
            for colour, (row, column) in centres.items()
        ]

    add_panel = partial(diagram.picture, y=120, height=224)
    source = add_panel(105, image=Picture(image, "input $x$", make_boxes(1.5)))
    result = add_panel(545, image=Picture(output, "output $y$", make_boxes(0.5), signed=scale))
    active = add_panel(820, image=Picture(output.clip(0), "active units", signed=scale))
    for (row, column), weight in np.ndenumerate(kernel):
        text = f"{weight:.2g}".replace("-", "−")
        _draw_cell(diagram, 290 + 36 * column, 84 + 36 * row, 36, text, ORANGE)
    weights = Node(326, 120, 108, 108)
    diagram.label(326, 196, "kernel $K$")
    for colour, (row, column) in centres.items():
        y = source.top + (row + 0.5) * 224 / height
        x = (column + 0.5) * 224 / height
        diagram.arrow((source.left + x + 336 / height, y), weights, colour=colour)
        diagram.arrow(weights, (result.left + x - 150 / height, y), colour=colour)
        for arrow in diagram.ax.patches[-2:]:
            arrow.set(zorder=5, linewidth=1.6)  # over the pictures
    diagram.arrow(result, active, "ReLU")
    return diagram


def draw_adjoint_diagram() -> Diagram:
    """Draw a convolution of five pixels and its backward pass, as arrows and as matrices."""
    diagram = Diagram(920, 440)
    _draw_pass(diagram, 0, backward=False)
    _draw_pass(diagram, 228, backward=True)
    return diagram


def _draw_pass(diagram: Diagram, top: float, *, backward: bool) -> None:
    """Add the forward or `backward` pass to `diagram` at `top`, highlighting the middle pixel."""
    names = ["$g_{{x_{}}}$", "$g_{{y_{}}}$"] if backward else ["$x_{}$", "$y_{}$"]
    inputs, outputs = (
        [diagram.circle(40 + 90 * n, top + y, name.format(n + 1), radius=21) for n in range(5)]
        for name, y in zip(names, (32, 178), strict=True)
    )
    for i, j in product(range(5), repeat=2):  # output i reads input j
        row, column = (j, i) if backward else (i, j)
        symbol, colour = TAPS.get(j - i, ("", LIGHT_GREY))
        text = symbol and f"${symbol}$"
        _draw_cell(diagram, 765 + 32 * column, top + 52 + 32 * row, 32, text, colour)
        start, end = (outputs[i], inputs[j]) if backward else (inputs[j], outputs[i])
        if symbol and row == 2:
            diagram.arrow(start, end, colour=colour)
            diagram.ax.patches[-1].set(linewidth=2.6, zorder=1.5)
            x, y = 0.62 * start.x + 0.38 * end.x, 0.62 * start.y + 0.38 * end.y
            background = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": colour}
            diagram.label(x, y, text, size=16, bbox=background)
        elif symbol:
            diagram.arrow(start, end, colour=LIGHT_GREY)
    diagram.ax.add_patch(Rectangle((749, top + 100), 160, 32, fill=False, ec=INK, lw=2, zorder=3))
    diagram.label(829, top + 18, r"the matrix $A^\top$" if backward else "the matrix $A$")
    heading = r"backward: $g_x = A^\top g_y$" if backward else "forward: $y = A x$"
    sums = [
        r"y_3 = \alpha\,x_2 + \beta\,x_3 + \gamma\,x_4",
        r"g_{x_3} = \gamma\,g_{y_2} + \beta\,g_{y_3} + \alpha\,g_{y_4}",
    ]
    diagram.label(585, top + 78, heading, size=16, fontweight="bold")
    diagram.label(585, top + 116, f"${sums[backward]}$", size=17)


def _draw_cell(diagram: Diagram, x: float, y: float, side: float, text: str, colour: str) -> None:
    """Add a square matrix entry with `text` to `diagram`, centred on (`x`, `y`)."""
    corner = (x - side / 2, y - side / 2)
    diagram.ax.add_patch(Rectangle(corner, side, side, fc=colour, ec="white", lw=1.5, alpha=0.35))
    diagram.label(x, y, text, size=15)


def draw_backpropagation_diagram() -> Diagram:
    """Draw two convolutions, with values flowing to the right and gradients back to the left."""
    diagram = Diagram(920, 290)
    columns = {"x": 40, "z": 275, "u": 500, "y": 735}
    values = [diagram.circle(x, 40, f"${name}$") for name, x in columns.items()]
    gradients = [diagram.circle(x, 165, f"$g_{name}$", colour=RED) for name, x in columns.items()]
    steps = [
        (158, "convolve\nwith $K_1$", "adjoint of\nconvolution 1", "$g_{K_1}$"),
        (388, "ReLU", "pass where\n$z > 0$", ""),
        (618, "convolve\nwith $K_2$", "adjoint of\nconvolution 2", "$g_{K_2}$"),
    ]
    for n, (x, forward_text, backward_text, result) in enumerate(steps):
        forward = diagram.block(x, 40, forward_text, colour=ORANGE if result else BLUE)
        backward = diagram.block(x, 165, backward_text, colour=RED)
        diagram.chain(values[n], forward, values[n + 1])
        diagram.chain(gradients[n + 1], backward, gradients[n], colour=RED)
        diagram.arrow(values[n], backward, colour=GREY, dashed=True)
        if result:
            kernel_gradient = diagram.circle(x, 258, result, colour=RED, radius=24)
            diagram.arrow(backward, kernel_gradient, colour=RED)
    loss = diagram.block(860, 40, "loss $L$", colour=GREEN)
    diagram.arrow(values[-1], loss)
    diagram.arrow(loss, gradients[-1], via=[(loss.x, 165)], colour=RED)
    diagram.label(900, 258, "dashed: a saved input", colour=GREY, ha="right")
    return diagram
