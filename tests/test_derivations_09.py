"""The formulas of lesson 9 on random numbers, its live training, and its PyTorch example."""

import re
from itertools import islice, product

import numpy as np
import pytest

import facesr_lite as fsr
from facesr_lite.still import Network
from facesr_lite.still.networks import convolve, convolve_backward, forward, initial_weights
from notebooks.support.lesson_09 import recorded_runs, training_monitor
from notebooks.support.lesson_09.figures import make_regions_explorer
from tools.lessons import ROOT, read_lesson

OFFSETS = list(product((-1, 0, 1), repeat=2))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def to_matrix(linear, shape):
    return np.array([linear(unit.reshape(shape)).ravel() for unit in np.eye(np.prod(shape))]).T


def test_the_adjoint_along_a_row_has_the_flipped_kernel():
    a, b, c = 2.0, 3.0, 5.0
    K = np.zeros((3, 3, 1, 1))
    K[1, :, 0, 0] = a, b, c
    shape = (1, 1, 5, 1)
    A = to_matrix(lambda x: convolve(x, K, np.zeros(1)), shape)
    adjoint = to_matrix(lambda dy: convolve_backward(dy, dy, K)[0], shape)
    assert A[2].tolist() == [0, a, b, c, 0]
    assert adjoint[2].tolist() == [0, c, b, a, 0]
    assert np.array_equal(adjoint, A.T)


def test_the_three_sums_are_the_three_adjoints(rng):
    x, dy = rng.normal(size=(1, 4, 5, 2)), rng.normal(size=(1, 4, 5, 3))
    K = rng.normal(size=(3, 3, 2, 3))
    dx, dK = np.zeros_like(x), np.zeros_like(K)
    for p, s in product(np.ndindex(4, 5), OFFSETS):
        q, tap = (p[0] + s[0], p[1] + s[1]), (1 + s[0], 1 + s[1])
        if 0 <= q[0] < 4 and 0 <= q[1] < 5:
            dx[0][q] += dy[0][p] @ K[tap].T
            dK[tap] += np.outer(x[0][q], dy[0][p])
    layers = [
        (lambda x: convolve(x, K, np.zeros(3)), dx),
        (lambda K: convolve(x, K, np.zeros(3)), dK),
        (lambda b: convolve(x, 0 * K, b), dy.sum(axis=(0, 1, 2))),
    ]
    for linear, gradient in layers:
        assert np.allclose(to_matrix(linear, gradient.shape).T @ dy.ravel(), gradient.ravel())


@pytest.mark.parametrize("blocks", [0, 1, 2])
def test_a_block_reaches_two_pixels_further_and_only_blocks_are_nonlinear(blocks, rng):
    weights = initial_weights(1, 8, blocks, 1)
    weights["last.kernel"] += 1
    x = rng.normal(size=(1, 15, 15, 1))
    moved = x.copy()
    moved[0, 7, 7] += 1
    y = forward(weights, x)[0]
    changed = np.flatnonzero(abs(forward(weights, moved)[0] - y).max(axis=(0, 1, 3)) > 1e-9)
    assert changed.max() - 7 == 2 + 2 * blocks
    assert np.allclose(forward(weights, -x)[0], -y) == (blocks == 0)


def test_the_counts_in_the_text():
    def count_weights(weights):
        return sum(array.size for array in weights.values())

    clusters, units = make_regions_explorer().draw(16).rows[0]
    assert clusters.title.endswith("\n16 linear maps")
    assert 85 <= int(units.title.split()[-3]) <= 115
    assert round(count_weights(initial_weights(16, 32, 1, 16)), -3) == 28_000
    weights = recorded_runs.load_sizes()["weights"].groupby(["width", "blocks"]).last()
    assert round(weights[32, 1] / weights[8, 3]) == 5
    assert 130_000 < 2 * weights[32, 3] < 140_000
    assert round(43e6 / weights[32, 3], -1) == 650


def train_small_network(faces, **options):
    model = Network(**{"width": 4, "blocks": 1, "steps": 4} | options)
    return training_monitor.train_with_display(model, faces, fsr.Camera(4), watch=faces.images[-1])


def test_monitored_training_equals_fit_and_is_cached_by_its_inputs(orl):
    run = train_small_network(orl[:3])
    fitted = Network(width=4, blocks=1, steps=4).fit(orl[:3], fsr.Camera(4))
    assert np.array_equal(run.estimates[4], fitted.upscale(run.capture(run.truth)))
    assert train_small_network(orl[:3]) is run
    assert (
        train_small_network(orl[1:3]) is not run and train_small_network(orl[:3], rng=1) is not run
    )


def test_an_interrupted_run_is_returned_but_not_cached(orl, monkeypatch):
    original = Network.remaining_steps

    def run_three_steps(self, train):
        yield from islice(original(self, train), 3)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Network, "remaining_steps", run_three_steps)
        assert train_small_network(orl[:4], steps=5).make_explorer().values == {"step": 3}
    assert train_small_network(orl[:4], steps=5).make_explorer().values == {"step": 5}


def test_the_pytorch_example_beats_bicubic_in_a_sweep():
    pytest.importorskip("torch")
    cells = read_lesson(ROOT / "notebooks" / "09_a_small_network.ipynb").cells
    (code,) = re.findall(r"```python\n(import torch.*?)```", "".join(c.source for c in cells), re.S)
    variables = {"__name__": "__main__"}
    exec(code, variables)
    scores = variables["table"].groupby("method")["psnr"].mean()
    assert scores["SubPixel"] > scores["bicubic"] + 0.3
