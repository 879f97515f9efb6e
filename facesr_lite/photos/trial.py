"""A trial with a ground truth: reduce the face in a photo, restore it, and score the result."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..arrays import Array
from ..data import align_face, as_grey, as_photo, as_picture, eye_distance, target_landmarks
from ..geometry import to_low
from ..metrics import psnr
from ..still import Upscaler
from .degradations import reduce_photo
from .enlarge import HEAD_CROP_SCALE, compute_head_box, enlarge_bicubic, restore_image
from .models import is_blind

LOW_SHAPE = (52, 43)  # for a blind model: an aligned face of this size has eyes 16 pixels apart


@dataclass(frozen=True)
class Restoration:
    """The images of one trial by `reduce_and_restore`.

    Parameters
    ----------
    truth : PIL.Image.Image
        The aligned HR face.
    low : PIL.Image.Image
        The reduced and degraded face.
    bicubic, restored : PIL.Image.Image
        The enlargements of `low` by interpolation and by the model.
    """

    truth: Image.Image
    low: Image.Image
    bicubic: Image.Image
    restored: Image.Image

    def psnr(self, estimate: Image.Image) -> float:
        """Score the luminance of an estimate against `truth`.

        Parameters
        ----------
        estimate : PIL.Image.Image
            An image of the size of `truth`.

        Returns
        -------
        float
            The PSNR in dB.
        """
        return float(psnr(as_grey(estimate), as_grey(self.truth)))

    def strip(self) -> Image.Image:
        """Join the two enlargements and the ground truth in one image.

        Returns
        -------
        PIL.Image.Image
            From left to right: `bicubic`, `restored` and `truth`.
        """
        panels = (self.bicubic, self.restored, self.truth)
        return Image.fromarray(np.hstack([np.asarray(panel) for panel in panels]))


def reduce_and_restore(
    photo: Image.Image,
    landmarks: Array,
    model: Upscaler,
    *,
    damage: Callable[[Image.Image], Image.Image] = lambda low: low,
) -> Restoration:
    """Align an HR face at the size that the model expects, reduce it, and restore it.

    Parameters
    ----------
    photo : PIL.Image.Image
        A sharp photo. A face below the model's size keeps its own, since it is the ground truth.
    landmarks : (4, 2) ndarray
        The landmarks of the face in `photo`.
    model : Upscaler
        A fitted model, such as `photo_model` returns.
    damage : callable
        A function that degrades the LR image before it is restored, for example with noise.

    Returns
    -------
    Restoration
        The ground truth, the LR image, and its two enlargements.
    """
    photo = as_photo(photo)
    factor = model.camera.factor
    model_shape = model.camera.sharp_shape(LOW_SHAPE) if is_blind(model) else model.shape
    box = compute_head_box(landmarks, photo.size, grow=HEAD_CROP_SCALE)
    scale = min(1, float(eye_distance(landmarks) / eye_distance(target_landmarks(model_shape))))
    shape = tuple(factor * max(1, round(side * scale) // factor) for side in model_shape)
    channels = photo.crop(box).split()
    aligned = [align_face(as_grey(channel), landmarks - box[:2], shape) for channel in channels]
    truth = Image.merge(photo.mode, [as_picture(image) for image, _ in aligned])
    low = damage(reduce_photo(truth, factor))
    restored = restore_image(low, to_low(aligned[0][1], factor), model)
    return Restoration(truth, low, enlarge_bicubic(low, factor), restored)
