"""Figures of lesson 4, the part-based model. Those of the search are in `search`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces, load_faces, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Figure,
    Picture,
    Sheet,
    plot_curves,
    subplots,
)
from facesr_lite.data import eye_distance
from facesr_lite.experiments import mean_over_people, score_rows
from facesr_lite.video import (
    LEAVES,
    NOSE,
    PART_NAMES,
    PartModel,
    locations_of,
    part_mask,
    paste_parts,
)

from ..part_marks import PART_COLOURS, make_eigen_image, make_part_outlines, project_parts

# Takes an enlarged image, its (4, 3) part locations and the noise. Returns (4, k) coefficients.
type AppearanceEstimator = Callable[[Array, Array, float], Array]
CROP_SIDE = 2.0  # of a zoomed crop, in eye distances: just enough for the four boxes
CROP_HEIGHT = 200  # in screen pixels; two rows of crops and the controls fit in one screen


def select_people(faces: Faces) -> Faces:
    """Return one image of each person in `faces`. On ORL's last fold, women are first and third."""
    people = faces.one_each()
    first = [index for index in (1, 3, 6) if index < len(people)]
    return people[first + [index for index in range(len(people)) if index not in first]]


def crop_face(image: Array, landmarks: Array) -> Array:
    """Return the square of `image` that contains the parts at `landmarks`, at CROP_HEIGHT."""
    side = min(round(CROP_SIDE * float(eye_distance(landmarks))), *image.shape)
    centre = (landmarks.min(axis=0) + landmarks.max(axis=0))[::-1] / 2
    top, left = np.clip(centre - side / 2, 0, np.subtract(image.shape, side)).round().astype(int)
    offsets = np.arange(CROP_HEIGHT) * side // CROP_HEIGHT
    return image[np.ix_(top + offsets, left + offsets)]


def plot_preview() -> Sheet:
    """Plot two noisy test faces, with their parts reconstructed from forty coefficients."""
    train, test = load_faces("orl").split(fold=4)
    model = PartModel().fit(train)
    camera = Camera(4, noise=20 / 255)
    people = select_people(test)[:2]
    rows: list[list[Picture]] = []
    for truth, landmarks in zip(people.images, people.require_landmarks(), strict=True):
        low = camera.capture(truth, rng=0)
        bicubic = camera.enlarge(low)
        crops = {
            "enlarged (bicubic)": bicubic,
            "four parts redrawn": project_parts(model, bicubic, landmarks),
            "ground truth": truth,
        }
        row = [Picture(low, "input, with noise of\n20 grey levels")]
        row += [Picture(crop_face(image, landmarks), title) for title, image in crops.items()]
        rows.append([replace(picture, title="") for picture in row] if rows else row)
    return Sheet(*rows, height=CROP_HEIGHT)


def plot_part_patches(model: PartModel, train: Faces) -> Sheet:
    """Plot three faces of `train`, and the patches that `model` crops from them."""
    people = train.one_each()
    people = people[np.unique(np.array([0, 6, 25]) % len(people))]  # on ORL, a man and two women
    rows: list[list[Picture]] = []
    for image, landmarks in zip(people.images, people.require_landmarks(), strict=True):
        names = [""] * 4 if rows else PART_NAMES
        patches = map(Picture, model.cut(image, locations_of(landmarks)), names, strict=True)
        rows.append([Picture(image, "", make_part_outlines(landmarks)), *patches])
    return Sheet(*rows, height=120)


def plot_toy_subspace() -> Figure:
    """Plot the worked example: a subspace of two-pixel patches, and the patches A and B."""
    mean, eigen_image = np.array([100, 100]), np.array([0.6, 0.8])
    figure, ax = subplots(size=(620, 340))
    line = mean + np.outer([-55, 60], eigen_image)
    ax.plot(*line.T, color=BLUE, label="the subspace")
    for name, patch, offset in (("A", (110, 130), (-88, 2)), ("B", (140, 70), (-30, -18))):
        redrawn = mean + eigen_image * (eigen_image @ (patch - mean))
        (residual,) = ax.plot(*np.transpose([patch, redrawn]), "--", color=RED)
        ax.plot(*patch, "o", color=INK)
        ax.annotate(f"{name} = {patch}", patch, offset, textcoords="offset points")
    residual.set_label("a residual")
    ax.plot(118, 124, "o", color=ORANGE, label="A redrawn: (118, 124)")
    ax.plot(*mean, "s", color=GREY, label="the mean: (100, 100)")
    ax.set(xlabel="first pixel (grey levels)", ylabel="second pixel (grey levels)", aspect=1)
    ax.set(xlim=(60, 165), ylim=(55, 150), title="Patches of two pixels, as points")
    figure.legend(loc="outside right center")
    return figure


