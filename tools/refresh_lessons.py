"""Run lessons and store their outputs for readers who have no kernel.

    python tools/refresh_lessons.py notebooks/01_eigenface_weights.ipynb

An explorer is stored as a plain picture and a line of text, which every viewer can show. A false
claim is an error, as it is in the tests.
"""

import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from facesr_lite.classroom.claims import STRICT
from facesr_lite.classroom.explorer import WIDGET
from facesr_lite.classroom.explorer_html import HOW_TO_RUN

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
MAX_NOTEBOOK_BYTES = 1_500_000  # keeps the repository's history small


def strip_widgets(outputs: list[Any]) -> Iterator[Any]:
    """Yield `outputs`, with each explorer reduced to its still picture and its caption."""
    for output in outputs:
        data = output.get("data", {})
        if data.get("text/plain", "").startswith("<Explorer"):
            del data["text/html"]
            yield output
            yield nbformat.v4.new_output("display_data", {"text/html": HOW_TO_RUN})
        elif WIDGET not in data:
            yield output


def refresh_notebook(path: Path) -> None:
    """Execute the notebook at `path`, and write it back with its outputs."""
    notebook = nbformat.read(path, as_version=4)
    started = time.perf_counter()
    client = NotebookClient(notebook, kernel_name="python3", record_timing=False)
    client.coalesce_streams = True
    client.execute(env=os.environ | {STRICT: "1"}, cwd=path.parent)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
        cell.metadata = {"tags": cell.metadata.tags} if cell.metadata.get("tags") else {}
        if cell.cell_type == "code":
            cell.outputs = list(strip_widgets(cell.outputs))
    nbformat.write(notebook, path)
    size = path.stat().st_size
    print(f"{path.name}: {time.perf_counter() - started:.0f} s, {size / 1e6:.2f} MB")
    if size > MAX_NOTEBOOK_BYTES:
        sys.exit(
            f"{path.name} is over {MAX_NOTEBOOK_BYTES / 1e6} MB: show fewer or smaller pictures"
        )


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh_notebook(Path(name))
