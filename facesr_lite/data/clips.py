"""Reading a clip, one frame at a time: a video file, an animation, or a directory of images."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

from ..arrays import Array
from .decoding import decode_frame, handle_decoder_errors, open_image
from .directories import list_visible_files
from .images import as_grey, as_photo, read_photo

MAX_FRAME_PIXELS = 40_000_000  # bounds memory, and admits 8K, which has 33 million
SIDECAR_SUFFIXES = (".txt", ".csv", ".json", ".md", ".xmp", ".pts", ".tem")  # not frames
ANIMATION_FORMATS = ("GIF", "PNG", "WEBP", "AVIF", "HEIF", "TIFF")  # FFmpeg may read only one frame


def read_frames(path: str | Path) -> Iterator[Array]:
    """Return an iterator over the frames of a clip in grey, as a player would show them.

    Parameters
    ----------
    path : str or Path
        A video file, an animated image, or a directory with one image for each frame.

    Returns
    -------
    iterator of (H, W) ndarray
        Floats from 0 to 1. A frame of another size is scaled to fit the first, on black.

    Raises
    ------
    ValueError
        During iteration, if the file is not a clip, is damaged or has an unsupported codec.
    """
    return map(as_grey, read_pictures(path))


def read_pictures(path: str | Path) -> Iterator[Image.Image]:
    """Yield the frames of a clip in colour, as a player would show them.

    Parameters
    ----------
    path : str or Path
        A video file, an animated image, or a directory with one image for each frame.

    Yields
    ------
    PIL.Image.Image
        An 8-bit frame of the first frame's size, with ``info["duration"]`` in milliseconds.

    Raises
    ------
    ValueError
        If the file is not a clip, is damaged, has an unsupported codec, or has no frames.
    """
    from .videos import read_video  # PyAV is slow to import

    path = Path(path)
    if path.is_dir():
        images = _read_directory(path)
    elif _is_animation(path):
        images = _read_animation(path)
    else:
        images = read_video(path, MAX_FRAME_PIXELS)
    size = None
    for image in images:
        size = size or image.size
        frame = image if image.size == size else ImageOps.pad(image, size, Image.Resampling.LANCZOS)
        frame.info = {"duration": image.info["duration"]}
        yield frame
    if size is None:
        raise ValueError(f"{path} has no frames")


def _read_directory(directory: Path) -> Iterator[Image.Image]:
    """Yield the images directly inside `directory`, in natural order."""
    for file in list_visible_files(directory):
        if file.parent == directory and file.suffix.lower() not in SIDECAR_SUFFIXES:
            frame = read_photo(file, most_pixels=MAX_FRAME_PIXELS)
            frame.info["duration"] = 40  # 25 frames a second
            yield frame


def _is_animation(path: Path) -> bool:
    """Return whether `path` has one of the `ANIMATION_FORMATS`, which Pillow decodes."""
    try:
        with handle_decoder_errors(path), Image.open(path, formats=ANIMATION_FORMATS):
            return True
    except ValueError:
        return False


def _read_animation(path: Path) -> Iterator[Image.Image]:
    """Yield the frames of the animated image at `path`."""
    animation: Any
    with open_image(path, MAX_FRAME_PIXELS) as animation:
        file_info = dict(animation.info)  # seeking discards some of it
        with handle_decoder_errors(path):
            frame_count = getattr(animation, "n_frames", 1)
        # A PNG's default image is a still that is not part of the animation.
        for index in range(int(file_info.get("default_image", 0)), frame_count):
            with handle_decoder_errors(path):
                animation.seek(index)
                # A GIF does not state its length, so only its trailer shows that it is complete.
                ends_gif = animation.format == "GIF" and index == frame_count - 1
                if ends_gif and b"\0;" not in path.read_bytes()[animation.tile[0].offset :]:
                    raise EOFError("the GIF trailer is missing")
                image = decode_frame(animation)
            if "cicp" in file_info:
                image.info["cicp"] = file_info["cicp"]
            frame = as_photo(image, path)
            frame.info["duration"] = animation.info.get("duration") or 100  # the browsers' default
            yield frame
