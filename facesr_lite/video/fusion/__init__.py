"""Multi-frame super-resolution: fusing the frames of a tracked clip into one HR face.

Read `grid` and `samples` for the forward model, `register` and `calibration` for how frames enter
it, and `classical` and `prior` for the estimators. `collect` and `fuse` join them.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
