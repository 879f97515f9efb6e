"""What notebooks/08_your_own_faces.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
