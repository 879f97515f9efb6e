"""The exercise checkers of lesson 9, a small network."""

import numpy as np

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import register_checker

from ..checking import Answer, expect_close


@register_checker
def check_camera_backward(answer: Answer) -> str:
    """Check `answer` against the adjoint of the separable camera."""
    for camera, shape in ((Camera(2, blur="box"), (2, 4)), (Camera(4), (16, 12))):
        rows, columns = (matrix.astype(float) for matrix in camera.matrices(shape))
        d_low = np.random.default_rng(0).integers(1, 9, camera.low_shape(shape)) * 4.0
        mistakes = {
            "That inverts the camera. The gradient needs its transpose.": (
                np.linalg.pinv(rows) @ d_low @ np.linalg.pinv(columns).T
            ),
            "The camera acts on both sides of the image, and so must its adjoint.": rows.T @ d_low,
            "That is the transposed image. The gradient has the HR image's shape.": (
                columns.T @ d_low.T @ rows
            ),
        }
        hint = "Transpose each of the two matrices, and leave it on its own side."
        expect_close(answer(d_low, rows, columns), rows.T @ d_low @ columns, mistakes, hint=hint)
    return "It spreads each LR pixel's gradient over its PSF."


@register_checker
def check_numerical_gradient(answer: Answer) -> str:
    """Check `answer` against central differences."""

    def sum_cubes(x: Array) -> float:
        """the sum of the cubes"""
        return np.sum(x**3)

    def sum_coupled(x: Array) -> float:
        """the cube of the sum, plus the sum of the squares"""
        return np.sum(x) ** 3 + np.sum(x**2)

    # The steps are large, so that the different formulas give different numbers.
    cases = (sum_cubes, np.array([1.0, 2]), 0.5), (sum_coupled, np.array([0.5, -1, 2]), 0.1)
    for f, x, step in cases:
        offsets = step * np.eye(len(x))
        above, below = (np.array([f(point) for point in x + sign * offsets]) for sign in (1, -1))
        expected = (above - below) / (2 * step)
        mistakes = {
            "That is a one-sided difference. Step both ways.": (above - f(x)) / step,
            "The two points are two steps apart.": 2 * expected,
            "The sign is wrong: the value above minus the value below.": -expected,
            "Move one entry at a time, not all at once.": (f(x + step) - f(x - step)) / (2 * step),
        }
        hint = "Move one entry by the given step, and put it back before you move the next."
        expect_close(answer(f, x, step), expected, mistakes, hint=hint)
    return "It needs two forward passes for each entry. Backpropagation needs one for all."


@register_checker
def check_block_backward(answer: Answer) -> str:
    """Check `answer` against the gradient of a residual block's input."""
    small = [[2.0, -1]], [[1.0, -1]], [[2.0, 0], [1, 1]], [[1.0, 3], [2, 1]]
    rng = np.random.default_rng(0)
    larger = (rng.normal(size=shape) for shape in ((5, 3), (5, 3), (3, 4), (4, 3)))
    for dy, x, W1, W2 in (map(np.array, small), larger):
        du = dy @ W2.T
        inner = (du * (x @ W1 > 0)) @ W1.T
        mistakes = {
            "The skip connection is missing: x also reaches the output directly.": inner,
            "ReLU is missing: no gradient passes an inactive unit.": dy + du @ W1.T,
            "A unit passes the gradient if its input was positive, whatever the gradient's sign.": (
                dy + du.clip(0) @ W1.T
            ),
            "The skip connection passes the gradient dy, not x.": x + inner,
        }
        if W1.shape == W2.shape:
            mistakes["Transpose the matrices on the way back."] = dy + dy @ W2 * (x @ W1 > 0) @ W1
        hint = "Go back through W2, ReLU and W1, and add the gradient of the other path."
        expect_close(answer(dy, x, W1, W2), dy + inner, mistakes, hint=hint)
    return "However small the inner path's gradient is, dy itself gets through."


@register_checker
def check_strided_backward(answer: Answer) -> str:
    """Check `answer` against the transpose of a strided convolution's matrix."""
    rng = np.random.default_rng(0)
    small = np.array([1.0, 10]), np.array([1.0, 2, 3]), 2
    for dy, kernel, stride in (small, (rng.normal(size=4), rng.normal(size=5), 3)):
        A = np.zeros((len(dy), stride * (len(dy) - 1) + len(kernel)))
        flipped = np.zeros_like(A)
        overwritten = np.zeros(A.shape[1])
        for i in range(len(dy)):
            patch = slice(stride * i, stride * i + len(kernel))
            A[i, patch] = kernel
            flipped[i, patch] = kernel[::-1]
            overwritten[patch] = dy[i] * kernel
        mistakes = {
            "One flip too many. Spreading a gradient over its patch needs none.": dy @ flipped,
            "Patches overlap. An input that is used twice gets the sum of both.": overwritten,
            "The stride is missing: patch i starts at stride * i.": np.convolve(dy, kernel),
        }
        hint = "Each dy[i] returns to the inputs of patch i, through the weights that read them."
        expect_close(answer(dy, kernel, stride), dy @ A, mistakes, hint=hint)
    return "This is a transposed convolution, with which many networks enlarge an image."
