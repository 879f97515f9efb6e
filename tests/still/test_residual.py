from dataclasses import replace

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.still import Eigenface, Global, Patch, Residual, residual_database

CAMERA = fsr.Camera(4)


class MeanFace:
    """A student's method: nothing but fit and upscale."""

    def fit(self, train, camera):
        self.mean = train.images.mean(axis=0)
        return self

    def upscale(self, low):
        return np.broadcast_to(self.mean, (*low.shape[:-2], *self.mean.shape))


@pytest.mark.parametrize("method", [Global(), Eigenface(components=5), Patch(), MeanFace()])
def test_database_rows_equal_a_refit_without_that_person(orl, method):
    train = orl[:60:2]
    own = train.people == "s3"
    database = residual_database(method, train, CAMERA)
    refit = method.fit(train[~own], CAMERA)
    estimates = getattr(refit, "estimate", refit.upscale)(CAMERA.capture(train.images[own]))
    assert np.allclose(database.high[own], train.images[own] - estimates, atol=1e-4)
    assert np.allclose(database.low, CAMERA.reduce(database.high))


@pytest.mark.parametrize("base", [Global(), Patch()])
def test_round_2_learns_from_round_1_refitted_without_that_person(orl, base):
    train = orl[:60:2]
    own = train.people == "s3"
    model = Residual(base=base, method=3, database="matched").fit(train, CAMERA)
    refit = replace(model, method=1).fit(train[~own], CAMERA)
    residuals = train.images[own] - refit.estimate(CAMERA.capture(train.images[own]))
    # The mean, because rounding can break a tie between two matches either way.
    assert np.abs(model.correctors[1].pairs.high[own] - residuals).mean() < 1e-5


def test_the_default_database_follows_a_new_base(orl):
    train, low = orl[10::20], CAMERA.capture(orl.images[0])
    expected = Residual(base=Patch(), method=1, database="matched").fit(train, CAMERA).upscale(low)
    assigned = Residual(method=1)
    assigned.base = Patch()
    for model in (assigned, replace(Residual(method=1), base=Patch())):
        assert np.array_equal(model.fit(train, CAMERA).upscale(low), expected)


def test_the_default_database_can_be_made_explicit():
    assert Residual().with_explicit_database().database == "paper"
    assert Residual(base=Patch()).with_explicit_database().database == "matched"


def test_method_2_adds_nothing_unless_the_database_leaks(orl):
    faces, low = orl[::3], CAMERA.capture(orl.images[0])
    train = faces[faces.people != "s1"]
    plain = Global().fit(train, CAMERA).upscale(low)
    assert np.allclose(Residual(method=2).fit(train, CAMERA).upscale(low), plain, atol=1e-3)
    leaky = residual_database(Global(), faces, CAMERA).drop_people("s1")
    cheat = Residual(method=2, database=leaky).fit(train, CAMERA).upscale(low)
    assert fsr.psnr(cheat, orl.images[0]) > fsr.psnr(plain, orl.images[0]) + 8


def test_any_method_can_be_compensated(orl):
    train, truth = orl[10::5], orl.images[:3]
    low = CAMERA.capture(truth)
    before = fsr.psnr(MeanFace().fit(train, CAMERA).upscale(low), truth)
    after = fsr.psnr(Residual(base=MeanFace(), method=2).fit(train, CAMERA).upscale(low), truth)
    assert (after > before + 5).all()


def test_one_person_is_too_few(orl):
    with pytest.raises(ValueError, match="two people"):
        fsr.upscaler("patch+residual-3").fit(orl[:10], CAMERA)


def test_more_faces_than_lr_pixels_do_not_blow_up(orl):
    train, camera, truth = orl[50::2], fsr.Camera(12), orl.images[:50:10]
    low = camera.capture(truth)

    def score(name, **options):
        return fsr.psnr(fsr.upscaler(name, **options).fit(train, camera).upscale(low), truth).mean()

    assert min(score("residual-1"), score("residual-3")) > score("bicubic") - 0.5
    assert score("residual-3", database="matched") > score("residual-1", database="matched") - 0.5


def test_a_students_method_may_have_an_estimate_of_its_own(orl):
    base, low = MeanFace(), CAMERA.capture(orl.images[0])
    base.estimate = "anything"
    assert Residual(base=base, method=2).fit(orl[10::20], CAMERA).upscale(low).shape == orl.shape
