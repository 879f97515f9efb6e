"""File utilities: the cache directory, the hash of the package's source, and atomic writes."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE_DIRECTORY = Path(__file__).parent
SOURCE_SUFFIXES = (".py", ".npz", ".csv")  # code, weights and landmarks: all can change a result


def get_cache_directory(variable_name: str) -> Path:
    """Return the directory in the environment variable `variable_name`, or the user's cache."""
    from pooch import os_cache  # slow to import

    return Path(os.environ.get(variable_name) or os_cache("facesr-lite")).expanduser()


def hash_package_source(directory: Path = PACKAGE_DIRECTORY) -> str:
    """Return the SHA-256 of the code, weights and tables now in the package at `directory`.

    Every stored result is keyed on this hash. Students edit the package, so its version number
    does not identify the code.

    Parameters
    ----------
    directory : Path
        The package to hash. The default is ``facesr_lite``.

    Returns
    -------
    str
        The hexadecimal digest.
    """
    paths = sorted(path for path in directory.rglob("*") if path.suffix in SOURCE_SUFFIXES)
    return sha256(b"".join(path.read_bytes() for path in paths if path.is_file())).hexdigest()


@contextmanager
def write_atomically(path: Path, *, siblings: Sequence[str] = ()) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` unless the block raises.

    Parameters
    ----------
    path : Path
        The file or directory to create. Missing parent directories are created too.
    siblings : sequence of str
        The names of further files that the block writes beside the temporary path. They move to
        the directory of `path` with it: either all the files are replaced, or none is.

    Yields
    ------
    Path
        A path with the same name in a hidden temporary directory. It does not exist yet.

    Examples
    --------
    >>> with TemporaryDirectory() as directory:
    ...     with write_atomically(Path(directory, "a.txt")) as temporary_path:
    ...         temporary_path.touch()
    ...     Path(directory, "a.txt").exists()
    True
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".facesr-", dir=path.parent) as directory:
        temporary_path = Path(directory, path.name)
        yield temporary_path
        if siblings:
            _replace_files([path.name, *siblings], Path(directory), path.parent)
        else:
            temporary_path.replace(path)


def _replace_files(names: list[str], source_directory: Path, target_directory: Path) -> None:
    """Move the files `names` to `target_directory`. Undo every rename if an exception occurs."""
    with TemporaryDirectory(dir=source_directory) as backup_directory:
        # All the old files move out first, so even a killed process never mixes old and new.
        old_paths = filter(Path.is_file, (target_directory / name for name in names))
        renames = [(path, Path(backup_directory, path.name)) for path in old_paths]
        renames += [(source_directory / name, target_directory / name) for name in names]
        started = []
        try:
            for source, target in renames:
                started.append((source, target))
                source.replace(target)
        except BaseException:
            for source, target in reversed(started):
                if target.exists() and not source.exists():
                    target.replace(source)
            raise
