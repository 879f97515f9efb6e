"""Who wears glasses in ORL, and training sets that differ only in how many people do."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..arrays import Array
from ..data import Faces

__all__ = ["PEOPLE", "training_set", "wears_glasses"]

# The numbers of each person's photographs that show glasses. A model labelled them.
WITH_GLASSES: dict[str, Sequence[int]] = {
    **dict.fromkeys(["s2", "s6", "s14", "s27", "s28", "s31", "s34", "s37"], range(1, 11)),
    "s4": (1, 2, 3, 8, 9),
    "s7": (4, 5, 10),
    "s13": (1, 2, 5, 6, 7, 8, 9, 10),
    "s17": (1, 2, 5, 6, 7, 8, 9, 10),
    "s19": (1, 2, 3, 6, 10),
    "s20": (1, 2, 3, 5, 7, 8, 9, 10),
    "s36": (9, 10),
}
PEOPLE = 9  # in a training set: the largest number of wearers that every fold can supply
PHOTOGRAPHS = 5  # of each person; with more, fewer wearers would qualify


def wears_glasses(faces: Faces) -> Array:
    """Return which ORL images show glasses.

    Parameters
    ----------
    faces : Faces
        A subset of ORL that has all ten photographs of each of its people, in order.

    Returns
    -------
    (N,) ndarray of bool
        True for each image with glasses.
    """
    numbers = pd.Series(faces.people).groupby(faces.people).cumcount() + 1
    pairs = zip(map(str, faces.people), numbers, strict=True)
    return np.array([number in WITH_GLASSES.get(person, ()) for person, number in pairs])


def training_set(train: Faces, wearers: int, seed: int = 0) -> Faces:
    """Select five photographs each of `PEOPLE` people, of whom a given number wear glasses.

    Parameters
    ----------
    train : Faces
        The training faces of a fold of ORL.
    wearers : int
        The number of people who wear glasses.
    seed : int
        The seed of the choice of people.

    Returns
    -------
    Faces
        The same number of images for any `wearers`.

    Raises
    ------
    ValueError
        If `wearers` is negative or greater than `PEOPLE`.
    """
    if not 0 <= wearers <= PEOPLE:
        raise ValueError(f"wearers is {wearers}; expected 0 to {PEOPLE}")
    rng = np.random.default_rng(seed)
    never_wears = ~np.isin(train.people, list(WITH_GLASSES))
    indices = []
    for is_eligible, count in ((wears_glasses(train), wearers), (never_wears, PEOPLE - wearers)):
        names, counts = np.unique(train.people[is_eligible], return_counts=True)
        for name in rng.permutation(names[counts >= PHOTOGRAPHS])[:count]:
            indices += np.flatnonzero(is_eligible & (train.people == name))[:PHOTOGRAPHS].tolist()
    return train[indices]
