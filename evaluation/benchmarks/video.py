"""Tracking and fusing a synthetic clip of 20 frames at factor 4, and tracking Carphone."""

from collections.abc import Iterator
from functools import partial

import facesr_lite as fsr
from facesr_lite.experiments import Study, Trials, carphone
from facesr_lite.experiments.cases import Row
from facesr_lite.video import make_clip

from .timing import time_call
from .tracking_baselines import track_parts_in_loop, track_with_csrt


def run_benchmarks() -> Iterator[Row]:
    """Yield a row for each clip and task."""
    camera = fsr.Camera(4, blur="box", noise=10 / 255)
    for dataset in ("orl", "london"):
        train, test = fsr.load_faces(dataset).split(0)
        clip = make_clip(test.images[0], test.require_landmarks()[0], camera, frames=20, rng=0)
        inputs = (clip.frames, clip.landmarks[0], Trials.of(Study(dataset)).parts, camera)
        tasks: dict[str, partial] = {}
        for method in ("tempered", "lucas-kanade", "parts"):
            tasks[f"track {method}"] = partial(fsr.track, *inputs, method=method, rng=0)
        if dataset == "orl":
            tasks["track parts, loop"] = partial(track_parts_in_loop, *inputs)
        fuse = partial(fsr.fuse, clip.frames, fsr.track(*inputs, rng=0), train, camera)
        for method in ("least-squares", "prior"):
            tasks[f"fuse {method}"] = partial(fuse, method=method)
        for name, task in tasks.items():
            yield {"clip": dataset, "task": name, "time, s": time_call(task, 3)}
    frames, labels = carphone()
    parts = Trials.of(Study("orl")).parts
    tasks = {
        "track tempered": partial(fsr.track, frames, labels[0], parts, fsr.Camera(1), rng=0),
        "track CSRT": partial(track_with_csrt, frames, labels[0]),
    }
    for name, task in tasks.items():
        yield {"clip": "carphone", "task": name, "time, s": time_call(task, 3)}
