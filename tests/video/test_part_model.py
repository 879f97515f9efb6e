import pickle
from dataclasses import astuple

import numpy as np
import pytest
from scipy.stats import multivariate_normal

import facesr_lite as fsr
from facesr_lite.geometry import to_high
from facesr_lite.video import PartModel, make_clip, part_mask, tracking_model
from facesr_lite.video.parts import BANDWIDTH, NOSE, SIZE_DEVIATION, Part, locations_of
from facesr_lite.video.rebuild import paste_parts, rebuild_face
from facesr_lite.video.tempered.regressor import StartRegressor


@pytest.fixture(scope="module")
def model(orl):
    return PartModel().fit(orl.split(0)[0])


@pytest.mark.parametrize("count", [12, 60])  # fewer patches than pixels, and more
def test_a_part_is_the_truncated_svd(count):
    patches = np.random.default_rng(0).random((count, 5, 6), np.float32)
    part, rows = Part.learn(patches, 4), (patches - patches.mean(axis=0)).reshape(count, -1)
    _, s, vt = np.linalg.svd(rows, full_matrices=False)
    assert np.allclose(abs(part.basis @ vt[:4].T), np.eye(4), atol=1e-4)
    assert np.allclose(part.variances, s[:4] ** 2 / count, rtol=1e-4)
    assert np.isclose(part.truncate(2).training_error, np.sum(s[2:] ** 2) / rows.size, rtol=1e-3)
    assert np.isclose(part.training_error, np.sum(s[4:] ** 2) / rows.size, rtol=1e-3)


@pytest.mark.parametrize("count", [9, 32])
def test_the_residual_variance_predicts_the_misfit_of_new_faces_even_from_a_few(orl, count):
    train, test = orl.split(0)
    small_model = PartModel().fit(train.one_each()[:count])
    faces = zip(test.images, map(locations_of, test.landmarks), strict=True)
    eyes = np.array([small_model.cut(*face)[0] for face in faces])
    misfit = small_model.parts[0].project(eyes)[1].mean() / eyes[0].size
    assert 0.5 < small_model.parts[0].residual_variance / misfit < 2


def test_location_potential_is_a_gaussian(model):
    nose = np.array([20, 30, np.log(9)])
    eyes = nose + np.random.default_rng(0).normal([-4, -4, 0], [1, 1, 0.03], (6, 3))
    gaussian = multivariate_normal(model.offsets[0], model.spreads[0])
    expected = gaussian.logpdf((eyes - nose)[:, :2] / 9)
    expected += multivariate_normal(0, SIZE_DEVIATION**2).logpdf(eyes[:, 2] - nose[2])
    assert np.ptp(model.log_location_potential(0, nose, eyes) - expected) < 1e-8


def test_appearance_potential_is_a_kernel_density_estimate(model):
    eye, nose = model.parts[0], model.parts[NOSE]
    examples = np.hstack([eye.examples, nose.examples])
    kernel = multivariate_normal(cov=BANDWIDTH**2 * np.diag(np.r_[eye.variances, nose.variances]))
    points = 0.7 * examples[::90]
    expected = np.log([kernel.pdf(point - examples).mean() for point in points])
    actual = np.log(
        np.vecdot(eye.evaluate_kernels(points[:, :10]), nose.evaluate_kernels(points[:, 10:]))
    )
    assert np.ptp(actual - expected) < 1e-3


def test_sampled_faces_keep_the_two_eyes_alike(model):
    rng = np.random.default_rng(0)
    offsets, coefficients = map(
        np.array, zip(*(model.sample(rng=rng) for _ in range(300)), strict=True)
    )
    assert np.allclose(offsets.mean(axis=0), model.offsets, atol=0.02)
    assert np.corrcoef(coefficients[:, 0, 0], coefficients[:, 1, 0])[0, 1] > 0.12


def test_the_test_people_change_nothing(orl, model):
    images, landmarks = orl.images.copy(), orl.landmarks.copy()
    tested = np.isin(orl.people, orl.split(0)[1].people)
    images[tested], landmarks[tested] = 1 - images[tested], landmarks[tested] + 5
    other = PartModel().fit(fsr.Faces(images, landmarks, orl.people).split(0)[0])
    for actual_part, other_part in zip(model.parts, other.parts, strict=True):
        assert all(map(np.array_equal, astuple(actual_part), astuple(other_part), strict=True))
    assert np.array_equal(
        *(candidate.extra(StartRegressor.learn).weights for candidate in (other, model))
    )
    assert np.array_equal(other.spreads, model.spreads)
    assert np.array_equal(other.offsets, model.offsets)


