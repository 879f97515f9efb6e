"""Reading landmark files: WebMorph's ``.tem``, iBUG's 68-point ``.pts``, and CSV tables."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from charset_normalizer import from_bytes

from ..arrays import Array, as_face_landmarks

COLUMNS = [f"{part}_{axis}" for part in ("left_eye", "right_eye", "nose", "mouth") for axis in "xy"]
# Maps a header cell, reduced to its lower-case letters, to the column that it names.
COLUMN_ALIASES = {name.replace("_", ""): name for name in (*COLUMNS, "file", "person")}
COLUMN_ALIASES |= {"filename": "file", "image": "file", "nosetipx": "nose_x", "nosetipy": "nose_y"}
COLUMN_ALIASES |= dict.fromkeys(["personid", "subject", "subjectid", "identity"], "subject")


class NoLabelsError(ValueError):
    """A table is empty, or has neither landmark columns nor a person column."""


class PointCountError(ValueError):
    """A point file follows an unsupported scheme, with another number of points."""


class Label(NamedTuple):
    """The landmarks and the person that a table gives for one image. Either may be blank."""

    landmarks: Array | None = None
    person: str = ""


def read_points(path: Path) -> Array:
    """Return the ``(4, 2)`` landmarks in the ``.tem`` or ``.pts`` file at `path`."""
    lines = [line.strip() for line in _read_lines(path) if line.strip()]
    if path.suffix.lower() == ".tem":
        declared_count = int(lines[0]) if lines and lines[0].isdecimal() else 0
        points = _parse_points(lines[1 : declared_count + 1], declared_count, 189, path)
        index_groups = [[0], [1], [54, 60], [96, 101]]
    else:
        lines = [line for line in lines if not re.search(r"[:{}]", line)]
        points = _parse_points(lines, len(lines), 68, path) - 1  # iBUG counts pixels from 1
        index_groups = [[*range(36, 42)], [*range(42, 48)], [30], [62, 66]]
    return as_face_landmarks([points[indices].mean(axis=0) for indices in index_groups], path.name)


def read_table(path: Path) -> dict[str, Label]:
    """Return the labels in the CSV file at `path`, keyed by each image's normalised file name."""
    lines = _read_lines(path)
    if not any(map(str.strip, lines)):
        raise NoLabelsError(f"{path.name} is empty; expected a header and a row for each image")
    header_index, delimiter, columns = _find_header(lines, path)
    rows = dict(_iterate_rows(lines, header_index, delimiter, columns, path))
    cells = (row.get(column, "") for row in rows.values() for column in COLUMNS)
    # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    has_decimal_comma = delimiter == ";" or any(re.fullmatch(r"\d+,\d\d?", cell) for cell in cells)
    labels: dict[str, Label] = {}
    for location, row in rows.items():
        name = normalise_name(row.get("file", ""))
        if not name or name in labels:
            raise ValueError(f"{location}: file is {name!r}; expected a name that no other row has")
        landmarks = _parse_landmarks(row, location, has_decimal_comma)
        labels[name] = Label(landmarks, row.get("person", ""))
    if not any(label.person or label.landmarks is not None for label in labels.values()):
        raise NoLabelsError(f"{path.name} is empty: no row has landmarks or a person")
    return labels


def normalise_name(name: str) -> str:
    """Return the file `name` with composed accents (unlike macOS) and slashes (unlike Windows)."""
    return unicodedata.normalize("NFKC", name).replace("\\", "/").removeprefix("./")


def _read_lines(path: Path) -> list[str]:
    """Return the lines of the text file at `path`, in any encoding that spreadsheets write."""
    text = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise ValueError(f"{path} is not plain text; expected UTF-8, UTF-16 or Windows-1252")
    return str(text).splitlines()


def _parse_points(lines: list[str], declared_count: int, count: int, path: Path) -> Array:
    """Parse `lines` as `count` points. A `declared_count` of 0 means that the file is malformed."""
    if declared_count not in (0, count):
        raise PointCountError(f"{path.name} lists {declared_count} points; expected {count} points")
    try:
        return np.reshape([list(map(_parse_number, line.split())) for line in lines], (count, 2))
    except ValueError:
        raise ValueError(f"{path.name} is malformed; expected {count} lines of 'x y'") from None


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """Return the header's index in `lines`, its delimiter and its columns. Skip any title."""
    for index, line in enumerate(lines):
        prefix = line[: csv.field_size_limit()]  # an unrelated table may have longer cells
        for delimiter in ",;\t|":
            cells = next(csv.reader([prefix], delimiter=delimiter, skipinitialspace=True), [])
            names = [COLUMN_ALIASES.get(re.sub("[^a-z]", "", cell.lower()), "") for cell in cells]
            if "person" not in names:
                names = ["person" if name == "subject" else name for name in names]
            coordinates = set(names) & set(COLUMNS)
            if len(coordinates) > 1 or {"file", "person"} <= set(names):
                for name in ["file", *(COLUMNS if coordinates else []), *{"person"} & set(names)]:
                    if (count := names.count(name)) != 1:
                        raise ValueError(f"{path} has {count} columns called {name}; expected 1")
                return index, delimiter, names
    raise NoLabelsError(f"{path.name} has no header with the columns file, {', '.join(COLUMNS)}")


def _iterate_rows(
    lines: list[str], header_index: int, delimiter: str, columns: list[str], path: Path
) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the location and the cells of each row of `lines`, except blanks and comments."""
    # Only an unclosed quotation consumes the blank line that is appended here.
    body = [*lines[header_index + 1 :], ""]
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    location = f"{path}, line {header_index + 2}"
    for cells in reader:
        if cells and reader.line_num == len(body):
            raise ValueError(f"{location} opens a quotation mark that is never closed")
        row = dict(zip(columns, map(str.strip, cells), strict=False))
        # A person or a file may be called #1, so a row with a file name is never a comment.
        has_file_name = re.search(r"\.[A-Za-z]\w{1,3}$", row.get("file", ""))
        if any(row.values()) and (has_file_name or not cells[0].startswith("#")):
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise ValueError(f"{location} has {len(cells)} cells; expected {len(columns)}")
            yield location, row
        location = f"{path}, line {header_index + 2 + reader.line_num}"


def _parse_landmarks(row: dict[str, str], location: str, has_decimal_comma: bool) -> Array | None:
    """Return the landmarks in `row`, or None if all its coordinates are blank."""
    cells = [row.get(column, "") for column in COLUMNS]
    if not any(cells):
        return None
    coordinates = []
    for column, cell in zip(COLUMNS, cells, strict=True):
        if not has_decimal_comma and re.fullmatch(r"[1-9]\d?,\d{3}", cell):
            raise ValueError(f"{location}: {column} is {cell!r}: is that thousands or decimals?")
        try:
            coordinates.append(_parse_number(cell))
        except ValueError:
            raise ValueError(f"{location}: {column} is {cell!r}; expected a number") from None
    return as_face_landmarks(np.reshape(coordinates, (4, 2)), location)


def _parse_number(cell: str) -> float:
    """Parse `cell`, whose last point or comma is the decimal mark. Any other groups thousands."""
    thousands_separator = "," if cell.rfind(".") > cell.rfind(",") else "."
    return float("".join(cell.split()).replace(thousands_separator, "").replace(",", "."))
