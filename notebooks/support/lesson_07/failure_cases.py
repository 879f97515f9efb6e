"""Figures of lesson 7 on faces that jump, and on frames that disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy import ndimage

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import (
    ORANGE,
    SKY,
    Chart,
    Dots,
    Explorer,
    Line,
    Picture,
    Sheet,
    player,
    slider,
)
from facesr_lite.data import eye_distance
from facesr_lite.experiments import on_still_background
from facesr_lite.geometry import as_complex, face_pose
from facesr_lite.video import Clip, Track
from facesr_lite.video.fusion import RegisteredClip

from ..part_marks import make_part_dots


def add_chequered_background(clip: Clip, noise: float) -> Clip:
    """Return `clip` with its face in front of a static chequerboard, and with `noise` added."""
    frames = on_still_background(clip, square=float(eye_distance(clip.landmarks[0])))
    return replace(clip, frames=Camera(1, noise=noise).capture(frames, rng=0))


def plot_jump(jump: Clip, tracks: Mapping[str, Track]) -> Sheet:
    """Plot the landmarks in frame 0 of `jump`, and those of each of `tracks` in frame 1."""
    row = [Picture(jump.frames[0], "frame 0", make_part_dots(jump.landmarks[0]))]
    for name, track in tracks.items():
        row.append(Picture(jump.frames[1], f"frame 1: {name}", make_part_dots(track.landmarks[1])))
    return Sheet(row, height=280)


def make_tempering_explorer(jump: Clip, layers: Sequence[tuple[float, Array]]) -> Explorer:
    """Show particles converging on the face in `jump`. Each of `layers` is β and its particles."""
    pose = face_pose(jump.landmarks[0])
    target = as_complex(jump.landmarks[1]).mean()
    centres = [pose(as_complex(particles[:, 2:])) for _, particles in layers]
    errors = [np.median(abs(layer - target)) for layer in centres]

    def draw(layer: int) -> Sheet:
        dots = Dots(centres[layer].real, centres[layer].imag, colour=ORANGE, size=2)
        start = Dots(pose.shift.real, pose.shift.imag, colour=SKY, size=9)
        end = Dots(target.real, target.imag, colour="#ffffff", size=6)
        title = f"β = {layers[layer][0]:.2f}\nblue: frame 0; white: the true position"
        marks = [Line(range(len(layers)), errors, dotted=True), Dots(layer, errors[layer], size=13)]
        chart = Chart(marks, "", "layer", "median error (LR pixels)", ylim=(0, 1.1 * max(errors)))
        return Sheet([Picture(jump.frames[1], title, [dots, start, end]), chart], height=320)

    return Explorer(draw, layer=slider("layer", 0, len(layers) - 1, 0))


def make_weights_explorer(
    frames: Array, track: Track, clip: RegisteredClip, start: int = 1
) -> Explorer:
    """Show each of `frames`, its difference from the reference, and its robust weights."""
    grid = clip.samples.grid
    noise = clip.errors.noise
    m = grid.camera.factor  # a frame at full weight leaves 1 / noise² on every m x m HR pixels
    in_frames = grid.crop(ndimage.uniform_filter(clip.samples.weights, m)) * (m * noise) ** 2
    total = Picture(in_frames, "whole clip: total\nweight, in frames", heat=len(frames), unit="")

    @lru_cache(maxsize=len(frames))
    def draw(t: int) -> Sheet:
        frame = clip.register(frames[t], track.landmarks[t])
        weights = frame.compute_robust_weights(noise) if t else np.ones_like(frame.values)
        row = [
            Picture(clip.target.pixels, "frame 0"),
            Picture(frame.values, f"frame {t}"),
            Picture(frame.residuals, "frame minus reference", signed=60 / 255),
            Picture(np.where(track.lost[t], 0, weights), "robust weight", heat=1, unit=""),
        ]
        return Sheet([*row, total], height=150)

    return Explorer(draw, t=player("frame", len(frames), start))


def plot_codec_errors(errors: Mapping[str, Sequence[Array]]) -> Sheet:
    """Plot a row for each kind of `errors`: some single frames, and then the mean of all."""
    rows = []
    for name, (*singles, mean) in errors.items():
        row = [Picture(error, f"{name},\none frame", signed=10 / 255) for error in singles]
        ratio = mean.std() / np.mean([error.std() for error in singles])
        rows.append([*row, Picture(mean, f"all frames:\n{ratio:.0%} is left", signed=10 / 255)])
    return Sheet(*rows, height=168)
