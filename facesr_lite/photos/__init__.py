"""Your own photos and clips: finding faces, loading a directory, and enlarging in colour."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, and so is OpenCV.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
