"""The experiments on `fast` and `best` at a toy size, and the stored scores against the code."""

import pytest

import facesr_lite as fsr
from evaluation import learned
from evaluation.storage import read_result
from facesr_lite.experiments.study import Study

PUBLISHED_FEI_RECORD = 34.19  # dB: TLcR-RL in Table III of Jiang et al. (2018)


def read_stored_ablation(dataset):
    return read_result(f"{dataset}/learned-ablation", "step")["PSNR, dB"]


@pytest.fixture
def toy_study(orl, monkeypatch):
    faces = fsr.Faces(orl.images[::8, 32:80, 20:68], people=orl.people[::8])
    monkeypatch.setattr(Study, "faces", lambda self: faces)
    return Study(quick=True)


@pytest.mark.slow
def test_the_ablation_ends_on_the_scores_of_fast_and_best(toy_study):
    scores, ablation, cameras = (
        finding.rows for finding in learned.evaluate_learned_methods(toy_study)
    )
    assert list(ablation.step) == list(read_stored_ablation("orl").index)
    assert list(ablation["PSNR, dB"][-2:]) == pytest.approx(list(scores["PSNR, dB"][::2]))
    assert cameras["best, dB"][0] == pytest.approx(scores["over bicubic, dB"][2], abs=1e-3)
    assert cameras["share kept"].min() < cameras["share kept"][0]


@pytest.mark.parametrize("name", ["orl", "london", "fei"])
def test_the_stored_ablation_is_what_the_code_measures(load, name):
    load(name)
    train, test, camera = learned.load_split(Study(name))
    model = fsr.upscaler("fast", stages=1, shifts=False).fit(train, camera)
    projected, mapped = model.iterate_stages(camera.capture(test.images))
    stored = read_stored_ablation(name)
    for step, high in {"projection": projected, "many linear maps": mapped}.items():
        assert fsr.psnr(high, test.images).mean() == pytest.approx(stored[step], abs=0.06)


@pytest.mark.slow
def test_fast_reproduces_its_headline_score_on_fei(load):
    """The one full fit in the suite: about 80 s."""
    load("fei")
    train, test, camera = learned.load_split(Study("fei"))
    high = fsr.upscaler("fast").fit(train, camera).upscale(camera.capture(test.images))
    score = fsr.psnr(high, test.images).mean()
    assert (len(train), len(test)) == (360, 40)
    assert score == pytest.approx(read_stored_ablation("fei")["cascade (fast)"], abs=0.05)
    assert score > PUBLISHED_FEI_RECORD + 1
