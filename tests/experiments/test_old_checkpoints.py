"""Checkpoints and saved models that earlier releases wrote."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import facesr_lite as fsr

ROOT = Path(__file__).parents[2]
SWEEP_SCRIPT = """
import facesr_lite as fsr
from facesr_lite.experiments import sweep

class Scaled:
    checkpoint_version = 1
    @classmethod
    def get_gain(cls):
        return GAIN
    def fit(self, train, camera):
        self.camera = camera
    def upscale(self, low):
        return self.get_gain() * self.camera.enlarge(low)

faces = fsr.load_faces("orl")[::40]
for path in ("rows.jsonl", None):
    print(sweep(["bicubic", Scaled], {"noise": [0, 0.1]}, faces, checkpoint=path).psnr.tolist())
"""
SAVE_SCRIPT = """
from itertools import islice
import numpy as np
import facesr_lite as fsr

train, camera = fsr.load_faces("orl")[:20], fsr.Camera(3)
for name in ("network", "blind", "flow"):
    model = fsr.upscaler(name, width=8, blocks=1, steps=4)
    list(islice(model.training(train, camera), 2))
    model.save(name)
    np.save(f"{name}.npy", model.upscale(camera.capture(train.images[0])))
"""


def run_script(script, import_directory, working_directory):
    environment = os.environ | {"PYTHONPATH": str(import_directory)}
    command = [sys.executable, "-c", script]
    output = subprocess.check_output(command, cwd=working_directory, env=environment, text=True)
    return output.splitlines()


@pytest.mark.parametrize("commit", ["64389b8", "f1d1d68"])
def test_a_released_checkpoint_keeps_its_rows_and_gives_the_current_table(
    tmp_path, export_release, commit
):
    release = export_release(commit)
    old_scores, _ = run_script(SWEEP_SCRIPT.replace("GAIN", "1.0"), release, tmp_path)
    old_text = (tmp_path / "rows.jsonl").read_text()
    actual, expected = run_script(SWEEP_SCRIPT.replace("GAIN", "0.5"), ROOT, tmp_path)
    assert actual == expected != old_scores
    assert old_text and (tmp_path / "rows.jsonl").read_text().startswith(old_text)


def test_another_process_reuses_rows_until_the_package_is_edited(tmp_path):
    package = shutil.copytree(ROOT / "facesr_lite", tmp_path / "copy" / "facesr_lite")
    script = SWEEP_SCRIPT.replace("GAIN", "1.0")
    before, _ = run_script(script, package.parent, tmp_path)
    text = (tmp_path / "rows.jsonl").read_text()
    assert run_script(script, package.parent, tmp_path) == [before, before]
    assert (tmp_path / "rows.jsonl").read_text() == text
    with (package / "metrics.py").open("a") as file:
        file.write("\ndef psnr(estimate, truth, mask=None):\n    return 1.0\n")
    actual, expected = run_script(script, package.parent, tmp_path)
    assert actual == expected != before


def test_released_models_load_and_resume_only_on_their_faces(tmp_path, export_release, orl):
    run_script(SAVE_SCRIPT, export_release("f1d1d68"), tmp_path)
    for name in ("network", "blind", "flow"):
        model = fsr.load_model(tmp_path / name)
        actual = model.upscale(model.camera.capture(orl.images[0]))
        np.testing.assert_allclose(actual, np.load(tmp_path / f"{name}.npy"), atol=1e-5)
        with pytest.raises(ValueError, match="same faces"):
            model.resume(orl[20:40])
        assert model.resume(orl[:20]).progress.step == 4
