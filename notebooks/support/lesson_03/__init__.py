"""The figures, explorers, diagrams and exercise checkers of lesson 3."""

from . import exercises as exercises  # registers the checkers that `check` calls
