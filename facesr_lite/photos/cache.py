"""A disk cache of fitted models and detected faces, so that only a command's first run is slow."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from joblib import Memory

from ..files import get_cache_directory, hash_package_source

_hash_source_once = cache(hash_package_source)


def get_model_cache_directory() -> Path:
    """Return the directory in which fitted models are cached. It is safe to delete.

    Returns
    -------
    Path
        ``models`` under ``FACESR_CACHE``, or else under the user's cache directory.
    """
    return get_cache_directory("FACESR_CACHE") / "models"


def call_cached(function: Callable, *arguments: Any, on_miss: Callable = lambda: None) -> Any:
    """Return ``function(*arguments)`` from the cache, or call `on_miss` and compute it.

    The key is the function, the arguments and the hash of the package's source.
    """
    call = _call_function
    with suppress(OSError):  # without a writable directory, every call is a miss
        call = Memory(get_model_cache_directory(), verbose=0).cache(call, ignore=["on_miss"])
    return call(function, arguments, _hash_source_once(), on_miss)


def _call_function(function: Callable, arguments: tuple, source: str, on_miss: Callable) -> Any:
    """Call `on_miss`, then `function`. The hash `source` is only a part of the cache key."""
    on_miss()
    return function(*arguments)
