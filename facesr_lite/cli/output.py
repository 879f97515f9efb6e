"""Validating output paths, and reporting failures."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

MAX_NAME_BYTES = 255  # the longest file name that common file systems accept


def print_error(error: Exception, source: object = "") -> None:
    """Print `error` to stderr as one line, which names the file `source` if one is given."""
    cause = " ".join(str(error).split())
    if isinstance(error, OSError) and error.filename:
        cause = f"{error.filename}: {error.strerror}"
    print(f"facesr: {'' if str(source) in cause else f'{source}: '}{cause}", file=sys.stderr)


def validate_output_path(path: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    """Raise ValueError if `path` cannot be written, or if writing it would destroy data."""
    if (byte_count := len(os.fsencode(path.name))) > MAX_NAME_BYTES:
        raise ValueError(f"{path}: name has {byte_count} bytes; expected at most {MAX_NAME_BYTES}")
    for parent in filter(Path.is_file, path.parents):
        raise ValueError(f"{parent} is a file; expected a directory: choose another -o")
    if not path.exists():
        return
    if path.is_dir():
        raise ValueError(f"{path} is a directory; expected a file: move it, or choose another -o")
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise ValueError(f"{path} is an input, which is never replaced: choose another -o")
    if not overwrite:
        raise ValueError(f"{path} exists: add --overwrite to replace it")
