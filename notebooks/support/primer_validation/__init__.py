"""The figures, explorers and exercise checker of the primer on validation."""

from . import exercises as exercises  # registers the checkers that `check` calls
