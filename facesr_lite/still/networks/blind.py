"""`Blind`: the same network, trained on random cameras, for an image whose camera is unknown."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ...arrays import Array, Shape, validate_non_negative
from ...camera import jpeg
from ...data.faces import Faces
from ...data.pictures import load_natural_pictures
from .augmentation import add_random_backdrop, apply_random_tone, random_camera, sample_view
from .network import BATCH_CELLS, Network
from .training import SHARD_COUNT

EXAMPLE_SIZE = 24  # LR pixels; three JPEG blocks along each side
FACE_HEIGHT_RANGE = (34, 76)  # LR pixels, which puts 10 to 24 between the eyes
PICTURE_ZOOM_RANGE = (0.5, 1.2)  # for images that are not faces
TONE_STRENGTH = 0.5  # high, because photographs vary far more than ORL's faces
BACKDROP_PROBABILITY = 0.6  # an example gets a plain backdrop
CROP_PROBABILITY = 0.25  # its JPEG channels are wrong, as for a photograph that was cropped
_load_pictures = cache(load_natural_pictures)


@dataclass(kw_only=True, eq=False)
class Blind(Network):
    """A network for an unknown camera. It uses only the factor of the camera given to `fit`.

    Parameters
    ----------
    width : int
        The number of channels in each hidden layer.
    blocks : int
        The number of residual blocks, of two convolutions each.
    steps : int, optional
        The number of training steps, to which the fitting time is proportional. The default is
        15,000, or 450 passes over the training faces if that is fewer.
    rng : int or numpy.random.Generator
        Selects the initial weights and the examples. Equal seeds give equal models.
    pictures : float
        The fraction of examples that come from scikit-image's pictures of objects and textures, so
        that it also learns images that are not faces.
    """

    _kind = "blind"
    _layer_options = {"gated": True}  # a gate can estimate the degradation from the whole image
    _max_default_steps = 15_000
    width: int = 48
    blocks: int = 6
    pictures: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        if validate_non_negative(self.pictures, "pictures") > 1:
            raise ValueError(f"pictures is {self.pictures}; expected a fraction from 0 to 1")

    def _make_examples(self, train: Faces, rng: np.random.Generator) -> tuple[Array, Array]:
        count = max(
            1,
            round(
                BATCH_CELLS
                / SHARD_COUNT
                / (EXAMPLE_SIZE * self.camera.factor / self._cell_size) ** 2
            ),
        )
        high = np.array([self._sample_scene(train, rng) for _ in range(count)])
        low, grids = map(np.array, zip(*(self._degrade(image, rng) for image in high), strict=True))
        bicubic = self.camera.enlarge(low)
        return self._stack_inputs(bicubic, grids), self._to_channels(high - bicubic)

    def _sample_scene(self, train: Faces, rng: np.random.Generator) -> Array:
        """Return one HR example: part of a face or picture, at a random size, angle and tone."""
        factor = self.camera.factor
        if rng.random() < self.pictures:
            image = _load_pictures()[rng.integers(len(_load_pictures()))]
            zoom = rng.uniform(*PICTURE_ZOOM_RANGE)
        else:
            image = train.images[rng.integers(len(train))]
            zoom = np.exp(rng.uniform(*np.log(FACE_HEIGHT_RANGE))) * factor / len(image)
        view = sample_view(image[:, :: rng.choice([1, -1])], EXAMPLE_SIZE * factor, zoom, rng)
        view = apply_random_tone(view, TONE_STRENGTH, rng)
        return add_random_backdrop(view, rng) if rng.random() < BACKDROP_PROBABILITY else view

    def _degrade(self, high: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return a random camera's 8-bit LR image of `high`, and its JPEG channels."""
        camera = random_camera(self.camera.factor, rng=rng)
        low = replace(camera, jpeg=None).capture(high, rng=rng)
        top, left = rng.integers(8, size=2)
        if camera.jpeg:  # an example is part of a picture, so its blocks may start anywhere
            low = jpeg(np.pad(low, [(top, 0), (left, 0)], "reflect"), camera.jpeg)[top:, left:]
        if rng.random() < CROP_PROBABILITY:
            top, left = rng.integers(8, size=2)
        return np.rint(low.clip(0, 1) * 255) / 255, self._make_jpeg_channels(
            high.shape, (top, left)
        )

    def _make_jpeg_channels(self, shape: Shape, corner: Shape = (0, 0)) -> Array:
        """Return four channels that mark the edges of JPEG's 8 x 8 blocks, for an HR `shape`."""
        rows, columns = (
            (start + np.arange(0, side, self._cell_size) // self.camera.factor) % 8
            for start, side in zip(corner, shape, strict=True)
        )
        edges = [rows[:, None] == 0, rows[:, None] == 7, columns == 0, columns == 7]
        return np.stack(np.broadcast_arrays(*edges), -1, dtype=np.float32)

    def _estimate_one(self, low: Array) -> Array:
        bicubic = self.camera.enlarge(low)
        return bicubic + self._predict(
            self._stack_inputs(bicubic, self._make_jpeg_channels(bicubic.shape[1:])[None])
        )
