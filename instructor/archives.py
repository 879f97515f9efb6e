"""List the files in a directory tree and in nested archives, without extracting any of them."""

import io
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

# Names that operating systems and tools create. They never hold a student's work.
SYSTEM_NAME = re.compile(
    r"\._.*|\.(DS_Store|ipynb_checkpoints|git|venv)|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini"
)
ARCHIVE_NAME = re.compile(r".*\.(zip|tar|tgz|tar\.(gz|bz2|xz|zst))", re.IGNORECASE | re.DOTALL)
MAX_FILE_BYTES = 2**30  # each file is read into memory, and a small archive can expand without end
MAX_ARCHIVE_DEPTH = 8  # archives within archives; a zip file can contain itself
ZIP_UTF8_FLAG = 0x800  # set in a zip member's flags if its name is declared to be UTF-8

type Parts = tuple[str, ...]


@dataclass(frozen=True)
class File:
    """A file's path components, and either its `content` or the `problem` in reading it."""

    parts: Parts
    content: bytes = b""
    problem: str = ""


def iter_files(path: Path, parts: Parts = ()) -> Iterator[File]:
    """Yield each file under `path`, whose own components are `parts`.

    An empty or unreadable directory or archive is yielded too, with a `problem`.
    """
    try:
        if path.is_file():
            yield from _read_file(partial(path.open, "rb"), parts, 0)
        elif path.is_dir() and path.resolve() not in map(Path.resolve, path.absolute().parents):
            children = sorted(
                child for child in path.iterdir() if not SYSTEM_NAME.fullmatch(child.name)
            )
            for child in children:
                yield from iter_files(child, (*parts, _escape_name(child.name)))
            if not children:
                yield File(parts, problem="is empty")
        else:
            yield File(parts, problem="is a broken or circular link, or a special file")
    except OSError as error:
        yield File(parts, problem=f"cannot be read ({error.strerror})")


def _read_file(open_file: Callable[[], Any], parts: Parts, depth: int) -> Iterator[File]:
    """Yield one file, or each of its members if it is an archive inside `depth` others."""
    try:
        with open_file() as stream:
            is_archive = depth < MAX_ARCHIVE_DEPTH and ARCHIVE_NAME.fullmatch(parts[-1])
            if is_archive and depth == 0:  # a class's archive can exceed MAX_FILE_BYTES
                yield from _read_archive(stream, parts, depth)
            elif len(content := stream.read(MAX_FILE_BYTES + 1)) > MAX_FILE_BYTES:
                yield File(parts, problem=f"is larger than {MAX_FILE_BYTES} bytes")
            elif is_archive:
                yield from _read_archive(io.BytesIO(content), parts, depth)
            else:
                yield File(parts, content)
    except Exception as error:  # each decompressor has its own errors, and none may stop the class
        yield File(parts, problem=f"cannot be read ({type(error).__name__})")


def _read_archive(stream: Any, parts: Parts, depth: int) -> Iterator[File]:
    """Yield an archive's files, and then each of its directories that is empty."""
    directories, nonempty = [parts], set[Parts]()
    iter_members = _iter_zip_members if parts[-1].lower().endswith(".zip") else _iter_tar_members
    for name, open_member in iter_members(stream):
        member = parts
        for component in map(_escape_name, re.split(r"[/\\]", name)):  # Windows writes backslashes
            if SYSTEM_NAME.fullmatch(component):
                open_member = None
                break
            if component not in ("", "."):
                nonempty.add(member)
                member += (component,)
        if open_member:
            yield from _read_file(open_member, member, depth + 1)
        else:
            directories.append(member)
    for directory in dict.fromkeys(directories):
        if directory not in nonempty:
            yield File(directory, problem="is empty")


def _iter_zip_members(stream: Any) -> Iterator[tuple[str, Callable | None]]:
    """Yield each member's name, and a function that opens it (None for a directory)."""
    with zipfile.ZipFile(stream) as archive:
        for member in archive.infolist():
            name = member.filename
            if not member.flag_bits & ZIP_UTF8_FLAG:  # macOS writes UTF-8 without declaring it
                with suppress(UnicodeError):
                    name = name.encode("cp437").decode()
            yield name, None if name.endswith(("/", "\\")) else partial(archive.open, member)


def _iter_tar_members(stream: Any) -> Iterator[tuple[str, Callable | None]]:
    """Yield each member's name, and a function that opens it (None for a directory)."""
    with tarfile.open(fileobj=stream) as archive:
        for member in archive:
            yield member.name, None if member.isdir() else partial(archive.extractfile, member)


def _escape_name(name: str) -> str:
    """Replace the bytes of a file name that are not UTF-8 with backslash escapes."""
    return name.encode(errors="backslashreplace").decode()
