"""Lucas-Kanade image alignment, and the plain tracker that matches every frame to the first.

A small change of pose changes each pixel by about its gradient times its movement. That is linear
in the four numbers of the change, so least squares finds them: one Gauss-Newton step. We then warp
the frame again and repeat. In the *inverse compositional* form the gradient is the template's, so
it is computed only once. The linear approximation holds for about a pixel, so a pyramid starts on
coarse copies, whose pixels are large.

The tempered tracker and fusion take the same step, with robust weights.

References
----------
Lucas and Kanade, "An iterative image registration technique with an application to stereo
vision", 1981. Baker and Matthews, "Lucas-Kanade 20 years on: a unifying framework", 2004.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import ndimage

from ..arrays import Array
from ..geometry import Similarity, Spline, face_pose, grid, inside

# These values were tuned by experiment.
WIDTH, HEIGHT = 2.4, 2.9  # of the region that is matched, in eye distances
PITCH = 0.8  # pixels between its samples
MIN_REGION_WIDTH = 14  # pixels; at the top of the pyramid the region covers the whole head
MIN_EYE_DISTANCE = 1.5  # pixels, at the top of the pyramid
MIN_ROTATION_SIZE = 3.5  # pixels between the eyes; a smaller face gets only a shift
MAX_STEP = 0.3  # in eye distances, log scale or radians
STEP_TOLERANCE = 0.005  # pixels; a shorter step ends the iterations
MIN_PYRAMID_GAIN = 1.25  # the factor by which the pyramid's score must exceed a local search's


def compute_gradient(image: Array, pitch: float = 1) -> Array:
    """Return ``d/dx + 1j * d/dy`` of `image`, whose samples are `pitch` apart."""
    dy, dx = np.gradient(image, pitch)
    return dx + 1j * dy


def compute_jacobian(gradient: Array, points: Array) -> Array:
    """Return the ``(4, points)`` derivatives of each value by log scale, angle, x and y.

    The literature calls its rows the steepest-descent images.
    """
    gradient = gradient.ravel()
    radial = gradient * points.ravel().conj()
    return np.array([radial.real, radial.imag, gradient.real, gradient.imag])


def solve_gauss_newton_step(
    jacobian: Array, errors: Array, weights: Array, ridge: float = 1e-6
) -> Array:
    """Minimise ``sum(weights * (step @ jacobian - errors)**2) + ridge * |step|²``."""
    weighted = jacobian * weights.ravel()
    hessian = weighted @ jacobian.T + ridge * np.eye(len(jacobian))
    return np.linalg.solve(hessian, weighted @ errors.ravel())


def as_similarity(step: Array) -> Similarity:
    """Return the similarity for `step`: log scale, angle in radians, x and y."""
    return Similarity(np.exp(complex(step[0], step[1])), complex(step[2], step[3]))


def make_taper(points: Array) -> Array:
    """Return weights for `points` that fall towards the corners, where the background shows."""
    return np.exp(-(((2 * points.real / WIDTH) ** 2 + (2 * points.imag / HEIGHT) ** 2) ** 2))


def align_inverse_compositional(
    first: Array, origin: Similarity, frame: Array, pose: Similarity, *, min_width: float = 0
) -> tuple[Similarity, float]:
    """Refine `pose` until `frame` there matches `first` at `origin`.

    Return the pose, and the final covariance of the two with the frame at unit contrast. The
    matched region is at least `min_width` pixels wide.
    """
    grow = max(1, min_width / (WIDTH * origin.scale))
    pitch = PITCH / origin.scale
    points = grid(grow * WIDTH, grow * HEIGHT, pitch)
    template = Spline(first).at(origin(points))
    weights = make_taper(points / grow) * inside(first, origin(points))
    jacobian = compute_jacobian(compute_gradient(template, pitch), points)
    if origin.scale <= MIN_ROTATION_SIZE:
        jacobian[:2] = 0
    image = Spline(frame)
    for _ in range(30):
        positions = pose(points)
        observed = image.at(positions)
        step = solve_gauss_newton_step(
            jacobian, observed - template, weights * inside(frame, positions)
        )
        step_length = abs(step).max()
        pose = pose @ as_similarity(step / max(1, step_length / MAX_STEP)).inverse
        if step_length * origin.scale < STEP_TOLERANCE:
            break
    observed, template = (x - np.average(x, weights=weights + 1e-9) for x in (observed, template))
    return pose, np.vdot(weights, observed * template) / np.sqrt(
        np.vdot(weights, observed**2) + 1e-9
    )


def build_gaussian_pyramid(frame: Array, levels: int) -> list[Array]:
    """Return `levels` copies of `frame`. Pixel p of level n is pixel ``p * 2**n`` of the frame."""
    copies = [frame.copy()]  # a reader may reuse its buffer
    for _ in range(levels - 1):
        copies.append(ndimage.gaussian_filter(copies[-1], 1, mode="nearest")[::2, ::2])
    return copies


def align_coarse_to_fine(
    first: list[Array], origin: Similarity, frame: list[Array], pose: Similarity
) -> tuple[Similarity, float]:
    """Apply `align_inverse_compositional` to each level of two pyramids, coarsest first."""
    for level in range(len(frame) - 1, 0, -1):
        shrink = Similarity(0.5**level)
        coarse, _ = align_inverse_compositional(
            first[level], shrink @ origin, frame[level], shrink @ pose, min_width=MIN_REGION_WIDTH
        )
        pose = shrink.inverse @ coarse
    return align_inverse_compositional(first[0], origin, frame[0], pose)


def track_lucas_kanade(frames: Iterable[Array], start: Array) -> Iterator[Array]:
    """Track a face with pyramidal Lucas-Kanade, starting each search from the previous pose.

    Parameters
    ----------
    frames : iterable of (H, W) ndarray
        The frames, which are read one at a time.
    start : (4, 2) ndarray
        The landmarks in the first frame.

    Yields
    ------
    (4, 2) ndarray
        The landmarks in each frame.
    """
    origin = pose = face_pose(start)
    levels = 1 + max(0, int(np.log2(origin.scale / MIN_EYE_DISTANCE)))
    first: list[Array] = []
    for frame in frames:
        pyramid = build_gaussian_pyramid(frame, levels)
        first = first or pyramid
        pyramid_pose, pyramid_score = align_coarse_to_fine(first, origin, pyramid, pose)
        local_pose, local_score = align_inverse_compositional(first[0], origin, frame, pose)
        # A static background can mislead the coarse levels, so their result needs a margin.
        pose = pyramid_pose if pyramid_score > MIN_PYRAMID_GAIN * local_score else local_pose
        yield (pose @ origin.inverse).move(start)
