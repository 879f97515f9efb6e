"""The figure and the explorer of lesson 0, the introduction."""

from functools import lru_cache

from facesr_lite import Camera, Faces
from facesr_lite.classroom import (
    Explorer,
    Pretrained,
    Sheet,
    choice,
    make_comparison_row,
    make_psnr_picture,
    make_size_picture,
    slider,
)
from facesr_lite.experiments import fitted
from facesr_lite.still import Upscaler, upscaler
from facesr_lite.video import PartModel, fuse, make_clip, track


def plot_course_overview(train: Faces, test: Faces) -> Sheet:
    """Plot one person of `test` restored from one image, and another from twenty noisy frames."""
    people = test.one_each()
    camera = Camera(factor=4)
    truth = people.images[min(2, len(people) - 1)]
    low = camera.capture(truth)
    image_estimates = {
        "bicubic": camera.enlarge(low, truth.shape),
        "patches (lesson 3)": upscaler("patch").fit(train, camera).upscale(low),
        "a network (lesson 9)": fitted(Pretrained("network"), train, camera).upscale(low),
    }

    noisy_camera = Camera(factor=4, blur="box", noise=10 / 255)
    clip = make_clip(
        people.images[0], people.require_landmarks()[0], noisy_camera, frames=20, rng=0
    )
    face_track = track(clip.frames, clip.landmarks[0], PartModel().fit(train), noisy_camera, rng=0)
    crop = (slice(24, 24 + test.shape[0]), slice(24, 24 + test.shape[1]))  # leave out the margin
    fused = {
        "bicubic": noisy_camera.enlarge(clip.frames[0]),
        "parts (lessons 4 and 5)": fuse(
            clip.frames, face_track, train, noisy_camera, method="parts"
        ),
        "20 frames fused (lesson 7)": fuse(clip.frames, face_track, train, noisy_camera),
    }
    first_frame = make_size_picture(clip.frames[0][6:-6, 6:-6], "one of 20 LR frames")
    high = clip.sharp[crop]
    scored = [make_psnr_picture(face[crop], high, name) for name, face in fused.items()]
    video_row = [first_frame, *scored, make_size_picture(high, "ground truth")]
    return Sheet(make_comparison_row(low, image_estimates, truth), video_row)


def make_camera_explorer(train: Faces, test: Faces) -> Explorer:
    """Compare two methods, fitted on `train`, on a `test` face as the camera gets worse."""
    truths = test.one_each().images
    options = {"patch": {}, "eigenface": {"components": min(30, len(train) // 2)}}

    @lru_cache(maxsize=2)
    def fit_model(method: str, camera: Camera) -> Upscaler:
        return upscaler(method, **options[method]).fit(train, camera)

    def draw(factor: int, noise: int, face: int, method: str) -> Sheet:
        camera = Camera(factor, noise=noise / 255)
        truth = truths[face - 1]
        low = camera.capture(truth, rng=face)
        estimates = {
            "bicubic": camera.enlarge(low, truth.shape),
            method: fit_model(method, camera).upscale(low),
        }
        title = f"Factor {factor}, noise of {noise} grey levels, test face {face}"
        return Sheet(make_comparison_row(low, estimates, truth), title=title)

    return Explorer(
        draw,
        factor=slider("factor (times smaller)", 3, 10, 4),
        noise=slider("noise (grey levels)", 0, 40, 15),
        face=slider("test face", 1, len(truths), min(2, len(truths))),
        method=choice("method", list(options)),
    )
