"""The package's array conventions, and the validation of arguments.

An image is ``float32`` in [0, 1] with shape ``(H, W)``; a stack is ``(N, H, W)``. Landmarks are
``(4, 2)`` as ``(x, y)``: image-left eye, image-right eye, nose tip, mouth.
"""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["Array", "Seed", "Shape", "as_images"]

type Array = NDArray[Any]
type Shape = tuple[int, ...]
type Seed = int | np.random.Generator | None


def as_images(images: ArrayLike, name: str = "images", *, overshoot: float = 0.75) -> Array:
    """Validate one grey image or a stack, and return it as float32.

    Parameters
    ----------
    images : (H, W) or (N, H, W) array_like
        Floats in [0, 1].
    name : str
        The name of the parameter, for error messages.
    overshoot : float
        How far filters and noise may have moved values outside [0, 1].

    Returns
    -------
    ndarray
        The images, which are not copied if they are float32 already.

    Raises
    ------
    ValueError
        If `images` has another dtype, shape or range, or is not finite.
    """
    try:
        array = np.asarray(images)
    except ValueError:
        raise ValueError(f"{name} differ in size: crop or resize them to one size") from None
    if array.dtype.kind in "iu":
        maximum = 65535 if array.dtype == np.uint16 else 255
        raise ValueError(
            f"{name} must be floats from 0 to 1, not {array.dtype}: divide by {maximum} first"
        )
    if array.dtype.kind != "f":
        raise ValueError(
            f"{name} must be an array of floats from 0 to 1, not {type(images).__name__} "
            f"({array.dtype}): use read_image(path) for a file, or .images of a Faces"
        )
    if array.ndim not in (2, 3) or array.size == 0:
        raise ValueError(
            f"{name} must be a grey image (H, W) or a stack (N, H, W) with at least one pixel, "
            f"not shape {array.shape}"
        )
    if array.ndim == 3 and array.shape[2] in (1, 3, 4) and array.shape[1] > 4 * array.shape[2]:
        raise ValueError(
            f"{name} has shape {array.shape}, which looks like (H, W, colour): make it grey, "
            "for example with image[..., :3].mean(axis=-1)"
        )
    lowest, highest = array.min(), array.max()
    if not np.isfinite([lowest, highest]).all():
        raise ValueError(f"{name} contains NaN or infinity: fill those pixels, e.g. np.nan_to_num")
    if lowest < -overshoot or highest > 1 + overshoot:
        raise ValueError(
            f"{name} runs from {lowest:.3g} to {highest:.3g} but must lie in [0, 1]: "
            "rescale it (divide 8-bit values by 255)"
        )
    return array.astype(np.float32, copy=False)


def as_landmarks(points: ArrayLike, name: str = "landmarks", *, count: int | None = None) -> Array:
    """Return `points` as floats of shape ``(4, 2)`` or ``(count, 4, 2)``, or raise ValueError."""
    array = np.asarray(points, dtype=float)
    expected = (4, 2) if count is None else (count, 4, 2)
    if array.shape != expected:
        raise ValueError(
            f"{name} must have shape {expected}, not {array.shape}: give (x, y) of the image-left "
            "eye, the image-right eye, the nose tip and the mouth"
        )
    if not np.isfinite(array).all():
        raise ValueError(f"{name} contains NaN or infinity: give all four points of every face")
    if (array[..., 0, :] == array[..., 1, :]).all(axis=-1).any():
        raise ValueError(f"{name} puts both eyes on one point: give each eye its own (x, y)")
    return array


def as_face_landmarks(
    points: ArrayLike, name: str = "landmarks", *, count: int | None = None
) -> Array:
    """Apply `as_landmarks`, and raise ValueError unless `points` are shaped like a face.

    Any rotation in the image plane is accepted, with a yaw of 70 degrees and a pitch of 40.
    """
    array = as_landmarks(points, name, count=count)
    left, right, nose, mouth = (array.reshape(-1, 4, 2) @ [1, 1j]).T
    # As complex numbers, in eye distances from between the eyes: x is real and y is imaginary.
    nose, mouth = ((point - (left + right) / 2) / (right - left) for point in (nose, mouth))
    mouth_distance = np.abs(mouth)
    errors = {
        "has the eyes and the mouth nearly on one line": np.abs(mouth.imag)
        <= 0.25 * mouth_distance.clip(1),
        "is a mirror image of a face, so left and right are swapped, or x and y are": mouth.imag
        < 0,
        "has the mouth too far from the eyes": mouth_distance > 8,
        "has the nose far from the line between the eyes and the mouth": (
            np.abs(nose - 0.4 * mouth) > 1.1 * mouth_distance
        ),
    }
    for error, is_invalid in errors.items():
        if is_invalid.any():
            index = "" if count is None else f"[{is_invalid.argmax()}]"
            raise ValueError(
                f"{name}{index} {error}: give (x, y), "
                "not (row, column), of the eye on the image's left, the eye on its right, the "
                "nose tip and the mouth"
            )
    return array


def validate_integer(value: Any, name: str, *, minimum: int = 1) -> int:
    """Return `value` as an int. Raise ValueError unless it is an integer >= `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise ValueError(f"{name} is {value!r}; expected an integer of at least {minimum}")
    return int(value)


def validate_non_negative(value: Any, name: str) -> float:
    """Return `value` as a float. Raise ValueError unless it is finite and >= 0."""
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} is {value!r}; expected a finite number of at least 0")
    return float(value)


def validate_choice(value: Any, choices: Any, name: str) -> None:
    """Raise ValueError unless `value` is one of `choices`."""
    if value not in list(choices):
        raise ValueError(f"{name} is {value!r}; expected one of {', '.join(map(str, choices))}")
