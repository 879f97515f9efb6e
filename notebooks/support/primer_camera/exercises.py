"""The exercise checkers of the primer on the camera model."""

import numpy as np

from facesr_lite.arrays import Array
from facesr_lite.classroom import IncorrectAnswerError, register_checker

from ..checking import Answer, expect_close


@register_checker
def check_my_psnr(answer: Answer) -> None:
    """Check `answer` against the PSNR of estimates that need clipping."""
    small = np.array([[0.1, 0.3], [1.3, 0.4]]), np.array([[0, 0.5], [0.9, 0.2]])
    rng = np.random.default_rng(0)
    for estimate, truth in (small, (rng.uniform(-0.2, 1.2, (3, 5)), rng.random((3, 5)))):
        error = estimate.clip(0, 1) - truth
        clipped_error = (estimate - truth).clip(0, 1)
        mse = float(np.mean(error**2))
        psnr = _to_db(mse)
        mistakes = {
            "Clip the estimate to [0, 1] first.": _to_db(np.mean((estimate - truth) ** 2)),
            "Clip the estimate, not the error.": _to_db(np.mean(clipped_error**2)),
            "Take the mean of the squared errors, not their sum.": _to_db(mse * error.size),
            "Divide by the number of pixels, not of rows.": _to_db(mse * error.shape[1]),
            "Square each error: absolute values are not enough.": _to_db(np.abs(error).mean()),
            "Square each error before you take the mean.": _to_db(error.mean() ** 2),
            "The peak is 1, not this image's maximum.": _to_db(mse / truth.max() ** 2),
            "That is the mean squared error. Turn it into decibels.": mse,
            "Decibels use log10, not the natural logarithm.": -10 * np.log(mse),
            "The factor of 10 is missing.": psnr / 10,
            "The sign is wrong: a smaller error must score higher.": -psnr,
            "White is 1 here, not 255.": _to_db(mse / 255**2),
            "Use 10 with the squared error, or 20 with its root.": 2 * psnr,
            "With the root of the mean square, the factor is 20.": psnr / 2,
        }
        hint = "Clip, subtract, square, average, and take -10 log10 of that."
        expect_close(answer(estimate, truth), psnr, mistakes, tolerance=1e-3, hint=hint)


def _to_db(squared_error: float | np.floating) -> float:
    """Return the PSNR in dB of a mean `squared_error`."""
    return float(-10 * np.log10(squared_error))


@register_checker
def check_invisible_change(answer: Answer) -> str:
    """Check that `answer` changes an image, but not its 4 x 4 block averages."""
    for shape in ((4, 8), (12, 8)):
        # No input pixel is 0 or 1, so those values in a result are evidence of clipping.
        image = np.random.default_rng(0).uniform(0.01, 0.99, shape).round(2)
        changed = np.asarray(answer(image), dtype=float)
        if changed.shape != shape:
            raise IncorrectAnswerError("Keep the image's shape.", f"an array of shape {shape}")
        rms = np.sqrt(np.mean((changed - image) ** 2))
        if rms < 0.05 - 1e-9:
            message = f"The image has hardly changed: by {rms:.3f}, root mean square."
            raise IncorrectAnswerError(message, "a change of 0.05 or more")
        before, after = _average_blocks(image), _average_blocks(changed)
        if not np.allclose(after, before, rtol=0, atol=1e-4):
            raise IncorrectAnswerError(
                f"{_describe_visible_change(image, changed)} "
                f"The block averages became {after.round(3)}.",
                f"an image with the block averages {before.round(3)}",
            )
    return "No method can tell these two apart from the LR image alone."


def _average_blocks(image: Array) -> Array:
    """Return the mean of each 4 x 4 block of `image`, in row-major order."""
    return image.reshape(len(image) // 4, 4, -1, 4).mean(axis=(1, 3)).ravel()


def _describe_visible_change(image: Array, changed: Array) -> str:
    """Return the probable reason why `changed` and `image` have different block averages."""
    if np.allclose(_average_blocks(changed), 0, atol=1e-4):
        return "That is only the change. Add it to the image."
    if np.allclose(np.sort(changed, axis=None), np.sort(image, axis=None)):
        return "Pixels have moved from one 4 x 4 block to another. Keep each in its own block."
    if changed.min() == 0 and changed.max() == 1:
        return "Clipping to [0, 1] changes the averages, so do not clip."
    return "The change must average to zero in every 4 x 4 block."
