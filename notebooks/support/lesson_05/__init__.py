"""The figures, explorers, diagrams and exercise checkers of lesson 5."""

from . import exercises as exercises  # registers the checkers that `check` calls
