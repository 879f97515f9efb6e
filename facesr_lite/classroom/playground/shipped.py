"""The shipped networks as methods, and the settings under which their scores are valid."""

from dataclasses import dataclass
from typing import Any, Self

from ...arrays import Array
from ...camera import Camera
from ...data import Faces
from ...data.datasets import NAMES
from ...experiments.leaks import reject_other_folds
from ...still.networks import pretrained
from ...still.networks.storage import KINDS
from .settings import Setting, Unset, Values

NETWORKS = tuple(KINDS)
# The settings that "network" and "flow" were trained at. "blind" was trained on many cameras.
TRAINING_SETTINGS = {"data": "orl", "aligned": False, "blur": "bicubic", "noise": 0, "jpeg": None}
TOOLTIP = "The shipped weights, trained on ORL's fold 0. Never test them on its training people"


@dataclass(eq=False)
class Pretrained:
    """A shipped network as a method, whose ``fit`` loads the weights and learns nothing.

    A sweep and the playground refuse to score it on the people that it was trained on, or with a
    ``training_size``.

    Parameters
    ----------
    name : {"network", "blind", "flow"}
        The network to load.
    """

    name: str

    def fit(self, train: Faces, camera: Camera) -> Self:
        """Load the shipped weights.

        Parameters
        ----------
        train : Faces
            The training faces of the experiment. They are only checked.
        camera : Camera
            The camera of the experiment.

        Returns
        -------
        Pretrained
            This object.

        Raises
        ------
        ValueError
            If the factor of `camera` is not that of the weights. Outside a sweep, which checks its
            test faces directly, also if `train` comes from another fold of ORL than 0.
        """
        self.model = pretrained(self.name)
        if camera.factor != (factor := self.model.camera.factor):
            raise ValueError(
                f"factor is {camera.factor}; expected {factor} for the shipped weights"
            )
        reject_other_folds(train)
        return self

    def upscale(self, low: Array) -> Array:
        """Enlarge LR images with the shipped weights.

        Parameters
        ----------
        low : (h, w) or (N, h, w) ndarray
            The LR images.

        Returns
        -------
        (H, W) or (N, H, W) ndarray
            The HR estimates.
        """
        return self.model.upscale(low)


def can_use_shipped_weights(method: Any, values: Values) -> bool:
    """Return whether `method` has shipped weights that can replace a fit at these `values`."""
    required: Values = {"factor": 4, "training_size": Unset.ALL}
    if values["data"] == "orl":
        required["fold"] = 0
    if method != "blind":
        required |= TRAINING_SETTINGS
    return method in NETWORKS and all(values[key] == value for key, value in required.items())


def make_pretrained_setting(values: Values, side: str) -> Setting:
    """Return the checkbox of `side`. It starts unticked for custom faces, which may be ORL's."""
    key = f"{side}/{values[side]}/pretrained"
    return Setting(key, "pretrained", (False, True), values["data"] in NAMES, side, TOOLTIP)
