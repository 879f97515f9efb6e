"""Differences in gain between groups: a controlled experiment on ORL, and an audit on London."""

import os
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import facesr_lite as fsr
from facesr_lite.data import Faces, inner_faces
from facesr_lite.data.faces import FOLDS
from facesr_lite.experiments import Finding, Study, glasses, mean_over_people, score_rows
from facesr_lite.experiments.cases import Row, list_combinations

from .regions import make_face_masks
from .storage import make_interval_columns

METHOD_OPTIONS: dict[str, dict] = {"lcr": {}, "fast": {"stages": 2, "effort": 0.3}}
DRAW_COUNT = 2  # of each training set, so that no result rests on one choice of people
MIN_GROUP_SIZE = 5  # people; a smaller group's interval is too wide to report
COMPARED_GROUPS = ("black", "white")  # the group with the lowest gain, and the largest group


def evaluate_glasses(study: Study) -> list[Finding]:
    """Measure the change in PSNR as people with glasses replace others in the training set.

    The intervals are over test people, and exclude the variation between draws.
    """
    faces = inner_faces(fsr.load_faces("orl", aligned=True))
    methods = ["lcr"] if study.quick else list(METHOD_OPTIONS)
    seeds = range(study.seed, study.seed + DRAW_COUNT)
    cases = list_combinations(method=methods, wearers=(0, 3, 6, 9), seed=seeds)
    rows = study.run(score_upper_halves, cases, faces)
    by = ["wearers", "method", "faces"]
    means = mean_over_people(rows, by=by)
    columns = {"people": means["people"], "PSNR, dB": means["mean"].round(2)}
    columns |= make_interval_columns("change, dB", mean_over_people(rows, by=by, baseline=0))
    table = pd.DataFrame(columns).reorder_levels(["method", "faces", "wearers"]).sort_index()
    return [Finding("glasses", "Glasses in the training set", rows, table.reset_index())]


def score_upper_halves(faces: Faces, *, method: str, wearers: int, seed: int) -> list[Row]:
    """Return the PSNR from brow to nose of all `faces`, with `wearers` of glasses in training."""
    camera = fsr.Camera(4)
    mask = np.indices(faces.shape)[0] < faces.shape[0] // 2
    rows = []
    for train, test in map(faces.split, range(FOLDS)):
        model = fsr.upscaler(method, **METHOD_OPTIONS[method])
        model.fit(glasses.training_set(train, wearers, seed), camera)
        scores = fsr.psnr(model.upscale(camera.capture(test.images)), test.images, mask=mask)
        labels = np.where(glasses.wears_glasses(test), "with glasses", "without glasses")
        table = score_rows({method: scores}, test.people).assign(faces=labels, wearers=wearers)
        rows += table.to_dict("records")
    return rows


def read_london_info() -> pd.DataFrame:
    """Read the self-reported attributes of London's people from the directory FACESR_SHARED."""
    path = Path(os.environ["FACESR_SHARED"], "london_info.csv")
    return pd.read_csv(path, dtype={"face_id": str}, index_col="face_id")


def read_london_groups() -> dict[str, list[str]]:
    """Return the members of each group by ethnicity, gender or age with `MIN_GROUP_SIZE` people."""
    people = read_london_info()
    ages = pd.cut(people["face_age"], [0, 29, np.inf], labels=["under 30", "30 or over"])
    return {
        str(name).replace("_", " "): list(members.index)
        for labels in (people["face_eth"], people["face_gender"], ages)
        for name, members in people.groupby(labels, observed=True)
        if len(members) >= MIN_GROUP_SIZE
    }


def evaluate_groups(study: Study) -> list[Finding]:
    """Measure each default method's PSNR and gain, by self-reported group.

    Welch's intervals are not corrected for the number of comparisons.
    """
    cases = [{"method": name} for name in ("blind", "blind, JPEG 75", "network", "fast")]
    rows = study.run(score_people, cases[:1] if study.quick else cases, study.faces(), study.seed)
    tables = []
    for method, scores in rows.groupby("method", sort=False):
        for group, members in read_london_groups().items():
            is_member = scores["person"].isin(members)
            columns = {"group": group, "people": is_member.sum()}
            for name in scores.columns[2:]:
                columns |= make_interval_columns(name, mean_over_people(scores[is_member], name))
            difference = compute_welch_interval(scores["gain, dB"], is_member).set_axis([method])
            columns |= make_interval_columns("gain minus the others', dB", difference)
            tables.append(pd.DataFrame(columns).reset_index(names="method"))
    return [Finding("groups", "Gain by self-reported group", rows, pd.concat(tables))]


