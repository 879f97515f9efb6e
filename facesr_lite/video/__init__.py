"""Many frames: the second paper's model and filter, other trackers, and fusion.

The second paper, in reading order:

1. `parts`: four PCA models of face parts, joined in a tree (equations 1, 2 and 20; lesson 4).
2. `smc`: weights, resampling and the Kalman update, independent of faces (lesson 5).
3. `appearance`: a Kalman filter for each part, and the likelihood (equations 14 to 16, 18, 19).
4. `part_filter`: the filter's loop (equations 3 to 13, and 17).
5. `rebuild`: from the filter's estimate to an HR face.
6. `synthetic` makes the paper's test clips, and `lucas_kanade` is its baseline.

`tracking` is the interface to all trackers, and `tracks` holds and scores their result. The
subpackages `tempered` and `fusion` go beyond the paper (lesson 7).
"""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
