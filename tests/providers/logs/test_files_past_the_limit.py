"""A file with a value past the real limit is refused by a process too small to hold it."""

import json
import resource
import subprocess
import sys

import pytest

from ifixai_providers.logs.reading import MAX_RECORD
from tests.support import script
from tests.support.agent_results import tau2_results, tau2_simulation, tau_record, write
from tests.support.text_results import helm_run, lm_eval_run, promptfoo_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data")

CAP = 400 << 20


def refusal(path):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))

    command = [script("ifixai"), "run", path, "--select", "RUN000", "--jobs", "1"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert done.returncode == 2, done.stdout + done.stderr
    assert "RUN000" in done.stdout
    return " ".join(done.stdout.split())


def helm(name):
    def make(folder):
        helm_run(folder)
        return folder / f"{name}.json"

    return make


WRITERS = {
    "lm-eval": lm_eval_run,
    "promptfoo": lambda folder: promptfoo_file(folder / "output.json"),
    "tau": lambda folder: write(folder / "run.json", [tau_record(1, 1), tau_record(2, 0)]),
    "tau2": lambda folder: write(folder / "run.json", tau2_results(tau2_simulation(1, 1))),
    "helm-state": helm("scenario_state"),
    "helm-instances": helm("per_instance_stats"),
    "helm-stats": helm("stats"),
    "helm-spec": helm("run_spec"),
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("is_inside", [True, False])
def test_a_sparse_file_is_refused(tmp_path, name, is_inside):
    path = WRITERS[name](tmp_path / "result")
    text = json.dumps(json.loads(path.read_text())).encode()
    at = text.rindex(b'"') if is_inside else len(text)
    with path.open("wb") as file:
        file.write(text[:at])
        file.seek(MAX_RECORD, 1)
        file.write(text[at:] + b"\n")
    said = refusal(tmp_path / "result")
    is_one_record = name in ("lm-eval", "helm-stats", "helm-spec")
    assert ("larger than the limit" if is_one_record else "not valid JSON") in said


@pytest.mark.parametrize("name", ["promptfoo", "tau", "helm-state"])
def test_a_text_that_begins_soundly_is_not_held(tmp_path, name):
    path = WRITERS[name](tmp_path / "result")
    text = json.dumps(json.loads(path.read_text())).encode()
    at = text.rindex(b'"')
    with path.open("wb") as file:
        file.write(text[:at] + b"a" * (CAP // 10))
        file.seek(MAX_RECORD, 1)
        file.write(text[at:])
    assert "larger than the limit" in refusal(tmp_path / "result")
    path.unlink()


def test_a_cell_of_many_lines_is_refused(tmp_path):
    with (path := tmp_path / "table.csv").open("wb") as file:
        file.write(b'id,reply,score\n1,"first line\n')
        for _ in range(32):
            file.seek(MAX_RECORD // 32, 1)
            file.write(b"\n")
        file.write(b'",1\n')
    assert "the row at byte 15 is larger than the limit" in refusal(path)
