"""Run a lesson, and parse its text and its cells' outputs into a list of blocks."""

import ast
import re
from collections.abc import Iterator
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from markdown_it.tree import SyntaxTreeNode

from facesr_lite.classroom import Explorer, Figure, Sheet

from .explorers import Recording, record_explorer
from .figures import enlarge_diagram_labels
from .markdown import MARKDOWN

FOLD = re.compile(r"<details>\s*<summary>(.*?)</summary>(.*?)</details>", re.DOTALL)
BLOCK_KINDS = {  # by markdown-it's node type; any other node, such as code, is an aside
    "heading": "heading",
    "paragraph": "paragraph",
    "math_block": "equation",
    "bullet_list": "list",
    "ordered_list": "list",
    "table": "table",
}


@dataclass
class Block:
    """`kind` is a value of BLOCK_KINDS, or "answer", "aside", "printed" or "figure"."""

    kind: str
    text: str = ""  # Markdown, or what the cell printed
    output: Figure | Sheet | Recording | None = None
    tags: tuple[str, ...] = ()


def run_lesson(path: Path) -> list[Block]:
    """Run the notebook at `path` in this process, and return its blocks without the exercises."""
    blocks = []
    namespace: dict[str, Any] = {"__name__": "__main__"}
    cells = nbformat.read(path, as_version=4).cells
    with chdir(path.parent), enlarge_diagram_labels():
        for index, cell in enumerate(cells):
            tags = tuple(cell.metadata.get("tags", ()))
            if cell.cell_type == "markdown" and "solution" not in tags:
                blocks += [replace(block, tags=tags) for block in parse_markdown_cell(cell.source)]
            elif cell.cell_type == "code":
                adjacent = cells[max(0, index - 1) : index + 2]
                text = " ".join(other.source for other in adjacent if other.cell_type == "markdown")
                blocks += [
                    replace(block, tags=tags) for block in run_cell(cell.source, namespace, text)
                ]
    return list(drop_exercises(blocks))


def parse_markdown_cell(source: str) -> Iterator[Block]:
    """Yield the blocks of a Markdown cell. Each <details> element (a fold) is one block."""
    before, *folds = FOLD.split(source)
    yield from parse_markdown(before)
    for title, content, after in zip(folds[::3], folds[1::3], folds[2::3], strict=True):
        if title.startswith("Answer"):
            yield Block("answer", content.strip())
        else:
            yield Block("aside", f"**{title}**\n\n{content.strip()}")
        yield from parse_markdown(after)


def parse_markdown(source: str) -> Iterator[Block]:
    """Yield the blocks of Markdown text that has no folds."""
    lines = source.splitlines()
    for node in SyntaxTreeNode(MARKDOWN.parse(source)).children:
        assert node.map
        text = "\n".join(lines[slice(*node.map)])
        yield Block(BLOCK_KINDS.get(node.type, "aside"), text.strip())


def run_cell(source: str, namespace: dict[str, Any], nearby_text: str) -> Iterator[Block]:
    """Run a code cell, and yield a block for its last expression or else for what it printed."""
    *statements, last = ast.parse(source).body or [ast.Pass()]
    if isinstance(last, ast.Expr):
        last = ast.parse(f"_output = ({ast.unparse(last)})").body[0]
    with redirect_stdout(StringIO()) as printed:
        exec(compile(ast.Module([*statements, last], []), "<cell>", "exec"), namespace)
    output = namespace.pop("_output", None)
    text = printed.getvalue().strip("\n")
    if isinstance(output, Explorer):
        yield Block("figure", text, record_explorer(output, nearby_text))
    elif isinstance(output, Figure | Sheet):
        yield Block("figure", text, output)
    elif isinstance(output, pd.DataFrame):
        yield Block("table", output.to_markdown())
    elif text:
        yield Block("printed", text)


def drop_exercises(blocks: list[Block]) -> Iterator[Block]:
    """Yield the blocks outside the section that is headed "Exercises"."""
    in_exercises = False
    for block in blocks:
        if block.kind == "heading" and block.text.startswith("## "):
            in_exercises = block.text.endswith("Exercises")
        if not in_exercises:
            yield block
