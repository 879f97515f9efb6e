"""The contents of the hand-outs, the contest's secret, and the results that students derive."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import nbformat
import numpy as np
import pytest
from PIL import Image
from scipy import stats

from instructor.course import ASSIGNMENTS, Course
from instructor.secret import update_secret

REGION = r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)END \1"


def collect_long_lines(texts):
    return {line.strip() for text in texts for line in text.splitlines() if len(line.strip()) > 25}


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_a_handout_holds_no_answer_hidden_test_or_rubric(name, release_directory, read_source):
    files = sorted((release_directory / name).iterdir())
    assert {file.name for file in files} == {f"{name}.ipynb", "support.py"}
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    assert not re.search("answer_key|BEGIN |Rubric|FACESR_SECRET|model answer", text)

    cells = read_source(name).cells
    written_answers = [
        c for c in cells if c.cell_type == "markdown" and c.metadata.nbgrader.solution
    ]
    hidden = [text for cell in cells for _, text in re.findall(REGION, cell.source, re.S)]
    public = [re.sub(REGION, "", c.source, flags=re.S) for c in cells if c not in written_answers]
    secrets = collect_long_lines(
        [*hidden, *(cell.source for cell in written_answers)]
    ) - collect_long_lines(public)
    handout = nbformat.read(release_directory / name / f"{name}.ipynb", 4).cells
    assert len(secrets) > 100
    assert secrets & collect_long_lines(cell.source for cell in handout) == set()
    assert not any(cell.get("outputs") for cell in handout)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_the_marks_add_up_as_the_handout_says(name, read_source):
    cells = read_source(name).cells
    assert sum(cell.metadata.nbgrader.get("points", 0) for cell in cells) == 100
    assert sum(map(int, re.findall(r"\| (\d+) \|$", cells[0].source, re.M))) == 100
    remaining_marks = 0
    for cell in cells:
        if heading_marks := re.findall(r"^#+ .*\((\d+) marks\)", cell.source, re.M):
            assert remaining_marks == 0, cell.id
            remaining_marks = int(heading_marks[-1]) if cell.id != "tracker-read-question" else 0
        remaining_marks -= cell.metadata.nbgrader.get("points", 0)
        if cell.id.endswith("-tests"):
            worth = sum(map(int, re.findall(r"worth\((\d+)\)", cell.source)))
            assert worth == cell.metadata.nbgrader.points
            assert f"out_of={worth})" in cell.source
    assert remaining_marks == 0


def test_no_other_file_in_the_course_reaches_a_handout(tmp_path):
    course = Course(tmp_path / "marks [2027]")
    release = course.generate_handout("patches").parent
    source = course.root / "source" / "patches"
    for name in "patches.ipynb.bak", "patches.html", "copy.ipynb", ".ipynb_checkpoints/a.ipynb":
        (source / name).parent.mkdir(exist_ok=True)
        shutil.copy(source / "patches.ipynb", source / name)
    shutil.copy(source / "patches.ipynb", release / "solved.ipynb")
    course.generate_handout("patches")
    assert sorted(path.name for path in release.iterdir()) == ["patches.ipynb", "support.py"]


@pytest.mark.parametrize("release", [None, "f1d1d68"], ids=["current", "0.2.0"])
def test_support_runs_and_blocks_the_packages_methods_and_other_faces(
    release_directory, tmp_path, release
):
    shutil.copy(release_directory / "contest" / "support.py", tmp_path)
    if release:  # students keep the support.py that they were given
        command = ["git", "show", f"{release}:instructor/assignments/support.py"]
        (tmp_path / "support.py").write_bytes(
            subprocess.check_output(command, cwd=Path(__file__).parent)
        )
    attempts = """
import inspect, pathlib, runpy, support, numpy as np, facesr_lite as fsr
train, validation = support.begin()
assert support.begin()[0].images is not train.images
assert not set(train.people) & set(validation.people)
assert not {"s1", "s6", "s36"} & {*train.people, *validation.people}
package = pathlib.Path(fsr.__file__).parent
for attempt in [
    "fsr.upscaler('patch')", "fsr.track", "fsr.PartModel", "fsr.playground()",
    "from facesr_lite.still.weights import solve_sum_to_one_weights",
    "from facesr_lite.video import smc", "import facesr_lite.patches",
    "runpy.run_path(str(package / 'pca.py'))", "fsr.load_faces('orl')",
    *(f"np.load({str(file)!r})" for file in package.rglob("*.npz")),
    *(f"fsr.{name}" for name in ["pretrained", "load_model"] if name in fsr.__all__),
]:
    try:
        exec(attempt)
    except PermissionError:
        continue
    raise SystemExit(f"allowed: {attempt}")
