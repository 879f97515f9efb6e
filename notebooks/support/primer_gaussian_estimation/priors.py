"""The smoothness prior of Tikhonov regularisation, as a covariance."""

import numpy as np
from scipy.fft import dctn, idctn

from facesr_lite.arrays import Array

# Added to each eigenvalue of ∇ᵀ∇. It gives the mean brightness, whose eigenvalue is 0, a large but
# finite variance.
MIN_EIGENVALUE = 1e-6


def apply_smooth_covariance(rows: Array, examples: Array) -> Array:
    """Return ``rows @ C``, where C⁻¹ = λ ∇ᵀ∇ and each row is a flattened image.

    The cosine transform diagonalises ∇ᵀ∇, so C is never formed. λ is set so that the prior's images
    vary about their mean brightness as much as the `examples` do.
    """
    shape = examples.shape[1:]
    vertical, horizontal = (4 * np.sin(np.pi * np.arange(n) / (2 * n)) ** 2 for n in shape)
    variances = 1 / (vertical[:, None] + horizontal + MIN_EIGENVALUE)
    variances *= examples.var(axis=(1, 2)).mean() / variances.ravel()[1:].mean()
    spectra = dctn(rows.reshape(-1, *shape), axes=(1, 2))
    return idctn(variances * spectra, axes=(1, 2)).reshape(rows.shape)
