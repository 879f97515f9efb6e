"""A report's table and figures, each from a sweep's table."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from facesr_lite.classroom import plot_samples, plot_sweep
from facesr_lite.experiments import report_table, summarise, sweep

MARKUP_LABEL = "_a|b <i>$x^$ 5% & *c*"
METHODS = {"bicubic": "bicubic", MARKUP_LABEL: "back-projection"}


@pytest.fixture(scope="module")
def faces(orl):
    return orl[:200:5]


@pytest.fixture(scope="module")
def table(faces):
    return sweep(
        METHODS, {"test_jpeg": [None, 30], "blur": ["box", 0.8, [1, 2, 1]], "factor": 4}, faces
    )


def compute_paired_interval(table):
    rows = table[table.test_jpeg.isna() & (table.blur == 0.8)]
    people = rows.pivot_table("psnr", "person", "method")
    return ttest_rel(people[MARKUP_LABEL], people.bicubic).confidence_interval()


def test_differences_are_paired_by_person_at_each_setting(table):
    gains = summarise(table, baseline="bicubic").reset_index()
    (row,) = gains[gains.test_jpeg.isna() & (gains.blur == 0.8)].itertuples()
    assert len(gains) == 6 and row.people == 4
    assert np.allclose(
        [row.mean - row.margin, row.mean + row.margin], compute_paired_interval(table)
    )


def test_tables_hold_the_intervals_and_labels_stay_text(table):
    markdown = report_table(table, ["psnr", "ssim"], baseline="bicubic").splitlines()
    assert len(markdown) == 2 + 12
    (line,) = [
        line
        for line in markdown
        if "({:+.2f} to {:+.2f})".format(*compute_paired_interval(table)) in line
    ]
    cells = [cell.strip() for cell in line.split(" | ")]
    assert cells[:3] == [r"| \_a\|b \<i\>\$x^\$ 5% \& \*c\*", "None", "0.8"]
    latex = report_table(table, format="latex")
    assert r"\_a\textbar{}b \ensuremath{<}i\ensuremath{>}\$x\^{}\$ 5\% \& *c*" in latex


def test_the_chart_has_a_line_for_each_method_and_other_setting(table):
    figure = plot_sweep(table, x="blur", baseline="bicubic")
    (ax,) = figure.axes
    assert figure.image
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["box", "0.8", "(1, 2, 1)"]
    assert len(ax.get_legend().get_texts()) == 2
    assert np.allclose(
        ax.containers[0][2][0].get_segments()[1][:, 1], compute_paired_interval(table)
    )
    assert plot_sweep(table[(table.blur == "box") & table.test_jpeg.isna()]).image


@pytest.mark.parametrize("compressed", [False, True])
def test_sample_faces_are_the_tables_own(table, faces, compressed):
    rows = table[(table.blur == (1, 2, 1)) & (table.test_jpeg.notna() == compressed)]
    scores = rows.pivot_table("psnr", "image", "method")
    worst = (scores[MARKUP_LABEL] - scores.bicubic).idxmin()
    sheet = plot_samples(rows, METHODS, faces)
    assert np.array_equal(sheet.rows[0][-1].image, faces.split(0)[1].images[worst])
    with pytest.raises(ValueError, match="data and rng"):
        plot_samples(rows, METHODS, faces[2:])
    with pytest.raises(ValueError, match="test_jpeg has 2 values; expected one"):
        plot_samples(table, METHODS, faces)
