"""Means and 95% confidence intervals over people.

Ten photographs of one person are not ten independent samples. So each person's scores are averaged
first, and Student's t interval is computed from those averages.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from ..arrays import validate_choice
from .clip_sweeps import CLIP_COLUMNS, CLIP_SETTINGS
from .sweeps import DEFAULT_METRICS, IMAGE_COLUMNS, SCENE_SETTINGS

SWEEP_SETTINGS = {*SCENE_SETTINGS, *CLIP_SETTINGS, "fusion"}  # grid names that are not options
RESULT_COLUMNS = {*IMAGE_COLUMNS, *CLIP_COLUMNS, *DEFAULT_METRICS} - {"clip"}  # it may be an option
BOOTSTRAP_SAMPLES = 300  # enough to estimate a standard error to about 4%


def score_rows(
    scores: Mapping[Any, ArrayLike], people: ArrayLike, value: str = "psnr"
) -> pd.DataFrame:
    """Arrange scores that you computed yourself as a table like that of `sweep`.

    Parameters
    ----------
    scores : dict of label to (N,) array_like
        Each method's score on each image.
    people : (N,) array_like
        The person in each image.
    value : str
        The name of the score column.

    Returns
    -------
    DataFrame
        A row for each method and image, with the columns ``method``, ``person`` and `value`.
    """
    tables = [
        pd.DataFrame({"method": method, "person": people, value: values})
        for method, values in scores.items()
    ]
    return pd.concat(tables, ignore_index=True)


def mean_over_people(
    rows: pd.DataFrame,
    value: str = "psnr",
    *,
    by: str | Sequence[str] = "method",
    baseline: Any = None,
    person: str = "person",
) -> pd.DataFrame:
    """Return the mean of a score over people, with its 95% confidence interval.

    Parameters
    ----------
    rows : DataFrame
        One row for each measurement.
    value : str
        The score column. A NaN score makes the mean of its group NaN.
    by : str or sequence of str
        The columns that define the groups.
    baseline : object, optional
        A value in the first column of `by`. Each person's score under it is subtracted first. This
        paired difference cancels how easy each face is.
    person : str
        The column that identifies the person.

    Returns
    -------
    DataFrame
        Indexed by `by`, with the columns ``mean``, ``margin`` and ``people`` (their count). The
        interval is ``mean ± margin``.

    Raises
    ------
    ValueError
        If `baseline` is absent from its column, or is the only value there.

    Examples
    --------
    >>> rows = score_rows({"bicubic": [20, 30, 40], "patch": [21, 32, 43]}, people=[1, 2, 3])
    >>> mean_over_people(rows, baseline="bicubic").round(2)  # doctest: +NORMALIZE_WHITESPACE
            mean  margin  people
    method
    patch    2.0    2.48       3
    """
    columns = [by] if isinstance(by, str) else list(by)
    by_person = rows.groupby([*columns, person], sort=False, dropna=False)[value]
    means = by_person.mean(skipna=False).reset_index()
    if baseline is not None:
        is_baseline = means[columns[0]] == baseline
        validate_choice(baseline, means[columns[0]].unique(), "baseline")
        if is_baseline.all():
            raise ValueError(f"{columns[0]} is always the baseline {baseline!r}; expected others")
        shared = [*columns[1:], person]
        reference = means.loc[is_baseline, [*shared, value]]
        means = means[~is_baseline].merge(reference, on=shared, suffixes=("", " of baseline"))
        means[value] -= means[f"{value} of baseline"]
    groups = means.groupby(columns, sort=False, dropna=False)[value]
    people = groups.size()
    margin = stats.t.ppf(0.975, people - 1) * groups.sem(skipna=False)
    table = pd.DataFrame({"mean": groups.mean(skipna=False), "margin": margin, "people": people})
    table.attrs["baseline"] = baseline
    return table


def summarise(table: pd.DataFrame, value: str = "psnr", *, baseline: Any = None) -> pd.DataFrame:
    """Return `mean_over_people` for each method and each setting that varies in a sweep.

    Parameters
    ----------
    table : DataFrame
        The result of `sweep` or `sweep_clips`. It may be a concatenation of several, provided that
        a column distinguishes any two different scores of one image.
    value : str
        The score column.
    baseline : object, optional
        A method's label, or a name in the grid such as the fusion ``"bicubic"``. The means are then
        paired differences from it, with all other settings equal.

    Returns
    -------
    DataFrame
        The columns ``mean``, ``margin`` and ``people``, indexed by method and varying setting.

    Raises
    ------
    ValueError
        If `value` is not a column, if two rows score the same case differently, or if a setting has
        no baseline rows.

    Examples
    --------
    >>> rows = score_rows({"bicubic": [20, 30, 40], "patch": [21, 32, 43]}, people=[1, 2, 3])
    >>> float(summarise(rows, baseline="bicubic").loc["patch", "mean"])
    2.0
    """
    validate_choice(value, table.columns, "value")
    keys = ["method", *(name for name in list_varying_settings(table) if name != value)]
    table = drop_repeated_rows(table, value)
    is_named = isinstance(baseline, str)
    by = sorted(keys, key=lambda key: not (is_named and baseline in list(table[key])))
    if baseline is not None and (table[by[0]] == baseline).any():
        table = _match_baseline(table, by, baseline)
    means = mean_over_people(table, value, by=by, baseline=baseline)
    return means if by == keys else means.reorder_levels(keys)


def _match_baseline(table: pd.DataFrame, by: list[str], baseline: Any) -> pd.DataFrame:
    """Repeat the baseline's rows for the options that it lacks. Raise if a setting has none."""
    is_baseline = table[by[0]] == baseline
    reference, others = table[is_baseline], table[~is_baseline]
    absent = [key for key in by[1:] if key not in SWEEP_SETTINGS and reference[key].isna().all()]
    if absent and len(others):
        combinations = others[absent].drop_duplicates()
        reference = reference.drop(columns=absent).merge(combinations, how="cross")
    shared = [*by[1:], "person"]
    paired = others.merge(reference[shared].drop_duplicates(), how="left", indicator=True)
    paired["is_paired"] = paired["_merge"] == "both"
    is_paired = paired.groupby(by, sort=False, dropna=False)["is_paired"].transform("any")
    if len(unpaired := paired[~is_paired]):
        raise ValueError(
            f"baseline {baseline!r} has no rows to pair with {unpaired[by].iloc[0].to_dict()}; "
            "expected the baseline at each setting, on the same people"
        )
    return pd.concat([reference, others], ignore_index=True)


