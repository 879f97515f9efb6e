"""Downloading London and FEI once, and locating their files afterwards.

Every file has a SHA-256 checksum in ``checksums/``. It is verified after the download and again on
every load, so a truncated or modified file is never used. Pooch and Requests are imported inside
the functions, because they are slow to import and ORL does not need them.
"""

import os
import shlex
import shutil
import sys
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..arrays import validate_choice
from ..files import get_cache_directory

GITHUB = "https://raw.githubusercontent.com"
SOURCES = {
    "london": f"{GITHUB}/debruine/webmorphR.stim/fa8b78fda2d659bb74ce62fcd99c4407551d2a77"
    "/inst/neutral_front/",
    "fei": f"{GITHUB}/junjun-jiang/TLcR-RL/9f2f8658b029e4357e077c57c63b955f2fbc5be6/",
}
CHECKSUM_DIRECTORY = Path(__file__).with_name("checksums")
RETRY_CODES = (429, 500, 502, 503, 504)  # HTTP statuses: a class that downloads together gets 429
MAX_WAIT = 60  # seconds: caps a Retry-After header, which may ask for hours


def fetch(name: str, *, local_copy: str | Path | None = None) -> Path:
    """Download a data set, or copy it from a directory.

    Files that are already present and intact are kept, so an interrupted fetch resumes.

    Parameters
    ----------
    name : {"london", "fei"}
        The data set.
    local_copy : str or Path, optional
        A directory to copy from. It holds the files of the set, or a subdirectory `name` that does.

    Returns
    -------
    Path
        The set's directory, under ``FACESR_DATA`` or else under the user's cache directory.

    Raises
    ------
    OSError
        If a file cannot be transferred, or its checksum is wrong.
    """
    store = _create_store(name)
    try:
        with _create_session() as session:
            downloader = partial(_download_file, session)
            if local_copy is not None:
                root = Path(local_copy).expanduser()
                downloader = partial(_copy_file, root / name if (root / name).is_dir() else root)
            # The bar goes to stdout, because a notebook displays stderr as an error.
            for file_name in tqdm(store.registry, desc=name, unit="file", file=sys.stdout):
                _copy_read_permissions(Path(store.fetch(file_name, downloader=downloader)))
    except (OSError, ValueError) as error:
        raise OSError(f"fetching {name} failed; fetch again to resume. Cause: {error}") from None
    return store.abspath


def list_fetched_files(name: str) -> list[Path]:
    """Return the verified files of the data set `name`, in order. Download and write nothing."""
    store = _create_store(name)
    checksums = {store.abspath / file: checksum for file, checksum in store.registry.items()}
    for path, checksum in checksums.items():
        if not path.is_file() or sha256(path.read_bytes()).hexdigest() != checksum:
            # The terminal's PATH may lack this environment, and with it the `facesr` script.
            python = shlex.quote(sys.executable) if os.name == "posix" else sys.executable
            raise FileNotFoundError(
                f'{path} is {"damaged" if path.exists() else "missing"}. Run `fsr.fetch("{name}")` '
                f"in a notebook, or `{python} -m facesr_lite fetch {name}` in a terminal"
            )
    return list(checksums)


def _create_store(name: str) -> Any:
    """Return the Pooch that has the URLs, the checksums and the directory of the set `name`."""
    import pooch

    validate_choice(name, SOURCES, "data set")
    pooch.get_logger().setLevel("WARNING")  # the progress bar replaces its line for each file
    directory = get_cache_directory("FACESR_DATA") / name
    store = pooch.create(directory, SOURCES[name], retry_if_failed=1)  # for a truncated download
    store.load_registry(CHECKSUM_DIRECTORY / f"{name}.txt")
    return store


def _create_session() -> Any:
    """Return an HTTP session that retries with exponential backoff, or as Retry-After asks."""
    from requests import Session
    from requests.adapters import HTTPAdapter, Retry

    class ReportingRetry(Retry):
        def sleep_for_retry(self, response: Any) -> bool:
            if delay := self.get_retry_after(response):
                tqdm.write(f"Server busy (HTTP {response.status}): retrying in {delay:.0f} s.")
            return super().sleep_for_retry(response)

    retry = ReportingRetry(
        total=5, connect=1, backoff_factor=1, status_forcelist=RETRY_CODES, retry_after_max=MAX_WAIT
    )
    session = Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def _download_file(session: Any, url: str, destination: str, store: Any) -> None:
    """Download `url` to `destination`, as a Pooch downloader. No file exceeds a megabyte."""
    response = session.get(url, timeout=30)
    response.raise_for_status()
    Path(destination).write_bytes(response.content)


def _copy_file(directory: Path, url: str, destination: str, store: Any) -> None:
    """Copy the file for `url` from `directory` to `destination`, as a Pooch downloader."""
    shutil.copyfile(directory / url.removeprefix(store.base_url), destination)


def _copy_read_permissions(path: Path) -> None:
    """Give `path` the read permissions of its directory. Pooch creates files with mode 600."""
    mode = path.stat().st_mode
    if missing_bits := path.parent.stat().st_mode & 0o044 & ~mode:
        path.chmod(mode | missing_bits)
