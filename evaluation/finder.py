"""The face finder, which is trained on ORL only, on group pictures of London's people.

The stored "faceless" result is for pictures that were not used for tuning: the JPEG examples of
Debian's opencv-doc, and the nature photographs of mate-backgrounds.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from PIL import ImageOps

from facesr_lite.arrays import Array
from facesr_lite.data import eye_distance
from facesr_lite.data.download import list_fetched_files
from facesr_lite.data.images import read_photo
from facesr_lite.experiments import Finding, Study
from facesr_lite.photos import find_faces

from .bias import read_london_info
from .groups import compose_group_photos
from .photos import read_portraits

MAX_ERROR = 0.25  # mean landmark error, in eye distances, below which a face counts as found


def evaluate_finder(study: Study) -> list[Finding]:
    """Find every person in two group pictures, and count them by self-reported ethnicity."""
    people = [path.name[:3] for path in list_fetched_files("london")[::2]]
    ethnicities = read_london_info()["face_eth"][people].tolist()
    portraits = read_portraits(100, slice(6 if study.quick else None))
    records: list[tuple[str, float]] = []
    false_counts = []
    for seed in (study.seed, study.seed + 1):
        for picture, truth in compose_group_photos(portraits, seed):
            detections = np.reshape(find_faces(picture), (-1, 4, 2))
            errors = [compute_match_error(detections, landmarks) for landmarks in truth.values()]
            records += zip([ethnicities[index] for index in truth], errors, strict=True)
            false_counts.append(len(detections) - np.isfinite(errors).sum())
    rows = pd.DataFrame(records, columns=["group", "error"])
    table = rows.groupby("group").error.agg(faces="size", found="count", error="mean")
    return [
        Finding("finder", "Faces found in group pictures", rows, table.round(3).reset_index()),
        summarise_false_faces("finder-false", false_counts),
    ]


def evaluate_faceless_pictures(study: Study, paths: Sequence[str]) -> list[Finding]:
    """Count the detections in the faceless pictures at `paths`, resized to 1200 pixels."""
    pictures = (ImageOps.contain(read_photo(path), (1200, 1200)) for path in paths)
    return [summarise_false_faces("faceless", [len(find_faces(picture)) for picture in pictures])]


def compute_match_error(detections: Array, landmarks: Array) -> float:
    """Return the error of the detection nearest to `landmarks`, or NaN from `MAX_ERROR` on."""
    errors = np.linalg.norm(detections - landmarks, axis=2).mean(axis=1) / eye_distance(landmarks)
    return min(errors[errors < MAX_ERROR], default=np.nan)


def summarise_false_faces(name: str, counts: list[int]) -> Finding:
    """Return the finding `name`, from the `counts` of false detections in each picture."""
    table = pd.DataFrame([{"pictures": len(counts), "false faces": sum(counts)}])
    return Finding(name, "False faces", pd.DataFrame({"false faces": counts}), table)
