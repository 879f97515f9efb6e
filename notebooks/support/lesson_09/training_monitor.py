"""Displaying a network's progress while it trains, and replaying that run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import ipywidgets as widgets
import joblib
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython
from IPython.display import clear_output, display

from facesr_lite import Camera, Faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREEN,
    Chart,
    Dots,
    Explorer,
    Line,
    Picture,
    Sheet,
    make_psnr_picture,
    steps,
)
from facesr_lite.still import Network

from ..panels import ERROR_SCALE

SNAPSHOT_COUNT = 25  # snapshots in one run, which is about one a second
MONITORED_COUNT = (
    4  # fixed training faces whose loss is plotted, because a batch's loss is too noisy
)


@dataclass
class TrainingRun:
    """A model, with snapshots of its loss on ``monitored`` and of its estimate of ``truth``."""

    model: Network
    monitored: Array
    truth: Array
    losses: dict[int, float] = field(default_factory=dict)
    estimates: dict[int, Array] = field(default_factory=dict)

    def record(self) -> Sheet:
        """Store a snapshot of the model at its current step, and return its figure."""
        step = self.model.progress.step
        errors = self.model.upscale(self.capture(self.monitored)) - self.monitored
        self.losses[step] = float(np.log(np.mean(errors**2, axis=(1, 2)) + 1e-9).mean())
        self.estimates[step] = self.model.upscale(self.capture(self.truth))
        return self.plot_step(step)

    def capture(self, high: Array) -> Array:
        """Return LR images of `high`, with the same noise at every call."""
        return self.model.camera.capture(high, rng=0)

    def plot_step(self, step: int) -> Sheet:
        """Plot the face after `step`, above the curves up to that step."""
        bicubic = self.model.camera.enlarge(self.capture(self.truth))
        first = self.estimates[0]
        faces = [
            make_psnr_picture(bicubic, self.truth, "bicubic"),
            make_psnr_picture(self.estimates[step], self.truth, f"after {step} steps"),
            Picture(self.estimates[step] - first, "predicted error", signed=ERROR_SCALE),
            Picture(self.truth - first, "true error", signed=ERROR_SCALE),
        ]
        scores = pd.Series({n: psnr(high, self.truth) for n, high in self.estimates.items()})
        gains = scores - psnr(bicubic, self.truth)
        charts = [
            self._make_chart(pd.Series(self.losses), step, "a few training faces", "loss", BLUE),
            self._make_chart(gains, step, "this held-out face, over bicubic", "gain (dB)", GREEN),
        ]
        return Sheet(faces, charts, height=[224, 150])

    def _make_chart(
        self, curve: pd.Series, step: int, title: str, label: str, colour: str
    ) -> Chart:
        """Return a chart of `curve` up to `step`. Its limits are rounded, so they seldom change."""
        ylim = np.floor(5 * curve.min()) / 5, np.floor(5 * curve.max() + 1) / 5
        xlim = (0, 1.04 * self.model.last_step)
        history = curve.loc[:step]
        marks = [
            Line(history.index, history, colour=colour),
            Dots(step, curve[step], colour=colour),
        ]
        return Chart(marks, title, "step", label, xlim=xlim, ylim=ylim, width=378)

    def make_explorer(self) -> Explorer:
        """Return an explorer with a slider over the recorded steps."""
        return Explorer(
            self.plot_step, step=steps("step", list(self.estimates), max(self.estimates))
        )


_finished_runs: dict[str, TrainingRun] = {}  # by a hash of the model's options and the data


def train_with_display(
    model: Network, faces: Faces, camera: Camera, *, watch: Array
) -> TrainingRun:
    """Fit `model` on `faces`, and display its estimate of the face `watch` as it improves.

    An interrupt returns the run so far. Training is deterministic, so a repeated call returns the
    finished run at once.
    """
    key = joblib.hash((repr(model), faces.images, camera, watch))
    if key in _finished_runs:
        return _finished_runs[key]
    training = model.training(faces, camera)
    run = TrainingRun(model, faces.sample(min(MONITORED_COUNT, len(faces))).images, watch)
    interval = max(1, model.last_step // SNAPSHOT_COUNT)
    with open_display() as show:
        show(run.record())
        try:
            for progress in training:
                if progress.step % interval == 0 or progress.step == model.last_step:
                    show(run.record())
            _finished_runs[key] = run
        except KeyboardInterrupt:
            run.record()
    return run


@contextmanager
def open_display() -> Iterator[Callable[[Sheet], None]]:
    """Yield a function that shows a sheet below the running cell. Clear it on exit."""
    if get_ipython() is None:
        yield lambda sheet: None
        return
    image = widgets.Image(format="png")
    display(image, exclude=["text/plain"])  # so that nothing of it is stored in the notebook
    try:
        yield lambda sheet: image.set_trait("value", sheet.png(compression=1))
    finally:
        clear_output(wait=True)
