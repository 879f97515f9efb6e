"""Face identification by the nearest neighbour: a weak recogniser, which needs no training.

References
----------
Dalal and Triggs (2005). Histograms of oriented gradients for human detection.
"""

import numpy as np
import pandas as pd
from skimage.feature import hog

from ..arrays import Array

__all__ = ["compute_hog_features", "compute_recognition_rates"]

CELLS = 7  # along the height at any resolution; tuned on the HR faces of training people


def compute_pixel_features(images: Array) -> Array:
    """Flatten `images` to rows of mean 0 and norm 1, so that a dot product is a correlation."""
    rows = images.reshape(len(images), -1)
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-6)


def compute_hog_features(images: Array) -> Array:
    """Compute the histograms of oriented gradients of each image.

    Parameters
    ----------
    images : (N, H, W) ndarray
        The images.

    Returns
    -------
    (N, F) ndarray
        Rows of mean 0 and norm 1, so that a dot product is a correlation.
    """
    side = max(1, images.shape[1] // CELLS)
    histograms = np.array([hog(image, 9, (side, side), (2, 2)) for image in images])
    return compute_pixel_features(histograms)


def compute_recognition_rates(probes: Array, gallery: Array, people: Array) -> Array:
    """Return how often the nearest neighbour of each photograph shows the same person.

    Gallery n holds every person's n-th photograph. A photograph is never compared with the gallery
    that contains it.

    Parameters
    ----------
    probes : (N, F) ndarray
        The features of each photograph as a query, for example after enlargement.
    gallery : (N, F) ndarray
        The features of the same photographs as references.
    people : (N,) ndarray
        The person in each photograph.

    Returns
    -------
    (N,) ndarray
        For each photograph, the fraction of galleries that identify it correctly.

    Raises
    ------
    ValueError
        If a person has only one photograph.
    """
    numbers = pd.Series(people).groupby(people).cumcount().to_numpy()
    galleries = np.arange(np.unique(people, return_counts=True)[1].min())
    if len(galleries) < 2:
        raise ValueError("people has a label only once; expected two photographs of every person")
    similarity = probes @ gallery.T
    matches = [people[numbers == n][similarity[:, numbers == n].argmax(axis=1)] for n in galleries]
    return np.mean(np.array(matches) == people, axis=0, where=galleries[:, None] != numbers)
