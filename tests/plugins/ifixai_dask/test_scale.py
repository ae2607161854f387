"""One folder, audited on disk, in two processes, from real S3 and on a real Dask cluster."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

import ifixai
from ifixai.manifest import FILE_NAME
from tests.support import ROOT, cli, free_port, script
from tests.support.logs import sample, write_log
from tests.support.packs_on_path import install_pack
from tests.support.services import (
    Relay,
    aws_variables,
    dask_cluster,
    process,
    s3_server,
    wait_until,
)

pytestmark = pytest.mark.service

URL = "s3://logs/team"
HEAD = 65536

PACK = '''
import os, signal, time
from pathlib import Path
from ifixai import WARN, inspection

def take(order):
    try:
        Path(__file__).with_name(order).unlink()
    except FileNotFoundError:
        return False
    return True

def obey(sample):
    """Midway through the folder, carry out an order that the test has left, once."""
    if sample.id == "midway" and take("die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if sample.id == "midway" and take("kill-the-dask-worker"):
        os.kill(os.getppid(), signal.SIGKILL)
    if sample.id == "midway" and take("pause"):
        while not take("go"):
            time.sleep(0.02)

@inspection("ACME001", worst=WARN, scan=obey)
def obeys(log, facts):
    """Obeys the test."""
    yield from ()
'''

WRITE_WITH_INSPECT = f"""
from inspect_ai import Task
from inspect_ai.scorer import match
from tests.support.evals import add_up, mock, run, sums
for log_format in ("eval", "json"):
    task = Task(name="real", dataset=sums(5), scorer=match())
    run(task, mock(add_up), "{URL}/inspect", log_format=log_format)
"""


class Site:
    """A bucket, a copy of it on disk, and the environment in which both are audited."""

    def __init__(self, folder, s3):
        self.s3, self.local, self.pack = s3, folder / "team", folder / "pack"
        self.env = s3.env | install_pack(self.pack, PACK)
        self._fill_bucket(folder)
        s3.files.get(URL, str(self.local), recursive=True)
        for marker in ("team/", "team/old/"):
            s3.files.call_s3("put_object", Bucket="logs", Key=marker, Body=b"")
        self.size = sum(path.stat().st_size for path in self.local.rglob("*.*"))
        # A JSON file may be of any harness, so its start is read before it is fetched.
        self.heads = sum(min(HEAD, path.stat().st_size) for path in self.local.rglob("*.json"))
        self.expected = self.audit(self.local, folder / "expected", "--jobs", 1)

    def _fill_bucket(self, folder):
        made = folder / "made"
        for n in range(24):
            noise = {"noise": os.urandom(40_000).hex()}
            records = [
                sample("midway" if n == 12 else 1, store=noise),
                sample(2, "I", stop="max_tokens" if n % 3 else "stop"),
            ]
            name = f"{n:02} é{'::' * (n == 7)}.{'json' if n % 5 == 0 else 'eval'}"
            write_log(made / name, records, eval={"task_id": f"task-{n}"})
        retried = {"task_id": "task-1", "created": "2026-01-01T00:00:00Z"}
        write_log(made / "old/failed.eval", status="error", eval=retried)
        (made / "cut.eval").write_bytes((made / "01 é.eval").read_bytes()[:500])
        (made / "logs.json").write_text("{}")
        self.s3.files.put(f"{made}/", f"{URL}/", recursive=True)
        env = os.environ | self.s3.env | {"XDG_DATA_HOME": str(folder / "data")}
        subprocess.run([sys.executable, "-c", WRITE_WITH_INSPECT], cwd=ROOT, env=env, check=True)

    def run(self, target, out, *flags, env=None, cwd=None):
        env = self.env | (env or {})
        return cli("ifixai", "run", target, "--out", out, *flags, env=env, cwd=cwd)

    def audit(self, target, out, *flags, **settings):
        done = self.run(target, out, *flags, **settings)
        assert done.returncode == 2, done.stdout + done.stderr
        return self.outcome(out, target)

    @staticmethod
    def outcome(out, target):
        """All that a run found, in order, with the folder's own name taken out."""
        run = ifixai.read_run(out)
        assert run.sealed
        found = (run.status, run.skipped, *run.subjects, *run.results)
        return [repr(each).replace(str(target), "") for each in found]

    def order(self, word):
        (self.pack / word).touch()

    def was_obeyed(self, word):
        return not (self.pack / word).exists()

    def paused(self, out, *flags, env=None):
        """A run from S3 that will stand still midway."""
        self.order("pause")
        command = [script("ifixai"), "run", URL, "--out", out, *flags]
        return process(command, out.with_suffix(".log"), self.env | (env or {}))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("seaweedfs")) as s3:
        yield Site(tmp_path_factory.mktemp("site"), s3)


