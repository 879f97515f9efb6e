"""What notebooks/07_beyond_video.ipynb draws and checks with."""

from . import exercises as exercises  # registers the checkers that `check` calls
