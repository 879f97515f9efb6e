"""Turn a class's files into submissions, so that every file has a row or a note in the table."""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from nbformat import NotebookNode, v4

from .archives import ARCHIVE_NAME, File, Parts, iter_files
from .platforms import find_senders, parse_sender
from .rebuild import rebuild_notebook


@dataclass
class Submission:
    """One row of the table of marks. If `notebook` is None, `notes` give the reason."""

    label: str
    parts: Parts  # the path of the notebook, or of a file that is not one
    notes: list[str]
    notebook: NotebookNode | None = None
    sender: str = ""

    @property
    def student_ids(self) -> list[str]:
        """The gradebook id for this label, and then ids that the same work may have had before.

        A row's label changes when its sender removes a second notebook, and release 0.2.0
        labelled rows by path, with names in zip files decoded as code page 437.
        """
        path = "/".join(self.parts)
        labels = [self.label, path, path.encode().decode("cp437")]
        if self.label == self.sender:
            labels += [name for name in self.parts if parse_sender(name) == self.sender]
        return list(map(make_student_id, labels))


def make_student_id(label: str) -> str:
    """Return an id for `label` that is safe in a path, a glob pattern and a URL."""
    words = "-".join(re.findall(r"[^\W_]+", label))[:40]
    return f"{words}-{sha256(label.encode()).hexdigest()[:6]}"


def collect_submissions(path: Path, handout: NotebookNode) -> list[Submission]:
    """Return at least one submission for each student in the directory or archive at `path`."""
    path.stat()  # raises FileNotFoundError
    if path.is_file() and not ARCHIVE_NAME.fullmatch(path.name):
        raise ValueError(f"submissions is {path}; expected a directory, or a zip or tar archive")
    root = (path.name,) if path.is_file() else ()
    files = [_parse_file(file, handout) for file in iter_files(path, root)]
    for file in files:
        if file.parts == root:
            raise ValueError(
                f"{path}{file.notes[0].removeprefix(file.label)}; expected submissions"
            )
    senders = find_senders([file.parts for file in files], len(root))
    files_by_sender = defaultdict(list)
    for file in files:
        file.sender = senders[file.parts]
        files_by_sender[file.sender].append(file)
    submissions = [
        row for _, group in sorted(files_by_sender.items()) for row in _merge_files(group)
    ]
    label_counts = Counter[str]()
    for submission in submissions:  # an archive can hold two files with the same path
        label_counts[submission.label] += 1
        if (count := label_counts[submission.label]) > 1:
            submission.label += f" #{count}"
    return submissions


def _parse_file(file: File, handout: NotebookNode) -> Submission:
    """Read any file as a notebook, since browsers and mail programs change a notebook's suffix."""
    label, problem = "/".join(file.parts), file.problem
    if not problem:
        try:
            cells = v4.to_notebook_json(json.loads(file.content)).cells
            notebook, notes = rebuild_notebook(cells, handout)
            if notebook:
                return Submission(label, file.parts, notes, notebook)
            problem = "is not this assignment"
        except (
            Exception
        ) as error:  # arbitrary JSON can raise any error, and none may stop the class
            is_notebook = label.lower().endswith(".ipynb")
            problem = (
                f"cannot be read ({type(error).__name__})" if is_notebook else "is not a notebook"
            )
    return Submission(label, file.parts, [f"{label} {problem}"])


def _merge_files(files: list[Submission]) -> list[Submission]:
    """Return the rows for one sender: one row, unless there are several notebooks."""
    sender = files[0].sender
    notebooks = [file for file in files if file.notebook]
    problems = [note for file in files if not file.notebook for note in file.notes]
    if len(notebooks) == 1:
        notebooks[0].label = sender
        notebooks[0].notes += problems
        return notebooks
    for submission in notebooks:
        submission.notes.insert(0, "one of several notebooks that were sent together")
    if problems:
        return [*notebooks, Submission(sender, files[0].parts, problems, sender=sender)]
    return notebooks
