"""The entry point of the playground, which imports its widgets only when it is called."""

from collections.abc import Mapping, Sequence
from typing import Any


def playground(
    *methods: Any,
    trackers: Any = (),
    fusions: Any = (),
    data: Any = "orl",
    options: Mapping[str, Sequence[Any]] | None = None,
    video: bool = False,
) -> Any:
    """Compare two methods side by side in a notebook, with a control for every setting.

    Parameters
    ----------
    *methods : str, class, object or dict
        Names, or your own classes or objects with ``fit`` and ``upscale``. A dict also labels them.
        The first two start as A and B.
    trackers : str, class, callable, list or dict
        Your own trackers, as `sweep_clips` takes them.
    fusions : callable, list or dict
        Your own fusions, each a ``function(frames, track, train, camera)``.
    data : str, Path or Faces
        A data set's name, a directory or `Faces`.
    options : dict of str to list, optional
        The values to offer for an option, by its name. By default they surround its default value.
    video : bool
        Whether to open in video mode. That also happens if you pass only trackers or fusions.

    Returns
    -------
    ipywidgets.Widget
        The playground, which a notebook displays.

    Raises
    ------
    ValueError
        If a method, `data` or `options` is invalid.
    """
    from .classroom.playground.launch import open_playground

    return open_playground(methods, trackers, fusions, data, options or {}, video)
