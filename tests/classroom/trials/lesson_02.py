"""The edits and exercise answers that the tests try on lesson 2."""

import numpy as np

EDITS = [{"camera = fsr.Camera(factor=4)": "camera = fsr.Camera(factor=6)", "min(10, ": "min(3, "}]


def back_project(low, camera, rounds, sign=1):
    if rounds == 0:
        return camera.enlarge(low)
    estimate = back_project(low, camera, rounds - 1, sign)
    return estimate + sign * camera.enlarge(low - camera.reduce(estimate))


def correct_lr_image(low, camera, rounds):
    boosted = low.copy()
    for _ in range(rounds):
        boosted += low - camera.reduce(camera.enlarge(boosted))
    return camera.enlarge(boosted)


def make_detector(change, differ=lambda a, b: not np.allclose(a, b)):
    def has_leak(build, images, people, tested):
        changed = images.copy()
        changed[people == tested] = change(images[people == tested])
        return differ(build(images), build(changed))

    return has_leak


def detect_without_copy(build, images, people, tested):
    changed = images
    changed[people == tested] = 0
    return not np.allclose(build(images), build(changed))


def make_noise(images):
    return np.random.default_rng(1).random(images.shape)


ANSWERS = {
    "back_project": [
        (lambda low, camera, n: camera.enlarge(low), "plain interpolation"),
        (lambda low, camera, n: back_project(low, camera, n).clip(0, 1), "Do not clip"),
        (lambda low, camera, n: back_project(low, camera, n - 1), "too few"),
        (lambda low, camera, n: back_project(low, camera, n, -1), "sign"),
        (back_project, "correct"),
        (correct_lr_image, "correct"),
    ],
    "allowed_teachers": [
        (lambda p, t: (p[:, None] != p) & (p != t)[:, None], "A leak"),
        (lambda p, t: (p[:, None] != p) & (p != t), "own rows"),
        (lambda p, t: np.outer(p != t, p != t), "their own images"),
        (lambda p, t: [[len({a, b, t}) == 3 for a in p] for b in p], "correct"),
        (lambda p, t: 1.0 * np.not_equal.outer(p, p) * np.outer(p != t, p != t), "correct"),
    ],
    "has_leak": [
        (lambda build, images, people, tested: True, "leak-free"),
        (detect_without_copy, "in a copy"),
        (make_detector(lambda x: 1 - x), "power spectra"),
        (make_detector(lambda x: x**2), "ranks the pixels"),
        (make_detector(lambda x: np.stack([make_noise(x[0]), x[1]])), "second image"),
        (make_detector(make_noise, lambda a, b: np.any(a != b)), "correct"),
        (
            make_detector(
                lambda x: x + make_noise(x), lambda a, b: np.array([abs(a - b).max() > 0])
            ),
            "correct",
        ),
    ],
}
