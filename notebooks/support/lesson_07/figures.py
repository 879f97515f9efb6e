"""Figures of lesson 7 on fusing many frames into one HR face."""

from collections.abc import Callable, Mapping

import numpy as np

from facesr_lite import Camera, psnr
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    SKY,
    Chart,
    Dots,
    Explorer,
    Line,
    Picture,
    Sheet,
    box,
    choice,
    steps,
)
from facesr_lite.data import eye_distance
from facesr_lite.experiments import compare_fusions, face_mask, psnr_in_parts
from facesr_lite.geometry import to_high
from facesr_lite.photos import load_faces
from facesr_lite.video import PART_NAMES, Clip, PartModel, make_clip, track


def plot_preview(dataset: str) -> Sheet:
    """Plot noisy frames of a face of `dataset`, and the HR face that is fused from them."""
    train, test = load_faces(dataset).split(0)
    train = train.one_each()[:64]
    camera = Camera(4, blur="box", noise=10 / 255)
    clip = make_clip(test.images[0], test.require_landmarks()[0], camera, margin=0, rng=0)
    face_track = track(clip.frames, clip.landmarks[0], PartModel().fit(train), camera, rng=0)
    faces = compare_fusions(clip.frames, face_track, train, camera)
    mosaic = np.block([list(clip.frames[first : first + 4]) for first in range(0, 16, 4)])
    return Sheet(
        [
            Picture(mosaic, "16 of the 20 frames"),
            Picture(faces["bicubic"], "frame 0, enlarged"),
            Picture(faces["prior"], "all 20, fused"),
            Picture(clip.sharp, "ground truth"),
        ]
    )


def make_stripes_explorer() -> Explorer:
    """Show how a shifted second frame distinguishes fine stripes from their alias."""
    x = np.linspace(0, 8, 321)

    def sample_wave(cycles: float, positions: Array) -> Array:
        return np.cos(2 * np.pi * cycles * positions)

    def draw(shift: float) -> Sheet:
        first = np.arange(9.0)
        second = np.arange(8.0) + shift
        marks = [
            Line(x, sample_wave(0.75, x), "the scene", colour=INK),
            Line(x, sample_wave(0.25, x), "its alias", colour=GREY, dashed=True),
            Dots(first, sample_wave(0.75, first), "frame 0", colour=BLUE, size=12),
            Dots(second, sample_wave(0.75, second), "frame 1", colour=ORANGE, size=9),
        ]
        rms = np.sqrt(np.mean((sample_wave(0.75, second) - sample_wave(0.25, second)) ** 2))
        title = f"The alias misses frame 1's samples by {rms:.2f} (root mean square)"
        labels = "position (LR pixels)", "brightness"
        chart = Chart(marks, title, *labels, xlim=(-0.2, 8.2), ylim=(-1.2, 1.2), width=860)
        return Sheet([chart], height=270)

    return Explorer(draw, shift=steps("shift (LR pixels)", [n / 8 for n in range(9)], 0.0))


def plot_sample_positions(clip: Clip, positions: Array, factor: int) -> Sheet:
    """Plot the `positions` of the pixels of 1, 4 and all frames, around one eye of `clip`."""
    left, top = (to_high(clip.landmarks[0, 0], factor) - 12).round().astype(int).clip(0)
    eye = clip.sharp[top : top + 24, left : left + 24]
    panels = []
    for count in (1, 4, len(positions)):
        points = positions[:count] - complex(left, top)
        marks = [
            Dots(points[1:].real, points[1:].imag, colour=ORANGE, size=4),
            Dots(points[0].real, points[0].imag, colour=SKY, size=7),
        ]
        panels.append(Picture(eye, f"{count} frame{'s' * (count > 1)}", marks))
    return Sheet(panels, title="Pixel centres around one eye: frame 0 in blue", height=264)


def plot_estimates(clip: Clip, faces: Mapping[str, Array]) -> Sheet:
    """Plot `faces`, the estimates of frame 0 of `clip`, beside the ground truth."""
    row = _make_panels(clip, faces)
    height, width = clip.sharp.shape
    return Sheet(row, height=min(244, int(860 / len(row) * height / width)))  # fits the page


