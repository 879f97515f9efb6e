"""Refining approximate landmarks, by the supervised descent method.

Each stage warps the face upright using the current landmarks, computes its histograms of oriented
gradients (HOG), and maps those linearly to a correction. One more linear map scores the result as
a face. HOG is normalised block by block, so it depends little on lighting or on skin tone.

The weights are learned from ORL by ``tools/train_finder.py``.

References
----------
Xiong and De la Torre, "Supervised descent method and its applications to face alignment", 2013.
Dalal and Triggs, "Histograms of oriented gradients for human detection", 2005.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Array
from ..geometry import UNIT_FACE, Similarity

WEIGHTS = Path(__file__).with_suffix(".npz")
VIEW_SIDE = 48  # pixels: the side of the upright view, for which the weights were trained
VIEW_EYE_DISTANCE = 20  # pixels: the eye distance in that view
UPRIGHT = UNIT_FACE * VIEW_EYE_DISTANCE + (VIEW_SIDE - 1) / 2  # the landmarks in that view
HOG = cv2.HOGDescriptor((VIEW_SIDE,) * 2, (12, 12), (6, 6), (6, 6), 12, _signedGradient=True)


@dataclass(frozen=True)
class SupervisedDescent:
    """A cascade of linear regressors for landmarks, and a linear face classifier.

    Parameters
    ----------
    stages : (S, F, 8) ndarray
        For each stage, the map from F features to the offsets of the eight coordinates.
    classifier : (F,) ndarray
        The map from the features to a score.

    References
    ----------
    Xiong and De la Torre, "Supervised descent method and its applications to face alignment", 2013.
    """

    stages: Array
    classifier: Array

    def refine(self, levels: list[Array], landmarks: Array) -> Array:
        """Move approximate landmarks onto the nearby face.

        Parameters
        ----------
        levels : list of ndarray
            The image pyramid from `make_octaves`.
        landmarks : (4, 2) ndarray
            The initial estimate.

        Returns
        -------
        (4, 2) ndarray
            The estimate after the last stage.
        """
        for weights in self.stages:
            offsets = (compute_descent_features(levels, landmarks) @ weights).reshape(4, 2)
            landmarks = Similarity.fit(landmarks, UPRIGHT).inverse.move(UPRIGHT + offsets)
        return landmarks

    def score(self, levels: list[Array], landmarks: Array) -> float:
        """Score how much the image at the landmarks looks like a face.

        Parameters
        ----------
        levels : list of ndarray
            The image pyramid from `make_octaves`.
        landmarks : (4, 2) ndarray
            The candidate.

        Returns
        -------
        float
            About 1 for a face with these landmarks, and about -1 for anything else.
        """
        return float(compute_descent_features(levels, landmarks) @ self.classifier)


@cache
def load_supervised_descent() -> SupervisedDescent:
    """Load the regressors and the classifier that come with the package.

    Returns
    -------
    SupervisedDescent
        The model, trained on ORL.
    """
    with np.load(WEIGHTS) as file:
        return SupervisedDescent(**{name: file[name].astype(np.float32) for name in file})


def make_octaves(grey: Array) -> list[Array]:
    """Build a Gaussian pyramid, in which each level is half the size of the previous one.

    Parameters
    ----------
    grey : (H, W) ndarray of uint8
        The image, which is level 0.

    Returns
    -------
    list of ndarray
        The levels. Pixel p of level k lies at ``p * 2**k`` in the image.
    """
    levels = [grey]
    while min(levels[-1].shape) > VIEW_SIDE:
        levels.append(cv2.pyrDown(levels[-1]))
    return levels


def warp_upright(levels: list[Array], landmarks: Array, margin: int = 0) -> Array:
    """Warp the face at `landmarks` to `UPRIGHT`, from the one of `levels` that will not alias."""
    to_image = Similarity.fit(landmarks, UPRIGHT + margin).inverse
    level = int(np.clip(np.log2(to_image.scale) + 0.4, 0, len(levels) - 1))
    to_level = Similarity(0.5**level) @ to_image
    return cv2.warpAffine(  # `geometry.sample` agrees, but makes the whole finder a sixth slower
        levels[level],
        to_level.matrix[:2],
        (VIEW_SIDE + 2 * margin,) * 2,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def compute_descent_features(levels: list[Array], landmarks: Array) -> Array:
    """Return the HOG of the upright face at `landmarks`, and a constant for the intercept."""
    return np.append(HOG.compute(warp_upright(levels, landmarks)), np.float32(1))
