from evaluation import bystanders, real_clips, tracking
from facesr_lite.experiments import Study

QUICK_STUDY = Study(quick=True)


def test_tempered_is_never_lost_in_the_tracker_tables():
    for experiment, column in [
        (tracking.evaluate_trackers, "lost"),
        (real_clips.evaluate_carphone_tracking, "reported lost"),
    ]:
        table = experiment(QUICK_STUDY)[0].table
        assert (table.query("method == 'tempered'")[column] == 0).all()
    assert tracking.evaluate_jump_recovery(QUICK_STUDY)[0].table["recovered"].sum() == 8


def test_the_bystander_table_counts_every_scene():
    table = bystanders.evaluate_bystanders(QUICK_STUDY)[0].table
    assert list(table["scene"]) == list(bystanders.SCENES)
    assert table["back"].sum() >= 4
