"""Example-based methods, which learn from (LR, HR) pairs of faces or of residuals."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..arrays import Array
from ..camera import Camera
from ..data.faces import Faces
from .base import Method, Upscaler, reject_loaded_model


@dataclass(frozen=True, eq=False)
class Pairs:
    """The examples of an example-based method: corresponding LR and HR images.

    Parameters
    ----------
    low : (M, h, w) ndarray
        LR faces, or LR residuals.
    high : (M, H, W) ndarray
        Their HR counterparts.
    people : (M,) ndarray
        The person from whom each pair came.
    """

    low: Array
    high: Array
    people: Array

    def __len__(self) -> int:
        return len(self.people)

    def drop_people(self, people: Any) -> Pairs:
        """Remove the pairs of some people.

        Parameters
        ----------
        people : label or array_like
            One person, or several.

        Returns
        -------
        Pairs
            The remaining pairs.
        """
        kept = ~np.isin(self.people, people)
        return Pairs(self.low[kept], self.high[kept], self.people[kept])


@dataclass(kw_only=True, eq=False)
class PairMethod(Upscaler):
    """The base class of methods that learn from ``self.pairs``.

    A subclass implements `prepare`, `estimate` and `estimate_held_out`.
    """

    best_database: ClassVar[str] = "matched"  # which residual database it corrects best from

    def learn(self, train: Faces) -> None:
        pairs = Pairs(self.camera.without_noise(train.images), train.images, train.people)
        self.fit_pairs(pairs, self.camera)

    def fit_pairs(self, pairs: Pairs, camera: Camera) -> Self:
        """Take these pairs as the examples."""
        self.pairs = pairs
        self.camera = camera
        self.prepare()
        return self

    def copy_for_residuals(self, faint: bool) -> Self:
        """Return an unfitted copy for residuals, which are `faint` if little error is left."""
        return replace(self)

    def prepare(self) -> None:
        """Precompute everything that does not depend on the input."""

    def estimate_held_out(self) -> Array:
        """Estimate each example's HR image from the examples of all the other people."""
        raise NotImplementedError


def estimate_leave_one_out(method: Method, train: Faces, camera: Camera) -> Array:
    """Leave one person out: estimate each training face by ``method`` fitted on the others."""
    validate_two_people(train)
    reject_loaded_model(method)
    if isinstance(method, PairMethod):
        return deepcopy(method).fit(train, camera).estimate_held_out()
    estimates = np.empty_like(train.images)
    for person in np.unique(train.people):
        is_person = train.people == person
        model = deepcopy(method)
        model.fit(train[~is_person], camera)
        estimates[is_person] = model.upscale(camera.without_noise(train.images[is_person]))
    return estimates


def validate_two_people(train: Faces) -> None:
    """Raise ValueError unless `train` has two people, so that one can be left out."""
    if train.person_numbers.max() == 0:
        raise ValueError("train has one person; expected at least two people, to leave one out")
