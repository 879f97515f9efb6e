"""Reading a video file as a player shows it: upright, with square pixels, in standard range."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import av
import av.logging
import numpy as np
from av.video.reformatter import VideoReformatter
from PIL import Image

from .colour import HDR_TRANSFERS, convert_to_srgb
from .decoding import validate_size

BT709 = 1  # ITU-T H.273 code points
UNSPECIFIED = 2
# The ID of a Matroska segment, then its size as an 8-byte integer unless that is "unknown".
MATROSKA_SEGMENT = re.compile(rb"\x18\x53\x80\x67\x01([^\xff].{6})", re.DOTALL)


def read_video(path: Path, max_pixels: int) -> Iterator[Image.Image]:
    """Yield each frame of the video at `path`, with ``info["duration"]`` in milliseconds."""
    # A playlist can name URLs, and nothing here may reach the network.
    options = {"protocol_whitelist": "file", "flv_full_metadata": "1"}
    try:
        container = av.open(str(path.resolve(strict=True)), options=options)
    except av.FFmpegError:
        raise ValueError(f"{path} is not a video, or is truncated or damaged") from None
    with container:
        stream = _select_stream(container, path)
        file_size, declared_size = path.stat().st_size, _read_declared_size(container, path)
        if file_size < declared_size:
            raise ValueError(f"{path} is truncated to {file_size} bytes; expected {declared_size}")
        first_size = stream.cctx.width, stream.cctx.height
        validate_size(first_size, max_pixels, path)
        reformatter = VideoReformatter()  # reused, since it caches the slow HDR lookup table
        orientation = None
        for frame, next_frame in pairwise(chain(_decode_frames(stream, path), [None])):
            assert frame is not None
            orientation = orientation or _get_orientation(frame)
            # The container's aspect ratio describes only frames of the first size.
            source = stream if (frame.width, frame.height) == first_size else stream.cctx
            aspect = source.sample_aspect_ratio or 1
            width = frame.width if aspect == 1 else max(2, 2 * round(frame.width * aspect / 2))
            validate_size((width, frame.height), max_pixels, path)
            image = _convert_frame(frame, reformatter)
            image = image.resize((width, frame.height), Image.Resampling.LANCZOS)
            is_mirrored, angle = orientation
            if is_mirrored:  # FFmpeg's angle is the one that remains after this flip
                image = image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
            image = image.rotate(angle, expand=True)
            image.info = {"duration": 1000 * _compute_duration(stream, frame, next_frame)}
            yield image


def _select_stream(container: Any, path: Path) -> Any:
    """Return the main video stream of `container`. Raise ValueError if it has no decoder."""
    stream = container.streams.best("video")
    if stream is None or container.format.name == "tty":  # FFmpeg renders text files as video
        raise ValueError(f"{path} is not a video: it has no video stream")
    if stream.cctx is None:
        log_level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)  # only FFmpeg's log names such a codec
        description = container.dumps_format()
        av.logging.set_level(log_level)
        codec = re.findall(rf"#0:{stream.index}\b.*?Video: ([^,\n]*)", description)[0]
        codec = re.sub(r"^none \((.*?) /.*", r"\1", codec)  # an unknown codec has only a tag
        raise ValueError(f"{path} has the video codec {codec!r}, with no decoder: use H.264")
    return stream


def _read_declared_size(container: Any, path: Path) -> int:
    """Return the file size that the header of `container` implies, or 0 if it states none.

    A truncated file usually just ends, with no error. Its duration cannot show this, because a
    valid file may display its last frame for any length of time.
    """
    with path.open("rb") as file:
        header = file.read(256)
    match container.format.name.split(",")[0]:
        case "mov":
            entries = container.streams.best("video").index_entries
            return max((entry.pos + entry.size for entry in entries), default=0)
        case "avi" if header[4:8] != b"\xff" * 4:
            return int.from_bytes(header[4:8], "little") + 8
        case "flv":
            return int(float(container.metadata.get("filesize", 0)))
        case "matroska" if segment := MATROSKA_SEGMENT.search(header):
            return segment.end() + int.from_bytes(segment[1])
    return 0


def _decode_frames(stream: Any, path: Path) -> Iterator[Any]:
    """Yield the frames of `stream`. Undecodable packets before the first keyframe are skipped."""
    has_keyframe = False
    try:
        for packet in stream.container.demux(stream):
            # MPEG-TS also sets this flag where recordings were concatenated.
            if packet.is_corrupt and stream.container.format.name != "mpegts":
                raise ValueError(f"{path} is truncated or damaged: a frame is incomplete")
            has_keyframe |= packet.is_keyframe
            try:
                yield from packet.decode()
            except av.FFmpegError:
                if has_keyframe:
                    raise
    except av.FFmpegError as error:
        raise ValueError(f"{path} is truncated or damaged ({error.strerror})") from None


def _compute_duration(stream: Any, frame: Any, next_frame: Any) -> float:
    """Return the seconds from `frame` to `next_frame`, or else the duration that it states."""
    clock = "dts" if stream.container.format.name == "avi" else "pts"  # AVI stores no pts
    start, end = getattr(frame, clock), getattr(next_frame, clock, None)
    # Timestamps are absent from raw streams, and restart where recordings were concatenated.
    ticks = end - start if None not in (start, end) and end > start else frame.duration
    return float(ticks * stream.time_base) or 1 / float(stream.guessed_rate or 25)


def _get_orientation(frame: Any) -> tuple[bool, int]:
    """Return whether the display matrix mirrors `frame`, and its rotation in degrees."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False, 0
    return np.linalg.det(np.frombuffer(matrix, np.int32).reshape(3, 3)[:2, :2]) < 0, frame.rotation


def _convert_frame(frame: Any, reformatter: VideoReformatter) -> Image.Image:
    """Return `frame` as an sRGB image, using `reformatter` if it is HDR."""
    short_side, long_side = sorted((frame.width, frame.height))
    if frame.colorspace == UNSPECIFIED and (long_side >= 1280 or short_side > 576):
        frame.colorspace = BT709  # players assume this for HD, where FFmpeg assumes BT.601
    if frame.color_trc in HDR_TRANSFERS:  # reference white becomes white, and highlights clip
        return reformatter.reformat(
            frame, format="rgb24", dst_color_trc=BT709, dst_color_primaries=BT709
        ).to_image()
    return convert_to_srgb(frame.to_image(), {"cicp": (frame.color_primaries, frame.color_trc)})
