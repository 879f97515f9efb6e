"""What notebooks/01_eigenface_weights.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
