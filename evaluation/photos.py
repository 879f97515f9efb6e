"""The shipped `blind` and `facesr upscale`, which are trained on ORL only, on London's faces."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import gaussian_filter

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.camera import jpeg
from facesr_lite.cli import main
from facesr_lite.data import eye_distance
from facesr_lite.data.download import list_fetched_files
from facesr_lite.data.images import as_grey, as_picture, read_photo
from facesr_lite.data.landmarks import read_points
from facesr_lite.experiments import Finding, Study
from facesr_lite.experiments.cases import Row
from facesr_lite.photos import enlarge_photo, photo_model, with_noise
from facesr_lite.photos.degradations import reduce_photo
from facesr_lite.photos.enlarge import enlarge_bicubic
from notebooks.support.lesson_08.degradations import add_motion_blur, compress_photo, stretch_photo

from .groups import Portrait
from .regions import INNER_FACE_BOX, WHOLE_FACE_BOX, make_box_mask

LOW_EYE_DISTANCE = 16  # LR pixels, as for a face in a small photograph
FACE_BOXES = {"inner face, 1.4 x 1.75": INNER_FACE_BOX, "whole face, 2.2 x 2.6": WHOLE_FACE_BOX}
FACE_REGION = np.s_[:, 60:215, 30:170]  # in a stack of London's 244 x 200 images
# From the HR photograph to the LR one. The lengths in the names are in LR pixels.
DEGRADATIONS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "none": lambda photo: reduce_photo(photo, 4),
    "motion blur, 1.75 pixels": lambda photo: reduce_photo(add_motion_blur(photo, 7), 4),
    "motion blur, 3.25 pixels": lambda photo: reduce_photo(add_motion_blur(photo, 13), 4),
    "WebP 50": lambda photo: compress_photo(reduce_photo(photo, 4), "WEBP", 50),
    "colour JPEG 60": lambda photo: compress_photo(reduce_photo(photo, 4), "JPEG", 60),
    "colour noise 10": lambda photo: with_noise(reduce_photo(photo, 4), 10 / 255),
    "stretched 2 times": lambda photo: stretch_photo(reduce_photo(photo, 4), 2),
    "stretched 4 times": lambda photo: stretch_photo(reduce_photo(photo, 4), 4),
}


def get_test_people(study: Study) -> slice:
    """Return the first ten people, who influenced no setting, or two others in a quick `study`."""
    return slice(10, 12) if study.quick else slice(10)


def read_portraits(distance: float, people: slice, factor: int = 4) -> list[Portrait]:
    """Read London's `people` at an eye `distance` in pixels, with sides divisible by `factor`."""
    portraits = []
    for path in list_fetched_files("london")[::2][people]:
        photo = read_photo(path)
        landmarks = read_points(path.with_suffix(".tem"))
        side = factor * round(photo.width * distance / float(eye_distance(landmarks)) / factor)
        resized = photo.resize((side, side), Image.Resampling.LANCZOS)
        portraits.append((resized, (landmarks + 0.5) * side / photo.width - 0.5))
    return portraits


