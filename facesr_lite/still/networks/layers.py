"""The layers of a convolutional network, each as a forward and a backward function.

Activations are ``(N, H, W, channels)``. A backward function takes ``dy``, the gradient of the loss
with respect to the layer's output, and returns the gradients with respect to its inputs.

References
----------
Shi et al. (2016). Real-time single image and video super-resolution using an efficient sub-pixel
convolutional neural network.
Hu, Shen and Sun (2018). Squeeze-and-excitation networks.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Array


def patch_rows(x: Array) -> Array:
    """Arrange the 3 x 3 neighbourhood of each pixel as one row, with zeros outside the image.

    Parameters
    ----------
    x : (N, H, W, C) ndarray
        The input of the layer.

    Returns
    -------
    (N * H * W, 9 * C) ndarray
        The rows.
    """
    count, height, width, channels = x.shape
    padded = np.zeros((count, height + 2, width + 2, channels), x.dtype)
    padded[:, 1:-1, 1:-1] = x
    windows = sliding_window_view(padded, (3, 3), axis=(1, 2))
    return windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, 9 * channels)


def convolve(x: Array, kernel: Array, bias: Array) -> Array:
    """Apply the same linear map to every 3 x 3 patch.

    Parameters
    ----------
    x : (N, H, W, C) ndarray
        The input of the layer.
    kernel : (3, 3, C, D) ndarray
        The weights from C input channels to D output channels.
    bias : (D,) ndarray
        The constant of each output channel.

    Returns
    -------
    (N, H, W, D) ndarray
        The output.
    """
    y = patch_rows(x) @ kernel.reshape(-1, len(bias))
    y += bias
    return y.reshape(*x.shape[:3], -1)


def convolve_backward(dy: Array, x: Array, kernel: Array) -> tuple[Array, Array, Array]:
    """Backpropagate through `convolve`.

    The adjoint of a convolution is a convolution with the kernel flipped and transposed.

    Parameters
    ----------
    dy : (N, H, W, D) ndarray
        The gradient of the loss with respect to the output.
    x : (N, H, W, C) ndarray
        The input of the layer.
    kernel : (3, 3, C, D) ndarray
        The weights from C input channels to D output channels.

    Returns
    -------
    dx : (N, H, W, C) ndarray
        The gradient with respect to the input.
    d_kernel : (3, 3, C, D) ndarray
        The gradient with respect to the kernel.
    d_bias : (D,) ndarray
        The gradient with respect to the bias.
    """
    inputs, outputs = kernel.shape[2:]
    rows = patch_rows(dy)
    dx = rows @ kernel[::-1, ::-1].swapaxes(2, 3).reshape(-1, inputs)
    flipped = (rows.T @ x.reshape(-1, inputs)).reshape(3, 3, outputs, inputs)
    return dx.reshape(x.shape), flipped[::-1, ::-1].swapaxes(2, 3), dy.sum(axis=(0, 1, 2))


def relu(x: Array) -> Array:
    """Apply the rectified linear unit, which sets negative values to 0.

    Parameters
    ----------
    x : ndarray
        The input of the layer.

    Returns
    -------
    ndarray
        The output.
    """
    return np.maximum(x, 0)


def relu_backward(dy: Array, x: Array) -> Array:
    """Backpropagate through `relu`.

    Parameters
    ----------
    dy : ndarray
        The gradient of the loss with respect to the output.
    x : ndarray
        The input of the layer.

    Returns
    -------
    ndarray
        The gradient with respect to the input, which is 0 where the unit was inactive.
    """
    return dy * (x > 0)


def apply_gate(x: Array, matrix: Array) -> Array:
    """Squeeze and excite: scale each channel of `x` by 0 to 2, from the means of all channels."""
    return x * (1 + np.tanh(x.mean(axis=(1, 2)) @ matrix))[:, None, None]


def backpropagate_gate(dy: Array, x: Array, matrix: Array) -> tuple[Array, Array]:
    """Return the gradients with respect to `x` and `matrix`."""
    means = x.mean(axis=(1, 2))
    activation = np.tanh(means @ matrix)
    d_score = np.einsum("nhwc,nhwc->nc", dy, x) * (1 - activation**2)
    dx = dy * (1 + activation)[:, None, None]
    dx += (d_score @ matrix.T / x[0, ..., 0].size)[:, None, None]
    return dx, means.T @ d_score


def pixel_unshuffle(images: Array, side: int) -> Array:
    """Rearrange each square of pixels as the channels of one pixel of a coarser grid.

    Parameters
    ----------
    images : (N, H, W) ndarray
        A stack, whose sides are multiples of `side`.
    side : int
        The side of a square.

    Returns
    -------
    (N, H / side, W / side, side**2) ndarray
        The same values.
    """
    count, height, width = images.shape
    squares = images.reshape(count, height // side, side, width // side, side).swapaxes(2, 3)
    return squares.reshape(count, height // side, width // side, side**2)


def pixel_shuffle(x: Array, side: int) -> Array:
    """Invert `pixel_unshuffle`. This is also its backward function.

    Parameters
    ----------
    x : (N, h, w, side**2) ndarray
        Activations on the coarse grid.
    side : int
        The side of a square.

    Returns
    -------
    (N, h * side, w * side) ndarray
        The same values, as a stack of images.
    """
    count, height, width, _ = x.shape
    squares = x.reshape(count, height, width, side, side).swapaxes(2, 3)
    return squares.reshape(count, height * side, width * side)


def log_squared_error(y: Array, target: Array, floor: float) -> tuple[float, Array]:
    """Compute the mean over images of ``log(mean squared error + floor)``.

    Without the floor, a lower loss is exactly a higher mean PSNR.

    Parameters
    ----------
    y, target : (N, H, W, C) ndarray
        The network's output, and the correct output.
    floor : float
        A constant that keeps flat images from dominating the gradient.

    Returns
    -------
    loss : float
        The loss.
    dy : (N, H, W, C) ndarray
        Its gradient with respect to `y`.
    """
    error = y - target
    squared = np.mean(error**2, axis=(1, 2, 3), keepdims=True) + floor
    return float(np.log(squared).mean()), error * (2 / error.size / squared)
