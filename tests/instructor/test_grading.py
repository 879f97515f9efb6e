"""From a directory of submissions to a table of marks, through nbgrader and real kernels."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell
from nbgrader.apps import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import PyFileConfigLoader

from instructor.__main__ import main
from instructor.course import ASSIGNMENTS, Course

RELEASE = "f1d1d68"  # version 0.2.0
TOTALS = ["automatic", "by hand", "total", "to mark"]
# Typical mistakes. PARTIAL_MARKS has the marks of each step that they affect.
MISTAKES = {
    "patches": {
        "[::step, ::step]": "[::step, ::step].swapaxes(0, 1)",
        "values - brightness": "values - values.mean(axis=1, keepdims=True)",
        "A.mT @ A + K * s**2": "A.mT @ A + s**2",
        "faces.person_numbers % 3, ": "np.arange(len(faces)) % 3, ",
    },
    "tracker": {
        " + n * np.log(2 * np.pi))": ")",
        "distances.min() <=": "distances.mean() <=",
        "cloud.P + drift * np.eye(cloud.P.shape[-1])": "cloud.P + drift",
        "cloud.means[:, indices]": "cloud.means",
    },
    "contest": {
        "len(lows) / 2 * np.sum": "np.sum",
        "penalty * np.eye": "penalty**2 * np.eye",
        "return fit_network(camera, highs)(lows)": "return baseline(lows, highs)",
    },
}
PARTIAL_MARKS = {
    "patches": {"cut": 2, "dictionary": 3, "weights": 5, "build": 6},
    "tracker": {"score": 4, "observe": 7, "predict": 3, "resample": 4},
    "contest": {"costs": 4, "filter": 5, "entry": pytest.approx(13, abs=1)},
}


class CourseDriver:
    """A directory of submissions, and the commands that a teacher runs on it."""

    def __init__(self, parent, assignment):
        self.assignment = assignment
        self.submissions = parent / "handed in [1]"
        self.root = parent / "marks [2027] (*?) %41 #1"
        self.submissions.mkdir()

    def submit(self, name, notebook):
        (self.submissions / name).parent.mkdir(exist_ok=True)
        nbformat.write(notebook, self.submissions / name)

    def run(self, command, *options):
        """Run a command, and return the table of marks."""
        submissions = [str(self.submissions)] if command == "grade" else []
        main([command, self.assignment, *submissions, "--course", str(self.root), *options])
        path = self.root / f"{self.assignment}-marks.csv"
        return pd.read_csv(path, index_col="submission", dtype={"note": str}).fillna({"note": ""})

    def mark_by_hand(self, student_prefix, scores, comment=None):
        """Store marks, and a comment on the same answers, as the Formgrader does."""
        with Course(self.root).open_gradebook() as gradebook:
            ids = [student.id for student in gradebook.students]
            (student,) = (key for key in ids if key.startswith(student_prefix))
            for name, score in scores.items():
                key = f"{self.assignment}-{name}", self.assignment, self.assignment, student
                grade = gradebook.find_grade(*key)
                grade.manual_score, grade.needs_manual_grade = score, False
                gradebook.find_comment(*key).manual_comment = comment
            gradebook.db.commit()


def count_formgrader_submissions(root):
    """Return each assignment's submission count, as the Formgrader's list shows it."""
    config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
    api = NbGraderAPI(CourseDirectory(config=config, root=str(root)), config=config)
    return {
        assignment["name"]: assignment["num_submissions"] for assignment in api.get_assignments()
    }


@pytest.fixture
def make_course(tmp_path):
    return lambda assignment: CourseDriver(tmp_path, assignment)


@pytest.mark.slow
@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_each_step_loses_marks_only_for_its_own_mistakes(name, make_submission, make_course):
    course = make_course(name)
    course.submit("model.ipynb", make_submission(name, experiments=True))
    course.submit("blank.ipynb", make_submission(name, blank="all"))
    course.submit("mistakes.ipynb", make_submission(name, MISTAKES[name]))
    table = course.run("grade", *["--seed", "1"] * (name == "contest"))
    columns = ["automatic", "by hand", "total", "to mark", "note"]
    assert list(table.loc["model.ipynb", columns]) == [65, 0, 65, 4, ""]
    assert list(table.loc["blank.ipynb", columns]) == [0, 0, 0, 0, ""]
    steps = table.loc[:, "note":].iloc[:, 1:].dropna(axis="columns")
    assert list(steps.sum(axis="columns")) == pytest.approx(list(table["automatic"]))
    scores = steps.loc["mistakes.ipynb"]
    assert scores[scores < steps.loc["model.ipynb"]].to_dict() == PARTIAL_MARKS[name]
    (model,) = (course.root / "autograded").glob("model*/*/*.ipynb")
    assert '"output_type": "error"' not in model.read_text(encoding="utf-8")
    if name == "contest":
        scores = table["contest dB"]
        assert scores["model.ipynb"] > scores["mistakes.ipynb"] + 0.15 > 0.5


@pytest.mark.slow
def test_the_packages_methods_earn_nothing(make_submission, make_course):
    course = make_course("contest")
    notebook = make_submission("contest", blank="all")
    early = "import facesr_lite as fsr\nready = fsr.upscaler('back-projection')"
    entry = "def restore(lows, highs):\n    return ready.fit(highs, Camera(4)).upscale(lows)"
    notebook.cells.insert(0, new_code_cell(early))
    next(cell for cell in notebook.cells if cell.id == "contest-entry").source = entry
    course.submit("borrower.ipynb", notebook)
    assert list(course.run("grade")["total"]) == [0]


@pytest.mark.slow
def test_a_crash_or_a_timeout_fails_only_the_affected_cells(make_submission, make_course):
    def inject_fault(code):
        # A warning must cost no marks.
        warning = {"    pixels = cut(": "    np.log(np.zeros(1))\n    pixels = cut("}
        edits = warning | {"    _, K, n =": f"    {code}\n    _, K, n ="}
        return make_submission("patches", edits, blank=["build"])

    course = make_course("patches")
    course.submit("a-crash.ipynb", inject_fault("import os; os._exit(1)"))
    course.submit("b-endless.ipynb", inject_fault("while True: print('x' * 99)"))
    course.submit("c-exit.ipynb", inject_fault("exit()"))
    (course.submissions / "corrupt.ipynb").write_text("{")
    table = course.run("grade", "--timeout", "10")
    assert table["automatic"].fillna(-1).to_dict() == {
        "a-crash.ipynb": 28,
        "b-endless.ipynb": 46,
        "c-exit.ipynb": 46,
        "corrupt.ipynb": -1,
    }
    assert table["note"]["a-crash.ipynb"] == "the kernel died"
    assert table["note"]["b-endless.ipynb"].split("; ") == [
        "the cell 'weights-tests' timed out",
        "the cell 'build-tests' timed out",
    ]
    assert table["note"]["c-exit.ipynb"] == ""
    assert table["to mark"]["a-crash.ipynb"] == 2
    assert max(file.stat().st_size for file in course.root.rglob("*.ipynb")) < 2e6


@pytest.mark.slow
def test_marks_given_by_hand_survive_and_a_changed_answer_is_flagged(make_submission, make_course):
    course = make_course("patches")
    name = {"The model answer": '@SUM(1), "Zoë"\n12'}
    course.submit("=1+1.ipynb", make_submission("patches", name, blank=["build"]))
    assert list(course.run("grade")["name"].items()) == [("'=1+1.ipynb", '\'@SUM(1), "Zoë" 12')]
    assert count_formgrader_submissions(course.root) == {"patches": 1}
    course.mark_by_hand("1", {"derivation": 11.5, "argument": 7})
    assert list(course.run("marks").iloc[0][TOTALS]) == [58, 18.5, 76.5, 0]

    changes = {"1. Roughly.": "1. Yes.", "A.mT @ A + K * s**2": "A.mT @ A + s**2"}
    course.submit("=1+1.ipynb", make_submission("patches", changes, blank=["build"]))
    assert list(course.run("grade").iloc[0][TOTALS]) == [51, 18.5, 69.5, 1]


@pytest.mark.slow
def test_notes_name_input_and_edited_locked_cells(make_submission, make_course):
    course = make_course("patches")
    edits = {
        "def cut(": "size = input()\ndef cut(",
        "    _, K, n =": "    input()\n    _, K, n =",
        "import numpy as np": "import numpy as np, math",
    }
    course.submit("ada.ipynb", make_submission("patches", edits, blank=["build"]))
    row = course.run("grade").iloc[0]
    assert list(row[["cut", "paste", "weights"]]) == [0, 8, 0]
    assert row["note"].split("; ") == [
        "edits to the locked cell 'setup' were discarded",
        "the cell 'cut' called input(), which fails during grading",
        "the cell 'weights-tests' called input(), which fails during grading",
    ]


@pytest.mark.slow
def test_every_plot_is_stored_whatever_the_backend(handout, make_course, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "agg")  # the teacher's own setting
    preambles = [
        "pass",
        "%matplotlib notebook",
        "%matplotlib widget",
        "%matplotlib qt",
        "import matplotlib; matplotlib.use('Agg')",
        "plt.switch_backend('pdf')",
        "for _ in range(200): print(flush=True)",
    ]
    handout.cells += [new_code_cell(f"{line}\nplt.plot([1, 2])\nplt.show()") for line in preambles]
    course = make_course("patches")
    course.submit("ada.ipynb", handout)
    course.run("grade")
    (path,) = (course.root / "autograded").glob("*/*/*.ipynb")
    cells = nbformat.read(path, 4).cells[-len(preambles) :]
    plot_counts = [sum("image/png" in out.get("data", {}) for out in c.outputs) for c in cells]
    assert plot_counts == [1] * len(preambles)


@pytest.mark.slow
def test_feedback_has_marks_and_comments_as_text_and_no_test(make_submission, make_course):
    course = make_course("patches")
    edits = {"The model answer": "<script>Zoë", "    _, K, n =": "    print('LEAK')\n    _, K, n ="}
    notebook = make_submission("patches", edits, blank=["build"])
    course.submit("<b>.ipynb", notebook)
    course.run("grade")
    course.mark_by_hand("b", {"derivation": 11.5}, comment="Is a < b?")
    course.run("feedback")
    (path,) = (course.root / "patches-feedback").iterdir()
    page = BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")
    summary, marks, comments = (
        {row.th.text: row.td.text for row in table("tr")} for table in page("table")
    )
    assert summary == {"submission": "<b>.ipynb", "name": "<script>Zoë", "total": "69.5"}
    assert len(marks) == 12 and marks["derivation"] == "11.5 of 15"
    assert [marks[step] for step in ("cut", "build", "argument")] == [
        "6 of 6",
        "0 of 7",
        "not marked yet",
    ]
    assert comments == {"derivation": "Is a < b?"}
    assert "LEAK" not in str(page) and "worth" not in str(page)


def test_grading_late_work_keeps_the_earlier_rows(make_course):
    course = make_course("patches")
    (course.submissions / "ada.pdf").touch()
    (course.submissions / "bob.pdf").touch()
    course.run("grade")
    (course.submissions / "ada.pdf").rename(course.submissions / "eve.pdf")
    assert course.run("grade")["note"].to_dict() == {
        "ada.pdf": "ada.pdf is not a notebook; kept from an earlier run of `grade`",
        "bob.pdf": "bob.pdf is not a notebook",
        "eve.pdf": "eve.pdf is not a notebook",
    }


@pytest.mark.slow
def test_a_course_from_the_last_release_keeps_its_marks(make_submission, make_course, tmp_path):
    command = ["git", "archive", "--format=zip", "-o", tmp_path / "release.zip", RELEASE]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True)
    shutil.unpack_archive(tmp_path / "release.zip", tmp_path / "release")
    course = make_course("patches")
    course.root = tmp_path / "marks"
    notebook = make_submission("patches", blank=["build"])
    course.submit("Ada L_17_assignsubmission_file_/patches.ipynb", notebook)
    (course.submissions / "eve.pdf").touch()
    with zipfile.ZipFile(course.submissions / "all.zip", "w") as archive:
        archive.writestr("bob_101_9001_patches.ipynb", nbformat.writes(notebook))
        archive.writestr("cy_102_9002_patches.ipynb", nbformat.writes(notebook))
        archive.writestr("di_103_9003_patches.pdf", "%PDF")
    subprocess.run(
        [sys.executable, "-m", "instructor", "grade", "patches", course.submissions]
        + ["--course", course.root],
        cwd=tmp_path / "release",
        env=os.environ | {"PYTHONPATH": str(tmp_path / "release")},
        check=True,
    )
    course.mark_by_hand("Ada", {"derivation": 11.5, "argument": 7})
    course.mark_by_hand("all-zip-bob", {"derivation": 3})

    released = pd.read_csv(course.root / "patches-marks.csv", index_col="submission")
    table = course.run("marks")
    assert list(table.index) == list(released.index)
    assert list(table["total"].fillna(-1)) == [76.5, 61, 58, -1]
    config = (course.root / "nbgrader_config.py").read_text(encoding="utf-8")
    config = config.replace(str(tmp_path / "release"), str(Path(__file__).parents[2]))
    (course.root / "nbgrader_config.py").write_text(config, encoding="utf-8")
    assert count_formgrader_submissions(course.root) == {"patches": 3}

    table = course.run("grade")[TOTALS].fillna(-1)
    assert dict(zip(table.index, table.to_numpy().tolist(), strict=True)) == {
        "Ada L_17": [58, 18.5, 76.5, 0],
        "bob_101": [58, 3, 61, 1],
        "cy_102": [58, 0, 58, 2],
        "di_103": [-1] * 4,
        "eve.pdf": [-1] * 4,
    }
    shutil.rmtree(course.submissions)
    course.submissions.mkdir()
    course.submit("bob_101_9004_patches-1.ipynb", notebook)  # a later upload
    assert list(course.run("grade").loc["bob_101", TOTALS]) == [58, 3, 61, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["marks", "patches"], "run `grade` first"),
        (["grade", "patches", "missing"], "No such file"),
        (["feedback", "patches"], "run `grade` first"),
        (["grade", "patches", "."], "expected a directory outside"),
        (["grade", "patches", "empty"], "is empty"),
        (["grade", "patches", "empty", "--seed", "1"], "for the contest only"),
        (
            ["grade", "patches", "empty", "--timeout", "0"],
            "--timeout is 0; expected at least 1 second",
        ),
        (["grade", "contest", "empty", "--seed", "-1"], "0 or more"),
        (["grade", "contest", "empty", "--faces", "missing"], "missing"),
    ],
)
def test_an_invalid_command_exits_with_its_cause(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(SystemExit, match=message):
        main(arguments)
