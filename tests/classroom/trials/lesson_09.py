"""The edits and exercise answers that the tests try on lesson 9."""

import numpy as np

EDITS = [
    {
        "[[1.0, 2, 1], [0, 0, 0], [-1, -2, -1]]": "[[0, 0, 0], [0, 0, 0], [0, 0, 0]]",
        "shift(dy, -i, -j)": "shift(dy, i, j)",
        "range(400)": "range(20)",
        "0.2 * gradients": "0.001 * gradients",
        "width=32, blocks=3, steps=500": "width=4, blocks=0, steps=3",
        "noise=8 / 255, jpeg=75": 'blur="box"',
        "for seed in range(6)": "for seed in range(1)",
    }
]


def compute_central(f, x, step):
    return [(f(x + move) - f(x - move)) / (2 * step) for move in step * np.eye(len(x))]


def compute_by_mutation(f, x, step):
    gradient = np.zeros_like(x)
    for i, value in enumerate(x.copy()):
        for sign in (1, -1):
            x[i] = value + sign * step
            gradient[i] += sign * f(x) / (2 * step)
        x[i] = value
    return gradient


def apply_jacobians(dy, x, W1, W2):
    maps = [np.eye(len(W1)) + W1[:, on] @ W2[on] for on in x @ W1 > 0]
    return [jacobian @ row for jacobian, row in zip(maps, dy, strict=True)]


def insert_zeros(dy, stride):
    return np.kron(dy, np.eye(stride)[0])[: 1 - stride]


def accumulate_patches(dy, kernel, stride, keep):
    dx = np.zeros(stride * (len(dy) - 1) + len(kernel))
    for i, gradient in enumerate(dy):
        patch = slice(stride * i, stride * i + len(kernel))
        dx[patch] = keep * dx[patch] + gradient * kernel
    return dx


ANSWERS = {
    "camera_backward": [
        (lambda d, a, b: np.linalg.pinv(a) @ d @ np.linalg.pinv(b).T, "inverts"),
        (lambda d, a, b: a.T @ d, "both sides"),
        (lambda d, a, b: b.T @ d.T @ a, "transposed image"),
        (lambda d, a, b: np.einsum("ij,ik,jl->kl", d, a, b), "correct"),
        (lambda d, a, b: (np.kron(a, b).T @ d.ravel()).reshape(a.shape[1], -1), "correct"),
    ],
    "numerical_gradient": [
        (lambda f, x, e: [(f(x + move) - f(x)) / e for move in e * np.eye(len(x))], "one-sided"),
        (lambda f, x, e: 2 * np.array(compute_central(f, x, e)), "two steps apart"),
        (lambda f, x, e: (f(x + e) - f(x - e)) / (2 * e), "one entry at a time"),
        (compute_central, "correct"),
        (compute_by_mutation, "correct"),
    ],
    "block_backward": [
        (lambda dy, x, A, B: (dy @ B.T * (x @ A > 0)) @ A.T, "skip connection is missing"),
        (lambda dy, x, A, B: dy + dy @ B.T @ A.T, "ReLU is missing"),
        (lambda dy, x, A, B: dy + np.maximum(dy @ B.T, 0) @ A.T, "gradient's sign"),
        (lambda dy, x, A, B: dy + (dy @ B * (x @ A > 0)) @ A, "Transpose"),
        (lambda dy, x, A, B: dy + np.where(x @ A > 0, dy @ B.T, 0) @ A.T, "correct"),
        (apply_jacobians, "correct"),
    ],
    "strided_backward": [
        (lambda dy, k, s: accumulate_patches(dy, k[::-1], s, keep=1), "One flip too many"),
        (lambda dy, k, s: accumulate_patches(dy, k, s, keep=0), "overlap"),
        (lambda dy, k, s: np.convolve(dy, k), "stride is missing"),
        (lambda dy, k, s: np.convolve(insert_zeros(dy, s), k), "correct"),
        (lambda dy, k, s: np.correlate(insert_zeros(dy, s), k[::-1], "full"), "correct"),
    ],
}
