"""`fuse`: the common interface of the four methods that make one HR image from a tracked clip."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, validate_choice
from ...caching import cache_latest_call
from ...camera import Camera
from ...data.faces import Faces
from ..frames import iterate_tracked_frames
from ..parts import PartModel
from ..rebuild import rebuild_face
from ..tracks import Track
from .classical import shift_and_add
from .registered import collect, validate_track

METHODS = ("parts", "shift-and-add", "least-squares", "prior")


def fuse(
    frames: Iterable[ArrayLike],
    track: Track,
    train: Faces,
    camera: Camera,
    *,
    method: str = "prior",
) -> Array:
    """Combine the frames of a tracked clip into an HR version of frame 0.

    Parameters
    ----------
    frames : iterable of (H, W) ndarray
        The frames, as a stack or any iterable. They are read once, one at a time.
    track : Track
        The position of the face in each frame. Lost frames are skipped.
    train : Faces
        HR faces of other people, with landmarks.
    camera : Camera
        The factor and the blur. A noise of 0 means that it is estimated. Compression is detected
        from the frames.
    method : {"prior", "least-squares", "shift-and-add", "parts"}
        ``"prior"`` uses patches of the training faces. ``"least-squares"`` and ``"shift-and-add"``
        are classical, and ``"parts"`` pastes the second paper's four patches.

    Returns
    -------
    (H * factor, W * factor) ndarray
        Frame 0, enlarged, with the face fused from all the frames.

    Raises
    ------
    ValueError
        If the face is lost in frame 0, or `frames` and `track` differ in length.

    Examples
    --------
    >>> import facesr_lite as fsr
    >>> train, test = fsr.load_faces("orl").split(0)
    >>> camera = fsr.Camera(4, noise=0.02)
    >>> clip = fsr.video.make_clip(test.images[0], test.landmarks[0], camera, frames=5, rng=0)
    >>> fsr.fuse(clip.frames, clip.truth, train, camera, method="least-squares").shape
    (160, 140)
    """
    validate_choice(method, METHODS, "method")
    if method == "parts":
        validate_track(track, camera)
        face = rebuild_face(
            iterate_tracked_frames(frames, len(track)), track, fit_part_model_cached(train), camera
        )
        return face.clip(0, 1).astype(np.float32)
    clip = collect(frames, track, train, camera)
    if method == "shift-and-add":
        return clip.picture(shift_and_add(clip.samples))
    return clip.picture(
        clip.estimate_with_prior() if method == "prior" else clip.estimate_least_squares()
    )


@cache_latest_call
def fit_part_model_cached(train: Faces) -> PartModel:
    """Return the part model of `train`, which is fitted again only if its contents change."""
    return PartModel.of(train)
