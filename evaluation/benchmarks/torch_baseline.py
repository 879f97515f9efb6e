"""The package's residual network in PyTorch: a baseline for speed, and an oracle for gradients."""

import torch
from torch.nn.functional import conv2d

from facesr_lite.arrays import Array
from facesr_lite.still.networks.resnet import Weights, count_blocks
from facesr_lite.still.networks.training import LOSS_FLOOR


def as_tensor(array: Array) -> torch.Tensor:
    """Return the NHWC `array` as an NCHW tensor that stays channels-last in memory, for speed."""
    return torch.from_numpy(array).permute(0, 3, 1, 2)


def as_parameters(weights: Weights) -> dict[str, torch.Tensor]:
    """Return `weights` as trainable tensors, with kernels of shape ``(outputs, inputs, 3, 3)``."""
    parameters = {name: torch.tensor(weight.copy()) for name, weight in weights.items()}
    for name, tensor in parameters.items():
        if tensor.ndim == 4:
            tensor = tensor.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
        parameters[name] = tensor.requires_grad_()
    return parameters


def compute_loss(parameters: dict, inputs: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return the loss on `inputs` and `targets` of the network without gates."""

    def apply_layer(name: str, x: torch.Tensor) -> torch.Tensor:
        return conv2d(x, parameters[f"{name}.kernel"], parameters[f"{name}.bias"], padding=1)

    h = apply_layer("first", inputs)
    for block in range(count_blocks(parameters)):
        h = h + apply_layer(f"{block}b", apply_layer(f"{block}a", h).relu())
    return ((apply_layer("last", h) - targets).square().mean((1, 2, 3)) + LOSS_FLOOR).log().mean()
