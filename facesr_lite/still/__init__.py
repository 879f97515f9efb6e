"""Single-image super-resolution: a high-resolution (HR) face from one low-resolution (LR) image.

Every method has ``fit(train, camera)`` and ``upscale(low)``. The files here are the first paper,
and read best in this order, after `facesr_lite.camera`:

1. `base` and `interpolation`: the interface, and two baselines that learn nothing.
2. `pairs` and `whole_face`: a face as a weighted sum of training faces (lesson 1).
3. `residual`: residual compensation (lesson 2).
4. `patch`, with `search` and `weights`: the same for each patch (lesson 3). `numba_kernels` is
   for speed.

The subpackages `learned` (lesson 6) and `networks` (lessons 9 and 10) go beyond the paper.

References
----------
The first paper: The Scientific World Journal (2014), article 903160, doi:10.1155/2014/903160.
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
