"""Every student gets a row, and every file a row or a note, whatever the layout."""

import io
import os
import tarfile
import zipfile

import nbformat
import pytest

from instructor import archives
from instructor.submissions import collect_submissions

SEVERAL = "one of several notebooks that were sent together"
# For each platform: the path of a student's file, and the label of that student's row.
LAYOUTS = {
    "Moodle": ("{name} Ng_{id}_assignsubmission_file_/{file}", "{name} Ng_{id}"),
    "Moodle 4": ("{name} Ng_{id}_assignsubmission_file/{file}", "{name} Ng_{id}"),
    "Moodle, flat": ("{name} Ng_{id}_assignsubmission_file_{file}", "{name} Ng_{id}"),
    "Canvas": ("ng{name}_{id}_{file_id}_{file}", "ng{name}_{id}"),
    "Canvas, late": ("ng{name}_LATE_{id}_{file_id}_{file}", "ng{name}_{id}"),
    "Canvas, anonymous": ("{id}_{file_id}_{file}", "{id}"),
    "Blackboard": ("Week 3_{name}_attempt_2027-01-07-15-33-26_{file}", "Week 3_{name}"),
}


@pytest.fixture
def text(make_submission):
    return nbformat.writes(make_submission("patches"))


def make_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)


def collect_rows(path, handout):
    """Map each label to whether it has a notebook, followed by its notes."""
    submissions = collect_submissions(path, handout)
    assert len({row.student_ids[0] for row in submissions}) == len(submissions)
    return {row.label: [row.notebook is not None, *row.notes] for row in submissions}


def test_every_entry_gets_a_row(tmp_path, make_submission, handout, text):
    files = {
        "ada/patches (2).ipynb": text,
        "ada/.ipynb_checkpoints/patches.ipynb": text,
        "ada/support.py": "",
        "ada/tracker.ipynb": nbformat.writes(make_submission("tracker")),
        "bom.IPYNB": "\ufeff" + text,
        "cut.ipynb": text[:5000],
        "empty.ipynb": "",
        "list.ipynb": "[1]",
        "mailed v1.2": text,
        "only checkpoints/.ipynb_checkpoints/patches.ipynb": text,
        "pdf/patches.pdf": "%PDF",
        "two/final.ipynb": text,
        "two/old.ipynb": text,
        "two/report.pdf": "%PDF",
        "truncated.zip": "PK",
        "vacant.zip": make_zip({}),
        "zipped.zip": make_zip({"work/a.ipynb": text, "__MACOSX/work/._a.ipynb": ""}),
        "李 [*].ipynb": text,
        "李 [?].ipynb": text,
        os.fsdecode(b"Ren\xe9.ipynb"): text.encode("utf-16"),
        ".hidden.ipynb": text,
        ".DS_Store": "",
    }
    write_files(tmp_path, files)
    (tmp_path / "broken").symlink_to("nowhere")
    (tmp_path / "circular").symlink_to(".")
    link_problem = "is a broken or circular link, or a special file"
    assert collect_rows(tmp_path, handout) == {
        ".hidden.ipynb": [True],
        "Ren\\udce9.ipynb": [True],
        "ada": [
            True,
            "ada/support.py is not a notebook",
            "ada/tracker.ipynb is not this assignment",
        ],
        "bom.IPYNB": [True],
        "broken": [False, f"broken {link_problem}"],
        "circular": [False, f"circular {link_problem}"],
        "cut.ipynb": [False, "cut.ipynb cannot be read (JSONDecodeError)"],
        "empty.ipynb": [False, "empty.ipynb cannot be read (JSONDecodeError)"],
        "list.ipynb": [False, "list.ipynb cannot be read (AttributeError)"],
        "mailed v1.2": [True],
        "only checkpoints": [False, "only checkpoints is empty"],
        "pdf": [False, "pdf/patches.pdf is not a notebook"],
        "truncated.zip": [False, "truncated.zip cannot be read (BadZipFile)"],
        "two": [False, "two/report.pdf is not a notebook"],
        "two/final.ipynb": [True, SEVERAL],
        "two/old.ipynb": [True, SEVERAL],
        "vacant.zip": [False, "vacant.zip is empty"],
        "zipped.zip": [True],
        "李 [*].ipynb": [True],
        "李 [?].ipynb": [True],
    }
    for row in collect_submissions(tmp_path, handout):
        assert row.student_ids[0].replace("-", "").isalnum()
        assert row.notebook is None or row.notebook.cells == nbformat.reads(text, 4).cells


