"""The figures, explorers and exercise checkers of the primer on the camera model."""

from . import exercises as exercises  # registers the checkers that `check` calls
