"""The shipped `flow` on fold 0's test people: its mean, its samples, and their spread.

Detail is the standard deviation of vertical second differences, divided by that of the truth.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter

import facesr_lite as fsr
from facesr_lite.arrays import Array
from facesr_lite.experiments import Finding, Study, detail, mean_over_people, within_range
from facesr_lite.still import Flow

from .storage import make_interval_columns

STEP_COUNTS = (1, 2, 3, 4, 8, 16, 32)  # one step gives the mean, and the default is 16
SAMPLE_COUNT = 19  # the range of 19 true posterior samples contains the truth 18 times in 20


def evaluate_flow(study: Study) -> list[Finding]:
    """Score every test photograph by step count, and two of each person for the spread."""
    _, test = study.faces().split(0)
    test, spread_faces = (test[::40], test[::40]) if study.quick else (test, test.sample(16))
    model = fsr.pretrained("flow")
    return [score_steps(model, test, study.seed), score_spread(model, spread_faces, study.seed)]


def score_steps(model: Flow, test: fsr.Faces, seed: int) -> Finding:
    """Return the PSNR, detail and consistency with the input of `model` at each step count."""
    truth = test.images
    low = model.camera.capture(truth)
    estimates = {"bicubic": model.camera.enlarge(low, test.shape)}
    estimates |= {f"steps={n}": model.sample(low, steps=n, rng=seed) for n in STEP_COUNTS}
    tables = []
    for name, high in estimates.items():
        scores = {"psnr": fsr.psnr(high, truth), "detail": detail(high, truth)}
        scores["mismatch"] = 255 * abs(model.camera.capture(high) - low).max(axis=(1, 2))
        tables.append(pd.DataFrame(scores).assign(method=name, person=test.people))
    rows = pd.concat(tables)
    columns = {
        "PSNR, dB": mean_over_people(rows)["mean"].round(2),
        **make_interval_columns("over bicubic, dB", mean_over_people(rows, baseline="bicubic")),
        **make_interval_columns("detail", mean_over_people(rows, "detail")),
        "worst LR mismatch, grey levels": rows.groupby("method")["mismatch"].max().round(2),
    }
    table = pd.DataFrame(columns, index=list(estimates)).reset_index(names="method")
    return Finding("flow-steps", "flow, from the mean to a sample", rows, table)


def compute_statistics(images: Array) -> dict[str, Array]:
    """Return statistics of `images`, from a single pixel to the whole image, by name."""
    roughness = np.diff(images, 2, axis=-2) ** 2
    axes = (-2, -1)
    return {
        "a pixel": images,
        "the mean of 3 x 3 pixels": uniform_filter(images, 3, axes=axes),
        "the mean of 6 x 6 pixels": uniform_filter(images, 6, axes=axes),
        "the detail of 8 x 8 pixels": np.sqrt(uniform_filter(roughness, 8, axes=axes).clip(0)),
        "the detail of the image": np.sqrt(roughness.mean(axis=axes)),
    }


def score_spread(model: Flow, test: fsr.Faces, seed: int) -> Finding:
    """Return the RMS distances between samples, and how often their range contains the truth."""
    rng = np.random.default_rng(seed)
    records = []
    for truth, person in zip(test.images, test.people, strict=True):
        samples = model.sample([model.camera.capture(truth)] * SAMPLE_COUNT, rng=rng)
        sampled = compute_statistics(samples)
        for name, expected in compute_statistics(truth).items():
            row = {"quantity": name, "person": person}
            row["coverage"] = 100 * within_range(sampled[name], expected).mean()
            row["spread"] = 255 * np.sqrt(2 * sampled[name].var(axis=0, ddof=1).mean())
            row["error"] = 255 * np.sqrt(np.mean((sampled[name] - expected) ** 2))
            records.append(row)
    rows = pd.DataFrame(records)
    means = {name: mean_over_people(rows, name, by="quantity") for name in rows.columns[2:]}
    table = pd.DataFrame(make_interval_columns("truth in the range, %", means["coverage"], 0))
    table["sample to sample, grey levels"] = means["spread"]["mean"].round(1)
    table["sample to truth, grey levels"] = means["error"]["mean"].round(1)
    return Finding("flow-spread", "The spread of samples", rows, table.reset_index())
