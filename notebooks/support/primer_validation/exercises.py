"""The exercise checker of the primer on validation."""

import numpy as np

from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer


@register_checker
def check_validation_split(answer: Answer) -> None:
    """Check that `answer` holds out about a quarter of the images, split by person."""
    small = np.array([0, 1, 2, 3, 4, 5, 6, 7, 7, 0, 1, 2, 3, 4, 5, 6])
    shuffled = np.random.default_rng(0).permutation(np.repeat(np.arange(12), 5))
    for people in (small, shuffled):
        result = np.asarray(answer(people))
        if result.shape != people.shape or not np.isin(result, [0, 1]).all():
            raise IncorrectAnswerError("Return True or False per image.", f"{len(people)} booleans")
        held_out = result.astype(bool)
        expected = "True for every image of about a quarter of the people"
        if leaked := set(people[held_out].tolist()) & set(people[~held_out].tolist()):
            message = f"A leak: person {min(leaked)} has images on both sides. Split by person."
            raise IncorrectAnswerError(message, expected)
        if not 0.1 <= held_out.mean() <= 0.4:
            message = (
                f"That holds out {held_out.mean():.0%} of the images: aim for about a quarter."
            )
            raise IncorrectAnswerError(message, expected)
