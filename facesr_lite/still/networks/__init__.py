"""Beyond the paper: one small convolutional network in NumPy, and three uses of it.

Read in this order: `layers`, `resnet`, `training`, `augmentation` and `network` (a known camera),
then `blind` (an unknown one). Lesson 9 builds these. `flow` draws samples, in lesson 10.

A constant that is marked "tuned" was set on validation people, who are part of the training set.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
