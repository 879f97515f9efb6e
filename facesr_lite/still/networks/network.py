"""`Network`: a residual network that predicts the error of the first estimate, for a known camera.

It works on a coarse grid, with the sub-pixels of each cell as channels. That is far cheaper than
the HR grid, and each convolution sees further.

References
----------
Dong, Loy, He and Tang (2014). Learning a deep convolutional network for image super-resolution.
Kim, Lee and Lee (2016). Accurate image super-resolution using very deep convolutional networks.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import asdict, dataclass
from functools import partial
from hashlib import sha256
from os import PathLike
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Seed, Shape, validate_integer
from ...camera import Camera
from ...data.faces import Faces, as_faces
from ...tiles import iterate_tiles
from ..base import Upscaler, padded
from ..interpolation import compute_first_estimate
from .augmentation import apply_random_tone, crop_mirrored
from .layers import pixel_shuffle, pixel_unshuffle
from .model_file import write_model_file
from .resnet import Weights, forward, initial_weights
from .training import SHARD_COUNT, Progress, run_descent

# A *cell* is one pixel of the coarse grid: a square of HR pixels, usually 4 x 4.
BATCH_CELLS = 6000  # in the examples of one step
MAX_EPOCHS = 450  # limits the default number of steps, so that few faces are not memorised
CROP_SIZE = 32  # cells; the longest side of an example
TONE_STRENGTH = 0.2  # of the random changes in gamma, contrast and brightness
UNFRAMED_PROBABILITY = 0.1  # an example has no position channels, as an image of another size
DETAIL_GAIN = 20  # brings the detail within a cell near unit variance
TILE_SIZE = 96  # cells; bounds the memory for a large image
TILE_OVERLAP = 16  # cells; the effect of a border is negligible at this distance
SAVED_ATTRIBUTES = ("shape", "seed", "last_step", "scale", "training_hash", "is_shipped")
# Called whenever the shipped weights run. An experiment sets it to a check of its test faces.
shipped_weights_guard: ContextVar[Callable[[], None]] = ContextVar(
    "shipped_weights_guard", default=lambda: None
)


@dataclass(kw_only=True, eq=False)
class Network(Upscaler):
    """A small convolutional network for a known camera, and an LR image of any size.

    Parameters
    ----------
    width : int
        The number of channels in each hidden layer.
    blocks : int
        The number of residual blocks, of two convolutions each.
    steps : int, optional
        The number of training steps, to which the fitting time is proportional. The default is
        8,000, or 450 passes over the training faces if that is fewer.
    rng : int or numpy.random.Generator
        Selects the initial weights and the examples. Equal seeds give equal models.
    """

    any_size: ClassVar[bool] = True
    _kind: ClassVar[str] = "network"  # its name in a saved file
    _layer_options: ClassVar[dict[str, bool]] = {}  # options of `initial_weights`
    _max_default_steps: ClassVar[int] = 8000  # takes under ten minutes on two cores
    is_loaded = False  # whether the weights were read from a file
    is_shipped = False  # whether they are the shipped weights, or were fine-tuned from those
    width: int = 40
    blocks: int = 5
    steps: int | None = None
    rng: Seed = 0

    def __post_init__(self) -> None:
        validate_integer(self.width, "width")
        validate_integer(self.blocks, "blocks", minimum=0)
        if self.steps is not None:
            validate_integer(self.steps, "steps")

    def learn(self, train: Faces) -> None:
        self._initialise(train)
        self.resume(train)

    def _discard_partial_fit(self) -> None:
        """Keep the finished steps, for `resume`."""

    def checked(self, low: ArrayLike) -> Array:
        if not hasattr(self, "progress"):  # also after an interrupt in `_initialise`
            raise ValueError("this model is not fitted: call fit(train, camera) first")
        return super().checked(low)

    def training(self, train: Faces, camera: Camera) -> Iterator[Progress]:
        """Start a fit that runs one step at a time.

        The model can be used or saved after any step.

        Parameters
        ----------
        train : Faces
            HR training faces.
        camera : Camera
            The camera that makes the LR images.

        Returns
        -------
        iterator of Progress
            The ``step``, ``loss`` and ``weights`` after each step.
        """
        train = self.prepared(train, camera)
        self._initialise(train)
        return self.remaining_steps(train)

    def resume(self, train: Faces) -> Self:
        """Finish a fit that was interrupted.

        Parameters
        ----------
        train : Faces
            The faces that `fit` had, in the same order.

        Returns
        -------
        Network
            This model, fitted.

        Raises
        ------
        ValueError
            If the fit had not begun, or `train` has other faces.
        """
        from tqdm.auto import tqdm

        self.checked(np.zeros((1, 1)))
        train = padded(as_faces(train), self.camera)
        if self.training_hash:
            is_same = hash_images(train) == self.training_hash
        else:  # a file without a hash still records ``scale``, a statistic of its training faces
            is_same = bool(np.isclose(self._compute_scale(train), self.scale, rtol=1e-4))
        if not is_same:
            raise ValueError(
                f"train is {train}, which this model was not fitted on; "
                "expected the same faces as fit had, in the same order"
            )
        steps = self.remaining_steps(train)
        options = {"unit": "step", "leave": False, "delay": 3, "disable": None}
        with tqdm(steps, "training", self.last_step, initial=self.progress.step, **options) as bar:
            for progress in bar:
                bar.set_postfix(loss=f"{progress.loss:.2f}", refresh=False)
        return self

    def _initialise(self, train: Faces) -> None:
        """Draw the initial weights, and set the ``scale`` that gives targets unit variance."""
        vars(self).pop("progress", None)  # earlier weights do not suit the new camera and scale
        self.is_loaded = self.is_shipped = False
        self.training_hash: str | None = hash_images(train)
        rng = np.random.default_rng(self.rng)
        self.seed = int(rng.integers(2**32))
        self.last_step = self.steps or self._count_default_steps(train)
        self.scale = self._compute_scale(train)
        inputs, _ = self._make_examples(train, rng)
        sizes = (inputs.shape[-1], self.width, self.blocks, self._cell_size**2)
        self.progress = Progress(initial_weights(*sizes, **self._layer_options, rng=rng))

    def _count_default_steps(self, train: Faces) -> int:
        """Return the default number of steps for `train`."""
        return min(
            self._max_default_steps, 1 + MAX_EPOCHS * train.images.size // (16 * BATCH_CELLS)
        )

    def _compute_scale(self, train: Faces) -> float:
        """Return the standard deviation of the first estimate's error on a few of `train`."""
        high = train.images[:: len(train) // 16 + 1]
        errors = high - compute_first_estimate(self.camera.capture(high, rng=0), self.camera)
        return max(float(errors.std()), 1e-4)

    def remaining_steps(self, train: Faces) -> Iterator[Progress]:
        """Continue training from the current step to ``last_step``.

        Parameters
        ----------
        train : Faces
            HR faces whose sides are multiples of the factor. They are not validated.

        Yields
        ------
        Progress
            The state after each step.
        """
        make_examples = partial(self._make_examples, train)
        for progress in run_descent(self.progress, make_examples, self.last_step, self.seed):
            self.progress = progress  # one assignment, so an interrupt leaves a whole model
            yield progress

    @property
    def _cell_size(self) -> int:
        """The side of a cell in HR pixels: an LR pixel, or a part of a large one."""
        factor = self.camera.factor
        return next((side for side in (4, 3, 5) if factor % side == 0), factor)

    def _make_examples(self, train: Faces, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return the inputs and targets for one shard of a step."""
        high, positions = self._sample_crops(train, rng)
        estimates = compute_first_estimate(self.camera.capture(high, rng=rng), self.camera)
        return self._stack_inputs(estimates, positions), self._to_channels(high - estimates)

    def _sample_crops(self, train: Faces, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return random HR crops, shifted, mirrored and toned, and their position channels."""
        factor = self.camera.factor
        shape = np.minimum(train.shape, max(1, CROP_SIZE * self._cell_size // factor) * factor)
        count = np.clip(round(BATCH_CELLS / SHARD_COUNT / shape.prod() * self._cell_size**2), 1, 16)
        max_shift = factor // 2
        crops = []
        positions = []
        for face in rng.choice(len(train), count):
            image = train.images[face, :, :: rng.choice([1, -1])]
            corner = rng.integers(
                -max_shift, np.subtract(train.shape, shape) + max_shift, endpoint=True
            )
            crops.append(apply_random_tone(crop_mirrored(image, corner, shape), TONE_STRENGTH, rng))
            positions.append(
                self._make_position_channels(shape, corner) * (rng.random() > UNFRAMED_PROBABILITY)
            )
        return np.array(crops), np.array(positions)

    def _make_position_channels(
        self, shape: Shape | Array, corner: Shape | Array = (0, 0)
    ) -> Array:
        """Return three channels for a crop of `shape` at `corner`: each cell's y, x and a 1."""
        vertical, horizontal = (
            (first + np.arange(0, side, self._cell_size)) / size * 4 - 2
            for first, side, size in zip(corner, shape, self.shape, strict=True)
        )
        return np.stack(np.broadcast_arrays(vertical[:, None], horizontal, 1), -1, dtype=np.float32)

    def _make_image_positions(self, estimate: Array) -> Array:
        """Return the position channels of a whole image, or zeros at another size."""
        framed = self.camera.low_shape(estimate.shape) == self.camera.low_shape(self.shape)
        return self._make_position_channels(estimate.shape[-2:])[None] * framed

    def _stack_inputs(self, estimates: Array, *extra_channels: Array) -> Array:
        """Return the detail within each cell, its brightness, and `extra_channels`."""
        pixels = pixel_unshuffle(estimates, self._cell_size)
        brightness = pixels.mean(axis=-1, keepdims=True)
        return np.concatenate(
            [DETAIL_GAIN * (pixels - brightness), 4 * brightness - 2, *extra_channels], -1
        )

    def make_inputs(self, estimate: Array) -> Array:
        """Return the input channels of a plain `Network`, to pass to `networks.forward`.

        Parameters
        ----------
        estimate : (1, H, W) ndarray
            The first estimate of one image.

        Returns
        -------
        (1, h, w, C) ndarray
            The detail, brightness and position of each cell of the coarse grid.
        """
        return self._stack_inputs(estimate, self._make_image_positions(estimate))

    def _to_channels(self, errors: Array) -> Array:
        """Convert HR `errors` to targets: on the coarse grid, in units of ``scale``."""
        return pixel_unshuffle(errors, self._cell_size) / self.scale

    def _predict(self, inputs: Array) -> Array:
        """Return the output for ``(1, h, w, C)`` `inputs`, as an HR image."""
        if self.is_shipped:
            shipped_weights_guard.get()()
        outputs = forward_in_tiles(self.progress.weights, inputs)
        return pixel_shuffle(outputs, self._cell_size) * self.scale

    def _enforce_consistency(self, high: Array, low: Array) -> Array:
        """Project `high` onto the images that give `low`, unless `low` is noisy."""
        return high if self.camera.noise or self.camera.jpeg else self.camera.project(high, low)

    def estimate(self, low: Array) -> Array:
        return np.concatenate([self._estimate_one(image[None]) for image in low])

    def _estimate_one(self, low: Array) -> Array:
        """Return the estimate for a stack `low` of one image."""
        first = compute_first_estimate(low, self.camera)
        return self._enforce_consistency(first + self._predict(self.make_inputs(first)), low)

    def save(self, path: str | PathLike[str], *, dtype: type = np.float32) -> None:
        """Write the model as plain arrays, for `load_model`.

        Parameters
        ----------
        path : str or path-like
            The exact path to write. An existing file is replaced only by a complete new one.
        dtype : type
            The precision of the stored weights.

        Raises
        ------
        ValueError
            If the model is not fitted, or is an instance of your own subclass.
        """
        self.checked(np.zeros((1, 1)))
        if "_kind" not in vars(type(self)):
            raise ValueError(f"cannot save a {type(self).__name__}: a file holds no code of yours")
        settings = {
            "kind": self._kind,
            "options": asdict(self) | {"rng": self.rng if isinstance(self.rng, int) else None},
            "camera": asdict(self.camera),
            "step": self.progress.step,
        } | {name: getattr(self, name) for name in SAVED_ATTRIBUTES}
        weights: Weights = {
            name: weight.astype(dtype) for name, weight in self.progress.weights.items()
        }
        write_model_file(path, settings, weights)


def hash_images(faces: Faces) -> str:
    """Return a hash of the faces' shape and pixels."""
    return sha256(str(faces.images.shape).encode() + faces.images.tobytes()).hexdigest()


def forward_in_tiles(weights: Weights, inputs: Array) -> Array:
    """Return the network's output for ``(1, H, W, channels)`` `inputs`, computed tile by tile."""
    shape = inputs.shape[1:3]
    if max(shape) <= TILE_SIZE:
        return forward(weights, inputs)[0]
    outputs = np.zeros((1, *shape, len(weights["last.bias"])), np.float32)
    for rows, columns, opacity in iterate_tiles(shape, TILE_SIZE, TILE_OVERLAP):
        tile, _ = forward(weights, inputs[:, rows, columns])
        outputs[:, rows, columns] += opacity[..., None] * (tile - outputs[:, rows, columns])
    return outputs
