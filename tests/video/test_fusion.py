import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import facesr_lite as fsr
from evaluation.fusion import make_wall_clip
from facesr_lite.experiments import psnr_in_parts
from facesr_lite.geometry import pixel_positions, sampling_matrix
from facesr_lite.video import Clip, Track, compress, fuse, make_clip
from facesr_lite.video.fusion import METHODS, collect
from facesr_lite.video.fusion.grid import Grid
from facesr_lite.video.synthetic import film

CAMERA = fsr.Camera(4, blur="box", noise=10 / 255)
UNKNOWN_NOISE_CAMERA = fsr.Camera(4, blur="box")


@pytest.fixture(scope="module")
def train(orl):
    return orl.split(0)[0].one_each()


@pytest.fixture(scope="module")
def face(orl):
    test = orl.split(0)[1]
    return test.images[0], test.landmarks[0]


@pytest.fixture(scope="module")
def clip(face):
    return make_clip(*face, CAMERA, margin=0, rng=0)


def score(clip, train, camera=CAMERA, method="least-squares", track=None):
    return psnr_in_parts(fuse(clip.frames, track or clip.truth, train, camera, method=method), clip)


def score_bicubic(clip, camera=CAMERA):
    return psnr_in_parts(camera.enlarge(clip.frames[0]), clip)


def iterate_through_one_buffer(frames):
    """Yield each frame in the same array, as a camera's driver does."""
    buffer = np.empty_like(frames[0])
    for frame in frames:
        buffer[:] = frame
        yield buffer


def truncate_clip(clip, count):
    return Clip(clip.frames[:count], clip.landmarks[:count], clip.sharp)


