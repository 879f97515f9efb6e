"""The playground without a browser: its state, its code, its files and its widget."""

import sys
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
import pytest

import facesr_lite as fsr
from facesr_lite.classroom.playground import step_cache
from facesr_lite.classroom.playground.options import list_values_around
from facesr_lite.classroom.playground.step_cache import StepDeferredError
from facesr_lite.experiments import clip_sweeps
from facesr_lite.still import Patch, Residual
from tools.public_api import list_public_names

MARKUP_LABEL = '=1+1<img src="x"> $\\frac'


class Brighter:
    fit_count = 0
    interrupt = False

    def __init__(self, gain=0.02, edge: Literal["keep", "black"] = "keep", flip=False, note=None):
        self.gain, self.edge, self.flip, self.note = gain, edge, flip, note

    def fit(self, train, camera):
        Brighter.fit_count += 1
        if Brighter.interrupt:
            raise KeyboardInterrupt
        self.camera = camera
        return self

    def upscale(self, low):
        high = self.camera.enlarge(low) + self.gain
        if self.edge == "black":
            high[..., 0] = 0
        return high[..., ::-1] if self.flip else high


def add_drift(frames, start, parts, camera, rng, *, speed=0.1):
    return np.array([start + speed * t * rng.random() for t, _ in enumerate(frames)])


@pytest.fixture(autouse=True)
def notebook(monkeypatch, orl):
    """The variables of the user's notebook. No step counts as slow because the machine is."""
    monkeypatch.setattr(step_cache, "MAX_IMMEDIATE_SECONDS", 1e6)
    variables = {"Brighter": Brighter, "add_drift": add_drift, "own_faces": orl[:100:2]}
    for name, value in variables.items():
        monkeypatch.setattr(sys.modules["__main__"], name, value, raising=False)
    return variables


@pytest.fixture
def playground(notebook):
    return partial(fsr.playground, data=notebook["own_faces"])


def set_controls(play, **values):
    for name, value in values.items():
        play.set(name, value)


def run_code(play, notebook):
    """Run "Copy as code", and see that it uses public names and draws what is on the screen."""
    assert play.error is None
    for line in play.model.generate_code().splitlines():
        if line.startswith("from facesr_lite"):
            _, module, _, *names = line.replace(",", "").split()
            assert {f"{module}.{name}" for name in names} <= set(list_public_names())
    variables = dict(notebook)
    exec(play.model.generate_code(), variables)
    assert variables["screen"].png(compression=1) == bytes(play.picture.value)
    return variables


def assert_same_sweep(play, variables, score):
    rows = play.model.sweep.rows
    scores_a, scores_b = (rows[rows["method"].str[0] == side][score] for side in "AB")
    assert scores_a.nunique() > len(variables["table_b"])
    np.testing.assert_allclose(scores_a, variables["table_a"][score], atol=1e-4)
    np.testing.assert_allclose(
        scores_b, np.resize(variables["table_b"][score], len(scores_b)), atol=1e-4
    )


def test_the_code_draws_the_screen_after_every_control_has_moved(notebook):
    play = fsr.playground()
    run_code(play, notebook)
    moves = {"training_size": 20, "face": 11, "aligned": True, "fold": 2, "seed": 3, "factor": 3}
    moves |= {
        "blur": 0.75,
        "noise": 5 / 255,
        "jpeg": 60,
        "test_blur": "box",
        "test_noise": 10 / 255,
    }
    moves |= {"test_jpeg": None, "shift": 2, "B": "eigenface", "B/eigenface/components": 5}
    moves |= {
        "A/patch/radius": 1,
        "large": "errors",
        "magnify": 8,
        "centre_x": 1.0,
        "centre_y": 0.0,
    }
    for key, value in moves.items():
        before = play.picture.value
        play.set(key, value)
        assert play.picture.value != before, key
    run_code(play, notebook)


@pytest.mark.parametrize("method", [Brighter, Brighter(0.04), partial(Brighter, 0.04)])
def test_a_students_options_become_controls(method, playground, notebook):
    play = playground(method, "bicubic")
    names = [key.split("/")[2] for key in play.controls if key.startswith("A/")]
    assert names[-2:] == ["edge", "flip"]
    set_controls(play, **{"A/Brighter/edge": "black", "A/Brighter/flip": True})
    assert not play.model.results["A"].image[:, -1].any()
    run_code(play, notebook)


