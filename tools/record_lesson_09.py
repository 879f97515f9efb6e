"""Record the training runs that lesson 9 plays back. All are on ORL, at factor 4.

    python -m tools.record_lesson_09

It takes under six minutes of CPU time. The lesson describes these runs, so refresh it afterwards.
"""

import time
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.still import Fast, Network, Upscaler
from notebooks.support.lesson_09.recorded_runs import RUNS_DIRECTORY

CAMERA = fsr.Camera(4)
# The options that the runs cover. The ranges are as wide as a few minutes of CPU time allow.
WIDTHS = (8, 16, 32)
BLOCKS = (0, 1, 3)
CHECKPOINTS = (25, 50, 100, 200, 300, 400)
EFFORTS = (0.01, 0.1, 0.3, 1.0)
STEP_COUNTS = (50, 150, 500, 1500)
FACE_COUNTS = (4, 16, 64)
LESSON_STEPS = 500  # as in the lesson's own run


def record_sizes(train: fsr.Faces) -> None:
    """Train each width and depth on `train`, and store its gains on a validation split of it."""
    train, validation = train.split()
    truth = validation.one_each().images
    low = CAMERA.capture(truth)
    bicubic = CAMERA.enlarge(low)
    rows = []
    changes: dict[str, Any] = {}
    for width, blocks in product(WIDTHS, BLOCKS):
        model = Network(width=width, blocks=blocks, steps=CHECKPOINTS[-1])
        for progress in model.training(train, CAMERA):
            if progress.step in CHECKPOINTS:
                high = model.upscale(low)
                gain = np.mean(fsr.psnr(high, truth) - fsr.psnr(bicubic, truth))
                weights = sum(array.size for array in progress.weights.values())
                rows.append((width, blocks, progress.step, weights, gain))
                change = np.rint(255 * (high[0] - bicubic[0])).astype(np.int8)
                changes[f"{width}_{blocks}_{progress.step}"] = change
    table = pd.DataFrame(rows, columns=["width", "blocks", "step", "weights", "gain"])
    table.to_csv(RUNS_DIRECTORY / "sizes.csv", index=False, float_format="%.3f")
    truth_levels = np.rint(255 * truth[0]).astype(np.uint8)
    np.savez_compressed(RUNS_DIRECTORY / "sizes.npz", truth=truth_levels, **changes)


def compare_methods(train: fsr.Faces, test: fsr.Faces) -> Iterator[pd.DataFrame]:
    """Yield the gain of each person of `test`, by training time and by number of `train` faces."""
    low = CAMERA.capture(test.images)
    bicubic = fsr.psnr(CAMERA.enlarge(low), test.images)

    def score_people(high: Array, **labels: Any) -> pd.DataFrame:
        rows = pd.DataFrame({"person": test.people, "gain": fsr.psnr(high, test.images) - bicubic})
        return rows.groupby("person", as_index=False).mean().assign(**labels)

    def fit_and_time(model: Upscaler, faces: fsr.Faces) -> tuple[Array, dict[str, Any]]:
        started = time.process_time()
        model.fit(faces, CAMERA)
        fitted = time.process_time()
        high = model.upscale(low)
        return high, {
            "method": "network" if isinstance(model, Network) else "cascade",
            "faces": len(faces),
            "fit_seconds": fitted - started,
            "face_seconds": (time.process_time() - fitted) / len(low),
        }

    fit_and_time(
        Fast(effort=EFFORTS[0]), train.sample(FACE_COUNTS[0])
    )  # warm up, so that compilation is not timed
    timed: list[Upscaler] = [Fast(effort=effort) for effort in EFFORTS]
    timed += [Network(width=32, blocks=3, steps=steps) for steps in STEP_COUNTS]
    by_time = [fit_and_time(model, train) for model in timed]
    for high, labels in by_time:
        yield score_people(high, race="time", **labels)

    pairs = [(by_time[EFFORTS.index(1)], by_time[len(EFFORTS) + STEP_COUNTS.index(LESSON_STEPS)])]
    for faces in (train.sample(count) for count in FACE_COUNTS):
        steps = min(LESSON_STEPS, Network()._count_default_steps(faces))  # more steps would overfit
        pairs.append(
            (
                fit_and_time(Fast(), faces),
                fit_and_time(Network(width=32, blocks=3, steps=steps), faces),
            )
        )
    for pair in pairs:
        for high, labels in pair:
            yield score_people(high, race="faces", **labels)
        mean = np.mean([high for high, _ in pair], axis=0)
        yield score_people(mean, race="faces", method="mean of both", faces=pair[0][1]["faces"])


def main() -> None:
    """Record both sets of runs."""
    train, test = fsr.load_faces("orl").split(0)
    record_sizes(train)
    rows = pd.concat(compare_methods(train, test))
    rows.to_csv(RUNS_DIRECTORY / "race.csv", index=False, float_format="%.4g")


if __name__ == "__main__":
    main()
