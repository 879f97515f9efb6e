"""``facesr track``: write the fused face, the track as a table, and the track as an animation."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from ..data.landmarks import COLUMNS
from ..files import write_atomically
from ..photos import load_faces
from ..photos.overlay import write_overlay
from ..photos.video_pipeline import fuse_clip, iterate_frames
from ..video import Track
from .output import validate_output_path

FACE_NAME, TABLE_NAME, OVERLAY_NAME = "face.png", "track.csv", "overlay.gif"


def run(options: Namespace) -> None:
    """Track and fuse ``options.clip``, and write all three files or none."""
    clip, directory = options.clip, options.out
    if directory.resolve() == clip.resolve():
        raise ValueError(f"-o is {directory}, which is the clip; expected another directory")
    for name in (FACE_NAME, TABLE_NAME, OVERLAY_NAME):
        validate_output_path(directory / name, [clip], options.overwrite)

    settings = {name: getattr(options, name) for name in ("factor", "start", "method", "fusion")}
    fused = fuse_clip(clip, load_faces(options.train), rng=options.seed, progress=True, **settings)
    track = fused.track
    with write_atomically(directory / FACE_NAME, siblings=[TABLE_NAME, OVERLAY_NAME]) as face_path:
        fused.face.save(face_path)
        frames = iterate_frames(clip, "drawing", progress=True, total=len(track))
        times = write_overlay(frames, track, face_path.with_name(OVERLAY_NAME))
        write_table(track, times, face_path.with_name(TABLE_NAME))
    print(f"{directory}: {len(track)} frames, the face lost in {track.lost.sum()}")
    if fused.first:
        print(f"The face first appears in frame {fused.first}, so face.png shows that frame.")
    if fused.reduction > 1:
        print(f"The face is large, so it was fused from frames reduced {fused.reduction} times.")


def write_table(track: Track, times: list[float], path: Path) -> None:
    """Write a CSV row to `path` for each frame of `track`, with its entry of `times` in seconds."""
    rows = np.column_stack([range(len(track)), track.landmarks.reshape(-1, 8), track.lost, times])
    header = ",".join(["frame", *COLUMNS, "lost", "time"])
    np.savetxt(path, rows, ["%d", *["%.2f"] * 8, "%d", "%.3f"], ",", header=header, comments="")
