"""The stored results, the commands that write them, and the pages that are rendered from them."""

import shlex
import shutil

import pandas as pd
import pytest

from evaluation import __main__ as command
from evaluation import pages, papers, storage
from evaluation.benchmarks import __main__ as benchmarks
from facesr_lite.experiments import Finding, first_paper, score_rows


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """A copy of the results and the pages, to which the commands write instead."""
    for path in pages.render_pages():
        copy = tmp_path / path.relative_to(pages.ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, copy)
    results_directory = shutil.copytree(storage.RESULTS_DIRECTORY, tmp_path / "stored")
    monkeypatch.setattr(storage, "RESULTS_DIRECTORY", results_directory)
    monkeypatch.setattr(pages, "ROOT", tmp_path)
    return tmp_path


def test_no_page_is_stale():
    for path, expected in pages.render_pages().items():
        assert path.read_text(encoding="utf-8") == expected, "run python -m evaluation.pages"


def test_the_index_lists_every_result_with_a_valid_command():
    index = storage.read_result("index", "result")
    paths = storage.RESULTS_DIRECTORY.glob("*/*.csv")
    assert set(index.index) == {f"{path.parent.name}/{path.stem}" for path in paths}
    for name, row in index.iterrows():
        directory, stem = name.split("/")
        if directory == "timings":
            assert row.command == f"python -m evaluation.benchmarks {stem}"
            assert stem in benchmarks.GROUPS and "cores" in row.hardware
        else:
            options = command.parse_options(shlex.split(row.command)[3:])
            ((_, (_, datasets), _),) = command.iter_selected_experiments(options)
            assert options.dataset == directory and directory in datasets


def test_every_group_that_reproduce_points_to_exists():
    assert {"tracking", "fusion", "learned"} <= set(command.EXPERIMENTS)


@pytest.mark.parametrize("options", [[], ["--quick"], ["--seed", "1"]])
def test_only_a_full_run_with_seed_0_replaces_a_result(checkout, options):
    path = storage.RESULTS_DIRECTORY / "orl/oracle.csv"
    published = path.read_text()
    path.write_text("stale")
    command.main(["oracle", "--dataset", "orl", "-o", str(checkout), *options])
    assert path.read_text() == ("stale" if options else published)


def test_a_new_timing_reaches_the_readme_and_the_performance_page(checkout, monkeypatch):
    timings = storage.read_result("timings/images")
    timings.loc[timings.method == "fast", "upscale, s"] = 0.765
    monkeypatch.setattr("evaluation.benchmarks.images.run_benchmarks", lambda: timings)
    monkeypatch.setattr(storage, "describe_hardware", lambda: "a test machine")
    benchmarks.main(["images"])
    assert "765 ms" in (checkout / "README.md").read_text(encoding="utf-8")
    page = (checkout / "docs/performance.md").read_text(encoding="utf-8")
    assert "765 ms" in page and "a test machine" in page and "20, **missed**" in page


def test_the_first_papers_table_is_stored_as_numbers():
    rows = score_rows({"bicubic": [20, 30, 40], "global": [21, 32, 43]}, people=[1, 2, 3])
    table = papers.get_numeric_table(Finding("table-1", "", rows.assign(ssim=1), pd.DataFrame()))
    assert list(table) == list(storage.read_result("orl/table-1"))
    published, _ = first_paper.TABLE_1["global"]
    assert table.iloc[1].tolist() == ["global", published, 32, 11, 2, -0.48, 4.48, 1]


def test_jumps_are_stored_as_a_median_and_counts():
    rows = pd.DataFrame({"scale": 1.2, "method": "parts", "error": [0.2, 0.5, 9]})
    table = papers.get_numeric_table(Finding("scale", "", rows, pd.DataFrame()))
    assert list(table) == list(storage.read_result("orl/scale"))
    assert table.iloc[0].tolist() == [1.2, "parts", 0.5, 2, 3]
