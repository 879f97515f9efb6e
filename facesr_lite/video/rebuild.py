"""The second paper's output: four eigen-image patches pasted over an enlarged frame.

Each part has its own brightness, so the boxes show. The paper leaves that open. Here each patch can
be shifted to the brightness of what it covers, and feathered: faded out towards its edge.
"""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from ..camera import Camera
from ..geometry import sample, to_high
from .appearance import Appearance
from .parts import PartModel, locations_of
from .tracks import Track

FEATHER = 0.25  # the fraction of a box's half-width that fades out, enough to hide the seam


def paste_parts(
    background: Array,
    model: PartModel,
    locations: Array,
    coefficients: Array,
    *,
    blend: bool = True,
) -> Array:
    """Draw the four parts on a background.

    Parameters
    ----------
    background : (H, W) ndarray
        The image to draw on, which is not changed.
    model : PartModel
        A fitted part model.
    locations : (4, 3) ndarray
        The ``(x, y, log size)`` of each part.
    coefficients : (4, k) ndarray
        The appearance of each part.
    blend : bool
        Whether to match the brightness of each patch to the background, and feather its edges.

    Returns
    -------
    (H, W) ndarray
        The image with the parts.
    """
    rows, columns = np.ogrid[: background.shape[0], : background.shape[1]]
    total = np.zeros(background.shape, np.float32)
    total_weight = np.zeros_like(total)
    for part, (x, y, log_size), a in zip(model.parts, locations, coefficients, strict=True):
        half = np.array(part.mean.shape) / 2
        offsets = ((columns - x) + 1j * (rows - y)) * model.resolution / np.exp(log_size)
        depth = np.minimum(1 - abs(offsets.imag) / half[0], 1 - abs(offsets.real) / half[1])
        box = depth > 0
        if not box.any():
            continue
        patch = sample(part.draw(a), offsets[box] + complex(*(half[::-1] - 0.5)))
        if blend:
            weight = np.sin(np.pi / 2 * np.minimum(depth[box] / FEATHER, 1)) ** 2
            total[box] += weight * (patch + np.mean(background[box] - patch))
            total_weight[box] += weight
        else:
            total[box] = patch
            total_weight[box] = 1
    return (total + (1 - total_weight).clip(0) * background) / np.maximum(total_weight, 1)


def to_hr_locations(locations: Array, factor: int) -> Array:
    """Convert part locations from LR pixels to HR pixels.

    Parameters
    ----------
    locations : (4, 3) ndarray
        The ``(x, y, log size)`` of each part.
    factor : int
        The number of HR pixels along each side of an LR pixel.

    Returns
    -------
    (4, 3) ndarray
        The locations on the HR grid.
    """
    return np.column_stack([to_high(locations[:, :2], factor), locations[:, 2] + np.log(factor)])


def rebuild_face(
    frames: Iterable[Array], track: Track, model: PartModel, camera: Camera, *, blend: bool = True
) -> Array:
    """Run the paper's Kalman filters along a track, and paste the parts on the enlarged frame 0.

    Parameters
    ----------
    frames : iterable of (H, W) ndarray
        The frames, as a stack or any iterable. They are read once, one at a time.
    track : Track
        The position of the face. Lost frames are skipped.
    model : PartModel
        A fitted part model.
    camera : Camera
        The camera. If its noise is 0, the noise is estimated from the frames.
    blend : bool
        Whether to match the brightness of each patch to the background, and feather its edges.

    Returns
    -------
    ndarray
        Frame 0, enlarged by ``camera.factor``.
    """
    appearance = Appearance(model, camera)
    stream = iter(frames)
    first = next(stream).copy()  # a reader may reuse its buffer
    start = locations_of(track.landmarks[0])
    cloud, _ = appearance.update(appearance.begin(first, start, start[:, None]), first)
    for frame, landmarks, lost in zip(stream, track.landmarks[1:], track.lost[1:], strict=True):
        if not lost:
            cloud = appearance.moved(cloud, locations_of(landmarks)[:, None])
            cloud, _ = appearance.update(cloud, frame)
    locations = to_hr_locations(start, camera.factor)
    return paste_parts(camera.enlarge(first), model, locations, cloud.means[:, 0], blend=blend)
