"""What notebooks/09_a_small_network.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
