"""Rank-1 identification from enlarged faces. Every photograph is enlarged in its own fold.

A gallery holds one HR photograph of each person, and the answer is the nearest by correlation.
Photographs 1 to 9 take turns as the gallery, and every other photograph is a probe. Differences are
paired, from the row in which the gallery has passed through the camera and bicubic too.
"""

from collections import defaultdict

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces, psnr, upscaler
from facesr_lite.arrays import Array
from facesr_lite.data.faces import FOLDS
from facesr_lite.experiments import Finding, Study, detail, identity, mean_over_people
from facesr_lite.experiments.cases import Row
from facesr_lite.still import Fast, Flow

from .storage import make_interval_columns

METHODS = ("bicubic", "back-projection", "eigenface", "lcr", "patch", "patch+residual-3")
FEATURES = {"HOG": identity.compute_hog_features, "pixels": identity.compute_pixel_features}
FLOW_FACTOR = 8  # only here: five flows take minutes, and at factor 4 all the good methods tie
BASELINE = "bicubic, gallery reduced too"


def evaluate_identification(study: Study) -> list[Finding]:
    """Measure the recognition rate of each method's output at factors 8 and 4."""
    faces = study.faces().sample(80) if study.quick else study.faces()
    cases = [{"factor": factor} for factor in ((8,) if study.quick else (8, 4))]
    rows = study.run(score_probes, cases, faces, study.quick, study.seed)
    by = ["probe", "factor"]
    columns = {
        name: mean_over_people(rows, name, by=by)["mean"].round(2)
        for name in ("PSNR, dB", "detail")
    }
    for name in FEATURES:
        columns |= make_interval_columns(f"{name}, %", mean_over_people(rows, name, by=by), 1)
        differences = mean_over_people(rows, name, by=by, baseline=BASELINE)
        columns |= make_interval_columns(f"{name}, difference", differences, 1)
    table = pd.DataFrame(columns, index=columns["detail"].index).swaplevel().reset_index()
    return [Finding("identity", "Rank-1 identification", rows, table)]


def upscale_by_fold(faces: Faces, camera: Camera, quick: bool, seed: int) -> dict[str, Array]:
    """Return each method's estimates of `faces`, fitted without the person in each photograph."""
    estimates: dict[str, Array] = defaultdict(lambda: np.zeros_like(faces.images))
    for train, test in map(faces.split, range(FOLDS)):
        is_test = np.isin(faces.people, test.people)
        low = camera.capture(test.images)
        models = {name: upscaler(name) for name in METHODS}
        models["fast"] = Fast(effort=0.01 if quick else 0.12, stages=1 if quick else 3, rng=seed)
        for name, model in models.items():
            estimates[name][is_test] = model.fit(train, camera).upscale(low)
        if camera.factor == FLOW_FACTOR:
            flow = Flow(width=32, blocks=3, steps=2 if quick else 500, rng=seed).fit(train, camera)
            estimates["flow, mean"][is_test] = flow.upscale(low)
            estimates["flow, sample"][is_test] = flow.sample(
                low, steps=2 if quick else 16, rng=seed
            )
    return estimates


def score_probes(faces: Faces, quick: bool, seed: int, *, factor: int) -> list[Row]:
    """Return one row for each photograph in `faces` and each kind of probe at `factor`."""
    camera = Camera(factor)
    truth = faces.images
    estimates = upscale_by_fold(faces, camera, quick, seed)
    reduced = {"LR, gallery reduced too": camera.capture(truth), BASELINE: estimates["bicubic"]}
    galleries = {kind: compute_features(truth) for kind, compute_features in FEATURES.items()}
    rows = []
    for name, probes in ({"ground truth": truth} | estimates | reduced).items():
        table = pd.DataFrame({"probe": name, "factor": factor, "person": faces.people})
        if name in estimates:
            table["PSNR, dB"] = psnr(probes, truth)
            table["detail"] = detail(probes, truth)
        for kind, compute_features in FEATURES.items():
            features = compute_features(probes)
            gallery = features if name in reduced else galleries[kind]
            table[kind] = 100 * identity.compute_recognition_rates(features, gallery, faces.people)
        rows += table.to_dict("records")
    return rows