@pytest.fixture
def dask(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


def faults(out):
    results = ifixai.read_run(out).results
    return [
        (r.inspection, Path(r.subjects[0]).name, r.reason) for r in results if r.status == "ERROR"
    ]


def test_the_folder_holds_what_these_tests_rely_on(site):
    text = "\n".join(site.expected)
    assert text.count("Inspected(") == 28
    assert text.count("'task': 'real'") == 2
    assert all(word in text for word in ("superseded_by='/01", "truncated", "logs.json", "ACME001"))
    assert "ERROR" not in text


def test_two_processes_agree_even_when_one_is_killed(site, tmp_path):
    site.order("die")
    assert site.audit(site.local, tmp_path / "run", "--jobs", 2) == site.expected
    assert site.was_obeyed("die")


@pytest.mark.parametrize("jobs", [1, 2])
def test_s3_agrees_and_each_byte_is_fetched_once(site, tmp_path, jobs):
    with Relay(site.s3.port) as relay:
        env = aws_variables(relay.port)
        assert site.audit(URL, tmp_path / "run", "--jobs", jobs, env=env) == site.expected
    assert site.size < relay.received - site.heads < 1.2 * site.size


def test_a_large_object_is_fetched_once_too(site, tmp_path):
    records = [sample(n, store={"noise": os.urandom(1_000_000).hex()}) for n in range(30)]
    path = write_log(tmp_path / "large.json", records)
    site.s3.files.put_file(path, "logs/large.json")
    with Relay(site.s3.port) as relay:
        env = aws_variables(relay.port)
        done = site.run("s3://logs/large.json", tmp_path / "run", "--jobs", 2, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert 1 < (relay.received - HEAD) / path.stat().st_size < 1.001


def test_dropped_connections_are_retried(site, tmp_path):
    with Relay(site.s3.port) as relay:
        relay.drop_after = [100, *range(100_000, site.size, 250_000)]
        assert site.audit(URL, tmp_path / "run", env=aws_variables(relay.port)) == site.expected
    assert relay.drop_after == []


@pytest.mark.parametrize("fault", ["denied", "failed 3 times"])
def test_an_outage_is_an_error_and_not_a_corrupt_log(site, tmp_path, fault):
    env = {"AWS_SECRET_ACCESS_KEY": "wrong-secret"}
    if fault != "denied":
        env = aws_variables(free_port()) | {"AWS_MAX_ATTEMPTS": "1"}
    done = site.run(URL, tmp_path / "run", env=env)
    ((id, _, reason),) = faults(tmp_path / "run")
    assert (done.returncode, id != "RUN000", fault in reason) == (3, True, True)
    assert "FAIL" not in {result.status for result in ifixai.read_run(tmp_path / "run").results}
    assert "wrong-secret" not in (tmp_path / "run" / FILE_NAME).read_text() + done.stdout


def test_an_object_that_vanishes_is_reported_and_the_rest_go_on(site, tmp_path):
    site.s3.files.pipe_file(f"{URL}/13 gone.eval", b"never read")
    with site.paused(tmp_path / "run", "--jobs", 1) as running:
        wait_until(lambda: site.was_obeyed("pause"), "reaching the middle")
        site.s3.files.rm_file(f"{URL}/13 gone.eval")
        site.order("go")
        assert running.wait() == 3
    ((_, name, reason),) = faults(tmp_path / "run")
    assert (name, "removed" in reason) == ("13 gone.eval", True)
    assert len(ifixai.read_run(tmp_path / "run").subjects) == 29


def test_a_killed_run_resumes_without_fetching_finished_logs(site, tmp_path):
    with Relay(site.s3.port) as relay:
        env = site.env | aws_variables(relay.port)
        with site.paused(tmp_path / "run", "--jobs", 1, env=env):
            wait_until(lambda: site.was_obeyed("pause"), "reaching the middle")
        assert cli("ifixai", "resume", tmp_path / "run", env=env).returncode == 2
    assert site.outcome(tmp_path / "run", URL) == site.expected
    assert relay.received - 2 * site.heads < 1.2 * site.size


def test_resume_refuses_when_a_finished_object_has_changed(site, tmp_path):
    name, original = f"{URL}/01 é.eval", (site.local / "01 é.eval").read_bytes()
    with site.paused(tmp_path / "run", "--jobs", 1):
        wait_until(lambda: site.was_obeyed("pause"), "reaching the middle")
    site.s3.files.pipe_file(name, bytes(len(original)))
    done = cli("ifixai", "resume", tmp_path / "run", env=site.env)
    site.s3.files.pipe_file(name, original)
    assert (done.returncode, "01 é.eval" in done.stderr) == (4, True)


def test_a_run_that_could_write_no_more_resumes(site, tmp_path):
    limit = (site.local.parent / "expected" / FILE_NAME).stat().st_size - 20_000

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = [script("ifixai"), "run", site.local, "--out", tmp_path / "run"]
    env = os.environ | site.env
    done = subprocess.run(command, env=env, preexec_fn=limit_file_size, capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (3, False)
    assert cli("ifixai", "resume", tmp_path / "run", env=site.env).returncode == 2
    assert site.outcome(tmp_path / "run", site.local) == site.expected


def test_dask_agrees_from_s3_and_from_disk_and_when_a_worker_is_killed(site, dask, tmp_path):
    no_key = site.env | {"IFIXAI_HOME": str(tmp_path / "worker-home")}
    dask.add_workers(no_key, no_key)
    flags = ("--scheduler", dask.address)
    assert site.audit("./team", tmp_path / "disk", *flags, cwd=site.local.parent) == site.expected

    with Relay(site.s3.port) as clients_view:
        env = aws_variables(clients_view.port)
        assert site.audit(URL, tmp_path / "s3", *flags, env=env) == site.expected
    assert clients_view.received - site.heads < site.size / 20

    table = b"model,output,score\noak,,0\noak,4,1\nelm,4,1\nelm,5,0\n"
    site.s3.files.pipe_file("logs/models.csv", table)
    assert site.run("s3://logs/models.csv", tmp_path / "table", *flags).returncode == 1
    subjects = ifixai.read_run(tmp_path / "table").subjects
    assert [subject.details["model"] for subject in subjects] == ["oak", "elm"]

    site.order("die")
    assert site.audit(URL, tmp_path / "died", *flags) == site.expected
    assert site.was_obeyed("die")

    site.order("kill-the-dask-worker")
    assert site.audit(URL, tmp_path / "killed", *flags) == site.expected
    assert sorted(worker.poll() or 0 for worker in dask.workers) == [-9, 0]
    assert not (tmp_path / "worker-home").exists()


def test_a_worker_with_other_plugins_is_refused_early_or_late(site, dask, tmp_path):
    dask.add_workers(site.env | install_pack(tmp_path / "newer", PACK, version="2.0"))
    done = site.run(URL, tmp_path / "run", "--scheduler", dask.address)
    assert (done.returncode, "acme is 2.0 there and 1.0 here" in done.stderr) == (4, True)

    dask.workers.pop().kill()
    wait_until(lambda: not dask.client.nthreads(), "losing the worker")
    dask.add_workers(site.env)
    with site.paused(tmp_path / "late", "--scheduler", dask.address) as running:
        wait_until(lambda: site.was_obeyed("pause"), "reaching the middle")
        dask.add_workers(site.s3.env)
        dask.workers[0].kill()
        assert running.wait() == 3
    assert "acme is missing there and 1.0 here" in (tmp_path / "late.log").read_text()
    assert cli("ifixai", "resume", tmp_path / "late", env=site.env).returncode == 2
    assert site.outcome(tmp_path / "late", URL) == site.expected


def test_a_lost_scheduler_leaves_a_run_that_resumes(site, dask, tmp_path):
    dask.add_workers(site.env)
    impatient = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
    with site.paused(tmp_path / "run", "--scheduler", dask.address, env=impatient) as running:
        wait_until(lambda: site.was_obeyed("pause"), "reaching the middle")
        dask.client.close()
        dask.scheduler.kill()
        assert running.wait() == 3
    assert "Traceback" not in (tmp_path / "run.log").read_text()
    assert cli("ifixai", "resume", tmp_path / "run", env=site.env).returncode == 2
    assert site.outcome(tmp_path / "run", URL) == site.expected