def test_the_code_rebuilds_objects_that_have_no_name(playground, notebook):
    play = playground(Residual(base=Brighter(0.01), method=1), Patch(radius=1))
    assert "base=Brighter(gain=0.01" in play.model.generate_code()
    run_code(play, notebook)


def test_the_code_says_what_it_cannot_name(orl):
    assert "# Write your Faces in place" in fsr.playground(data=orl[:60]).model.generate_code()


def test_the_code_draws_the_video_screen(playground, notebook):
    play = playground(trackers=add_drift, options={"speed": [0.2, 0.4]})
    set_controls(play, frames=5, face=1, seed=2, training_size=20, crf=28, occlusion=0.4, frame=3)
    set_controls(play, **{"A/add_drift/speed": 0.2, "B/parts/particles": 30, "B/components": 5})
    set_controls(play, **{"A/fusion": "shift-and-add", "large": "zoom"})
    assert isinstance(play.error, StepDeferredError)
    play.run_button.click()
    run_code(play, notebook)
    before = play.picture.value
    play.set("frame", 4)
    assert play.error is None and play.picture.value != before
    play.set("A/add_drift/speed", 0.4)
    play.run_sweep()
    assert_same_sweep(play, run_code(play, notebook), "landmark_error")
    play.set("frames", 2)  # frame 4 is gone
    play.run_button.click()
    assert play.error is None and play.controls["frame"].max == 1


def test_the_fusion_can_be_swept(playground, orl, monkeypatch):
    monkeypatch.setattr(clip_sweeps, "FUSIONS", ("bicubic", "least-squares"))
    play = playground(trackers=["true track", add_drift], data=orl[:100:10])
    set_controls(play, frames=2, **{"A/fusion": "bicubic"})
    play.run_sweep()
    assert "<img" in play.chart.value and not play.sweep_notes.value
    means = play.model.sweep.rows.groupby(["method", "value"]).psnr.mean()["A: true track"]
    assert means["least-squares"] > means["bicubic"]


def test_a_sweep_has_the_scores_of_the_sweep_function(playground, notebook):
    play = playground(Brighter, options={"gain": [0.01, 0.04, 0.06, 0.08, 0.1, 0.2, 0.3]})
    set_controls(play, noise=5 / 255, **{"A/Brighter/gain": 0.01})
    play.run_sweep()
    assert "<img" in play.chart.value and not play.sweep_notes.value
    assert_same_sweep(play, run_code(play, notebook), "psnr")
    fit_count = Brighter.fit_count
    play.set("face", 1)
    play.pane.value = "Sweep"
    assert Brighter.fit_count == fit_count and not play.sweep_notes.value
    play.set("noise", 0.0)
    assert "have changed" in play.sweep_notes.value and "sweep(" not in play.model.generate_code()


def test_the_code_has_no_sweep_that_would_confuse_an_option_with_the_camera(playground):
    class Denoiser(Brighter):
        def __init__(self, noise=0.1):
            super().__init__(noise)

    play = playground(Denoiser, options={"noise": [0.2]})
    play.set("A/Denoiser/noise", 0.2)
    play.run_sweep()
    assert (
        "rename your option noise" in play.model.generate_code()
        and "sweep(" not in play.model.generate_code()
    )


def test_a_sweep_says_why_it_left_a_value_out(playground):
    play = playground("bicubic")
    play.set("training_size", 10)
    play.run_sweep()
    assert play.model.sweep.finished == [10, 20]
    for size in (40, 80, 160):
        assert (
            f"Left out {size}: training_size is {size}; expected at most" in play.sweep_notes.value
        )


def test_a_model_is_refitted_only_when_its_inputs_change(playground):
    play = playground(Brighter)
    fit_count = Brighter.fit_count
    set_controls(
        play, face=2, test_noise=30 / 255, test_jpeg=20, shift=1, seed=1, magnify=2, B="global"
    )
    assert Brighter.fit_count == fit_count
    for noise in (30 / 255, 0.0, 30 / 255):
        play.set("noise", noise)
    assert Brighter.fit_count == fit_count + 1


