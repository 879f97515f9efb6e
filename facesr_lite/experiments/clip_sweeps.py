"""Score trackers and fusion over a grid of settings, on a synthetic clip of each test person."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Seed, validate_choice
from ..caching import cache_latest_call
from ..camera import Camera
from ..data import Faces
from ..geometry import to_high
from ..metrics import psnr
from ..video import Clip, PartModel, Track, compress, fuse, make_clip, track
from ..video.fusion.methods import METHODS
from ..video.tracking import TRACKERS, is_part_filter
from ..video.tracks import landmark_error, motion_error
from . import grids
from .cases import Row, run_cases
from .fusion import face_mask
from .grids import Data, Grid, LoadedData, Metrics, select_items
from .leaks import guard_shipped_weights
from .options import get_defaults
from .sweeps import make_cameras
from .trials import CAMERA

TRUE_TRACK = "true track"
FUSIONS = ("bicubic", *METHODS)
MOTION_NAMES = ("frames", "motion", "zoom", "rotation", "brightness", "motion_noise", "occlusion")
# Each setting of `clip_scene`, with its default.
CLIP_SETTINGS: Row = {
    **vars(CAMERA),
    "crf": None,
    **select_items(get_defaults(make_clip), MOTION_NAMES),
    "start_error": get_defaults(Clip.rough_start)["error"],
}
CLIP_GRID_NAMES = (*CLIP_SETTINGS, "components", "fusion", "training_size", "fold")
CLIP_COLUMNS = ("clip", "person", "landmark_error", "motion_error", "lost")
FILTER_OPTIONS = ("particles", "step", "zoom_step")  # their defaults always come from `track`


@dataclass(frozen=True)
class ClipScene:
    """A synthetic clip with everything that a tracker needs to run on it.

    Parameters
    ----------
    clip : Clip
        The LR frames and their ground truth.
    start : (4, 2) ndarray
        Inexact landmarks in frame 0, in LR pixels.
    camera : Camera
        The camera that trackers and fusion assume.
    seed : int
        The seed of the tracker.
    """

    clip: Clip
    start: Array
    camera: Camera
    seed: int

    def track(self, tracker: Any, parts: PartModel, /, **options: Any) -> Track:
        """Track the face through the clip.

        Parameters
        ----------
        tracker : str, class or callable
            Any ``method`` of `facesr_lite.track`, or ``"true track"`` for the ground truth.
        parts : PartModel
            A fitted part model. A tracker of yours gets a copy.
        **options
            The tracker's options.

        Returns
        -------
        Track
            The landmarks and the lost flag of each frame.
        """
        if isinstance(tracker, partial):
            return self.track(tracker.func, parts, **tracker.keywords | options)
        if tracker == TRUE_TRACK:
            return self.clip.truth
        if callable(tracker):  # it may keep state, or modify its arguments
            tracker, parts = deepcopy((tracker, parts))
        arguments = (self.clip.frames, self.start, parts, self.camera)
        return track(*arguments, method=tracker, rng=self.seed, **options)

    def fuse(self, found: Track, train: Faces, method: str | Callable = "prior") -> Array:
        """Fuse the clip's frames into an HR estimate of frame 0.

        Parameters
        ----------
        found : Track
            The track to fuse along. If it is lost in frame 0, the result is bicubic interpolation.
        train : Faces
            The training faces.
        method : str or callable
            ``"bicubic"``, a method of `facesr_lite.fuse`, or your own
            ``function(frames, track, train, camera)``.

        Returns
        -------
        (H, W) ndarray
            The estimate of the whole frame.
        """
        frames = self.clip.frames
        if method == "bicubic" or found.lost[0]:
            return self.camera.enlarge(frames[0]).clip(0, 1)
        if callable(method):
            return np.clip(method(*deepcopy((frames, found, train)), self.camera), 0, 1)
        return fuse(frames, found, train, self.camera, method=method)

    def scores(self, found: Track, face: Array | None = None) -> Row:
        """Score a track, and optionally a fused frame, against the ground truth.

        Parameters
        ----------
        found : Track
            The track to score.
        face : (H, W) ndarray, optional
            The result of `fuse`.

        Returns
        -------
        dict of str to float
            ``landmark_error`` and ``motion_error`` in LR pixels, the fraction of frames ``lost``,
            and with `face` its ``psnr`` within `face_mask`.
        """
        truth = self.clip.landmarks
        motion_errors = motion_error(found.landmarks, truth)
        scores = {
            "landmark_error": float(landmark_error(found.landmarks, truth).mean()),
            "motion_error": float(motion_errors.mean()) if len(motion_errors) else 0.0,
            "lost": float(found.lost.mean()),
        }
        if face is not None:
            mask = face_mask(to_high(truth[0], self.camera.factor), self.clip.sharp.shape)
            scores["psnr"] = float(psnr(face, self.clip.sharp, mask=mask))
        return scores


def clip_scene(faces: Faces, index: int, *, rng: int = 0, **settings: Any) -> ClipScene:
    """Make a synthetic clip of one face, as `sweep_clips` does.

    Parameters
    ----------
    faces : Faces
        Faces with landmarks.
    index : int
        The index of the face.
    rng : int
        The seed. For one seed and one index, the face follows the same path with every camera.
    **settings
        Any of `CLIP_SETTINGS`. Most are arguments of `Camera` and `make_clip`. ``crf`` compresses
        the clip with H.264, and ``start_error`` is the error of the start in eye distances.

    Returns
    -------
    ClipScene
        The clip, ready to track.
    """
    for name in settings:
        validate_choice(name, CLIP_SETTINGS, "clip setting")
    settings = CLIP_SETTINGS | settings
    clip_seed, start_seed, seed = np.random.SeedSequence([rng, index]).generate_state(3).tolist()
    camera, _ = make_cameras(settings)
    face = (faces.images[index], faces.require_landmarks()[index])
    clip = make_clip(*face, camera, rng=clip_seed, **select_items(settings, MOTION_NAMES))
    if settings["crf"] is not None:
        clip = replace(clip, frames=compress(clip.frames, crf=settings["crf"]))
        camera = replace(camera, noise=0)  # the codec changes the noise, so it must be estimated
    return ClipScene(clip, clip.rough_start(settings["start_error"], rng=start_seed), camera, seed)


def tracker_options(tracker: Any) -> Row:
    """Return the options of a tracker.

    Parameters
    ----------
    tracker : str, class or callable
        Any ``method`` of `facesr_lite.track`, a ``functools.partial`` of one, or ``"true track"``.

    Returns
    -------
    dict
        The default of each option, by name.

    Examples
    --------
    >>> tracker_options("tempered")
    {'particles': 300, 'keep_start': False}
    """
    if isinstance(tracker, partial):
        return tracker_options(tracker.func) | tracker.keywords
    defaults = get_defaults(track)
    if not callable(tracker):
        validate_choice(tracker, [*TRACKERS, TRUE_TRACK], "tracker")
        names = {"tempered": ("particles", "keep_start"), "lucas-kanade": (), TRUE_TRACK: ()}
        return {name: defaults[name] for name in names.get(tracker, FILTER_OPTIONS)}
    # `track` passes a filter (parts, camera), and a function (frames, start, parts, camera, rng).
    parameters = list(get_defaults(tracker).items())[2 if is_part_filter(tracker) else 5 :]
    defaults = select_items(defaults, FILTER_OPTIONS)
    return {name: defaults.get(name, value) for name, value in parameters if name != "rng"}


def sweep_clips(
    trackers: Any,
    grid: Grid | None = None,
    data: Data = "orl",
    *,
    metrics: Metrics | None = None,
    rng: Seed = 0,
    jobs: int | None = None,
    checkpoint: str | Path | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Score every tracker at every combination of settings, on one clip of each test person.

    Parameters
    ----------
    trackers : str, class, callable, list or dict
        Any ``method`` of `facesr_lite.track`, or ``"true track"``. A dict also labels them.
    grid : dict of str to list, optional
        The values to try for each name. The names are those in `CLIP_SETTINGS`, the part model's
        ``components``, ``fusion`` (see `ClipScene.fuse`), ``training_size``, ``fold`` and any
        tracker's option. Frames are fused only if the grid has ``fusion``.
    data : str, Path, Faces or (Faces, Faces)
        As for `sweep`. The faces need landmarks.
    metrics : dict of str to callable, optional
        Further score columns. ``function(fused, truth)`` returns a number for the whole frame.
    rng : int or Generator
        Determines the clips and the starts, which are the same for every tracker.
    jobs : int, optional
        The number of joblib workers.
    checkpoint : str or Path, optional
        A file that stores finished rows for the next run, as for `sweep`.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each tracker, combination and test person. The columns are ``method``, the names
        in `grid`, ``clip``, ``person``, those of `ClipScene.scores` and the names in `metrics`.

    Raises
    ------
    ValueError
        If a name or a value in `grid` is invalid, or if there are `metrics` but no ``fusion``.

    Examples
    --------
    >>> table = sweep_clips("true track", {"frames": [2], "training_size": [10]})
    >>> len(table), float(table.landmark_error.max())
    (8, 0.0)
    """
    columns = (*CLIP_COLUMNS, "psnr")
    cases = list(grids.iter_cases(trackers, grid, tracker_options, CLIP_GRID_NAMES, columns))
    metrics = grids.validate_metrics(metrics, [*CLIP_COLUMNS, *cases[0]["labels"]])
    if metrics and "fusion" not in cases[0]["settings"]:
        raise ValueError('grid has no "fusion"; expected one, since metrics score the fused frame')
    for case in cases:  # an invalid value should raise before the first clip is made
        make_cameras(case["settings"])
        if not callable(fusion := case["settings"].get("fusion", "bicubic")):
            validate_choice(fusion, FUSIONS, "fusion")
    common = (grids.load_data(data), grids.as_seed(rng), metrics)
    return run_cases(score_tracker, cases, common, jobs, checkpoint, progress)


def score_tracker(
    faces: LoadedData,
    rng: int,
    metrics: Metrics,
    method: Any,
    options: Row,
    settings: Row,
    labels: Row,
) -> list[Row]:
    """Return a row for the tracker `method` on a clip of each test person's first image."""
    train, test = grids.split_faces(faces, settings, rng)
    test = test.one_each()
    parts = fit_part_model(train, settings.get("components", PartModel().components))
    rows = []
    for index, person in enumerate(test.people):
        scene = clip_scene(test, index, rng=rng, **select_items(settings, CLIP_SETTINGS))
        with guard_shipped_weights(test, settings):
            result = scene.track(method, parts, **options)
            face = scene.fuse(result, train, settings["fusion"]) if "fusion" in settings else None
        scores = scene.scores(result, face)
        if face is not None:
            scores |= grids.compute_metrics(metrics, face, scene.clip.sharp)
        rows.append(labels | {"clip": index, "person": person} | scores)
    return rows


@cache_latest_call
def fit_part_model(train: Faces, components: int) -> PartModel:
    """Return the part model of `train`. Consecutive cases usually share it."""
    return PartModel(components).fit(train)
