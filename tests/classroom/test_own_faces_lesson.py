from datetime import UTC, datetime
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from facesr_lite.data import as_picture
from facesr_lite.photos import photo_model
from notebooks.support.lesson_08.figures import load_photo_and_faces, make_example_photo
from notebooks.support.lesson_08.upload_widgets import ENLARGE, TRIAL, ClipExplorer, PhotoExplorer


@pytest.fixture
def explorer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return PhotoExplorer(make_example_photo(), photo_model())


def upload(explorer, name, content):
    if isinstance(content, Image.Image):
        content.save(file := BytesIO(), "PNG")
        content = file.getvalue()
    entry = {"name": name, "type": "", "size": len(content), "content": memoryview(content)}
    explorer.upload.value = [entry | {"last_modified": datetime.now(UTC)}]


def test_a_valid_upload_opens_and_an_invalid_one_is_reported(explorer, orl):
    explorer.controls["face"].value = 1
    upload(explorer, "me.png", as_picture(orl.images[0]))
    assert explorer.controls["face"].label == "1 of 1" and explorer.error is None
    upload(explorer, "<b>.png", b"junk")
    assert "&lt;b&gt;.png" in explorer.message.value and "unchanged" in explorer.message.value


def test_the_preview_of_a_large_face_shows_an_eye(explorer):
    upload(explorer, "large.png", make_example_photo().crop((0, 0, 204, 256)).resize((816, 1024)))
    before, _, _ = explorer.compare(ENLARGE, ())
    assert np.asarray(before.convert("L")).min() < 40  # the pupil


def test_a_missed_face_is_added_and_saved_but_gets_no_score(explorer, tmp_path):
    upload(explorer, "wall.png", Image.new("L", (90, 70), 99))
    explorer.add_face()
    explorer.save()
    with Image.open(tmp_path / "my-results/1/whole-photo.png") as saved:
        assert saved.size == (360, 280)
    assert (tmp_path / "my-results/1/face-1.png").exists()
    explorer.controls["mode"].value = TRIAL
    assert "no face was found here" in explorer.sheet.rows[0][1].title
    assert "2" in explorer.save()


def test_a_photo_without_a_face_does_not_stop_the_lesson(tmp_path, capsys):
    Image.new("L", (90, 70), 99).save(tmp_path / "wall.png")
    _, faces = load_photo_and_faces(tmp_path / "wall.png")
    assert len(faces) == 2 and "No face" in capsys.readouterr().out


def test_an_uploaded_clip_is_tracked_and_fused(orl, tmp_path):
    frames = [as_picture(orl.images[0]).rotate(0, translate=(x, 0)).reduce(2) for x in range(5)]
    for count in (3, 5):
        frames[0].save(tmp_path / f"{count}.gif", save_all=True, append_images=frames[1:count])
    explorer = ClipExplorer(tmp_path / "3.gif", orl[10:60])
    upload(explorer, "me.gif", (tmp_path / "5.gif").read_bytes())
    explorer.controls["time"].value = 100
    assert explorer.sheet.rows[0][0].title == "frame 4: tracked"
