"""`fast`, `network` and `best`: their scores, an ablation, and their gain under camera mismatch."""

from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pandas as pd

from facesr_lite import Camera, Faces, psnr, ssim, upscaler
from facesr_lite.arrays import Array
from facesr_lite.camera import jpeg
from facesr_lite.data.align import shifted
from facesr_lite.experiments import Finding, Study
from facesr_lite.psf import BLURS
from facesr_lite.still import Best, Fast
from facesr_lite.still.learned.examples import count_shifted_copies


def evaluate_learned_methods(study: Study) -> list[Finding]:
    """Fit one `Best` model, and return its scores, its ablation and its camera mismatch."""
    train, test, camera = load_split(study)
    quick_copy_count = min(600, 14_000_000 / train.images[0].size)  # fewer of large faces
    effort = min(1.0, quick_copy_count / count_shifted_copies(train, 4)) if study.quick else 1.0
    best = Best(effort=effort, rng=study.seed).fit(train, camera)
    return [
        score_models(best, test),
        score_ablation(best, train, test),
        score_camera_mismatch(best, select_faces(test, max_pixels=250_000), study.seed),
    ]


def load_split(study: Study) -> tuple[Faces, Faces, Camera]:
    """Return training faces, test faces and camera: fold 0, or London's first ten people."""
    faces = study.faces()
    train, test = (faces[10:], faces[:10]) if study.dataset == "london" else faces.split(0)
    if study.quick:
        train = train.sample(120, rng=study.seed)
        test = select_faces(test.one_each(), max_pixels=150_000)
    return train, test, Camera(4, blur="fei" if study.dataset == "fei" else "bicubic")


def select_faces(faces: Faces, max_pixels: int) -> Faces:
    """Return evenly spaced `faces` with at most `max_pixels` pixels in total."""
    count = np.clip(max_pixels // faces.images[0].size, 1, len(faces))
    return faces[np.arange(count) * len(faces) // count]


def score_models(best: Best, test: Faces) -> Finding:
    """Return PSNR, SSIM, and the percentage of `test` pixels in the 90% prediction interval."""
    truth = test.images
    low = best.camera.capture(truth)
    bicubic_psnr = psnr(best.camera.enlarge(low, test.shape), truth).mean()
    records = []
    for name, model in (("fast", best.fast()), ("network", best.network), ("best", best)):
        high = model.upscale(low)
        row = {"method": name, "PSNR, dB": psnr(high, truth).mean()}
        row["over bicubic, dB"] = row["PSNR, dB"] - bicubic_psnr
        row["SSIM"] = ssim(high, truth).mean()
        if isinstance(model, Fast):
            high, half_width = model.upscale_with_uncertainty(low)
            row["inside the 90% interval, %"] = 100 * np.mean(np.abs(high - truth) <= half_width)
        records.append(row)
    rows = pd.DataFrame(records)
    table = rows.round(dict(zip(rows.columns[1:], (2, 2, 3, 1), strict=True)))
    return Finding("learned", "fast, network and best at factor 4", rows, table)


def score_ablation(best: Best, train: Faces, test: Faces) -> Finding:
    """Return the PSNR on `test` with one more idea of `best` at each step from "projection" on."""
    camera = best.camera
    low = camera.capture(test.images)
    make_one_stage = partial(Fast, stages=1, shifts=False, effort=best.effort, rng=best.rng)
    baselines = ("bicubic", "patch", "patch+residual-3")
    estimates = {name: upscaler(name).fit(train, camera).upscale(low) for name in baselines}
    projection, first_stage = islice(best.iterate_stages(low), 2)
    steps = {
        "projection": projection,
        "one linear map": list(make_one_stage(cells=1).fit(train, camera).iterate_stages(low))[-1],
        "many linear maps": list(make_one_stage().fit(train, camera).iterate_stages(low))[-1],
        "shifted copies": first_stage,
        "cascade (fast)": best.fast().estimate(low),
        "with a network (best)": best.estimate(low),
    }
    estimates |= {name: best.shaped_like(high.clip(0, 1), low) for name, high in steps.items()}
    rows = pd.DataFrame({"step": list(estimates)})
    rows["PSNR, dB"] = [psnr(high, test.images).mean() for high in estimates.values()]
    rows["over bicubic, dB"] = rows["PSNR, dB"] - rows["PSNR, dB"][0]
    pictures = {name: high[0] for name, high in estimates.items()} | {"truth": test.images[0]}
    return Finding("learned-ablation", "One idea at a time", rows, rows.round(2), pictures=pictures)


def make_mismatched_pairs(truth: Array, camera: Camera, seed: int) -> dict[str, tuple]:
    """Return ``(LR, HR)`` stacks of `truth` from cameras that differ from `camera`, by name."""
    low = camera.capture(truth)
    other_blurs = [blur for blur in BLURS if blur != camera.blur]
    inputs = {"as assumed": low, "8-bit rounding": np.rint(low.clip(0, 1) * 255) / 255}
    inputs |= {f"{blur} blur": replace(camera, blur=blur).capture(truth) for blur in other_blurs}
    for level in (2, 5):
        inputs[f"noise {level}/255"] = replace(camera, noise=level / 255).capture(truth, rng=seed)
    inputs["JPEG 75"] = np.array([jpeg(image, 75) for image in low])
    pairs = {name: (images, truth) for name, images in inputs.items()}
    moved = shifted(truth, 3 * camera.factor)
    pairs["moved 3 LR pixels"] = camera.capture(moved), moved
    noisy = replace(camera, blur="box", noise=2 / 255).capture(moved, rng=seed)
    pairs["box, noise 2, JPEG 75, moved"] = np.array([jpeg(image, 75) for image in noisy]), moved
    return pairs


def score_camera_mismatch(best: Best, test: Faces, seed: int) -> Finding:
    """Return the gain over bicubic on `test` with cameras that `best` was not fitted for."""
    fast = best.fast()
    models = {"fast": fast, "network": best.network, "best": best}
    records = []
    for name, (low, truth) in make_mismatched_pairs(test.images, best.camera, seed).items():
        bicubic_psnr = psnr(best.camera.enlarge(low, test.shape), truth).mean()
        unguarded = fast.shaped_like(list(fast.iterate_stages(low))[-1].clip(0, 1), low)
        estimates = {method: model.upscale(low) for method, model in models.items()}
        row = {"real camera": name, "share kept": np.mean([fast.share(image) for image in low])}
        for method, high in ({"unguarded": unguarded} | estimates).items():
            row[f"{method}, dB"] = psnr(high, truth).mean() - bicubic_psnr
        records.append(row)
    rows = pd.DataFrame(records)
    return Finding("camera-mismatch", "Gain under camera mismatch", rows, rows.round(2))
