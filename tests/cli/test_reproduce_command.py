import os
import subprocess
import sys

import pandas as pd
import pytest

from facesr_lite.cli import main
from facesr_lite.experiments.tables import as_text, format_markdown


def test_reproduce_writes_rows_table_and_figure(tmp_path):
    options = ["--quick", "--only", "table-1", "--jobs", "1"]
    assert main(["reproduce", "-o", str(tmp_path), *options]) == 0
    directory = tmp_path / "orl-quick"
    assert sorted(path.suffix for path in directory.iterdir()) == [".csv", ".md", ".png"]
    mean = pd.read_csv(directory / "table-1.csv").query("method == 'global'").psnr.mean()
    assert f"{mean:.2f} ±" in (directory / "table-1.md").read_text(encoding="utf-8")


def test_unknown_experiment_error_lists_valid_names(capsys):
    assert main(["reproduce", "--only", "table-9"]) == 1
    assert "table-1" in capsys.readouterr().err


def test_csv_cells_are_escaped_against_formula_injection():
    assert [as_text(cell) for cell in ("=1+1", "Ann", -3)] == ["'=1+1", "Ann", -3]


def measure(seed, case):
    if case == measure.interrupted_case:
        raise KeyboardInterrupt
    measure.measured.append(case)
    return [{"case": case}]


measure.checkpoint_version = 1


@pytest.fixture
def run_toy_experiment(tmp_path, monkeypatch):
    """A function that runs an experiment of two cases, and returns the cases that it measured."""

    def run_command(seed, interrupt=False):
        measure.measured = measured = []
        measure.interrupted_case = 1 if interrupt else None

        def run_experiment(study):
            study.run(measure, [{"case": 0}, {"case": 1}], study.seed)
            return []

        monkeypatch.setattr(
            "facesr_lite.cli.reproduce.select_experiments", lambda names: {"toy": run_experiment}
        )
        status = main(["reproduce", "-o", str(tmp_path), "--jobs", "1", "--seed", str(seed)])
        assert status == (130 if interrupt else 0)
        return measured

    return run_command


def test_checkpoint_survives_a_run_with_another_seed(run_toy_experiment, tmp_path):
    assert run_toy_experiment(seed=1, interrupt=True) == [0]
    assert run_toy_experiment(seed=2) == [0, 1]
    assert run_toy_experiment(seed=1) == [1]
    assert not list(tmp_path.glob("orl/unfinished-*"))


def test_unencodable_output_is_escaped(tmp_path):
    command = [sys.executable, "-m", "facesr_lite", "lab", str(tmp_path / "顔"), "--no-open"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"\u9854" in output


def test_missing_value_is_formatted_as_an_empty_cell():
    table = pd.DataFrame({"method": ["a", "b"], "published": [27.5, None]})
    assert format_markdown(table).splitlines()[-1].replace(" ", "") == "|b||"
