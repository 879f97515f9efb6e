import os
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest

SOURCE_DIRECTORY = Path(__file__).parents[2] / "instructor" / "assignments"

if not find_spec("nbgrader"):  # the `grading` extra
    collect_ignore = [
        "test_grading.py",
        "test_handouts.py",
        "test_rebuild.py",
        "test_submissions.py",
    ]


@pytest.fixture(scope="session")
def read_source():
    """A function that returns an assignment's notebook, with its model answers."""
    return lambda assignment: nbformat.read(SOURCE_DIRECTORY / f"{assignment}.ipynb", 4)


@pytest.fixture(scope="session")
def release_directory(tmp_path_factory):
    """The directory that the `handouts` command writes."""
    from instructor.__main__ import main

    course = tmp_path_factory.mktemp("course")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.defpath)  # as when the environment is not activated
        main(["handouts", "--course", str(course)])
    return course / "release"


@pytest.fixture(scope="session")
def make_submission(release_directory, read_source):
    """A function that returns a hand-out with the model answers, except in the `blank` cells.

    `edits` maps old text to new text. The experiments are left blank unless `experiments` is true.
    """

    def make_submission(assignment, edits=None, *, blank=(), experiments=False):
        notebook = nbformat.read(release_directory / assignment / f"{assignment}.ipynb", 4)
        for cell, model in zip(notebook.cells, read_source(assignment).cells, strict=True):
            metadata = cell.metadata.nbgrader
            is_experiment = metadata.grade and cell.cell_type == "code"
            is_blank = blank == "all" or cell.id.partition("-")[2] in blank
            if metadata.solution and not is_blank and (experiments or not is_experiment):
                cell.source = model.source
        for old, new in (edits or {}).items():
            (cell,) = (cell for cell in notebook.cells if old in cell.source)
            cell.source = cell.source.replace(old, new)
        return notebook

    return make_submission


@pytest.fixture
def handout(make_submission):
    return make_submission("patches", blank="all")
