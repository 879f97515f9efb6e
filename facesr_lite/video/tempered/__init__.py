"""Beyond the second paper: the default tracker, ``"tempered"``. Lesson 7 builds its search.

Read `tempering`, `template` and `tracker` first. `identity` keeps to one person, and `start` and
`regressor` correct a rough start.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
