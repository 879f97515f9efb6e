"""What notebooks/02_residual_databases.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
