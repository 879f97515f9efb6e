"""What the tracking experiments share: the camera, the test faces, and clips made from them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from ..arrays import Array
from ..caching import cache_latest_call
from ..camera import Camera
from ..data import Faces
from ..data.align import eye_distance
from ..video import Clip, PartModel, make_clip, tracking_model
from ..video.synthetic import film
from ..video.tracks import landmark_error, motion_error
from .cases import Row
from .study import Study

CAMERA = Camera(4, blur="box", noise=5 / 255)
MOTION_NOISE = 3 / 255  # extra noise per LR pixel of movement, which stands in for motion blur
RECOVERED = 1.0  # LR pixels; a smaller landmark error after a jump counts as a recovery

_fit_tracking_model = cache_latest_call(tracking_model)  # consecutive experiments share it


@dataclass(frozen=True)
class Trials:
    """A part model and test faces, from which numbered, reproducible clips are made.

    Parameters
    ----------
    parts : PartModel
        A model fitted on other people than `test`.
    test : Faces
        The faces to make clips of, with landmarks.
    seed : int
        With the trial number, it determines each clip.
    """

    parts: PartModel
    test: Faces
    seed: int = 0

    @classmethod
    def of(cls, study: Study) -> Self:
        """Fit the part model on the training people of fold 0.

        Parameters
        ----------
        study : Study
            The data set and the seed.

        Returns
        -------
        Trials
            The trials on the test people of fold 0.
        """
        train, test = study.faces().split(0)
        return cls(_fit_tracking_model(train), test, study.seed)

    def get_labels(self, trial: int) -> Row:
        """Return the columns that identify a trial in a table.

        Parameters
        ----------
        trial : int
            The trial number.

        Returns
        -------
        dict
            ``trial`` and the index of its ``person``, for intervals over people.
        """
        return {"trial": trial, "person": trial % (self.test.person_numbers.max() + 1)}

    def face(self, trial: int) -> tuple[Array, Array]:
        """Return the face of a trial. Every person is used once before any is used again.

        Parameters
        ----------
        trial : int
            The trial number.

        Returns
        -------
        image : (H, W) ndarray
            The HR image.
        landmarks : (4, 2) ndarray
            Its landmarks.
        """
        people = self.test.person_numbers
        repetition, person = divmod(trial, people.max() + 1)
        index = np.resize(np.flatnonzero(people == person), repetition + 1)[-1]
        return self.test.images[index], self.test.require_landmarks()[index]

    def make_rng(self, trial: int, stream: int = 0) -> np.random.Generator:
        """Create a random generator for a trial.

        Parameters
        ----------
        trial : int
            The trial number.
        stream : int
            Selects an independent stream: 0 for the tracker, 1 for the clip and 2 for the start.

        Returns
        -------
        Generator
            The same sequence for the same arguments.
        """
        return np.random.default_rng([self.seed, trial, stream])

    def make_random_walk_clip(
        self, trial: int, camera: Camera = CAMERA, **options: Any
    ) -> tuple[Clip, Array]:
        """Make a clip in which the trial's face moves at random.

        Parameters
        ----------
        trial : int
            The trial number.
        camera : Camera
            The camera that captures the frames.
        **options
            Options of `make_clip`.

        Returns
        -------
        clip : Clip
            The frames and their ground truth.
        start : (4, 2) ndarray
            The landmarks in frame 0, with the default error of `Clip.rough_start`.
        """
        options = {"motion_noise": MOTION_NOISE} | options
        clip = make_clip(*self.face(trial), camera, rng=self.make_rng(trial, 1), **options)
        return clip, clip.rough_start(rng=self.make_rng(trial, 2))

    def make_jump_clip(
        self, trial: int, *, shift: float = 0, scale: float = 1, factor: int = 2, noisy: bool = True
    ) -> tuple[Clip, Camera]:
        """Make a clip of two frames, between which the trial's face jumps and grows.

        Parameters
        ----------
        trial : int
            The trial number.
        shift : float
            The length of the jump in eye distances. Its direction is random.
        scale : float
            The size of the face in frame 1, relative to frame 0.
        factor : int
            The camera's factor.
        noisy : bool
            Whether the noise grows with the length of the jump.

        Returns
        -------
        clip : Clip
            The two frames and their ground truth.
        camera : Camera
            The camera that captured them.
        """
        image, landmarks = self.face(trial)
        rng = self.make_rng(trial, 1)
        eye_pixels = eye_distance(landmarks) / factor
        camera = replace(CAMERA, factor=factor)
        clip = film(
            image,
            landmarks,
            camera,
            shifts=[0, shift * eye_pixels * np.exp(2j * np.pi * rng.random())],
            zooms=[1, scale],
            motion_noise=MOTION_NOISE * noisy,
            margin=int(1.5 * eye_pixels),
            rng=rng,
        )
        return clip, camera


def compute_track_errors(landmarks: Array, clip: Clip) -> Row:
    """Return the mean landmark and motion errors of `landmarks` in `clip`, in LR pixels."""
    return {
        "landmark error": landmark_error(landmarks, clip.landmarks).mean(),
        "motion error": motion_error(landmarks, clip.landmarks).mean(),
    }


def tabulate_means(
    rows: pd.DataFrame, index: Any, columns: str, values: str, digits: int
) -> pd.DataFrame:
    """Pivot `rows` into means of `values`, rounded to `digits` decimals and in order of rows."""
    table = rows.pivot_table(
        values, index, columns, lambda scores: scores.mean(skipna=False), sort=False
    )
    return table.round(digits).rename_axis(columns=None).reset_index()
