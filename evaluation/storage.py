"""The published results: one CSV file for each table, and an index of the commands."""

import os
import platform
import re
from pathlib import Path

import numpy as np
import pandas as pd

RESULTS_DIRECTORY = Path(__file__).with_name("results")
MARGIN_SUFFIX = ", margin"  # appended to a mean's column name, for the half-width of its interval


def read_result(name: str, *index_columns: str) -> pd.DataFrame:
    """Read the table `name`, such as ``"orl/table-1"``, indexed by `index_columns` if any."""
    return pd.read_csv(RESULTS_DIRECTORY / f"{name}.csv", index_col=list(index_columns) or None)


def save_result(name: str, table: pd.DataFrame, command: str, hardware: str = "") -> None:
    """Write `table` as `name`, and record its `command` and `hardware` in ``index.csv``."""
    path = RESULTS_DIRECTORY / f"{name}.csv"
    table.to_csv(path, index=False, float_format="{:zg}".format, lineterminator="\n")
    index = read_result("index", "result").astype(object)
    index.loc[name] = [command, hardware]
    index.sort_index().to_csv(RESULTS_DIRECTORY / "index.csv", lineterminator="\n")


def make_interval_columns(name: str, means: pd.DataFrame, digits: int = 2) -> dict[str, pd.Series]:
    """Return the columns `name` and its margin, for `means` from `mean_over_people`."""
    return {name: means["mean"].round(digits), name + MARGIN_SUFFIX: means["margin"].round(digits)}


def describe_hardware() -> str:
    """Return the processor and the software that a timing depends on. Linux only."""
    processor = re.findall(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())[0]
    software = f"Linux, Python {platform.python_version()} and NumPy {np.__version__}"
    return f"{os.process_cpu_count()} cores of an {processor}, with {software}"
