"""The single-image methods by name."""

from dataclasses import fields
from typing import Any

from ..arrays import validate_choice
from .base import Upscaler
from .interpolation import BackProjection, Bicubic
from .learned import Best, Fast
from .networks import Blind, Flow, Network
from .patch import LcR, Patch
from .residual import Residual
from .whole_face import Eigenface, Global

PLAIN: dict[str, type[Upscaler]] = {
    "bicubic": Bicubic,
    "back-projection": BackProjection,
    "global": Global,
    "eigenface": Eigenface,
    "patch": Patch,
    "lcr": LcR,
    "fast": Fast,
    "best": Best,
    "network": Network,
    "blind": Blind,
    "flow": Flow,
}
COMPENSATED = {
    f"{prefix}residual-{method}": (base, method)
    for prefix, base in (("", "global"), ("patch+", "patch"))
    for method in (1, 2, 3)
}
METHODS = (*PLAIN, *COMPENSATED)
LEARNED = ("fast", "best", "network", "blind", "flow")  # beyond the paper, and slow to fit


def upscaler(name: str, **options: Any) -> Upscaler:
    """Create a single-image method by name.

    Parameters
    ----------
    name : str
        One of `still.METHODS`, such as ``"bicubic"``, ``"eigenface"``, ``"patch"`` or ``"fast"``.
    **options
        The parameters of that method's class. A residual method also takes those of its base.

    Returns
    -------
    Upscaler
        The method, not yet fitted.

    Raises
    ------
    ValueError
        If the name or an option is unknown, or a value is out of range.

    Examples
    --------
    >>> import facesr_lite as fsr
    >>> train, test = fsr.load_faces("orl").split(0)
    >>> camera = fsr.Camera(4)
    >>> model = fsr.upscaler("eigenface", components=20).fit(train, camera)
    >>> model.upscale(camera.capture(test.images[0])).shape
    (112, 92)
    """
    known = list_option_names(name)
    if unknown := sorted(set(options) - set(known)):
        raise ValueError(
            f"{name} has no option {unknown[0]!r}: it takes {', '.join(known) or 'none'}"
        )
    if name in PLAIN:
        return PLAIN[name](**options)
    base, method = COMPENSATED[name]
    own = {key: options.pop(key) for key in ("database", "corrector") if key in options}
    return Residual(base=upscaler(base, **options), method=method, **own)


def list_option_names(name: str) -> list[str]:
    """Return the options that `upscaler` takes for the method `name`."""
    validate_choice(name, METHODS, "method")
    if name in COMPENSATED:
        return [*list_option_names(COMPENSATED[name][0]), "database", "corrector"]
    return [option.name for option in fields(PLAIN[name])]
