"""An nbgrader course directory: its hand-outs, its gradebook and its roster."""

import glob
import json
import logging
import os
import shutil
import sysconfig
import warnings
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch
from urllib.parse import quote

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import LimitOutput, SaveAutoGrades
from tqdm import tqdm
from traitlets.config import Config

from facesr_lite.files import write_atomically

from .execute import FaultTolerantExecute
from .platforms import parse_sender
from .rebuild import get_grade_id
from .submissions import Submission, collect_submissions

ASSIGNMENTS = ("patches", "tracker", "contest")
SOURCE_DIRECTORY = Path(__file__).with_name("assignments")
DEFAULT_TIMEOUT = 120  # seconds for one cell: twice what the hand-outs allow
CONFIG_TEMPLATE = """# Written by `python -m instructor`, so that nbgrader's tools use its settings.
import pathlib, sys
sys.path.insert(0, {repository!r})
from instructor.course import Course
c.merge(Course(pathlib.Path(__file__).resolve().parent).settings())
"""


@dataclass
class Course:
    """A directory with nbgrader's usual layout, so that nbgrader's own tools work in it."""

    root: Path  # absolute, with symbolic links resolved

    @property
    def secret_path(self) -> Path:
        """The file that stores the contest's seed and faces."""
        return self.root / "secret.npz"

    @property
    def database_url(self) -> str:
        """The gradebook's SQLAlchemy URL."""
        return f"sqlite:///{quote(str(self.root / 'gradebook.db'))}"

    def settings(self, timeout: int = DEFAULT_TIMEOUT) -> Config:
        """Return nbgrader's configuration. Each stored nbgrader_config.py calls it by this name."""
        _escape_root_in_globs(str(self.root))
        config = Config()
        config.CourseDirectory.db_url = self.database_url
        config.ClearHiddenTests.enforce_metadata = False  # the setup cell has hidden lines
        config.ClearMarkScheme.enforce_metadata = False  # each rubric is in its question's cell
        config.Autograde.autograde_preprocessors = [
            FaultTolerantExecute,
            LimitOutput,
            SaveAutoGrades,
        ]
        config.Execute.timeout = timeout
        config.Execute.shutdown_kernel = "immediate"
        startup_lines = [
            f"import sys; sys.path.append({str(SOURCE_DIRECTORY)!r}); import grading_kernel",
            f"grading_kernel.configure_kernel(get_ipython(), {str(self.secret_path)!r})",
        ]
        config.Execute.extra_arguments = [
            *(f"--IPKernelApp.exec_lines={line}" for line in startup_lines),
            "--IPKernelApp.log_level=ERROR",
            "--HistoryManager.hist_file=:memory:",
        ]
        return config

    def generate_handout(self, assignment: str) -> Path:
        """Write and return the students' copy, and store the current tests in the gradebook."""
        source = self.root / "source" / assignment
        source.mkdir(parents=True, exist_ok=True)
        for name in (f"{assignment}.ipynb", "support.py"):
            shutil.copy(SOURCE_DIRECTORY / name, source)
        config = CONFIG_TEMPLATE.format(repository=str(SOURCE_DIRECTORY.parents[1]))
        (self.root / "nbgrader_config.py").write_text(config, encoding="utf-8")
        release = self.root / "release" / assignment
        shutil.rmtree(release, ignore_errors=True)
        # A new gradebook runs the program `alembic`, even if the environment is not activated.
        search_path = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
        with patch.dict(os.environ, PATH=search_path):
            # Any other file in `source`, such as a backup or an export, may contain solutions.
            self._run_converter(
                GenerateAssignment, assignment, notebook_id=assignment, ignore=["*"]
            )
        shutil.copy(source / "support.py", release)
        return release / f"{assignment}.ipynb"

    def grade(self, assignment: str, path: Path, *, timeout: int) -> None:
        """Run every submission in the directory or archive at `path`. Manual marks are kept."""
        if timeout < 1:
            raise ValueError(f"--timeout is {timeout}; expected at least 1 second")
        if self.root.is_relative_to(path.resolve()):
            raise ValueError(f"--course is {self.root}; expected a directory outside {path}")
        submissions = collect_submissions(path, nbformat.read(self.generate_handout(assignment), 4))
        unclaimed = self._find_manually_graded(assignment)
        roster, rows = self.read_roster(assignment), []
        previous_ids = {row["submission"]: row["student"] for row in roster}
        for submission in tqdm(submissions, unit="submission", disable=None):
            student, notes = None, submission.notes
            if submission.notebook:
                candidates = [previous_ids.get(submission.label, ""), *submission.student_ids]
                known_ids = [key for key in candidates if key in unclaimed]
                student = (known_ids or submission.student_ids)[0]
                marked_cells = unclaimed.pop(student, [])
                try:
                    self._run_submission(assignment, student, submission, marked_cells, timeout)
                except NbGraderException, ValueError:
                    student, notes = None, [*notes, "nbgrader could not run the notebook"]
            row = {"submission": submission.label, "sender": submission.sender, "student": student}
            rows.append(row | {"note": "; ".join(dict.fromkeys(notes))})
        rows += _select_absent_rows(roster, submissions)
        with write_atomically(self.root / f"{assignment}-class.json") as temporary_path:
            temporary_path.write_text(json.dumps(rows, indent=1), encoding="utf-8")

    def read_roster(self, assignment: str) -> list[dict[str, Any]]:
        """Return each graded submission's label, gradebook id and note."""
        path = self.root / f"{assignment}-class.json"
        return json.loads(path.read_bytes()) if path.exists() else []

    def open_gradebook(self) -> Gradebook:
        """Return the gradebook, which is a context manager."""
        return Gradebook(self.database_url)

    def get_notebook_path(self, stage: str, student: str, assignment: str) -> Path:
        """Return the path of a student's notebook. `stage` is "submitted" or "autograded"."""
        return self.root / stage / student / assignment / f"{assignment}.ipynb"

    def _find_manually_graded(self, assignment: str) -> dict[str, list[str]]:
        """Map each student with a manual mark or comment to the cells whose marks are final."""
        with self.open_gradebook() as gradebook:
            return {
                notebook.student.id: [
                    grade.name
                    for grade in notebook.grades
                    if grade.manual_score is not None and not grade.needs_manual_grade
                ]
                for notebook in gradebook.notebook_submissions(assignment, assignment)
                if any(grade.manual_score is not None for grade in notebook.grades)
                or any(comment.manual_comment for comment in notebook.comments)
            }

    def _run_submission(
        self,
        assignment: str,
        student: str,
        submission: Submission,
        marked_cells: list[str],
        timeout: int,
    ) -> None:
        """Autograde one notebook. Each of `marked_cells` stays marked unless it has changed."""
        path = self.get_notebook_path("submitted", student, assignment)
        previous = _extract_answers(nbformat.read(path, 4)) if marked_cells else {}
        current = _extract_answers(submission.notebook)
        unchanged = [name for name in marked_cells if previous.get(name) == current.get(name)]
        with write_atomically(path) as temporary_path:
            nbformat.write(submission.notebook, temporary_path)
        self._run_converter(Autograde, assignment, timeout, student_id=student)
        with self.open_gradebook() as gradebook:  # nbgrader flags every answer for marking again
            for name in [f"{assignment}-name", *unchanged]:
                grade = gradebook.find_grade(name, assignment, assignment, student)
                grade.needs_manual_grade = False
            gradebook.db.commit()

    def _run_converter(
        self, converter: type, assignment: str, timeout: int = DEFAULT_TIMEOUT, **options: Any
    ) -> None:
        log = logging.getLogger(__name__)
        log.setLevel(logging.ERROR)  # nbgrader warns about each hidden test that it restores
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="nbgrader")  # about its use of SQLAlchemy
            config = self.settings(timeout)
            layout = CourseDirectory(
                config=config, root=str(self.root), assignment_id=assignment, **options
            )
            converter(coursedir=layout, config=config, log=log, force=True).start()


