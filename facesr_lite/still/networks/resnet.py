"""A residual network: a convolution, residual blocks, and a last convolution.

A block adds ``convolve(relu(convolve(h)))`` to its input ``h``. The weights are a dictionary of
arrays, and `backward` returns their gradients under the same names.

References
----------
He, Zhang, Ren and Sun (2016). Deep residual learning for image recognition.
Lim, Son, Kim, Nah and Lee (2017). Enhanced deep residual networks for single image
super-resolution.
"""

import numpy as np

from ...arrays import Array, Seed
from .layers import apply_gate, backpropagate_gate, convolve, convolve_backward, relu, relu_backward

type Weights = dict[str, Array]


def initial_weights(
    inputs: int,
    width: int,
    blocks: int,
    outputs: int,
    *,
    gated: bool = False,
    gain: bool = False,
    rng: Seed = 0,
) -> Weights:
    """Draw random weights, but zeros in the last layer, so that the first output is zero.

    Parameters
    ----------
    inputs, width : int
        The number of channels in the input, and in each hidden layer.
    blocks : int
        The number of residual blocks.
    outputs : int
        The number of channels in the output.
    gated : bool
        Whether each block has a squeeze-and-excitation gate.
    gain : bool
        Whether a second last layer multiplies the last input channels. Scaling a signal is hard for
        ReLUs to imitate.
    rng : int or numpy.random.Generator, optional
        The source of randomness.

    Returns
    -------
    dict of ndarray
        The weights, by names such as ``"first.kernel"`` and ``"0a.bias"``.
    """
    rng = np.random.default_rng(rng)
    layers = {"first": (inputs, width, 1.0), "last": (width, outputs, 0.0)}
    if gain:
        layers["gain"] = layers["last"]
    weights: Weights = {}
    for block in range(blocks):
        layers |= {f"{block}a": (width, width, 1.0), f"{block}b": (width, width, 0.5)}
        if gated:
            weights[f"{block}.gate"] = np.zeros((width, width), np.float32)
    for name, (fan_in, fan_out, size) in layers.items():
        noise = rng.standard_normal((3, 3, fan_in, fan_out), dtype=np.float32)
        weights[f"{name}.kernel"] = noise * (size / (9 * fan_in) ** 0.5)
        weights[f"{name}.bias"] = np.zeros(fan_out, np.float32)
    return weights


def count_blocks(weights: Weights) -> int:
    """Return the number of residual blocks in `weights`."""
    return sum(name.endswith("a.kernel") for name in weights)


def forward(weights: Weights, x: Array) -> tuple[Array, dict[str, Array]]:
    """Run the network.

    Parameters
    ----------
    weights : dict of ndarray
        The weights, as `initial_weights` returns them.
    x : (N, H, W, inputs) ndarray
        The input.

    Returns
    -------
    y : (N, H, W, outputs) ndarray
        The output.
    saved : dict of ndarray
        Each layer's input, which `backward` needs.
    """
    saved = {}

    def apply_layer(name: str, x: Array) -> Array:
        saved[name] = x
        return convolve(x, weights[f"{name}.kernel"], weights[f"{name}.bias"])

    h = apply_layer("first", x)
    for block in range(count_blocks(weights)):
        u = saved[f"{block}"] = relu(apply_layer(f"{block}a", h))
        if f"{block}.gate" in weights:
            u = apply_gate(u, weights[f"{block}.gate"])
        h = h + apply_layer(f"{block}b", u)
    y = apply_layer("last", h)
    if "gain.kernel" in weights:
        y += apply_layer("gain", h) * x[..., -y.shape[-1] :]
    return y, saved


def backward(weights: Weights, saved: dict[str, Array], dy: Array) -> Weights:
    """Backpropagate through the steps of `forward`, in reverse order.

    Parameters
    ----------
    weights : dict of ndarray
        The weights, as `initial_weights` returns them.
    saved : dict of ndarray
        The second result of `forward`.
    dy : (N, H, W, outputs) ndarray
        The gradient of the loss with respect to the output.

    Returns
    -------
    dict of ndarray
        The gradient with respect to each weight, under the same names.
    """
    gradients = {}

    def backpropagate(name: str, dy: Array) -> Array:
        dx, gradients[f"{name}.kernel"], gradients[f"{name}.bias"] = convolve_backward(
            dy, saved[name], weights[f"{name}.kernel"]
        )
        return dx

    dh = backpropagate("last", dy)
    if "gain.kernel" in weights:
        dh += backpropagate("gain", dy * saved["first"][..., -dy.shape[-1] :])
    for block in reversed(range(count_blocks(weights))):
        u = saved[f"{block}"]
        du = backpropagate(f"{block}b", dh)
        if f"{block}.gate" in weights:
            du, gradients[f"{block}.gate"] = backpropagate_gate(du, u, weights[f"{block}.gate"])
        dh += backpropagate(f"{block}a", relu_backward(du, u))
    backpropagate("first", dh)
    return gradients
