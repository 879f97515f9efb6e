from itertools import islice

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageSequence

from facesr_lite.cli import main
from facesr_lite.data import carphone_path
from facesr_lite.data.clips import read_pictures
from facesr_lite.experiments import carphone
from facesr_lite.photos.overlay import write_overlay
from facesr_lite.video import Track


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("FACESR_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "clip").mkdir()


@pytest.mark.parametrize("zoom", [0.5, 3])
def test_face_table_and_overlay(tmp_path, zoom, capsys):
    for index, image in enumerate(islice(read_pictures(carphone_path()), 11)):
        image.resize((int(192 * zoom), int(144 * zoom))).save(f"clip/{index}.png")
    command = ["track", "clip", "-o", "out", "--factor", "2"]
    assert main(command) == 0
    table = pd.read_csv("out/track.csv")
    points = (table.iloc[:, 1:9].to_numpy().reshape(-1, 4, 2) + 0.5) / zoom - 0.5
    assert not table.lost.any() and np.linalg.norm(points - carphone()[1][:11], axis=2).mean() < 3
    with Image.open("out/overlay.gif") as overlay, Image.open("out/face.png") as face:
        assert overlay.size == (480, 360)
        assert overlay.n_frames == 11 and face.mode == "RGB" and np.std(face) > 20
    assert main(command) == 1 and "--overwrite" in capsys.readouterr().err


def test_a_clip_without_a_face_writes_nothing(tmp_path, capsys):
    Image.new("L", (80, 60)).save("clip/0.png")
    assert main(["track", "clip", "-o", "out"]) == 1
    assert "no face" in capsys.readouterr().err and not (tmp_path / "out").exists()


def write_frames(count, black_count=0):
    frames = list(islice(read_pictures(carphone_path()), count))
    for index, image in enumerate([Image.new("RGB", frames[0].size)] * black_count + frames):
        image.save(f"clip/{index}.png")


def test_tracking_starts_at_the_first_frame_with_a_face(capsys):
    write_frames(3, black_count=2)
    assert main(["track", "clip", "-o", "out", "--factor", "2"]) == 0
    assert "frame 2" in capsys.readouterr().out
    assert pd.read_csv("out/track.csv").lost.tolist() == [1, 1, 0, 0, 0]
    with Image.open("out/face.png") as face:
        assert np.std(face) > 20


def test_an_interrupted_run_replaces_none_of_the_three_files(tmp_path, monkeypatch):
    def raise_interrupt(*_):
        raise KeyboardInterrupt

    write_frames(2)
    (tmp_path / "out").mkdir()
    for name in ("face.png", "track.csv", "overlay.gif"):
        (tmp_path / "out" / name).write_text("earlier")
    monkeypatch.setattr("facesr_lite.cli.track.write_overlay", raise_interrupt)
    assert main(["track", "clip", "-o", "out", "--factor", "2", "--overwrite"]) != 0
    assert [path.read_bytes() for path in (tmp_path / "out").iterdir()] == [b"earlier"] * 3


def read_gif_durations(path):
    with Image.open(path) as gif:
        return [frame.info["duration"] for frame in ImageSequence.Iterator(gif)]


def test_variable_frame_rate_reaches_the_table_and_the_overlay():
    first, *other_frames = islice(read_pictures(carphone_path()), 4)
    first.save("clip.png", save_all=True, append_images=other_frames, duration=[40, 200, 40, 500])
    assert main(["track", "clip.png", "-o", "out", "--factor", "2"]) == 0
    assert pd.read_csv("out/track.csv").time.tolist() == [0, 0.04, 0.24, 0.28]
    assert read_gif_durations("out/overlay.gif") == [40, 200, 40, 500]


@pytest.mark.parametrize("rate", [0.5, 29.97, 60, 240])
def test_the_overlay_lasts_as_long_as_the_clip(tmp_path, rate):
    image = Image.new("L", (48, 8))
    image.info["duration"] = 1000 / rate
    track = Track(np.zeros((60, 4, 2)), np.zeros(60, bool))
    write_overlay([image] * 60, track, tmp_path / "a.gif")
    durations = read_gif_durations(tmp_path / "a.gif")
    assert sum(durations) == pytest.approx(60_000 / rate, abs=20) and min(durations) >= 20
