"""Face candidates from OpenCV's Viola-Jones detector, which returns many false positives.

References
----------
Viola and Jones, "Rapid object detection using a boosted cascade of simple features", 2001.
"""

from collections.abc import Iterator
from importlib.resources import files

import cv2
import numpy as np

from ..arrays import Array
from ..geometry import TYPICAL_FACE, Similarity, to_high

DETECTOR = cv2.CascadeClassifier(str(files("cv2") / "data" / "haarcascade_frontalface_alt2.xml"))
WINDOW_SIDE = 20  # pixels: the size at which the detector was trained
MAX_SEARCH_PIXELS = 2_000_000  # bounds the time: a larger image is reduced to this first
SMALL_IMAGE_PIXELS = 40_000  # an image with fewer is cheap to search at full resolution
# These four were tuned on London's training people.
MIN_BOX_SIDE = 28  # pixels: such a face has about 11 between the eyes
SEARCH_ANGLES = (0, -22, 22)  # degrees by which the image is rotated, to find tilted faces
SCALE_STEP = 1.26  # the ratio of consecutive box sizes: three sizes in each octave
UNIT_BOX_LANDMARKS = TYPICAL_FACE * 0.4 + [0.5, 0.39]  # a typical face in a box of side 1
# A lookup table for grey levels. On a log scale, a dark face has as much contrast as a light one.
LOG_LEVELS = (255 * np.log1p(np.arange(256) / 8) / np.log1p(255 / 8)).astype(np.uint8)


def propose(grey: Array) -> Iterator[Array]:
    """Yield approximate landmarks for each box that may contain a face.

    Parameters
    ----------
    grey : (H, W) ndarray of uint8
        The image to search, at every scale and at three angles.

    Yields
    ------
    (4, 2) ndarray
        The landmarks of a typical face in the box. One face usually gives several boxes.

    References
    ----------
    Viola and Jones, "Rapid object detection using a boosted cascade of simple features", 2001.
    """
    max_zoom = 1 if grey.size < SMALL_IMAGE_PIXELS else WINDOW_SIDE / MIN_BOX_SIDE
    zoom = min(max_zoom, np.sqrt(MAX_SEARCH_PIXELS / grey.size))
    margin = min(grey.shape) // 16  # the detector misses a face that touches the border
    image = LOG_LEVELS[np.pad(grey, margin, mode="edge")]
    while min(image.shape) * zoom >= WINDOW_SIDE:
        level = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
        for degrees in SEARCH_ANGLES:
            for landmarks in _search_octave(level, degrees):
                yield to_high(landmarks, 1 / zoom) - margin
        zoom /= 2


def count_detections(view: Array) -> int:
    """Return how many boxes the detector accepts in an upright `view` that a face nearly fills."""
    return len(DETECTOR.detectMultiScale(LOG_LEVELS[view], 1.1, 0, minSize=(len(view) // 2,) * 2))


def _search_octave(level: Array, degrees: float) -> list[Array]:
    """Return landmarks for the boxes of one to two windows, in `level` rotated by `degrees`."""
    size = np.array(level.shape[::-1])
    rotation = Similarity(np.exp(-1j * np.radians(degrees)))
    canvas_size = np.ceil(abs(rotation.matrix[:2, :2]) @ size).astype(int)
    to_canvas = Similarity(rotation.zoom, complex(*(canvas_size - rotation.move(size))) / 2)
    canvas = cv2.warpAffine(level, to_canvas.matrix[:2], canvas_size.tolist())
    boxes = DETECTOR.detectMultiScale(canvas, SCALE_STEP, 0, maxSize=(2 * WINDOW_SIDE - 2,) * 2)
    return [to_canvas.inverse.move(UNIT_BOX_LANDMARKS * side + [x, y]) for x, y, side, _ in boxes]
