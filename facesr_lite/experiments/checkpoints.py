"""A file that stores the rows of finished cases, one JSON object per line.

A case is reused only if its data, its settings, this package's files and the installed library
versions are unchanged, and each user class or function in it declares the same
``checkpoint_version`` as before. Lines are never removed.
"""

import json
import sys
import warnings
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..files import PACKAGE_DIRECTORY, hash_package_source
from .fingerprints import ContentHasher

# After an edit, a running kernel still executes the files as they were when it imported them.
IMPORTED_SOURCE_HASH = hash_package_source()
LINE_PREFIX = '{"case": "'  # identifies a checkpoint, so that no other file is appended to


def compute_keys(common: Any, cases: Iterable[Any]) -> list[str]:
    """Return a key for each of `cases`. It never recurs if it or `common` has unversioned code."""
    unversioned_names = set()

    def make_unique_token(code: Any) -> str:
        unversioned_names.add(code.__qualname__)
        return uuid4().hex

    libraries = sorted({f"{library.name} {library.version}" for library in distributions()})
    environment = (IMPORTED_SOURCE_HASH, hash_package_source(), sys.version, libraries)
    prefix = ContentHasher(make_unique_token).hash((environment, common))
    keys = [ContentHasher(make_unique_token).hash((prefix, case)) for case in cases]
    if unversioned_names:
        warnings.warn(
            f"the checkpoint reuses no rows that depend on {', '.join(sorted(unversioned_names))}; "
            "expected a top-level class or function with a checkpoint_version attribute",
            skip_file_prefixes=(str(PACKAGE_DIRECTORY),),
        )
    return keys


def read_checkpoint(path: Path) -> dict[str, list]:
    """Return the rows in `path` by key, skipping truncated lines. Create a missing file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    rows = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        if not LINE_PREFIX.startswith(line[: len(LINE_PREFIX)]):
            raise ValueError(f"checkpoint {path} is some other file; expected stored rows or none")
        with suppress(json.JSONDecodeError):
            entry = json.loads(line)
            rows[entry["case"]] = entry["rows"]
    return rows


def append_case(path: Path, key: str, rows: list) -> None:
    """Store `rows` under `key` on a new line, which an earlier truncated line cannot corrupt."""
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + json.dumps({"case": key, "rows": rows}))
