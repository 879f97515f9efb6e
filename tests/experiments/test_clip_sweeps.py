"""A student's tracker or filter step, in `track` and in `sweep_clips`."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.experiments import clip_scene, fingerprint, summarise, sweep_clips, tracker_options
from facesr_lite.video import PartFilter, Track


def keep_start(frames, start, parts, camera, rng, *, offset=0.0):
    return [start + offset] * len(frames)


@pytest.fixture(scope="module")
def data(orl):
    return orl[20:200:10], orl[:20:5]


@pytest.fixture(scope="module")
def parts(data):
    return fsr.PartModel().fit(data[0])


@pytest.fixture(scope="module")
def scene(data):
    return clip_scene(data[1], 0, frames=5)


def test_a_function_gets_lost_flags_like_any_tracker(scene, parts):
    def shift_late_frames(frames, start, parts, camera, rng):
        yield from scene.clip.landmarks[:3]
        yield from scene.clip.landmarks[3:] + 5

    assert scene.track(shift_late_frames, parts).lost.tolist() == [False] * 3 + [True] * 2
    assert not scene.track(lambda *_: Track(scene.clip.landmarks + 5, [0] * 5), parts).lost.any()


@pytest.mark.parametrize("result", [None, np.zeros((4, 4, 2)), np.full((5, 4, 2), np.nan)])
def test_a_wrong_result_is_refused(scene, parts, result):
    with pytest.raises(ValueError, match="the tracker"):
        scene.track(lambda *_: result, parts)


@pytest.mark.parametrize("lost", [None, False, [False] * 4, [[0]] * 5, [0.5] * 5, ["no"] * 5])
def test_invalid_lost_flags_are_refused(scene, parts, lost):
    with pytest.raises(ValueError, match=r"(?s)lost is .* shape \(5,\)$"):
        scene.track(lambda *_: Track(scene.clip.landmarks, lost), parts)


def test_a_tracker_that_modifies_its_arguments_gets_copies(scene, parts):
    def clear_arguments(frames, start, parts, camera, rng):
        landmarks = [start.copy()] * len(frames)
        frames[:] = start[:] = parts.offsets[:] = 0
        return landmarks

    before = fingerprint((scene, parts.offsets))
    assert np.array_equal(
        scene.track(clear_arguments, parts).lost, scene.track(keep_start, parts).lost
    )
    assert fingerprint((scene, parts.offsets)) == before


class Frozen(PartFilter):
    def propose(self, cloud, frame):
        return cloud, np.zeros((4, self.particles))


class Biased(PartFilter):
    def propose(self, cloud, frame):
        cloud, _ = super().propose(cloud, frame)
        return cloud, 1000 * cloud.locations[..., 0]


@dataclass
class Tempered(PartFilter):
    power: float = 1.0

    def weigh(self, cloud, frame):
        cloud, log_likelihoods = super().weigh(cloud, frame)
        return cloud, self.power * log_likelihoods


class Worst(PartFilter):
    def resample(self, weights, random):
        return np.full(len(weights), weights.argmin())


@pytest.mark.parametrize("subclass", [Frozen, Biased, partial(Tempered, power=-1), Worst])
def test_each_step_of_the_filter_can_be_replaced(scene, parts, subclass):
    reference, modified = (
        scene.scores(scene.track(tracker, parts, particles=64)) for tracker in ("parts", subclass)
    )
    assert modified["landmark_error"] > 1.5 * reference["landmark_error"]


def test_rows_equal_a_direct_run(data, parts):
    grid = {"frames": 3, "particles": [32, 64], "power": 1, "offset": 2, "crf": 30}
    table = sweep_clips(
        ["parts", Tempered, keep_start],
        grid | {"start_error": 0, "motion": 0, "zoom": 0},
        data,
        rng=4,
    )
    errors = table.pivot_table("landmark_error", ["particles", "person"], "method")
    assert errors.parts.equals(errors.Tempered) and errors.parts.nunique() == 4
    assert np.allclose(errors.keep_start, np.hypot(2, 2))
    test = data[1].one_each()
    scene = clip_scene(test, 1, rng=4, frames=3, crf=30, start_error=0, motion=0, zoom=0)
    expected = scene.scores(scene.track("parts", parts, particles=64))
    assert errors.parts[64, test.people[1]] == pytest.approx(expected["landmark_error"])
    assert tracker_options(partial(Tempered, power=2))["power"] == 2


@pytest.mark.parametrize(
    "setting",
    [{"crf": 35}, {"noise": 0.1}, {"occlusion": 0.5}, {"components": 2}, {"factor": 3}],
)
def test_each_setting_reaches_the_result(data, setting):
    grid = {"frames": 2, "particles": 32}
    default, changed = (sweep_clips("parts", grid | extra, data) for extra in ({}, setting))
    assert (default.landmark_error != changed.landmark_error).all()


def enlarge_first_frame(frames, track, train, camera):
    enlarge_first_frame.call_count += 1
    return camera.enlarge(frames[0])


enlarge_first_frame.checkpoint_version = 1


def test_fusion_is_scored_and_kept_in_a_checkpoint(data, tmp_path):
    enlarge_first_frame.call_count = 0
    grid = {"frames": 4, "fusion": ["bicubic", "least-squares", enlarge_first_frame]}
    options = {"metrics": {"ssim": fsr.ssim}, "checkpoint": tmp_path / "rows.jsonl"}
    table, reused = (sweep_clips("true track", grid, data, **options) for _ in range(2))
    assert table.equals(reused) and enlarge_first_frame.call_count == 2
    means = table.groupby("fusion")[["psnr", "ssim"]].mean().T
    assert means.enlarge_first_frame.equals(means.bicubic)
    gains = summarise(table, baseline="bicubic")["mean"]["true track"]
    assert gains["least-squares"] == pytest.approx(means["least-squares"].psnr - means.bicubic.psnr)
    assert gains["least-squares"] > 0.5
