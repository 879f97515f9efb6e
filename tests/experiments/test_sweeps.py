import os

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

import facesr_lite as fsr
from facesr_lite.experiments import first_paper, sweep
from facesr_lite.experiments.cases import Interrupted


class Brighter:
    """A student's method."""

    checkpoint_version = 1
    fit_count = 0

    def __init__(self, gain=1.0):
        self.gain = gain

    def fit(self, train, camera):
        Brighter.fit_count += 1
        if str(self.gain) == os.environ.get("STOP_AT"):
            raise KeyboardInterrupt
        self.camera = camera

    def upscale(self, low):
        return self.gain * self.camera.enlarge(low)


@pytest.fixture
def faces(orl):
    return orl[:100:5]


def test_rows_equal_a_direct_run(faces):
    table = sweep(["bicubic", "patch"], {"noise": [0, 0.05], "radius": [1]}, faces, rng=3)
    (train, test), camera = faces.split(0), fsr.Camera(4, noise=0.05)
    sharp = (
        fsr.upscaler("patch", radius=1)
        .fit(train, camera)
        .upscale(camera.capture(test.images, rng=3))
    )
    assert len(table) == 4 * len(test)
    rows = table.query("method == 'patch' and noise == 0.05")
    assert np.allclose(rows.psnr, fsr.psnr(sharp, test.images), atol=1e-4)


@pytest.mark.parametrize("method", [Brighter, Brighter()])
def test_a_students_class_or_object_takes_options(faces, method):
    scores = sweep([method, "bicubic"], {"gain": [1, 1.3]}, faces).pivot_table(
        "psnr", "gain", "method"
    )
    assert scores.Brighter[1] == pytest.approx(scores.bicubic[1])
    assert scores.Brighter[1.3] < scores.bicubic[1.3] - 3
    assert not hasattr(method, "camera")


def test_the_number_of_workers_changes_nothing(faces):
    one, two = (sweep(["global", "patch"], {"noise": [0.02, 0.1]}, faces, jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_an_interrupted_run_keeps_its_rows_and_resumes(faces, tmp_path, monkeypatch):
    grid, file = {"gain": [1.0, 1.1, 1.2]}, tmp_path / "rows.jsonl"
    expected = sweep([Brighter], grid, faces)
    monkeypatch.setenv("STOP_AT", "1.2")
    with pytest.raises(Interrupted) as stop:
        sweep([Brighter], grid, faces, checkpoint=file)
    pd.testing.assert_frame_equal(stop.value.rows, expected[expected.gain < 1.15])
    file.write_text(file.read_text() + '\n{"case": "cut sho')
    monkeypatch.delenv("STOP_AT")
    fit_count = Brighter.fit_count
    pd.testing.assert_frame_equal(sweep([Brighter], grid, faces, checkpoint=file), expected)
    assert Brighter.fit_count == fit_count + 1
    sweep([Brighter], grid, faces[1:], checkpoint=file)  # other faces: nothing is reused
    assert Brighter.fit_count == fit_count + 4


def test_a_checkpoint_never_overwrites_another_file(faces, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    with pytest.raises(ValueError, match="other file"):
        sweep("bicubic", data=faces, checkpoint=tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "my notes"


def test_typos_and_leaks_are_refused(faces):
    with pytest.raises(ValueError, match="'radios'"):
        sweep(["patch"], {"radios": [1]}, faces)
    with pytest.raises(ValueError, match="both train and test"):
        sweep(["patch"], data=(faces[1:], faces[:1]))


def test_paired_interval_matches_a_t_test():
    a, b = np.random.default_rng(0).normal(30, 2, (2, 20))
    rows = pd.DataFrame(
        {"method": ["bicubic"] * 20 + ["method"] * 20, "person": [*range(20)] * 2, "psnr": [*a, *b]}
    )
    low, high = ttest_rel(b, a).confidence_interval()
    assert (
        f"({low:+.2f} to {high:+.2f})"
        in first_paper.tabulate_with_published(rows.assign(ssim=1), {}).iloc[1, -1]
    )


def test_only_rows_labelled_leaky_depend_on_the_test_person(orl):
    def estimate_first_face(faces):
        database = fsr.still.residual_database(fsr.upscaler("global"), faces, first_paper.CAMERA)
        return first_paper.estimate_face(faces, "global", database, 0)

    faces, changed = orl[:100:5], orl[:100:5]
    changed.images[1] = changed.images[1, ::-1].copy()  # the test person's other photograph
    before, after = estimate_first_face(faces), estimate_first_face(changed)
    for name in before:
        assert np.array_equal(before[name], after[name]) == ("LEAKY" not in name), name


@pytest.mark.parametrize("rng", [None, np.random.default_rng(0)])
def test_every_method_gets_the_same_noise_whatever_the_rng(orl, rng):
    table = sweep({"a": "bicubic", "b": "bicubic"}, {"noise": [0.1]}, orl[::10], rng=rng, jobs=1)
    scores = table.pivot_table("psnr", "image", "method")
    assert scores.a.equals(scores.b)


def test_an_option_called_method_keeps_the_labels(orl):
    table = sweep([fsr.still.Residual], {"method": [1, 2]}, orl[::20])
    assert set(table.method) == {"Residual"} and set(table.method_option) == {1, 2}


def test_two_objects_of_one_class_get_two_labels(faces):
    means = sweep([Brighter(1.0), Brighter(1.3)], data=faces).groupby("method").psnr.mean()
    assert means["Brighter #1"] > means["Brighter #2"] + 3
