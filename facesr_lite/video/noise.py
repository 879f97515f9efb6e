"""Estimating the noise of a frame whose camera does not state it."""

import numpy as np

from ..arrays import Array


def estimate_noise(frame: Array) -> float:
    """Return the standard deviation of the noise in `frame`. Fine texture makes it too high.

    Second differences along both axes cancel smooth shading and axis-aligned edges, and amplify
    white noise six times. Their median magnitude ignores the few large values at corners.
    """
    if min(frame.shape) < 3:
        return 0.0
    differences = np.diff(np.diff(frame, 2, axis=0), 2, axis=1)
    return float(np.median(abs(differences))) / (6 * 0.6745)  # the median of |N(0, 1)| is 0.6745
