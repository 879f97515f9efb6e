"""A face as a weighted sum of training faces (first paper, equations 1 to 5).

The weights c sum to one and make the sum of the LR training faces match the LR input. Write
c = 1/M + d. Then d is an ordinary least-squares fit of (input - mean face) by the centred training
faces, and sums to zero by itself. Solving that in the basis of principal components gives
both methods here: `Global` uses them all, `Eigenface` only the first few.

The weights are those of locally linear embedding. In the PCA basis, the method is known as
eigentransformation.

References
----------
Roweis and Saul (2000). Nonlinear dimensionality reduction by locally linear embedding.
Wang and Tang (2005). Hallucinating face by eigentransformation.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, validate_integer, validate_non_negative
from ..pca import PCA, pca
from .pairs import PairMethod


@dataclass(kw_only=True, eq=False)
class Global(PairMethod):
    """The first paper's conventional face hallucination: a weighted sum of whole faces.

    Parameters
    ----------
    regularisation : float
        The ridge penalty, as a fraction of the faces' total variance. The default just makes
        equation 4 solvable when there are more faces than pixels.
    interpolate : bool
        Whether LR images are compared after bicubic enlargement, as in the first paper.
    """

    best_database = "paper"
    regularisation: float = 1e-6
    interpolate: bool = True

    def __post_init__(self) -> None:
        validate_non_negative(self.regularisation, "regularisation")

    def prepare(self) -> None:
        self.features = self._compute_features(self.pairs.low)
        self.pca = pca(self.features)
        self.variances = self.pca.variances
        self.kept = len(self.variances)  # the number of components in use

    @property
    def exact(self) -> bool:
        """Whether the fit matches any input, as it does with more faces than LR pixels."""
        return len(self.pairs) > self.pairs.low[0].size and self.kept >= len(self.variances)

    def weights(self, low: Array) -> Array:
        """Solve for the weights of the training faces (equations 1 to 4).

        Parameters
        ----------
        low : (h, w) or (N, h, w) array_like
            One LR image or a stack, as floats in [0, 1].

        Returns
        -------
        (M,) or (N, M) ndarray
            One weight for each training face. They sum to 1.
        """
        return self._solve(self._compute_features(low), self.pca)

    def mix(self, weights: Array) -> Array:
        """Apply weights to the HR training faces (equation 5).

        Parameters
        ----------
        weights : (M,) or (N, M) ndarray
            One weight for each training face.

        Returns
        -------
        (H, W) or (N, H, W) ndarray
            The weighted sum.
        """
        return np.tensordot(weights.astype(np.float32), self.pairs.high, axes=1)

    def estimate(self, low: Array) -> Array:
        return self.mix(self.weights(low))

    def estimate_held_out(self) -> Array:
        weights = np.zeros((len(self.pairs), len(self.pairs)))
        for person in np.unique(self.pairs.people):
            is_person = self.pairs.people == person
            others = pca(self.features[~is_person])
            weights[np.ix_(is_person, ~is_person)] = self._solve(self.features[is_person], others)
        return self.mix(weights)

    def _solve(self, inputs: Array, faces: PCA) -> Array:
        """Return the weights for `inputs`, by ridge regression in the PCA basis of `faces`."""
        count = len(faces.coefficients)
        penalty = self.regularisation * faces.variances.sum()
        scaled = faces.project(inputs) / (count * faces.variances + penalty)
        deviations = scaled[..., : self.kept] @ faces.coefficients[:, : self.kept].T
        deviations -= deviations.mean(axis=-1, keepdims=True)  # removes only rounding error
        return 1 / count + deviations

    def _compute_features(self, low: Array) -> Array:
        if self.interpolate:
            # Interpolation is a matrix U = QR on each side, and Q changes no inner product.
            sides = self.camera.interpolators(low.shape)
            rows, columns = (np.linalg.qr(side.astype(float)).R for side in sides)
            low = rows @ low @ columns.T
        return low.reshape(*low.shape[:-2], -1).astype(float)


@dataclass(kw_only=True, eq=False)
class Eigenface(Global):
    """Eigentransformation: the fit of `Global`, restricted to the first principal components.

    The defaults give the published eigenface baseline.

    Parameters
    ----------
    regularisation : float
        The ridge penalty, as a fraction of the faces' total variance. The default just makes
        equation 4 solvable when there are more faces than pixels.
    interpolate : bool
        Whether LR images are compared after bicubic enlargement, as in the first paper.
    components : int or float
        The number of components or, if between 0 and 1, the fraction of the HR faces' variance that
        they must explain.
    """

    components: int | float = 0.99
    interpolate: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < validate_non_negative(self.components, "components") < 1:
            validate_integer(self.components, "components (unless below 1)", minimum=0)

    def prepare(self) -> None:
        if self.components > len(self.pairs):
            raise ValueError(
                f"components is {self.components}; expected at most {len(self.pairs) - 1} "
                f"for {len(self.pairs)} training faces"
            )
        super().prepare()
        self.kept = int(self.components)
        if 0 < self.components < 1:
            variances = pca(self.pairs.high.reshape(len(self.pairs), -1)).variances
            self.kept = int(np.sum(variances.cumsum() < self.components * variances.sum())) + 1
