"""The figures, explorers and exercise checkers of the primer on principal component analysis."""

from . import exercises as exercises  # registers the checkers that `check` calls
