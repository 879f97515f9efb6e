"""The training faces as a library of patches, searched by position and by appearance."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows
from PIL import Image
from scipy import ndimage

from ...arrays import Array, Shape
from ...data.align import eye_distance
from ...data.faces import Faces
from ...geometry import Similarity, warp_picture
from ...patches import make_hann_window
from .grid import Grid, apply_filter, compute_frequencies

SHIFT_COUNT = 7  # tuned; a patch may come from up to 3 HR pixels beside the tile's own position
MAX_PIXELS = 14e6  # aligned pixels; bounds the time and memory for a large training set
MAX_ZOOM = 1.25  # tuned; a training face that is enlarged further is too blurred
FLAT_ENERGY = 0.02**2  # tuned; a patch whose edges have less energy counts as flat


class PatchLibrary:
    """Patches of ``size`` from the training faces, for a face at ``landmarks`` on ``grid``."""

    def __init__(self, train: Faces, landmarks: Array, grid: Grid, size: int) -> None:
        typical = np.median(eye_distance(train.require_landmarks()))
        self.shrink = min(1.0, float(MAX_ZOOM * typical / eye_distance(landmarks)))
        shape = [max(round(n * self.shrink), size + SHIFT_COUNT) for n in grid.shape]
        high = align_faces(train, landmarks * self.shrink, tuple(shape))
        self.size = size
        self.factor = grid.camera.factor
        self.high = windows(high, (size, size), (1, 2))  # type: ignore[call-overload]
        self.blurred = windows(grid.blur(high), (size, size), (1, 2))  # type: ignore[call-overload]
        # With faces on the last axis, one position of all the faces lies together in memory.
        self.edges = np.ascontiguousarray(self.find_edges(high).transpose(1, 2, 0))
        window = np.sqrt(make_hann_window(size), dtype=np.float32)
        window /= window.sum()
        self.window = np.outer(window, window)
        self.energies = windows(windows(self.edges**2, size, 0) @ window, size, 1) @ window
        self.scales = _compute_contrast_gain(self.energies)

    def __len__(self) -> int:
        return len(self.high)

    def make_edge_filter(self, shape: Shape) -> Array:
        """Return a band-pass response that removes lighting and unreliable fine detail."""
        vertical, horizontal = compute_frequencies(shape)
        exponent = 2 * (np.pi * self.factor / 4) ** 2 * (vertical**2 + horizontal**2)
        return (np.exp(-exponent) * (1 - 0.95 * np.exp(-9 * exponent))).astype(np.float32)

    def find_edges(self, images: Array) -> Array:
        """Return the band-passed `images`, which is the form in which they are compared."""
        return apply_filter(images, self.make_edge_filter(images.shape))

    def find_nearest(self, edges: Array, corner: Array, count: int) -> tuple[Array, Array, Array]:
        """Return the `count` patches nearest to a tile with these `edges`, and their distances.

        The result is ``high, blurred, distances``. Each patch is flattened, has its mean removed,
        and is scaled half-way to the tile's contrast.
        """
        own_position = (corner + self.size / 2) * self.shrink - self.size / 2
        last = np.subtract(self.energies.shape[:2], SHIFT_COUNT)
        top, left = (own_position.round().astype(int) - SHIFT_COUNT // 2).clip(0, last)
        near = np.s_[top : top + SHIFT_COUNT, left : left + SHIFT_COUNT]
        energy = np.vdot(edges * self.window, edges)
        gains = self.scales[near] / _compute_contrast_gain(energy)
        products = self._correlate(edges * self.window, top, left)
        distances = (gains * (gains * self.energies[near] - 2 * products) + energy).ravel()
        best = np.argpartition(distances, min(count, distances.size - 1))[:count]
        row, column, face = np.unravel_index(best, gains.shape)
        high, blurred = (
            patches[face, top + row, left + column].reshape(len(best), -1)
            for patches in (self.high, self.blurred)
        )
        mean = blurred.mean(axis=1, keepdims=True)
        gain = gains.reshape(-1, 1)[best]
        return gain * (high - mean), gain * (blurred - mean), distances[best].clip(1e-8)

    def _correlate(self, tile: Array, top: int, left: int) -> Array:
        """Return the dot product of `tile` with every face at every shift."""
        margin = SHIFT_COUNT - 1
        span = self.size + margin
        padded = np.zeros((span + margin, span + margin), np.float32)
        padded[margin:-margin, margin:-margin] = tile
        shifted = windows(padded, (span, span))[::-1, ::-1].reshape(SHIFT_COUNT**2, -1)
        block = self.edges[top : top + span, left : left + span].reshape(span**2, -1)
        return (shifted @ block).reshape(SHIFT_COUNT, SHIFT_COUNT, -1)


def align_faces(train: Faces, landmarks: Array, shape: Shape) -> Array:
    """Return `train` and its mirror images, each warped onto `landmarks` in an image of `shape`."""
    faces = select_evenly_spaced(train, max(8, int(MAX_PIXELS / 2 / np.prod(shape)))).mirrored()
    margin = max(faces.shape) // 2
    aligned = np.empty((len(faces), *shape), np.float32)
    for n, (image, points) in enumerate(zip(faces.images, faces.require_landmarks(), strict=True)):
        shrinkage = eye_distance(points) / eye_distance(landmarks)
        if shrinkage > 1.1:  # a face made smaller without blurring would have aliased edges
            image = ndimage.gaussian_filter(image, 0.6 * np.sqrt(shrinkage**2 - 1))
        padded = Image.fromarray(np.pad(image, margin, mode="edge"))
        transform = Similarity.fit(landmarks, points + margin).inverse
        aligned[n] = np.asarray(warp_picture(padded, transform, shape))
    return aligned


def select_evenly_spaced(faces: Faces, count: int) -> Faces:
    """Return at most `count` of `faces`, at evenly spaced indices."""
    return faces[np.linspace(0, len(faces) - 1, min(count, len(faces))).round().astype(int)]


def _compute_contrast_gain(energy: Array) -> Array:
    """Return the gain that scales a patch of this `energy` half-way to a standard contrast."""
    return 1 / np.sqrt(np.sqrt(energy + FLAT_ENERGY))
