"""What notebooks/06_beyond_one_image.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
