"""Score methods over a grid of settings, with one table row for each test image."""

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ..arrays import Array, Seed
from ..camera import Camera
from ..data import Faces
from ..data.align import shifted
from ..metrics import psnr, ssim
from . import grids
from .cases import Row, run_cases
from .grids import Data, Grid, LoadedData, Metrics
from .leaks import guard_shipped_weights
from .options import configured, fitted, method_options

CAMERA_SETTINGS = ("factor", "blur", "noise", "jpeg")
TEST_CAMERA_SETTINGS = ("test_blur", "test_noise", "test_jpeg")
SCENE_SETTINGS = (*CAMERA_SETTINGS, *TEST_CAMERA_SETTINGS, "training_size", "shift", "fold")
DEFAULT_METRICS: Row = {"psnr": psnr, "ssim": ssim}
IMAGE_COLUMNS = ("image", "person", "seconds", "fit_seconds")  # beside the labels and the metrics


def sweep(
    methods: Any,
    grid: Grid | None = None,
    data: Data = "orl",
    *,
    metrics: Metrics | None = None,
    rng: Seed = 0,
    timed: bool = False,
    jobs: int | None = None,
    checkpoint: str | Path | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Fit and score every method at every combination of settings.

    Parameters
    ----------
    methods : str, class, object, list or dict
        Names, or your own classes or objects with ``fit`` and ``upscale``. A dict also labels them.
    grid : dict of str to list, optional
        The values to try for each name. The names are ``factor``, ``blur``, ``noise`` and ``jpeg``
        for the camera; ``test_blur``, ``test_noise`` and ``test_jpeg`` for the test images only;
        ``training_size``, ``fold`` and ``shift`` (of the test faces, in HR pixels); and any
        method's option.
    data : str, Path, Faces or (Faces, Faces)
        A data set's name, a directory or `Faces`, to be split by person, or ``(train, test)``.
    metrics : dict of str to callable, optional
        Further score columns. ``function(estimate, truth)`` returns a number for one image.
    rng : int or Generator
        Determines the noise and the training faces, which are the same for every method.
    timed : bool
        Whether to add the columns ``fit_seconds`` and ``seconds`` (per face). They are the only
        columns that differ between runs.
    jobs : int, optional
        The number of joblib workers.
    checkpoint : str or Path, optional
        A file that stores finished rows for the next run. Rows that depend on a class or a function
        of yours are reused only if it has a ``checkpoint_version`` attribute.
    progress : bool
        Whether to show a progress bar.

    Returns
    -------
    DataFrame
        A row for each method, combination and test image. The columns are ``method``, the names in
        `grid`, ``image``, ``person``, ``psnr``, ``ssim`` and the names in `metrics`.

    Raises
    ------
    ValueError
        If a name or a value in `grid` is invalid, or if a test person is also a training person.

    Examples
    --------
    >>> table = sweep(["bicubic", "eigenface"], {"noise": [0, 0.1], "components": [30]})
    >>> table.pivot_table("psnr", "noise", "method").shape
    (2, 2)
    """
    columns = (*IMAGE_COLUMNS, *DEFAULT_METRICS)
    cases = list(grids.iter_cases(methods, grid, list_grid_options, SCENE_SETTINGS, columns))
    metrics = grids.validate_metrics(metrics, [*IMAGE_COLUMNS, *cases[0]["labels"]])
    for case in cases:  # an invalid value should raise before the first fit
        make_cameras(case["settings"])
        configured(case["method"], **case["options"])
        case["metrics"] = metrics
    common = (grids.load_data(data), grids.as_seed(rng), timed)
    return run_cases(score_method, cases, common, jobs, checkpoint, progress)


@dataclass(frozen=True)
class Scene:
    """The faces, the cameras and the test images for one combination of a sweep's settings.

    Parameters
    ----------
    train, test : Faces
        The training and the test faces, which share no person.
    camera : Camera
        The camera that methods are fitted for.
    test_camera : Camera
        The camera that captured `low`.
    truth : (N, H, W) ndarray
        The HR test images, after any ``shift``.
    low : (N, h, w) ndarray
        The LR test images.
    """

    train: Faces
    test: Faces
    camera: Camera
    test_camera: Camera
    truth: Array
    low: Array

    @classmethod
    def of(cls, faces: LoadedData, settings: Grid, rng: int = 0) -> Self:
        """Build the scene that `sweep` uses for one combination of settings.

        Parameters
        ----------
        faces : Faces or (Faces, Faces)
            The faces to split by person, or ``(train, test)``.
        settings : dict
            One value for each name, as in the grid of `sweep`. Methods' options are ignored.
        rng : int
            The seed of the noise and of the choice of training faces.

        Returns
        -------
        Scene
            The split faces, with every test image captured.
        """
        train, test = grids.split_faces(faces, settings, rng)
        camera, test_camera = make_cameras(settings)
        truth = shifted(test.images, settings.get("shift", 0))
        return cls(train, test, camera, test_camera, truth, test_camera.capture(truth, rng=rng))


def make_cameras(settings: Grid) -> tuple[Camera, Camera]:
    """Return the training camera and the test camera that `settings` describe."""
    camera = Camera(**grids.select_items(settings, CAMERA_SETTINGS))
    changes = grids.select_items(settings, TEST_CAMERA_SETTINGS)
    return camera, replace(camera, **{key.removeprefix("test_"): changes[key] for key in changes})


def list_grid_options(method: Any) -> list[str]:
    """Return the options of `method` that a grid can set. ``jpeg`` always sets the camera."""
    return [name for name in method_options(method) if name != "jpeg"]


def score_method(
    faces: LoadedData,
    rng: int,
    timed: bool,
    method: Any,
    options: Row,
    settings: Row,
    labels: Row,
    metrics: Metrics | None = None,
) -> list[Row]:
    """Fit `method` with `options` at `settings`, and return its rows, which begin with `labels`."""
    scene = Scene.of(faces, settings, rng)
    with guard_shipped_weights(scene.test, settings):
        start_time = time.perf_counter()
        model = fitted(method, scene.train, scene.camera, **options)
        fit_time = {"fit_seconds": time.perf_counter() - start_time} if timed else {}
        return [labels | row | fit_time for row in score_model(model, scene, metrics, timed)]


def score_model(model: Any, scene: Scene, metrics: Metrics | None, timed: bool) -> list[Row]:
    """Return a row of scores for each test image of `scene`, as the fitted `model` enlarges it."""
    if timed:
        model.upscale(scene.low[:1])  # a first call may have to load or compile code
    start_time = time.perf_counter()
    estimates = model.upscale(scene.low)
    timing = {"seconds": (time.perf_counter() - start_time) / len(estimates)} if timed else {}
    metrics = DEFAULT_METRICS | dict(metrics or {})
    return [
        {"image": index, "person": person}
        | grids.compute_metrics(metrics, estimates[index], scene.truth[index])
        | timing
        for index, person in enumerate(scene.test.people)
    ]
