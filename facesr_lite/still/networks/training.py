"""Stochastic gradient descent: Muon for the residual blocks, and Adam for the other weights.

References
----------
Kingma and Ba (2015). Adam: a method for stochastic optimization.
Jordan et al. (2024). Muon: an optimizer for hidden layers in neural networks.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from threadpoolctl import ThreadpoolController

from ...arrays import Array
from .layers import log_squared_error
from .resnet import Weights, backward, forward

type Examples = Callable[[np.random.Generator], tuple[Array, Array]]  # inputs and targets
SHARD_COUNT = 2  # parts of a batch, one for each thread; fixed, so that results do not vary
MUON_RATE = 0.025  # the learning rate of the residual blocks' kernels; tuned
ADAM_RATE = 0.003  # the learning rate of the other weights; tuned
MOMENTUM = 0.9  # the decay of the gradient's running mean; the usual value
SQUARES_MOMENTUM = 0.99  # the decay of the squared gradient's running mean
WEIGHT_DECAY = 200  # divided by the number of steps plus 1000; tuned on short runs only
WARM_UP_STEPS = 20  # the learning rate rises over these, while the running means settle
LOSS_FLOOR = 0.05  # a fraction of the targets' variance, so that flat examples do not dominate


@dataclass(frozen=True)
class Progress:
    """The weights after ``step`` steps, the last batch's loss, and the optimiser's averages."""

    weights: Weights
    step: int = 0
    loss: float = float("nan")
    averages: dict[str, tuple[Array, Array]] = field(default_factory=dict)


def run_descent(
    state: Progress, make_examples: Examples, steps: int, seed: int
) -> Iterator[Progress]:
    """Yield the state after each step up to `steps`. A batch depends only on `seed` and step."""
    blas = ThreadpoolController()
    with ThreadPoolExecutor(SHARD_COUNT) as threads:
        while state.step < steps:
            rngs = np.random.default_rng([seed, state.step]).spawn(SHARD_COUNT)
            with blas.limit(limits=1):  # our threads already fill the cores
                shards = list(
                    threads.map(partial(compute_gradients, state.weights, make_examples), rngs)
                )
                state = apply_update(state, shards, steps)
            yield state


def compute_gradients(
    weights: Weights, make_examples: Examples, rng: np.random.Generator
) -> tuple[float, Weights]:
    """Return the loss on one batch from `make_examples`, and its gradients."""
    inputs, targets = make_examples(rng)
    outputs, saved = forward(weights, inputs)
    loss, dy = log_squared_error(outputs, targets, LOSS_FLOOR)
    return loss, backward(weights, saved, dy)


def apply_update(state: Progress, shards: list[tuple[float, Weights]], steps: int) -> Progress:
    """Return the state after one step, at a learning rate that falls linearly to zero."""
    schedule = min((state.step + 1) / WARM_UP_STEPS, 1) * (1 - state.step / steps)
    weights = {}
    averages = {}
    for name, weight in state.weights.items():
        gradient = np.mean([gradients[name] for _, gradients in shards], axis=0)
        mean, square = state.averages.get(name, (gradient, gradient**2))
        mean = MOMENTUM * mean + (1 - MOMENTUM) * gradient
        if name.endswith(("a.kernel", "b.kernel")):
            look_ahead = MOMENTUM * mean + (1 - MOMENTUM) * gradient  # Nesterov's momentum
            change = MUON_RATE * (
                orthogonalise(look_ahead) + WEIGHT_DECAY / (steps + 1000) * weight
            )
        else:
            square = SQUARES_MOMENTUM * square + (1 - SQUARES_MOMENTUM) * gradient**2
            change = ADAM_RATE * mean / (np.sqrt(square) + 1e-8)
        weights[name] = weight - schedule * change
        averages[name] = mean, square
    loss = float(np.mean([loss for loss, _ in shards]))
    return Progress(weights, state.step + 1, loss, averages if state.step + 1 < steps else {})


def orthogonalise(kernel: Array) -> Array:
    """Return `kernel` with every singular value set to 1, so all directions learn equally."""
    matrix = kernel.reshape(-1, kernel.shape[-1])
    squares, axes = np.linalg.eigh(matrix.T @ matrix)
    singular_values = np.sqrt(squares.clip(0) + 1e-5 * squares[-1] + 1e-30)
    return (matrix @ (axes / singular_values @ axes.T)).reshape(kernel.shape)
