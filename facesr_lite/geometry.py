"""Points, similarity transforms, and reading an image between its pixels.

Write the point (x, y) as the complex number ``x + iy``. Scaling, rotating and shifting it is then
just ``zoom * point + shift``: a `Similarity`. A face's *pose* is the similarity from *face
coordinates*, in which the face is upright, centred on 0 and has eye distance 1, to a frame.

==================  ========  =====================================================================
To read an image    Kernel    When
==================  ========  =====================================================================
`sample`            bilinear  at any points, once
`crop_boxes`        bilinear  in hundreds of upright boxes, as a particle filter does
`Spline`, `warp`    spline    where the result must be accurate to a fraction of a pixel
`sampling_matrix`   bicubic   in least squares, which needs the transpose too
`warp_picture`      bicubic   for a whole collection of faces: several times faster than `warp`
==================  ========  =====================================================================
"""

from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage, sparse

from .arrays import Array, Shape
from .psf import evaluate_cubic_kernel

__all__ = [
    "TYPICAL_FACE",
    "UNIT_FACE",
    "Similarity",
    "Spline",
    "as_complex",
    "as_xy",
    "centred",
    "crop_boxes",
    "face_pose",
    "grid",
    "inside",
    "pixel_positions",
    "sample",
    "sampling_matrix",
    "to_high",
    "to_low",
    "warp",
    "warp_picture",
]

# The landmarks of a typical frontal face, in eye distances from the midpoint between the eyes. They
# are not estimated from the data, so that aligning a training face never involves a test face.
TYPICAL_FACE = np.array([[-0.5, 0.0], [0.5, 0.0], [0.0, 0.49], [0.0, 1.05]])
UNIT_FACE = TYPICAL_FACE - TYPICAL_FACE.mean(axis=0)  # the same, in face coordinates


def as_complex(points: Array) -> Array:
    """Convert ``(x, y)`` points to complex numbers.

    Parameters
    ----------
    points : (..., 2) ndarray
        Points as ``(x, y)``.

    Returns
    -------
    (...) complex ndarray
        The numbers ``x + iy``.
    """
    return points[..., 0] + 1j * points[..., 1]


def as_xy(points: Array) -> Array:
    """Convert complex numbers to ``(x, y)`` points.

    Parameters
    ----------
    points : complex ndarray
        Positions ``x + iy``, of any shape.

    Returns
    -------
    (..., 2) ndarray
        The real and imaginary parts.
    """
    return np.stack([points.real, points.imag], axis=-1)


class Similarity(NamedTuple):
    """A similarity transform: the map ``zoom * point + shift`` on complex points.

    Call it on complex points. As with matrices, ``a @ b`` applies ``b`` first.

    Parameters
    ----------
    zoom : complex
        The transform scales by ``abs(zoom)`` and rotates by ``angle(zoom)``.
    shift : complex
        The translation, as ``x + iy``.
    """

    zoom: complex = 1
    shift: complex = 0

    @classmethod
    def fit(cls, source: Array, target: Array) -> Similarity:
        """Return the least-squares similarity between two point sets (Procrustes analysis).

        With points as complex numbers, this is the fit of a straight line.

        Parameters
        ----------
        source, target : (N, 2) ndarray
            Corresponding points, as ``(x, y)``.

        Returns
        -------
        Similarity
            The transform that takes `source` closest to `target`.
        """
        p, q = as_complex(source), as_complex(target)
        offsets = p - p.mean()
        zoom = np.complex128(np.vdot(offsets, q) / np.vdot(offsets, offsets))
        return cls(zoom, q.mean() - zoom * p.mean())

    def __call__(self, points: Array) -> Array:
        return self.zoom * points + self.shift

    def __matmul__(self, first: Similarity) -> Similarity:
        return Similarity(self.zoom * first.zoom, self.zoom * first.shift + self.shift)

    def move(self, points: Array) -> Array:
        """Apply the transform to ``(x, y)`` points.

        Parameters
        ----------
        points : (..., 2) ndarray
            Points as ``(x, y)``.

        Returns
        -------
        (..., 2) ndarray
            The transformed points.
        """
        return as_xy(self(as_complex(points)))

    @property
    def inverse(self) -> Similarity:
        """The inverse transform."""
        return Similarity(1 / self.zoom, -self.shift / self.zoom)

    @property
    def scale(self) -> float:
        """The scale factor. For a pose, this is the eye distance in pixels."""
        return abs(self.zoom)

    @property
    def matrix(self) -> Array:
        """The transform as a 3 x 3 matrix on homogeneous points ``(x, y, 1)``."""
        a, b = self
        return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag], [0, 0, 1]])


