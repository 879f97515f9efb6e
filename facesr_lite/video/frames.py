"""Validating a clip's frames one at a time, without storing them."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, as_images


def iterate_valid_frames(frames: Iterable[ArrayLike]) -> Iterator[Array]:
    """Yield `frames` as float32. Raise ValueError unless they are grey images of one shape."""
    if isinstance(frames, str | bytes) or not isinstance(frames, Iterable):
        raise ValueError(f"frames is {frames!r}; expected images, such as read_frames(path)")
    shape = None
    for index, array in enumerate(frames):
        if np.ndim(array) != 2:
            raise ValueError(
                f"frame {index} has shape {np.shape(array)}; expected a stack (T, H, W) or "
                "an iterable of grey images (H, W). For one image, pass image[None]"
            )
        frame = as_images(array, f"frame {index}")
        shape = shape or frame.shape
        if frame.shape != shape:
            raise ValueError(f"frame {index} has shape {frame.shape}; expected {shape}: resize it")
        yield frame
    if shape is None:
        raise ValueError("there are no frames: pass at least one (an iterator can be read once)")


def iterate_tracked_frames(frames: Iterable[ArrayLike], expected_count: int) -> Iterator[Array]:
    """Yield valid `frames`. Raise ValueError unless there are `expected_count` of them."""
    frame_count = 0
    for frame_count, frame in enumerate(iterate_valid_frames(frames), 1):
        if frame_count > expected_count:
            break
        yield frame
    if frame_count != expected_count:
        actual = "more" if frame_count > expected_count else frame_count
        raise ValueError(
            f"the track has {expected_count} frames but the clip has {actual}: "
            "pass the frames that were tracked"
        )
