"""The playground's pictures. They are public, because its generated code calls them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...arrays import Array, validate_choice
from ...experiments import ClipScene
from ...metrics import psnr, ssim
from ...video import Track, landmark_error
from ..marks import BLUE, GREY, ORANGE, Dots, Line, box, make_crosses
from ..panels import Chart, Picture
from ..sheet import Sheet

MAX_ERROR = 60  # grey levels at the end of the colour scale; few pixels have larger errors
MARGIN = 6  # LR pixels around the face in a clip: the default of `make_clip`
Centre = tuple[float, float]


def image_screen(
    low: Array,
    estimates: Mapping[str, Array],
    truth: Array,
    *,
    large: str = "results",
    zoom: int = 4,
    centre: Centre = (0.3, 0.45),
) -> Sheet:
    """Draw two estimates of one face, with their scores, their errors and a zoom.

    Parameters
    ----------
    low : (h, w) ndarray
        The LR input.
    estimates : dict of str to (H, W) ndarray
        The two estimates, by title.
    truth : (H, W) ndarray
        The ground truth.
    large : {"results", "errors", "zoom"}
        The row of pictures to show large.
    zoom : int
        The magnification of the zoomed pictures.
    centre : (float, float)
        The ``(x, y)`` of their centre, as fractions of the width and the height.

    Returns
    -------
    Sheet
        The figure.
    """
    rows = _make_rows(low, estimates, truth, zoom, centre)
    titles = [
        f"{name}\n{psnr(image, truth):.2f} dB, SSIM {ssim(image, truth):.3f}"
        for name, image in estimates.items()
    ]
    small = [panel for view, row in rows.items() if view != large for panel in row]
    return Sheet(_make_large_row(rows, large, titles), small, height=[224, 112])


def clip_screen(
    scene: ClipScene,
    results: Mapping[str, tuple[Track, Array]],
    *,
    frame: int = 0,
    large: str = "results",
    zoom: int = 4,
    centre: Centre = (0.3, 0.45),
) -> Sheet:
    """Draw two results on one clip, with one tracked frame and a chart of the landmark errors.

    Parameters
    ----------
    scene : ClipScene
        The clip.
    results : dict of str to (Track, ndarray)
        Two pairs of a track and a fused ``(H, W)`` frame, by title.
    frame : int
        The index of the frame on which the landmarks are drawn.
    large : {"results", "errors", "zoom"}
        The row of pictures to show large.
    zoom : int
        The magnification of the zoomed pictures.
    centre : (float, float)
        The ``(x, y)`` of their centre, as fractions of the width and the height.

    Returns
    -------
    Sheet
        The figure.
    """
    clip = scene.clip
    factor = scene.camera.factor
    faces = {name: crop_margin(face, factor) for name, (_, face) in results.items()}
    low = crop_margin(clip.frames[0], 1)
    rows = _make_rows(low, faces, crop_margin(clip.sharp, factor), zoom, centre)
    titles = []
    for name, (track, face) in results.items():
        note = "(lost, so bicubic)" if track.lost[0] else "in the face"
        titles.append(f"{name}\n{scene.scores(track, face)['psnr']:.2f} dB {note}")
    frames = []
    curves = []
    for (track, _), side, colour in zip(results.values(), "AB", (BLUE, ORANGE), strict=True):
        errors = landmark_error(track.landmarks, clip.landmarks)
        dots = Dots(*track.landmarks[frame].T, colour=colour)
        title = f"{side}: lost" if track.lost[frame] else f"{side}: {errors[frame]:.2f} px off"
        marks = [*make_crosses(clip.landmarks[frame]), dots]
        frames.append(Picture(clip.frames[frame], title, marks))
        curves.append(Line(np.arange(len(errors)), errors, side, colour=colour))
    y_max = 1.4 * max(0.5, *(curve.y.max() for curve in curves))  # the legend needs the space
    cursor = Line([frame, frame], [0, y_max], colour=GREY, width=1)
    means = ", ".join(f"{curve.label} {curve.y.mean():.2f}" for curve in curves)
    title = f"landmark error (mean: {means})"
    chart = Chart([*curves, cursor], title, "frame", "LR pixels", ylim=(0, y_max), width=290)
    return Sheet(_make_large_row(rows, large, titles), [*frames, chart], height=[224, 150])


def crop_margin(image: Array, factor: int) -> Array:
    """Crop `image`, a clip's frame 0 enlarged by `factor`, to the original photograph."""
    margin = MARGIN * factor
    return image[margin:-margin, margin:-margin]


def _make_rows(
    low: Array, estimates: Mapping[str, Array], truth: Array, zoom: int, centre: Centre
) -> dict[str, list[Picture]]:
    """Return three rows of pictures by name, each with A, B and a reference."""
    shape = np.array(truth.shape)
    size = np.maximum(shape // zoom, 1)
    top, left = np.clip(shape * centre[::-1] - size / 2, 0, shape - size).astype(int)
    bottom, right = size + (top, left)
    outline = box(left - 0.5, top - 0.5, right - 0.5, bottom - 0.5, width=1)
    window = np.s_[top:bottom, left:right]
    images = dict(zip("AB", estimates.values(), strict=True))
    results = [Picture(image, f"result {side}") for side, image in images.items()]
    errors = [
        Picture(255 * (image - truth), f"error {side}", signed=MAX_ERROR, unit="levels")
        for side, image in images.items()
    ]
    zooms = [Picture(image[window], f"zoom {side}") for side, image in images.items()]
    return {
        "results": [*results, Picture(truth, "ground truth", [outline])],
        "errors": [*errors, Picture(low, "LR input")],
        "zoom": [*zooms, Picture(truth[window], "zoom, truth")],
    }


def _make_large_row(
    rows: Mapping[str, list[Picture]], view: str, titles: list[str]
) -> list[Picture]:
    """Return ``rows[view]`` with these `titles` for A and B."""
    validate_choice(view, rows, "large")
    *compared, reference = rows[view]
    titled = [replace(panel, title=title) for panel, title in zip(compared, titles, strict=True)]
    return [*titled, reference]
