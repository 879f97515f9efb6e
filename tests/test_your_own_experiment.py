"""The manual's project runs as printed, and gives the table that it shows."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[1] / "docs"
PAGE = (DOCS / "your-own-experiment.md").read_text(encoding="utf-8")
CODE = "\n".join(re.findall(r"```python\n(.*?)```", PAGE, flags=re.DOTALL))


def parse_numbers(text):
    return [float(number) for number in re.findall(r"[+-]?\d+\.\d+", text)]


def test_the_project_runs_and_gives_its_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cell = {"__name__": "__main__"}
    exec(CODE, cell)
    shown = re.search(r"^\| method .*?\n\n", PAGE, flags=re.DOTALL | re.MULTILINE)[0]
    printed = cell["report_table"](cell["table"], baseline="bicubic")
    assert parse_numbers(shown) == pytest.approx(parse_numbers(printed), abs=0.025)
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {"gain", "faces", "trackers"}
