"""The edits and exercise answers that the tests try on lesson 10."""

import numpy as np
from scipy.special import logsumexp, softmax

EDITS = [
    {
        "sigma=0.02": "sigma=0.1",
        "inner_train.sample(128)": "inner_train.sample(10)",
        "len(inner_truth) // 8": "len(inner_truth) // 4",
        "for _ in range(9)": "for _ in range(2)",
        "(1, 2, 3, 4, 8, 16)": "(1, 5)",
        "SAVE_AS = None": 'SAVE_AS = "invented.png"',
        "probe_camera = fsr.Camera(factor=8)": "probe_camera = fsr.Camera(factor=6)",
    }
]


def compute_distances(low, gallery, camera):
    return np.linalg.norm(camera.reduce(gallery) - low, axis=(1, 2))


def match_enlarged(low, gallery, camera):
    return np.linalg.norm(gallery - camera.enlarge(low), axis=(1, 2)).argmin()


def make_sampler(move):
    def sample(denoise, z, steps):
        for t in np.linspace(0, 1, steps, endpoint=False):
            z = move(z, denoise(z, t), t, steps)
        return z

    return sample


def combine_precisions(z, t, mean, variance):
    precision = 1 / variance + (t / (1 - t)) ** 2
    return (mean / variance + t * z / (1 - t) ** 2) / precision


def compute_gain(t, variance):
    return t * variance / (t**2 * variance + (1 - t) ** 2)


ANSWERS = {
    "softmax_mix": [
        (lambda h, costs: np.exp(-costs) @ h / np.exp(-costs).sum(), "minimum cost"),
        (lambda h, costs: softmax(costs) @ h, "sign"),
        (lambda h, costs: np.exp(-costs) @ h, "sum to one"),
        (lambda h, costs: h[costs.argmin()], "most probable"),
        (lambda h, costs: np.exp(-costs - logsumexp(-costs)) @ h, "correct"),
        (lambda h, costs: np.average(h, 0, np.exp(costs.mean() - costs)).tolist(), "correct"),
    ],
    "best_suspect": [
        (match_enlarged, "high resolution"),
        (lambda *args: compute_distances(*args).argmax(), "worst"),
        (lambda *args: compute_distances(*args).min() ** 2, "not its distance"),
        (lambda *args: np.argsort(compute_distances(*args))[:1], "correct"),
        (lambda *args: int(np.exp(-(compute_distances(*args) ** 2)).argmax()), "correct"),
    ],
    "euler_sample": [
        (make_sampler(lambda z, h, t, n: z + (h - z) / n), "time that is left"),
        (make_sampler(lambda z, h, t, n: h), "part of the way"),
        (make_sampler(lambda z, h, t, n: z + (h - z) / (1 - t)), "length of a step"),
        (make_sampler(lambda z, h, t, n: z + (h - z) / round(n - t * n)), "correct"),
        (make_sampler(lambda z, h, t, n: h + (z - h) * (1 - t - 1 / n) / (1 - t)), "correct"),
    ],
    "gaussian_denoiser": [
        (lambda z, t, mean, v: mean + compute_gain(t, v) * (z - mean), "t * mean"),
        (lambda z, t, mean, v: compute_gain(t, v) * (z - t * mean), "prior's mean"),
        (lambda z, t, mean, v: mean + t * compute_gain(t, v) * (z - t * mean), "covariance"),
        (combine_precisions, "correct"),
        (lambda z, t, mean, v: np.array([mean + compute_gain(t, v) * (z - t * mean)]), "correct"),
    ],
}
