"""Run one function over many cases: in parallel, reproducibly, and with a checkpoint."""

import json
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from .checkpoints import append_case, compute_keys, read_checkpoint

Row = dict[str, Any]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. ``rows`` is the table of the cases that had finished."""

    def __init__(self, rows: pd.DataFrame) -> None:
        super().__init__(f"{len(rows)} finished rows are in this exception's .rows")
        self.rows = rows


def list_combinations(**values: Iterable[Any]) -> list[Row]:
    """Return the Cartesian product of `values`, as one dict for each combination.

    >>> list_combinations(factor=[2, 4], noise=[0])
    [{'factor': 2, 'noise': 0}, {'factor': 4, 'noise': 0}]
    """
    return [dict(zip(values, items, strict=True)) for items in product(*values.values())]


def run_cases(
    measure: Callable[..., list[Row]],
    cases: Sequence[Row],
    common: tuple,
    jobs: int | None,
    checkpoint: str | Path | None,
    progress: bool,
) -> pd.DataFrame:
    """Return the rows of ``measure(*common, **case)`` for all `cases`, in their order.

    `jobs`, `checkpoint` and `progress` are as for `sweep`.
    """
    finished = {}
    if checkpoint:
        stored = read_checkpoint(Path(checkpoint))
        keys = compute_keys((measure, common), cases)
        finished = {index: stored[key] for index, key in enumerate(keys) if key in stored}
    pending = [index for index in range(len(cases)) if index not in finished]
    try:
        results = joblib.Parallel(jobs, return_as="generator_unordered")(
            joblib.delayed(_run_case)(index, measure, common, cases[index]) for index in pending
        )
        for index, text in tqdm(results, "cases", len(pending), leave=False, disable=not progress):
            finished[index] = json.loads(text)
            if checkpoint:
                append_case(Path(checkpoint), keys[index], finished[index])
    except KeyboardInterrupt:
        raise Interrupted(_make_table(finished)) from None
    return _make_table(finished)


def encode_cell(cell: Any) -> Any:
    """Return `cell` as a value that JSON can hold: an array as a list, a function as its name."""
    return cell.tolist() if hasattr(cell, "tolist") else getattr(cell, "__name__", repr(cell))


def _run_case(index: int, measure: Callable, common: tuple, case: Row) -> tuple[int, str]:
    """Return `index`, and the rows of `case` as JSON, exactly as a checkpoint would store them."""
    with threadpool_limits(1):  # a floating-point sum depends on how many threads compute it
        return index, json.dumps(measure(*common, **case), default=encode_cell)


def _make_table(rows_by_case: dict[int, list[Row]]) -> pd.DataFrame:
    """Concatenate `rows_by_case` in the order of the case indices."""
    rows = [row for index in sorted(rows_by_case) for row in rows_by_case[index]]
    return pd.DataFrame([{name: _as_hashable(cell) for name, cell in row.items()} for row in rows])


def _as_hashable(cell: Any) -> Any:
    """Convert a list, such as a blur kernel, to a tuple, so that rows can be grouped by `cell`."""
    return tuple(map(_as_hashable, cell)) if isinstance(cell, list) else cell
