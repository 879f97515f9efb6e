"""``facesr upscale``: enlarge each photo, and continue after any that fails."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import cache, partial
from glob import glob
from itertools import chain, count
from pathlib import Path

from PIL import Image
from tqdm import tqdm

from ..arrays import Array, validate_choice
from ..data import Faces, as_photo, read_photo
from ..files import write_atomically
from ..photos import enlarge, load_faces, reduce_and_restore
from ..photos.cache import call_cached
from ..photos.finder import find_faces, select_face
from ..photos.models import SHIPPED, photo_model
from ..still import Upscaler
from .output import print_error, validate_output_path

LIMIT_TEXT = f"the limit of {enlarge.MAX_RESULT_PIXELS // 10**6} megapixels"
OUTPUT_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
OPAQUE_SUFFIXES = (".jpg", ".jpeg", ".bmp")  # the formats without an alpha channel
MAX_SIDES = {".webp": 16_383, ".jpg": 65_500, ".jpeg": 65_500}  # pixels: each encoder's limit


def run(options: Namespace) -> int:
    """Enlarge each of ``options.photos``. Return 1 if any of them failed, and 0 otherwise."""
    sources = [path for pattern in options.photos for path in expand_wildcard(pattern)]
    if options.start and len(sources) > 1:
        raise ValueError(f"--start was given with {len(sources)} photos; expected one photo")
    targets = choose_output_paths(sources, options.out)
    train = None if options.train == "orl" else load_faces(options.train)
    get_model = cache(partial(prepare_model, options, train))  # not fitted until a photo is read
    exit_status = 0
    jobs = list(zip(sources, targets, strict=True))
    for source, target in tqdm(jobs, unit="photo", leave=False, disable=len(jobs) == 1 or None):
        try:
            validate_output_path(target, sources, options.overwrite)
            photo = read_photo(source, keep_alpha=True)
            if not options.trial and is_within_limit(photo, options.factor):
                validate_output_side(target, options.factor * max(photo.size))
            for path, image, description in generate_outputs(photo, target, options, get_model()):
                validate_output_path(path, sources, options.overwrite)
                if path != target and path in targets:
                    raise ValueError(f"{path} is another photo's output: enlarge this one alone")
                if image.has_transparency_data and path.suffix.lower() in OPAQUE_SUFFIXES:
                    image = as_photo(image)
                    description += f"; on white, since {path.suffix} has no transparency"
                with write_atomically(path) as temporary_path:
                    image.save(temporary_path, quality=95, compress_level=3)
                tqdm.write(f"{source} -> {path}: {description}")
        except Exception as error:  # no error in one photo may stop the batch
            print_error(error, source)
            exit_status = 1
    return exit_status


def expand_wildcard(pattern: Path) -> list[Path]:
    """Return the files that match `pattern`, for shells that do not expand it."""
    matches = [] if pattern.exists() else sorted(glob(str(pattern)))  # noqa: PTH207 (may be absolute)
    return [Path(match) for match in matches] or [pattern]


def choose_output_paths(sources: list[Path], output: Path) -> list[Path]:
    """Return a path for each of `sources`. In a directory `output`, equal names are numbered."""
    if output.suffix.lower() in {*Image.registered_extensions(), ".heic"} and not output.is_dir():
        if len(sources) > 1:
            raise ValueError(f"-o is {output}; expected a directory for {len(sources)} photos")
        validate_choice(output.suffix.lower(), OUTPUT_SUFFIXES, "the suffix of -o")
        return [output]
    stems: dict[str, str] = {}  # keyed without case, which some file systems ignore
    for source in sources:
        candidates = chain([source.stem], (f"{source.stem}-{number}" for number in count(2)))
        stem = next(stem for stem in candidates if stem.casefold() not in stems)
        stems[stem.casefold()] = stem
    return [output / f"{stem}.png" for stem in stems.values()]


def validate_output_side(path: Path, side: int) -> None:
    """Raise ValueError unless the format of `path` can store a side of `side` pixels."""
    if side > (max_side := MAX_SIDES.get(path.suffix.lower(), side)):
        raise ValueError(f"{path} needs a side of {side}; expected at most {max_side}: use .png")


def prepare_model(options: Namespace, train: Faces | None) -> Upscaler:
    """Return the shipped network for ``options.method``, or a cached model fitted on `train`."""
    method, factor = options.method, options.factor
    if method in SHIPPED and train is None:
        return photo_model(method, factor)
    duration = "a few minutes" if method == "best" else "about a minute"
    note = f"{method} learns from {options.train}, which can take {duration}; later runs skip this"
    print_note = partial(tqdm.write, note, sys.stderr)
    return call_cached(photo_model, method, factor, train, on_miss=print_note)


def generate_outputs(
    photo: Image.Image, target: Path, options: Namespace, model: Upscaler
) -> Iterator[tuple[Path, Image.Image, str]]:
    """Yield the path, the image and the description of each output for `photo`: usually one."""
    factor = options.factor
    opaque = as_photo(photo)
    if options.trial:
        yield target, *run_trial(opaque, select_face(opaque, options.start), model)
        return
    is_small = is_within_limit(photo, factor)
    faces = [select_face(opaque, options.start)] if options.start else []
    if not faces and not (is_small and enlarge.should_restore_whole(photo.size, [], model)):
        faces = find_faces(opaque)
    if is_small:
        yield target, *enlarge_and_describe(photo, faces, model)
        return
    if not faces:
        raise ValueError(f"no face was found, and {factor} times larger it would pass {LIMIT_TEXT}")
    for number, landmarks in enumerate(faces, start=1):
        box = enlarge.align_box_to_jpeg_blocks(enlarge.compute_head_box(landmarks, photo.size))
        head = photo.crop(box)
        description = "not enlarged, since even this head would pass it: lower --factor"
        if is_within_limit(head, factor):
            head, description = enlarge_and_describe(head, [landmarks - box[:2]], model)
        reason = f"face {number} of {len(faces)} alone, since the photo would pass {LIMIT_TEXT}"
        yield target.with_stem(f"{target.stem}-face-{number}"), head, f"{reason}; {description}"


def is_within_limit(photo: Image.Image, factor: int) -> bool:
    """Return whether `photo`, enlarged by `factor`, has at most `MAX_RESULT_PIXELS` pixels."""
    return photo.width * photo.height * factor**2 <= enlarge.MAX_RESULT_PIXELS


def enlarge_and_describe(
    photo: Image.Image, faces: list[Array], model: Upscaler
) -> tuple[Image.Image, str]:
    """Return `photo` enlarged by `model` with at least its `faces` restored, and a description."""
    factor = model.camera.factor
    if enlarge.should_restore_whole(photo.size, faces, model):
        extent = "all of it restored"
    elif faces:
        extent = f"with {len(faces)} face{'s' * (len(faces) > 1)} restored"
    else:
        description = f"no face was found, so it is only interpolated, {factor} times larger"
        return enlarge.enlarge_bicubic(photo, factor), f"{description} (--start can mark a face)"
    enlargement = enlarge.enlarge_photo(photo, faces, model, progress=True)
    return enlarge.restore_transparency(enlargement, photo), f"{factor} times larger, {extent}"


def run_trial(photo: Image.Image, landmarks: Array, model: Upscaler) -> tuple[Image.Image, str]:
    """Reduce and restore the face at `landmarks`, and return the comparison and its scores."""
    trial = reduce_and_restore(photo, landmarks, model)
    return trial.strip(), (
        f"one face, reduced and restored. From the left: bicubic ({trial.psnr(trial.bicubic):.1f} "
        f"dB), restored ({trial.psnr(trial.restored):.1f} dB), original"
    )