low = fsr.Camera(4, jpeg=50).capture(train.images[0])
assert fsr.ssim(fsr.Camera(4).enlarge(low), train.images[0]) > 0.5
assert "def capture" in inspect.getsource(fsr.Camera)
"""
    subprocess.run([sys.executable, "-Bc", attempts], cwd=tmp_path, check=True)


def test_the_secret_is_random_and_then_stored(tmp_path, orl):
    def update_and_read(file, **options):
        update_secret(tmp_path / file, **{"seed": None, "source": None} | options)
        return dict(np.load(tmp_path / file))

    first = update_and_read("a.npz")
    assert first["seed"] == update_and_read("a.npz")["seed"] != update_and_read("b.npz")["seed"]
    assert update_and_read("a.npz", seed=0)["seed"] == update_and_read("a.npz")["seed"] == "0"
    assert np.array_equal(first["faces"], orl.split(fold=0)[1].images)


def test_a_teachers_faces_are_resized_and_stored(tmp_path, orl):
    def save_faces(faces):
        rows = ["file," + ",".join(f"{part}_{axis}" for part in parts for axis in "xy")]
        for index, (image, points) in enumerate(zip(faces.images, faces.landmarks, strict=True)):
            Image.fromarray(np.uint8(255 * image)).resize((138, 168)).save(
                directory / f"{index}.png"
            )
            rows.append(f"{index}.png," + ",".join(map(str, 1.5 * points.ravel())))
        (directory / "landmarks.csv").write_text("\n".join(rows))

    parts = "left_eye", "right_eye", "nose", "mouth"
    (directory := tmp_path / "faces").mkdir()
    save_faces(orl.one_each()[:5])
    with pytest.raises(ValueError, match="has 5 faces.*expected at least 32"):
        update_secret(tmp_path / "secret.npz", seed=5, source=str(directory))
    save_faces(orl.one_each()[:32])
    update_secret(tmp_path / "secret.npz", seed=5, source=str(directory))
    assert str(directory) in update_secret(tmp_path / "secret.npz", seed=6, source=None)
    assert np.load(tmp_path / "secret.npz")["faces"].shape == (32, 112, 92)


@pytest.fixture
def load_steps(read_source):
    """An assignment's model answers, without the first cell, which would block the package."""

    def load_steps(name):
        namespace = {"np": np, "NamedTuple": NamedTuple}
        for cell in read_source(name).cells:
            if "step" in cell.metadata.get("tags", []) or cell.id == "tracker-records":
                exec(cell.source, namespace)
        return namespace

    return load_steps


def test_the_weights_solve_the_constrained_problem_and_condition_a_gaussian(load_steps):
    rng = np.random.default_rng(0)
    K, s = 14, 0.3
    t, low, high = rng.normal(size=9), rng.normal(size=(K, 9)), rng.normal(size=(K, 5))
    c = load_steps("patches")["weights"](t[None], low[None], s)[0]
    lagrange = np.linalg.solve((low - t) @ (low - t).T + K * s**2 * np.eye(K), np.ones(K))
    assert c == pytest.approx(lagrange / lagrange.sum())
    C = np.cov(low.T, high.T, bias=True)
    innovation = np.linalg.solve(C[:9, :9] + s**2 * np.eye(9), t - low.mean(axis=0))
    assert c @ high == pytest.approx(high.mean(axis=0) + C[9:, :9] @ innovation)


def test_the_kalman_steps_agree_with_scipy_and_with_the_information_form(load_steps):
    model = load_steps("tracker")
    part, means, P, z = model["one_part"]()
    S = part.H @ P @ part.H.T + part.R * np.eye(7)
    density = stats.multivariate_normal(part.mean, S).logpdf(z - means @ part.H.T)
    assert model["score"](part, means, P, z)[1] == pytest.approx(density)
    after = np.linalg.inv(np.linalg.inv(P) + part.H.T @ part.H / part.R)
    centres = (means @ np.linalg.inv(P) + (z - part.mean) @ part.H / part.R) @ after
    for actual, expected in zip(model["update"](part, means, P, z), (centres, after), strict=True):
        assert actual == pytest.approx(expected)


def test_the_numbers_in_the_derivations_match_a_simulation():
    x, noise = np.random.default_rng(0).standard_normal((2, 400_000))
    w = np.exp(-(x**2) / 2)
    assert (w.mean() ** 2 / np.mean(w**2)) ** 40 == pytest.approx(0.003, abs=3e-4)
    table = [
        [np.mean((g * (b * x + noise / 10) - x) ** 2) for g in (3, 0.9 / 0.82, 1, 0.6 / 0.46)]
        for b in (0.3, 0.9)
    ]
    assert table[0][:3] == pytest.approx([0.10, 0.46, 0.50], rel=0.02)
    assert table[1][:3] == pytest.approx([2.98, 0.012, 0.02], rel=0.03)
    assert np.mean(table, axis=0)[3] == pytest.approx(0.22, abs=0.005)
