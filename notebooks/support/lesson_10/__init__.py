"""What notebooks/10_many_possible_faces.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
