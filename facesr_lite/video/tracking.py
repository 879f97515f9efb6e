"""`track`: the common interface of the four built-in trackers and of custom ones."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import (
    Array,
    Seed,
    as_face_landmarks,
    as_landmarks,
    validate_choice,
    validate_integer,
    validate_non_negative,
)
from ..camera import Camera, validate_camera
from ..data.faces import Faces
from ..geometry import UNIT_FACE, as_complex, face_pose, inside
from .appearance import LITERAL
from .frames import iterate_valid_frames
from .lucas_kanade import track_lucas_kanade
from .noise import estimate_noise
from .part_filter import PartFilter
from .parts import PartModel
from .tempered.identity import Identity
from .tempered.regressor import StartRegressor, compute_mean_face
from .tempered.start import correct_start
from .tempered.template import Template
from .tempered.tracker import HOLD_CORRELATION, track_tempered
from .tracks import Track, landmark_error

TRACKERS = ("literal", "parts", "tempered", "lucas-kanade")
FILTERS: dict[Any, Any] = {"literal": partial(PartFilter, design=LITERAL), "parts": PartFilter}
MIN_EYE_DISTANCE = 2.0  # pixels; a smaller face has no detail to track
MAX_LANDMARK_OFFSET = 0.2  # eye distances; a tracker that is further from the face has lost it


def track(
    frames: Iterable[Array],
    start: ArrayLike,
    parts: PartModel,
    camera: Camera,
    *,
    method: str | Callable = "tempered",
    particles: int = 300,
    keep_start: bool = False,
    step: float | None = None,
    zoom_step: float = 0.015,
    rng: Seed = None,
    **options: Any,
) -> Track:
    """Follow a face through a clip.

    Parameters
    ----------
    frames : iterable of (H, W) ndarray
        The frames, as a stack or any iterable. They are read once, one at a time.
    start : (4, 2) array_like
        The eyes, the nose tip and the mouth in frame 0, as ``(x, y)``. An error of a tenth of the
        eye distance is tolerated.
    parts : PartModel
        A fitted part model.
    camera : Camera
        The camera. If its noise is 0, the noise is estimated from the frames.
    method : str, type or callable
        ``"tempered"`` is the default tracker, and ``"lucas-kanade"`` the classical baseline.
        ``"literal"`` is our reconstruction of the second paper's filter, and ``"parts"`` is that
        filter repaired. Your own tracker is a subclass of `PartFilter`, or a ``function(frames,
        start, parts, camera, rng)`` that gets the frames as a stack and returns ``(T, 4, 2)``
        landmarks or a `Track`.
    particles : int
        The number of particles. ``"tempered"`` uses ten times as many in a wide search.
    keep_start : bool
        Whether `start` is exact, so that ``"tempered"`` must not correct it.
    step : float, optional
        For the paper's filters, the expected movement between frames, in pixels. The default is
        1.5, or 0.08 eye distances if that is more.
    zoom_step : float
        For the paper's filters, the expected change in log scale between frames.
    rng : int or numpy.random.Generator, optional
        The source of randomness.
    **options
        Passed to your own tracker. A function also gets `particles`, `step` and `zoom_step` if it
        has such parameters.

    Returns
    -------
    Track
        The landmarks in each frame, and the frames in which the face was lost.

    Raises
    ------
    ValueError
        If an argument or a custom tracker's result is invalid.
    TypeError
        If a built-in tracker is given an option that it does not have.

    Examples
    --------
    >>> import facesr_lite as fsr
    >>> train, test = fsr.load_faces("orl").split(0)
    >>> camera = fsr.Camera(4, noise=0.02)
    >>> clip = fsr.video.make_clip(test.images[0], test.landmarks[0], camera, frames=5, rng=0)
    >>> parts = fsr.PartModel().fit(train.one_each())
    >>> fsr.track(clip.frames, clip.landmarks[0], parts, camera, rng=0)
    Track(5 frames, 0 lost)
    """
    if isinstance(method, partial) and is_part_filter(method.func):
        options = method.keywords | options
        method = method.func
    if isinstance(method, PartFilter):
        raise ValueError(f"method is an instance; pass the class {type(method).__name__} itself")
    if not callable(method):
        validate_choice(method, TRACKERS, "method")
        if options:
            raise TypeError(f"{method} has no option {min(options)!r}")
    if not isinstance(parts, PartModel) or not parts.parts:
        raise ValueError(f"parts is {parts!r}; expected a fitted model: PartModel().fit(train)")
    validate_camera(camera)
    particles = validate_integer(particles, "particles")
    rng = np.random.default_rng(rng)
    stream = iterate_valid_frames(frames)
    first = next(stream)
    stream = chain([first], stream)
    start = validate_start(start, first).copy()
    if step is None:
        step = max(1.5, 0.08 * face_pose(start).scale)
    step = validate_non_negative(step, "step")
    zoom_step = validate_non_negative(zoom_step, "zoom_step")
    shared = {"particles": particles, "step": step, "zoom_step": zoom_step}
    mean_face = parts.extra(compute_mean_face)

    if method == "tempered":
        if not keep_start:
            start = correct_start(first, start, parts, camera.noise or estimate_noise(first))
        results = track_tempered(stream, start, mean_face, particles, rng)
    elif method == "lucas-kanade":
        results = flag_lost_frames(
            stream, mean_face, lambda frames: track_lucas_kanade(frames, start)
        )
    elif isinstance(method, str) or is_part_filter(method):
        filter_class = FILTERS.get(method, method)
        part_filter = filter_class(parts, camera, rng=rng, **shared | options)
        results = flag_lost_frames(
            stream,
            mean_face,
            lambda frames: (
                belief.landmarks for belief in part_filter.run(map(np.copy, frames), start)
            ),
        )
    else:
        parameters = inspect.signature(method).parameters
        options |= {name: value for name, value in shared.items() if name in parameters}
        stack = np.array([frame.copy() for frame in stream])
        result = method(stack.copy(), start, parts, camera, rng, **options)
        if isinstance(result, Track):
            points = validate_tracker_result(result.landmarks, len(stack))
            return Track(points, validate_lost_flags(result.lost, len(stack)))
        points = validate_tracker_result(result, len(stack))
        results = flag_lost_frames(
            stack, mean_face, lambda frames: (points[t] for t, _ in enumerate(frames))
        )
    landmarks, lost = zip(*results, strict=True)
    return Track(np.array(landmarks), np.array(lost))


def is_part_filter(method: Any) -> bool:
    """Return whether `method` is `PartFilter` or a subclass of it."""
    return isinstance(method, type) and issubclass(method, PartFilter)


def tracking_model(train: Faces) -> PartModel:
    """Fit a part model together with the models that `track` would fit on first use.

    Use it when the result is cached, or copied to other processes.

    Parameters
    ----------
    train : Faces
        HR faces with landmarks.

    Returns
    -------
    PartModel
        The fitted model.
    """
    model = PartModel.of(train)
    model.extra(compute_mean_face)
    model.extra(StartRegressor.learn)
    return model


def flag_lost_frames(
    frames: Iterable[Array], mean_face: Array, tracker: Callable[[Iterable[Array]], Iterable[Array]]
) -> Iterator[tuple[Array, bool]]:
    """Yield ``landmarks, lost`` for each frame, for a `tracker` that yields only landmarks.

    A frame is lost unless the person of the first frame is found at its landmarks.
    """
    identity = None
    lost = False
    latest: list[Array] = []

    def record_frames() -> Iterator[Array]:
        for frame in frames:
            latest.append(frame)
            yield frame

    for points in tracker(record_frames()):
        frame = latest.pop()
        pose = face_pose(points)
        identity = identity or Identity(Template(frame, pose), mean_face)
        match = identity.template.refine(frame, pose)
        offset = landmark_error((pose.inverse @ match.pose).move(UNIT_FACE), UNIT_FACE)
        is_found = match.correlation > HOLD_CORRELATION and offset < MAX_LANDMARK_OFFSET
        lost = not (is_found and identity.is_same_person(frame, match, lost=lost))
        if not lost:
            identity.template.learn(match)
            identity.add_view(match.view)
        yield points, lost


def validate_tracker_result(landmarks: Iterable[ArrayLike], count: int) -> Array:
    """Return a custom tracker's `landmarks` as ``(count, 4, 2)``, or raise ValueError."""
    if not isinstance(landmarks, Iterable):
        raise ValueError(f"the tracker must return (T, 4, 2) landmarks, not {landmarks!r}")
    copies = [np.array(points) for points in landmarks]  # a generator may reuse one array
    return as_landmarks(copies, "the tracker's result", count=count)


def validate_lost_flags(lost: ArrayLike, frame_count: int) -> Array:
    """Return ``lost`` as a boolean array. Raise ValueError unless it has a flag for each frame."""
    flags = np.asarray(lost)
    if flags.shape != (frame_count,) or not np.isin(flags, (0, 1)).all():
        raise ValueError(
            f"the tracker's lost is {flags!r}, of shape {flags.shape}; "
            f"expected booleans of shape ({frame_count},)"
        )
    return flags.astype(bool)


def validate_start(start: ArrayLike, frame: Array) -> Array:
    """Return `start` as landmarks. Raise ValueError unless they can be a face in `frame`."""
    points = as_face_landmarks(start, "start")
    pose = face_pose(points)
    if inside(frame, as_complex(points)).sum() < 3:
        raise ValueError(
            f"start lies outside frame 0, which is {frame.shape[1]} x {frame.shape[0]} pixels: "
            "give (x, y) in the frame's own pixels, not the HR image's"
        )
    if pose.scale < MIN_EYE_DISTANCE:
        raise ValueError(
            f"start puts the eyes about {pose.scale:.1f} pixels apart, and tracking needs "
            f"{MIN_EYE_DISTANCE:g}: give the points in pixels, or use larger frames"
        )
    return points
