"""The edits and exercise answers that the tests try on the primer on the camera model."""

import numpy as np
from skimage.metrics import peak_signal_noise_ratio

EDITS = [{"fold=4": "fold=1", "factor = 4": "factor = 3", 'blur="box"': 'blur="gaussian"'}]


def to_db(squared_error):
    return -10 * np.log10(squared_error)


def make_stripes(image):
    return (-1) ** np.arange(image.shape[1])


ANSWERS = {
    "my_psnr": [
        (lambda a, b: to_db(np.mean((a - b) ** 2)), "Clip the estimate to"),
        (lambda a, b: to_db(np.mean(abs(a.clip(0, 1) - b))), "absolute values"),
        (lambda a, b: to_db(np.mean(a.clip(0, 1) - b) ** 2), "before you take the mean"),
        (lambda a, b: to_db(np.mean((a.clip(0, 1) - b) ** 2) / b.max() ** 2), "The peak is 1"),
        (lambda a, b: np.array([to_db(np.mean((a.clip(0, 1) - b) ** 2))]), "correct"),
        (lambda a, b: peak_signal_noise_ratio(b, a.clip(0, 1), data_range=1), "correct"),
    ],
    "invisible_change": [
        (lambda image: image, "hardly changed"),
        (lambda image: image + 0.1, "average to zero"),
        (lambda image: (image + 0.3 * make_stripes(image)).clip(0, 1), "Clipping"),
        (lambda image: image[::-1], "from one 4 x 4 block to another"),
        (lambda image: image[:, ::-1], "from one 4 x 4 block to another"),
        (lambda image: 0 * image + 0.1 * make_stripes(image), "only the change"),
        (lambda image: image[np.arange(len(image)) ^ 1], "correct"),
        (lambda image: (image + 0.05 * make_stripes(image)).tolist(), "correct"),
    ],
}
