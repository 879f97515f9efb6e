"""The file format of a saved network: NumPy's ``.npz``, with the settings as one JSON string."""

import json
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from ...files import write_atomically

FORMAT = 1  # raise it, and migrate older files, if a network's inputs or layers change


def write_model_file(path: str | PathLike[str], settings: dict, weights: dict[str, Any]) -> None:
    """Write `settings` and `weights` to exactly `path`, atomically."""
    text = json.dumps(settings, default=np.generic.item)
    with write_atomically(Path(path).expanduser()) as temporary, temporary.open("wb") as file:
        np.savez(file, facesr_format=FORMAT, settings=text, **weights)


def read_model_file(file: BinaryIO) -> tuple[dict, dict[str, Any]]:
    """Return the settings and the weights in `file`, without unpickling anything."""
    arrays = dict(np.load(file, allow_pickle=False))
    if (version := int(arrays.pop("facesr_format"))) != FORMAT:
        raise ModelFileError(f"format is {version}; expected {FORMAT}, so upgrade facesr-lite")
    return json.loads(str(arrays.pop("settings"))), arrays


class ModelFileError(ValueError):
    """A model file has an unknown format, or settings that contradict its weights."""