def plot_eigen_images(model: PartModel) -> Sheet:
    """Plot the mean and the first eigen-images of three parts of `model`."""
    rows = []
    for index in (0, NOSE, 3):
        part = model.parts[index]
        row = [Picture(make_eigen_image(part, j), f"φ{j + 1}") for j in range(len(part.basis[:5]))]
        rows.append([Picture(part.mean, f"mean {PART_NAMES[index]}"), *row])
    title = "The mean and the first eigen-images of three parts"
    return Sheet(*rows, title=title, height=[96, 108, 64])


def plot_offsets(model: PartModel) -> Figure:
    """Plot the training offsets of `model`, and the Gaussian of each location potential."""
    locations = np.array([locations_of(points) for points in model.faces.require_landmarks()])
    offsets = (locations - locations[:, [NOSE]])[..., :2] / np.exp(locations[:, :1, 2:])
    angles = np.linspace(0, 2 * np.pi, 60)
    figure, ax = subplots(size=(620, 330))
    ax.plot(0, 0, "o", color=PART_COLOURS[NOSE], label="nose")
    for leaf in LEAVES:
        ax.plot(
            *offsets[:, leaf].T, ".", markersize=3, color=PART_COLOURS[leaf], label=PART_NAMES[leaf]
        )
        ellipse = 2 * np.linalg.cholesky(model.spreads[leaf]) @ [np.cos(angles), np.sin(angles)]
        (line,) = ax.plot(*(ellipse + model.offsets[leaf, :, None]), color=INK, linewidth=1)
    line.set_label("2 standard deviations")
    ax.set(xlabel="offset across (eye distances)", ylabel="offset down (eye distances)", aspect=1)
    ax.invert_yaxis()
    ax.set_title("The training faces' parts, seen from the nose")
    ax.locator_params(nbins=5)
    figure.legend(loc="outside right center", markerscale=1.8)
    return figure


def plot_kernel_density(model: PartModel, bandwidth: float) -> Figure:
    """Plot the first coefficients of nose and mouth, and their density estimate at `bandwidth`."""
    x, y = (model.parts[i].examples[:, 0] / np.sqrt(model.parts[i].variances[0]) for i in (NOSE, 3))
    axis = np.linspace(-1, 1, 130) * (np.abs([x, y]).max() + 1)
    kernels_x, kernels_y = (np.exp(-(((axis[:, None] - a) / bandwidth) ** 2) / 2) for a in (x, y))
    density = kernels_y @ kernels_x.T
    figure, (left, right) = subplots(1, 2, size=(700, 300), sharex=True, sharey=True)
    left.plot(x, y, ".", markersize=4, alpha=0.6)
    left.set(title="One dot for each training face", ylabel="mouth's $a_1$ (standard deviations)")
    shading = right.contourf(axis, axis, density / density.max(), 10, cmap="Blues")
    right.set(title="The sum of their kernels")
    figure.colorbar(shading, label="density ÷ its maximum")
    for ax in (left, right):
        ax.set(xlabel="nose's $a_1$ (standard deviations)", aspect=1)
    return figure


def compute_noise_gains(
    model: PartModel, test: Faces, camera: Camera, estimate_appearance: AppearanceEstimator
) -> pd.DataFrame:
    """Return the gains over bicubic in the part boxes of `test`, by method and noise level."""
    people = test.one_each()
    tables = []
    for noise in (0, 5, 10, 20, 30, 40):
        lows = replace(camera, noise=noise / 255).capture(people.images, rng=0)
        scores: dict[str, list] = {}
        for low, truth, landmarks in zip(
            lows, people.images, people.require_landmarks(), strict=True
        ):
            bicubic = camera.enlarge(low, truth.shape)
            locations = locations_of(landmarks)
            appearance = estimate_appearance(bicubic, locations, noise / 255)
            true_appearance = model.describe(truth, locations)
            estimates = {
                "bicubic": bicubic,
                "estimated coefficients": paste_parts(bicubic, model, locations, appearance),
                "true coefficients": paste_parts(
                    bicubic, model, locations, true_appearance, blend=False
                ),
            }
            mask = part_mask(landmarks, truth.shape)
            for name, estimate in estimates.items():
                scores.setdefault(name, []).append(psnr(estimate, truth, mask=mask))
        tables.append(score_rows(scores, people.people).assign(noise=noise))
    return mean_over_people(pd.concat(tables), by=["method", "noise"], baseline="bicubic")


def plot_noise_gains(gains: pd.DataFrame) -> Figure:
    """Plot the `gains` from `compute_noise_gains` against the noise."""
    figure, ax = subplots(size=(620, 300))
    plot_curves(ax, gains)
    ax.set(xlabel="noise (grey levels)", ylabel="gain over bicubic (dB)")
    ax.set_title("PSNR inside the four boxes")
    return figure