def test_a_slow_fit_waits_for_run_and_can_be_interrupted(playground, monkeypatch):
    play = playground("bicubic", "patch", Brighter)
    before = play.picture.value
    play.set("A", "Brighter")
    assert "out of date" in play.message.value and "fit Brighter" in play.message.value
    assert play.run_button.layout.display is None and all(
        button.disabled for button in play.result_buttons
    )
    monkeypatch.setattr(Brighter, "interrupt", True)
    play.run_button.click()
    assert "You stopped" in play.message.value and play.picture.value == before
    monkeypatch.setattr(Brighter, "interrupt", False)
    play.set("face", 1)
    assert isinstance(play.error, StepDeferredError)
    play.run_button.click()
    assert not play.message.value and play.picture.value != before
    play.set("noise", 30 / 255)  # the fit was measured as fast
    assert play.error is None
    monkeypatch.setattr(Brighter, "interrupt", True)
    play.run_sweep()
    assert "not complete" in play.sweep_notes.value and play.model.sweep.finished == [0.0]


def test_shipped_weights_are_used_only_where_their_scores_are_valid(notebook, orl):
    play = fsr.playground("network", "blind")
    low = fsr.Camera(4).capture(orl.split(0)[1].images[0])
    assert np.array_equal(play.model.results["A"].image, fsr.pretrained("network").upscale(low))
    assert "A/network/steps" not in play.controls
    run_code(play, notebook)

    def list_pretrained_sides(**selected):
        play.model.selected = selected
        return "".join(
            s for s in "AB" if "pretrained" in play.model.configure_side(play.model.values, s).title
        )

    assert list_pretrained_sides() == list_pretrained_sides(test_noise=10 / 255, shift=1) == "AB"
    assert (
        list_pretrained_sides(noise=10 / 255)
        == list_pretrained_sides(aligned=True)
        == list_pretrained_sides(data="london", fold=2)
        == "B"
    )
    assert (
        list_pretrained_sides(fold=1)
        == list_pretrained_sides(factor=2)
        == list_pretrained_sides(training_size=20)
        == ""
    )
    assert (
        list_pretrained_sides(fold=1, **{"A/network/pretrained": True, "B/blind/pretrained": True})
        == ""
    )


def test_a_sweep_does_not_mix_shipped_weights_with_short_fits(notebook):
    play = fsr.playground("network", "bicubic")
    play.sweep_menu.value = "factor"
    play.run_sweep()
    assert play.model.sweep.finished == [4] and "untick pretrained" in play.sweep_notes.value
    scores = play.model.sweep.rows["psnr"]
    np.testing.assert_allclose(scores[:80], run_code(play, notebook)["table_a"]["psnr"], atol=1e-4)


def test_a_network_without_shipped_weights_gets_a_short_fit(playground, notebook):
    play = playground("bicubic", options={"steps": [2]})
    for name in ("best", "flow", "blind"):
        play.set("B", name)
        assert (
            isinstance(play.error, StepDeferredError)
            and play.model.values[f"B/{name}/steps"] == 300
        )
    play.set("B/blind/steps", 2)
    play.run_button.click()
    run_code(play, notebook)
    assert "steps=2" in play.model.generate_code() and "fitted here" in play.model.generate_code()
    before = play.picture.value
    play.set("B/blind/pretrained", True)
    assert play.picture.value != before and 'Pretrained(name="blind")' in play.model.generate_code()
    play.set("fold", 1)  # the user's faces are ORL's
    assert "fitted on these test people" in play.message.value


def test_an_impossible_combination_says_why(playground):
    play = playground()
    play.set("A/patch/overlap", 3)
    assert "overlap is 3; expected at most 2" in play.message.value
    assert "facesr-stale" in play._dom_classes
    play.set("A/patch/patch_size", 4)
    assert play.error is None and "facesr-stale" not in play._dom_classes


