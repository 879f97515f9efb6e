"""The table of marks for the teacher, and a feedback page for each student."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd

from facesr_lite.experiments.tables import as_text
from facesr_lite.files import write_atomically

from .course import Course
from .execute import NOT_RUN
from .rebuild import get_cell_name, get_grade_id
from .submissions import make_student_id

COLUMNS = ["submission", "name", "automatic", "by hand", "total", "to mark", "contest dB", "note"]
ANSWER_STUB = "YOUR ANSWER HERE"
MAX_NAME_LENGTH = 100  # characters; a student may type a whole answer into the name's cell
FEEDBACK_TEMPLATE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Feedback on {assignment}</title>
<style>
body {{ font-family: sans-serif; max-width: 50em; margin: 2em auto }}
th, td {{ padding: 0.2em 1em; text-align: left; white-space: pre-wrap }}
</style>
<h1>Feedback on {assignment}</h1>
<table>{summary}</table>
<h2>Marks</h2><table>{marks}</table>
<h2>Comments</h2><table>{comments}</table>
</html>
"""


def write_marks(course: Course, assignment: str) -> Path:
    """Write a CSV file with a row for each submission and a column for each step."""
    rows = [
        {column: result.get(column) for column in COLUMNS}
        | {step: score for step, (score, _) in result.get("steps", {}).items()}
        for result in _read_results(course, assignment)
    ]
    table = pd.DataFrame(rows).drop(columns=[] if assignment == "contest" else "contest dB")
    path = course.root / f"{assignment}-marks.csv"
    with write_atomically(path) as temporary_path:
        table.map(as_text).to_csv(
            temporary_path, index=False, encoding="utf-8-sig", float_format="%g"
        )
    return path


def write_feedback(course: Course, assignment: str) -> Path:
    """Write an HTML page for each submission, and return their directory.

    A page contains no cell and no output, because either could reveal a hidden test.
    """
    directory = course.root / f"{assignment}-feedback"
    for result in _read_results(course, assignment):
        summary = {key: result.get(key) for key in ("submission", "name", "total", "contest dB")}
        marks = {
            step: "not marked yet" if score is None else f"{score:g} of {max_score:g}"
            for step, (score, max_score) in result.get("steps", {}).items()
        }
        page = FEEDBACK_TEMPLATE.format(
            assignment=assignment,
            summary=_render_rows(summary | {"note": result["note"]}),
            marks=_render_rows(marks),
            comments=_render_rows(result.get("comments", {})),
        )
        path = directory / f"{make_student_id(result['submission'])}.html"
        with write_atomically(path) as temporary_path:
            temporary_path.write_text(page, encoding="utf-8")
    return directory


def _render_rows(values: dict[str, Any]) -> str:
    return "\n".join(
        f"<tr><th>{html.escape(key)}</th><td>{html.escape(str(value))}</td></tr>"
        for key, value in values.items()
        if value not in (None, "")
    )


def _read_results(course: Course, assignment: str) -> list[dict[str, Any]]:
    """Return the roster's rows with their marks, and with notes on how each notebook ran."""
    rows = course.read_roster(assignment)
    if not rows:
        raise ValueError(f"{course.root} holds no marks for {assignment}: run `grade` first")
    with course.open_gradebook() as gradebook:
        for row in rows:
            notes = [row["note"]]
            if row.get("absent"):
                notes.append("kept from an earlier run of `grade`")
            if student := row["student"]:
                path = course.get_notebook_path("autograded", student, assignment)
                if path.exists():
                    notebook = nbformat.read(path, 4)
                    record = gradebook.find_submission_notebook(assignment, assignment, student)
                    row |= _read_marks(record, notebook) | _read_name_and_score(notebook)
                    notes += _describe_failures(notebook)
                else:
                    notes.append("grading was interrupted: run `grade` again")
            row["note"] = "; ".join(filter(None, dict.fromkeys(notes)))
    return rows


def _read_marks(record: Any, notebook: Any) -> dict[str, Any]:
    """Return the totals, the comments and each step's (score, max_score) in a gradebook record."""
    names = {get_grade_id(cell): get_cell_name(cell) for cell in notebook.cells}
    grades = {grade.name: grade for grade in record.grades if grade.max_score}
    comments = {comment.name: comment.manual_comment for comment in record.comments}
    answer_ids = {cell.name for cell in record.notebook.solution_cells}
    manual_score = sum(grade.score for key, grade in grades.items() if key in answer_ids)
    steps = {}
    for key, name in names.items():
        if grade := grades.get(key):
            is_unmarked = grade.manual_score is None and grade.auto_score is None
            score = None if is_unmarked else round(grade.score, 1)
            steps[name.removesuffix("-tests")] = score, grade.max_score
    return {
        "automatic": round(record.score - manual_score, 1),
        "by hand": manual_score,
        "total": round(record.score, 1),
        "to mark": sum(grade.needs_manual_grade for grade in grades.values()),
        "steps": steps,
        "comments": {name: comments.get(key) for key, name in names.items()},
    }


def _read_name_and_score(notebook: Any) -> dict[str, Any]:
    """Return the name that the student typed, and the score that the contest's test printed."""
    cells = {get_cell_name(cell): cell for cell in notebook.cells}
    printed = _join_printed_text(cells.get("entry-tests", {}))
    scores = re.findall(r"Contest score: (-?\d+\.\d+) dB", printed)
    return {
        "name": " ".join(cells["name"].source.replace(ANSWER_STUB, "").split())[:MAX_NAME_LENGTH],
        "contest dB": float(scores[-1]) if scores else None,
    }


def _describe_failures(notebook: Any) -> Iterator[str]:
    """Yield a note for each failure that the grading conditions caused."""
    for cell in notebook.cells:
        location = f"the cell '{get_cell_name(cell)}'" if get_grade_id(cell) else "an added cell"
        errors = {out.ename: out.evalue for out in cell.get("outputs", []) if "ename" in out}
        # A test catches the errors of the function that it calls, and prints them.
        if "StdinNotImplementedError" in " ".join([*errors, _join_printed_text(cell)]):
            yield f"{location} called input(), which fails during grading"
        if "CellTimeoutError" in errors:
            yield f"{location} timed out"
        if NOT_RUN in errors:
            yield errors[NOT_RUN]


def _join_printed_text(cell: Any) -> str:
    return "".join(out.get("text", "") for out in cell.get("outputs", []))
