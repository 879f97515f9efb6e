"""The latency of a slider in JupyterLab and Chromium, from a key press to the painted image."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from facesr_lite.experiments.cases import Row
from tools.browser import serve_jupyter_lab
from tools.lessons import LESSONS

# Moves the slider 4 steps right and 4 left in turn, and returns each move's latency in seconds.
TIME_MOVES_SCRIPT = """async explorer => {
    const handle = explorer.querySelector(".noUi-handle"), image = explorer.querySelector("img");
    const latencies = [];
    for (let move = 0; move < 100; move++) {
        const loaded = new Promise((resolve, reject) => {
            image.addEventListener("load", resolve, {once: true});
            setTimeout(reject, 30000, `move ${move} drew no image within 30 s`);
        });
        const key = move % 8 < 4 ? "ArrowRight" : "ArrowLeft", startTime = performance.now();
        handle.dispatchEvent(new KeyboardEvent("keydown", {key}));
        await loaded;
        await new Promise(requestAnimationFrame);
        latencies.push((performance.now() - startTime) / 1000);
    }
    return latencies;
}"""


def run_benchmarks() -> Iterator[Row]:
    """Yield one row for the components slider of lesson 1, with two BLAS threads."""
    with (
        TemporaryDirectory() as directory,
        serve_jupyter_lab(Path(directory), OPENBLAS_NUM_THREADS="2") as lab,
        lab.run_lesson(LESSONS[1].name) as page,
    ):
        explorer = page.locator(".facesr-explorer", has_text="components k").first
        explorer.locator(".noUi-handle").first.scroll_into_view_if_needed()
        latencies = explorer.evaluate(TIME_MOVES_SCRIPT)
    yield {"median, s": np.median(latencies), "95th percentile, s": np.percentile(latencies, 95)}