def test_pins_and_files_keep_names_as_text_and_replace_nothing(playground, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "playground-1.csv").write_text("mine")
    play = playground({MARKUP_LABEL: Brighter})
    play.pin_result("A")
    play.set("factor", 8)
    gain = play.model.results["A"].scores["psnr"] - play.model.pins[0].scores["psnr"]
    assert gain < -1 and f"{gain:.2f} dB" in play.status.value
    play.run_sweep()
    assert play.model.sweep.stop_reason == ""
    for pane in ("Pins", "Copy as code"):
        play.pane.value = pane
        assert "1+1&lt;img" in play.text.value and '<img src="x' not in play.text.value
    play.save_files()
    play.save_files()
    assert len(list(tmp_path.iterdir())) == 9
    assert (tmp_path / "playground-1.csv").read_text() == "mine"
    assert (tmp_path / "playground-2.png").read_bytes() == play.sheet.png()
    table = pd.read_csv(tmp_path / "playground-2.csv")
    assert table["method"].tolist() == [f"'{MARKUP_LABEL}", "bicubic", f"'{MARKUP_LABEL}"]
    assert table["factor"].tolist() == [8, 8, 4]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ([len], {}, "expected fit"),
        (["pach"], {}, "patch"),
        ([Brighter], {"options": {"gian": [1]}}, "a name in options is 'gian'"),
        ([Brighter], {"options": {"gain": 1}}, "a list of values"),
        ([], {"data": np.zeros((9, 8, 8))}, "Faces"),
    ],
)
def test_bad_arguments_are_explained(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        fsr.playground(*arguments, **options)


@pytest.mark.parametrize("default", [0, 1, -3, 300, 0.0, 1e-6, -0.123456, True])
def test_a_control_offers_its_default_among_values_of_its_kind(default):
    values = list_values_around(default)
    assert default in values and len(values) > 1
    assert {type(value) for value in values} == {type(default)}


def test_a_pin_is_not_compared_with_another_face(playground):
    play = playground()
    play.pin_result("A")
    play.set("noise", 10 / 255)
    assert " dB" in play.status.value
    play.set("face", 7)
    assert "another face" in play.status.value and " dB" not in play.status.value


def test_video_starts_with_one_difference_and_compares_landmark_errors(playground):
    play = playground(video=True)
    values = play.model.values
    assert values["A"] != values["B"] and values["A/fusion"] == values["B/fusion"]
    play.pin_result("B")
    play.set("B/parts/particles", 10)
    play.run_button.click()
    errors = [
        result.scores["landmark_error"] for result in (play.model.results["B"], *play.model.pins)
    ]
    assert f"landmark error <b>{errors[0] - errors[1]:+.2f} LR pixels" in play.status.value


def test_labels_are_words_and_noise_is_in_grey_levels(playground):
    play = playground()
    for mode in play.models.values():
        labels = {setting.key: setting.value_labels for setting in mode.list_settings()}
        assert not any("None" in texts for texts in labels.values())
        assert labels["noise"][:4] == ["0", "2", "5", "10"]
    play.set("noise", 10 / 255)
    assert '"noise": 10 / 255' in play.model.generate_code()


def test_run_shows_on_every_pane_and_a_stale_chart_is_dimmed(playground):
    play = playground("bicubic", "eigenface", Brighter)
    play.sweep_menu.value = "factor"
    play.run_sweep()
    assert "facesr-stale-chart" not in play.chart._dom_classes
    play.set("A", "Brighter")  # its first fit waits for Run
    assert "facesr-stale-chart" in play.chart._dom_classes
    for pane in play.pane.options:
        play.pane.value = pane
        assert play.notice.layout.display is None and play.run_button.layout.display is None


def test_reset_restores_every_control_and_the_picture(playground):
    play = playground()
    defaults, picture = play.model.values, bytes(play.picture.value)
    set_controls(play, B="eigenface", noise=15 / 255, face=3)
    play.reset_settings()
    assert play.model.values == defaults and bytes(play.picture.value) == picture
    assert play.controls["noise"].value == play.controls["face"].value == 0


@pytest.mark.slow
def test_the_notebooks_suggestions_work_in_their_order():
    play = fsr.playground()

    def run_suggestion(swept_key, **values):
        play.reset_settings()
        set_controls(play, **values)
        play.sweep_menu.value = swept_key
        play.run_sweep()
        assert play.model.sweep.finished and not play.model.sweep.stop_reason
        scores = play.model.sweep.rows.groupby(["method", "value"], sort=False)
        return scores[play.model.sweep.score].mean().unstack("method", sort=False).to_numpy().T

    patch, eigenface = run_suggestion("B/eigenface/components", B="eigenface")
    assert (patch > eigenface).all()
    play.reset_settings()
    play.set("test_noise", 15 / 255)
    play.pin_result("A")
    play.set("noise", 15 / 255)
    assert play.model.results["A"].scores["psnr"] > play.model.pins[0].scores["psnr"]
    patch, bicubic = run_suggestion("A/patch/patch_size")
    assert (patch > bicubic).any() and (patch < bicubic).any()
    network, blind = run_suggestion("test_noise", A="network", B="blind")
    assert network[0] > blind[0] and network[-1] < blind[-1]
    play.mode.value = "Video"
    _, parts_errors = run_suggestion("B/parts/particles")
    assert parts_errors[0] > parts_errors[-1]
