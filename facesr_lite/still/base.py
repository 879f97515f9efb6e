"""What every single-image method shares: ``fit``, ``upscale`` and their validation."""

from copy import copy
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

from numpy.typing import ArrayLike

from ..arrays import Array, as_images
from ..camera import Camera, validate_camera
from ..data.faces import Faces, as_faces


class Method(Protocol):
    """The protocol that sweeps, explorers and `Residual` require of a method, including yours."""

    def fit(self, train: Faces, camera: Camera) -> Method:
        """Learn from HR faces how to invert a camera.

        Parameters
        ----------
        train : Faces
            HR training faces.
        camera : Camera
            The camera that makes the LR images.

        Returns
        -------
        Method
            The fitted method.
        """

    def upscale(self, low: Array) -> Array:
        """Estimate HR images.

        Parameters
        ----------
        low : (N, h, w) ndarray
            A stack of LR images.

        Returns
        -------
        (N, H, W) ndarray
            The HR estimates.
        """


@dataclass(kw_only=True, eq=False)
class Upscaler:
    """The base class of the built-in methods, which validates and pads their inputs.

    A subclass lists its options as dataclass fields, and implements `learn` and `estimate`.
    """

    any_size: ClassVar[bool] = (
        False  # whether it accepts other sizes than that of the training faces
    )

    def fit(self, train: Faces, camera: Camera) -> Self:
        """Learn from HR faces how to invert a camera.

        Parameters
        ----------
        train : Faces
            HR training faces.
        camera : Camera
            The camera that makes the LR images.

        Returns
        -------
        Upscaler
            This model, fitted.

        Raises
        ------
        ValueError
            If an argument is invalid, or does not suit the options of the model.
        """
        train = self.prepared(train, camera)
        try:
            self.learn(train)
        except BaseException:
            self._discard_partial_fit()
            raise
        return self

    def _discard_partial_fit(self) -> None:
        """Mark the model as not fitted, after `learn` was interrupted or raised."""
        del self.camera

    def prepared(self, train: Faces, camera: Camera) -> Faces:
        """Validate the arguments of `fit`, and store the camera and the shape of the faces.

        Parameters
        ----------
        train : Faces
            HR training faces.
        camera : Camera
            The camera that makes the LR images.

        Returns
        -------
        Faces
            A padded copy of `train`, for `learn`.

        Raises
        ------
        ValueError
            If the camera's factor is larger than the faces.
        """
        train = as_faces(train)
        validate_camera(camera)
        if min(train.shape) < camera.factor:
            raise ValueError(
                f"camera.factor is {camera.factor}; expected at most {min(train.shape)}, "
                "the shorter side of the faces: lower it"
            )
        self.camera = camera
        self.shape = train.shape
        return padded(train, camera)

    def upscale(self, low: ArrayLike) -> Array:
        """Estimate the HR image behind one LR image, or behind each of a stack.

        Parameters
        ----------
        low : (h, w) or (N, h, w) array_like
            One LR image or a stack, as floats in [0, 1].

        Returns
        -------
        (H, W) or (N, H, W) ndarray
            The HR estimates, clipped to [0, 1].

        Raises
        ------
        ValueError
            If the model is not fitted, or `low` is invalid or has an unsupported size.
        """
        low = self.checked(low)
        high = self.estimate(low.reshape(-1, *low.shape[-2:]))
        return self.shaped_like(high.clip(0, 1), low)

    def learn(self, train: Faces) -> None:
        """Fit the model. A subclass implements this, and `fit` calls it.

        Parameters
        ----------
        train : Faces
            HR faces whose sides are multiples of ``self.camera.factor``.
        """

    def estimate(self, low: Array) -> Array:
        """Enlarge a validated stack. A subclass implements this, and `upscale` calls it.

        Parameters
        ----------
        low : (N, h, w) ndarray
            A stack of LR images.

        Returns
        -------
        (N, h * factor, w * factor) ndarray
            The estimates, which need not be clipped.

        Raises
        ------
        NotImplementedError
            In this base class.
        """
        raise NotImplementedError

    def checked(self, low: ArrayLike) -> Array:
        """Validate the argument of `upscale`.

        Parameters
        ----------
        low : (h, w) or (N, h, w) array_like
            One LR image or a stack, as floats in [0, 1].

        Returns
        -------
        ndarray
            The same images as float32.

        Raises
        ------
        ValueError
            If the model is not fitted, or `low` is invalid or has an unsupported size.
        """
        if not hasattr(self, "camera"):
            raise ValueError("this model is not fitted: call fit(train, camera) first")
        low = as_images(low, "low")
        expected = self.camera.low_shape(self.shape)
        if not self.any_size and low.shape[-2:] != expected:
            raise ValueError(
                f"low has shape {low.shape[-2:]}; expected {expected}: pass what "
                "camera.capture gives for a face of the training size, or use 'fast' or 'best'"
            )
        return low

    def shaped_like(self, sharp: Array, low: Array) -> Array:
        """Remove the padding and the stack axis that were added for `estimate`.

        Parameters
        ----------
        sharp : (N, H, W) ndarray
            The result of `estimate`.
        low : (h, w) or (N, h, w) ndarray
            The input, as the caller passed it.

        Returns
        -------
        ndarray
            The estimates, with as many axes as `low`.
        """
        if low.shape[-2:] == self.camera.low_shape(self.shape):
            sharp = sharp[:, : self.shape[0], : self.shape[1]]
        return (sharp[0] if low.ndim == 2 else sharp).astype("float32", copy=False)


@dataclass(kw_only=True, eq=False)
class UpscalerAdapter(Upscaler):
    """Any ``model`` with ``fit`` and ``upscale``, given copies, which it may change in place.

    Like every `Upscaler`, it sees only faces whose sides are multiples of the factor.
    """

    any_size = True  # `model` validates the size
    model: Method

    def learn(self, train: Faces) -> None:
        self.model.fit(train, self.camera)

    def estimate(self, low: Array) -> Array:
        name = f"the result of {type(self.model).__name__}.upscale"
        high = as_images(self.model.upscale(low.copy()), name, overshoot=8)
        expected = (len(low), *self.camera.sharp_shape(low.shape))
        if high.shape not in (expected, (len(low), *self.shape)):
            raise ValueError(f"{name} has shape {high.shape}; expected {expected}")
        return high


def reject_loaded_model(method: object) -> None:
    """Raise ValueError if fitting ``method`` would discard weights that were loaded from a file."""
    if getattr(method, "is_loaded", False):
        kind = type(method).__name__
        raise ValueError(
            f"method is a {kind} with loaded weights, which fitting would discard; expected an "
            f"unfitted model. Pass classroom.Pretrained({kind.lower()!r}) for the shipped weights "
            f"or {kind}(...) to train anew, or score model.upscale(low) with score_rows"
        )


def padded(train: Faces, camera: Camera) -> Faces:
    """Pad faces so that their sides are multiples of the factor.

    Parameters
    ----------
    train : Faces
        HR training faces.
    camera : Camera
        The camera that makes the LR images.

    Returns
    -------
    Faces
        A copy, extended by repeating the last row and column.
    """
    images = camera.pad(train.images)
    return Faces(images, copy(train.landmarks), copy(train.people), folds=copy(train.folds))