@pytest.mark.parametrize("platform", LAYOUTS)
@pytest.mark.parametrize("form", ["extracted", "archive", "in a directory", "nested"])
def test_a_download_all_archive_is_a_class(tmp_path, handout, text, platform, form):
    path_format, label_format = LAYOUTS[platform]
    uploads = {
        "ada": {"patches.ipynb": text, "report.pdf": "%PDF", "cut.ipynb": text[:5000]},
        "bob": {"patches.pdf": "%PDF"},
        "zoë": {"work.zip": make_zip({"inner.zip": make_zip({"patches.ipynb": text})})},
    }
    files, labels = {}, []
    for user_id, (name, contents) in enumerate(uploads.items(), 1001):
        labels.append(label_format.format(name=name, id=user_id))
        for file_id, (file, content) in enumerate(contents.items(), 90001):
            files[path_format.format(name=name, id=user_id, file_id=file_id, file=file)] = content
    if form == "nested":
        files = {"section 1/download.zip": make_zip(files)}
    write_files(tmp_path, files if form == "extracted" else {"all.zip": make_zip(files)})

    rows = collect_rows(tmp_path / "all.zip" if form == "archive" else tmp_path, handout)
    assert sorted(rows) == labels
    ada, bob, zoe = (rows[label] for label in labels)
    assert (ada[0], len(ada), bob[0], zoe) == (True, 3, False, [True])
    assert any(note.endswith("report.pdf is not a notebook") for note in ada[1:])
    assert any(note.endswith("cut.ipynb cannot be read (JSONDecodeError)") for note in ada[1:])
    assert bob[1].endswith("patches.pdf is not a notebook")


def test_a_student_who_uploaded_no_file_gets_a_row(tmp_path, handout):
    files = {
        "Ada_17_assignsubmission_onlinetext_/onlinetext.html": "",
        "Bob_18_assignsubmission_file_/": "",
        "cy_1001_text.html": "",
        "Week 3_di_attempt_2027-01-07-15-33-26.txt": "",
    }
    write_files(tmp_path, {"all.zip": make_zip(files)})
    assert list(collect_rows(tmp_path, handout)) == ["Ada_17", "Bob_18", "Week 3_di", "cy_1001"]


@pytest.mark.parametrize("prefix", ["", "./", "class/", "class\\"])
def test_an_archive_of_plain_directories_is_a_class(tmp_path, handout, text, prefix):
    files = {f"{prefix}ada/a.ipynb": text, f"{prefix}bob\\b.pdf": ""}
    write_files(tmp_path, {"all.zip": make_zip(files)})
    rows = collect_rows(tmp_path / "all.zip", handout)
    assert {label: row[0] for label, row in rows.items()} == {"ada": True, "bob": False}


def test_a_download_with_one_student_is_labelled_with_that_student(tmp_path, handout, text):
    write_files(tmp_path, {"all.zip": make_zip({"Ada_17_assignsubmission_file_/a.ipynb": text})})
    for path in tmp_path, tmp_path / "all.zip":
        assert collect_rows(path, handout) == {"Ada_17": [True]}


def test_a_students_numbered_files_are_not_a_class(tmp_path, handout, text):
    write_files(tmp_path, {"ada/patches_20270107_1533_final.ipynb": text})
    assert collect_rows(tmp_path, handout) == {"ada": [True]}


def test_a_tar_archive_is_read(tmp_path, handout, text):
    write_files(tmp_path, {"work/patches.ipynb": text})
    (tmp_path / "class").mkdir()
    with tarfile.open(tmp_path / "class" / "ada.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "work", ".")
    assert collect_rows(tmp_path / "class", handout) == {"ada.tar.gz": [True]}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_name_in_an_undeclared_encoding_is_decoded(tmp_path, handout, text, encoding):
    name = "Zoë".encode(encoding)
    archive = make_zip({"~" * len(name) + "/a.ipynb": text, "bob/b.ipynb": text})
    write_files(tmp_path, {"all.zip": archive.replace(b"~" * len(name) + b"/a", name + b"/a")})
    assert collect_rows(tmp_path / "all.zip", handout) == {"Zoë": [True], "bob": [True]}


def test_duplicate_and_corrupt_zip_members_lose_no_other_file(tmp_path, handout, text):
    archive = make_zip({"bad.ipynb": "intact", "1.ipynb": text, "2.ipynb": text})
    archive = archive.replace(b"2.ipynb", b"1.ipynb").replace(b"intact", b"broken", 1)
    write_files(tmp_path, {"a.zip": archive})
    assert collect_rows(tmp_path, handout) == {
        "a.zip/1.ipynb": [True, SEVERAL],
        "a.zip/1.ipynb #2": [True, SEVERAL],
        "a.zip": [False, "a.zip/bad.ipynb cannot be read (BadZipFile)"],
    }


def test_a_file_over_the_size_limit_gets_a_note(tmp_path, handout, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 10)
    write_files(tmp_path, {"a.zip": make_zip({"big": "x" * 11})})
    assert collect_rows(tmp_path, handout)["a.zip"] == [False, "a.zip/big is larger than 10 bytes"]


@pytest.mark.parametrize(
    ("name", "message"), [("all.zip", "cannot be read"), ("a.ipynb", "expected a directory")]
)
def test_a_file_that_is_not_a_class_is_refused(tmp_path, handout, name, message):
    write_files(tmp_path, {name: "PK"})
    with pytest.raises(ValueError, match=message):
        collect_submissions(tmp_path / name, handout)
