"""The shipped weights are never scored on their training people, or under a wrong label."""

from functools import partial

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.classroom import Pretrained, plot_samples
from facesr_lite.data.align import inner_faces
from facesr_lite.experiments import fitted, summarise, sweep, sweep_clips
from facesr_lite.experiments.leaks import flag_orl_copies
from facesr_lite.photos.models import resize_images
from facesr_lite.still import Residual

LEAK_MESSAGE = "fitted on these test people"


class Wrapper:
    """Uses the shipped weights without storing them in an attribute."""

    def fit(self, train, camera):
        return self

    def upscale(self, low):
        return fsr.pretrained("network").upscale(low)


@pytest.fixture(scope="module")
def train(orl):
    return orl.split(0)[0][::20]


@pytest.fixture(scope="module")
def held_out(orl):
    return orl.split(0)[1]


@pytest.mark.parametrize(
    "method", [Pretrained("network"), Residual(base=Pretrained("flow"), method=2), Wrapper]
)
def test_tuning_on_training_people_is_refused(train, method):
    with pytest.raises(ValueError, match=LEAK_MESSAGE):
        sweep(method, data=train)


def test_only_the_test_faces_are_checked(held_out):
    methods, data = [Pretrained("network"), "bicubic"], (held_out[:10], held_out[10::10])
    table = sweep(methods, data=data)
    assert summarise(table, baseline="bicubic")["mean"].item() == pytest.approx(2.1, abs=0.5)
    assert len(plot_samples(table, methods, data).rows) == 3


def fuse_first_frame(frames, track, train, camera):
    return fsr.pretrained("blind").upscale(frames[0])


def test_a_fusion_function_is_checked(train):
    with pytest.raises(ValueError, match=LEAK_MESSAGE):
        fsr.playground(trackers="true track", fusions=fuse_first_frame, data=train)
    with pytest.raises(ValueError, match=LEAK_MESSAGE):
        sweep_clips("true track", {"fusion": fuse_first_frame, "frames": 2}, train)


TRANSFORMS = {
    "mirrored": lambda faces: faces.images[..., ::-1],
    "cropped": lambda faces: faces.images[:, 21:-8, 3:-14],
    "mirrored and cropped": lambda faces: inner_faces(faces).images[..., ::-1],
    "resized and darkened": lambda faces: 0.7 * resize_images(faces.images, (80, 64)),
}


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("name", TRANSFORMS)
def test_unlabelled_copies_are_recognised(name, aligned):
    train, test = fsr.load_faces("orl", aligned=aligned).split(0)
    assert flag_orl_copies(fsr.Faces(TRANSFORMS[name](train[::10])), "train").all()
    assert not flag_orl_copies(fsr.Faces(TRANSFORMS[name](test)), "train").any()


def test_another_person_with_an_orl_label_is_scored(train, held_out):
    test = fsr.Faces(held_out.images[:2], people=["s2", "s2"])
    assert len(sweep(Pretrained("network"), data=(train[1:], test))) == 2


@pytest.mark.parametrize("aligned", [False, True])
@pytest.mark.parametrize("fold", [1, 4])
def test_a_direct_fit_refuses_the_training_faces_of_another_fold(fold, aligned):
    faces = fsr.load_faces("orl", aligned=aligned)
    fitted(Pretrained("network"), faces.split(0)[0], fsr.Camera(4))
    with pytest.raises(ValueError, match="expected the training faces of fold 0"):
        fitted(Pretrained("network"), faces.split(fold)[0], fsr.Camera(4))


@pytest.mark.parametrize("method", [Pretrained("network"), Wrapper])
def test_training_size_does_not_label_the_shipped_weights(train, held_out, method):
    with pytest.raises(ValueError, match="training_size is 5"):
        sweep(method, {"training_size": 5}, (train, held_out[:2]))


def test_loaded_weights_are_not_discarded(train, tmp_path):
    model = fsr.upscaler("network", width=4, blocks=0, steps=1).fit(train, fsr.Camera(4))
    model.save(tmp_path / "model.npz")
    loaded = fsr.load_model(tmp_path / "model.npz")
    for method, grid in [
        (loaded, {}),
        (loaded, {"steps": 2}),
        (Residual(base=loaded, method=2), {}),
        (Residual(base=loaded, method=2), {"steps": 2}),
        (partial(Residual, method=2), {"base": loaded}),
        (fsr.pretrained("network"), {"steps": 1}),
    ]:
        with pytest.raises(ValueError, match="loaded weights"):
            sweep(method, grid, train)


def test_a_saved_copy_of_the_shipped_weights_is_still_checked(train, tmp_path):
    fsr.pretrained("network").save(tmp_path / "copy.npz")

    class Copy(Wrapper):
        def upscale(self, low):
            return fsr.load_model(tmp_path / "copy.npz").upscale(low)

    with pytest.raises(ValueError, match=LEAK_MESSAGE):
        sweep(Copy, data=train)


def test_the_playground_refuses_mirrored_training_people(train):
    faces = fsr.Faces(np.flip(train.images, axis=2))
    with pytest.raises(ValueError, match=LEAK_MESSAGE):
        fsr.playground(Pretrained("network"), data=faces)
