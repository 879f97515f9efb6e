"""The conclusions in docs/results.md, on the quick size of each experiment."""

from dataclasses import astuple

import numpy as np

from facesr_lite.experiments import filter_ablation, second_paper
from facesr_lite.experiments.study import Study
from facesr_lite.experiments.trials import Trials
from facesr_lite.video import LITERAL, REPAIRED

QUICK = Study("orl", quick=True)


def test_trials_visit_every_person_and_repeat_exactly():
    trials = Trials.of(QUICK)
    first_images = trials.test.one_each().images
    assert np.array_equal([trials.face(n)[0] for n in range(len(first_images))], first_images)
    assert not np.array_equal(trials.face(len(first_images))[0], first_images[0])
    assert np.array_equal(*(trials.make_random_walk_clip(3, frames=2)[0].frames for _ in range(2)))


def test_the_literal_filter_misses_the_jumps_that_lucas_kanade_and_tempered_make():
    _, steady = second_paper.error_against_translation(QUICK)
    for finding in (steady, *second_paper.error_against_scale(QUICK)):
        error = finding.rows.groupby("method")["error"].median()
        assert max(error["lucas-kanade"], error["tempered"]) < 0.7
        assert error["literal"] > 2


def test_parts_beat_bicubic_only_under_heavy_noise():
    (finding,) = second_paper.reconstruction(QUICK)
    gain = finding.table["parts"] - finding.table["bicubic"]
    assert gain.iloc[0] < 0 < gain.iloc[-1]


def test_neither_repair_is_enough_alone_and_particles_are_no_substitute():
    (finding,) = filter_ablation.filter_ablation(QUICK)
    literal, shared, likelihood, resampling, both = finding.table["mouth in view"][:5]
    assert both < shared < 0.7 * literal
    assert 1.5 * both < min(literal, likelihood, resampling)
    (finding,) = filter_ablation.error_against_particles(QUICK)
    assert finding.table["literal"].min() > finding.table["parts"][1]


def test_each_row_of_the_ablation_changes_one_ingredient():
    for name, design in filter_ablation.DESIGNS.items():
        base = LITERAL if name.startswith("literal") else REPAIRED
        changed = sum(a != b for a, b in zip(astuple(design), astuple(base), strict=True))
        assert changed == ("+" in name or "without" in name), name