def compute_welch_interval(values: pd.Series, is_member: pd.Series) -> pd.DataFrame:
    """Return the members' mean of `values` minus the others', with Welch's 95% margin."""
    welch_test = stats.ttest_ind(values[is_member], values[~is_member], equal_var=False)
    lower, upper = welch_test.confidence_interval()
    return pd.DataFrame({"mean": [(lower + upper) / 2], "margin": (upper - lower) / 2})


def score_people(faces: Faces, seed: int, *, method: str) -> list[Row]:
    """Return the scores of `method` on each person. Only `fast` is fitted on `faces`, by folds."""
    camera = fsr.Camera(4, jpeg=75 if "JPEG" in method else None)
    truth = faces.images
    low = camera.capture(truth)
    if method == "fast":
        high = np.zeros_like(truth)
        for train, test in map(faces.split, range(FOLDS)):
            is_test = np.isin(faces.people, test.people)
            model = fsr.upscaler("fast", effort=0.12, stages=3, rng=seed).fit(train, camera)
            high[is_test] = model.upscale(low[is_test])
    else:
        high = fsr.pretrained(method.split(",")[0]).upscale(low)
    bicubic = camera.enlarge(low)
    masks = make_face_masks(faces)
    table = pd.DataFrame({"method": method, "person": faces.people})
    table["PSNR, dB"] = fsr.psnr(high, truth, mask=masks)
    table["gain, dB"] = table["PSNR, dB"] - fsr.psnr(bicubic, truth, mask=masks)
    table["gain in the whole image, dB"] = fsr.psnr(high, truth) - fsr.psnr(bicubic, truth)
    return table.to_dict("records")


def evaluate_training_group(study: Study) -> list[Finding]:
    """Train `fast` on equally many people of each of `COMPARED_GROUPS`, and test it on both."""
    faces = study.faces()
    groups = read_london_groups()
    size = min(len(groups[name]) for name in COMPARED_GROUPS)
    rng = np.random.default_rng(study.seed)
    members = {name: rng.choice(groups[name], size, replace=False) for name in COMPARED_GROUPS}
    subsets = {name: faces[np.isin(faces.people, people)] for name, people in members.items()}
    camera = fsr.Camera(4)
    tables = []
    for fold, training_group in product(range(FOLDS), COMPARED_GROUPS):
        model = fsr.upscaler("fast", **METHOD_OPTIONS["fast"], rng=study.seed)
        model.fit(subsets[training_group].split(fold)[0], camera)
        for test_group in COMPARED_GROUPS:
            _, test = subsets[test_group].split(fold)
            low = camera.capture(test.images)
            source = "its own group" if training_group == test_group else "the other group"
            estimates = {source: model.upscale(low), "bicubic": camera.enlarge(low)}
            estimates["projection"] = camera.project(estimates["bicubic"], low)
            for method, high in estimates.items():
                scores = fsr.psnr(high, test.images, mask=make_face_masks(test))
                tables.append(score_rows({method: scores}, test.people).assign(tested=test_group))
    rows = pd.concat(tables)
    gains = mean_over_people(rows, by=["method", "tested"], baseline="bicubic")
    differences = mean_over_people(rows, by=["method", "tested"], baseline="the other group")
    columns = {"people": size} | make_interval_columns("projection, dB", gains.loc["projection"])
    for source in ("its own group", "the other group"):
        columns |= make_interval_columns(f"trained on {source}, dB", gains.loc[source])
    columns |= make_interval_columns("difference, dB", differences.loc["its own group"])
    table = pd.DataFrame(columns).reset_index()
    return [Finding("own-group", "Training on one group", rows, table)]
