"""The figures, explorers and exercise checkers of the primer on Gaussian estimation."""

from . import exercises as exercises  # registers the checkers that `check` calls
