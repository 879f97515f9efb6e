import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from facesr_lite.cli import editions, main
from facesr_lite.cli.answers import list_exercises

STUB = 'def double(x):\n    """Twice x."""\n    ...\n\n\ncheck(double)'
ANSWER = "import math\n\n\ndef double(x):\n    return x * math.sqrt(4)\n\n\ncheck(double)"


def make_lesson(text, *, setup="from builtins import print as check", stub=STUB):
    solution = new_markdown_cell("Solution", metadata={"tags": ["solution"]})
    cells = [new_code_cell(setup), new_markdown_cell(text), new_code_cell(stub), solution]
    return new_notebook(cells=cells)


@pytest.fixture
def lab(tmp_path, monkeypatch, capsys):
    """A function that runs `facesr lab` from a release with `lessons`, and returns its output."""

    def run_lab(lessons, *options, support="SIZE = 1"):
        source = tmp_path / "release" / str(len(list(tmp_path.glob("release/*")))) / "notebooks"
        (source / "support").mkdir(parents=True)
        (source / "support" / "figures.py").write_text(support)
        for name, notebook in lessons.items():
            nbformat.write(notebook, source / f"{name}.ipynb")
        monkeypatch.setattr(editions, "SOURCE", source)
        before = read_files(Path("course"))
        assert main(["lab", "course", "--no-open", *options]) == 0
        assert before.items() <= read_files(Path("course")).items()
        return capsys.readouterr().out.replace("\\", "/")

    monkeypatch.chdir(tmp_path)
    return run_lab


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def read_sources(name):
    return [cell.source for cell in nbformat.read(f"course/{name}.ipynb", 4).cells]


def replace_cell(name, index, *code):
    notebook = nbformat.read(f"course/{name}.ipynb", 4)
    notebook.cells[index : index + 1] = map(new_code_cell, code)
    nbformat.write(notebook, f"course/{name}.ipynb")


def test_edits_and_added_lessons_make_no_new_edition(lab):
    lab({"1": make_lesson("old")})
    replace_cell("1", 0, "my own setup")
    assert "Open course/1.ipynb" in lab({"1": make_lesson("old"), "2": make_lesson("more")})
    assert {path.name for path in Path("course").iterdir()} == {"1.ipynb", "2.ipynb", "support"}


def test_an_answer_follows_its_exercise_through_editions(lab):
    lab({"1": make_lesson("old")})
    replace_cell("1", 2, "TWO = 2", ANSWER)
    for number, name in [(2, "1"), (3, "renamed")]:
        release = {name: make_lesson(f"text {number}")}
        printed = lab(release)
        assert f"Open course/edition-{number}/{name}.ipynb" in printed and "Not" not in printed
        assert read_sources(f"edition-{number}/{name}")[1:4] == [
            f"text {number}",
            "TWO = 2",
            ANSWER,
        ]
        before = read_files(Path("course"))
        assert f"Open course/edition-{number}/{name}.ipynb" in lab(release)
        assert read_files(Path("course")) == before


def test_an_unedited_stub_is_replaced(lab):
    lab({"1": make_lesson("old", stub=STUB.replace("...", "y = ...  # a hint"))})
    assert "none found" in lab({"1": make_lesson("new")}) and read_sources("edition-2/1")[2] == STUB


def test_helpers_from_other_cells_are_carried_over(lab):
    lab({"1": make_lesson("old")})
    replace_cell("1", 2, "def double(x):\n    return twice(x)")  # its check is deleted
    helper = "@functools.cache\ndef twice(x):\n    return add(x, x)"
    replace_cell(
        "1", 0, f"%time 1\nimport functools\nfrom operator import add\nunused = 1\n{helper}"
    )
    assert "To fix" not in lab({"1": make_lesson("new")})
    setup, _, *answer, _ = read_sources("edition-2/1")
    exec("\n".join([setup, *answer]), names := {})
    assert names["double"](4) == 8 and "unused" not in names and answer[-1] == "check(double)"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (ANSWER.replace("x * ", "old_name * "), "uses `old_name`"),
        (f"from facesr_lite.data import gone, Faces\n{ANSWER}", "imports `facesr_lite.data.gone`"),
        (ANSWER.replace("(4)", "(4"), "has a syntax error"),
    ],
)
def test_an_answer_that_cannot_run_is_carried_with_a_note(lab, answer, message):
    lab({"1": make_lesson("old")})
    replace_cell("1", 2, answer)
    printed = lab({"1": make_lesson("new")})
    note, code = read_sources("edition-2/1")[2:4]
    assert message in printed and message in note and code == answer


def test_answers_that_are_not_carried_over_are_reported(lab):
    lab({"1": make_lesson("old"), "2": make_lesson("old", stub=STUB.replace("double", "dropped"))})
    Path("course/0 copy.ipynb").write_bytes(Path("course/1.ipynb").read_bytes())
    replace_cell("0 copy", 2, ANSWER.replace("4", "9"))
    replace_cell("1", 2, ANSWER)
    replace_cell("2", 2, ANSWER.replace("double", "dropped"))
    printed = lab({"1": make_lesson("new")})
    assert ANSWER in read_sources("edition-2/1")
    assert "Not carried over: dropped from course/2.ipynb" in printed
    assert "Not carried over: double from course/0 copy.ipynb" in printed


