"""The playground's settings. Each has a short list of values, for its control and its sweep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ...experiments import CLIP_SETTINGS
from ...experiments.tables import count_distinguishing_digits, format_setting
from ...psf import BLURS

type Values = dict[str, Any]  # by `Setting.key`
type OptionValues = Mapping[str, Sequence[Any]]  # the values to offer, by an option's name
SIDES = ("A", "B")
DATA_KEYS = ("data", "aligned", "fold")  # they determine the training and the test faces
NOISE_KEYS = ("noise", "test_noise")  # their controls show grey levels, as the lessons do


class Unset(StrEnum):
    """The values of a control that omit its setting."""

    SAME = "same"
    ALL = "all"


@dataclass(frozen=True)
class Setting:
    """One control. It is in ``tab``, or always visible if that is empty.

    The ``key`` is ``"noise"`` for a shared setting, ``"A/fusion"`` for a setting of one side, and
    ``"A/patch/radius"`` for a method's option, so that each method keeps its own values.
    """

    key: str
    label: str
    values: tuple[Any, ...]
    default: Any
    tab: str = ""
    tooltip: str = ""
    none_label: str = "off"  # the text for a value of None

    @property
    def name(self) -> str:
        """The name of the setting or the option in a sweep's grid."""
        return self.key.rpartition("/")[2]

    @property
    def side(self) -> str:
        """``"A"`` or ``"B"``, or empty for a shared setting."""
        return self.key[0] if "/" in self.key or self.key in SIDES else ""

    @property
    def title(self) -> str:
        """The label with its side, for use outside its tab."""
        return f"{self.label} of {self.side}" if "/" in self.key else self.label

    @property
    def value_labels(self) -> list[str]:
        """A distinct text for each value."""
        values = self.values
        if self.key in NOISE_KEYS:
            values = tuple(value if value is Unset.SAME else 255 * value for value in values)
        digits = count_distinguishing_digits(values, minimum=4)
        return [
            self.none_label if item is None else format_setting(item, digits) for item in values
        ]

    def get_label(self, value: Any) -> str:
        """Return the text for `value`, which is one of ``values``."""
        return self.value_labels[self.values.index(value)]

    @property
    def is_view_only(self) -> bool:
        """Whether the scores over all test people are independent of this setting."""
        return self.tab == "View" or self.key in ("face", "frame")

    @property
    def is_sweepable(self) -> bool:
        """Whether a score can be plotted against this setting."""
        is_fixed = self.key in (*SIDES, *DATA_KEYS, "seed") or self.name == "pretrained"
        return not (is_fixed or self.is_view_only)


def make_tab(tab: str, defaults: Values, **controls: tuple[str, tuple, str]) -> list[Setting]:
    """Return a setting in `tab` for each ``key=(label, values, tooltip)`` in `controls`.

    It starts at its entry in `defaults`, or else at its first value.
    """
    return [
        Setting(key, label, values, defaults.get(key, values[0]), tab, tooltip)
        for key, (label, values, tooltip) in controls.items()
    ]


# Each list of values spans the useful range of its setting in at most about ten steps.
BLUR = (*BLURS, 0.25, 0.5, 0.75, 1.0, 1.5)
NOISE = tuple(level / 255 for level in (0, 2, 5, 10, 15, 20, 30, 40, 50))
JPEG = (None, 95, 80, 60, 40, 20, 10)
POSITIONS = tuple(step / 20 for step in range(21))
TEST_ONLY = "For the test faces only. The methods are still fitted for the camera above"
DATA = make_tab(
    "Data",
    {"training_size": Unset.ALL},
    aligned=("aligned", (False, True), "Align the faces by their landmarks"),
    fold=("fold", (0, 1, 2, 3, 4), "Which fifth of the people is tested"),
    training_size=("training faces", (10, 20, 40, 80, 160, Unset.ALL), "Images to learn from"),
    seed=("random seed", tuple(range(10)), "The seed of the noise and of every random choice"),
)
CAMERA_CONTROLS = {
    "factor": ("factor", (2, 3, 4, 6, 8), "HR pixels across an LR pixel"),
    "blur": ("blur", BLUR, "A name, or a Gaussian's width in LR pixels"),
    "noise": ("noise (levels)", NOISE, "The standard deviation in grey levels, where white is 255"),
    "jpeg": ("JPEG quality", JPEG, "A lower quality compresses more"),
}
IMAGE_CAMERA = make_tab(
    "Camera",
    {"factor": 4, "blur": "bicubic"},
    **CAMERA_CONTROLS,
    test_blur=("test blur", (Unset.SAME, *BLUR), TEST_ONLY),
    test_noise=("test noise (levels)", (Unset.SAME, *NOISE), TEST_ONLY),
    test_jpeg=("test JPEG", (Unset.SAME, *JPEG), TEST_ONLY),
    shift=("test shift", tuple(range(9)), "Translates the test faces, in HR pixels"),
)
CRF = ("H.264 loss", (None, 18, 23, 28, 33, 38), "The constant rate factor")
VIDEO_CAMERA = make_tab("Camera", CLIP_SETTINGS, **CAMERA_CONTROLS, crf=CRF)
CLIP = make_tab(
    "Clip",
    CLIP_SETTINGS,
    frames=("frames", (2, 5, 10, 20, 40), "The length of the clip"),
    motion=("motion", (0.0, 0.25, 0.5, 1.0, 2.0, 3.0), "LR pixels per frame"),
    zoom=("scale change", (0.0, 0.01, 0.02, 0.04, 0.08), "Relative change per frame"),
    rotation=("rotation", (0.0, 1.0, 2.0, 4.0, 8.0), "Degrees per frame"),
    brightness=("flicker", (0.0, 0.02, 0.05, 0.1, 0.2), "Relative change per frame"),
    occlusion=("occlusion", (0.0, 0.2, 0.4, 0.6, 0.8), "Fraction of frames that hide the mouth"),
    start_error=("start error", (0.0, 0.02, 0.04, 0.08, 0.16), "In frame 0, in eye distances"),
)
VIEW = make_tab(
    "View",
    {"magnify": 4, "centre_x": 0.3, "centre_y": 0.45},
    large=("show large", ("results", "errors", "zoom"), "The row of large pictures"),
    magnify=("zoom", (2, 4, 8), "Magnifies the orange box"),
    centre_x=("zoom across", POSITIONS, "Moves the orange box"),
    centre_y=("zoom down", POSITIONS, "Moves the orange box"),
)
COMMON = DATA + VIEW
