"""Detecting that an image was interpolated from a smaller one, and reducing it to that size.

`Blind` treats interpolation as blur and inverts it, which draws the smaller image's pixels as
blocks. Interpolation leaves two signs. Little energy remains above the smaller image's Nyquist
frequency. And each frequency has a faint alias, mirrored about that one, with a related phase: the
image is cyclostationary. A blurred image has only the first sign, and a JPEG only the second.
"""

import numpy as np
from scipy import fft

from ..arrays import Array

MIN_ZOOM, MAX_ZOOM = 1.4, 8.5  # the range that is searched: `Blind` handles a smaller zoom itself
FREQUENCY_COUNT = 2048  # the FFT length: it resolves zooms that differ by half a percent
# These were tuned on five of London's people 011 to 030, with and without blur, JPEG and WebP.
MIN_COHERENCE = 0.08  # the lowest peak that counts in a large image
CHANCE_COHERENCE = 4  # is divided by the square root of the pixel count, and added to that
JPEG_MARGIN = 1.3  # a peak must also be this many times the highest peak of JPEG's blocks
MAX_LOSS_RATIO = 0.36  # the loss from reducing by the zoom, over that from reducing by twice it


def undo_resampling(image: Array) -> Array:
    """Return `image` at the size from which it was interpolated, or unchanged if it was not."""
    zoom = estimate_zoom(image)
    return image if zoom == 1 else fft.idctn(_truncate_dct(image, zoom), norm="forward").clip(0, 1)


def estimate_zoom(image: Array) -> float:
    """Return the factor by which `image` was enlarged: 1 unless both axes show both signs."""
    if min(image.shape) < 2 * MAX_ZOOM:
        return 1
    coherence = np.minimum(_compute_coherence(image), _compute_coherence(image.T))
    threshold = MIN_COHERENCE + CHANCE_COHERENCE / np.sqrt(image.size)
    # JPEG's blocks give a peak at every eighth of the range, and their highest is at six eighths.
    threshold = max(threshold, JPEG_MARGIN * coherence[FREQUENCY_COUNT * 6 // 8])
    is_peak = (coherence > np.roll(coherence, 1)) & (coherence >= np.roll(coherence, -1))
    peaks = np.flatnonzero(is_peak & (coherence > threshold))
    for peak in sorted(peaks[peaks > 0], key=lambda peak: -coherence[peak]):
        zoom = FREQUENCY_COUNT / int(peak)
        if not MIN_ZOOM < zoom < MAX_ZOOM:
            continue
        if _compute_loss(image, zoom) < MAX_LOSS_RATIO * _compute_loss(image, 2 * zoom):
            return zoom
    return 1


def _compute_coherence(image: Array) -> Array:
    """Return, for each frequency, how well the row spectra of `image` mirror about half of it."""
    gradients = np.diff(image)
    width = gradients.shape[1]
    spectra = fft.rfft(gradients * np.sqrt(np.hanning(width)))
    spectra /= np.sqrt(np.mean(abs(spectra) ** 2, axis=0)) + 1e-9  # whiten: the aliases are faint
    analytic = fft.ifft(spectra, width)
    analytic /= np.sqrt(abs(analytic)) + 1e-9  # so that a few strong edges do not dominate
    # Squaring a signal multiplies each pair of its frequencies, and puts the product at their sum.
    products = fft.fft(np.sum(analytic**2, axis=0), FREQUENCY_COUNT)
    return abs(products) / (np.sum(abs(analytic) ** 2) + 1e-9)


def _truncate_dct(image: Array, zoom: float) -> Array:
    """Return the cosine coefficients of `image` that an image `zoom` times smaller can hold."""
    height, width = (round(side / zoom) for side in image.shape)
    return fft.dctn(image, norm="forward")[:height, :width]


def _compute_loss(image: Array, zoom: float) -> float:
    """Return the 4-norm of what reducing `image` by `zoom` removes, so one sharp detail counts."""
    low_pass = fft.idctn(_truncate_dct(image, zoom), s=image.shape, norm="forward")
    return float(np.linalg.norm((image - low_pass).ravel(), 4))
