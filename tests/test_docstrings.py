"""Every public name has a docstring that numpydoc's validator accepts."""

import inspect
import re
from functools import cached_property
from pkgutil import resolve_name
from typing import is_protocol

import pytest

import facesr_lite as fsr
from tools.public_api import list_public_modules, list_public_names

validation = pytest.importorskip("numpydoc.validate")

# The summary follows the opening quotes, and an extended summary and See Also are optional.
IGNORED_CHECKS = {"GL01", "ES01", "SA01"}
NEED_EXAMPLES = {
    *(f"facesr_lite.{name}" for name in fsr.__all__ if name not in ("fetch", "playground")),
    *(f"facesr_lite.experiments.{name}" for name in ("sweep", "sweep_clips", "summarise")),
    "facesr_lite.photos.photo_model",
    "facesr_lite.video.make_clip",
}


def iter_documented_names(module):
    """Yield the module's public functions and classes, and those classes' own public members."""
    for name in list_public_names():
        value = resolve_name(name)
        if name.rpartition(".")[0] != module or not callable(value):
            continue
        if inspect.isclass(value) or inspect.isroutine(value):
            yield name
        for member, attribute in vars(value).items() if inspect.isclass(value) else ():
            is_code = inspect.isroutine(attribute) or isinstance(attribute, property)
            is_override = any(hasattr(base, member) for base in value.__mro__[1:])
            if is_code and not is_override and not member.startswith("_"):
                yield f"{name}.{member}"


def find_docstring_errors(name):
    value = resolve_name(name)
    if isinstance(value, property | cached_property):
        return [] if value.__doc__ else ["the property has no docstring"]
    ignored = IGNORED_CHECKS | (set() if name in NEED_EXAMPLES else {"EX01"})
    if is_protocol(value):  # it has no constructor, so there are no parameters to document
        ignored |= {"PR01"}
    errors = [text for code, text in validation.validate(name)["errors"] if code not in ignored]
    raises = inspect.isroutine(value) and re.search(r"^ +raise \w", inspect.getsource(value), re.M)
    if raises and "Raises\n------" not in (inspect.getdoc(value) or ""):
        errors.append("No Raises section found")
    return errors


@pytest.mark.parametrize("module", list_public_modules())
def test_docstrings_are_valid(module):
    names = list(iter_documented_names(module))
    errors = [f"{name}: {error}" for name in names for error in find_docstring_errors(name)]
    assert names
    assert not errors, "\n".join(errors)
