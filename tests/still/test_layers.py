"""Each backward function against finite differences, and each forward one against an oracle."""

import numpy as np
import pytest
from scipy.signal import correlate

from facesr_lite.still.networks import layers, resnet
from facesr_lite.still.networks.training import compute_gradients, orthogonalise


@pytest.fixture
def normal():
    return lambda *shape, rng=np.random.default_rng(0): rng.standard_normal(shape)  # noqa: B008


def compute_numerical_gradient(loss, array):
    gradient = np.zeros_like(array)
    for index in np.ndindex(array.shape):
        kept = array[index]
        array[index] = kept + 1e-6
        above = loss()
        array[index] = kept - 1e-6
        gradient[index] = (above - loss()) / 2e-6
        array[index] = kept
    return gradient


def assert_gradients(output, dy, arrays, gradients):
    for array, gradient in zip(arrays, gradients, strict=True):
        expected = compute_numerical_gradient(lambda: np.vdot(output(), dy), array)
        assert abs(expected).max() > 1e-3
        np.testing.assert_allclose(gradient, expected, atol=1e-6)


def test_a_convolution_is_scipys_correlation(normal):
    x, kernel, bias = normal(2, 5, 4, 3), normal(3, 3, 3, 2), normal(2)
    padded = np.pad(x[1], [(1, 1), (1, 1), (0, 0)])
    expected = correlate(padded, kernel[..., 1], "valid")[..., 0] + bias[1]
    assert np.allclose(layers.convolve(x, kernel, bias)[1, ..., 1], expected)


@pytest.mark.parametrize("size", [(5, 4), (1, 3)])
def test_convolution(normal, size):
    x, kernel, bias, dy = normal(2, *size, 3), normal(3, 3, 3, 2), normal(2), normal(2, *size, 2)
    gradients = layers.convolve_backward(dy, x, kernel)
    assert_gradients(lambda: layers.convolve(x, kernel, bias), dy, [x, kernel, bias], gradients)


def test_relu(normal):
    x, dy = normal(2, 3, 4, 2), normal(2, 3, 4, 2)
    assert_gradients(lambda: layers.relu(x), dy, [x], [layers.relu_backward(dy, x)])


def test_gate(normal):
    x, matrix, dy = normal(2, 3, 4, 3), normal(3, 3), normal(2, 3, 4, 3)
    gradients = layers.backpropagate_gate(dy, x, matrix)
    assert_gradients(lambda: layers.apply_gate(x, matrix), dy, [x, matrix], gradients)


def test_pixel_shuffle(normal):
    x, dy = normal(2, 2, 3, 4), normal(2, 4, 6)
    assert_gradients(lambda: layers.pixel_shuffle(x, 2), dy, [x], [layers.pixel_unshuffle(dy, 2)])
    assert np.array_equal(layers.pixel_unshuffle(dy, 2)[1, 1, 2], dy[1, 2:, 4:].ravel())


def test_loss(normal):
    y, target = normal(2, 3, 4, 2), normal(2, 3, 4, 2)
    _, dy = layers.log_squared_error(y, target, 0.05)
    assert_gradients(lambda: layers.log_squared_error(y, target, 0.05)[0], 1.0, [y], [dy])


@pytest.mark.parametrize(("blocks", "extras"), [(0, False), (2, False), (2, True)])
def test_the_whole_network(normal, blocks, extras):
    first = resnet.initial_weights(2, 3, blocks, 2, gated=extras, gain=extras)
    weights = {name: 0.3 * normal(*weight.shape) for name, weight in first.items()}
    x, dy = normal(2, 4, 3, 2), normal(2, 4, 3, 2)
    assert not resnet.forward(first, x)[0].any()
    gradients = resnet.backward(weights, resnet.forward(weights, x)[1], dy)
    ordered = [gradients[name] for name in weights]
    assert_gradients(lambda: resnet.forward(weights, x)[0], dy, weights.values(), ordered)


def test_orthogonalising_keeps_the_singular_vectors(normal):
    kernel = normal(3, 3, 4, 4)
    u, _, vh = np.linalg.svd(kernel.reshape(-1, 4), full_matrices=False)
    assert np.allclose(orthogonalise(kernel).reshape(-1, 4), u @ vh, atol=1e-3)


@pytest.mark.slow
def test_the_gradients_are_pytorchs(normal):
    from evaluation.benchmarks.torch_baseline import as_parameters, as_tensor, compute_loss

    first = resnet.initial_weights(2, 5, 2, 3)
    weights = {name: 0.3 * normal(*weight.shape) for name, weight in first.items()}
    x, targets = normal(2, 6, 4, 2), normal(2, 6, 4, 3)
    actual_loss, gradients = compute_gradients(weights, lambda _: (x, targets), None)
    parameters = as_parameters(weights)
    reference_loss = compute_loss(parameters, as_tensor(x), as_tensor(targets))
    reference_loss.backward()
    assert reference_loss.item() == pytest.approx(actual_loss)
    for name, expected in as_parameters(gradients).items():
        assert np.allclose(parameters[name].grad, expected.detach())