def test_a_student_edition_can_be_added_and_stays_one(lab):
    lab({"1": make_lesson("old")})
    for options in (["--student"], ["--student"], []):
        assert "Open course/edition-2/1.ipynb" in lab({"1": make_lesson("old")}, *options)
    lab({"1": make_lesson("new")})
    assert "Solution" not in read_sources("edition-2/1") + read_sources("edition-3/1")


@pytest.mark.parametrize("deleted", ["*.ipynb", "[!.]*"])
def test_a_student_directory_gains_no_solutions_after_its_lessons_are_deleted(lab, deleted):
    lab({"1": make_lesson("old")}, "--student")
    for path in Path("course").glob(deleted):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    lab({"1": make_lesson("old")})
    assert read_sources("1") == [cell.source for cell in make_lesson("old").cells[:-1]]


def test_an_unmarked_student_directory_with_only_its_glossary_gains_no_solutions(lab):
    release = {"1": make_lesson("old"), "glossary": new_notebook(cells=[new_markdown_cell("PSF")])}
    lab(release, "--student")
    shutil.rmtree("course/support")  # as version 0.2.0 left it
    for name in (editions.STUDENT_MARKER, "1.ipynb"):
        Path("course", name).unlink()
    lab(release)
    assert "Solution" not in read_sources("1")


def test_a_full_directory_gets_its_solutions_again_after_its_lessons_are_deleted(lab):
    release = {"1": make_lesson("old"), "glossary": new_notebook(cells=[new_markdown_cell("PSF")])}
    lab(release)
    Path("course/1.ipynb").unlink()
    lab(release)
    assert "Solution" in read_sources("1")


def test_edited_support_is_kept_and_deleted_support_is_restored(lab):
    figures = Path("course/support/figures.py")
    lab({"1": make_lesson("old")})
    figures.write_text("SIZE = 99")
    assert "Open course/1.ipynb" in lab({"1": make_lesson("old")})
    assert figures.read_text() == "SIZE = 99"
    figures.unlink()
    lab({"1": make_lesson("old")})
    assert figures.read_text() == "SIZE = 1"


def test_new_support_makes_a_new_edition(lab):
    lab({"1": make_lesson("old")})
    replace_cell("1", 2, ANSWER)
    assert "Open course/edition-2/1.ipynb" in lab({"1": make_lesson("old")}, support="SIZE = 2")
    assert Path("course/edition-2/support/figures.py").read_text() == "SIZE = 2"
    assert ANSWER in read_sources("edition-2/1")


def solve_exercises(notebook):
    """Replace each stub in `notebook` with its solution, and yield the new source."""
    for stub, solution in zip(notebook.cells, notebook.cells[1:], strict=False):
        if "solution" in solution.metadata.get("tags", []):
            code = solution.source.split("```python\n")[1].split("```")[0]
            stub.source = f"{code}\n\n{stub.source.splitlines()[-1]}"
            yield stub.source


@pytest.mark.parametrize("attempted", [False, True])
@pytest.mark.parametrize(("commit", "exercise_count"), [("64389b8", 29), ("f1d1d68", 37)])
def test_answers_from_each_release_are_carried_over(
    export_release, tmp_path, capsys, commit, exercise_count, attempted
):
    if commit == "64389b8":  # version 0.1.0 copied the notebooks without a stamp
        shutil.copytree(export_release(commit) / "notebooks", tmp_path, dirs_exist_ok=True)
    else:
        command = [sys.executable, "-m", "facesr_lite", "lab", tmp_path, "--no-open"]
        subprocess.run(command, cwd=export_release(commit), check=True, capture_output=True)
    answers = []
    for path in tmp_path.glob("*.ipynb"):
        old = nbformat.read(path, 4)
        old.cells[0].source += "\n\nMy note."
        answers += solve_exercises(old) if attempted else []
        nbformat.write(old, path)
    before = read_files(tmp_path)
    assert main(["lab", str(tmp_path), "--no-open"]) == 0
    assert before.items() <= read_files(tmp_path).items()
    printed = capsys.readouterr().out
    assert "Not carried" not in printed and "To fix" not in printed
    new = {path.name: nbformat.read(path, 4) for path in tmp_path.glob("edition-2/*.ipynb")}
    cells = [cell.source for notebook in new.values() for cell in notebook.cells]
    assert set(answers) <= set(cells) and len(answers) == exercise_count * attempted
    assert (tmp_path / "edition-2" / "support" / "lesson_01" / "figures.py").exists()
    for name, current in editions.read_lessons(solutions=True).items():
        assert list_exercises(new[name]) == list_exercises(current)
        assert attempted or new[name] == current
