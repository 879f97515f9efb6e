"""Figures of lesson 8, your own faces."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from skimage import data

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    ORANGE,
    SKY,
    Dots,
    Explorer,
    Figure,
    Picture,
    Sheet,
    box,
    choice,
    compare,
    plot_curves,
    slider,
    subplots,
)
from facesr_lite.data import (
    align_face,
    as_grey,
    as_picture,
    carphone_path,
    eye_distance,
    read_photo,
    read_pictures,
    target_landmarks,
)
from facesr_lite.photos import (
    PhotoModel,
    Restoration,
    compute_head_box,
    find_faces,
    load_supervised_descent,
    make_octaves,
    reduce_and_restore,
    with_noise,
)
from facesr_lite.still import Upscaler

from ..panels import Mark
from .degradations import add_motion_blur, compress_photo, stretch_photo

QUALITIES = (80, 40, 10)  # on the 0 to 100 scale of JPEG and WebP
# For each degradation: its function, its caption, and a mild, a moderate and a severe amount.
DEGRADATIONS: dict[str, tuple[Callable[..., Image.Image], str, tuple[float, ...]]] = {
    "noise": (lambda low, levels: with_noise(low, levels / 255), "noise {} / 255", (5, 12, 40)),
    "JPEG": (lambda low, level: compress_photo(low, "JPEG", level), "JPEG quality {}", QUALITIES),
    "WebP": (lambda low, level: compress_photo(low, "WEBP", level), "WebP quality {}", QUALITIES),
    "motion blur": (add_motion_blur, "blur of {} pixels", (3, 5, 7)),
    "stretching": (stretch_photo, "stretched {} times", (1.5, 2, 2.5)),
}
DETECTED = "stretching, detected first"  # the one case that runs the whole `facesr upscale` model
DEGRADATIONS[DETECTED] = DEGRADATIONS["stretching"]


def make_example_photo() -> Image.Image:
    """Return NASA's portrait of Eileen Collins, from scikit-image, beside a frame of Carphone."""
    photo = Image.new("RGB", (400, 256), (235, 235, 235))
    photo.paste(Image.fromarray(data.astronaut()[:256, 122:326]))
    photo.paste(next(read_pictures(carphone_path())), (208, 56))
    return photo


def load_photo_and_faces(path: str | Path | None) -> tuple[Image.Image, list[Array]]:
    """Return the photograph at `path` and its faces, or the example if it has no face."""
    photo = read_photo(path) if path else make_example_photo()
    if faces := find_faces(photo):
        return photo, faces
    print("No face was found, so the example is used. In section 5 you can add a face yourself.")
    return make_example_photo(), find_faces(make_example_photo())


def make_photo_picture(image: Image.Image, title: str = "", marks: Sequence[Mark] = ()) -> Picture:
    """Return a panel of the Pillow `image`, with a `title` and `marks`."""
    return Picture(np.asarray(image) / np.float32(255), title, marks)


def plot_restoration(result: Restoration, name: str) -> Sheet:
    """Plot the LR input of `result`, titled `name`, its two estimates and the ground truth."""
    row = [
        make_photo_picture(result.low, f"{name}\n{result.low.width} × {result.low.height} pixels"),
        make_photo_picture(result.bicubic, f"bicubic\n{result.psnr(result.bicubic):.1f} dB"),
        make_photo_picture(result.restored, f"restored\n{result.psnr(result.restored):.1f} dB"),
        make_photo_picture(result.truth, "ground truth"),
    ]
    return Sheet(row)


def plot_detection(photo: Image.Image, proposals: list[Array], face: Array) -> Sheet:
    """Plot the detector's `proposals` in `photo`, and supervised descent converging on `face`."""
    grey = photo.convert("L")
    outlines = []
    for proposal in proposals:
        x, y = proposal.mean(axis=0)
        radius = 1.25 * float(eye_distance(proposal))
        outlines.append(box(x - radius, y - radius, x + radius, y + radius, width=1))
    descent = load_supervised_descent()
    levels = make_octaves(np.asarray(grey))
    start = face + eye_distance(face) * np.array([0.22, -0.18])
    head = compute_head_box(face, photo.size, grow=0.65)
    panels = [make_photo_picture(grey, f"stage 1:\n{len(proposals)} boxes", outlines)]
    for steps, title in {0: "a poor start", 1: "after one step", 5: "after five steps"}.items():
        points = replace(descent, stages=descent.stages[:steps]).refine(levels, start)
        marks = [Dots(*(points - head[:2]).T, size=7, colour=SKY if steps else ORANGE)]
        panels.append(make_photo_picture(grey.crop(head), f"stage 2:\n{title}", marks))
    return Sheet(panels, height=150)


