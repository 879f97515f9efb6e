"""Loading a directory of photos as `Faces`. It is flat, or has one subdirectory for each person."""

from hashlib import sha256
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ..arrays import Array, Shape, as_face_landmarks
from ..data import Faces, align_face, eye_distance, read_image, read_photo, target_landmarks
from ..data.directories import list_visible_files
from ..data.landmarks import Label, PointCountError, normalise_name, read_points
from .cache import call_cached
from .finder import NO_FACE_MESSAGE, find_faces, validate_landmarks
from .labels import assign_people, merge_duplicate_people, read_labels

MAX_IMAGE_COUNT = 20_000  # bounds memory: as many faces of the maximum width take 4 GB
MAX_FACE_WIDTH = 200  # pixels, as in London: faces in larger photos are reduced to this
MAX_CROPPED_SIDE = 320  # pixels: images of one size up to this may be faces that are cropped
POINT_SUFFIXES = (".tem", ".pts")
TABLE_SUFFIXES = (".csv", ".tsv")


def load_directory(directory: Path, aligned: bool) -> Faces:
    """Return the faces in `directory`, with the reason for each skipped file in ``left_out``."""
    records, left_out = _scan_directory(directory)
    if not records:
        problem = "has no usable photo:" if left_out else "is empty"
        raise ValueError(f"{directory} {problem}{format_reasons(left_out)}")
    people, landmarks, shapes = zip(*records.values(), strict=True)
    shape, is_cropped = _choose_face_shape(shapes, np.array(landmarks))
    crops, image_hashes = [], []
    for image, points in zip(map(read_image, records), landmarks, strict=True):
        image_hashes.append(hash(image.tobytes()))
        if is_cropped and not aligned:
            crops.append((image[: shape[0], : shape[1]], points))
        else:
            crops.append(align_face(image, points, shape, rotate=aligned))
    images, landmarks = zip(*crops, strict=True)
    faces = Faces(images, landmarks, merge_duplicate_people(people, image_hashes))
    if faces.person_numbers.max() == 0:
        raise ValueError(
            f"{directory} has a single person; expected at least two people, each with a "
            f"subdirectory or with one photo in the directory itself{format_reasons(left_out)}"
        )
    faces.left_out = left_out
    return faces


def format_reasons(left_out: dict[str, str]) -> str:
    """Return an indented line for each file in `left_out`, with the reason why it was skipped."""
    return "".join(f"\n  {name}: {reason}" for name, reason in left_out.items())


def _scan_directory(root: Path) -> tuple[dict[Path, tuple[str, Array, Shape]], dict[str, str]]:
    """Return each usable photo's person, landmarks and shape, and a reason for every other file."""
    files = list_visible_files(root)
    photos = [path for path in files if path.suffix.lower() not in POINT_SUFFIXES + TABLE_SUFFIXES]
    if len(photos) > MAX_IMAGE_COUNT:
        raise ValueError(f"{root} has {len(photos)} files; expected at most {MAX_IMAGE_COUNT}")
    tables = [path for path in files if path.suffix.lower() in TABLE_SUFFIXES]
    labels, reasons = read_labels(tables, photos)
    point_files, point_file_reasons = _match_point_files(files, photos)
    located = {}
    for path in tqdm(photos, "reading faces", unit="file", leave=False, delay=3, disable=None):
        try:
            shape = read_image(path).shape
            landmarks = labels.get(path, Label()).landmarks
            if landmarks is None:
                point_file = point_files.get(_normalise_stem(path))
                landmarks = read_points(point_file) if point_file else _find_landmarks(path)
            located[path] = validate_landmarks(landmarks, shape[::-1]), shape
        except (ValueError, OSError) as error:
            reasons[path] = str(error).removeprefix(f"{path} ")
    people = assign_people(list(located), labels, root)
    records = {path: (people[path], *located[path]) for path in located}
    reasons |= point_file_reasons
    return records, {path.relative_to(root).as_posix(): reason for path, reason in reasons.items()}


def _match_point_files(files: list[Path], photos: list[Path]) -> tuple[dict, dict[Path, str]]:
    """Return the point files in `files` by their photo's stem, and a reason for each unused one."""
    photo_stems = set(map(_normalise_stem, photos))
    point_files, reasons = {}, {}
    for path in (path for path in files if path.suffix.lower() in POINT_SUFFIXES):
        if _normalise_stem(path) not in photo_stems:
            reasons[path] = "has no photo with the same name"
            continue
        try:
            read_points(path)
        except PointCountError as error:
            reasons[path] = str(error).removeprefix(f"{path.name} ")
            continue
        except ValueError, OSError:
            pass  # a malformed file is reported with its photo, which is then skipped
        point_files[_normalise_stem(path)] = path
    return point_files, reasons


def _find_landmarks(path: Path) -> Array:
    """Return the largest face in `path`. It is cached, since every lesson reloads the directory."""
    faces = call_cached(_find_faces_in_file, path.resolve(), sha256(path.read_bytes()).hexdigest())
    if not faces:
        raise ValueError(NO_FACE_MESSAGE)
    return as_face_landmarks(faces[0], "the detected face")


def _find_faces_in_file(path: Path, checksum: str) -> list[Array]:
    """Return the faces in the photo at `path`. `checksum` is only a part of the cache key."""
    return find_faces(read_photo(path))


def _normalise_stem(path: Path) -> str:
    """Return `path` without its suffix, in a form that ignores case and the operating system."""
    return normalise_name(str(path.with_suffix(""))).casefold()


def _choose_face_shape(shapes: tuple[Shape, ...], landmarks: Array) -> tuple[Shape, bool]:
    """Return a shape in multiples of 4, and whether images of `shapes` are cropped faces."""
    eye_span = np.median(eye_distance(landmarks))
    height, width = shapes[0]
    if len(set(shapes)) == 1 and max(height, width) <= MAX_CROPPED_SIDE and eye_span > width / 4:
        return (height // 4 * 4, width // 4 * 4), True
    native_width = eye_span / eye_distance(target_landmarks((1, 1)))
    width = int(np.clip(native_width, 48, MAX_FACE_WIDTH)) // 4 * 4
    return (round(1.22 * width / 4) * 4, width), False  # the aspect ratio of ORL and London
