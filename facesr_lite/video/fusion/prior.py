"""Fusion with an example-based prior: each tile is what similar tiles of other faces suggest.

A linear estimate treats every position alike, but around an eye only a few patterns ever occur. So,
for each tile, find the training patches near that position that look most like the best estimate so
far. Their mean and covariance are a Gaussian prior, and the tile's samples are linear and noisy, so
the posterior mean is one small linear solve (Gaussian conditioning). Overlapping tiles are blended.

References
----------
Baker and Kanade, "Limits on super-resolution and how to break them", 2002.
"""

import numpy as np
from scipy import fft
from scipy.linalg import cho_factor, cho_solve
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from ...arrays import Array
from ...data.align import eye_distance
from ...data.faces import Faces
from ...patches import blend_patches, compute_patch_corners, make_hann_window
from .library import PatchLibrary
from .samples import SampleAccumulator

# These values were tuned on training people.
MIN_NEIGHBOURS = 160  # a large training set uses more
INVERSE_TEMPERATURE = 4  # a neighbour at the mean distance has exp(-4) of a perfect match's weight
COVARIANCE_INFLATION = 1.4  # neighbours are selected for similarity, so they vary too little
LINEAR_WEIGHT = 0.15  # of the linear estimate, which suits a face unlike any in training
SPECTRAL_WEIGHT = 0.3  # of the spectral prior, relative to the neighbours' mismatch


def apply_face_prior(
    samples: SampleAccumulator, guide: Array, spectrum: Array, train: Faces, landmarks: Array
) -> Array:
    """Improve the linear estimate ``guide``: once everywhere, then more finely on the features."""
    size = int(np.clip(4 * samples.grid.camera.factor, 10, 24))
    size = min(size, *samples.grid.shape)
    prior = TilePrior(PatchLibrary(train, landmarks, samples.grid, size), samples, spectrum)
    # A small face has finer features, and few enough tiles that more overlap costs little.
    stride = size // 3 if eye_distance(landmarks) > 3 * size else size // 5
    dense = compute_patch_corners(guide.shape, size, stride)
    centres = dense[:, ::-1] + size / 2
    distance = np.linalg.norm(centres[:, None] - landmarks, axis=-1).min(axis=1)
    with threadpool_limits(1):  # NumPy's and SciPy's threads would compete for the cores
        rough = prior.refine(guide, compute_patch_corners(guide.shape, size, round(0.55 * size)))
        fine = prior.refine(rough, dense, distance < 0.5 * eye_distance(landmarks) + size / 3)
    return fine + LINEAR_WEIGHT * (guide - fine)


class TilePrior:
    """Estimates tiles of the HR image behind some samples."""

    def __init__(self, library: PatchLibrary, samples: SampleAccumulator, spectrum: Array) -> None:
        self.library = library
        self.samples = samples
        self.size = library.size
        grid = samples.grid
        y, x = np.divmod(np.arange(self.size**2), self.size)
        offsets = y[:, None] - y, x[:, None] - x
        edge_energy = fft.irfft2(spectrum * library.make_edge_filter(grid.shape) ** 2, grid.shape)[
            0, 0
        ]

        def compute_covariance(power: Array) -> Array:
            """Return the stationary covariance whose Fourier transform is `power`."""
            return fft.irfft2(power / edge_energy, grid.shape)[offsets].astype(np.float32)

        self.blurred_with_blurred = compute_covariance(spectrum * abs(grid.response) ** 2)
        self.blurred_with_high = compute_covariance(spectrum * grid.response)

    def refine(self, guide: Array, tiles: Array, chosen: Array | slice = slice(None)) -> Array:
        """Return `guide` with the `chosen` tiles among the corners `tiles` estimated again.

        The other tiles contribute a change of zero, so the refined region has no visible edge.
        """
        filled, values, sampling = self.samples.build_measurements()
        blurred = self.samples.grid.blur(guide)
        measured = blurred.copy()
        measured[filled] += values - sampling @ blurred.ravel()  # moved to each pixel's centre
        edges = self.library.find_edges(guide)
        weights = self.samples.weights
        changes = np.zeros((len(tiles), self.size, self.size), np.float32)
        for n in np.arange(len(tiles))[chosen]:
            top, left = tiles[n]
            tile = np.s_[top : top + self.size, left : left + self.size]
            level = blurred[tile].mean()
            new = level + self.estimate(
                tiles[n], edges[tile], measured[tile] - level, weights[tile]
            )
            changes[n] = new.reshape(self.size, self.size) - guide[tile]
        return guide + blend_patches(
            changes, tiles, guide.shape, window=np.sqrt(make_hann_window(self.size))
        )

    def estimate(self, corner: Array, edges: Array, values: Array, weights: Array) -> Array:
        """Return the posterior mean of the HR tile at `corner`, flattened."""
        count = max(MIN_NEIGHBOURS, len(self.library) // 2)
        high, blurred, distances = self.library.find_nearest(edges, corner, count)
        neighbour_weights = softmax(-INVERSE_TEMPERATURE * distances / distances.mean())
        mean = neighbour_weights @ high
        observed = np.flatnonzero(weights)
        if not observed.size:
            return mean
        expected = neighbour_weights @ blurred[:, observed]
        scales = np.sqrt(COVARIANCE_INFLATION * neighbour_weights)
        deviations = scales[:, None] * (blurred[:, observed] - expected)
        spectral_weight = SPECTRAL_WEIGHT * (neighbour_weights @ distances)
        covariance = (
            deviations.T @ deviations
            + spectral_weight * self.blurred_with_blurred[observed][:, observed]
        )
        jitter = 1e-5 * covariance.diagonal().max()  # keeps float32 positive definite
        covariance.flat[:: len(observed) + 1] += 1 / weights.ravel()[observed] + jitter
        factor = cho_factor(covariance.T, lower=True, overwrite_a=True, check_finite=False)
        solved = cho_solve(factor, values.ravel()[observed] - expected, check_finite=False)
        from_faces = (scales * (deviations @ solved)) @ (high - mean)
        return mean + from_faces + spectral_weight * (solved @ self.blurred_with_high[observed])
