"""`Flow`: conditional flow matching, which draws samples from the posterior of the HR face.

Let e be the first estimate's error, scaled to unit variance, and n be Gaussian noise. Both lie in
the camera's null space. From the mixture ``z = t e + (1 - t) n`` the network learns to predict e.
At t = 0 the mixture says nothing, so the prediction is the posterior mean. `integrate` follows the
predictions from noise at t = 0 to a sample at t = 1.

References
----------
Lipman et al. (2023). Flow matching for generative modeling.
Karras, Aittala, Aila and Laine (2022). Elucidating the design space of diffusion-based generative
models.
Wang, Yu and Zhang (2023). Zero-shot image restoration using denoising diffusion null-space model.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Array, Seed, validate_integer
from ...data.faces import Faces
from ..interpolation import compute_first_estimate
from .network import Network

ZERO_TIME_PROBABILITY = 0.25  # an example has t = 0, which trains the posterior mean
MAX_CLIPPING_ROUNDS = 100  # bounds the time for an image with large saturated areas


def integrate(
    denoise: Callable[[Array, float], Array], noise: Array, steps: int
) -> Iterator[tuple[Array, Array]]:
    """Solve ``dz/dt = (denoise(z, t) - z) / (1 - t)`` from t = 0 to 1.

    Euler's method would shrink the samples' variance, so this is the two-step Adams-Bashforth
    method, which needs no more calls.

    Parameters
    ----------
    denoise : callable
        ``denoise(z, t)`` returns the expected clean value, given the mixture z at time t.
    noise : ndarray
        The value of z at t = 0.
    steps : int
        The number of steps.

    Yields
    ------
    z : ndarray
        The mixture at each step.
    denoised : ndarray
        Its denoised form. The last one is the sample.
    """
    z = noise
    previous = None
    for step in range(steps):
        t = step / steps
        denoised = denoise(z, t)
        yield z, denoised
        velocity = (denoised - z) / (1 - t)
        z = z + (velocity if previous is None else 1.5 * velocity - 0.5 * previous) / steps
        previous = velocity


def estimate_linearly(z: Array, t: Any) -> tuple[Array, Any]:
    """Return the best multiple of `z` for predicting e, and the standard deviation of its error."""
    variance = t**2 + (1 - t) ** 2
    return z * (t / variance), (1 - t) / variance**0.5


@dataclass(kw_only=True, eq=False)
class Flow(Network):
    """A generative network: `sample` draws possible faces, and `upscale` returns their mean.

    Parameters
    ----------
    width : int
        The number of channels in each hidden layer.
    blocks : int
        The number of residual blocks, of two convolutions each.
    steps : int, optional
        The number of training steps, to which the fitting time is proportional. The default is
        7,000, or 450 passes over the training faces if that is fewer.
    rng : int or numpy.random.Generator
        Selects the initial weights and the examples. Equal seeds give equal models.
    """

    _kind = "flow"
    # Tuned: with these, smooth skin has less grain and the eyes more detail.
    _layer_options = {"gated": True, "gain": True}
    _max_default_steps = 7000  # takes under ten minutes on two cores

    def _make_examples(self, train: Faces, rng: np.random.Generator) -> tuple[Array, Array]:
        high, positions = self._sample_crops(train, rng)
        estimates = compute_first_estimate(self.camera.capture(high, rng=rng), self.camera)
        errors = high - estimates
        t = rng.random((len(high), 1, 1), dtype=np.float32)
        t *= rng.random(t.shape) > ZERO_TIME_PROBABILITY
        # The network learns only what a multiple of z misses, so its target has unit variance.
        linear, residual_std = estimate_linearly(t * errors + (1 - t) * self.noise(high, rng), t)
        inputs = self._stack_inputs(
            estimates, positions, *self._make_state_channels(linear, residual_std, t)
        )
        return inputs, self._to_channels((errors - linear) / residual_std)

    def noise(self, like: Array, rng: np.random.Generator) -> Array:
        """Draw the noise from which a sample starts, in the camera's null space.

        Parameters
        ----------
        like : (N, H, W) ndarray
            An array of the shape to draw.
        rng : numpy.random.Generator
            The source of randomness.

        Returns
        -------
        (N, H, W) ndarray
            Gaussian noise of standard deviation ``scale``, projected onto the null space.
        """
        noise = rng.standard_normal(like.shape, dtype=np.float32) * self.scale
        return self._enforce_consistency(
            noise, np.zeros(self.camera.low_shape(like.shape), np.float32)
        )

    def _make_state_channels(self, linear: Array, residual_std: Any, t: Any) -> list[Array]:
        """Return the input channels that describe the mixture and its time `t`."""
        z = self._to_channels(linear)
        t, residual_std = (
            np.reshape(value, (-1, 1, 1, 1)).astype(np.float32) for value in (t, residual_std)
        )
        # Three functions of t, so that the network can resolve both ends of its range.
        time_channels = np.concatenate([4 * t - 2, np.log(1.02 - t), np.exp(-8 * t)], axis=-1)
        # Where the face is smooth, the target is -z / residual_std. The gain multiplies it.
        return [
            z,
            np.broadcast_to(time_channels, (*z.shape[:3], 3)),
            2 * np.tanh(z / residual_std / 3),
        ]

    def denoise(self, first: Array, z: Array, t: float) -> Array:
        """Predict the error of the first estimate from a mixture of that error and noise.

        Parameters
        ----------
        first : (1, H, W) ndarray
            The first estimate of one image.
        z : (1, H, W) ndarray
            The mixture ``t * error + (1 - t) * noise``.
        t : float
            The time, from 0 to 1.

        Returns
        -------
        (1, H, W) ndarray
            The expected error.
        """
        linear, residual_std = estimate_linearly(z, t)
        inputs = self._stack_inputs(
            first,
            self._make_image_positions(first),
            *self._make_state_channels(linear, residual_std, t),
        )
        denoised = linear + residual_std * self._predict(inputs)
        return self._enforce_consistency(
            denoised, np.zeros(self.camera.low_shape(z.shape), np.float32)
        )

    def _estimate_one(self, low: Array) -> Array:
        first = compute_first_estimate(low, self.camera)
        return self.within_range(first + self.denoise(first, np.zeros_like(first), 0), low)

    def sample(self, low: ArrayLike, *, steps: int = 16, rng: Seed = None) -> Array:
        """Draw one possible HR face for each LR image. Its fine detail is invented.

        Parameters
        ----------
        low : (h, w) or (N, h, w) array_like
            One LR image or a stack, as floats in [0, 1].
        steps : int
            The number of integration steps. One gives the posterior mean, as `upscale` does, and
            more give sharper samples.
        rng : int or numpy.random.Generator, optional
            The source of randomness.

        Returns
        -------
        (H, W) or (N, H, W) ndarray
            The samples.
        """
        low = self.checked(low)
        rng = np.random.default_rng(rng)
        stack = low.reshape(-1, *low.shape[-2:])
        high = np.array([self.trajectory(image, steps=steps, rng=rng)[1][-1] for image in stack])
        return self.shaped_like(high, low)

    def trajectory(
        self, low: ArrayLike, *, steps: int = 16, rng: Seed = None
    ) -> tuple[Array, Array]:
        """Return the intermediate images of one sample.

        Parameters
        ----------
        low : (h, w) ndarray
            One LR image.
        steps : int
            The number of integration steps. One gives the posterior mean, as `upscale` does, and
            more give sharper samples.
        rng : int or numpy.random.Generator, optional
            The source of randomness.

        Returns
        -------
        noisy : (steps, H, W) ndarray
            The first estimate plus the mixture, at each step.
        denoised : (steps, H, W) ndarray
            The prediction at each step. The last one is the sample.

        Raises
        ------
        ValueError
            If `low` is a stack.
        """
        low = self.checked(low)[None]
        if low.ndim != 3:
            raise ValueError(f"low has shape {low.shape[1:]}; expected one LR image, not a stack")
        first = compute_first_estimate(low, self.camera)
        noise = self.noise(first, np.random.default_rng(rng))
        path = integrate(partial(self.denoise, first), noise, validate_integer(steps, "steps"))
        noisy, denoised = (first + np.concatenate(part) for part in zip(*path, strict=True))
        denoised[-1:] = self.within_range(denoised[-1:], low)
        return self.shaped_like(noisy, low), self.shaped_like(denoised.clip(0, 1), low)

    def within_range(self, high: Array, low: Array) -> Array:
        """Clip an estimate to [0, 1] and keep it consistent with the LR image.

        Clipping changes the LR image, so this alternates it with the projection.

        Parameters
        ----------
        high : (1, H, W) ndarray
            The estimate.
        low : (1, h, w) ndarray
            The observed LR image.

        Returns
        -------
        (1, H, W) ndarray
            The clipped estimate.
        """
        clipped = previous = self.shaped_like(high, low).clip(0, 1)
        for _ in range(MAX_CLIPPING_ROUNDS):
            if abs(self._enforce_consistency(clipped, low) - clipped).max() < 0.25 / 255:
                break
            extrapolated = clipped + 0.9 * (
                clipped - previous
            )  # momentum: large white areas are slow
            previous = clipped
            clipped = self._enforce_consistency(extrapolated, low).clip(0, 1)
        return self.camera.pad(clipped)
