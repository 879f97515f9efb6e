"""The exercise checkers of lesson 8, your own faces."""

import numpy as np

from facesr_lite.classroom import IncorrectAnswerError, register_checker
from facesr_lite.geometry import Similarity

from ..checking import Answer, expect_close

LUMINANCE = np.array([0.299, 0.587, 0.114])  # the weights of red, green and blue in ITU-R BT.601


@register_checker
def check_resized_points(answer: Answer) -> None:
    """Check that `answer` scales pixel coordinates about the image's edge."""
    points = np.array([[10.0, 4], [0, 29]])
    old = (40, 30)
    new = (160, 60)
    zoom = np.divide(new, old)
    mistakes = {
        "Pixel 0's centre is half a pixel in from the edge, and it is the edges that scale.": (
            points * zoom
        ),
        "x and y are swapped: x goes with the width.": (points + 0.5) * zoom[::-1] - 0.5,
        "Take the half pixel off again after scaling.": (points + 0.5) * zoom,
        "That scales the wrong way.": (points + 0.5) / zoom - 0.5,
    }
    hint = "Measure from the edge of the picture, which is at -0.5, and scale that."
    expect_close(answer(points, old, new), (points + 0.5) * zoom - 0.5, mistakes, hint=hint)


@register_checker
def check_with_luminance(answer: Answer) -> None:
    """Check that `answer` replaces the luminance and keeps the chroma."""
    rng = np.random.default_rng(0)
    colour = rng.uniform(0.25, 0.75, (2, 4, 3))
    luminance = rng.uniform(0.4, 0.6, (2, 4))
    mistakes = {
        "Luminance is a weighted mean: green counts most.": (
            colour + (luminance - colour.mean(axis=2))[..., None]
        ),
        "Scaling the channels changes the chroma too. Add to them instead.": (
            colour * (luminance / (colour @ LUMINANCE))[..., None]
        ),
        "The colour is gone.": np.dstack([luminance] * 3),
    }
    hint = "Add the change in luminance to all three channels."
    expected = colour + (luminance - colour @ LUMINANCE)[..., None]
    tolerance = 0.012  # lets an answer that is computed in 8 bits pass
    expect_close(answer(colour, luminance), expected, mistakes, tolerance=tolerance, hint=hint)


@register_checker
def check_fit_similarity(answer: Answer) -> None:
    """Check `answer` against the least-squares similarity transform."""
    rng = np.random.default_rng(0)
    source = rng.uniform(0, 50, (4, 2))
    target = source @ [[1.2, 0.7], [-0.7, 1.2]] + [30, -8] + rng.normal(0, 2, (4, 2))
    expected = Similarity.fit(source, target).matrix[:2]
    matrix = np.asarray(answer(source, target), dtype=float)
    if matrix.shape not in ((2, 3), (3, 3)):
        raise IncorrectAnswerError("Return a 2 x 3 matrix, with the shift last.", expected)
    if np.allclose(matrix[:2], Similarity.fit(target, source).matrix[:2], atol=1e-3):
        raise IncorrectAnswerError("That maps the target to the source. Swap them.", expected)
    if not np.allclose([matrix[0, 0], matrix[0, 1]], [matrix[1, 1], -matrix[1, 0]], atol=1e-4):
        raise IncorrectAnswerError("That shears the face. Fit only α, β and the shift.", expected)
    mistakes = {"It rotates the wrong way: check β's signs.": expected * [[1, -1, 1], [-1, 1, 1]]}
    hint = "Stack two equations for every point, and solve them all by least squares."
    expect_close(matrix[:2], expected, mistakes, tolerance=1e-3, hint=hint)
