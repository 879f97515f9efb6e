"""The papers' tables as numbers, and an upper bound for the first paper's whole-face weights."""

import pandas as pd

import facesr_lite as fsr
from facesr_lite.experiments import Finding, Study, first_paper, mean_over_people
from facesr_lite.experiments.trials import RECOVERED

# The findings whose tables hold formatted text, with what their numeric form needs.
PUBLISHED_TABLES = {"table-1": first_paper.TABLE_1, "table-2": first_paper.TABLE_2}
JUMP_COLUMNS = {"translation": "shift", "translation-steady-noise": "shift", "scale": "scale"}


def get_numeric_table(finding: Finding) -> pd.DataFrame:
    """Return the table of `finding`, with one number in each cell where it has formatted text."""
    if finding.name in PUBLISHED_TABLES:
        return summarise_gains(finding.rows, PUBLISHED_TABLES[finding.name])
    if finding.name in JUMP_COLUMNS:
        return summarise_jumps(finding.rows, JUMP_COLUMNS[finding.name])
    return finding.table


def summarise_gains(rows: pd.DataFrame, published: dict[str, tuple[float, float]]) -> pd.DataFrame:
    """Return each method's `published` PSNR, its scores in `rows`, and its gain over bicubic."""
    methods = rows.groupby("method", sort=False)
    gains = mean_over_people(rows, baseline="bicubic")
    columns = {
        "paper, dB": pd.Series({name: mean for name, (mean, _) in published.items()}),
        "PSNR, dB": methods["psnr"].mean(),
        "standard deviation, dB": methods["psnr"].std(),
        "gain, dB": gains["mean"],
        "gain, lower bound": gains["mean"] - gains["margin"],
        "gain, upper bound": gains["mean"] + gains["margin"],
    }
    ssim = methods["ssim"].mean().round(3)
    return pd.DataFrame(columns, index=ssim.index).round(2).assign(SSIM=ssim).reset_index()


def summarise_jumps(rows: pd.DataFrame, jump_column: str) -> pd.DataFrame:
    """Return each tracker's median error and recovery count for each value of `jump_column`."""
    errors = rows.groupby([jump_column, "method"], sort=False)["error"]
    table = errors.agg(error="median", recovered=lambda e: (e < RECOVERED).sum(), trials="size")
    return table.round(2).reset_index()


def evaluate_oracle_weights(study: Study) -> list[Finding]:
    """Fit whole-face weights to the true HR face: no weights that sum to 1 can score higher."""
    is_fei = study.dataset == "fei"  # FEI is aligned already, and has its own camera
    train, test = study.faces(aligned=not is_fei).split(0)
    camera = fsr.Camera(4, blur="fei" if is_fei else "bicubic")
    estimates = {
        "bicubic": camera.enlarge(camera.capture(test.images), test.shape),
        "oracle weights": fsr.upscaler("global").fit(train, fsr.Camera(1)).upscale(test.images),
    }
    rows = pd.DataFrame({name: fsr.psnr(high, test.images) for name, high in estimates.items()})
    table = rows.mean().round(2).rename_axis("method").reset_index(name="PSNR, dB")
    return [Finding("oracle", "Weights fitted to the true face", rows, table)]
