"""Validate the arguments of `facesr_lite.playground`, and create its widget."""

from pathlib import Path
from typing import Any

from ...arrays import validate_choice
from ...data import Faces
from ...experiments.grids import label_methods
from .image_comparison import ImageComparison
from .settings import OptionValues
from .video_comparison import VideoComparison
from .widget import Playground


def open_playground(
    methods: Any, trackers: Any, fusions: Any, data: Any, options: OptionValues, video: bool
) -> Playground:
    """Return the widget for the arguments of `facesr_lite.playground`."""
    if not isinstance(data, str | Path | Faces):
        raise ValueError(f"data is a {type(data).__name__}; expected a name, a directory or Faces")
    methods, trackers, fusions = map(label_methods, (methods, trackers, fusions))
    models = {
        "One image": ImageComparison(methods, data, options),
        "Video": VideoComparison(trackers, fusions, data, options),
    }
    option_names: set[str] = set()
    for model in models.values():
        option_names.update(*map(model.get_options, model.methods.values()))
    for name, values in options.items():
        validate_choice(name, sorted(option_names), "a name in options")
        if isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise ValueError(f"options[{name!r}] is {values!r}; expected a list of values")
    has_only_video = (trackers or fusions) and not methods
    return Playground(models, "Video" if video or has_only_video else "One image")
