import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from facesr_lite.classroom import Chart, Diagram, Line, Picture, Sheet, box, plot_finding, subplots
from facesr_lite.experiments import Finding
from facesr_lite.experiments.study import Curves

RAMP = np.linspace(0, 1, 64).reshape(8, 8)


def make_sheet():
    picture = Picture(RAMP - 0.5, "costs $1 or $2", [box(1, 1, 5, 5)], signed=0.5)
    return Sheet([picture, Chart([Line([0, 1], [0, 1], "a line")], xlabel="noise")], title="noise")


def make_chart():
    figure, (left, right) = subplots(1, 2)
    Picture(RAMP, "costs $1 or $2").draw(left)
    right.set(xlabel="noise")
    return figure


def make_diagram():
    diagram = Diagram(300, 140)
    diagram.arrow(diagram.picture(60, 60, RAMP), diagram.block(240, 60, "$D$"), "noise")
    return diagram


@pytest.mark.parametrize("make_figure", [make_sheet, make_chart, make_diagram])
def test_each_figure_type_saves_as_pdf_and_svg(make_figure, tmp_path):
    make_figure().savefig(tmp_path / "figure.pdf")
    make_figure().savefig(tmp_path / "figure.svg")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert "<!-- noise -->" in (tmp_path / "figure.svg").read_text(encoding="utf-8")


def test_a_saved_sheet_matches_the_rendered_one(tmp_path):
    sheet = make_sheet()
    sheet.savefig(tmp_path / "sheet.png")
    saved = np.asarray(Image.open(tmp_path / "sheet.png").convert("RGB"), float)
    assert np.abs(saved - np.asarray(sheet.image)).mean() < 4


def test_a_figure_displays_as_png_without_changing_matplotlib_state():
    code = """
import sys, matplotlib
from IPython.core.formatters import DisplayFormatter
before = list(dict.items(matplotlib.rcParams))
from facesr_lite.classroom import subplots
shown, _ = DisplayFormatter().format(subplots()[0])
print(sorted(shown), shown["text/plain"], before == list(dict.items(matplotlib.rcParams)))
print("matplotlib.pyplot" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.splitlines() == ["['image/png', 'text/plain'] <Figure> True", "False"]


def test_an_arrow_stops_at_both_outlines():
    diagram = Diagram(300, 80)
    diagram.arrow(diagram.circle(40, 40, radius=20), diagram.block(200, 40, "", width=60))
    ends = diagram.ax.patches[-1].get_path().vertices[:-1, 0]  # the last only closes the head
    assert 60 < ends.min() < 65
    assert 163 < ends.max() < 170


@pytest.mark.parametrize(("average", "ends"), [("mean", (-0.484, 4.484)), ("median", (-1.1, 5.1))])
def test_a_findings_error_bars_count_people_and_not_images(average, ends):
    rows = pd.DataFrame({"person": [1, 2, 3] * 50, "psnr": [1, 2, 3] * 50, "x": 1, "method": "a"})
    curves = Curves("x", "psnr", "method", "", "", average=average)
    (ax,) = plot_finding(Finding("name", "title", rows, rows, curves=[curves])).axes
    (bar,) = ax.collections[0].get_segments()
    assert bar[:, 1] == pytest.approx(ends, abs=0.15)
