"""Cascaded regression. Each stage predicts the estimate's error, adds it, and projects.

Later stages see sharper patches, and so cluster them better. They must learn from the errors that
earlier stages make on people outside the training set. So, as in stacking, each fold of people is
passed on with *out-of-fold* predictions: from maps that were fitted on the other folds. The PCA
bases and the cluster centres are shared by all folds.

References
----------
Wolpert (1992). Stacked generalization.
"""

from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, Self

import numpy as np

from ...arrays import Array
from .clusters import ClusterRegression, fit_k_means, moments, nearest
from .examples import TrainingSet
from .features import PatchBasis, PatchFeatures

PATCHES_PER_CLUSTER = 1500  # sets the default number of clusters; tuned
MAX_DEFAULT_CLUSTERS = 1024  # more are slow
ENSEMBLE_SIZE = 2  # the time grows with it
STEP_SIZE = 1.1  # tuned; averaging overlapping patches weakens a correction
CONTRAST_POWER = 0.4  # tuned; errors at strong edges cost most, so their rows get more weight
REGULARISATIONS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 100.0)  # the fit chooses one
SAMPLE_PATCHES = 20_000  # a basis or a regularisation is fitted to this many
BAND_PATCHES = 20_000  # the most patches of one image in memory at a time
CHUNK_PATCHES = 150_000  # the most training patches that are converted to float32 at a time


@dataclass(frozen=True)
class Ensemble:
    """The mean of regressions with different clusters, so that no border matters much."""

    members: list[ClusterRegression]

    @classmethod
    def solve(cls, centres: list[Array], moments: Array) -> Self:
        """Fit each member from its own centres and moments."""
        return cls([ClusterRegression.solve(*pair) for pair in zip(centres, moments, strict=True)])

    def predict(self, patches: PatchFeatures) -> Array:
        """Return the error coefficients of `patches`, divided by their contrast."""
        clusters = assign(patches, [member.centres for member in self.members])
        return self.average(patches.features, clusters)

    def average(self, features: Array, clusters: Array) -> Array:
        """Return the members' mean prediction, given each row's cluster in each member."""
        pairs = zip(self.members, clusters, strict=True)
        return STEP_SIZE * np.mean(
            [member.predict(features, labels) for member, labels in pairs], axis=0
        )


@dataclass(frozen=True)
class Stage:
    """The bases for patches, a predictor of their errors, and the projection's regularisation."""

    basis: PatchBasis
    predictor: Ensemble
    regularisation: float = 0.0

    def apply(self, estimates: Array, low: Array, *, framed: bool) -> Array:
        """Return improved `estimates`. `framed` says whether patch positions are meaningful."""
        corrected = estimates + self.predict_error(estimates, framed)
        return self.basis.camera.project(corrected, low, regularisation=self.regularisation)

    def predict_error(self, estimates: Array, framed: bool) -> Array:
        """Return the predicted error. A large image is split into bands, to bound memory."""
        factor = self.basis.camera.factor
        height = estimates.shape[1]
        if framed or estimates[0].size <= BAND_PATCHES * factor**2 or height <= 16 * factor:
            patches = self.basis.describe(estimates, framed=framed)
            errors = self.predictor.predict(patches) * patches.contrast
            return self.basis.decode(errors, estimates.shape)
        middle = height // (2 * factor) * factor
        overlap = 2 * factor
        top = self.predict_error(estimates[:, : middle + overlap], framed)[:, :middle]
        bottom = self.predict_error(estimates[:, middle - overlap :], framed)[:, overlap:]
        return np.concatenate([top, bottom], axis=1)


class ClusteredBatch(NamedTuple):
    """The P patches of a few training images. A fit keeps millions, so the types are small."""

    images: Array  # their indices in the training set
    features: Array  # (P, features), float16
    contrast: Array  # (P, 1)
    clusters: Array  # (members, P), uint16


