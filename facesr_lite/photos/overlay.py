"""An animation of a clip with its track drawn on, to check the track by eye."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image, ImageDraw

from ..arrays import Array
from ..geometry import to_low
from ..video import Track

OVERLAY_SIDE = 480  # pixels: the longer side, large enough to check the landmarks by eye
GREY_COUNT = 254  # a GIF's palette has 256 entries, and two are colours
GIF_TICK_RATE = 100  # a GIF states its delays in hundredths of a second
MIN_FRAME_TICKS = 2  # browsers replace a shorter delay with 10 ticks
MARKER_COLOURS = [(86, 180, 233), (213, 94, 0)]  # tracked and lost: colour-blind-safe blue and red


def write_overlay(images: Iterable[Image.Image], track: Track, path: Path) -> list[float]:
    """Write `images` and `track` to `path` as a grey GIF, and return each time in seconds.

    Each image is shown for its ``info["duration"]``, in milliseconds. Frames that follow each
    other faster than a GIF can play are omitted, so the overlay lasts as long as the clip.
    """
    greys = np.rint(np.linspace((0, 0, 0), 255, GREY_COUNT))
    palette = np.insert(np.vstack([greys, MARKER_COLOURS]), 0, 255, axis=1).astype(np.uint8)  # ARGB
    times = [0.0]
    next_pts = 0
    with av.open(str(path), "w", format="gif") as file:
        stream = file.add_stream("gif", rate=GIF_TICK_RATE, pix_fmt="pal8")
        for image, landmarks, lost in zip(images, track.landmarks, track.lost, strict=True):
            times.append(times[-1] + image.info["duration"] / 1000)
            start, end = (round(time * GIF_TICK_RATE) for time in times[-2:])
            if start < next_pts:
                continue
            next_pts = start + MIN_FRAME_TICKS
            indices = _draw_landmarks(image, landmarks, lost)
            if not stream.cctx.is_open:
                stream.cctx.width, stream.cctx.height = indices.size
            indexed: Any = (np.asarray(indices), palette)
            frame = av.VideoFrame.from_ndarray(indexed, format="pal8")
            frame.pts = start
            for packet in stream.encode(frame):
                packet.duration = max(end - start, MIN_FRAME_TICKS)
                file.mux(packet)
        file.mux(stream.encode())
    return times[:-1]


def _draw_landmarks(image: Image.Image, landmarks: Array, lost: bool) -> Image.Image:
    """Return `image` as palette indices, with dots at `landmarks`, or crosses if `lost`."""
    zoom = OVERLAY_SIDE / max(image.size)
    size = (max(1, round(image.width * zoom)), max(1, round(image.height * zoom)))
    resampling = Image.Resampling.NEAREST if zoom > 1 else Image.Resampling.BOX
    grey = image.convert("L").resize(size, resampling)
    indices = grey.point(lambda level: level * (GREY_COUNT - 1) // 255)
    draw = ImageDraw.Draw(indices)
    for x, y in to_low(landmarks, 1 / zoom):
        if lost:
            draw.text((x, y), "x", GREY_COUNT + 1, anchor="mm", font_size=16)
        else:
            draw.ellipse((x - 2, y - 2, x + 2, y + 2), GREY_COUNT)
    return indices
