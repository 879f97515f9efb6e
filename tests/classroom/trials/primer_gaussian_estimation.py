"""The edits and exercise answers that the tests try on the primer on Gaussian estimation."""

import numpy as np

EDITS = [
    {
        "measurement=150, R=100": "measurement=60, R=900",
        "[[400, 200], [200, 400]]": "[[400, -300], [-300, 900]]",
        "reading = 150": "reading = 70",
        "noise=25 / 255": "noise=0",
        "components=20": "components=5",
    }
]


def update_in_sequence(values, variances):
    mean, variance = values[0], variances[0]
    for value, noise_variance in zip(values[1:], variances[1:], strict=True):
        gain = variance / (variance + noise_variance)
        mean, variance = mean + gain * (value - mean), (1 - gain) * variance
    return mean


ANSWERS = {
    "combine_measurements": [
        (lambda y, r: y.mean(), "plain mean"),
        (lambda y, r: y @ r / r.sum(), "smaller weight"),
        (lambda y, r: y @ (1 / r), "sum of the weights"),
        (lambda y, r: y @ r**-0.5 / np.sum(r**-0.5), "square roots"),
        (update_in_sequence, "correct"),
        (lambda y, r: np.polyfit(0 * y, y, 0, w=r**-0.5), "correct"),
    ],
    "settled_variance": [
        (lambda q, r: (np.sqrt(q * q + 4 * q * r) + q) / 2, "before"),
        (lambda q, r: (-np.sqrt(q * q + 4 * q * r) - q) / 2, "negative root"),
        (lambda q, r: np.sqrt(q * r), "very small Q"),
        (lambda q, r: q * r / (q + r), "one update"),
        (lambda q, r: np.roots([1, q, -q * r]).max(keepdims=True), "correct"),
        (lambda q, r: 2 * r / (1 + (1 + 4 * r / q) ** 0.5), "correct"),
    ],
}
