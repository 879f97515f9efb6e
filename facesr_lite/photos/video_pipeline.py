"""From a clip on disk to a track and a fused face. Each pass decodes the frames as a stream."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from tqdm import tqdm

from ..arrays import Array, Seed
from ..camera import Camera
from ..data import Faces, as_grey, eye_distance, read_pictures
from ..geometry import to_high, to_low
from ..video import Track, fuse, track, tracking_model
from .cache import call_cached
from .enlarge import Box, add_luminance, compute_head_box, enlarge_bicubic
from .finder import NO_FACE_MESSAGE, find_faces, select_face

MAX_EYE_DISTANCE = 40  # pixels: a larger face is reduced first, to bound the time
MAX_SEARCH_STRIDE = 25  # frames between searches for the first face: about one second


@dataclass(frozen=True)
class FusedClip:
    """The result of `fuse_clip`.

    Attributes
    ----------
    track : Track
        A row for every frame, in the clip's own pixels. The rows before `first` are flagged lost.
    first : int
        The index of the first frame that shows a face.
    face, bicubic : PIL.Image.Image
        The head in that frame, in colour: fused from all frames, and interpolated from that one.
    reduction : int
        The factor by which the frames were reduced first: 1 unless the face is large.
    """

    track: Track
    first: int
    face: Image.Image
    bicubic: Image.Image
    reduction: int


def fuse_clip(
    clip: str | Path,
    train: Faces,
    *,
    factor: int = 4,
    start: ArrayLike | None = None,
    method: str = "tempered",
    fusion: str = "prior",
    rng: Seed = 0,
    progress: bool = False,
) -> FusedClip:
    """Track the largest face of the first frame that shows one, and fuse its frames.

    Parameters
    ----------
    clip : str or Path
        A video file, an animated image, or a directory with one image for each frame.
    train : Faces
        Training faces, with landmarks.
    factor : int
        The ratio of the output size to the input size.
    start : (4, 2) array_like, optional
        The landmarks in frame 0. By default, `find_faces` locates the face.
    method : str
        The `method` of `track`.
    fusion : str
        The `method` of `fuse`.
    rng : int or Generator
        The tracker's source of randomness.
    progress : bool
        Whether to show progress bars on a terminal.

    Returns
    -------
    FusedClip
        Its ``face`` is the fused head, and ``bicubic`` is the same head interpolated from frame
        ``first``, the first with a face. Its ``track`` has a row for every frame. ``reduction`` is
        the factor by which a large face was reduced before fusion.

    Raises
    ------
    ValueError
        If the clip cannot be read, or no frame shows a face.
    """
    first = find_first_face(iterate_frames(clip, "searching", progress)) if start is None else 0
    if first is None:
        raise ValueError(f"{clip}: {NO_FACE_MESSAGE}")
    reference = next(iterate_frames(clip, "reading", progress, first))
    landmarks = select_face(reference, start)
    reduction = int(np.ceil(eye_distance(landmarks) / MAX_EYE_DISTANCE))
    camera = Camera(factor, blur="box")
    parts = call_cached(tracking_model, train)
    frames = _reduce_frames(iterate_frames(clip, "tracking", progress, first), reduction)
    result = track(frames, to_low(landmarks, reduction), parts, camera, method=method, rng=rng)

    reference = reference.reduce(reduction)
    box = compute_head_box(result.landmarks[0], reference.size)
    images = iterate_frames(clip, "fusing", progress, first, total=first + len(result))
    heads, head_track = _crop_heads(_reduce_frames(images, reduction), result, box, reference.size)
    fused = fuse(heads, head_track, train, camera, method=fusion)
    bicubic = enlarge_bicubic(reference.crop(box), factor)
    face = add_luminance(bicubic, fused - as_grey(bicubic))

    landmarks = np.pad(to_high(result.landmarks, reduction), [(first, 0), (0, 0), (0, 0)], "edge")
    lost = np.pad(result.lost, (first, 0), constant_values=True)
    return FusedClip(Track(landmarks, lost), first, face, bicubic, reduction)


def iterate_frames(
    clip: str | Path, label: str, progress: bool, first: int = 0, total: int | None = None
) -> Iterator[Image.Image]:
    """Yield the frames of `clip` from index `first`, with a bar called `label` if `progress`."""
    disable = None if progress else True  # with None, tqdm draws only on a terminal
    frames = tqdm(read_pictures(clip), label, total, False, unit="frame", delay=1, disable=disable)
    return islice(frames, first, None)


def find_first_face(frames: Iterator[Image.Image]) -> int | None:
    """Return the index of the first of `frames` that shows a face, or None.

    Detection costs far more than decoding. So the frames are read in growing batches, only the last
    frame of each is searched, and the first batch that ends in a face is bisected.
    """
    offset = 0
    while batch := list(islice(frames, min(1 + offset // 4, MAX_SEARCH_STRIDE))):
        if find_faces(batch[-1]):
            return offset + bisect_left(batch[:-1], True, key=lambda frame: bool(find_faces(frame)))
        offset += len(batch)
    return None


def _reduce_frames(frames: Iterable[Image.Image], reduction: int) -> Iterator[Array]:
    """Yield `frames` as grey arrays, reduced by the factor `reduction`."""
    return (as_grey(frame.convert("L").reduce(reduction)) for frame in frames)


def _crop_heads(
    frames: Iterable[Array], track: Track, box: Box, size: tuple[int, int]
) -> tuple[Iterator[Array], Track]:
    """Crop `frames` and `track` to `box`, moved with the face by whole pixels to avoid blur."""
    width, height = extent = np.subtract(box[2:], box[:2])
    displacements = (track.landmarks - track.landmarks[0]).mean(axis=1)
    corners = np.rint(box[:2] + displacements).clip(0, size - extent).astype(int)
    pairs = zip(frames, corners, strict=True)
    crops = (frame[y : y + height, x : x + width] for frame, (x, y) in pairs)
    return crops, Track(track.landmarks - corners[:, None], track.lost)
