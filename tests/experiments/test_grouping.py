"""Different methods and settings are never averaged into one row."""

import numpy as np
import pandas as pd
import pytest

from facesr_lite.classroom import plot_sweep
from facesr_lite.experiments import report_table, summarise, sweep, sweep_clips


class Offset:
    def __init__(self, noise=0.0, clip=0.0, psnr=0.0):
        self.offset = noise + clip

    def fit(self, train, camera):
        self.camera = camera

    def upscale(self, low):
        return self.camera.enlarge(low) + self.offset


@pytest.fixture(scope="module")
def data(orl):
    return orl[40:200:10], orl[:40:10]


def test_two_lambdas_get_two_rows(data):
    fusions = [
        lambda frames, track, train, camera: camera.enlarge(frames[0]),
        lambda frames, track, train, camera: 0 * camera.enlarge(frames[0]),
    ]
    means = summarise(sweep_clips("true track", {"fusion": fusions, "frames": 2}, data))["mean"]
    assert means["true track", "<lambda> #1"] > 20 > 10 > means["true track", "<lambda> #2"]


@pytest.mark.parametrize("order", [1, -1])
def test_concatenated_tables_keep_their_settings(data, order):
    metrics = {"is_sharp": lambda estimate, truth: abs(estimate - truth).mean() < 0.055}
    first = sweep("bicubic", {"noise": 0.05}, data)
    grid = {"noise": 0.05, "iterations": [1, 50]}
    second = sweep("back-projection", grid, data, metrics=metrics)
    table = pd.concat([*[first, second][::order], first])  # identical rows may repeat
    expected = second.groupby("iterations").psnr.mean().to_numpy()
    assert summarise(table)["mean"]["back-projection"].tolist() == pytest.approx(expected)
    gains = summarise(table, baseline="bicubic")["mean"]
    assert gains.tolist() == pytest.approx(expected - first.psnr.mean())
    assert len(report_table(table, baseline="bicubic").splitlines()) == 2 + 3


def test_indistinguishable_sweeps_are_refused_until_labelled(data):
    tables = [sweep("bicubic", {"noise": 0.1}, data, rng=rng) for rng in (0, 1)]
    with pytest.raises(ValueError, match="several values of psnr"):
        summarise(pd.concat(tables))
    labelled = pd.concat([table.assign(run=run) for run, table in enumerate(tables)])
    assert summarise(labelled)["mean"].tolist() == pytest.approx([t.psnr.mean() for t in tables])


def test_a_baseline_from_another_camera_is_refused(data):
    table = pd.concat([sweep("bicubic", data=data), sweep("global", {"noise": 0.1}, data)])
    with pytest.raises(ValueError, match="no rows to pair"):
        summarise(table, baseline="bicubic")


def test_values_that_agree_to_six_digits_stay_distinct(data):
    table = sweep("bicubic", {"blur": [0.5000001, 0.5000002], "noise": [0, 0.1]}, data)
    assert report_table(table, baseline=None).count("0.5000002") == 2
    assert len(plot_sweep(table, x="noise").axes[0].get_legend().get_texts()) == 2


@pytest.mark.parametrize("baseline", [None, "bicubic"])
def test_a_nan_score_makes_the_mean_nan(data, orl, baseline):
    table = sweep(["bicubic", "global"], data=(data[0], orl[:40:5]))
    table.loc[table.index[-1], "psnr"] = np.nan
    means = summarise(table, baseline=baseline)
    assert np.isnan(means["mean"]["global"]) and means.people["global"] == 4


@pytest.mark.parametrize("name", ["noise", "psnr"])
def test_an_option_named_like_a_setting_or_a_column_is_refused(data, name):
    with pytest.raises(ValueError, match=f"model_{name}"):
        sweep(Offset, {name: [0, 0.2]}, data)


def test_an_option_named_clip_is_a_setting(data):
    assert len(summarise(sweep(Offset, {"clip": [0, 0.2]}, data))) == 2


@pytest.mark.parametrize("name", ["motion", "lost"])
def test_a_tracker_option_named_like_a_setting_or_a_column_is_refused(data, name):
    def keep_start(frames, start, parts, camera, rng, motion=0, lost=0):
        return [start] * len(frames)

    with pytest.raises(ValueError, match=f"grid name '{name}'"):
        sweep_clips(keep_start, {name: [0, 1], "frames": 2}, data)