@pytest.mark.parametrize("blur", ["bicubic", "box", "gaussian", "fei"])
@pytest.mark.parametrize("factor", [2, 3, 4])
def test_blurring_then_reading_is_the_camera(blur, factor):
    camera = fsr.Camera(factor, blur=blur)
    grid = Grid((12, 14), camera)
    sharp = np.random.default_rng(0).random(grid.shape, np.float32)
    read = (
        sampling_matrix(grid.to_grid_positions(pixel_positions((12, 14))), grid.shape)
        @ grid.blur(sharp).ravel()
    )
    expected = camera.capture(grid.crop(sharp))
    assert np.allclose(read.reshape(12, 14)[3:-3, 3:-3], expected[3:-3, 3:-3], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
def test_a_stream_gives_the_same_image_as_a_stack(clip, train, method):
    short = truncate_clip(clip, 3)
    stack, stream = (
        fuse(frames, short.truth, train[:12], CAMERA, method=method)
        for frames in (short.frames, iterate_through_one_buffer(short.frames))
    )
    assert np.array_equal(stack, stream)
    assert stack.shape == clip.sharp.shape and stack.dtype == np.float32
    assert stack.min() >= 0 and stack.max() <= 1


def test_each_method_beats_the_last(clip, train):
    scores = [score_bicubic(clip), *(score(clip, train, method=method) for method in METHODS[1:])]
    assert np.all(np.diff(scores) > 0.5), scores


@pytest.mark.parametrize("noise", [0, 20])
def test_more_frames_help_and_the_prior_never_trails(face, train, noise):
    camera = fsr.Camera(4, blur="box", noise=noise / 255)
    whole = make_clip(*face, camera, margin=0, rng=1)
    clips = [truncate_clip(whole, count) for count in (1, 4, 20)]
    prior = np.array([score(clip, train, camera, "prior") for clip in clips])
    assert np.all(np.diff(prior) > 0)
    assert np.all(prior > [score(clip, train, camera) for clip in clips])


@pytest.mark.parametrize(("factor", "blur"), [(2, "bicubic"), (3, "gaussian"), (8, "box")])
def test_other_cameras(face, train, factor, blur):
    camera = fsr.Camera(factor, blur=blur, noise=5 / 255)
    clip = make_clip(*face, camera, frames=10, margin=1, rng=0)
    assert score(clip, train, camera, "prior") > score_bicubic(clip, camera) + 2


@pytest.mark.parametrize("noise", [5, 20])
def test_unstated_noise_is_estimated(face, train, noise):
    clip = make_clip(*face, fsr.Camera(4, blur="box", noise=noise / 255), margin=0, rng=0)
    weights = collect(clip.frames, clip.truth, train, fsr.Camera(4, blur="box")).samples.weights
    per_sample = weights.sum() / clip.frames.size
    assert 255 / np.sqrt(per_sample) == pytest.approx(noise, rel=0.25)


@pytest.mark.parametrize(
    ("codec", "crf", "gain"),
    [("h264", 18, 1), ("h264", 28, 0), ("hevc", None, 0), ("vp9", None, 0.3)]
    + [("mjpeg", None, 1), ("gif", None, 0.5)],
)
def test_a_compressed_clip_beats_bicubic(face, train, codec, crf, gain):
    clip = make_clip(*face, replace(CAMERA, noise=1 / 255), frames=30, margin=4, rng=0)
    clip = replace(clip, frames=compress(clip.frames, codec, crf=crf))
    assert score(clip, train, UNKNOWN_NOISE_CAMERA) > score_bicubic(clip) + gain


@pytest.mark.parametrize("options", [{"motion": 0, "zoom": 0}, {"motion": 0.1}, {"frames": 5}])
def test_a_still_slow_or_short_clip_is_known_for_compressed(face, train, options):
    clip = make_clip(*face, UNKNOWN_NOISE_CAMERA, margin=4, rng=0, **options)
    clip = replace(clip, frames=compress(clip.frames))
    assert collect(clip.frames, clip.truth, train, UNKNOWN_NOISE_CAMERA).errors.compression > 0.5
    assert score(clip, train, UNKNOWN_NOISE_CAMERA, "prior") > score_bicubic(clip)


@pytest.mark.parametrize(("noise", "frames"), [(0, 2), (0, 20), (2, 20), (10, 20)])
def test_a_raw_clip_is_not_taken_for_compressed(orl, train, noise, frames):
    person = orl.split(0)[1].one_each()[2]  # whose sharp edges are hard to register
    camera = replace(CAMERA, noise=noise / 255)
    clip = make_clip(person.images[0], person.landmarks[0], camera, frames=frames, rng=2)
    assert collect(clip.frames, clip.truth, train, UNKNOWN_NOISE_CAMERA).errors.compression < 0.05


def test_a_rough_track_is_refined(clip, train):
    errors = np.random.default_rng(0).normal(0, 0.3, clip.landmarks.shape)
    errors[0] = 0
    rough = Track(clip.landmarks + errors, clip.truth.lost)
    assert score(clip, train, track=rough) > score(clip, train) - 0.2


def test_lost_frames_are_left_out(clip, train):
    lost, landmarks = np.arange(20) >= 5, clip.landmarks.copy()
    landmarks[lost] = np.nan
    actual = score(clip, train, track=Track(landmarks, lost))
    assert actual == pytest.approx(score(truncate_clip(clip, 5), train))


def test_a_hidden_mouth_leaves_no_ghost(face, clip, train):
    hidden = make_clip(*face, CAMERA, occlusion=0.7, margin=0, rng=0)
    assert score(hidden, train) > score(truncate_clip(clip, 6), train)


def test_a_still_background_is_not_smeared(face, train):
    clip = make_wall_clip(*face, CAMERA, np.random.default_rng(0))
    fused, alone = (
        fsr.psnr(fuse(c.frames, c.truth, train, CAMERA, method="least-squares"), clip.sharp)
        for c in (clip, truncate_clip(clip, 1))
    )
    assert fused > alone


def test_a_rolled_flickering_face(face, train):
    rng = np.random.default_rng(0)
    turns, gains = np.exp(1j * rng.normal(0.5, 0.1, 12)), rng.uniform(0.8, 1.1, 12)
    clip = film(*face, CAMERA, zooms=turns, gains=gains, margin=2, rng=0)
    assert score(clip, train, method="prior") > score(clip, train) > score_bicubic(clip) + 1.5


@pytest.mark.parametrize("zoom", [0.6, 2])
def test_a_face_of_another_size(face, train, zoom):
    image = ndimage.zoom(ndimage.gaussian_filter(face[0], 0.5), zoom).clip(0, 1)
    clip = make_clip(image, face[1] * zoom, CAMERA, frames=8, margin=0, rng=0)
    assert score(clip, train, method="prior") > score(clip, train) > score_bicubic(clip) + 1


def test_a_small_face_fades_into_a_large_frame(face, train):
    clip = make_clip(*face, CAMERA, frames=4, margin=30, rng=0)
    fused = fuse(clip.frames, clip.truth, train, CAMERA)
    change = abs(fused - CAMERA.enlarge(clip.frames[0]).clip(0, 1)).mean(axis=0)
    touched = np.flatnonzero(change)
    assert touched[0] > 60 and touched[-1] < len(change) - 60
    assert change[touched[[0, -1]]].max() < 0.1 * change.max()
    assert psnr_in_parts(fused, clip) > score_bicubic(clip) + 2


def test_memory_does_not_grow_with_the_clip(clip, train):
    def measure_peak_memory(count):
        order = np.arange(count) % 20
        track = Track(clip.landmarks[order], np.zeros(count, bool))
        tracemalloc.start()
        collect((clip.frames[t].copy() for t in order), track, train[:1], CAMERA)
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes

    assert (
        measure_peak_memory(200) < measure_peak_memory(20) + 200_000
    )  # keeping the frames would take 460,000 bytes


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_blank_clip_stays_blank(clip, train, method):
    frames, track = np.full_like(clip.frames[:3], 0.5), truncate_clip(clip, 3).truth
    assert np.allclose(fuse(frames, track, train, fsr.Camera(4), method=method), 0.5, atol=0.02)


def test_bad_input_names_the_fix(clip, train):
    valid = {"frames": clip.frames, "track": clip.truth, "train": train, "camera": CAMERA}
    for message, change in {
        "expected one of": {"method": "magic"},
        "clip has 5": {"frames": clip.frames[:5]},
        "no frames": {"frames": iter([])},
        "clip has more": {"track": truncate_clip(clip, 5).truth},
        "divide by 255": {"frames": (clip.frames * 255).astype(np.uint8)},
        "NaN": {"frames": clip.frames * np.nan},
        "resize it": {"frames": [clip.frames[0], clip.frames[1, 1:]]},
        "expected a Track": {"track": clip.landmarks},
        "no face in frame 0": {"track": Track(clip.landmarks, np.ones(20, bool))},
        "outside frame 0": {"track": Track(clip.landmarks + 500, clip.truth.lost)},
        "expected a Camera": {"camera": 4},
        "no landmarks": {"train": fsr.Faces(train.images)},
    }.items():
        with pytest.raises(ValueError, match=message):
            fuse(**valid | change)
