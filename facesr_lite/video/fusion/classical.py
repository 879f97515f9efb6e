"""Classical fusion: the HR image that explains the samples and is not too rough.

With ``A`` for "blur, then read at the samples' positions", ``W`` for the weights and ``y`` for the
values, `solve_wiener` and `solve_total_variation` minimise ``(y - A h)' W (y - A h)`` plus a
penalty on ``h``. That is maximum a posteriori (MAP) estimation, and the penalty is the prior.

References
----------
Elad and Feuer, "Restoration of a single superresolution image from several blurred, noisy, and
undersampled measured images", 1997.
Rudin, Osher and Fatemi, "Nonlinear total variation based noise removal algorithms", 1992.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft, ndimage
from scipy.sparse.linalg import LinearOperator, cg

from ...arrays import Array, Shape
from .grid import apply_filter, compute_frequencies
from .samples import SampleAccumulator

type Operator = Callable[[Array], Array]


def shift_and_add(samples: SampleAccumulator) -> Array:
    """Return the local mean of `samples`. It removes noise and aliasing, but not blur."""
    factor = samples.grid.camera.factor
    weights = samples.weights
    sums = np.array([weights * samples.values, weights])
    narrow = ndimage.gaussian_filter(sums, 0.2 * factor, axes=(1, 2))
    wide = ndimage.gaussian_filter(sums, 0.5 * factor, axes=(1, 2))
    # Frame 0 alone leaves gaps, which the wider mean fills. It counts for little where none are.
    total, weight = narrow + 0.05 * wide
    epsilon = 1e-6 * weights.mean()  # decides only where there is no sample at all
    mean = (total + epsilon * samples.brightness) / (weight + epsilon)
    return ndimage.shift(mean, (factor - 1) / 2 - factor // 2, order=1, mode="nearest")


def solve_wiener(
    samples: SampleAccumulator, spectrum: Array, mean: Array | None = None, *, steps: int = 40
) -> Array:
    """Return the MAP image under a stationary Gaussian prior with this `spectrum` and `mean`.

    The default mean is a uniform grey.
    """
    normal, target = build_normal_equations(samples)
    penalty = 1 / spectrum
    start = shift_and_add(samples) if mean is None else mean
    deviation = start - (samples.brightness if mean is None else mean)
    residual = target - normal(start) - apply_filter(deviation, penalty)

    def apply_system(h: Array) -> Array:
        return normal(h) + apply_filter(h, penalty)

    return start + solve(apply_system, residual, make_preconditioner(samples, penalty), steps)


def solve_total_variation(samples: SampleAccumulator, start: Array, strength: float) -> Array:
    """Penalise the length of the gradient, not its square, so that edges stay sharp.

    This is iteratively reweighted least squares: each round has a quadratic penalty that is weak
    where the last round found an edge.
    """
    normal, target = build_normal_equations(samples)
    image = start
    for _ in range(8):
        penalty = strength / np.sqrt(
            np.sum(_compute_differences(image) ** 2, axis=0) + (2 / 255) ** 2
        )

        def apply_system(h: Array, penalty: Array = penalty) -> Array:
            return normal(h) + _transpose_differences(penalty * _compute_differences(h))

        inverse = make_preconditioner(samples, penalty.mean() * compute_roughness(image.shape))
        image = image + solve(apply_system, target - apply_system(image), inverse, 8)
    return image


def build_normal_equations(samples: SampleAccumulator) -> tuple[Operator, Array]:
    """Return ``A' W A`` as a function, and ``A' W y``."""
    grid = samples.grid
    filled, values, sampling = samples.build_measurements()
    weights = samples.weights[filled]
    scattering = sampling.T
    mirrored = grid.response.conj()

    def adjoint(y: Array) -> Array:
        return apply_filter((scattering @ (weights * y)).reshape(grid.shape), mirrored)

    return lambda h: adjoint(sampling @ grid.blur(h).ravel()), adjoint(values)


def make_preconditioner(samples: SampleAccumulator, penalty: Array) -> Operator:
    """Return the filter that would invert the system if `samples` were spread evenly."""
    response = 1 / (samples.weights.mean() * abs(samples.grid.response) ** 2 + penalty)
    return lambda image: apply_filter(image, response)


def solve(system: Operator, target: Array, inverse: Operator, steps: int) -> Array:
    """Solve ``system(image) = target`` by conjugate gradients, preconditioned with `inverse`."""

    def make_linear_operator(operator: Operator) -> LinearOperator:
        def apply(vector: Array) -> Array:
            return operator(vector.reshape(target.shape)).ravel()

        return LinearOperator((target.size, target.size), apply, dtype=target.dtype)

    image, _ = cg(
        make_linear_operator(system),
        target.ravel(),
        M=make_linear_operator(inverse),
        maxiter=steps,
        rtol=1e-4,
    )
    return image.reshape(target.shape)


def estimate_power_spectrum(images: Array, shape: Shape) -> Array:
    """Return the mean power of `images` at each frequency of an image of `shape`."""
    power = np.mean(fft.dctn(images - images.mean(), axes=(1, 2), norm="ortho") ** 2, axis=0)
    power = np.exp(ndimage.gaussian_filter(np.log(power + 1e-7), 1))
    # Term k of a cosine transform of n pixels has k / 2n cycles a pixel.
    terms = [2 * n * abs(f) for n, f in zip(power.shape, compute_frequencies(shape), strict=True)]
    return ndimage.map_coordinates(power, np.broadcast_arrays(*terms), order=1, mode="nearest")


def compute_roughness(shape: Shape) -> Array:
    """Return Tikhonov's penalty: the squared gradient of a wave of each frequency in `shape`."""
    vertical, horizontal = (2 * np.sin(np.pi * f) for f in compute_frequencies(shape))
    return (vertical**2 + horizontal**2 + 1e-4).astype(np.float32)


def _compute_differences(image: Array) -> Array:
    return np.array([np.roll(image, -1, axis) - image for axis in (0, 1)])


def _transpose_differences(slopes: Array) -> Array:
    return np.roll(slopes[0], 1, 0) + np.roll(slopes[1], 1, 1) - slopes.sum(axis=0)
