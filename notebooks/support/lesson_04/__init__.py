"""What notebooks/04_part_based_model.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
