"""The in-memory cache for fitted models.

Every cache in this package follows one rule: its key is a hash of the contents of the inputs. A
cache on disk adds `files.hash_package_source`, because it outlives an edit to the code.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any


def cache_latest_call[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """Return `function`, wrapped to reuse its latest result while its arguments are equal."""
    results: dict[str, Result] = {}

    @wraps(function)
    def call(*arguments: Any) -> Result:
        import joblib

        key = joblib.hash(arguments)
        if (result := results.get(key)) is None:
            results.clear()
            result = results[key] = function(*arguments)
        return result

    return call
