"""The edits and exercise answers that the tests try on lesson 8."""

import numpy as np
from PIL import Image

from facesr_lite.data import as_picture
from facesr_lite.geometry import Similarity

LUMINANCE = [0.299, 0.587, 0.114]


def replace_with_pillow(colour, luminance):
    _, *chroma = as_picture(colour).convert("YCbCr").split()
    return np.asarray(Image.merge("YCbCr", [as_picture(luminance), *chroma]).convert("RGB")) / 255


EDITS = [{"factor=4": "factor=3", "QUALITY = 60": "QUALITY = 35", "NOISE = 0.04": "NOISE = 0"}]
ANSWERS = {
    "resized_points": [
        (lambda p, old, new: p * np.divide(new, old), "half a pixel in"),
        (lambda p, old, new: (p + 0.5) * np.divide(new, old), "off again"),
        (lambda p, old, new: (p + 0.5) * np.divide(old, new) - 0.5, "wrong way"),
        (lambda p, old, new: ((p + 0.5) / old * new - 0.5).tolist(), "correct"),
        (lambda p, old, new: ((2 * p + 1) * new - old) / old / 2, "correct"),
    ],
    "with_luminance": [
        (lambda rgb, y: rgb + (y - rgb.mean(axis=2))[..., None], "weighted mean"),
        (lambda rgb, y: rgb * (y / (rgb @ LUMINANCE))[..., None], "Scaling"),
        (lambda rgb, y: np.dstack([y] * 3), "gone"),
        (replace_with_pillow, "correct"),
        (lambda rgb, y: (rgb.T + (y - rgb @ LUMINANCE).T).T.clip(0, 1), "correct"),
    ],
    "fit_similarity": [
        (lambda a, b: Similarity.fit(a, b).matrix * [[1, -1, 1], [-1, 1, 1], [1] * 3], "signs"),
        (lambda a, b: Similarity.fit(b, a).matrix, "Swap"),
        (lambda a, b: np.linalg.lstsq(np.c_[a, np.ones(4)], b)[0].T, "shears"),
        (lambda a, b: Similarity.fit(a, b).matrix, "correct"),
        (lambda a, b: Similarity.fit(a, b).matrix[:2].tolist(), "correct"),
    ],
}
