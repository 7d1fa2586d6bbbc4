import bz2
import hashlib
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness.data import download
from harness.data.load import Places, load
from solvers.errors import InputError
from tests.harness.data.cases import LIBSVM, assert_clean

BODY = bz2.compress(LIBSVM.encode())
CHECKS = {
    "checksum": f"md5:{hashlib.md5(BODY).hexdigest()}",
    "sha256": hashlib.sha256(LIBSVM.encode()).hexdigest(),
    "rows": 4,
}


class Handler(BaseHTTPRequestHandler):
    """The first part of the path says how to behave."""

    def do_GET(self):
        mode = self.path.split("/")[1]
        self.server.asked.append(mode)
        if mode == "silent":
            self.rfile.read(1)
            return
        body = {"page": b"<html>Please log in</html>", "other": bz2.compress(b"1 1:1\n")}.get(mode, BODY)
        self.send_response({"moved": 302, "loop": 302, "gone": 404}.get(mode, 200))
        self.send_header("Location", "/good/set.bz2" if mode == "moved" else self.path)
        if "unsized" not in mode:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:-20] if "cut" in mode else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(server, tmp_path):
    def fetch(mode, check="checksum", offline=False):
        source = {"file": "set", "url": f"http://127.0.0.1:{server.server_port}/{mode}/set.bz2"}
        spec = {"name": "set", "train": source | {check: CHECKS[check]}}
        return load(spec, "binary", Places(tmp_path / "data", offline))

    return fetch


def kept(tmp_path):
    return [path.name for path in (tmp_path / "data").iterdir()]


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("mode", ["good", "moved", "unsized"])
def test_a_download_is_kept_under_its_published_name(fetch, tmp_path, mode, check):
    assert_clean(fetch(mode, check))
    assert kept(tmp_path) == ["set.bz2"]
    assert_clean(fetch("gone", check))


@pytest.mark.parametrize("check", CHECKS)
@pytest.mark.parametrize("mode", ["cut", "cut-unsized", "page", "other", "gone", "loop"])
def test_a_failed_download_keeps_nothing_and_says_what_to_do(fetch, tmp_path, mode, check):
    with pytest.raises(InputError, match=rf"(?s)could not download set\.bz2.*save it as {tmp_path}"):
        fetch(mode, check)
    assert kept(tmp_path) == []
    assert_clean(fetch("good", check))


def test_a_silent_server_times_out(fetch, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", 0.05)
    with pytest.raises(InputError, match="timed out"):
        fetch("silent")


def test_offline_asks_for_nothing(fetch, server):
    with pytest.raises(InputError, match="downloads are off"):
        fetch("good", offline=True)
    assert server.asked == []


def test_two_sweeps_download_once_and_clear_what_a_killed_one_left(fetch, server, tmp_path):
    draft = tmp_path / "data" / ".set.bz2.download"
    draft.mkdir(parents=True)
    (draft / "set.bz2").write_bytes(BODY[:9])
    with ThreadPoolExecutor(2) as pool:
        for dataset in pool.map(fetch, ["good", "good"]):
            assert_clean(dataset)
    assert server.asked == ["good"]
    assert kept(tmp_path) == ["set.bz2"]


def test_a_folder_that_cannot_be_written_is_named(fetch, server, tmp_path):
    (tmp_path / "data").write_text("a file where the folder should be")
    with pytest.raises(InputError, match="--data-dir"):
        fetch("good")
    assert server.asked == []
