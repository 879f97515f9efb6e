"""Template matching: in each training image, the nearby patch most like a given one.

"Most like" means the least sum of squared differences (SSD), as in the first paper's section 4.
"""

import numpy as np

from ..arrays import Array, validate_integer
from ..patches import extract_patches


class PatchSearch:
    """A stack of LR training images, arranged for a fast search. `Patch` has one as ``search``.

    Parameters
    ----------
    images : (M, h, w) ndarray
        The training images.
    size : int
        The side of a patch, in pixels.
    """

    def __init__(self, images: Array, size: int) -> None:
        self.size = size
        self.pixels = np.ascontiguousarray(images.transpose(1, 2, 0), np.float32)

    def find_best_offsets(self, images: Array, corners: Array, radius: int) -> Array:
        """Find the best match of each patch in each training image.

        Parameters
        ----------
        images : (N, h, w) ndarray
            The images from which the patches come.
        corners : (P, 2) int ndarray
            The top-left ``(row, column)`` of each patch.
        radius : int
            The maximum distance of a match from the patch along each axis, in pixels.

        Returns
        -------
        (N, P, M) int ndarray
            The top-left corner of each match, as ``row * width + column``.

        Raises
        ------
        ValueError
            If a patch does not lie within the image.
        """
        from .numba_kernels import find_min_ssd_offsets  # late, because Numba is slow to import

        corners = np.ascontiguousarray(corners, np.int64)
        last = np.subtract(self.pixels.shape[:2], self.size)
        if (corners < 0).any() or (corners > last).any():
            raise ValueError(f"corners is out of range; expected from [0, 0] to {last.tolist()}")
        radius = min(validate_integer(radius, "radius", minimum=0), max(self.pixels.shape[:2]))
        patches = np.ascontiguousarray(extract_patches(images, corners, self.size), np.float32)
        return np.stack(
            [
                find_min_ssd_offsets(image_patches, corners, self.pixels, radius)
                for image_patches in patches
            ]
        )
