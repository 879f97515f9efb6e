"""Lesson 10's saved samples, and its optional training run."""

import nbformat
import numpy as np
import pytest
from PIL import Image

import facesr_lite as fsr
from facesr_lite.files import hash_package_source
from facesr_lite.still import Flow
from facesr_lite.still.networks import training
from notebooks.support.lesson_10 import checkpoints
from notebooks.support.lesson_10.saving import save_sample
from tools.lessons import ROOT, get_code_cells, run_cell

CAMERA = fsr.Camera(8)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACESR_CACHE", str(tmp_path / "cache"))


def make_flow():
    return Flow(width=4, blocks=1, steps=6)


@pytest.mark.parametrize("shape", [(112, 92), (8, 8), (244, 200)])
def test_a_saved_sample_is_labelled_as_invented(tmp_path, shape):
    save_sample(np.full(shape, 0.4), tmp_path / "face.png")
    with Image.open(tmp_path / "face.png") as file:
        assert file.text["Description"].startswith("Invented detail")
        levels = np.asarray(file)
    assert (levels[: len(levels) // 2] == 102).all()
    text_columns = np.flatnonzero((levels > 200).any(axis=0))
    assert 0 < text_columns[0] < levels.shape[1] / 4 < text_columns[-1] < levels.shape[1] - 1


def test_save_sample_rejects_other_formats_and_stacks(tmp_path):
    with pytest.raises(ValueError, match="PNG"):
        save_sample(np.zeros((8, 8)), tmp_path / "face.jpg")
    with pytest.raises(ValueError, match="not a stack"):
        save_sample(np.zeros((2, 8, 8)), tmp_path / "face.png")
    assert not list(tmp_path.iterdir())


def test_an_interrupted_run_resumes_and_a_finished_one_loads(orl, monkeypatch, capsys):
    update = training.apply_update

    def update_until_step_4(state, *others):
        if state.step == 4:
            raise KeyboardInterrupt
        return update(state, *others)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(training, "apply_update", update_until_step_4)
        checkpoints.fit_with_checkpoint(make_flow(), orl[:4], CAMERA)
    finished = checkpoints.fit_with_checkpoint(make_flow(), orl[:4], CAMERA)
    assert "from step 4 of 6" in capsys.readouterr().out
    reloaded = checkpoints.fit_with_checkpoint(make_flow(), orl[:4], CAMERA)
    assert capsys.readouterr().out == ""
    low = CAMERA.capture(orl.images[20])
    assert reloaded.progress.step == 6 and np.array_equal(
        reloaded.upscale(low), finished.upscale(low)
    )


def test_a_truncated_checkpoint_or_changed_option_retrains(orl, capsys):
    checkpoints.fit_with_checkpoint(make_flow(), orl[:4], CAMERA)
    path = checkpoints.get_checkpoint_path(make_flow(), orl[:4], CAMERA)
    path.write_bytes(path.read_bytes()[:500])
    checkpoints.fit_with_checkpoint(make_flow(), orl[:4], CAMERA)
    checkpoints.fit_with_checkpoint(make_flow(), orl[1:5], CAMERA)
    checkpoints.fit_with_checkpoint(make_flow(), orl[:4], fsr.Camera(4))
    checkpoints.fit_with_checkpoint(Flow(width=6, blocks=1, steps=6), orl[:4], CAMERA)
    assert capsys.readouterr().out.count("from step 1 of") == 5


def test_edited_network_code_changes_the_checkpoint_path(orl, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "hash_package_source", lambda: hash_package_source(tmp_path))
    paths = set()
    for text in ("before", "after"):
        (tmp_path / "flow.py").write_text(text, encoding="utf-8")
        paths.add(checkpoints.get_checkpoint_path(make_flow(), orl[:4], CAMERA))
    assert len(paths) == 2


@pytest.mark.slow
def test_the_london_cell_runs(shared, monkeypatch):
    cells = get_code_cells(nbformat.read(ROOT / "notebooks" / "10_many_possible_faces.ipynb", 4))
    (cell,) = (cell for cell in cells if cell.source.startswith("TRAIN_ON_LONDON = False"))
    cell.source = cell.source.replace("False", "True")
    monkeypatch.setattr(Flow, "_max_default_steps", 3)
    namespace = {}
    for setup_cell in cells[:2]:
        run_cell(setup_cell, namespace)
    sheets = []
    text = run_cell(cell, namespace | {"display": sheets.append}).text
    assert "dB over bicubic" in text
    assert sheets[0].rows[0][0].title.endswith("25 × 31 pixels")