def make_penalty_explorer(clip: Clip, faces: Mapping[float, Array]) -> Explorer:
    """Show `faces`, the least-squares estimates of `clip` by penalty, and their PSNR."""
    penalties = list(faces)
    scores = [psnr_in_parts(face, clip) for face in faces.values()]
    best = int(np.argmax(scores))
    limits: dict = {
        "xlim": (0.7 * min(penalties), 1.4 * max(penalties)),
        "ylim": (min(scores) - 1, max(scores) + 1),
    }

    def draw(penalty: float) -> Sheet:
        index = penalties.index(penalty)
        first = min(index, best)  # hide the rest of the curve, which the reader predicts
        marks = [Line(penalties[first:], scores[first:]), Dots(penalty, scores[index], size=12)]
        chart = Chart(marks, "", "penalty λ", "PSNR of this clip (dB)", logx=True, **limits)
        row = _make_panels(clip, {f"λ = {penalty:g}": faces[penalty]})
        return Sheet([*row, chart], height=250)

    return Explorer(draw, penalty=steps("penalty λ", penalties, penalties[best]))


def make_neighbours_explorer(
    estimate: Array, landmarks: Array, size: int, find_neighbours: Callable[[int, int], Array]
) -> Explorer:
    """Show the training patches from `find_neighbours` for the tile on each of `landmarks`."""
    max_corner = np.subtract(estimate.shape, size)
    corners = (landmarks[:, ::-1] - size / 2).round().astype(int).clip(0, max_corner)
    neighbours = [find_neighbours(top, left) for top, left in corners]

    def draw(part: int) -> Sheet:
        top, left = corners[part]
        indices = np.arange(15) * len(neighbours[part]) // 15
        subset = neighbours[part][indices].reshape(3, 5, size, size)
        padded = np.pad(subset, [(0, 0), (0, 0), (1, 1), (1, 1)], constant_values=1)
        outline = box(left - 0.5, top - 0.5, left + size - 0.5, top + size - 0.5)
        return Sheet(
            [
                Picture(estimate, "Tikhonov", [outline]),
                Picture(estimate[top : top + size, left : left + size], "the tile"),
                Picture(np.block([list(row) for row in padded]), "15 neighbours, near to far"),
            ],
            height=216,
        )

    return Explorer(draw, part=choice("tile", [(name, n) for n, name in enumerate(PART_NAMES)]))


def make_frames_explorer(clip: Clip, results: Mapping[int, Mapping[str, Array]]) -> Explorer:
    """Show `results`, the fusions of `clip` by number of frames, with and without the prior."""
    counts = list(results)
    names = ["least-squares", "prior"]
    scores = {name: [psnr_in_parts(results[n][name], clip) for n in counts] for name in names}

    def draw(count: int) -> Sheet:
        current = [scores[name][counts.index(count)] for name in names]
        marks = [Line(counts, scores[name], name, dotted=True) for name in names]
        chart = Chart(
            [*marks, Dots([count] * 2, current, colour=INK, size=10)],
            xlabel="frames",
            ylabel="PSNR of this clip (dB)",
            xticks={n: str(n) for n in counts},
            logx=True,
            width=340,
        )
        row = _make_panels(clip, {name: results[count][name] for name in names})
        return Sheet([*row, chart])

    return Explorer(draw, count=steps("frames", counts, counts[-2]))


def plot_real_estimates(truth: Array, landmarks: Array, faces: Mapping[str, Array]) -> Sheet:
    """Plot `faces`, scored against `truth` in the face region and cropped around `landmarks`."""
    mask = face_mask(landmarks, truth.shape)
    radius = int(1.6 * eye_distance(landmarks))
    left, top = (landmarks.mean(axis=0) - radius).round().astype(int).clip(0)
    head = np.s_[top : top + 2 * radius, left : left + 2 * radius]
    panels = [
        Picture(face[head], f"{name}\n{psnr(face, truth, mask=mask):.1f} dB")
        for name, face in faces.items()
    ]
    return Sheet([*panels, Picture(truth[head], "ground truth")], height=200)


def _make_panels(clip: Clip, faces: Mapping[str, Array]) -> list[Picture]:
    """Return panels of `faces`, titled with their PSNR in the part boxes, and of the truth."""
    scored = [
        Picture(face, f"{name}\n{psnr_in_parts(face, clip):.1f} dB") for name, face in faces.items()
    ]
    return [*scored, Picture(clip.sharp, "ground truth")]
