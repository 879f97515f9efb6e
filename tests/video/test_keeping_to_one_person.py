"""A track stays with its person, and says when that person is gone."""

import os
from pathlib import Path

import numpy as np
import pytest

import facesr_lite as fsr
from evaluation.bystanders import BACK, GONE, SCENES, compress_scene, make_scene, score_scene
from facesr_lite.data.clips import read_frames
from facesr_lite.experiments import carphone
from facesr_lite.experiments.study import Study
from facesr_lite.experiments.trials import Trials
from facesr_lite.geometry import as_complex, as_xy, face_pose, grid, sample
from facesr_lite.photos import find_faces
from facesr_lite.video.tracking import TRACKERS


@pytest.fixture
def trials():
    return Trials.of(Study("orl"))


def run_tracker(frames, start, trials, method="tempered"):
    return fsr.track(frames, start, trials.parts, fsr.Camera(), method=method, rng=0)


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("dataset", ["orl", "london"])
def test_never_held_on_another_person_and_back_at_the_end(trials, load, dataset, name):
    pairs = Trials(trials.parts, load(dataset).split(0)[1])
    scene = compress_scene(make_scene(pairs, 1, name, eyes=14, noise=2 / 255), crf=23)
    result = run_tracker(scene.frames, scene.own[0], trials)
    assert score_scene(result, scene) == {"held wrongly": False, "back": True}


@pytest.mark.parametrize("method", TRACKERS)
def test_every_method_reports_a_cut_as_lost(trials, method):
    for pair in range(3):
        scene = make_scene(trials, pair, "cut", eyes=12, noise=3 / 255)
        lost = run_tracker(scene.frames[: GONE + 3], scene.own[0], trials, method).lost
        assert lost[GONE:].all() and not lost[0]


def test_a_twin_who_was_seen_beside_the_face_is_not_taken_for_it(trials):
    scene = make_scene(trials, 0, "cut", eyes=12, noise=3 / 255)
    alone, wall = scene.frames[:4, :, :54], scene.frames[:4, :, -54:]
    frames = np.dstack([np.concatenate([alone[:2], wall[2:]]), alone])
    assert run_tracker(frames, scene.own[0], trials).lost.tolist() == [False, False, True, True]


def test_a_talking_face_is_found_again_after_an_absence(trials):
    frames, labels = carphone()
    frames = frames[:24].copy()
    frames[GONE:BACK] = 0.5
    lost = run_tracker(frames, labels[0], trials).lost
    assert np.flatnonzero(lost).tolist() == list(range(GONE, BACK))


def test_a_face_that_ends_unlike_its_first_view_is_held(trials):
    """As a head that turns to the camera: small changes, until nothing of frame 0 is left."""
    image, landmarks = trials.face(0)
    points, pose = grid(4, 4.6, 1 / 16), face_pose(landmarks)
    frontal = sample(image, pose(points))
    unlike = frontal[::-1]
    frames = [unlike + fraction * (frontal - unlike) for fraction in np.linspace(0, 1, 30)]
    start = as_xy((pose.inverse(as_complex(landmarks)) - points[0, 0]) * 16)
    assert not run_tracker(frames, start, trials).lost.any()


@pytest.mark.parametrize(
    ("name", "gone"), [("bystander", range(5, 15)), ("cut_to_another_person", range(10, 40))]
)
def test_the_sample_clips(trials, name, gone):
    path = Path(os.environ.get("FACESR_SHARED", ""), "..", "faults", "clips", f"{name}.mp4")
    if not path.exists():
        pytest.skip("the sample clips lie beside FACESR_SHARED")
    frames = list(read_frames(path))
    leftmost = min(find_faces(frames[0]), key=lambda points: points[0, 0])
    assert np.flatnonzero(run_tracker(frames, leftmost, trials).lost).tolist() == list(gone)
