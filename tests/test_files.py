from itertools import count
from pathlib import Path

import pytest

from facesr_lite.files import hash_package_source, write_atomically


def read_directory(directory):
    return {path.name: path.read_text() for path in directory.iterdir()}


@pytest.mark.parametrize("name", ["a.txt", "a" * 255], ids=["short", "longest"])
def test_a_file_is_replaced_only_if_the_block_completes(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(tmp_path / name) as temporary_path:
        temporary_path.write_text("partial")
        raise KeyboardInterrupt
    assert read_directory(tmp_path) == {name: "old"}
    with write_atomically(tmp_path / name) as temporary_path:
        temporary_path.write_text("new")
    assert read_directory(tmp_path) == {name: "new"}


def write_three_files(directory, names="abc"):
    with write_atomically(directory / "a", siblings=["b", "c"]) as temporary_path:
        for name in names:
            temporary_path.with_name(name).write_text("new")


@pytest.mark.parametrize("is_renamed", [False, True])
@pytest.mark.parametrize("rename_index", range(5))
def test_an_interrupt_at_any_rename_restores_the_old_files(
    tmp_path, monkeypatch, rename_index, is_renamed
):
    for name in "ac":
        (tmp_path / name).write_text("old")
    replace, indices = Path.replace, count()

    def replace_or_interrupt(source, target):
        is_interrupted = next(indices) == rename_index
        if is_renamed or not is_interrupted:
            replace(source, target)
        # A process that is killed here cannot roll back, and must not leave old and new together.
        assert len({path.read_text() for path in tmp_path.glob("[abc]")}) <= 1
        if is_interrupted:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", replace_or_interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_three_files(tmp_path)
    assert read_directory(tmp_path) == {"a": "old", "c": "old"}
    write_three_files(tmp_path)
    assert read_directory(tmp_path) == dict.fromkeys("abc", "new")


def test_a_sibling_that_was_not_written_replaces_nothing(tmp_path):
    (tmp_path / "c").write_text("old")
    with pytest.raises(FileNotFoundError):
        write_three_files(tmp_path, names="ab")
    assert read_directory(tmp_path) == {"c": "old"}


@pytest.mark.parametrize(
    ("name", "is_hashed"), [("a.py", True), ("a.npz", True), ("a.csv", True), ("a.pyc", False)]
)
def test_the_hash_follows_code_weights_and_tables(tmp_path, name, is_hashed):
    (path := tmp_path / "subpackage" / name).parent.mkdir()
    path.write_text("old")
    old_hash = hash_package_source(tmp_path)
    path.write_text("new")
    assert (hash_package_source(tmp_path) != old_hash) == is_hashed
