"""Finding a student's answers in their notebooks, and inserting them into new lessons.

The code is parsed and never executed. An exercise is identified by its ``check(name)`` line.
"""

import ast
import builtins
import re
import symtable
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

CHECK = re.compile(r"^check\(\s*(\w+)\s*\)", re.MULTILINE)
STUB = re.compile(r'def \w+\([^)]*\):\s*"""((?!""").)*"""\s*\.\.\.\s*check\(\w+\)\s*', re.DOTALL)
DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
IPYTHON_BUILTINS = {"display", "get_ipython"}


@dataclass(frozen=True)
class Answer:
    """The code cells that a student wrote for one exercise, and the notebook that contains them."""

    name: str
    cells: list[str]
    path: Path
    notebook: NotebookNode


def list_exercises(notebook: NotebookNode) -> list[str]:
    """Return the names of the exercises in `notebook`."""
    return CHECK.findall("\n".join(_get_code(notebook)))


def find_answers(
    notebook: NotebookNode, path: Path, unedited: Collection[str], expected: Collection[str]
) -> list[Answer]:
    """Return each attempted exercise, as the student's code cells between two Markdown cells.

    Cells whose source is in `unedited` belong to the course, and are skipped. An exercise in
    `expected` is found even if its ``check`` line was deleted.
    """
    blocks = [
        [cell.source for cell in cells if cell.source.strip()]
        for cell_type, cells in groupby(notebook.cells, lambda cell: cell.cell_type)
        if cell_type == "code"
    ]
    answers = []
    for name in dict.fromkeys([*list_exercises(notebook), *expected]):
        reference = re.compile(rf"^(def {name}\(|check\(\s*{name}\s*\))", re.MULTILINE)
        cells = [
            cell
            for block in blocks
            if any(map(reference.search, block))
            for cell in block
            if cell not in unedited and not STUB.fullmatch(cell)
            if reference.search(cell) or not CHECK.search(cell)
        ]
        if cells:
            answers.append(Answer(name, cells, path, notebook))
    return answers


def insert_answer(answer: Answer, lesson: NotebookNode) -> list[str]:
    """Replace the stub in `lesson` with `answer`, and return the problems that stop it running."""
    stub_index = next(
        index
        for index, cell in enumerate(lesson.cells)
        if cell.cell_type == "code" and answer.name in CHECK.findall(cell.source)
    )
    cells = list(answer.cells)
    if not re.search(rf"^(def )?{answer.name}\b", "\n".join(cells), re.MULTILINE):
        cells.insert(0, lesson.cells[stub_index].source)  # no definition yet, so keep the stub
    if answer.name not in CHECK.findall("\n".join(cells)):
        cells.append(f"check({answer.name})")
    defined = {name for code in _get_code(lesson, stub_index) for name in _find_globals(code)[0]}
    helpers, undefined = _resolve_dependencies(cells, defined, answer.notebook)
    if helpers:
        cells.insert(0, "\n\n\n".join(helpers))

    problems = [f"uses `{name}`, which the new lesson does not define" for name in undefined]
    for name in _find_removed_imports(cells):
        problems.append(f"imports `{name}`, which the course no longer has")
    if any(_parse_cell(cell) is None for cell in cells):
        problems.append("has a syntax error")
    notes = [new_markdown_cell(f"**Your earlier answer {problem}.**") for problem in problems]
    lesson.cells[stub_index : stub_index + 1] = [*notes, *map(new_code_cell, cells)]
    return problems


def _resolve_dependencies(
    cells: list[str], defined: set[str], old_notebook: NotebookNode
) -> tuple[list[str], list[str]]:
    """Return the definitions in `old_notebook` that `cells` need, and the names left undefined."""
    definitions = _collect_definitions(old_notebook)
    needed: set[str] = set()
    while True:
        bound, used = zip(*map(_find_globals, [*cells, *needed]), strict=True)
        undefined = set().union(*used).difference(*bound, defined, dir(builtins), IPYTHON_BUILTINS)
        found = {definitions[name] for name in undefined & definitions.keys()}
        if not found:
            ordered = dict.fromkeys(source for source in definitions.values() if source in needed)
            return list(ordered), sorted(undefined)
        needed |= found


def _collect_definitions(notebook: NotebookNode) -> dict[str, str]:
    """Return the source of each top-level import, function and class, by the name that it binds."""
    definitions: dict[str, str] = {}
    for code in map(_to_python, _get_code(notebook)):
        for node in _parse_cell(code) or []:
            if isinstance(node, DEFINITIONS):
                start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
                source = "\n".join(code.split("\n")[start - 1 : node.end_lineno])
                definitions |= dict.fromkeys(_find_globals(source)[0], source)
    return definitions


def _find_removed_imports(cells: list[str]) -> list[str]:
    """Return the names that `cells` import from ``facesr_lite`` and that do not exist."""
    statements = [statement for cell in cells for statement in _parse_cell(cell) or []]
    names = []
    for node in (node for statement in statements for node in ast.walk(statement)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names += [f"{module}{alias.name}".removesuffix(".*") for alias in node.names]
    return [name for name in names if name.split(".")[0] == "facesr_lite" and not _can_import(name)]


def _can_import(name: str) -> bool:
    try:
        resolve_name(name)
    except ImportError, AttributeError:
        return False
    return True


def _find_globals(code: str) -> tuple[set[str], set[str]]:
    """Return the global names that `code` binds, and those that it reads."""
    try:
        module = symtable.symtable(_to_python(code), "cell", "exec")
    except SyntaxError:
        return set(), set()
    bound = {
        symbol.get_name()
        for symbol in module.get_symbols()
        if symbol.is_assigned() or symbol.is_imported()
    }
    used = set()
    scopes = [module]
    for scope in scopes:
        used |= {
            symbol.get_name()
            for symbol in scope.get_symbols()
            if symbol.is_global() and symbol.is_referenced()
        }
        scopes += scope.get_children()
    return bound, used


def _parse_cell(code: str) -> list[ast.stmt] | None:
    """Return the statements of `code`, or None if it has a syntax error."""
    try:
        return ast.parse(_to_python(code)).body
    except SyntaxError:
        return None


def _to_python(code: str) -> str:
    """Return `code` with its ``%magics`` and ``!commands`` rewritten as Python."""
    return TransformerManager().transform_cell(code)


def _get_code(notebook: NotebookNode, stop: int | None = None) -> list[str]:
    """Return the source of each code cell before the index `stop`."""
    return [cell.source for cell in notebook.cells[:stop] if cell.cell_type == "code"]
