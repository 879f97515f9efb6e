"""Listing the files of a directory as a file manager shows them."""

import re
from pathlib import Path

SYSTEM_FILE_NAMES = ("__MACOSX", "Thumbs.db", "desktop.ini")  # hidden by macOS or Windows


def list_visible_files(directory: Path) -> list[Path]:
    """Return the files in and below `directory` in natural order, without the hidden ones."""
    files = []
    for path in sorted(directory.iterdir(), key=_make_natural_sort_key):
        if not path.name.startswith(".") and path.name not in SYSTEM_FILE_NAMES:
            files += list_visible_files(path) if path.is_dir() else [path]
    return files


def _make_natural_sort_key(path: Path) -> tuple[list[int | str], str]:
    """Return a key that compares the digits in `path` as numbers: frame2 precedes frame10."""
    tokens = re.split(r"([0-9]+)", path.name.casefold())
    return [int(token) if index % 2 else token for index, token in enumerate(tokens)], path.name
