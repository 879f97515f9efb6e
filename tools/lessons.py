"""Running a lesson's cells in this process, to get hold of its outputs and explorers."""

import ast
import runpy
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from hashlib import sha256
from importlib import import_module
from io import StringIO
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ipywidgets as widgets
import nbformat
from IPython.core.compilerop import CachingCompiler

from facesr_lite.classroom import Explorer, Figure, Sheet

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "notebooks"))  # as in a kernel, where a lesson imports `support`
LESSONS = sorted((ROOT / "notebooks").glob("[0-9]*.ipynb"))
PRIMERS = sorted((ROOT / "notebooks").glob("primer_*.ipynb"))
# Screen pixels, measured in JupyterLab in a 1366 x 657 window with the file browser open.
PAGE_WIDTH, PAGE_HEIGHT = 934, 536
CONTROL_WIDTH = 414
PLAYER_WIDTH = 510
ROW_HEIGHT = 32
MARGINS = 4


def read_lesson(path: Path, dataset: str = "orl") -> Any:
    """Return the notebook at `path`, with its settings cell changed to `dataset`."""
    lesson = nbformat.read(path, as_version=4)
    (settings,) = (cell for cell in lesson.cells if cell.source.startswith('DATASET = "orl"'))
    settings.source = settings.source.replace('"orl"', repr(dataset), 1)
    return lesson


@dataclass
class Output:
    """What one cell showed: its text, a digest of explorer picture, and its explorers."""

    text: str
    pictures: list[str]
    explorers: list[Explorer] = field(compare=False)


def get_code_cells(lesson: Any) -> list[Any]:
    """Return the code cells of `lesson`."""
    return [cell for cell in lesson.cells if cell.cell_type == "code"]


def run_source(source: str, namespace: dict[str, Any]) -> Any:
    """Execute `source` as IPython does, and return the value of its final expression, if any."""
    filename = CachingCompiler().cache(source)  # so that `inspect.getsource` finds functions
    module = ast.parse(source)
    last = ast.unparse(module.body.pop()) if isinstance(module.body[-1], ast.Expr) else "None"
    exec(compile(module, filename, "exec"), namespace)
    return eval(last, namespace)


def run_cell(cell: Any, namespace: dict[str, Any]) -> Output:
    """Execute `cell` in `namespace`, and return what Jupyter would show."""
    printed = StringIO()
    spy = patch.object(Explorer, "__init__", autospec=True, side_effect=Explorer.__init__)
    with spy as constructor, redirect_stdout(printed):
        shown = run_source(cell.source, namespace)
    explorers = [call.args[0] for call in constructor.call_args_list]
    figures = (
        [shown] if isinstance(shown, Sheet | Figure) else [explorer.sheet for explorer in explorers]
    )
    text = printed.getvalue() + ("" if shown is None or figures else repr(shown))
    return Output(
        text, [sha256(explorer.image.tobytes()).hexdigest() for explorer in figures], explorers
    )


def run_all(lesson: Any) -> tuple[dict[str, Any], list[Explorer]]:
    """Execute `lesson`, and return its variables and every explorer that it created."""
    namespace: dict[str, Any] = {"__name__": "__main__"}
    outputs = [run_cell(cell, namespace) for cell in get_code_cells(lesson)]
    return namespace, [explorer for output in outputs for explorer in output.explorers]


def get_support_name(path: Path) -> str:
    """Return the name of the support package and the test data of the notebook at `path`."""
    return path.stem if path in PRIMERS else f"lesson_{path.name[:2]}"


def load_trials(path: Path) -> dict[str, Any]:
    """Return the test cases for the lesson at `path`: its ``EDITS`` and its ``ANSWERS``."""
    name = get_support_name(path)
    import_module(f"support.{name}")  # registers the lesson's checkers
    return runpy.run_path(str(ROOT / "tests" / "classroom" / "trials" / f"{name}.py"))


def read_claims(path: Path) -> str:
    """Return the code that checks the text of the lesson at `path`, to run after its last cell.

    It is empty for a lesson that has its ``observe`` calls in its own cells.
    """
    claims = ROOT / "tests" / "classroom" / "claims" / f"{get_support_name(path)}.py"
    return claims.read_text(encoding="utf-8") if claims.exists() else ""


def estimate_screen_height(explorer: Explorer) -> int:
    """Return an upper bound on the height of `explorer` in pixels. A browser test verifies it."""
    row_count = 0
    free_width = 0
    for control in explorer.controls.values():
        width = PLAYER_WIDTH if hasattr(control, "container") else CONTROL_WIDTH
        if width > free_width:
            row_count += 1
            free_width = PAGE_WIDTH
        free_width -= width
    return row_count * ROW_HEIGHT + explorer.sheet.image.height + MARGINS


def list_control_values(control: Any) -> tuple[str, list[Any]]:
    """Return the name of the trait of `control` that a user changes, and all its values."""
    if isinstance(control, widgets.FileUpload):
        return "value", []
    if isinstance(control, widgets.Checkbox):
        return "value", [False, True]
    if hasattr(control, "options"):
        return "index", list(range(len(control.options)))
    count = round((control.max - control.min) / control.step)
    return "value", [control.min + n * control.step for n in range(count)] + [control.max]
