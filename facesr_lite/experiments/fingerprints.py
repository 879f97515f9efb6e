"""Content hashes, in which a class or a function is represented by its name and its version."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

from joblib.hashing import NumpyHasher

# A checkpoint's key covers the code of these packages, so their names identify their functions.
TRACKED_PACKAGES = {"facesr_lite", "builtins", "collections", "copyreg", "functools", "pathlib"}
TRACKED_PACKAGES |= {"joblib", "numpy", "pandas", "scipy", "skimage"}


def fingerprint(thing: Any) -> str:
    """Return a hash of an object's contents.

    Parameters
    ----------
    thing : object
        Any picklable object. It may contain your own classes and functions, which are represented
        by their names and their ``checkpoint_version``.

    Returns
    -------
    str
        Equal for equal contents. If ``thing`` contains a class or a function of yours that
        declares no version, every call returns a new hash, because that code may have changed.

    Examples
    --------
    >>> fingerprint({"noise": [0, 0.1]}) == fingerprint({"noise": [0, 0.1]})
    True
    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 2)
    False
    """
    return ContentHasher(lambda code: uuid4().hex).hash(thing)


class ContentHasher(NumpyHasher):
    """joblib's hasher, which hashes ``on_unversioned(code)`` for code that has no version."""

    def __init__(self, on_unversioned: Callable[[Any], Any]) -> None:
        super().__init__()
        self.on_unversioned = on_unversioned

    def save(self, value: Any) -> None:
        """Add `value` to the hash. The pickler calls this for every nested object."""
        is_code = callable(value) and hasattr(value, "__qualname__")
        if is_code and not (inspect.ismethod(value) or isinstance(value, partial)):
            value = _get_code_version(value) or self.on_unversioned(value)
        super().save(value)

    def memoize(self, value: Any) -> None:
        """Record the identity of `value`, unless it is a tuple: Python may share equal tuples."""
        if not isinstance(value, tuple):
            super().memoize(value)


def _get_code_version(code: Any) -> tuple | None:
    """Return the name and the versions of a class or a function, or None if it has no version."""
    module = str(getattr(code, "__module__", ""))
    name = code.__qualname__
    if "<" in name:  # a lambda or a local definition, which its name does not identify
        return None
    is_importable = getattr(sys.modules.get(module), name, None) is code
    if is_importable and module.partition(".")[0] in TRACKED_PACKAGES:
        return module, name
    # A subclass does not inherit a version, but it depends on those of its bases.
    owners = getattr(code, "__mro__", [code])
    versions = [getattr(owner, "__dict__", {}).get("checkpoint_version") for owner in owners]
    return None if versions[0] is None else (module, name, versions)
