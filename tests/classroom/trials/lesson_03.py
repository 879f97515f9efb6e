"""The edits and exercise answers that the tests try on lesson 3."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import correlate2d

EDITS = [
    {
        "fsr.Camera(factor=4)": "fsr.Camera(factor=6)",
        "size = 3": "size = 4",
        "overlap=1": "overlap=0",
        "radius = 4": "radius = 0",
        "locality = 0.05": "locality = 1",
    }
]


def compute_even_starts(length, size, overlap):
    return np.linspace(0, length - size, 1 + int(np.ceil((length - size) / (size - overlap))))


def compute_differences(image, patch):
    return sliding_window_view(image, patch.shape) - patch


def compute_ssd(image, patch):
    return np.einsum("rcij,rcij->rc", *[compute_differences(image, patch)] * 2)


def compute_ssd_by_correlation(image, patch):
    squares = correlate2d(image**2, patch**0, "valid")
    return squares - 2 * correlate2d(image, patch, "valid") + np.sum(patch**2)


def sum_patches(patches, corners, shape, window):
    margins = np.stack([corners, np.subtract(shape, corners) - patches.shape[1:]], axis=2)
    return sum(map(np.pad, patches * window, margins, strict=True))


def blend_patches(patches, corners, shape, window):
    return sum_patches(patches, corners, shape, window) / sum_patches(
        patches**0, corners, shape, window
    )


ANSWERS = {
    "patch_starts": [
        (lambda n, size, overlap: range(0, n - size + 1, size - overlap), "no patch"),
        (lambda n, size, overlap: range(0, n, size - overlap), "extends outside"),
        (lambda n, size, overlap: range(n - size + 1), "fewer"),
        (lambda n, size, overlap: [*range(0, n - size + 1, size - overlap), n - size], "twice"),
        (compute_even_starts, "integers"),
        (lambda n, size, overlap: compute_even_starts(n, size, overlap).round(), "correct"),
        (lambda n, size, overlap: {0, *range(n - size, 0, overlap - size)}, "correct"),
    ],
    "ssd_map": [
        (lambda image, patch: compute_ssd(image, patch).T, "swapped"),
        (lambda image, patch: abs(compute_differences(image, patch)).sum((2, 3)), "absolute"),
        (lambda image, patch: compute_differences(image, patch).sum((2, 3)) ** 2, "not their sum"),
        (lambda image, patch: compute_differences(image, patch).sum((2, 3)), "before you sum"),
        (lambda image, patch: compute_ssd(image, patch).tolist(), "correct"),
        (compute_ssd_by_correlation, "correct"),
    ],
    "windowed_blend": [
        (sum_patches, "total weight"),
        (lambda p, c, s, w: blend_patches(p, c, s, 1), "not used"),
        (
            lambda p, c, s, w: sum_patches(p, c, s, w) / sum_patches(p**0, c, s, 1),
            "number of patches",
        ),
        (lambda p, c, s, w: blend_patches(p, c, s, w).clip(0, 1), "Do not clip"),
        (blend_patches, "correct"),
        (lambda p, c, s, w: blend_patches(p, c, s, w / w.sum()).astype(np.float32), "correct"),
    ],
}