def drop_repeated_rows(table: pd.DataFrame, value: str) -> pd.DataFrame:
    """Keep one ``value`` for each method, setting and image. Raise ValueError if they differ."""
    if "image" not in table and "clip" not in table:  # from `score_rows`, which numbers no images
        return table
    keys = ["method", *list_settings(table), *_get_sample_columns(table)]
    table = table.drop_duplicates([*keys, value])
    if len(repeated := table[table.duplicated(keys)]):
        raise ValueError(
            f"table has several values of {value} for {repeated[keys].iloc[0].to_dict()}; expected "
            "one. Give the methods distinct labels, or add a column with table.assign(run=...)"
        )
    return table


def list_settings(table: pd.DataFrame) -> list[str]:
    """Return the columns of a sweep's table that came from its grid.

    A sweep puts them between ``method`` and the image's number. `pandas.concat` appends those that
    the first table lacks, so a later column also counts if it never depends on the image.
    """
    samples = _get_sample_columns(table)
    after_method = table.columns[table.columns.get_loc("method") + 1 :]
    settings = list(takewhile(lambda name: name not in samples, after_method))
    keys = ["method", *settings]
    for name in after_method[len(settings) :]:
        if name in (*RESULT_COLUMNS, *samples):
            continue
        if (name in SWEEP_SETTINGS and table[name].hasnans) or _is_setting(table, name, keys):
            settings.append(name)
    return settings


def _is_setting(table: pd.DataFrame, name: str, keys: list[str]) -> bool:
    """Return whether a column tells sweeps apart, with each of its values on all their images."""
    samples = _get_sample_columns(table)
    rows = table[[*keys, name, *samples]].drop_duplicates()
    is_numbered = "image" in table or "clip" in table
    if not (is_numbered and (rows[name].hasnans or rows.duplicated([*keys, *samples]).any())):
        return False
    return all(
        len(group) == group[name].nunique(dropna=False) * len(group.drop_duplicates(samples))
        for _, group in rows.groupby(keys, sort=False, dropna=False)
    )


def _get_sample_columns(table: pd.DataFrame) -> list[str]:
    """Return the columns that identify a test image or a clip."""
    return [name for name in ("image" if "image" in table else "clip", "person") if name in table]


def list_varying_settings(table: pd.DataFrame) -> list[str]:
    """Return the settings with several values in `table`, except ``fold``, which adds people."""
    names = [name for name in list_settings(table) if name != "fold"]
    return [name for name in names if table[name].nunique(dropna=False) > 1]


def compute_median_margin(values: ArrayLike, people: ArrayLike) -> float:
    """Return half the width of an approximate 95% interval for the median of `values`.

    This is Student's t times a standard error from a bootstrap that resamples whole `people`. The
    bootstrap's own percentiles would be too narrow for a few people, as they never exceed the data.
    """
    groups = [group.to_numpy() for _, group in pd.Series(values).groupby(np.asarray(people))]
    draws = np.random.default_rng(0).integers(len(groups), size=(BOOTSTRAP_SAMPLES, len(groups)))
    medians = [np.median(np.concatenate([groups[index] for index in draw])) for draw in draws]
    return stats.t.ppf(0.975, len(groups) - 1) * np.std(medians)