def _escape_root_in_globs(root: str) -> None:
    """Make nbgrader match `root` literally. It joins the root into glob patterns unescaped."""

    def find_paths(pattern: str) -> list[str]:
        return glob.glob(pattern.replace(root, glob.escape(root), count=1))  # noqa: PTH207

    for module in ("nbgrader.apps.api", "nbgrader.converters.base", "nbgrader.utils"):
        vars(import_module(module))["glob"] = SimpleNamespace(glob=find_paths)


def _select_absent_rows(roster: list[dict], submissions: list[Submission]) -> list[dict]:
    """Return the rows of an earlier `roster` whose senders have no file among `submissions`."""
    present = {submission.sender for submission in submissions}
    absent = []
    for row in roster:
        # Release 0.2.0 stored no sender, and labelled each row with a path.
        parts = row["submission"].split("/")
        senders = [row["sender"]] if "sender" in row else map(parse_sender, parts)
        if present.isdisjoint(senders):
            absent.append(row | {"absent": True})
    return absent


def _extract_answers(notebook: Any) -> dict[str, list]:
    """Map each grade id to the content of its cell and of the added cells on both sides of it."""
    contents = [(cell.source, cell.get("attachments")) for cell in notebook.cells]
    indices = [index for index, cell in enumerate(notebook.cells) if get_grade_id(cell)]
    bounds = zip([-1, *indices[:-1]], indices, [*indices[1:], len(contents)], strict=True)
    return {
        get_grade_id(notebook.cells[index]): contents[before + 1 : after]
        for before, index, after in bounds
    }
