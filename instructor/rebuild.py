"""Copy a student's answers into a fresh hand-out, so that nbgrader finds every cell it expects."""

from collections import defaultdict
from copy import deepcopy

from nbformat import NotebookNode, v4
from nbgrader.utils import compute_checksum, is_grade, is_solution


def rebuild_notebook(
    cells: list[NotebookNode], handout: NotebookNode
) -> tuple[NotebookNode | None, list[str]]:
    """Return `handout` with the answers and added cells from `cells`, and notes for the teacher.

    Locked cells that were deleted, copied, moved or edited are restored, and a note names each
    edited one. The notebook is None if no cell of `handout` is among `cells`.
    """
    notebook = deepcopy(handout)
    setup_index = [cell.cell_type for cell in handout.cells].index("code")
    seen, answered, added, notes = [], set(), defaultdict(list), []
    for cell, index in zip(cells, _match_cells(cells, handout), strict=True):
        if index is not None:
            original = handout.cells[index]
            if index not in seen:
                seen.append(index)
            if not _is_edited(cell, original):
                continue
            if not is_solution(original):
                notes.append(f"edits to the locked cell '{get_cell_name(original)}' were discarded")
                continue
        if index is not None and index not in answered:
            answered.add(index)
            _copy_content(cell, notebook.cells[index])
        elif cell.source.strip() and cell.cell_type == "code":
            # No code may run before the setup cell, which blocks the package's methods.
            added[max([setup_index, *seen[-1:]])].append(v4.new_code_cell(cell.source))
        elif cell.source.strip():
            added[max([0, *seen[-1:]])].append(_copy_content(cell, v4.new_markdown_cell()))
    for index, cell in enumerate(notebook.cells):
        if is_solution(cell) and index not in answered:  # the answer may be in an added cell
            if is_grade(cell) and (added[index - 1] or added[index]):
                cell.source = "# See the added cells."  # nbgrader scores an unchanged stub as 0
            elif not is_grade(cell) and cell.cell_type == "code" and any(added.values()):
                cell.source = "# Not answered here."  # the stub would redefine the function
    notebook.cells = [
        cell for index, original in enumerate(notebook.cells) for cell in (original, *added[index])
    ]
    return (notebook if seen else None), notes


def get_grade_id(cell: NotebookNode) -> str:
    """Return nbgrader's id for a cell of the hand-out, or "" for a cell that a student added."""
    return cell.metadata.get("nbgrader", {}).get("grade_id", "")


def get_cell_name(cell: NotebookNode) -> str:
    """Return the grade id without the assignment's name, such as "cut-tests"."""
    return get_grade_id(cell).split("-", maxsplit=1)[-1]


def _match_cells(cells: list[NotebookNode], handout: NotebookNode) -> list[int | None]:
    """Return each cell's index in `handout`, found by grade id, by cell id or by source."""
    indices: dict[str, int] = {}
    for index, cell in enumerate(handout.cells):
        keys = get_grade_id(cell), cell.id, "" if is_solution(cell) else cell.source
        indices |= dict.fromkeys(filter(None, keys), index)
    cell_keys = [(get_grade_id(cell), cell.get("id"), cell.source) for cell in cells]
    return [next((indices[key] for key in keys if key in indices), None) for keys in cell_keys]


def _is_edited(cell: NotebookNode, original: NotebookNode) -> bool:
    if cell.source.strip() in ("", original.source.strip()):
        return False
    # A cell of an earlier hand-out differs from `original`, but matches its own stored checksum.
    checksum = cell.metadata.get("nbgrader", {}).get("checksum")
    return not checksum or checksum != compute_checksum(cell)


def _copy_content(source: NotebookNode, target: NotebookNode) -> NotebookNode:
    target.source = source.source
    if target.cell_type == "markdown" and source.get("attachments"):
        target.attachments = source.attachments  # such as a photograph of a derivation
    return target