def fit_stage(data: TrainingSet, clusters: int | None, rng: np.random.Generator) -> Stage:
    """Fit a stage, and replace ``data.estimates`` by its out-of-fold results."""
    basis = fit_basis(data)
    count = clusters or min(data.low.size // PATCHES_PER_CLUSTER + 1, MAX_DEFAULT_CLUSTERS)
    sample = describe(data, data.sample_indices(60 * count + 10_000), basis)
    centres = [
        fit_k_means(sample.descriptors(), sample.contrast, count, rng) for _ in range(ENSEMBLE_SIZE)
    ]
    folds = [cluster_patches(data, images, basis, centres) for images in data.split_folds(rng)]
    fold_moments = [accumulate_moments(data, fold, basis, count) for fold in folds]
    total = np.sum(fold_moments, axis=0)
    for fold, held_out in zip(folds, fold_moments, strict=True):
        correct(data, fold, basis, Ensemble.solve(centres, total - held_out))
    regularisation = choose_regularisation(data)
    for images in data.iterate_batches():
        data.estimates[images] = data.project(images, regularisation)
    return Stage(basis, Ensemble.solve(centres, total), regularisation)


def fit_basis(data: TrainingSet) -> PatchBasis:
    """Return the PCA bases for the current estimates."""
    images = data.sample_indices(SAMPLE_PATCHES)
    return PatchBasis.fit(data.estimates[images], data.high[images], data.camera)


def describe(data: TrainingSet, images: Array, basis: PatchBasis) -> PatchFeatures:
    """Return the features of the patches of the current estimates at the indices `images`."""
    return basis.describe(data.estimates[images], framed=data.framed)


def assign(patches: PatchFeatures, centres: list[Array]) -> Array:
    """Return the ``(members, P)`` cluster of each patch under each set of `centres`."""
    descriptors = patches.descriptors()
    return np.array([nearest(descriptors, member_centres) for member_centres in centres], np.uint16)


def cluster_patches(
    data: TrainingSet, images: Array, basis: PatchBasis, centres: list[Array]
) -> list[ClusteredBatch]:
    """Describe and cluster the patches of these images."""
    batches = []
    for batch in data.iterate_batches(images):
        patches = describe(data, batch, basis)
        features = patches.features.astype(np.float16)
        batches.append(ClusteredBatch(batch, features, patches.contrast, assign(patches, centres)))
    return batches


def accumulate_moments(
    data: TrainingSet, batches: list[ClusteredBatch], basis: PatchBasis, count: int
) -> Array:
    """Return each member's `moments` for the weighted regression of the errors in `batches`."""
    step = max(1, CHUNK_PATCHES // len(batches[0].features))

    def compute_chunk_moments(chunk: list[ClusteredBatch]) -> Array:
        contrast = np.vstack([batch.contrast for batch in chunk])
        features = np.vstack([batch.features for batch in chunk])
        errors = np.vstack([basis.encode(data.compute_errors(batch.images)) for batch in chunk])
        clusters = np.hstack([batch.clusters for batch in chunk])
        weights = contrast**CONTRAST_POWER
        features = features * weights
        errors *= weights / contrast
        return np.array([moments(features, errors, labels, count) for labels in clusters])

    return reduce(
        np.add, (compute_chunk_moments(batches[n : n + step]) for n in range(0, len(batches), step))
    )


def correct(
    data: TrainingSet, batches: list[ClusteredBatch], basis: PatchBasis, ensemble: Ensemble
) -> None:
    """Add the ensemble's predicted errors to the estimates of these batches."""
    for batch in batches:
        errors = ensemble.average(batch.features.astype(np.float32), batch.clusters)
        data.estimates[batch.images] += basis.decode(errors * batch.contrast, data.high.shape)


def choose_regularisation(data: TrainingSet) -> float:
    """Return the projection's best regularisation, which keeps it from copying the noise."""
    if not (data.camera.noise or data.camera.jpeg):
        return 0.0
    images = data.sample_indices(SAMPLE_PATCHES)

    def measure_error(regularisation: float) -> float:
        return float(np.mean((data.project(images, regularisation) - data.high[images]) ** 2))

    return min(REGULARISATIONS, key=measure_error)
