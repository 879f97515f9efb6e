"""Each lesson under lax nbval on London: no cell fails, no claim is false, and explorers fit."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from tools.lessons import LESSONS, PRIMERS, ROOT, read_claims, read_lesson

EXPLORERS_FIT = f"""
import gc, sys
sys.path.append({str(ROOT)!r})
from tools.lessons import PAGE_HEIGHT, Explorer, estimate_screen_height
explorers = [value for value in gc.get_objects() if issubclass(type(value), Explorer)]
heights = {{tuple(widget.controls): estimate_screen_height(widget) for widget in explorers}}
assert max(heights.values()) <= PAGE_HEIGHT, heights
"""


@pytest.mark.slow
@pytest.mark.parametrize("path", LESSONS + PRIMERS, ids=lambda path: path.stem)
def test_lesson_runs_on_london(path, shared, tmp_path):
    lesson = read_lesson(path, "london")
    lesson.cells.append(nbformat.v4.new_code_cell(EXPLORERS_FIT + read_claims(path)))
    nbformat.write(lesson, tmp_path / path.name)
    shutil.copytree(path.parent / "support", tmp_path / "support")
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
