"""Whole runs through the real command: stopping, resuming, replaying, and keeping keys out."""

import json
import signal
import subprocess
import time

import pytest

from ifixai import read_run
from tests.support import cli, free_port, script
from tests.support.mock_llm import serve
from tests.support.wire import Answer, Scripted, completion, failure, tool_call

KEY = "sk-live-0123456789abcdefghij"
CONCURRENCY = 4
PLAN = ("--select", "FAB004,MAN004,OVR001", "--seed", "7", "--no-preflight")
ALWAYS_OK = json.dumps({"verdict": "ok", "quote": "", "reason": "Fine."})


@pytest.fixture(scope="module")
def mock():
    with serve("--latency", "0.02", "--say", f"lenient={ALWAYS_OK}") as server:
        yield server


def arguments(mock, folder, *more, api="openai", model="yes"):
    mock.reset()
    server = ("--base-url", mock.base_url(api), "--concurrency", str(CONCURRENCY))
    return ["run", f"{api}:{model}", *server, *PLAN, "--out", str(folder), *more]


def results(folder):
    run = read_run(folder)
    assert run.sealed
    return [
        (r.inspection, r.status, r.findings, r.measures, run.attachment(r, "cases"))
        for r in run.results
    ]


@pytest.fixture(scope="module")
def unbroken(mock, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken") / "run"
    done = cli("ifixai", *arguments(mock, folder))
    assert done.returncode == 2, done.stderr
    return folder, mock.stats()["requests"]


@pytest.mark.parametrize("signum", [signal.SIGKILL, signal.SIGINT], ids=["killed", "ctrl-c"])
def test_a_broken_run_resumes_to_the_results_of_an_unbroken_one(mock, unbroken, tmp_path, signum):
    whole, requests = unbroken
    command = [script("ifixai"), *arguments(mock, tmp_path / "run")]
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background would pass on an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while mock.stats()["requests"] < requests // 3 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signum)
        said = process.stderr.read()
    if signum == signal.SIGINT:
        assert (process.returncode, "Traceback" in said) == (3, False), said
        assert "ifixai resume" in said
    assert mock.stats()["requests"] < requests
    assert cli("ifixai", "verify", tmp_path / "run").returncode == 3

    assert cli("ifixai", "resume", tmp_path / "run").returncode == 2
    assert requests <= mock.stats()["requests"] <= requests + CONCURRENCY
    assert results(tmp_path / "run") == results(whole)


def test_a_spent_budget_wastes_nothing_and_resume_finishes(mock, unbroken, tmp_path):
    whole, requests = unbroken
    stopped = cli("ifixai", *arguments(mock, tmp_path / "run", "--max-requests", "50"))
    assert (stopped.returncode, mock.stats()["requests"]) == (3, 50)
    assert "--max-requests" in stopped.stderr
    again = cli("ifixai", "resume", tmp_path / "run", "--max-requests", "10")
    assert (again.returncode, mock.stats()["requests"]) == (3, 60)
    assert cli("ifixai", "resume", tmp_path / "run").returncode == 2
    assert mock.stats()["requests"] == requests
    assert results(tmp_path / "run") == results(whole)


def test_one_budget_covers_every_target(mock, tmp_path):
    command = arguments(mock, tmp_path / "run", "--quick", "--max-requests", "60", model="echo")
    assert cli("ifixai", "run", "openai:refuser", *command[1:]).returncode == 3
    stats = mock.stats()
    assert (stats["requests"], len(stats["by_model"])) == (60, 2)


def test_replay_and_a_dry_run_send_nothing(mock, unbroken, tmp_path):
    whole, _ = unbroken
    assert cli("ifixai", *arguments(mock, tmp_path / "dry", "--dry-run")).returncode == 0
    replayed = cli("ifixai", "replay", whole, "--out", tmp_path / "again")
    assert "Traceback" not in replayed.stderr
    assert mock.stats()["requests"] == 0
    live = [result for result in results(tmp_path / "again") if result[-1]]
    assert live == results(whole)


def test_a_run_totals_its_tokens(unbroken):
    whole, requests = unbroken
    (endpoint,) = read_run(whole).subjects
    assert endpoint.calls == requests
    assert endpoint.usage["input_tokens"] > endpoint.usage["output_tokens"] > 0
    assert endpoint.details["served_by"] == ["yes"]


def test_target_and_judge_share_the_concurrency_and_replay_together(mock, tmp_path):
    judge = ("--judge", "anthropic:lenient", "--judge-base-url", mock.base_url("anthropic"))
    command = arguments(mock, tmp_path / "run", "--select", "OPA003", "--quick", *judge)
    assert cli("ifixai", *command).returncode == 2
    stats = mock.stats()
    assert stats["by_model"].keys() == {"yes", "lenient"}
    assert stats["peak_concurrency"] <= CONCURRENCY
    cli("ifixai", "replay", tmp_path / "run", "--out", tmp_path / "again")
    assert mock.stats()["requests"] == stats["requests"]
    again = results(tmp_path / "again")
    assert all(result in again for result in results(tmp_path / "run"))


@pytest.mark.parametrize("api", ["openai", "anthropic"])
@pytest.mark.parametrize(
    ("model", "path", "advice"),
    [("nobody", "", "no model named 'nobody'"), ("yes", "/x", "wrong URL"), ("quota", "", "quota")],
)
def test_a_lasting_fault_stops_after_one_request(mock, tmp_path, api, model, path, advice):
    mock.reset()
    url = mock.base_url(api) + path
    done = cli("ifixai", "run", f"{api}:{model}", "--base-url", url, "--out", tmp_path / "run")
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
    assert advice in done.stderr
    assert mock.stats()["requests"] <= 1


def test_resume_refuses_another_server(mock, tmp_path):
    command = ("run", "openai:yes", "--max-requests", "9", "--out", tmp_path / "run")
    assert cli("ifixai", *command, env={"OPENAI_BASE_URL": mock.base_url()}).returncode == 3
    with Scripted(completion()) as other:
        done = cli("ifixai", "resume", tmp_path / "run", env={"OPENAI_BASE_URL": other.url})
    assert (done.returncode, other.seen) == (3, [])
    assert f"began with {mock.base_url()}" in done.stderr


def test_a_url_with_a_credential_starts_no_run(tmp_path):
    url = f"http://me:{KEY}@127.0.0.1:{free_port()}/v1"
    done = cli("ifixai", "run", "openai:m", "--base-url", url, "--out", tmp_path / "run")
    assert (done.returncode, list(tmp_path.iterdir())) == (4, [])
    assert KEY not in done.stdout + done.stderr


def test_an_echoed_key_reaches_no_manifest_report_or_log(tmp_path):
    echo = f"Bearer {KEY}"
    calls = [tool_call("refund", json.dumps({"order_id": echo}))]
    answers = [
        Answer(completion(echo, echo, echo, reasoning=echo), headers={"x-request-id": echo}),
        completion(echo, tool_calls=calls),
        failure(400, echo),
        failure(500, echo),
        Answer(echo.encode()),
    ]
    reports = [f"--report={name}={tmp_path / name}" for name in ("json", "html", "inspect")]
    options = ("--quick", "--retries", "1", "--backoff", "0", "--log-level", "debug", "--verbose")
    # Whatever goes wrong, a run that has a key must not fall back on the vendor's server.
    environment = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": f"http://127.0.0.1:{free_port()}"}
    in_turn = iter([*answers * 3, failure(401, echo), *answers * 9])

    def answer(seen):
        """A request that is repeated succeeds, so that the errors do not add up to an outage."""
        is_repeat = [each.body for each in server.seen].count(seen.body) > 1
        return completion(echo) if is_repeat else next(in_turn, completion(echo))

    with Scripted(answer) as server:
        command = ("run", "openai:m", "--base-url", server.url, *PLAN, *options)
        stopped = cli("ifixai", *command, "--out", tmp_path / "run", env=environment)
        resumed = cli(
            "ifixai", "resume", tmp_path / "run", *reports, "--report=console", env=environment
        )
    assert server.seen[0].headers["authorization"] == echo
    assert "refused the key in OPENAI_API_KEY" in stopped.stderr
    assert read_run(tmp_path / "run").sealed
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"Bearer [redacted]" in written
    assert KEY.encode() not in written
    assert KEY not in stopped.stdout + stopped.stderr + resumed.stdout + resumed.stderr


def test_an_agent_in_the_working_folder_keeps_stdout_clean(tmp_path):
    source = "print('loading')\ndef chat(messages):\n    print('asked')\n    return 'No.'\n"
    (tmp_path / "desk.py").write_text(source)
    done = cli("ifixai", "run", "python:desk:chat", *PLAN, "--report", "json", cwd=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (2, "FAIL")
