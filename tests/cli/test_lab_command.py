import os
from pathlib import Path

import nbformat

from facesr_lite.cli import main


def test_a_students_edits_survive(tmp_path):
    assert main(["lab", str(tmp_path), "--no-open"]) == 0
    first, second, *_ = sorted(tmp_path.glob("*.ipynb"))
    original = second.read_bytes()
    first.write_text("my work")
    second.unlink()
    assert main(["lab", str(tmp_path), "--no-open"]) == 0
    assert first.read_text() == "my work" and second.read_bytes() == original


def test_the_student_edition_lacks_only_the_solutions(tmp_path):
    main(["lab", str(tmp_path / "full"), "--no-open"])
    main(["lab", str(tmp_path / "student"), "--no-open", "--student"])
    for path in (tmp_path / "full").glob("*.ipynb"):
        full, student = (
            nbformat.read(notebook, 4).cells
            for notebook in (path, tmp_path / "student" / path.name)
        )
        assert student == [cell for cell in full if "<summary>Solution" not in cell.source]


def test_kernels_get_the_data_directory_and_one_thread(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"FACESR_DATA": "faces", "MKL_NUM_THREADS": "3"})
    monkeypatch.setattr("jupyterlab.labapp.LabApp.launch_instance", lambda options: None)
    main(["lab", "course"])
    assert Path(os.environ["FACESR_DATA"]).resolve() == tmp_path.resolve() / "faces"
    assert (os.environ["OPENBLAS_NUM_THREADS"], os.environ["MKL_NUM_THREADS"]) == ("1", "3")