def capture_with_seven_cameras(high: Array, rng: np.random.Generator) -> dict[str, Array]:
    """Return the stack `high` reduced 4 times by each camera, before rounding to 8 bits."""

    def resize_stack(images: Array, resampling: str = "BICUBIC") -> Array:
        size = (high.shape[2] // 4, high.shape[1] // 4)
        kernel = Image.Resampling[resampling]
        return np.array([Image.fromarray(image).resize(size, kernel) for image in images])

    def add_noise(low: Array, grey_levels: float) -> Array:
        return low + rng.normal(0, grey_levels / 255, low.shape)

    return {
        "bicubic, PNG": resize_stack(high),
        "Lanczos, JPEG 90": jpeg(resize_stack(high, "LANCZOS"), 90),
        "box, noise 2, JPEG 75": jpeg(add_noise(resize_stack(high, "BOX"), 2), 75),
        "blur 0.8, JPEG 85": jpeg(resize_stack(gaussian_filter(high, (0, 0.8 * 4, 0.8 * 4))), 85),
        "JPEG 40": jpeg(resize_stack(high), 40),
        "noise 8": add_noise(resize_stack(high), 8),
        "bilinear, no antialiasing": fsr.Camera(4, blur=[1, 1]).capture(high),
    }


def evaluate_unknown_cameras(study: Study) -> list[Finding]:
    """Measure the gain of the `blind` network alone, on grey faces through seven cameras."""
    high = fsr.load_faces("london").images[get_test_people(study)]
    model = fsr.pretrained("blind")
    records = []
    for name, images in capture_with_seven_cameras(high, np.random.default_rng(study.seed)).items():
        low = np.array([as_grey(as_picture(image)) for image in images])
        model_psnr = fsr.psnr(model.upscale(low)[FACE_REGION], high[FACE_REGION])
        bicubic_psnr = fsr.psnr(model.camera.enlarge(low)[FACE_REGION], high[FACE_REGION])
        records += [{"camera": name, "gain": gain} for gain in model_psnr - bicubic_psnr]
    rows = pd.DataFrame(records)
    table = summarise_gains(pd.concat([rows, rows.assign(camera="all seven")]), ["camera"])
    return [Finding("blind-cameras", "blind: gain over bicubic", rows, table)]


def evaluate_degradations(study: Study) -> list[Finding]:
    """Measure the gain on colour photographs, with degradations that training did not include."""
    portraits = read_portraits(4 * LOW_EYE_DISTANCE, get_test_people(study))
    large_portraits = read_portraits(4 * 64, get_test_people(study))
    cases = {name: (portraits, degrade) for name, degrade in DEGRADATIONS.items()}
    cases["sharp, 64 pixels between the eyes"] = large_portraits, DEGRADATIONS["none"]
    rows = pd.DataFrame(
        {"degradation": name} | compute_gains(degrade(truth), truth, landmarks)
        for name, (photos, degrade) in cases.items()
        for truth, landmarks in photos
    )
    return [Finding("blind-damage", "Degradations", rows, summarise_gains(rows, ["degradation"]))]


def evaluate_factors(study: Study) -> list[Finding]:
    """Measure the gain at other factors, to which the network's result is resampled from 4."""
    people = get_test_people(study)
    records = []
    for factor in (2, 3, 4, 6, 8):
        for truth, landmarks in read_portraits(factor * LOW_EYE_DISTANCE, people, factor):
            low = reduce_photo(truth, factor)
            for name, photo in {"PNG": low, "JPEG 75": compress_photo(low, "JPEG", 75)}.items():
                case = {"file": name, "factor": factor}
                records.append(case | compute_gains(photo, truth, landmarks))
    rows = pd.DataFrame(records).sort_values(["file", "factor"], ascending=[False, True])
    return [Finding("blind-factors", "Factors", rows, summarise_gains(rows, ["file", "factor"]))]


def compute_gains(low: Image.Image, truth: Image.Image, landmarks: Array) -> Row:
    """Return the default model's gain over bicubic on `low` in the face, in luma and in chroma."""
    factor = truth.width // low.width
    mask = make_box_mask((truth.height, truth.width), landmarks, WHOLE_FACE_BOX)

    def compute_squared_errors(estimate: Image.Image) -> Array:
        errors = np.asarray(estimate.convert("YCbCr"), float) - np.asarray(truth.convert("YCbCr"))
        luma, blue_chroma, red_chroma = np.mean(errors[mask] ** 2, axis=0)
        return np.array([luma, blue_chroma + red_chroma])

    model_errors = compute_squared_errors(enlarge_photo(low, [], photo_model(factor=factor)))
    bicubic_errors = compute_squared_errors(enlarge_bicubic(low, factor))
    luma_gain, chroma_gain = 10 * np.log10(bicubic_errors / model_errors)
    return {"gain": luma_gain, "chroma": chroma_gain}


def summarise_gains(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return the mean and the minimum gain in `rows`, grouped by the columns `by`."""
    groups = rows.groupby(by, sort=False)
    columns = {"gain, dB": groups["gain"].mean(), "minimum, dB": groups["gain"].min()}
    if "chroma" in rows:
        columns["gain in chroma, dB"] = groups["chroma"].mean()
    return pd.DataFrame(columns).round(2).reset_index()


def evaluate_upscale_command(study: Study) -> list[Finding]:
    """Measure the gain of `facesr upscale` on every person's photograph, as a small JPEG file."""
    people = get_test_people(study) if study.quick else slice(None)
    portraits = read_portraits(4 * LOW_EYE_DISTANCE, people)
    records = []
    with TemporaryDirectory() as directory:
        paths = [Path(directory, f"{index}.jpg") for index in range(len(portraits))]
        for path, (truth, _) in zip(paths, portraits, strict=True):
            reduce_photo(truth, 4).save(path, quality=90)
        main(["upscale", *map(str, paths), "-o", directory])
        for path, (truth, landmarks) in zip(paths, portraits, strict=True):
            bicubic = as_grey(enlarge_bicubic(read_photo(path), 4))
            estimates = [fsr.read_image(path.with_suffix(".png")), bicubic]
            for name, half_size in FACE_BOXES.items():
                mask = make_box_mask((truth.height, truth.width), landmarks, half_size)
                command_psnr, bicubic_psnr = fsr.psnr(estimates, [as_grey(truth)] * 2, mask=mask)
                records.append({"box, eye distances": name, "gain": command_psnr - bicubic_psnr})
    rows = pd.DataFrame(records)
    table = summarise_gains(rows, ["box, eye distances"])
    return [Finding("upscale", "facesr upscale: gain over bicubic", rows, table)]
