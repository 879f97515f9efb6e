"""The package's public interface: the names that the modules of ``docs/api.md`` export."""

import re
from importlib import import_module
from pathlib import Path

API_PAGE = Path(__file__).parents[1] / "docs" / "api.md"


def list_public_modules() -> list[str]:
    """Return the name of each module that the API reference documents."""
    return re.findall(r"automodule:: (\S+)", API_PAGE.read_text(encoding="utf-8"))


def list_public_names() -> list[str]:
    """Return ``module.name`` for each name in the ``__all__`` of each public module."""
    return [
        f"{module}.{name}"
        for module in list_public_modules()
        for name in import_module(module).__all__
    ]
