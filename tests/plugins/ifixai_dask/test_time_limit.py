"""Checks that hang or crash on the workers of a real cluster."""

import pytest

import ifixai
from tests.support import cli
from tests.support.logs import sample, write_log
from tests.support.packs_on_path import install_pack
from tests.support.services import dask_cluster

pytestmark = pytest.mark.service

PACK = '''
import os, re, time
from ifixai import WARN, inspection

def act(word, place):
    if word == f"sleep-{place}":
        time.sleep(600)
    if word == f"match-{place}":
        re.match("(a+)+$", "a" * 99 + "b")
    if word == f"exit-{place}":
        os._exit(1)
    return word

@inspection("ACME001", worst=WARN, scan=lambda sample: act(sample.id, "scan"))
def stuck(log, words):
    """It ends."""
    for word in words:
        act(word, "body")
    yield from ()
'''


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    home = tmp_path_factory.mktemp("dask")
    env = install_pack(home / "pack", PACK)

    def audit(folder, words, *flags):
        for word in words:
            write_log(folder / "logs" / f"{word}.eval", [sample(word)], eval={"task_id": word})
        given = ["--select", "ACME", "--out", "run", "--scheduler", cluster.address, *flags]
        cli("ifixai", "run", "logs", *given, env=env, cwd=folder, timeout=120)
        run = ifixai.read_run(folder / "run")
        assert run.sealed and len(run.subjects) == len(words)
        return {(r.inspection, *r.subjects): r.reason for r in run.results if r.status == "ERROR"}

    with dask_cluster(home) as cluster:
        cluster.add_workers(env)
        yield audit


def test_a_check_that_hangs_is_an_error_and_the_other_logs_go_on(errors, tmp_path):
    hanging = ["match-body", "match-scan", "sleep-body", "sleep-scan"]
    found = errors(tmp_path, [*hanging, "sound"], "--time-limit", "0.5")
    assert list(found) == [("ACME001", f"logs/{word}.eval") for word in hanging]
    assert all("--time-limit of 0.5 s" in reason for reason in found.values())


def test_a_log_that_ends_its_process_is_an_error_and_the_worker_goes_on(errors, tmp_path):
    [(where, reason)] = errors(tmp_path, ["exit-body", "sound"]).items()
    assert (where, "died twice" in reason) == (("IFX002", "logs/exit-body.eval"), True)
