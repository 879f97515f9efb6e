import weakref

import cv2
import numpy as np
import pytest
from skimage import data

import facesr_lite as fsr
from evaluation.real_clips import reduce_clip, score_against_labels
from evaluation.tracking import recover_jump
from facesr_lite.data.align import eye_distance
from facesr_lite.experiments import carphone, on_still_background
from facesr_lite.experiments.study import Study
from facesr_lite.experiments.trials import CAMERA, Trials
from facesr_lite.video import PartModel, part_mask, track
from facesr_lite.video.synthetic import film
from facesr_lite.video.tracking import TRACKERS
from facesr_lite.video.tracks import landmark_error, motion_error

parametrize_trackers = pytest.mark.parametrize("method", TRACKERS)


@pytest.fixture
def trials():
    return Trials.of(Study("orl"))


@pytest.fixture(params=["orl", "london"])
def dataset_trials(request, load):
    load(request.param)
    return Trials.of(Study(request.param))


def compute_mean_errors(trials, method, count, **options):
    scores = []
    for trial in range(count):
        clip, start = trials.make_random_walk_clip(trial, **options)
        result = track(clip.frames, start, trials.parts, CAMERA, method=method, rng=trial)
        pair = result.landmarks, clip.landmarks
        scores.append(
            [landmark_error(*pair).mean(), motion_error(*pair).mean(), result.lost.mean()]
        )
    return np.mean(scores, axis=0)


def test_the_repaired_filter_holds_the_landmarks(dataset_trials):
    assert compute_mean_errors(dataset_trials, "parts", 16)[0] <= 0.45


def test_the_literal_filter_does_not(trials):
    assert compute_mean_errors(trials, "literal", 3)[0] > 1


def test_tempered_corrects_the_start_and_measures_the_motion(dataset_trials):
    landmarks, motion, lost = compute_mean_errors(dataset_trials, "tempered", 16)
    assert landmarks <= 0.35 and motion <= 0.05 and lost == 0


def test_tempered_with_the_mouth_hidden_the_head_turning_and_the_light_changing(dataset_trials):
    hard = {"occlusion": 0.5, "rotation": 4, "brightness": 0.08}
    landmarks, motion, lost = compute_mean_errors(dataset_trials, "tempered", 6, **hard)
    assert landmarks <= 0.5 and motion <= 0.15 and lost == 0


@pytest.mark.parametrize("jump", ["1.5 eye distances", "scale 1.8"])
def test_tempered_recovers_jumps(trials, jump):
    assert sum(recover_jump(trials, n, jump, 2)[0]["recovered"] for n in range(20)) >= 19


@pytest.mark.parametrize("trial", range(3))
def test_a_face_is_itself_whatever_is_behind_it(trials, trial):
    clip, camera = trials.make_jump_clip(trial, shift=1.5, factor=4, noisy=False)
    frames = fsr.Camera(1, noise=5 / 255).capture(on_still_background(clip, square=8), rng=0)
    result = fsr.track(frames, clip.landmarks[0], trials.parts, camera, rng=0)
    assert not result.lost.any()
    assert landmark_error(result.landmarks, clip.landmarks)[1] < 1


@pytest.mark.parametrize("factor", [2, 4])
def test_tempered_holds_carphone_through_the_head_roll(trials, factor):
    frames, labels = reduce_clip(*carphone(), factor, 0)
    result = track(frames, labels[0], trials.parts, fsr.Camera(factor), rng=0)
    scores = score_against_labels(result.landmarks, labels)
    assert scores["held"] == 120 and scores["roll error"] < 4 and not result.lost.any()


def test_tempered_survives_the_light_being_halved(trials):
    clip = film(*trials.face(0), CAMERA, shifts=[0, 2, 3j], gains=[1, 0.5, 1.1], rng=0)
    result = track(clip.frames, clip.landmarks[0], trials.parts, CAMERA, keep_start=True, rng=0)
    assert landmark_error(result.landmarks, clip.landmarks).max() < 0.15
    assert np.array_equal(result.landmarks[0], clip.landmarks[0])


@parametrize_trackers
def test_a_face_that_vanishes_is_reported_lost(trials, method):
    clip, start = trials.make_random_walk_clip(1, frames=7)
    frames, (height, width) = clip.frames.copy(), clip.frames[0].shape
    frames[2], frames[3] = 0.5, np.random.default_rng(0).random((height, width))
    frames[4] = data.camera()[::8, ::8][:height, :width] / 255
    result = track(frames, start, trials.parts, CAMERA, method=method, rng=0)
    assert result.lost[2:5].all() and not result.lost[0]
    assert np.isfinite(result.landmarks).all()
    if method == "tempered":  # and found again
        assert not result.lost[5:].any()
        assert motion_error(result.landmarks, clip.landmarks)[-1] < 0.2


def test_a_face_that_fades_slowly_into_something_else_is_lost(trials):
    clip, start = trials.make_random_walk_clip(2, frames=1)
    first = clip.frames[0]
    other = data.camera()[::8, ::8][: first.shape[0], : first.shape[1]] / 255
    frames = [first + fraction * (other - first) for fraction in np.linspace(0, 1, 40)]
    lost = track(frames, start, trials.parts, CAMERA, rng=0).lost
    assert lost[-1] and not lost[:10].any()


