"""Figures and explorers on what a camera loses, and on how that loss is scored."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.optimize import brentq

from facesr_lite import Camera, Faces, psnr, ssim
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    Chart,
    Diagram,
    Dots,
    Explorer,
    Figure,
    Line,
    Picture,
    Sheet,
    box,
    choice,
    make_psnr_picture,
    make_size_picture,
    slider,
    subplots,
)

BLURS = ("box", "bicubic", "gaussian")
FREQUENCIES = np.linspace(0, 0.5, 201)  # in cycles per HR pixel
STRIPES_SIZE = 180  # HR pixels across the image of stripes; every factor on the slider divides it
PROFILE_LENGTH = 60  # HR pixels in the chart of one row of stripes: 3 cycles at frequency 0.05


def plot_resolutions(image: Array) -> Sheet:
    """Plot the HR `image` beside its LR images at four factors."""
    lows = [make_size_picture(Camera(m).capture(image), f"factor {m}") for m in (2, 4, 8, 16)]
    return Sheet([make_size_picture(image, "high resolution"), *lows], height=170)


def plot_pixel_values(faces: Faces, index: int) -> Figure:
    """Plot image `index` of `faces`, and the grey levels of 6 x 10 pixels around one eye."""
    image = faces.images[index]
    left, top = np.rint(faces.require_landmarks()[index, 0]).astype(int) - [5, 3]
    crop = image[top : top + 6, left : left + 10]
    figure, (whole_ax, crop_ax) = subplots(1, 2, size=(720, 280), width_ratios=[1, 2])
    outline = box(left - 0.5, top - 0.5, left + 9.5, top + 5.5)
    Picture(image, f"an array of shape {image.shape}", [outline]).draw(whole_ax)
    Picture(crop, "the pixels in the orange box, in grey levels").draw(crop_ax)
    for (row, column), value in np.ndenumerate(crop):
        colour = "black" if value > 0.5 else "white"
        crop_ax.text(column, row, f"{255 * value:.0f}", color=colour, ha="center", va="center")
    return figure


def draw_forward_model_diagram(truth: Array) -> Diagram:
    """Draw the blur, downsampling and noise that turn `truth` into an LR image."""
    camera = Camera(factor=4, blur="gaussian", noise=12 / 255)
    diagram = Diagram(920, 205)
    y = 100
    high = diagram.picture(60, y, truth, "HR image $h$", height=112)
    blur = diagram.block(185, y, "blur", colour=GREY)
    blurred_image = gaussian_filter(truth, camera.factor / 2)
    blurred = diagram.picture(305, y, blurred_image, "blurred", height=112)
    sample = diagram.block(445, y, "keep 1 pixel\nin $m \\times m$", colour=GREY)
    clean = diagram.picture(590, y, camera.reduce(truth), "$Dh$", height=112)
    add = diagram.circle(720, y, "+", radius=14)
    low = diagram.picture(850, y, camera.capture(truth, rng=0), "LR image $l$", height=112)
    diagram.chain(high, blur, blurred, sample, clean, add, low)
    diagram.arrow(diagram.label(720, 35, "noise $n$"), add)
    diagram.group([blur, blurred, sample], "the matrix $D$")
    return diagram


def plot_same_low_images(images: dict[str, Array], camera: Camera) -> Sheet:
    """Plot each of `images`, by title, beside the LR image that `camera` makes of it."""
    pictures = []
    for title, image in images.items():
        pictures += [Picture(image, title), Picture(camera.reduce(image), "its LR image")]
    return Sheet(pictures)


def compute_psf(camera: Camera) -> tuple[Array, Array]:
    """Return HR pixel offsets from the centre of an LR pixel, and their weights in `camera`."""
    size = 7 * camera.factor
    return np.arange(size) - (size - 1) / 2, camera.matrices((size, size))[0][3]


def compute_frequency_response(camera: Camera, frequencies: Array) -> Array:
    """Return the fraction of the amplitude at `frequencies` that passes the blur of `camera`."""
    offsets, weights = compute_psf(camera)
    return np.abs(np.exp(-2j * np.pi * np.outer(frequencies, offsets)) @ weights)


def compute_alias(frequency: float, factor: int) -> float:
    """Return the lowest frequency that equals `frequency` at every `factor`-th pixel."""
    return abs(frequency - round(frequency * factor) / factor)


def make_stripes(frequency: float, positions: Array) -> Array:
    """Return the brightness, from 0 to 1, of stripes of `frequency` at `positions`."""
    return 0.5 + 0.5 * np.cos(2 * np.pi * frequency * positions)


def make_profile_chart(frequency: float, low_row: Array, factor: int) -> Chart:
    """Return a chart of stripes of `frequency`, and of the LR pixels `low_row` that record them."""
    positions = np.linspace(0, PROFILE_LENGTH, 601)
    centres = factor * np.arange(len(low_row)) + (factor - 1) / 2
    return Chart(
        [
            Line(positions, 255 * make_stripes(frequency, positions), "HR", colour=GREY, width=1),
            Line(centres, 255 * low_row, "LR pixels", colour=RED, dotted=True),
        ],
        "the start of one row",
        "position (HR pixels)",
        "grey level",
        xlim=(0, PROFILE_LENGTH),
        ylim=(-10, 265),
        width=520,
    )


def make_psf_chart(camera: Camera) -> Chart:
    """Return a chart of the point spread function of `camera`."""
    offsets, weights = compute_psf(camera)
    return Chart(
        [Line(offsets, weights, dotted=True)],
        f"the {camera.blur} PSF at factor {camera.factor}",
        "distance from the centre (HR pixels)",
        "weight",
        xlim=(-12, 12),
        ylim=(-0.06, 0.53),
        width=370,
    )


def make_response_chart(camera: Camera, frequency: float) -> Chart:
    """Return a chart of the frequency response of `camera`, with a dot at `frequency`."""
    (response,) = compute_frequency_response(camera, np.array([frequency]))
    nyquist = 1 / (2 * camera.factor)
    return Chart(
        [
            Line(FREQUENCIES, compute_frequency_response(camera, FREQUENCIES), colour=BLUE),
            Line([nyquist, nyquist], [0, 1], "Nyquist limit", colour=GREY, dashed=True),
            Dots([frequency], [response], "these stripes", colour=ORANGE, size=11),
        ],
        f"the blur keeps {response:.0%} of the contrast of these stripes",
        "frequency (cycles per HR pixel)",
        "fraction kept",
        xlim=(-0.01, 0.51),
        ylim=(-0.05, 1.05),
        width=520,
    )


def make_aliasing_explorer() -> Explorer:
    """Return an explorer of stripes seen through a camera."""

    def draw(frequency: float, factor: int, blur: str) -> Sheet:
        camera = Camera(factor, blur=blur)
        stripes = np.tile(make_stripes(frequency, np.arange(STRIPES_SIZE)), (STRIPES_SIZE, 1))
        low = camera.reduce(stripes)
        return Sheet(
            [
                Picture(stripes, f"HR: frequency {frequency:.2f}"),
                Picture(low, f"LR: frequency {compute_alias(frequency, factor):.2f}"),
                make_profile_chart(frequency, low[0], factor),
            ],
            [make_psf_chart(camera), make_response_chart(camera, frequency)],
            height=[180, 195],
        )

    return Explorer(
        draw,
        frequency=slider("frequency f", 0.01, 0.5, 0.2, step=0.01),
        blur=choice("point spread function", BLURS),
        factor=slider("factor m", 2, 6, 4),
    )


def degrade_to_psnr(truth: Array, decibels: float = 25) -> dict[str, Array]:
    """Return a brighter, a blurred and a noisy copy of `truth`, each with a PSNR of `decibels`."""
    noise = np.random.default_rng(0).standard_normal(truth.shape)

    def degrade(kind: str, amount: float) -> Array:
        if kind == "blurred":
            return gaussian_filter(truth, 30 * amount)
        return np.clip(truth + amount * (noise if kind == "noisy" else 1), 0, 1)

    def compute_gap(amount: float, kind: str) -> float:
        return psnr(degrade(kind, amount), truth) - decibels

    kinds = ("brighter", "blurred", "noisy")
    return {kind: degrade(kind, brentq(compute_gap, 0.01, 1, (kind,), xtol=1e-5)) for kind in kinds}


def plot_equal_psnr(truth: Array) -> Sheet:
    """Plot degraded copies of `truth` that have equal PSNR and different SSIM."""
    pictures = [
        Picture(image, f"{kind}\n{psnr(image, truth):.1f} dB, SSIM {ssim(image, truth):.2f}")
        for kind, image in degrade_to_psnr(truth).items()
    ]
    return Sheet([Picture(truth, "ground truth"), *pictures])


def make_bicubic_explorer(truths: Array) -> Explorer:
    """Return an explorer of the error of bicubic interpolation on the HR images `truths`."""

    def draw(factor: int, noise: int, person: int) -> Sheet:
        truth = truths[person - 1]
        camera = Camera(factor, noise=noise / 255)
        low = camera.capture(truth, rng=0)
        bicubic = camera.enlarge(low, truth.shape)
        pictures = [
            make_size_picture(low),
            make_psnr_picture(bicubic, truth, "bicubic"),
            make_size_picture(truth, "ground truth"),
            Picture(truth - bicubic, "error:\nground truth − bicubic", signed=64 / 255),
        ]
        return Sheet(pictures, title=f"Factor {factor}, noise of {noise} grey levels")

    return Explorer(
        draw,
        factor=slider("factor m", 2, 16, 4),
        noise=slider("noise (grey levels)", 0, 40, 0),
        person=slider("person", 1, len(truths), len(truths) - 1),
    )
