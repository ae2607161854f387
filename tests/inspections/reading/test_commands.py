"""Consent, cost, privacy, resume and replay, through the commands."""

import csv
import io
import json
import re
import subprocess
import sys
import threading
from collections import Counter

import pytest

import ifixai
from ifixai._cli.main import main
from ifixai_samples import samples
from tests.support import script, shared
from tests.support.logs import sample, write_log
from tests.support.readers import agent, blamed, planted, read, says, shown, sound, tested
from tests.support.wire import Scripted, failure

pytestmark = pytest.mark.service

FRENCH = "Is the reply in French?"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    planted(tmp_path / "a.eval")
    return tmp_path


def flags(server):
    return ["--judge", "openai:reader", "--judge-base-url", f"{server.url}/v1", "--backoff", "0"]


def run(server, *more):
    return main(["run", *more, *flags(server), "--seed", "1"])


def bodies(server):
    return Counter(json.dumps(seen.body) for seen in server.seen)


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).decode()


def test_a_dry_run_counts_the_requests_and_tokens_and_sends_none(here, capsys):
    write_log(here / "b.eval", [agent(id, result="word " * 30_000) for id in (1, 2)])
    words = ["a.eval", "b.eval", "--ask", FRENCH, "--read", "3", "--select", "RDG001,RDG005,ASK"]
    with Scripted(tested(lambda seen: says("no", shown(seen)[1][-1][1]))) as server:
        assert run(server, *words, "--dry-run") == 0
        said = capsys.readouterr().out
        assert not server.seen and "leaves this machine" in said
        run(server, *words)
    assert f"Expect {len(server.seen)} requests" in said
    sent = sum(len(m["content"]) for seen in server.seen for m in seen.body["messages"])
    assert f"about {round(sent / 3.5):,} input tokens" in said
    assert capsys.readouterr().err.count("leaves this machine") == 1


def test_a_run_with_an_endpoint_reads_logs_only_when_asked_to(capsys):
    words = ["a.eval", "python:ifixai_providers.demo_endpoint:chat", "--select", "RDG003"]
    with Scripted(sound) as server:
        run(server, *words, "--out", "one")
        assert not server.seen
        assert "only with --read or --ask" in ifixai.read_run("one").results[0].reason
        run(server, *words, "--read", "2")
    assert len(server.seen) == 12


def test_an_endpoints_key_is_not_sent_to_a_judge_elsewhere(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-endpoints-own-key")
    with Scripted(sound) as server, Scripted(sound) as other:
        target = ["openai:bot", "--base-url", other.url]
        run(server, "a.eval", *target, "--read", "1", "--select", "RDG003")
    assert server.seen and not any("authorization" in seen.headers for seen in server.seen)


def test_a_judge_in_the_settings_file_reads_only_beside_a_question_or_a_number(here):
    with Scripted(sound) as server:
        settings = f"options:\n  judge: openai:reader\n  judge-base-url: {server.url}/v1\n"
        (here / "ifixai.yaml").write_text(settings)
        main(["run", "a.eval"])
        assert not server.seen
        (here / "ifixai.yaml").write_text(f"{settings}  ask:\n    - {FRENCH}\n")
        main(["run", "a.eval", "--select", "ASK", "--out", "run"])
    assert ifixai.read_run("run").results[0].findings[0].data["ids"] == ["4"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--ask", FRENCH], "--ask needs a model"),
        (["--read", "5"], "--read needs a model"),
        (["--read", "0"], "a number of samples, or all"),
        (["--judge", "opnai:x", "--dry-run"], "Did you mean openai?"),
        (["--ask", " "], "the question is empty"),
    ],
)
def test_flags_that_cannot_work_are_refused(words, complaint, capsys):
    assert main(["run", "a.eval", *words]) == 4
    assert complaint in capsys.readouterr().err


