"""Measuring the time of a call, and the time and memory of a new process."""

import statistics
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from typing import Any

import psutil


def time_call(function: Callable[[], object], repeat_count: int = 5) -> float:
    """Return the median wall-clock time in seconds of `repeat_count` calls of `function`."""
    timer = timeit.Timer(function, setup="gc.enable()")
    return statistics.median(timer.repeat(repeat_count, number=1))


def measure_process(*arguments: str, **options: Any) -> tuple[float, int, bytes]:
    """Run Python with `arguments`. Return its seconds, its peak memory in MB and its output.

    The memory is polled, because `getrusage` would include the parent process's peak.
    """
    command = [sys.executable, *arguments]
    start_time = time.perf_counter()
    peak_bytes = 0
    with psutil.Popen(command, stdout=subprocess.PIPE, **options) as process:
        while process.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.01)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return time.perf_counter() - start_time, round(peak_bytes / 1e6), process.stdout.read()