def test_a_face_that_walks_out_of_the_frame_is_never_confidently_wrong(trials):
    clip = film(*trials.face(3), CAMERA, shifts=2.0 * np.arange(16), margin=0, rng=0)
    result = track(clip.frames, clip.landmarks[0], trials.parts, CAMERA, rng=0)
    assert result.lost[-1] and not result.lost[:4].any()
    assert landmark_error(result.landmarks, clip.landmarks)[~result.lost].max() < 1


@parametrize_trackers
def test_blank_frames_are_lost_from_the_start(trials, method):
    _, start = trials.make_random_walk_clip(0, frames=1)
    result = track(np.zeros((2, 40, 35)), start, trials.parts, fsr.Camera(), method=method, rng=0)
    assert result.lost.all() and np.isfinite(result.landmarks).all()


@pytest.mark.parametrize("method", ["parts", "tempered", "lucas-kanade"])
def test_a_large_face_from_a_camera_that_states_no_noise(trials, method):
    clip = film(
        *trials.face(0), fsr.Camera(1, noise=0.03), shifts=[0, 4, 7 + 3j], zooms=3, margin=70, rng=0
    )
    result = track(clip.frames, clip.landmarks[0], trials.parts, fsr.Camera(), method=method, rng=0)
    size = eye_distance(clip.landmarks[0])
    assert landmark_error(result.landmarks, clip.landmarks).max() < 0.08 * size


@parametrize_trackers
def test_frames_are_streamed_and_a_seed_repeats_the_track(trials, method):
    (clip, start), alive = trials.make_random_walk_clip(0, frames=12), []

    def iterate_frames():
        for frame in clip.frames:
            assert sum(earlier() is not None for earlier in alive) <= 4
            frame = frame.copy()
            alive.append(weakref.ref(frame))
            yield frame

    given = start, trials.parts, CAMERA
    tracks = [
        track(f, *given, method=method, particles=7, rng=3) for f in (iterate_frames(), clip.frames)
    ]
    assert np.array_equal(tracks[0].landmarks, tracks[1].landmarks)


def test_lucas_kanade_is_as_accurate_as_opencvs_ecc(trials):
    actual, reference = [], []
    for trial in range(16):
        shift = complex(*trials.make_rng(trial).uniform(-1, 1, 2))
        camera = fsr.Camera(2 + 2 * (trial % 2), blur="box")
        clip = film(*trials.face(trial), camera, shifts=[0, shift], zooms=[1, np.exp(0.03j)])
        (first, second), (start, truth) = clip.frames, clip.landmarks
        result = track(clip.frames, start, trials.parts, camera, method="lucas-kanade")
        actual.append(landmark_error(result.landmarks[1], truth))
        # ECC gets the same region, the true kind of motion, and its better blur setting.
        region, errors = part_mask(truth, second.shape, grow=2.6).astype(np.uint8), []
        for blur in (1, 5):
            criteria = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 200, 1e-8)
            guess = np.eye(2, 3, dtype=np.float32)
            _, move = cv2.findTransformECC(
                first, second, guess, cv2.MOTION_EUCLIDEAN, criteria, region, blur
            )
            errors.append(landmark_error(start @ move[:, :2].T + move[:, 2], truth))
        reference.append(errors)
    assert np.mean(actual) <= 1.1 * np.mean(reference, axis=0).min()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f, s: {"frames": (f * 255).astype(np.uint8)}, "divide by 255"),
        (lambda f, s: {"frames": f[0]}, "one image"),
        (lambda f, s: {"frames": f[..., None].repeat(3, -1)}, "grey images"),
        (lambda f, s: {"frames": []}, "no frames"),
        (lambda f, s: {"frames": "clip.mp4"}, "read_frames"),
        (lambda f, s: {"frames": [f[0], f[1, 1:]]}, "resize"),
        (lambda f, s: {"frames": [f[0], f[1] * np.nan]}, "frame 1 contains NaN"),
        (lambda f, s: {"start": s[:3]}, r"shape \(4, 2\)"),
        (lambda f, s: {"start": 4 * s}, "outside frame 0"),
        (lambda f, s: {"start": s[:, ::-1]}, r"not \(row, column\)"),
        (lambda f, s: {"start": s[[1, 0, 2, 3]]}, "left and right are swapped"),
        (lambda f, s: {"start": s / 40}, "in pixels"),
        (lambda f, s: {"parts": PartModel()}, "fit"),
        (lambda f, s: {"camera": 4}, "Camera"),
        (lambda f, s: {"method": "kalman"}, "expected one of"),
        (lambda f, s: {"particles": 0}, "particles"),
        (lambda f, s: {"step": -1}, "step"),
    ],
)
def test_invalid_input_names_the_fix(trials, change, message):
    clip, start = trials.make_random_walk_clip(0, frames=2)
    valid = {"frames": clip.frames, "start": start, "parts": trials.parts, "camera": CAMERA}
    with pytest.raises(ValueError, match=message):
        track(**valid | change(clip.frames, start))