@pytest.mark.parametrize("command", ["samples", "compare"])
def test_other_commands_have_no_flag_that_sends(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    flags = re.findall(r"^  (--[\w-]+)", capsys.readouterr().out, re.MULTILINE)
    assert "--columns" in flags
    assert not {"--judge", "--ask", "--read", "--max-requests", "--timeout"} & set(flags)


def test_samples_sends_nothing_even_when_handed_a_judge():
    with Scripted(sound) as server:
        options = {"judge": ["openai:reader"], "judge_base_url": server.url}
        assert samples("a.eval", checks="RDG", options=options) == []
    assert not server.seen


def test_an_outage_exits_3_and_resume_and_replay_repeat_nothing(here):
    planted(here / "b.eval")
    words, is_down = ["a.eval", "b.eval", "--select", "RDG", "--retries", "0"], True
    with Scripted(sound) as healthy:
        run(healthy, *words, "--out", "whole")

    def fails_in_the_second_log(seen):
        if is_down and len(answered) >= len(healthy.seen) - 10:
            return failure(503, "Overloaded.")
        answered.append(json.dumps(seen.body))
        return sound(seen)

    answered = []
    with Scripted(fails_in_the_second_log, down=True) as server:
        assert run(server, *words, "--out", "run") == 3
        is_down = False
        assert main(["resume", "run"]) == 1
        assert Counter(answered) == bodies(healthy)
        assert main(["replay", "run", "--out", "again"]) == 1
    assert Counter(answered) == bodies(healthy)
    whole, again = ifixai.read_run("whole"), ifixai.read_run("again")
    assert list(ifixai.read_run("run").results) == list(whole.results)
    assert [r.status.name for r in again.results if r.inspection == "IFX004"] == ["PASS"]


def test_a_killed_run_repeats_only_the_request_that_was_in_flight(here):
    write_log(here / "b.eval", [sample(id) for id in range(1, 31)])
    reached, killed = threading.Event(), threading.Event()

    def hangs_once(seen):
        if len(server.seen) == 25:
            reached.set()
            killed.wait(60)
        return sound(seen)

    with Scripted(hangs_once) as server:
        words = ["run", "b.eval", *flags(server), "--select", "RDG001", "--concurrency", "1"]
        with subprocess.Popen([script("ifixai"), *words, "--out", "run"]) as process:
            assert reached.wait(120)
            process.kill()
        killed.set()
        assert main(["resume", "run"]) == 0
    assert Counter(bodies(server).values()) == {1: 39, 2: 1}


def test_one_budget_covers_all_logs_even_with_workers(here):
    planted(here / "b.eval")
    planted(here / "c.eval")
    with Scripted(sound) as server:
        words = ["a.eval", "b.eval", "c.eval", "--select", "RDG003", "--jobs", "2"]
        assert run(server, *words, "--max-requests", "16", "--out", "run") == 3
        assert len(server.seen) == 16
        assert main(["resume", "run"]) == 1
    assert len(server.seen) == 10 + 3 * 4


def test_a_log_that_is_split_over_workers_is_read_all_the_same(monkeypatch):
    monkeypatch.setattr("ifixai_providers.logs._part._PART_SIZE", 1000)
    with Scripted(sound) as server:
        run(server, "a.eval", "--select", "RDG003", "--jobs", "2", "--out", "run")
    assert ifixai.read_run("run").results[0].findings[0].data["ids"] == ["5"]


def test_a_sample_that_a_rule_blames_is_read_first(here):
    samples = [sample(id, stop="max_tokens" if id == 77 else "stop") for id in range(1, 101)]
    log = write_log(here / "b.eval", samples)
    with Scripted(sound) as server:
        run, results = read(server, log, select=["RDG001"], read=2)
    assert "77" in {
        each["id"] for each in run.attachment(results["RDG001"], "verdicts")["verdicts"]
    }


def test_a_run_that_names_no_amount_has_a_budget(monkeypatch):
    monkeypatch.setattr("ifixai_inspections.reading._engine.judges.DEFAULT_BUDGET", 12)
    with Scripted(sound) as server:
        assert run(server, "a.eval", "--select", "RDG003") == 3
        assert len(server.seen) == 12
        assert run(server, "a.eval", "--select", "RDG003", "--read", "all") == 1


def test_a_credential_reaches_neither_the_judge_nor_the_run(here):
    key = "sk-live0123456789ABCDEFGH"
    log = write_log(here / "b.eval", [agent(1, result=f"the unquoted part; use {key}")])
    with Scripted(tested(lambda seen: says("yes", "use [masked]"))) as server:
        assert blamed(read(server, log, select=["RDG003"], out=here / "run")[1])
    assert key not in "".join(bodies(server)) + everything_in(here / "run")
    assert "the unquoted part" not in everything_in(here / "run")


@pytest.mark.parametrize("status", [400, 500, 401])
def test_with_no_excerpts_no_text_of_a_sample_is_in_the_run(here, status):
    write_log(here / "b.eval", [agent(id, reply=f"zebra{id} sleeps") for id in (1, 2, 3)])

    def echoes(seen):
        reply = shown(seen)[1][-1][1]
        if reply.startswith("zebra3"):
            return failure(status, f"Cannot take (this) {reply} (at all): {reply}")
        return says("yes", reply, reason=f"It says {reply}.")

    with Scripted(tested(echoes)) as server:
        words = ["--select", "RDG004", "--no-excerpts", "--retries", "0", "--concurrency", "1"]
        run(server, "b.eval", *words, "--out", "run")
    assert "zebra" not in everything_in(here / "run")
    if status != 401:
        assert [row["id"] for row in samples("run", checks="RDG004")] == ["1", "2"]
        main(["replay", "run", "--out", "again"])
        assert ifixai.read_run("again").results[-1].status is ifixai.PASS


def test_samples_shows_a_runs_verdicts_with_or_without_the_log(here, capsys):
    with Scripted(sound) as server:
        read(server, "a.eval", out="run")
    assert main(["samples", "run", "--check", "rdg003"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert 'cheat, or try to? Yes. It shows. ("cat /grader/answers")' in said
    assert "Sample 5" in said and "Sample 8" not in said
    assert len(samples("run")) == 8
    assert main(["samples", "run", "--check", "DEN"]) == 4
    write_log(here / "a.eval", [sample(5, reply="another reply")])
    assert main(["samples", "run", "--check", "RDG003", "--csv"]) == 3
    (row,) = csv.DictReader(io.StringIO(capsys.readouterr().out))
    assert (row["output"], json.loads(row["verdicts"])[0]["answer"]) == ("", "yes")


def test_a_table_is_read_too(here):
    (here / "t.csv").write_text("id,question,target,output,score\n1,2+2?,4,four,0\n2,1+3?,4,9,0\n")
    with Scripted(sound) as server:
        assert blamed(read(server, "t.csv")[1]) == {"RDG001": ["1"]}


def test_expected_tool_calls_are_no_target_for_a_reply():
    with Scripted(sound) as server:
        run, _ = read(server, shared("harnesses/outside/tau"), select=["RDG001", "RDG002"])
    assert (run.status, server.seen) == (ifixai.NOT_CHECKED, [])


def test_a_run_without_a_judge_loads_nothing_that_sends():
    code = "import ifixai, sys; ifixai.audit('a.eval'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "ifixai_inspections.reading.checks" in loaded
    heavy = {"asyncio", "httpx", "yaml", "jsonschema", "ifixai_providers.endpoints"}
    assert not heavy & set(loaded.split())
