"""Alignment-free face hallucination (first paper, section 4).

Cut the input into overlapping patches. For each, find its best match near the same position in
every training image, solve for sum-to-one weights, and mix the matches' HR versions.

This is neighbour embedding with one neighbour from each training face. Without the search it is
the position-patch method. The paper gives no penalty on the weights: ours follows LcR's.

References
----------
Chang, Yeung and Xiong (2004). Super-resolution through neighbor embedding.
Ma, Zhang and Qi (2010). Hallucinating face by position-patch.
Jiang, Hu, Wang and Han (2014). Noise robust face hallucination via locality-constrained
representation.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..arrays import Array, validate_integer, validate_non_negative
from ..patches import blend_patches, compute_patch_corners, extract_patches
from .pairs import PairMethod
from .search import PatchSearch
from .weights import solve_sum_to_one_weights


@dataclass(frozen=True)
class Matches:
    """The explanation of one LR image: for each of P patches, one match in each of M faces.

    Parameters
    ----------
    offsets : (P, M) int ndarray
        The top-left corner of each patch's match in each training face, as ``row * width +
        column``.
    distances : (P, M) ndarray
        The sum of squared differences between the patch and each match.
    weights : (P, M) ndarray
        The weight of each match. Each patch's weights sum to 1.
    """

    offsets: Array
    distances: Array
    weights: Array


@dataclass(kw_only=True, eq=False)
class Patch(PairMethod):
    """The first paper's patch method, which needs no alignment.

    The default size and overlap are the paper's. `locality` was tuned on validation people.

    Parameters
    ----------
    patch_size : int
        The side of a patch, in LR pixels.
    overlap : int, optional
        The LR pixels that neighbouring patches share. The default is 1, or 0 for a `patch_size` of
        1.
    radius : int
        The maximum distance of a match from the patch along each axis, in LR pixels.
    regularisation : float
        The penalty on every weight, as a fraction of the matches' total sum of squared differences
        (SSD). A noisy camera adds its own penalty.
    locality : float
        The further penalty on each weight, as a fraction of that match's own SSD.
    """

    patch_size: int = 3
    overlap: int | None = None
    radius: int = 4
    regularisation: float = 1e-5
    locality: float = 0.05

    def __post_init__(self) -> None:
        size = validate_integer(self.patch_size, "patch_size")
        overlap = 0 if self.overlap is None else self.overlap
        if validate_integer(overlap, "overlap", minimum=0) >= size:
            raise ValueError(f"overlap is {overlap}; expected at most {size - 1}, below patch_size")
        validate_integer(self.radius, "radius", minimum=0)
        validate_non_negative(self.locality, "locality")
        if validate_non_negative(self.regularisation, "regularisation") < 1e-6:
            raise ValueError(f"regularisation is {self.regularisation}; expected at least 1e-6")

    def copy_for_residuals(self, faint: bool) -> Self:
        # Most of an HR residual is in the camera's null space, and large weights amplify that part.
        # The fainter the LR residual, the nearer to a plain average they should stay. Both tuned.
        return replace(self, locality=100 if faint else 1)

    def prepare(self) -> None:
        count, height, width = self.pairs.low.shape
        size = self.patch_size
        factor = self.camera.factor
        if size > min(height, width):
            raise ValueError(
                f"patch_size is {size}; expected at most {min(height, width)} "
                f"for LR images of {width} x {height} pixels"
            )
        self.search = PatchSearch(self.pairs.low, size)
        blocks = self.pairs.high.reshape(count, height, factor, width, factor).swapaxes(2, 3)
        self.blocks = np.ascontiguousarray(blocks, np.float32).reshape(count, height, width, -1)
        self._pixel_offsets = np.add.outer(np.arange(size) * width, np.arange(size)).ravel()

    @property
    def corners(self) -> Array:
        """The top-left ``(row, column)`` of each LR patch, with shape ``(P, 2)``."""
        stride = max(self.patch_size - (1 if self.overlap is None else self.overlap), 1)
        return compute_patch_corners(self.pairs.low.shape, self.patch_size, stride)

    def estimate(self, low: Array) -> Array:
        return np.stack([self.assemble(matches) for matches in self.find_matches(low)])

    def estimate_held_out(self) -> Array:
        same_person = self.pairs.people[:, None] == self.pairs.people
        all_matches = self.find_matches(self.pairs.low, same_person)
        return np.stack([self.assemble(matches) for matches in all_matches])

    def find_matches(self, low: Array, excluded: Array | None = None) -> Iterator[Matches]:
        """Search for the matches of every patch, and solve for their weights.

        Parameters
        ----------
        low : (N, h, w) ndarray
            A stack of LR images.
        excluded : (N, M) bool ndarray, optional
            True where training face m must not be used for image n.

        Yields
        ------
        Matches
            The result for each image.
        """
        grid = self.corners
        for n, image in enumerate(low):
            (offsets,) = self.search.find_best_offsets(image[None], grid, self.radius)
            yield self.weigh(image, grid, offsets, None if excluded is None else excluded[n])

    def get_matched_pixels(self, offsets: Array) -> Array:
        """Return the LR training patches at given positions.

        Parameters
        ----------
        offsets : (P, M) int ndarray
            The top-left corner of each patch's match in each training face, as ``row * width +
            column``.

        Returns
        -------
        (P, patch_size**2, M) ndarray
            The pixels of each match.
        """
        count = len(self.pairs)
        pixels = self.search.pixels.ravel()
        first = offsets * np.intp(count) + np.arange(count)
        return np.stack(
            [pixels[step * count :].take(first) for step in self._pixel_offsets], axis=1
        )

    def weigh(
        self, low: Array, grid: Array, offsets: Array, excluded: Array | None = None
    ) -> Matches:
        """Solve for the weights of each patch's matches (equation 4).

        Parameters
        ----------
        low : (h, w) ndarray
            One LR image.
        grid : (P, 2) int ndarray
            The top-left ``(row, column)`` of each patch.
        offsets : (P, M) int ndarray
            The top-left corner of each patch's match in each training face, as ``row * width +
            column``.
        excluded : (M,) bool ndarray, optional
            True for training faces that must get no weight.

        Returns
        -------
        Matches
            The matches with their distances and weights.
        """
        excluded = np.zeros(len(self.pairs), bool) if excluded is None else excluded
        differences = self.get_matched_pixels(offsets)
        differences -= extract_patches(low, grid, self.patch_size).reshape(len(grid), -1, 1)
        distances = np.einsum("pkm,pkm->pm", differences, differences)
        total = np.where(excluded, 0, distances).sum(axis=1, keepdims=True)
        noise = (
            float(np.sum(~excluded)) * self.camera.noise**2 + 1e-12
        )  # above 0 for flat images too
        penalty = self.regularisation * total + self.locality * distances + np.float32(noise)
        penalty[:, excluded] = np.inf
        return Matches(offsets, distances, solve_sum_to_one_weights(differences, penalty))

    def mix_hr_patches(self, matches: Matches) -> Array:
        """Apply each patch's weights to the HR versions of its matches (equation 5).

        Parameters
        ----------
        matches : Matches
            The matches and weights for one LR image.

        Returns
        -------
        (P, side, side) ndarray
            The HR patches, whose side is `patch_size` times the factor.

        Raises
        ------
        ValueError
            If `matches` does not fit this model's training faces.
        """
        from .numba_kernels import sum_weighted_blocks  # late, because Numba is slow to import

        offsets = matches.offsets
        size = self.search.size
        factor = self.camera.factor
        if not (
            matches.weights.shape == offsets.shape == (len(offsets), len(self.pairs))
            and 0
            <= offsets.min()
            <= offsets.max()
            < self.pairs.low[0].size - self._pixel_offsets[-1]
        ):
            raise ValueError(
                f"matches.weights has shape {matches.weights.shape}; expected (patch_count, "
                f"{len(self.pairs)}), with offsets from this model's find_matches"
            )
        sums = sum_weighted_blocks(matches.weights, offsets, self.blocks, size)
        blocks = sums.reshape(-1, size, size, factor, factor)
        return blocks.swapaxes(2, 3).reshape(-1, size * factor, size * factor)

    def assemble(self, matches: Matches) -> Array:
        """Mix the HR patches, and average them where they overlap.

        Parameters
        ----------
        matches : Matches
            The matches and weights for one LR image.

        Returns
        -------
        (H, W) ndarray
            The HR estimate.
        """
        patches = self.mix_hr_patches(matches)
        return blend_patches(patches, self.corners * self.camera.factor, self.pairs.high.shape)


@dataclass(kw_only=True, eq=False)
class LcR(Patch):
    """Locality-constrained representation (Jiang et al., 2014), at its published settings.

    There is no search, so the faces must be aligned. The less a training patch resembles the
    input's, the more its weight is penalised.

    Parameters
    ----------
    patch_size : int
        The side of a patch, in LR pixels.
    overlap : int, optional
        The LR pixels that neighbouring patches share. The default is 1, or 0 for a `patch_size` of
        1.
    radius : int
        The maximum distance of a match from the patch along each axis, in LR pixels.
    regularisation : float
        The penalty on every weight, as a fraction of the matches' total sum of squared differences
        (SSD). A noisy camera adds its own penalty.
    locality : float
        The further penalty on each weight, as a fraction of that match's own SSD.
    """

    radius: int = 0
    regularisation: float = 1e-6
    locality: float = 0.04