def plot_alignment(photo: Image.Image, points: Array, train: Faces) -> Sheet:
    """Plot the face at `points` in `photo` before and after alignment, and a face of `train`."""
    head_box = compute_head_box(points, photo.size, grow=1.4)
    head = as_grey(photo.crop(head_box))
    original = points - head_box[:2]
    face, aligned = align_face(head, original, train.shape)
    target = Dots(*target_landmarks(train.shape).T, colour=ORANGE, size=9)
    panels = [
        Picture(head, "as found", [Dots(*original.T, colour=SKY, size=5)]),
        Picture(
            face, "aligned\n(target in orange)", [target, Dots(*aligned.T, colour=SKY, size=5)]
        ),
        Picture(train.images[0], "a training face"),
    ]
    return Sheet(panels, height=150)


def plot_channel_losses(truth: Image.Image, mixes: dict[str, Image.Image]) -> Sheet:
    """Plot `truth` beside `mixes`, in which some channels have lost their detail."""
    panels = [make_photo_picture(mix.convert("RGB"), name) for name, mix in mixes.items()]
    return Sheet([make_photo_picture(truth, "ground truth"), *panels])


def plot_chromas(luminance: Array, chromas: dict[str, Array]) -> Sheet:
    """Plot `luminance` combined with each of the (2, H, W) `chromas`. All are in [0, 1]."""
    panels = []
    for name, chroma in chromas.items():
        channels = [as_picture(channel) for channel in (luminance, *chroma)]
        panels.append(make_photo_picture(Image.merge("YCbCr", channels).convert("RGB"), name))
    return Sheet(panels)


def plot_deviation(deviation: Array, error: Array) -> Sheet:
    """Plot the standard `deviation` of eight estimates and the real `error`, on separate scales."""
    spread = Picture(deviation, "standard deviation\nof the eight estimates", heat=8 / 255)
    return Sheet([spread, Picture(error, "the real error", heat=48 / 255)])


def plot_jpeg_estimates(models: dict[str, Upscaler], truth: Array, quality: int) -> Sheet:
    """Plot each of `models` on an LR image of `truth` that was saved as JPEG at `quality`."""
    camera = Camera(4, jpeg=quality)
    low = camera.capture(truth)
    height, width = truth.shape
    estimates = {"bicubic": camera.enlarge(low, truth.shape)}
    estimates |= {name: model.upscale(low)[:height, :width] for name, model in models.items()}
    return compare(low, estimates, truth)


def plot_jpeg_gains(gains: pd.DataFrame) -> Figure:
    """Plot the `gains` over bicubic against JPEG quality, with a line for each model."""
    figure, ax = subplots(size=(640, 270))
    plot_curves(ax, gains)
    ax.set(xlabel="JPEG quality of the input", ylabel="gain over bicubic (dB)")
    return figure


def make_degradation_explorer(photo: Image.Image, face: Array, network: Upscaler) -> Explorer:
    """Show `network` on the `face` in `photo`, reduced and then degraded in one of several ways."""
    photo_model = PhotoModel(network, network.camera.factor)

    def draw(kind: str, strength: int) -> Sheet:
        degrade, caption, amounts = DEGRADATIONS[kind]
        amount = amounts[strength - 1]
        model = photo_model if kind == DETECTED else network
        result = reduce_and_restore(photo, face, model, damage=lambda low: degrade(low, amount))
        return plot_restoration(result, caption.format(amount))

    kind = choice("damage", list(DEGRADATIONS), "JPEG")
    return Explorer(draw, kind=kind, strength=slider("strength", 1, 3, 2))
