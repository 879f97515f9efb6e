import hashlib
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import facesr_lite as fsr
from facesr_lite.cli import main
from facesr_lite.data import download

FILES = {"a.jpg": b"first" * 999, "deep/b.jpg": b"second" * 999}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACESR_DATA", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def server(cache, tmp_path, monkeypatch):
    """A two-file "london" on 127.0.0.1, which can truncate, corrupt or refuse its second file."""

    class Handler(BaseHTTPRequestHandler):
        fault, requested_paths, retry_after = None, [], None

        def do_GET(self):
            self.requested_paths.append(self.path)
            body = FILES[self.path[1:]]
            fault = self.fault if "b.jpg" in self.path else None
            if fault == "busy" and self.requested_paths.count(self.path) > 3:
                fault = None
            self.send_response(429 if fault in ("busy", "always busy") else 200)
            self.send_header("Content-Length", str(len(body)))
            if self.retry_after:
                self.send_header("Retry-After", self.retry_after)
            self.end_headers()
            self.wfile.write({"truncated": body[:100], "corrupt": body[::-1]}.get(fault, body))

        def log_message(self, *_):
            pass

    lines = [f"{name} {hashlib.sha256(body).hexdigest()}" for name, body in FILES.items()]
    (tmp_path / "london.txt").write_text("\n".join(lines))
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        monkeypatch.setattr(download, "CHECKSUM_DIRECTORY", tmp_path)
        monkeypatch.setitem(download.SOURCES, "london", f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setattr("time.sleep", lambda seconds: None)
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        yield Handler
        http.shutdown()


@pytest.mark.parametrize("fault", ["truncated", "corrupt", "always busy"])
def test_a_failed_download_keeps_only_verified_files_and_resumes(server, cache, capsys, fault):
    server.fault = fault
    assert main(["fetch", "london"]) == 1
    assert "fetch again to resume" in capsys.readouterr().err
    assert [path.name for path in cache.rglob("*") if path.is_file()] == ["a.jpg"]
    with pytest.raises(FileNotFoundError, match="fetch london"):
        download.list_fetched_files("london")
    server.fault = None
    assert main(["fetch", "london"]) == 0
    assert [path.read_bytes() for path in download.list_fetched_files("london")] == list(
        FILES.values()
    )
    assert server.requested_paths.count("/a.jpg") == 1


def test_a_file_damaged_later_is_noticed_and_fetched_again(server, cache):
    download.fetch("london")
    (cache / "london" / "a.jpg").write_bytes(b"oops")
    with pytest.raises(FileNotFoundError, match="damaged"):
        download.list_fetched_files("london")
    download.fetch("london")
    assert download.list_fetched_files("london")[0].read_bytes() == FILES["a.jpg"]


@pytest.mark.parametrize("name", ["london", "fei"])
def test_a_missing_set_names_its_command_and_writes_nothing(cache, name):
    with pytest.raises(FileNotFoundError, match=rf'fsr.fetch\("{name}"\)'):
        fsr.load_faces(name)
    assert not cache.exists()


@pytest.mark.parametrize("subdirectory", ["", "fei"])
def test_fetching_from_a_local_copy(shared_directory, cache, subdirectory):
    assert main(["fetch", "fei", "--from", str(shared_directory / subdirectory)]) == 0
    assert len(fsr.load_faces("fei")) == 400


def test_a_busy_server_is_retried(server):
    server.fault = "busy"
    fsr.fetch("london")
    assert server.requested_paths == ["/a.jpg", *["/deep/b.jpg"] * 4]


@pytest.mark.parametrize(
    ("header", "expected"), [("7", 7), ("36000", 60), ("Fri, 01 Jan 2100 00:00:00 GMT", 60)]
)
def test_retry_after_is_capped_and_printed(server, monkeypatch, capsys, header, expected):
    server.fault, server.retry_after = "busy", header
    delays = []
    monkeypatch.setattr("time.sleep", delays.append)
    fsr.fetch("london")
    assert delays == [expected] * 3
    assert capsys.readouterr().out.count(f"(HTTP 429): retrying in {expected} s") == 3


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_second_user_can_read_what_the_teacher_fetched(server, monkeypatch):
    with (
        TemporaryDirectory() as directory
    ):  # pytest's own directories are not readable by other users
        Path(directory).chmod(0o755)
        monkeypatch.setenv("FACESR_DATA", directory)
        path = fsr.fetch("london") / "a.jpg"
        assert path.stat().st_mode & 0o044 == path.parent.stat().st_mode & 0o044
        path.chmod(0o600)  # the mode with which Pooch creates it
        fsr.fetch("london")
        credentials = (
            {"user": 65534, "group": 65534, "extra_groups": []} if os.getuid() == 0 else {}
        )
        content = subprocess.check_output(
            ["cat", *download.list_fetched_files("london")], **credentials
        )
        assert content == b"".join(FILES.values()) and server.requested_paths.count("/a.jpg") == 1


def test_the_command_in_the_message_works_with_no_environment_active(cache, monkeypatch):
    monkeypatch.setenv("PATH", str(cache))
    with pytest.raises(FileNotFoundError) as error:
        fsr.load_faces("london")
    command = re.findall("`(.*?)`", str(error.value))[-1]
    assert "--from" in subprocess.check_output(f"{command} --help", shell=True, text=True)


@pytest.mark.skipif(not os.environ.get("FACESR_ONLINE"), reason="set FACESR_ONLINE=1 to download")
@pytest.mark.parametrize(("name", "count"), [("london", 102), ("fei", 400)])
def test_the_real_download(cache, name, count):
    fsr.fetch(name)
    assert len(fsr.load_faces(name)) == count
