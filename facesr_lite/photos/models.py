"""Adapting a method to photos, whose camera is unknown."""

from dataclasses import replace
from typing import Self

import numpy as np
from PIL import Image
from tqdm import tqdm

from ..arrays import Array, Shape
from ..camera import Camera
from ..data import Faces, eye_distance, target_landmarks
from ..still import LEARNED, Blind, Network, Upscaler, padded, upscaler
from ..still.networks import pretrained
from ..still.networks.storage import KINDS as SHIPPED
from .loading import load_faces
from .resampling_detection import undo_resampling

TYPICAL_EYE_DISTANCE = 16  # input pixels: the size of a face that a user typically enlarges
# Photos are not framed like the training faces, and a fifth of the examples keeps fitting short.
CASCADE_OPTIONS = {"places": False, "effort": 0.2}
FINE_TUNING_STEPS = 300  # takes about a minute
FINE_TUNING_RATE = 0.05  # times the initial learning rate: low, so that little is forgotten


class PhotoModel(Upscaler):
    """A wrapper that applies a fitted model to images from any camera, at any factor.

    An image that was interpolated is first reduced to its original size. A model that was trained
    for one camera would sharpen noise and JPEG artefacts, so `Blind` first estimates the LR image
    that this camera would have produced.

    Parameters
    ----------
    model : Upscaler
        A fitted model that accepts images of any size.
    factor : int
        The ratio of the output size to the input size. The model's output is resampled to it.
    """

    any_size = True

    def __init__(self, model: Upscaler, factor: int) -> None:
        self.model = model
        self.camera = Camera(factor)
        # A multiple of the factor, so that `upscale` never crops to the training faces' shape.
        self.shape = self.camera.sharp_shape(self.camera.low_shape(model.shape))
        self._denoiser = None if isinstance(model, Blind) else pretrained("blind")

    def fit(self, train: Faces, camera: Camera) -> Self:
        raise ValueError("this model is fitted already: pass your faces as photo_model(train=...)")

    def estimate(self, low: Array) -> Array:
        shape = self.camera.sharp_shape(low.shape)
        return np.concatenate([resize_images(self._upscale_image(image), shape) for image in low])

    def _upscale_image(self, image: Array) -> Array:
        """Return the estimate for `image` as a stack of one, at the wrapped model's own factor."""
        low = undo_resampling(image)[None]
        if self._denoiser:
            low = self._denoiser.camera.reduce(self._denoiser.estimate(low)).clip(0, 1)
        return self.model.estimate(low)


def photo_model(method: str = "blind", factor: int = 4, train: Faces | None = None) -> Upscaler:
    """Return the fitted model that ``facesr upscale`` uses. The default needs no fitting.

    Parameters
    ----------
    method : str
        A name that `upscaler` accepts. "blind", "network" and "flow" have shipped weights.
    factor : int
        The ratio of the output size to the input size.
    train : Faces, optional
        The faces on which shipped weights are fine-tuned, or any other method is fitted. By
        default, shipped weights are used unchanged, and other methods are fitted on ORL.

    Returns
    -------
    Upscaler
        A model for `enlarge_photo` or `reduce_and_restore`.

    Examples
    --------
    >>> photo_model(factor=3).upscale(np.zeros((10, 20), np.float32)).shape
    (30, 60)
    """
    camera = Camera(factor)
    if method in SHIPPED:
        network = pretrained(method)
        if train is not None:
            fine_tune(network, train)
        return PhotoModel(network, factor)
    train = _enlarge_training_faces(load_faces("orl") if train is None else train, factor)
    if method in LEARNED:
        return PhotoModel(upscaler(method, **CASCADE_OPTIONS).fit(train, camera), factor)
    model = upscaler(method)
    return model.fit(padded(train, camera) if model.any_size else train, camera)


def is_blind(model: Upscaler) -> bool:
    """Return whether `model` removes noise and compression from any image, for any camera."""
    return isinstance(model, Blind | PhotoModel)


def fine_tune(network: Network, train: Faces) -> None:
    """Continue the training of `network` on `train`, for `FINE_TUNING_STEPS` steps."""
    train = network.prepared(train, network.camera)
    # The learning rate falls linearly to zero, so the end of a long training has a low one.
    network.last_step = round(FINE_TUNING_STEPS / FINE_TUNING_RATE)
    network.progress = replace(network.progress, step=network.last_step - FINE_TUNING_STEPS)
    steps = network.remaining_steps(train)
    for _ in tqdm(steps, "fine-tuning", FINE_TUNING_STEPS, leave=False, unit="step", disable=None):
        pass


def _enlarge_training_faces(train: Faces, factor: int) -> Faces:
    """Enlarge `train` towards the output size at `factor`: small faces have too narrow edges."""
    eye_span = eye_distance(target_landmarks(train.shape))
    zoom = float(np.clip(TYPICAL_EYE_DISTANCE * factor / eye_span, 1, 1.8))
    shape = (round(train.shape[0] * zoom), round(train.shape[1] * zoom))
    return Faces(resize_images(train.images, shape).clip(0, 1), people=train.people)


def resize_images(images: Array, shape: Shape) -> Array:
    """Resample the stack `images` to `shape`, with a Lanczos filter."""
    size, lanczos = (shape[1], shape[0]), Image.Resampling.LANCZOS
    return np.array([Image.fromarray(image).resize(size, lanczos) for image in images])
