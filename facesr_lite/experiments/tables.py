"""Results as text: Markdown and LaTeX tables, in which a user's labels stay plain text."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

from ..arrays import validate_choice
from .intervals import list_settings, summarise

# For each score, its heading in a report and the number of decimals that are meaningful.
SCORE_FORMATS = {
    "psnr": ("PSNR (dB)", 2),
    "ssim": ("SSIM", 3),
    "landmark_error": ("landmark error (LR pixels)", 2),
    "motion_error": ("motion error (LR pixels)", 2),
    "lost": ("share of frames lost", 2),
}
MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")  # an inner _ is plain text


def report_table(
    table: pd.DataFrame,
    values: str | Sequence[str] = "psnr",
    *,
    baseline: Any = None,
    format: str = "markdown",
    digits: int | None = None,
) -> str:
    """Format a sweep's means and their 95% intervals over people as a table for a report.

    Parameters
    ----------
    table : DataFrame
        The result of `sweep` or `sweep_clips`.
    values : str or sequence of str
        The score columns to report.
    baseline : object, optional
        As for `summarise`. Each score then also gets a column of paired differences.
    format : {"markdown", "latex"}
        The markup language. The LaTeX table needs the package booktabs.
    digits : int, optional
        The number of decimals. The default depends on the score.

    Returns
    -------
    str
        The table, with a row for each method and varying setting.
    """
    validate_choice(format, ("markdown", "latex"), "format")
    precision = count_distinguishing_digits(table[list_settings(table)].to_numpy().flat)
    columns = []
    for value in [values] if isinstance(values, str) else values:
        for reference in dict.fromkeys([None, baseline]):
            means = summarise(table, value, baseline=reference)
            decimals = choose_decimals(value, means) if digits is None else digits
            sign = "" if reference is None else "+"
            texts = [format_interval(row, decimals, sign) for _, row in means.iterrows()]
            labels = means.index.to_frame(index=False).map(format_setting, digits=precision)
            index = pd.MultiIndex.from_frame(labels)
            columns.append(pd.Series(texts, index, name=format_score_heading(value, reference)))
    report = pd.concat(columns, axis=1, sort=False).fillna("").reset_index()
    cells = [[" ".join(str(cell).split()) for cell in row] for row in [report, *report.to_numpy()]]
    if format == "markdown":
        cells = [[MARKUP.sub(r"\\\g<0>", cell) for cell in row] for row in cells]
        return tabulate(cells, "firstrow", "pipe", disable_numparse=True)
    latex = tabulate(cells, "firstrow", "latex_booktabs", disable_numparse=True)
    # At the start of a row, LaTeX would parse [ and * as options of the preceding line break.
    return re.sub(r"(?m)^ ([\[*])", r" {}\1", latex).replace("|", r"\textbar{}")


def format_score_heading(value: str, baseline: Any = None) -> str:
    """Return the heading for the score `value`, or for its difference from `baseline`."""
    name = SCORE_FORMATS[value][0] if value in SCORE_FORMATS else value
    return name if baseline is None else f"{name}, difference from {baseline}"


def choose_decimals(value: str, means: pd.DataFrame) -> int:
    """Return the decimals for the score `value`. A custom metric gets three significant digits."""
    if value in SCORE_FORMATS:
        return SCORE_FORMATS[value][1]
    largest = means["mean"].abs().max()
    return max(0, 2 - int(np.floor(np.log10(largest)))) if 0 < largest < np.inf else 2


def format_interval(row: pd.Series, digits: int = 2, sign: str = "") -> str:
    """Format a `row` of `mean_over_people`. A single person has no interval.

    >>> format_interval(pd.Series({"mean": 0.5, "margin": 0.75}), sign="+")
    '+0.50 (-0.25 to +1.25)'
    """
    mean, low, high = (
        f"{row['mean'] + change:{sign}.{digits}f}" for change in (0, -row["margin"], row["margin"])
    )
    return mean if np.isnan(row["margin"]) else f"{mean} ({low} to {high})"


def count_distinguishing_digits(values: Iterable[Any], minimum: int = 6) -> int:
    """Return the fewest significant digits, from ``minimum``, that print ``values`` distinctly."""
    distinct = {format_setting(value, 17): value for value in values}.values()
    for digits in range(minimum, 17):
        if len({format_setting(value, digits) for value in distinct}) == len(distinct):
            return digits
    return 17


def format_setting(value: Any, digits: int = 6) -> str:
    """Format `value` as it was written in a grid: pandas stores None as NaN, and 30 as 30.0."""
    if isinstance(value, tuple):
        return f"({', '.join(format_setting(item, digits) for item in value)})"
    if pd.isna(value) is True:
        return "None"
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def format_markdown(table: pd.DataFrame) -> str:
    """Format `table` as Markdown without escaping its cells. Missing values are left blank."""
    return table.astype(object).where(table.notna(), None).to_markdown(index=False, floatfmt="g")


def as_text(cell: Any) -> Any:
    """Escape `cell` if a spreadsheet would evaluate it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
