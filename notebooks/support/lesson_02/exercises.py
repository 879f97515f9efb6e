"""The exercise checkers of lesson 2, residual databases."""

from collections.abc import Callable
from functools import partial

import numpy as np

from facesr_lite import Camera
from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, expect_close


@register_checker
def check_back_project(answer: Answer) -> None:
    """Check `answer` against iterative back-projection without clipping."""
    small = np.array([[0.0, 1, 1], [1, 0, 0]])  # hard edges, which overshoot
    larger = np.random.default_rng(0).random((6, 5)).round()
    for low, camera, rounds in ((small, Camera(2), 3), (larger, Camera(4), 2)):
        run = partial(_run_back_projection, low, camera)
        first_correction = run(1) - run(0)
        mistakes = {
            "The sign is wrong: the residual is low - reduce(estimate).": run(rounds, -1),
            "Only one round was run. Start each round from the latest estimate.": run(1),
            "Recompute the residual in every round.": run(0) + rounds * first_correction,
            "One round too few: the interpolation is not a round.": run(rounds - 1),
            "One round too many.": run(rounds + 1),
            "Do not clip: the overshoot is part of the estimate.": run(rounds).clip(0, 1),
            "That is still plain interpolation.": run(0),
        }
        hint = "Each round adds enlarge(low - reduce(estimate)). Avoid `capture`, which clips."
        expect_close(answer(low, camera, rounds), run(rounds), mistakes, hint=hint)


def _run_back_projection(low: Array, camera: Camera, rounds: int, sign: int = 1) -> Array:
    """Return the estimate of `low` after `rounds` corrections, each multiplied by `sign`."""
    estimate = camera.enlarge(low)
    for _ in range(rounds):
        estimate = estimate + sign * camera.enlarge(low - camera.reduce(estimate))
    return estimate


@register_checker
def check_allowed_teachers(answer: Answer) -> None:
    """Check that `answer` excludes both the same person and the tested person."""
    for people, tested in ((np.array([0, 0, 1, 2]), 2), (np.array([5, 3, 5, 8, 3, 9]), 3)):
        same = people[:, None] == people
        usable = people != tested
        both_usable = usable & usable[:, None]
        mistakes = {
            "A leak: the test person is still used for the other people.": ~same & usable[:, None],
            "The test person's own rows must be empty too.": ~same & usable,
            "The test person must be in no row and no column.": ~same,
            "Leave out the whole person, not only the one image.": (
                ~np.eye(len(people), dtype=bool) & both_usable
            ),
            "Nobody may be reconstructed from their own images.": both_usable,
            "True and False are swapped: True means allowed.": same | ~both_usable,
        }
        hint = "`tested` is a person, as in `people`, and not the number of an image."
        expect_close(answer(people, tested), ~same & both_usable, mistakes, hint=hint)


@register_checker
def check_has_leak(answer: Answer) -> str:
    """Check that `answer` passes a leak-free pipeline, and detects seven leaky ones."""
    images = np.random.default_rng(0).random((6, 3, 3)).round(2)
    people = np.array([0, 0, 1, 1, 2, 2])

    def describe(description: str, build: Callable[[Array], Array]) -> Callable[[Array], Array]:
        build.__doc__ = f"a pipeline that {description}"
        return build

    leak_free = describe("uses only the other people", lambda x: x[people != 1])
    if answer(leak_free, images, people, 1):
        raise IncorrectAnswerError(
            "It reports a leak in a leak-free pipeline. Change nobody else's images, and "
            "return True only if the results differ.",
            False,
        )
    simple = [
        describe("takes the mean of all faces", lambda x: x.mean(axis=0)),
        describe("uses the person's first image", lambda x: x[2].copy()),
        describe("uses the person's second image", lambda x: x[3].copy()),
    ]
    # Each of these is invariant to a simple change: negation, a flip, a shuffle or a tone curve.
    invariant = [
        describe("keeps the power spectra", lambda x: abs(np.fft.fft2(_remove_mean(x)))),
        describe("takes row covariances", lambda x: _remove_mean(x) @ _remove_mean(x).mT),
        describe("keeps each face's mean brightness", lambda x: x.mean(axis=(1, 2))),
        describe("ranks the pixels of each face", lambda x: x.reshape(len(x), -1).argsort()),
    ]
    advice = {
        "Change all of that person's images, in a copy, and compare the two results.": simple,
        "Your change leaves that as it was. Replace the images with random numbers.": invariant,
    }
    for hint, builds in advice.items():
        for build in builds:
            if not answer(build, images, people, 1):
                raise IncorrectAnswerError(f"It misses the leak in {build.__doc__}. {hint}", True)
    return "A difference proves a leak. No difference is strong evidence, but no proof."


def _remove_mean(images: Array) -> Array:
    """Return each of `images` minus its mean."""
    return images - images.mean(axis=(1, 2), keepdims=True)
