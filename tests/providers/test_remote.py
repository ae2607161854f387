"""Remote storage, through fsspec's in-memory and HTTP file systems. S3 is in test_scale.py."""

import errno
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import ifixai
from ifixai import Stop, Unreachable, Unreadable, UsageError
from ifixai_providers import remote
from tests.support import free_port
from tests.support.logs import write_log


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(remote, "_PAUSES", (0, 0))


@pytest.fixture
def store(tmp_path):
    files = fsspec.filesystem("memory")
    log = write_log(tmp_path / "run.eval").read_bytes()
    for name in ("a [1]*.eval", "deep/b.eval"):
        files.pipe_file(f"/logs/{name}", log)
    files.pipe_file("/logs-old/c.eval", log)
    yield files
    files.rm(["/logs", "/logs-old"], recursive=True)


def failing(monkeypatch, *errors):
    """Downloads raise these in turn, and then work. Gives the errors not yet raised."""
    left, get_file = list(errors), MemoryFileSystem.get_file

    def flaky(*args, **kwargs):
        if left:
            raise left.pop(0)
        get_file(*args, **kwargs)

    monkeypatch.setattr(MemoryFileSystem, "get_file", flaky)
    return left


def statuses(url):
    run = ifixai.audit([url], select=["RUN000"])
    return [(r.inspection, r.status) for r in run.results if r.status != "NOT_CHECKED"]


@pytest.mark.parametrize("prefix", ["memory://logs", "memory://logs/"])
def test_a_prefix_gives_the_files_below_it_and_no_neighbour(store, prefix):
    urls = [file.url for file in remote.files(prefix)]
    assert urls == ["memory://logs/a [1]*.eval", "memory://logs/deep/b.eval"]
    assert [subject.details["samples"] for subject in ifixai.audit([prefix]).subjects] == [2, 2]


def test_a_key_may_hold_two_colons_and_a_chain_still_works(store):
    store.copy("/logs/deep/b.eval", "/logs/deep/task::v2.eval")
    assert statuses("memory://logs/deep/task::v2.eval") == [("RUN000", "PASS")]
    assert statuses("memory://logs/deep") == [("RUN000", "PASS")] * 2
    assert statuses("simplecache::memory://logs/deep/b.eval") == [("RUN000", "PASS")]


def test_a_remote_file_shows_its_start_and_its_neighbours(store):
    file = ifixai.File("memory://logs/deep/b.eval", 9, "")
    assert file.head(2) == b"PK"
    found = [(each.name, each.is_folder) for each in file.parent.parent.children()]
    assert found == [("memory://logs/a [1]*.eval", False), ("memory://logs/deep", True)]


def test_the_version_changes_with_the_content(store):
    (before,) = remote.files("memory://logs/deep/b.eval")
    store.pipe_file("/logs/deep/b.eval", b"x" * before.size)
    (after,) = remote.files("memory://logs/deep/b.eval")
    assert (after.url, after.size) == (before.url, before.size)
    assert after.version != before.version


def test_the_copy_is_removed_afterwards(store):
    with remote.fetch("memory://logs/deep/b.eval") as path:
        assert path.read_bytes() == store.cat_file("/logs/deep/b.eval")
    assert not path.parent.exists()


def test_a_url_that_names_nothing_is_unreadable(store):
    assert statuses("memory://logs/typo.eval") == [("RUN000", "FAIL")]


def test_a_dropped_connection_is_retried(store, monkeypatch):
    failing(monkeypatch, ConnectionResetError(), TimeoutError())
    assert statuses("memory://logs/deep/b.eval") == [("RUN000", "PASS")]


@pytest.mark.parametrize(
    "errors", [[ConnectionResetError()] * 3, [PermissionError()], [FileNotFoundError()]]
)
def test_a_fault_is_an_error_for_that_log_alone(store, monkeypatch, errors):
    left = failing(monkeypatch, *errors)
    (fault, status), other = statuses("memory://logs")
    assert (fault != "RUN000", status, other, left) == (True, "ERROR", ("RUN000", "PASS"), [])


def test_a_full_disk_stops_the_run(store, monkeypatch):
    failing(monkeypatch, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(Stop, match="TMPDIR"):
        ifixai.audit(["memory://logs"])


@pytest.mark.parametrize("module", ["fsspec.core", "s3fs"])
def test_a_missing_extra_says_what_to_install(monkeypatch, module):
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules["fsspec.registry"]._registry, "s3", raising=False)
    with pytest.raises(UsageError, match=r'pip install "\.\[s3\]"'):
        remote.files("s3://bucket/logs")


def test_an_unknown_scheme_is_bad_usage():
    with pytest.raises(UsageError, match="s4"):
        remote.files("s4://bucket/logs")


class AnswersWithItsPath(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path[1:4]))

    do_HEAD = do_GET


def test_over_http_only_404_means_that_nothing_is_there():
    with HTTPServer(("127.0.0.1", 0), AnswersWithItsPath) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        for status, error in {404: Unreadable, 403: Unreachable, 503: Unreachable}.items():
            with pytest.raises(error):
                remote.files(f"{base}/{status}.eval")
        server.shutdown()
    with pytest.raises(Unreachable, match="failed 3 times"):
        remote.files(f"{base}/404.eval")
