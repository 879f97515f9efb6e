"""Read a method's options, and create models that have other values for them.

A method is a name, a class, a ``functools.partial`` of a class, or an object.
"""

import inspect
from collections.abc import Callable
from copy import deepcopy
from dataclasses import MISSING, fields, is_dataclass
from functools import cached_property, partial
from typing import Any

from ..arrays import validate_choice
from ..camera import Camera
from ..data import Faces
from ..still import Residual
from ..still.base import UpscalerAdapter, reject_loaded_model
from ..still.registry import COMPENSATED, PLAIN, list_option_names, upscaler
from .cases import Row
from .fingerprints import ContentHasher

NO_DEFAULT = inspect.Parameter.empty


def method_options(method: Any) -> Row:
    """Return the options of a single-image method.

    Parameters
    ----------
    method : str, class, functools.partial or object
        A method's name, or anything with ``fit(train, camera)`` and ``upscale(low)``.

    Returns
    -------
    dict
        The default of each option by name, or for an object its current value.

    Raises
    ------
    ValueError
        If `method` is an unknown name, or lacks ``fit`` or ``upscale``.

    Examples
    --------
    >>> method_options("back-projection")
    {'iterations': 10}
    """
    if isinstance(method, str):
        names = list_option_names(method)
        base = COMPENSATED[method][0] if method in COMPENSATED else method
        defaults = get_defaults(Residual) | get_defaults(PLAIN[base])
        return {name: defaults[name] for name in names}
    unwrapped = method.func if isinstance(method, partial) else method
    if not (hasattr(unwrapped, "fit") and hasattr(unwrapped, "upscale")):
        raise ValueError(f"method is {method!r}; expected fit(train, camera) and upscale(low)")
    if isinstance(method, type | partial):
        return get_defaults(method)
    return _get_base_options(method) | get_defaults(type(method)) | _get_stored_arguments(method)


def configured(method: Any, /, **options: Any) -> Any:
    """Create an unfitted model from a method and values for its options.

    Parameters
    ----------
    method : str, class, functools.partial or object
        The method. An object is copied or rebuilt, and never modified.
    **options
        Values for any of `method_options`.

    Returns
    -------
    object
        A new model with ``fit`` and ``upscale``.

    Raises
    ------
    ValueError
        If an option is unknown or has no value, if `method` has loaded weights, or if it is an
        object whose attributes do not determine its constructor's arguments.
    """
    reject_loaded_model(method)
    options = deepcopy(options)
    if isinstance(method, str):
        return upscaler(method, **options)
    defaults = method_options(method)
    for name in options:
        validate_choice(name, defaults, f"an option of {get_label(method)}")
    base_options = {key: options.pop(key) for key in _get_base_options(method) if key in options}
    if base_options:
        options["base"] = configured(options.get("base", method.base), **base_options)
    if not isinstance(method, type | partial):
        return _rebuild_model(deepcopy(method), options) if options else deepcopy(method)
    if missing := [name for name, value in (defaults | options).items() if value is NO_DEFAULT]:
        raise ValueError(f"{get_label(method)} has no default for {missing[0]!r}; expected a value")
    return deepcopy(method)(**options)


def fitted(method: Any, train: Faces, camera: Camera, /, **options: Any) -> UpscalerAdapter:
    """Create a model and fit it as `sweep` does.

    The model gets copies of the faces, padded to a multiple of the camera's factor.

    Parameters
    ----------
    method : str, class, functools.partial or object
        The method, as for `configured`.
    train : Faces
        The HR training faces.
    camera : Camera
        The degradation that the model learns to invert.
    **options
        Values for any of `method_options`.

    Returns
    -------
    Upscaler
        A wrapper whose ``upscale`` takes one image or a stack. Its ``model`` is the fitted model.
    """
    return UpscalerAdapter(model=configured(method, **options)).fit(train, camera)


def get_label(method: Any) -> str:
    """Return the default label of `method`, or of a tracker, in a table."""
    if isinstance(method, partial):
        return get_label(method.func)
    return method if isinstance(method, str) else getattr(method, "__name__", type(method).__name__)


def get_defaults(function: Callable) -> Row:
    """Return the default, or `NO_DEFAULT`, of each argument that `function` takes by name."""
    defaults = {
        name: parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }
    for field in fields(function) if is_dataclass(function) else ():
        if field.name in defaults and field.default_factory is not MISSING:
            defaults[field.name] = field.default_factory()
    return defaults


def _get_base_options(method: Any) -> Row:
    """Return the options that `method` takes on behalf of its base, if it is a `Residual`."""
    options = method_options(method.base) if isinstance(method, Residual) else {}
    return {name: options[name] for name in options if name not in get_defaults(type(method))}


def _get_stored_arguments(model: Any) -> Row:
    """Return the constructor arguments that `model` stores under their own names."""
    return {key: getattr(model, key) for key in get_defaults(type(model)) if hasattr(model, key)}


def _hash_attribute(model: Any, name: str) -> str:
    """Hash an attribute of `model`. A function that ``__init__`` defined counts by its closure."""

    def describe_code(code: Any) -> tuple:
        closure = [cell.cell_contents for cell in getattr(code, "__closure__", None) or ()]
        values = [item for item in closure if type(item) is not type(model) and item is not code]
        return code.__qualname__, getattr(code, "__defaults__", None), values

    return ContentHasher(describe_code).hash(getattr(model, name, None))


def _rebuild_model(model: Any, options: Row) -> Any:
    """Call the constructor of `model` again with `options`, so that derived attributes follow.

    Python does not record an object's constructor arguments. They are read from its attributes,
    and accepted only if they reproduce the object. Attributes that `fit` added are dropped.
    """
    cls = type(model)
    defaults = get_defaults(cls)
    stored = _get_stored_arguments(model)
    overridden = [
        name
        for name in getattr(model, "__dict__", ())
        if hasattr(cls, name) and not isinstance(getattr(cls, name), cached_property)
    ]
    # If only arguments in `options` were not stored, the attributes derived from them may differ.
    skips_derived = set() < set(defaults) - set(stored) <= set(options)
    required = {name: value for name, value in options.items() if defaults[name] is NO_DEFAULT}

    def is_reproduced_by(arguments: Row) -> bool:
        if any(value is NO_DEFAULT for value in (defaults | options | arguments).values()):
            return False
        clone = cls(**deepcopy(required | arguments))
        derived = [] if skips_derived else [*getattr(clone, "__dict__", ()), *overridden]
        names = {*stored, *derived}
        return all(_hash_attribute(clone, name) == _hash_attribute(model, name) for name in names)

    if not is_reproduced_by(stored):
        raise ValueError(
            f"cannot set {', '.join(options)} on a {cls.__name__} whose attributes differ from its "
            f"constructor's arguments; expected the class or functools.partial({cls.__name__}, ...)"
        )
    for name in list(stored):  # a None that __init__ replaced must be derived again
        if defaults[name] is None and is_reproduced_by(stored | {name: None}):
            stored[name] = None
    return cls(**stored | options)
