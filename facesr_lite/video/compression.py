"""What a video codec does to a clip: encode the frames in memory, and decode them again."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, validate_choice, validate_integer
from ..data.images import as_grey, as_picture
from .frames import iterate_valid_frames

# The container, FFmpeg's encoder, its pixel format, and the default rate factor.
CODECS = {
    "h264": ("mp4", "libx264", "yuv420p", 23),
    "hevc": ("mp4", "libx265", "yuv420p", 28),
    "vp9": ("webm", "libvpx-vp9", "yuv420p", 32),
    "mjpeg": ("avi", "mjpeg", "yuvj420p", 6),
    "gif": ("gif", "gif", "rgb8", 0),
}


def compress(frames: Iterable[ArrayLike], codec: str = "h264", *, crf: int | None = None) -> Array:
    """Encode frames with a video codec, and decode them again.

    Parameters
    ----------
    frames : iterable of (H, W) array_like
        Grey frames.
    codec : {"h264", "hevc", "vp9", "mjpeg", "gif"}
        The codec.
    crf : int, optional
        The constant rate factor, or MJPEG's quantiser. A higher value compresses more. The default
        is the codec's usual one, and GIF ignores it.

    Returns
    -------
    (T, H, W) ndarray
        The frames as a player would show them.
    """
    import av

    stack = np.array([frame.copy() for frame in iterate_valid_frames(frames)])
    _, height, width = stack.shape
    padding = [max(side % 2, 16 - side) for side in (height, width)]  # encoders need even sides
    stack = np.pad(stack, [(0, 0), (0, padding[0]), (0, padding[1])], mode="edge")
    with av.open(BytesIO(encode(stack, codec, crf)), "r") as reader:
        decoded = [as_grey(frame.to_image()) for frame in reader.decode(video=0)]
    return np.array(decoded)[:, :height, :width]


def encode(frames: Array, codec: str, crf: int | None = None) -> bytes:
    """Return the bytes of a video file that contains the stack `frames`."""
    import av

    validate_choice(codec, CODECS, "codec")
    container, encoder, pixel_format, default_crf = CODECS[codec]
    quantiser = str(default_crf if crf is None else validate_integer(crf, "crf", minimum=0))
    options = {
        "hevc": {"crf": quantiser, "x265-params": "log-level=none"},
        "mjpeg": {"qmin": quantiser, "qmax": quantiser},
        "gif": {},
    }.get(codec, {"crf": quantiser})
    options["threads"] = "1"  # so that the result is the same on every machine
    file = BytesIO()
    with av.open(file, "w", format=container) as writer:
        stream: Any = writer.add_stream(encoder, rate=25, options=options, pix_fmt=pixel_format)
        stream.cctx.height, stream.cctx.width = frames.shape[1:]
        for frame in frames:
            writer.mux(stream.encode(av.VideoFrame.from_image(as_picture(frame).convert("RGB"))))
        writer.mux(stream.encode())
    return file.getvalue()