def face_pose(landmarks: Array) -> Similarity:
    """Fit a pose to the four landmarks of a face.

    Parameters
    ----------
    landmarks : (4, 2) ndarray
        The eyes, the nose tip and the mouth, in pixels.

    Returns
    -------
    Similarity
        The transform from face coordinates to pixels.
    """
    return Similarity.fit(UNIT_FACE, landmarks)


def to_low(points: Array, factor: float) -> Array:
    """Convert HR pixel coordinates to LR ones.

    The corners of the two pixel grids coincide, and their centres do not.

    Parameters
    ----------
    points : ndarray
        Real HR coordinates, of any shape.
    factor : float
        The number of HR pixels along each side of an LR pixel.

    Returns
    -------
    ndarray
        The LR coordinates.
    """
    return (points + 0.5) / factor - 0.5


def to_high(points: Array, factor: float) -> Array:
    """Convert LR pixel coordinates to HR ones, which is the inverse of `to_low`.

    Parameters
    ----------
    points : ndarray
        Real LR coordinates, of any shape.
    factor : float
        The number of HR pixels along each side of an LR pixel.

    Returns
    -------
    ndarray
        The HR coordinates.
    """
    return (points + 0.5) * factor - 0.5


def centred(count: int) -> Array:
    """Return positions that are one apart and centred on 0.

    Parameters
    ----------
    count : int
        The number of positions.

    Returns
    -------
    (count,) ndarray
        The positions, in increasing order.
    """
    return np.arange(count) - (count - 1) / 2


def grid(width: float, height: float, pitch: float) -> Array:
    """Return a rectangular grid of complex points that is centred on 0.

    Parameters
    ----------
    width, height : float
        The size of the rectangle.
    pitch : float
        The distance between neighbouring points.

    Returns
    -------
    (rows, columns) complex ndarray
        The points ``x + iy``.
    """
    return pitch * (centred(round(width / pitch)) + 1j * centred(round(height / pitch))[:, None])


def pixel_positions(shape: Shape) -> Array:
    """Return the position of every pixel of an image.

    Parameters
    ----------
    shape : tuple of int
        The height and width of the image.

    Returns
    -------
    (H, W) complex ndarray
        The numbers ``column + 1j * row``.
    """
    return np.arange(shape[1]) + 1j * np.arange(shape[0])[:, None]


def inside(image: Array, points: Array) -> Array:
    """Test which points lie within an image.

    Parameters
    ----------
    image : (H, W) ndarray
        A grey image.
    points : complex ndarray
        Positions ``x + iy``, of any shape.

    Returns
    -------
    bool ndarray
        True for each point within the outer edges of the border pixels.
    """
    height, width = image.shape
    within_columns = abs(points.real - (width - 1) / 2) <= width / 2
    within_rows = abs(points.imag - (height - 1) / 2) <= height / 2
    return within_columns & within_rows


def sample(image: Array, points: Array) -> Array:
    """Read an image at any points, by bilinear interpolation.

    Parameters
    ----------
    image : (H, W) ndarray
        A grey image. Its border pixels repeat outside it.
    points : complex ndarray
        Positions ``x + iy``, of any shape.

    Returns
    -------
    ndarray
        One value for each point.
    """
    return ndimage.map_coordinates(image, [points.imag, points.real], order=1, mode="nearest")


def crop_boxes(image: Array, locations: Array, shape: Shape) -> Array:
    """Sample many upright boxes from an image, by bilinear interpolation.

    The interpolation treats rows and columns separately, so each box is
    ``rows @ image @ columns.T``, and all the boxes together are two matrix products.

    Parameters
    ----------
    image : (H, W) ndarray
        A grey image.
    locations : (N, 3) ndarray
        The ``x`` and ``y`` of the centre of each box, and the distance between its samples.
    shape : tuple of int
        The number of rows and columns of samples in a box.

    Returns
    -------
    (N, rows, columns) ndarray
        The boxes.
    """
    x, y, pitch = locations.astype(np.float32).T[:, :, None]
    rows, top = _compute_linear_weights(
        y + pitch * centred(shape[0]).astype(np.float32), len(image)
    )
    columns, left = _compute_linear_weights(
        x + pitch * centred(shape[1]).astype(np.float32), len(image.T)
    )
    window = image[top : top + len(rows), left : left + len(columns)]
    strips = rows.reshape(len(rows), -1).T @ window
    return strips.reshape(*rows.shape[1:], -1) @ columns.transpose(1, 0, 2)


