import numpy as np
import pandas as pd
import pytest
from scipy import stats

from facesr_lite.experiments import mean_over_people, score_rows
from facesr_lite.experiments.intervals import compute_median_margin

FIRST, SECOND = np.random.default_rng(0).normal(30, 2, (2, 8))


def test_more_photographs_of_the_same_people_do_not_narrow_the_interval():
    copies = np.arange(1, 9)
    rows = score_rows({"a": FIRST.repeat(copies)}, np.arange(8).repeat(copies))
    mean, margin, people = mean_over_people(rows).loc["a"]
    expected = stats.ttest_1samp(FIRST, 0).confidence_interval()
    assert (mean - margin, mean + margin) == pytest.approx(expected)
    assert people == 8


def test_differences_are_paired_by_person_and_by_setting():
    rows = score_rows({"a": FIRST, "b": SECOND}, range(8))
    both = pd.concat([rows.assign(noise=0), rows.assign(noise=1, psnr=2 * rows["psnr"])])
    shuffled = both.sample(frac=1, random_state=0)
    table = mean_over_people(shuffled, by=["method", "noise"], baseline="a")
    mean, margin, _ = table.loc["b", 0]
    expected = stats.ttest_rel(SECOND, FIRST).confidence_interval()
    assert (mean - margin, mean + margin) == pytest.approx(expected)
    assert table.loc[("b", 1), "mean"] == pytest.approx(2 * mean)


@pytest.mark.parametrize("people", [3, 8])
def test_the_medians_interval_has_about_95_percent_coverage(people):
    samples = np.random.default_rng(0).normal(size=(100, people))
    hits = sum(
        abs(np.median(sample)) < compute_median_margin(sample, range(people)) for sample in samples
    )
    assert 89 <= hits <= 99


def test_an_unknown_baseline_is_named():
    with pytest.raises(ValueError, match="bicubc"):
        mean_over_people(score_rows({"bicubic": FIRST}, range(8)), baseline="bicubc")
