"""Every experiment that ``facesr reproduce`` can run, by name and by group."""

from collections.abc import Callable, Iterable

from ..arrays import validate_choice
from . import filter_ablation, first_paper, second_paper
from .study import Finding, Study

Experiment = Callable[[Study], list[Finding]]
GROUPS: dict[str, dict[str, Experiment]] = {
    "first-paper": {
        "table-1": first_paper.table_1,
        "table-2": first_paper.table_2,
        "patch-size": first_paper.patch_size,
        "fold-0": first_paper.fold_0,
    },
    "second-paper": {
        "figure-2": second_paper.error_against_translation,
        "figure-3": second_paper.error_against_scale,
        "figure-4": second_paper.reconstruction,
        "particles": filter_ablation.error_against_particles,
        "ablation": filter_ablation.filter_ablation,
    },
}
GROUPS["papers"] = GROUPS["first-paper"] | GROUPS["second-paper"]


def select_experiments(names: Iterable[str]) -> dict[str, Experiment]:
    """Return the experiments in `names`, by name. A group's name stands for all its members."""
    experiments: dict[str, Experiment] = {}
    for name in names:
        validate_choice(name, [*GROUPS, *GROUPS["papers"]], "experiment")
        experiments |= GROUPS.get(name) or {name: GROUPS["papers"][name]}
    return experiments
