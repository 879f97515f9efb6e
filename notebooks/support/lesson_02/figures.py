"""Figures and explorers of lesson 2, residual databases."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from facesr_lite import Camera, Faces
from facesr_lite.arrays import Array, Shape
from facesr_lite.classroom import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Explorer,
    Figure,
    Picture,
    Sheet,
    make_comparison_row,
    make_psnr_picture,
    plot_intervals,
    slider,
    subplots,
    switch,
)
from facesr_lite.experiments import first_paper, mean_over_people
from facesr_lite.still import Global, Residual, residual_database

# The end of the colour bar of residuals. Whole-face methods make errors of about this size.
RESIDUAL_SCALE = 64 / 255
EXAMPLE_PERSON = 6  # an index among the test people; in ORL's fold 4, a woman who faces the camera


def get_example_person(test: Faces) -> int:
    """Return the label of the person of `test` whom the lesson follows."""
    people = test.one_each().people.tolist()
    return people[EXAMPLE_PERSON % len(people)]


def plot_preview(faces: Faces, person: int, camera: Camera) -> Sheet:
    """Plot `person` of `faces`, restored with a leak-free database and with a leaky one."""
    truth = faces.images[faces.people == person][0]
    train = faces[faces.people != person]
    leaky = residual_database(Global(), faces, camera).drop_people(person)
    models = {
        "lesson 1's method": Global(),
        "corrected, experiment A": Residual(method=2),
        "corrected, experiment B": Residual(method=2, database=leaky),
    }
    low = camera.capture(truth)
    estimates = {name: model.fit(train, camera).upscale(low) for name, model in models.items()}
    return Sheet(make_comparison_row(low, estimates, truth))


def plot_residuals(truth: Array, estimate: Array, low: Array, low_residual: Array) -> Sheet:
    """Plot the unknown residual ``truth - estimate`` above the known `low_residual`."""
    hr_row = [
        Picture(truth, "ground truth h\n(unknown)"),
        Picture(estimate, "estimate ĥ"),
        Picture(truth - estimate, "HR residual e\n(unknown)", signed=RESIDUAL_SCALE),
    ]
    lr_row = [
        Picture(low, "LR input l"),
        Picture(low - low_residual, "estimate after\nthe camera, Dĥ"),
        Picture(low_residual, "LR residual r\n(known)", signed=RESIDUAL_SCALE),
    ]
    return Sheet(hr_row, lr_row)


def make_rounds_explorer(models: Mapping[int, Residual], test: Faces, person: int) -> Explorer:
    """Show the last round of each of `models` on a face of `test`, at first that of `person`."""
    people = test.one_each()

    def draw(method: int, face: int) -> Sheet:
        model = models[method]
        truth = people.images[face - 1]
        rounds = model.iterate_rounds(model.camera.capture(truth)[None])
        last = rounds[-1]
        panels = [
            make_psnr_picture(last.before[0], truth, "before the round"),
            Picture(last.low_residual[0], "LR residual r", signed=RESIDUAL_SCALE / 4),
            Picture(last.correction[0], "estimated correction", signed=RESIDUAL_SCALE),
            Picture(truth - last.before[0], "correction needed, e", signed=RESIDUAL_SCALE),
            make_psnr_picture(last.after[0], truth, "after the round"),
        ]
        return Sheet(panels, title=f"Method {method}, round {len(rounds)}, test face {face}")

    return Explorer(
        draw,
        method=slider("method", 1, 3, 1),
        face=slider("test face", 1, len(people), people.people.tolist().index(person) + 1),
    )


def compute_residual_angles(
    model: Residual, stored_residuals: Array, test: Faces, person: int
) -> tuple[Array, Array]:
    """Return the angles in degrees from the LR residual that `model` corrects for `person`.

    The first array is for `stored_residuals`, and the second for the other people of `test`.
    """
    camera = model.camera
    (only_round,) = model.iterate_rounds(camera.capture(test.images))

    def compute_directions(residuals: Array) -> Array:
        vectors = camera.enlarge(residuals).reshape(len(residuals), -1)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    test_directions = compute_directions(only_round.low_residual)
    direction = test_directions[test.people == person][0]
    to_stored, to_test_faces = (
        np.degrees(np.arccos((directions @ direction).clip(-1, 1)))
        for directions in (
            compute_directions(stored_residuals),
            test_directions[test.people != person],
        )
    )
    return to_stored, to_test_faces


def plot_orthogonality(
    model: Residual, stored_residuals: Array, test: Faces, person: int
) -> Figure:
    """Plot the two-pixel example, beside the angles from `compute_residual_angles`."""
    figure, (plane, measured) = subplots(1, 2, size=(900, 300))
    plane.axhline(2, color=GREY, linestyle="--", linewidth=1)
    plane.plot([1, 5, 2], [2, 2, 5], "o", color=INK)
    arrows = [((2, 2), (2, 5), RED), ((5, 1.75), (1, 1.75), BLUE), ((1, 1.45), (5, 1.45), BLUE)]
    for start, end, colour in arrows:
        plane.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 2})
    labels = [
        (0.7, 2.25, "$l_1$", INK),
        (5, 2.25, "$l_2$", INK),
        (2.2, 5, "input $l$", INK),
        (2.15, 3.4, "its residual $r$", RED),
        (1.1, 0.85, "stored residuals $r_1$ and $r_2$", BLUE),
        (5.6, 2.15, "all mixes", GREY),
    ]
    for x, y, text, colour in labels:
        plane.text(x, y, text, color=colour, size=11)
    plane.set(xlim=(0, 7.5), ylim=(0.5, 5.6), aspect="equal", xlabel="pixel 1", ylabel="pixel 2")
    plane.set_title("Images of two pixels")
    for row, angles in enumerate(compute_residual_angles(model, stored_residuals, test, person)):
        measured.plot(angles, row + np.linspace(-0.3, 0.3, len(angles)), "o", markersize=3)
    measured.set_yticks([0, 1], ["stored\nresiduals", "residuals of\nother test faces"])
    measured.set(title="Real faces: one dot for each residual", xlabel="angle with $r$ (degrees)")
    return figure


def make_watermark(shape: Shape, camera: Camera) -> Array:
    """Return an image of `shape` with the word LEAK, in the null space of `camera`."""
    word = Image.new("L", (26, 12))
    ImageDraw.Draw(word).text((13, 6), "LEAK", 255, anchor="mm", font_size=10)
    height, width = shape
    mask = np.zeros(shape, np.float32)
    mask[height // 12 :][: width // 3] = np.asarray(word.resize((width, width // 3))) > 90
    stripes = 0.3 * mask * (-1) ** np.arange(width, dtype=np.float32)
    return camera.project(stripes, np.zeros(camera.low_shape(shape), np.float32))


def make_leak_explorer(faces: Faces, person: int, camera: Camera) -> Explorer:
    """Show method 2 with and without the leak, on `person` of `faces` with a hidden watermark."""
    index = faces.people.tolist().index(person)
    train = faces[faces.people != person]
    marked = faces.images.copy()
    marked[index] += make_watermark(faces.shape, camera)
    datasets = {False: faces, True: Faces(marked, people=faces.people)}
    models = dict.fromkeys([(False, False), (False, True)], Residual(method=2).fit(train, camera))
    for watermarked, dataset in datasets.items():
        leaky = residual_database(Global(), dataset, camera).drop_people(person)
        models[True, watermarked] = Residual(method=2, database=leaky).fit(train, camera)

    def draw(leak: bool, watermarked: bool, noise: float) -> Sheet:
        model = models[leak, watermarked]
        truth = datasets[watermarked].images[index]
        low = Camera(camera.factor, blur=camera.blur, noise=noise / 255).capture(truth, rng=0)
        estimates = {"lesson 1's method": model.first.upscale(low), "method 2": model.upscale(low)}
        experiment = "Experiment B, with the leak" if leak else "Experiment A, without the leak"
        title = f"{experiment}; noise of {noise} grey levels"
        return Sheet(make_comparison_row(low, estimates, truth), title=title)

    return Explorer(
        draw,
        leak=switch("leak: build the database, then drop the person", True),
        watermarked=switch("write on the ground truth", True),
        noise=slider("noise (grey levels)", 0, 20, 0),
    )


def plot_table_1(rows: pd.DataFrame) -> Figure:
    """Plot the gains over bicubic in `rows`, beside those of the paper's Table 1."""
    paper_names = {"lesson 1's method": "global"} | {
        f"method {number}": f"residual-{number}, one database" for number in (1, 2, 3)
    }
    names = paper_names | {"method 2, with the leak": "residual-2, LEAKY"}
    gains = mean_over_people(rows, baseline="bicubic").loc[list(names.values())]
    colours = [BLUE] * len(paper_names) + [RED]
    return plot_gains(gains.set_axis(list(names)), first_paper.TABLE_1, paper_names, colours)


def plot_gains(
    gains: pd.DataFrame,
    published: Mapping[str, tuple[float, float]],
    paper_names: Mapping[str, str],
    colour: str | list[str] = BLUE,
) -> Figure:
    """Plot `gains` over bicubic in `colour`, beside those of the `published` table.

    `paper_names` maps a row of `gains` to its key in `published`.
    """
    paper_gains = pd.Series({name: published[key][0] for name, key in paper_names.items()})
    paper_gains = paper_gains.reindex(gains.index) - published["bicubic"][0]
    figure, ax = subplots(size=(860, 240))
    plot_intervals(ax, gains, "gain over bicubic (dB)", colour=colour, digits=1)
    ax.plot([], "o", color=BLUE, label="ours, with a 95% interval")
    ax.plot(paper_gains, range(len(gains)), "D", color=ORANGE, label="the paper, on its own faces")
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure
