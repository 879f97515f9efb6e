"""The experiments on samples, identity and bias."""

import pandas as pd
import pytest

from evaluation import bias, identity, regions, samples
from facesr_lite import Camera
from facesr_lite.experiments import Study
from facesr_lite.still import Upscaler


def test_the_face_masks_cover_the_landmarks_and_not_the_hair(orl):
    faces = orl[::50]
    for mask, points in zip(regions.make_face_masks(faces), faces.landmarks, strict=True):
        x, y = points.round().astype(int).T
        assert mask[y, x].all() and not mask[:15].any()


@pytest.mark.slow
def test_no_probe_is_enlarged_by_a_model_that_saw_its_person(orl, monkeypatch):
    faces = orl.one_each()[:10]
    camera = Camera(8)
    fit, upscale = Upscaler.fit, Upscaler.upscale
    enlarged = []

    def record_fit(self, train, camera):
        self.training_inputs = camera.capture(train.images)
        return fit(self, train, camera)

    def check_upscale(self, low):
        if len(low) == 2 and type(self).__name__ in ("Bicubic", "Fast", "Flow"):
            assert abs(self.training_inputs[:, None] - low).max(axis=(2, 3)).min() > 0.01
            enlarged.append(self)
        return upscale(self, low)

    monkeypatch.setattr(identity, "METHODS", ["bicubic"])
    monkeypatch.setattr(Upscaler, "fit", record_fit)
    monkeypatch.setattr(Upscaler, "upscale", check_upscale)
    estimates = identity.upscale_by_fold(faces, camera, True, 0)
    assert len(enlarged) == 15
    assert (
        abs(camera.reduce(estimates["flow, sample"] - faces.images)).mean(axis=(1, 2)).max() < 0.002
    )


def test_a_groups_difference_has_welchs_interval():
    values = pd.Series([1.0, 2, 3, 5, 6, 7])
    mean, margin = bias.compute_welch_interval(values, values < 4).iloc[0]
    assert (mean, margin) == pytest.approx((-4, 2.776 * (2 / 3) ** 0.5), abs=1e-3)


def test_the_groups_have_their_published_sizes(shared):
    sizes = {name: len(people) for name, people in bias.read_london_groups().items()}
    assert (sizes["black"], sizes["white"], sizes["female"] + sizes["male"]) == (13, 69, 102)


@pytest.mark.slow
def test_flow_samples_match_the_input_and_differ_from_each_other():
    steps, spread = (finding.table for finding in samples.evaluate_flow(Study(quick=True)))
    assert steps["worst LR mismatch, grey levels"][1:].max() < 0.5
    assert steps["PSNR, dB"].idxmax() == 1
    assert spread["sample to sample, grey levels"][0] > 2
