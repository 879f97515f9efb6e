"""Cache the steps of a computation, such as fits, and defer the slow ones until Run is pressed."""

import time
from collections.abc import Callable
from math import inf
from typing import Any, Literal

from ...experiments.fingerprints import ContentHasher

MAX_IMMEDIATE_SECONDS = 0.3  # a longer step would make a slider lag, so it waits for Run
MAX_RESULTS = 6  # for each task; few, because a fitted model can be large

# A "slow" step is always deferred. The others are initial guesses, which measured times replace.
type Speed = Literal["fast", "unknown", "slow"]


class StepDeferredError(Exception):
    """A slow step is needed but not allowed. The message is the name of its task."""


class StepCache:
    """The latest results and durations of each task. It starts with the results of `parent`."""

    def __init__(self, parent: StepCache | None = None) -> None:
        self.allows_slow_steps = True
        self.on_start: Callable[[str], None] = lambda task: None  # called if slow steps are allowed
        self._results: dict[str, dict[str, Any]] = {}
        self._durations: dict[str, list[float]] = {}
        if parent:
            self._results = {task: dict(results) for task, results in parent._results.items()}

    def call(self, task: str, inputs: Any, compute: Callable[[], Any], speed: Speed) -> Any:
        """Return ``compute()``, or the cached result of `task` for equal `inputs`."""
        results = self._results.setdefault(task, {})
        key = ContentHasher(id).hash(inputs)  # within a kernel, redefined code is a new object
        # Each use moves a result to the end, so the first is the least recently used.
        results[key] = results.pop(key) if key in results else self._run(task, compute, speed)
        if len(results) > MAX_RESULTS:
            del results[next(iter(results))]
        return results[key]

    def _run(self, task: str, compute: Callable[[], Any], speed: Speed) -> Any:
        """Call and time `compute`. Raise StepDeferredError if `task` is too slow to run now."""
        durations = self._durations.setdefault(task, [0.0 if speed == "fast" else inf])
        if self.allows_slow_steps:
            self.on_start(task)
        # Two runs are considered, because the first may have compiled code.
        elif speed == "slow" or min(durations[-2:]) > MAX_IMMEDIATE_SECONDS:
            raise StepDeferredError(task)
        start_time = time.perf_counter()
        try:
            result = compute()
        except KeyboardInterrupt:
            durations[:] = [inf]  # otherwise the next change of any control would restart it
            raise
        durations.append(time.perf_counter() - start_time)
        return result
