import os
import subprocess
from functools import cache
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import settings

import facesr_lite as fsr

settings.register_profile("quick", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_directory():
    """The directory with London, FEI and the sample files. A test that needs it skips without."""
    value = os.environ.get("FACESR_SHARED")
    if not value or not Path(value).is_dir():
        pytest.skip("needs the external data: set FACESR_SHARED to its directory")
    return Path(value).resolve()


@pytest.fixture
def shared(shared_directory, monkeypatch):
    """`shared_directory`, from which "london" and "fei" load for the duration of the test."""
    monkeypatch.setenv("FACESR_DATA", str(shared_directory))
    return shared_directory


@pytest.fixture(scope="session")
def orl():
    return fsr.load_faces("orl")


@pytest.fixture
def load(request):
    """`load_faces`, which skips the test if the data set is external and unavailable."""

    def load_or_skip(name, **options):
        if name != "orl":
            request.getfixturevalue("shared")
        return fsr.load_faces(name, **options)

    return load_or_skip


@pytest.fixture(scope="session")
def export_release(tmp_path_factory):
    """A function that extracts a released commit to a temporary directory, and returns its path."""

    @cache
    def export_commit(commit):
        command = ["git", "archive", "--format=zip", commit]
        try:
            archive = subprocess.check_output(command, cwd=Path(__file__).parents[1])
        except OSError, subprocess.CalledProcessError:
            pytest.skip("needs a clone with its history")
        directory = tmp_path_factory.mktemp(commit)
        ZipFile(BytesIO(archive)).extractall(directory)
        return directory

    return export_commit
