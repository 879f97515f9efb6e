"""Beyond the paper: `Fast` and `Best`, which predict an estimate's error patch by patch.

Read in this order: `examples`, `features`, `clusters`, `cascade`, `models`. Two additions follow:
`camera_mismatch` and `prediction_interval`. Lesson 6 builds the cascade.

A constant that is marked "tuned" was set on validation people, who are part of the training set.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
