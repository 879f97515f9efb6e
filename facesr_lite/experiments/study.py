"""The input of an experiment, a `Study`, and its output, a list of `Finding`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..data import Faces
from ..photos import load_faces
from .cases import Row, run_cases


@dataclass(frozen=True)
class Study:
    """The data set, the size and the execution options of an experiment.

    Parameters
    ----------
    dataset : str or Path
        A data set's name, or a directory of faces.
    quick : bool
        Whether to use fewer faces and trials, as the lessons do.
    seed : int
        The seed of every random choice.
    jobs : int, optional
        The number of joblib workers.
    checkpoint : Path, optional
        A file that stores finished rows for the next run, as for `sweep`.
    progress : bool
        Whether to show a progress bar.
    """

    dataset: str | Path = "orl"
    _: KW_ONLY
    quick: bool = False
    seed: int = 0
    jobs: int | None = None
    checkpoint: Path | None = None
    progress: bool = False

    def faces(self, *, aligned: bool = False) -> Faces:
        """Load the whole data set.

        Parameters
        ----------
        aligned : bool
            Whether to align the faces by their landmarks.

        Returns
        -------
        Faces
            All the faces, not yet split.
        """
        return load_faces(self.dataset, aligned=aligned)

    def run(self, measure: Callable, cases: Sequence[Row], *common: Any) -> pd.DataFrame:
        """Call a function on every case, with this study's workers and checkpoint.

        Parameters
        ----------
        measure : callable
            ``measure(*common, **case)`` returns a list of rows, each a dict.
        cases : sequence of dict
            The keyword arguments of each call.
        *common
            The positional arguments of every call.

        Returns
        -------
        DataFrame
            All the rows, in the order of `cases`.
        """
        return run_cases(measure, cases, common, self.jobs, self.checkpoint, self.progress)


@dataclass(frozen=True)
class Curves:
    """The specification of a chart: the ``average`` of ``y`` against ``x``, a line per ``by``."""

    x: str
    y: str
    by: str
    xlabel: str
    ylabel: str
    _: KW_ONLY
    average: str = "mean"
    logx: bool = False
    logy: bool = False
    only: Sequence[str] = ()  # the lines to draw, if not all


@dataclass(frozen=True)
class Finding:
    """One result of an experiment.

    Parameters
    ----------
    name : str
        The stem of the files that the result is saved in.
    title : str
        The heading of its table and its figure.
    rows : DataFrame
        Every measurement.
    table : DataFrame
        A short, rounded summary.
    curves : sequence of Curves
        The charts to draw from `rows`.
    pictures : dict of str to (H, W) ndarray, optional
        Example images by title.
    """

    name: str
    title: str
    rows: pd.DataFrame
    table: pd.DataFrame
    _: KW_ONLY
    curves: Sequence[Curves] = ()
    pictures: Mapping[str, Any] | None = None
