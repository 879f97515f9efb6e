"""Save what the playground shows as PNG and CSV files."""

from itertools import count
from pathlib import Path

import pandas as pd

from ...experiments.tables import as_text
from ..sheet import Sheet
from .comparison import ComparisonModel


def save_files(model: ComparisonModel, sheet: Sheet, directory: Path) -> list[str]:
    """Write `sheet` and the scores of `model` to new files in `directory`. Return their names."""
    results = {f"{side} now": result for side, result in model.results.items()}
    results |= {f"pin {number}": pin for number, pin in enumerate(model.pins, 1)}
    rows = [
        {"result": name, "method": result.method} | result.scores | result.settings
        for name, result in results.items()
    ]
    contents = {".png": sheet.png(), ".csv": _encode_csv(pd.DataFrame(rows, dtype=object))}
    if (sweep := model.get_current_sweep()) and sweep.finished:
        table = sweep.rows.rename(columns={"value": sweep.setting.title})
        contents |= {"-sweep.png": sweep.render_chart(), "-sweep.csv": _encode_csv(table)}
    stems = (f"playground-{number}" for number in count(1))
    stem = next(stem for stem in stems if not any(directory.glob(f"{stem}[.-]*")))
    for suffix, content in contents.items():
        with (directory / f"{stem}{suffix}").open("xb") as file:
            file.write(content)
    return [stem + suffix for suffix in contents]


def _encode_csv(table: pd.DataFrame) -> bytes:
    """Return `table` as CSV in which a spreadsheet evaluates no cell as a formula."""
    return table.map(as_text).to_csv(index=False).encode()
