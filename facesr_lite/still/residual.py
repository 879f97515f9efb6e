"""Residual compensation (first paper, section 3): learn an estimator's errors, then add them back.

The HR residual of a new estimate is unknown. Its LR residual is known: apply the camera to the
estimate and subtract that from the input. A database of (LR residual, HR residual) pairs predicts
the one from the other, just as pairs of faces predict an HR face from an LR one.

References
----------
Liu, Shum and Zhang (2001). A two-step approach to hallucinating faces: global parametric model and
local nonparametric model.
"""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Self

from ..arrays import Array, validate_choice
from ..camera import Camera
from ..data.faces import Faces
from .base import Method, Upscaler, padded, reject_loaded_model
from .interpolation import Bicubic
from .pairs import PairMethod, Pairs, estimate_leave_one_out, validate_two_people
from .patch import Patch
from .whole_face import Global


@dataclass(frozen=True)
class Round:
    """The images of one round of compensation, each a stack."""

    before: Array
    low_residual: Array
    correction: Array

    @property
    def after(self) -> Array:
        return self.before + self.correction


@dataclass(kw_only=True, eq=False)
class Residual(Upscaler):
    """Residual compensation: estimate a method's HR error from its LR error, and add it.

    Parameters
    ----------
    base : Method
        The method whose errors are corrected.
    method : {1, 2, 3}
        Method 1 corrects bicubic interpolation, 2 corrects `base`, and 3 corrects the result of
        method 1.
    database : {"paper", "matched"} or Pairs, optional
        ``"paper"`` uses the errors of `base` in every round, and ``"matched"`` the errors of the
        estimate that each round corrects. The default did better on training people: the paper's
        for whole faces, and otherwise matched.
    corrector : Global, Eigenface or Patch, optional
        The method that maps LR residuals to HR ones. The default is like `base`, or `Patch` if
        `base` cannot learn from pairs.
    """

    base: Method = field(default_factory=Global)
    method: int = 3
    database: str | Pairs | None = None
    corrector: PairMethod | None = None

    def __post_init__(self) -> None:
        validate_choice(self.method, (1, 2, 3), "residual method")
        if not isinstance(self.database, Pairs | None):
            validate_choice(self.database, ("matched", "paper"), "database")

    def with_explicit_database(self) -> Self:
        """Resolve the default of `database`.

        Returns
        -------
        Residual
            An unfitted copy whose `database` is the one that this model would use.
        """
        return replace(self, database=self._database)

    def learn(self, train: Faces) -> None:
        validate_two_people(train)
        reject_loaded_model(self.base)
        self.first = deepcopy(self.base) if self.method == 2 else Bicubic()
        self.first.fit(deepcopy(train), self.camera)  # a copy, in case it works in place
        matched = self._database == "matched"
        corrects_bicubic = matched and self.method != 2
        self.correctors = [
            self._fit_corrector(self._build_first_database(train), faint=not corrects_bicubic)
        ]
        if self.method == 3 and matched:
            once = self._estimate_uncorrected(self.camera.without_noise(train.images))
            once += self.correctors[0].estimate_held_out()
            database = remove_rounding_error(
                compute_residuals(once, train, self.camera), self.correctors[0]
            )
            self.correctors.append(self._fit_corrector(database, faint=True))
        elif self.method == 3:
            self.correctors *= 2

    def iterate_rounds(self, low: Array) -> list[Round]:
        """Return the intermediate images of each round of compensation.

        Parameters
        ----------
        low : (N, h, w) ndarray
            A stack of LR images.

        Returns
        -------
        list of Round
            Each has the stacks ``before``, ``low_residual``, ``correction`` and ``after``.
        """
        rounds = []
        high = self._estimate_uncorrected(low)
        for corrector in self.correctors:
            low_residual = low - self.camera.reduce(high)
            rounds.append(Round(high, low_residual, corrector.estimate(low_residual)))
            high = rounds[-1].after
        return rounds

    def estimate(self, low: Array) -> Array:
        return self.iterate_rounds(low)[-1].after

    @property
    def _prototype(self) -> PairMethod:
        """The method of which the correctors are copies."""
        return self.corrector or (self.base if isinstance(self.base, PairMethod) else Patch())

    @property
    def _database(self) -> str | Pairs:
        return self._prototype.best_database if self.database is None else self.database

    def _estimate_uncorrected(self, low: Array) -> Array:
        """Return the estimate to correct, unclipped where possible, as in the database."""
        first = self.first
        low = low.copy()
        return first.estimate(low) if isinstance(first, Upscaler) else first.upscale(low)

    def _build_first_database(self, train: Faces) -> Pairs:
        if isinstance(self.database, Pairs):
            return self.database
        if self._database == "paper" or self.method == 2:
            base = self.base
            fitted = replace(base).fit(train, self.camera) if isinstance(base, Global) else base
            return remove_rounding_error(residual_database(base, train, self.camera), fitted)
        return compute_residuals(
            self._estimate_uncorrected(self.camera.without_noise(train.images)), train, self.camera
        )

    def _fit_corrector(self, database: Pairs, *, faint: bool) -> PairMethod:
        model = (
            replace(self.corrector) if self.corrector else self._prototype.copy_for_residuals(faint)
        )
        return model.fit_pairs(database, self.camera)


def residual_database(method: Method, train: Faces, camera: Camera) -> Pairs:
    """Collect the errors that a method makes on each face when that person is left out.

    Parameters
    ----------
    method : Method
        An unfitted method, which is not changed.
    train : Faces
        HR training faces.
    camera : Camera
        The camera that makes the LR images.

    Returns
    -------
    Pairs
        The LR and HR residual of each training face.
    """
    train = padded(train, camera)
    return compute_residuals(estimate_leave_one_out(method, train, camera), train, camera)


def compute_residuals(estimates: Array, train: Faces, camera: Camera) -> Pairs:
    """Return the LR and HR residuals of these `estimates` of `train`."""
    errors = train.images - estimates
    return Pairs(camera.reduce(errors) + camera.jpeg_error(train.images), errors, train.people)


def remove_rounding_error(database: Pairs, estimator: Method) -> Pairs:
    """Zero the LR residuals of an exact `estimator`, so that a corrector cannot fit noise."""
    exact = isinstance(estimator, Global) and estimator.exact and not estimator.camera.jpeg
    return replace(database, low=0 * database.low) if exact else database
