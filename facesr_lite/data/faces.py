"""Face images with their identities, so that no person is in both training and test."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Seed, as_face_landmarks, as_images, validate_integer

FOLDS = 5  # the number of cross-validation folds: each tests 8 of ORL's 40 people


class Faces:
    """Grey face images of one size, with their landmarks and identities.

    ``faces[index]`` accepts any NumPy index and returns `Faces`. The subset gets new folds, by
    person, because a published split describes the whole set only.

    Parameters
    ----------
    images : (N, H, W) array_like
        Floats in [0, 1].
    landmarks : (N, 4, 2) array_like, optional
        The ``(x, y)`` of the image-left eye, the image-right eye, the nose tip and the mouth.
    people : (N,) array_like, optional
        A label for the person in each image. By default, each image shows a different person.
    folds : (N,) array_like, optional
        The fold in which each image is tested, for a set with a published split.

    Attributes
    ----------
    left_out : dict of str to str
        For faces loaded from a directory, the reason why each unused file was skipped.

    Raises
    ------
    ValueError
        If an argument has the wrong shape, or `landmarks` are not arranged like a face.

    Examples
    --------
    >>> Faces(np.zeros((4, 12, 10)), people=["a", "a", "b", "c"])
    Faces(4 images of 3 people, 10 x 12 pixels)
    """

    def __init__(
        self,
        images: ArrayLike,
        landmarks: ArrayLike | None = None,
        people: ArrayLike | None = None,
        *,
        folds: ArrayLike | None = None,
    ) -> None:
        self.images = as_images(images)
        if self.images.ndim != 3:
            raise ValueError(f"images has shape {self.images.shape}; expected a stack (N, H, W)")
        count = len(self.images)
        self.left_out: dict[str, str] = {}
        self.landmarks = None if landmarks is None else as_face_landmarks(landmarks, count=count)
        self.people = np.arange(count) if people is None else np.asarray(people)
        if self.people.shape != (count,):
            raise ValueError(f"people has shape {self.people.shape}; expected ({count},)")
        self.folds = self.person_numbers % FOLDS if folds is None else np.asarray(folds)
        if self.folds.shape != (count,):
            raise ValueError(f"folds has shape {self.folds.shape}; expected ({count},)")

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: Any) -> Faces:
        indices = np.atleast_1d(np.arange(len(self))[index])
        landmarks = None if self.landmarks is None else self.landmarks[indices]
        return Faces(self.images[indices], landmarks, self.people[indices])

    def __repr__(self) -> str:
        height, width = self.shape
        person_count = self.person_numbers.max() + 1
        return f"Faces({len(self)} images of {person_count} people, {width} x {height} pixels)"

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of each image."""
        return self.images.shape[1], self.images.shape[2]

    @property
    def person_numbers(self) -> Array:
        """The person in each image as an integer from 0, in order of first appearance."""
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(label, len(numbers)) for label in self.people.tolist()])

    def split(self, fold: int = 0) -> tuple[Faces, Faces]:
        """Split the faces by person into a training set and a test set.

        Parameters
        ----------
        fold : int
            From 0 to 4. By default, fold k tests every fifth person, starting with person k.

        Returns
        -------
        train : Faces
            The images of everyone outside the fold.
        test : Faces
            The images of the people in the fold.

        Raises
        ------
        ValueError
            If `fold` is out of range, or either set would be empty.
        """
        if validate_integer(fold, "fold", minimum=0) >= FOLDS:
            raise ValueError(f"fold is {fold}; expected an integer from 0 to {FOLDS - 1}")
        is_test = np.isin(self.people, self.people[self.folds == fold])
        if is_test.all():
            raise ValueError(f"fold {fold} is all of {self}; a split needs at least two people")
        if not is_test.any():
            raise ValueError(f"fold {fold} of {self} is empty: use a lower fold or more people")
        return self[~is_test], self[is_test]

    def one_each(self) -> Faces:
        """Select the first image of every person.

        Returns
        -------
        Faces
            As many images as there are people.
        """
        return self[np.unique(self.person_numbers, return_index=True)[1]]

    def sample(self, count: int, *, rng: Seed = 0) -> Faces:
        """Select images at random, spread as evenly as possible over the people.

        Parameters
        ----------
        count : int
            The maximum number of images.
        rng : int or Generator
            The source of randomness.

        Returns
        -------
        Faces
            The selected images, in their original order.
        """
        count = validate_integer(count, "count")
        order = np.random.default_rng(rng).permutation(len(self))
        people = self.person_numbers[order]
        # An image's rank is the number of earlier images of its person. Low ranks are taken first.
        ranks = [np.sum(people[:index] == person) for index, person in enumerate(people)]
        return self[np.sort(order[np.argsort(ranks, kind="stable")[:count]])]

    def mirrored(self) -> Faces:
        """Append the mirror image of every face.

        Returns
        -------
        Faces
            Twice as many images. A mirror image keeps the person of its original.
        """
        landmarks = None
        if self.landmarks is not None:
            flipped = self.landmarks[:, [1, 0, 2, 3]] * [-1, 1] + [self.shape[1] - 1, 0]
            landmarks = np.concatenate([self.landmarks, flipped])
        images = np.concatenate([self.images, self.images[:, :, ::-1]])
        return Faces(images, landmarks, np.tile(self.people, 2))

    def require_landmarks(self) -> Array:
        """Return the landmarks, for a method that needs them.

        Returns
        -------
        (N, 4, 2) ndarray
            The landmarks of every image.

        Raises
        ------
        ValueError
            If these faces have none.
        """
        if self.landmarks is None:
            raise ValueError(f"{self} has no landmarks: use 'orl', 'london' or a directory")
        return self.landmarks


def as_faces(train: Any) -> Faces:
    """Return `train` as `Faces`, wrapping it if it is a stack of images."""
    return train if isinstance(train, Faces) else Faces(train)