class Spline:
    """An image prepared for cubic spline interpolation, which blurs far less than `sample`.

    Parameters
    ----------
    image : (H, W) ndarray
        A grey image.
    """

    def __init__(self, image: Array) -> None:
        self.coefficients = ndimage.spline_filter(image, output=np.float32, mode="nearest")

    def at(self, points: Array) -> Array:
        """Evaluate the spline.

        Parameters
        ----------
        points : complex ndarray
            Positions ``x + iy``, of any shape.

        Returns
        -------
        ndarray
            One value for each point.
        """
        coordinates = [points.imag, points.real]
        return ndimage.map_coordinates(
            self.coefficients, coordinates, mode="nearest", prefilter=False
        )


def warp(image: Array, transform: Similarity, shape: Shape) -> Array:
    """Move each pixel of an image to ``transform(pixel)``, by spline interpolation.

    Parameters
    ----------
    image : (H, W) ndarray
        A grey image. Its border pixels repeat outside it.
    transform : Similarity
        The map from input positions to output positions.
    shape : tuple of int
        The height and width of the result.

    Returns
    -------
    ndarray
        The warped image.
    """
    margin = 12  # pixels; the effect of an edge on a spline decays by 0.27 a pixel, to 1e-7 here
    sources = transform.inverse(pixel_positions(shape)) + margin * (1 + 1j)
    return Spline(np.pad(image, margin, mode="edge")).at(sources)


def sampling_matrix(positions: Array, shape: Shape) -> sparse.csr_array:
    """Return the matrix that reads a flattened image by bicubic interpolation.

    Parameters
    ----------
    positions : complex ndarray
        The N positions ``x + iy`` to read.
    shape : tuple of int
        The height and width of the image.

    Returns
    -------
    (N, H * W) scipy.sparse.csr_array
        One row of 16 weights for each position.
    """
    rows, row_weights = _compute_cubic_weights(positions.imag.ravel(), shape[0])
    columns, column_weights = _compute_cubic_weights(positions.real.ravel(), shape[1])
    pixels = (rows[:, :, None] * shape[1] + columns[:, None, :]).ravel()
    weights = (row_weights[:, :, None] * column_weights[:, None, :]).ravel()
    starts = np.arange(0, pixels.size + 1, 16, dtype=np.int32)
    return sparse.csr_array((weights, pixels, starts), shape=(positions.size, shape[0] * shape[1]))


def warp_picture(picture: Image.Image, transform: Similarity, shape: Shape) -> Image.Image:
    """Move each pixel of a Pillow image to ``transform(pixel)``, by bicubic interpolation.

    Parameters
    ----------
    picture : PIL.Image.Image
        The image. Positions outside it are black.
    transform : Similarity
        The map from input positions to output positions.
    shape : tuple of int
        The height and width of the result.

    Returns
    -------
    PIL.Image.Image
        The warped image.
    """
    to_corners = Similarity(shift=0.5 + 0.5j)  # Pillow counts from the first pixel's corner
    sources = (to_corners @ transform.inverse @ to_corners.inverse).matrix[:2].ravel().tolist()
    size = (shape[1], shape[0])
    return picture.transform(size, Image.Transform.AFFINE, sources, Image.Resampling.BICUBIC)


def _compute_linear_weights(positions: Array, size: int) -> tuple[Array, int]:
    """Return the weight of each nearby pixel for each position, and the first pixel index."""
    positions = positions.clip(0, size - 1)
    first = int(positions.min())
    pixels = np.arange(first, int(np.ceil(positions.max())) + 1, dtype=np.float32)
    return (1 - abs(positions - pixels[:, None, None])).clip(0, 1), first


def _compute_cubic_weights(positions: Array, size: int) -> tuple[Array, Array]:
    """Return the indices of the four pixels around each position, and their weights."""
    pixels = np.floor(positions)[:, None] + np.arange(-1, 3)
    weights = evaluate_cubic_kernel((pixels - positions[:, None]).astype(np.float32))
    return pixels.clip(0, size - 1).astype(np.int32), weights
