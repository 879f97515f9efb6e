"""The state and the chart of a sweep over one control."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ...experiments import mean_over_people
from ...experiments.tables import format_score_heading
from ..charts import plot_curves, subplots
from ..marks import GREEN
from .settings import Setting, Unset, Values


@dataclass
class Sweep:
    """The scores of A and B on all test people, for each finished value of ``setting``."""

    setting: Setting
    score: str
    values: Values  # of all the controls, when the sweep began
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    finished: list[Any] = field(default_factory=list)
    errors: dict[str, list[str]] = field(default_factory=dict)  # the invalid values, by message
    stop_reason: str = ""

    @property
    def planned(self) -> dict[str, Any]:
        """The values to sweep, by their labels."""
        pairs = zip(self.setting.value_labels, self.setting.values, strict=True)
        return {label: value for label, value in pairs if not isinstance(value, Unset)}

    def get_curve_label(self, side: str, title: str) -> str:
        """Return the `title` of `side` on one line, without its fusion if that is being swept."""
        lines = title.split("\n")
        return lines[0] if self.setting.key == f"{side}/fusion" else " ".join(lines)

    def render_chart(self) -> bytes:
        """Return a PNG of each side's score and of their paired difference, with intervals."""
        labels = list(self.planned)
        rows = self.rows.copy()
        rows["position"] = rows["value"].map(labels.index)  # evenly spaced, as on the slider
        rows["method"] = [name.replace("$", r"\$") for name in rows["method"]]
        first, second = rows["method"].unique()
        by = ["method", "position"]
        figure, (upper, lower) = subplots(2, size=(600, 380), sharex=True, height_ratios=[3, 2])
        plot_curves(upper, mean_over_people(rows, self.score, by=by))
        difference = mean_over_people(rows, self.score, by=by, baseline=second)
        plot_curves(lower, difference, colours={first: GREEN}, label="A − B, person by person")
        heading = format_score_heading(self.score)
        upper.set_title(f"{heading}: means and 95% intervals over {rows.person.nunique()} people")
        lower.set(xlabel=self.setting.title, xlim=(-0.4, len(labels) - 0.6))
        lower.set_xticks(range(len(labels)), labels, parse_math=False)
        return figure._repr_png_()
