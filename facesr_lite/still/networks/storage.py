"""Loading a saved network, or one of the three that come with the package."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Array, validate_choice, validate_integer, validate_non_negative
from ...camera import Camera
from .blind import Blind
from .flow import Flow
from .model_file import ModelFileError, read_model_file
from .network import Network
from .resnet import count_blocks, initial_weights
from .training import Progress

KINDS: dict[str, type[Network]] = {"network": Network, "blind": Blind, "flow": Flow}
SHIPPED = Path(__file__).with_name("weights")


def pretrained(name: str) -> Any:
    """Load a network that comes with the package, for factor 4.

    It was trained on ``load_faces("orl").split(0)[0]``, so test it on no other fold of ORL.

    Parameters
    ----------
    name : {"network", "blind", "flow"}
        The network for a known camera, for an unknown camera, or for sampling.

    Returns
    -------
    Network, Blind or Flow
        The fitted model.

    Examples
    --------
    >>> pretrained("blind").upscale(np.full((10, 12), 0.5)).shape
    (40, 48)
    """
    validate_choice(name, KINDS, "pretrained model")
    model = load_model(SHIPPED / f"{name}.npz")
    model.is_shipped = True
    return model


def load_model(path: str | PathLike[str]) -> Any:
    """Load a network that ``model.save(path)`` wrote. No code from the file is executed.

    Parameters
    ----------
    path : str or path-like
        The file.

    Returns
    -------
    Network, Blind or Flow
        The fitted model.

    Raises
    ------
    ValueError
        If the file is truncated, inconsistent, of a newer format or not a model.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as directory:
    ...     pretrained("flow").save(f"{directory}/flow.npz")
    ...     load_model(f"{directory}/flow.npz").width
    40
    """
    with Path(path).expanduser().open("rb") as file:
        try:
            return _rebuild_model(*read_model_file(file))
        except ModelFileError as error:
            raise ValueError(f"{path} is not a whole facesr-lite model: {error}") from None
        except Exception as error:  # a foreign file can fail in any way
            raise ValueError(
                f"{path} is not a whole facesr-lite model: it is truncated, damaged, or another "
                "kind of file. Save it again with model.save(path)"
            ) from error


def _rebuild_model(settings: dict[str, Any], arrays: dict[str, Array]) -> Network:
    model = KINDS[settings["kind"]](**settings["options"])
    model.camera = Camera(**settings["camera"])
    height, width = settings["shape"]
    model.shape = validate_integer(height, "height"), validate_integer(width, "width")
    model.is_loaded = True
    model.training_hash = settings.get("training_hash")
    vars(model).update({name: settings[name] for name in ("seed", "last_step", "scale")})
    weights = {name: array.astype(np.float32) for name, array in arrays.items()}
    model.progress = Progress(weights, settings["step"])
    _validate_settings(model)
    if not np.isfinite(model.upscale(np.eye(2))).all():
        raise ValueError("the weights are not finite")
    model.is_shipped = settings.get("is_shipped", False)  # last: the run above is not a scoring
    return model


def _validate_settings(model: Network) -> None:
    """Raise ValueError unless the loaded settings are in range and describe the loaded weights."""
    validate_integer(model.seed, "seed", minimum=0)
    step = validate_integer(model.progress.step, "step", minimum=0)
    if step > validate_integer(model.last_step, "last_step"):
        raise ModelFileError(f"step is {step}; expected at most {model.last_step}")
    if validate_non_negative(model.scale, "scale") == 0:
        raise ModelFileError("scale is 0; expected a positive number")
    weights = model.progress.weights
    input_count, width = weights["first.kernel"].shape[2:]
    for name, expected in {"width": width, "blocks": count_blocks(weights)}.items():
        if (actual := getattr(model, name)) != expected:
            raise ModelFileError(f"{name} is {actual}; expected {expected}, as its weights")
    template = initial_weights(
        input_count, width, model.blocks, model._cell_size**2, **model._layer_options
    )
    for name in sorted(weights | template):
        shape, expected_shape = (
            group[name].shape if name in group else None for group in (weights, template)
        )
        if shape != expected_shape:
            raise ModelFileError(
                f"{name} has shape {shape}; expected {expected_shape} "
                f"for a {type(model).__name__} at factor {model.camera.factor}"
            )
