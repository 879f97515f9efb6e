import pandas as pd

from evaluation import fusion, real_clips
from facesr_lite.experiments.study import Study

QUICK_STUDY = Study(quick=True)


def test_the_baseline_is_the_best_on_average_and_never_the_prior():
    scores = {
        "tuned a": [30, 20],
        "tuned b": [26, 26],
        "least-squares": [25, 25],
        "prior": [40, 40],
    }
    rows = [
        {"noise": 0, "frames": 1, "method": method, "psnr": psnr}
        for method, pair in scores.items()
        for psnr in pair
    ]
    selected = fusion.select_best_classical(pd.DataFrame(rows))
    assert selected[selected["method"] == "best classical"]["psnr"].tolist() == [26, 26]


def test_the_prior_beats_every_tuned_baseline():
    psnr = fusion.evaluate_fusion(QUICK_STUDY)[0].table.set_index("method")["psnr"]
    assert psnr["prior"] > psnr["best classical"] + 0.5 > psnr["bicubic"] + 3


def test_carphone_gains_more_from_fusion_than_from_one_frame():
    (row,) = real_clips.evaluate_carphone_fusion(QUICK_STUDY)[0].table.to_dict("records")
    assert row["prior"] > max(row["bicubic"] + 1.2, row["blind, frame 0"] + 0.5)
