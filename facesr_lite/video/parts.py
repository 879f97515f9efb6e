"""The second paper's face: two eyes, a nose and a mouth, joined in a tree rooted at the nose.

Each part has a *location* ``(x, y, log size)``, the size being the face's eye distance in pixels,
and an *appearance*: a few coefficients of its own eigen-images (equation 1). Each edge of the tree
has two potentials (equation 2), which say how well a part's location and appearance go with the
nose's. A model of this kind is called a pictorial structure.

References
----------
Fischler and Elschlager (1973). The representation and matching of pictorial structures.
Felzenszwalb and Huttenlocher (2005). Pictorial structures for object recognition.
Pentland, Moghaddam and Starner (1994). View-based and modular eigenspaces for face recognition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ..arrays import Array, Seed, Shape, as_landmarks, validate_integer
from ..data.align import eye_distance
from ..data.faces import Faces, as_faces
from ..geometry import crop_boxes, face_pose
from ..pca import pca

PART_NAMES = ("left eye", "right eye", "nose", "mouth")
NOSE = 2
LEAVES = (0, 1, 3)
# The paper gives no values for these five constants, so they are our own.
BOX_SIZES = np.array([[0.7, 0.55], [0.7, 0.55], [0.6, 0.55], [0.9, 0.45]])  # in eye distances
RESOLUTION_RANGE = (8, 80)  # the minimum and maximum template pixels between the eyes
BANDWIDTH = 0.8  # of the appearance kernels, in standard deviations
SIZE_DEVIATION = 0.03  # the standard deviation between the log sizes of two parts of one face
MIN_VARIANCE = 1e-4  # of a part's position, in squared eye distances

MIN_EXPONENT = -35  # the product of two kernels must not underflow a float32


def part_boxes(landmarks: ArrayLike, *, grow: float = 1.0) -> Array:
    """Return the bounding box of each part of a face.

    Parameters
    ----------
    landmarks : (4, 2) array_like
        The eyes, the nose tip and the mouth, as ``(x, y)``.
    grow : float
        The factor on the usual size of the boxes.

    Returns
    -------
    (4, 4) ndarray
        The left, top, right and bottom of each box.
    """
    points = as_landmarks(landmarks)
    half = grow * BOX_SIZES * eye_distance(points) / 2
    return np.hstack([points - half, points + half])


def part_mask(
    landmarks: ArrayLike, shape: Shape, *, parts: Sequence[int] = range(4), grow: float = 1.0
) -> Array:
    """Return a mask of the pixels in the boxes of some parts.

    Parameters
    ----------
    landmarks : (4, 2) array_like
        The eyes, the nose tip and the mouth, as ``(x, y)``.
    shape : tuple of int
        The shape of the image, which ends in ``(H, W)``.
    parts : sequence of int
        The indices of the parts, in the order of `PART_NAMES`.
    grow : float
        The factor on the usual size of the boxes.

    Returns
    -------
    (H, W) bool ndarray
        True within any of those boxes.
    """
    left, top, right, bottom = part_boxes(landmarks, grow=grow)[list(parts)].T[:, :, None, None]
    y, x = np.ogrid[: shape[-2], : shape[-1]]
    return ((left <= x) & (x <= right) & (top <= y) & (y <= bottom)).any(axis=0)


def locations_of(landmarks: Array) -> Array:
    """Convert landmarks to the locations of the four parts.

    Parameters
    ----------
    landmarks : (4, 2) array_like
        The eyes, the nose tip and the mouth, as ``(x, y)``.

    Returns
    -------
    (4, 3) ndarray
        The ``(x, y, log size)`` of each part. The size is the eye distance that fits all four
        points.
    """
    return np.column_stack([landmarks, np.full(4, np.log(face_pose(landmarks).scale))])


@dataclass(frozen=True)
class Part:
    """The PCA model of one part's appearance: ``mean + coefficients @ basis`` (equation 1).

    Parameters
    ----------
    mean : (height, width) ndarray
        The mean patch.
    basis : (k, height * width) ndarray
        The eigen-images, as orthonormal rows.
    variances : (k,) ndarray
        The variance of each coefficient over the training faces.
    training_error : float
        The mean squared error of the training patches when drawn from k components.
    examples : (M, k) ndarray
        The coefficients of the training faces.
    """

    mean: Array
    basis: Array
    variances: Array
    training_error: float
    examples: Array

    @classmethod
    def learn(cls, patches: Array, components: int) -> Self:
        """Fit the model to example patches.

        Parameters
        ----------
        patches : (M, height, width) ndarray
            The part in each training face.
        components : int
            The number of principal components, k.

        Returns
        -------
        Part
            The fitted model.
        """
        rows = patches.reshape(len(patches), -1)
        analysis = pca(rows, components)
        error = np.mean((rows - analysis.mean - analysis.coefficients @ analysis.basis) ** 2)
        return cls(  # the two small terms keep flat patches from having no variance at all
            mean=analysis.mean.reshape(patches.shape[1:]).astype(np.float32),
            basis=analysis.basis.astype(np.float32),
            variances=(analysis.variances + 1e-8).astype(np.float32),
            training_error=float(error) + 1e-6,
            examples=analysis.coefficients.astype(np.float32),
        )

    @property
    def residual_variance(self) -> float:
        """The mean squared error that k components are expected to leave in a new face: rho.

        The factor on the training error is derived in lesson 4. It is that of generalised
        cross-validation (Craven and Wahba, 1979) for a fit with k + 1 degrees of freedom.
        """
        count, k = self.examples.shape
        if k >= count - 1:  # the training patches are fitted exactly, so their error is 0
            return self.truncate(k // 2).residual_variance
        return self.training_error * (count / (count - k - 1)) ** 2

    def truncate(self, k: int) -> Part:
        """Drop all but the first components.

        Parameters
        ----------
        k : int
            The maximum number of components to keep.

        Returns
        -------
        Part
            The smaller model.
        """
        error = self.training_error + float(self.variances[k:].sum()) / self.mean.size
        return Part(self.mean, self.basis[:k], self.variances[:k], error, self.examples[:, :k])

    def project(self, patches: Array) -> tuple[Array, Array]:
        """Project patches onto the eigen-images.

        Parameters
        ----------
        patches : (N, height, width) ndarray
            The patches.

        Returns
        -------
        coefficients : (N, k) ndarray
            The coefficients of each patch.
        residuals : (N,) ndarray
            Its squared distance from the PCA subspace.
        """
        rows = (patches - self.mean).reshape(-1, self.mean.size)
        coefficients = rows @ self.basis.T
        return coefficients, np.vecdot(rows, rows) - np.vecdot(coefficients, coefficients)

    def draw(self, coefficients: Array) -> Array:
        """Reconstruct a patch from its coefficients (equation 1).

        Parameters
        ----------
        coefficients : (k,) ndarray
            The weight of each eigen-image.

        Returns
        -------
        (height, width) ndarray
            The patch.
        """
        return self.mean + (coefficients @ self.basis).reshape(self.mean.shape)

    def evaluate_kernels(self, coefficients: Array) -> Array:
        """Evaluate a Gaussian kernel around each training face's coefficients.

        The appearance potential is the dot product of these values for two parts.

        Parameters
        ----------
        coefficients : (..., k) ndarray
            The points at which to evaluate the kernels.

        Returns
        -------
        (..., M) ndarray
            One value from 0 to 1 for each training face.
        """
        width = BANDWIDTH * np.sqrt(self.variances)
        u = (coefficients / width).astype(np.float32).reshape(-1, len(width))
        v = self.examples / width
        # -|u - v|^2 / 2 = u.v - u.u / 2 - v.v / 2, for all pairs in one matrix product.
        left = np.column_stack([u, -np.vecdot(u, u) / 2, np.ones_like(u[:, 0])])
        right = np.column_stack([v, np.ones_like(v[:, 0]), -np.vecdot(v, v) / 2])
        exponents = left @ right.T
        exponents.clip(MIN_EXPONENT, 0, out=exponents)
        return np.exp(exponents, out=exponents).reshape(*coefficients.shape[:-1], -1)


class PartModel:
    """The second paper's face model: four `Part` models and the potentials that join them.

    Parameters
    ----------
    components : int
        The number of coefficients for each part, k.

    Attributes
    ----------
    parts : list of Part
        The appearance model of each part. This and the other attributes are set by `fit`.
    resolution : int
        The number of template pixels between the eyes.
    offsets : (4, 2) ndarray
        The mean position of each part relative to the nose, in eye distances.
    spreads : (4, 2, 2) ndarray
        The covariance of that position.
    faces : Faces
        The training faces and their mirror images.

    Examples
    --------
    >>> import facesr_lite as fsr
    >>> train, _ = fsr.load_faces("orl").split(0)
    >>> PartModel(components=5).fit(train[:20]).variances.shape
    (4, 5)
    """

    def __init__(self, components: int = 10) -> None:
        self.components = validate_integer(components, "components")
        self.parts: list[Part] = []

    def __repr__(self) -> str:
        return f"PartModel(components={self.components})"

    @classmethod
    def of(cls, train: Faces) -> Self:
        """Fit a model with ten components, or with fewer if there are few faces.

        Parameters
        ----------
        train : Faces
            HR faces with landmarks.

        Returns
        -------
        PartModel
            The fitted model.
        """
        return cls(min(10, len(train))).fit(train)

    def fit(self, train: Faces) -> Self:
        """Learn from faces and, as the paper does, from their mirror images.

        Parameters
        ----------
        train : Faces
            HR faces with landmarks.

        Returns
        -------
        PartModel
            This model.

        Raises
        ------
        ValueError
            If the faces have no landmarks, or are too few or too small for `components`.
        """
        self.faces = as_faces(train).mirrored()
        locations = np.array([locations_of(points) for points in self.faces.require_landmarks()])
        sizes = np.exp(locations[:, :1, 2:])
        self.resolution = int(np.clip(np.median(sizes).round(), *RESOLUTION_RANGE))
        self.shapes = (BOX_SIZES[:, ::-1] * self.resolution).round().astype(int)
        max_components = min(len(self.faces) - 1, self.shapes.prod(axis=1).min())
        if self.components > max_components:
            raise ValueError(
                f"components is {self.components}; expected at most {max_components} components "
                f"from {len(train)} faces of this size"
            )
        patches = zip(*map(self.cut, self.faces.images, locations, strict=True), strict=True)
        self.parts = [Part.learn(np.array(examples), self.components) for examples in patches]
        offsets = (locations - locations[:, [NOSE]])[..., :2] / sizes
        self.offsets = offsets.mean(axis=0)
        covariances = np.array([np.cov(offsets[:, i].T) for i in range(4)])
        self.spreads = covariances + MIN_VARIANCE * np.eye(2)
        self._extras: dict[Callable, Any] = {}
        return self

    @property
    def variances(self) -> Array:
        """The variance of each coefficient of each part, with shape ``(4, k)``."""
        return np.array([part.variances for part in self.parts])

    def extra[Extra](self, learn: Callable[[Faces], Extra]) -> Extra:
        """Return a further model of the training faces, which is fitted on first use and cached.

        Parameters
        ----------
        learn : callable
            A function that takes `faces`.

        Returns
        -------
        object
            Its result.
        """
        if learn not in self._extras:
            self._extras[learn] = learn(self.faces)
        return self._extras[learn]

    def crop(self, image: Array, index: int, locations: Array) -> Array:
        """Sample an image on one part's template grid, at many locations (equation 20).

        Parameters
        ----------
        image : (H, W) ndarray
            An image of a face.
        index : int
            The index of the part, in the order of `PART_NAMES`.
        locations : (N, 3) ndarray
            The ``(x, y, log size)`` of each box.

        Returns
        -------
        (N, height, width) ndarray
            The patches.
        """
        pitch = np.exp(locations[:, 2]) / self.resolution
        return crop_boxes(image, np.column_stack([locations[:, :2], pitch]), self.shapes[index])

    def cut(self, image: Array, locations: Array) -> list[Array]:
        """Extract the four parts of one face.

        Parameters
        ----------
        image : (H, W) ndarray
            An image of a face.
        locations : (4, 3) ndarray
            The ``(x, y, log size)`` of each part.

        Returns
        -------
        list of ndarray
            One patch for each part, on its template grid.
        """
        image = self.band_limited(image, np.exp(locations[NOSE, 2]))
        return [self.crop(image, i, locations[[i]])[0] for i in range(4)]

    def band_limited(self, image: Array, size: float) -> Array:
        """Blur a face that is much finer than the templates, so that sampling does not alias.

        Parameters
        ----------
        image : (H, W) ndarray
            An image of a face.
        size : float
            The eye distance of the face, in pixels.

        Returns
        -------
        (H, W) ndarray
            The image, blurred if it has over 1.5 pixels for each template pixel.
        """
        step = size / self.resolution  # image pixels for each template pixel
        return ndimage.gaussian_filter(image, 0.4 * step) if step > 1.5 else image

    def describe(self, image: Array, locations: Array) -> Array:
        """Return the appearance coefficients of one face.

        Parameters
        ----------
        image : (H, W) ndarray
            An image of a face.
        locations : (4, 3) ndarray
            The ``(x, y, log size)`` of each part.

        Returns
        -------
        (4, k) ndarray
            The coefficients of each part.
        """
        pairs = zip(self.parts, self.cut(image, locations), strict=True)
        return np.array([part.project(patch)[0][0] for part, patch in pairs])

    def log_location_potential(self, leaf: int, nose: Array, locations: Array) -> Array:
        """Return the Gaussian log potential of a leaf's location relative to the nose's.

        Parameters
        ----------
        leaf : int
            The index of the part: one of `LEAVES`.
        nose, locations : (..., 3) ndarray
            The ``(x, y, log size)`` of the nose and of the leaf. They are broadcast together.

        Returns
        -------
        (...) ndarray
            The log potential, up to a constant.
        """
        size = np.exp(nose[..., 2])
        mean_x, mean_y = self.offsets[leaf].tolist()
        x = (locations[..., 0] - nose[..., 0]) / size - mean_x
        y = (locations[..., 1] - nose[..., 1]) / size - mean_y
        zoom = (locations[..., 2] - nose[..., 2]) / SIZE_DEVIATION
        (xx, xy), (_, yy) = np.linalg.inv(self.spreads[leaf]).tolist()
        return -(xx * x**2 + 2 * xy * x * y + yy * y**2 + zoom**2) / 2

    def sample(self, *, rng: Seed = None) -> tuple[Array, Array]:
        """Draw a new face from the potentials.

        This is ancestral sampling: first the nose, and then each leaf given the nose. To draw from
        a kernel density estimate, pick an example and add the kernel's noise.

        Parameters
        ----------
        rng : int or numpy.random.Generator, optional
            The source of randomness.

        Returns
        -------
        offsets : (4, 2) ndarray
            The position of each part relative to the nose, in eye distances.
        coefficients : (4, k) ndarray
            The appearance of each part.
        """
        rng = np.random.default_rng(rng)

        def draw_coefficients(part: Part, weights: Array) -> Array:
            example = rng.choice(part.examples, p=weights / weights.sum())
            return rng.normal(example, BANDWIDTH * np.sqrt(part.variances))

        coefficients = np.zeros((4, self.components))
        coefficients[NOSE] = draw_coefficients(self.parts[NOSE], np.ones(len(self.faces)))
        similar_noses = self.parts[NOSE].evaluate_kernels(coefficients[NOSE])
        offsets = self.offsets.copy()
        for leaf in LEAVES:
            coefficients[leaf] = draw_coefficients(self.parts[leaf], similar_noses)
            offsets[leaf] += np.linalg.cholesky(self.spreads[leaf]) @ rng.standard_normal(2)
        return offsets, coefficients