def test_pasted_parts_are_read_back_from_the_same_locations(model):
    landmarks = 2.0 * model.resolution * model.offsets + 80
    locations, coefficients = locations_of(landmarks), model.sample(rng=0)[1]
    locations[:, 2] = np.log(model.resolution)  # boxes half the usual size do not overlap
    face = paste_parts(
        np.zeros((160, 160), np.float32), model, locations, coefficients, blend=False
    )
    for part, patch, part_coefficients in zip(
        model.parts, model.cut(face, locations), coefficients, strict=True
    ):
        assert abs(patch - part.draw(part_coefficients))[1:-1, 1:-1].mean() < 0.01


def test_rebuilding_beats_heavy_noise_and_blending_hides_the_seams(orl, model):
    test, camera = orl.split(0)[1].one_each(), fsr.Camera(4, blur="box", noise=30 / 255)
    gains, seams = [], []
    for image, landmarks in zip(test.images[:4], test.landmarks[:4], strict=True):
        clip = make_clip(image, landmarks, camera, frames=10, rng=0)
        mask = part_mask(to_high(clip.landmarks[0], 4), clip.sharp.shape)
        faces = [rebuild_face(clip.frames, clip.truth, model, camera, blend=b) for b in (0, 1)]
        bicubic = fsr.psnr(camera.enlarge(clip.frames[0]), clip.sharp, mask=mask)
        gains.append(fsr.psnr(faces[0], clip.sharp, mask=mask) - bicubic)
        seams.append([abs(np.diff(face - camera.enlarge(clip.frames[0]))).max() for face in faces])
    assert np.mean(gains) > 2
    assert all(blended < pasted for pasted, blended in seams)


def test_the_regressor_is_fitted_once_and_only_for_the_tracker_that_needs_it(orl, monkeypatch):
    solved = []
    solve = np.linalg.solve
    monkeypatch.setattr(np.linalg, "solve", lambda a, b: solved.append(len(a)) or solve(a, b))

    def count_fits(model, method):
        solved.clear()
        fsr.track(orl.images[:1], orl.landmarks[0], model(), fsr.Camera(1), method=method, rng=0)
        return sum(unknowns > 1000 for unknowns in solved)  # only the regression is so large

    small_model = PartModel()
    assert count_fits(lambda: small_model.fit(orl[:9]), "parts") == 0
    assert [count_fits(lambda: small_model, "tempered") for _ in range(2)] == [1, 0]
    assert count_fits(lambda: small_model.fit(orl[9:18]), "tempered") == 1
    stored = pickle.dumps(tracking_model(orl[:9]))
    assert count_fits(lambda: pickle.loads(stored), "tempered") == 0


def test_fusing_parts_fits_again_only_when_the_faces_change(orl, monkeypatch):
    fitted = []
    fit = PartModel.fit
    monkeypatch.setattr(PartModel, "fit", lambda *given: fitted.append(1) or fit(*given))
    train = orl[11:23]
    clip = make_clip(orl.images[0], orl.landmarks[0], fsr.Camera(4), frames=2, rng=0)

    def fuse_parts():
        return fsr.fuse(clip.frames, clip.truth, train, fsr.Camera(4), method="parts")

    first = fuse_parts()
    assert np.array_equal(fuse_parts(), first) and len(fitted) == 1
    train.images[:] = 1 - train.images
    assert not np.allclose(fuse_parts(), first, atol=0.01) and len(fitted) == 2


def test_flat_faces_give_a_finite_model(orl):
    flat = PartModel(2).fit(fsr.Faces(np.full((3, *orl.shape), 0.5), orl.landmarks[:3]))
    assert np.isfinite(flat.sample(rng=0)[1]).all()


def test_errors_name_the_fix(orl):
    with pytest.raises(ValueError, match="at most 5 components"):
        PartModel(10).fit(orl[:3])
    with pytest.raises(ValueError, match="no landmarks"):
        PartModel().fit(orl.images)
    with pytest.raises(ValueError, match="components"):
        PartModel(0)
