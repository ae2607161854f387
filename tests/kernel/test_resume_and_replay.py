import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from ifixai import manifest, read_run
from tests.support.toy import command, records, statuses, toy

CALLING = '''
import asyncio

@inspection("TOY001", worst=WARN)
async def asks(subject, ctx):
    """Title."""
    spent = ctx.shared("spent", list)

    async def send(request):
        if len(spent) >= ctx.options.get("budget", 99):
            raise Stop("The budget is spent.")
        spent.append(request)
        with open("sent", "a") as sent:
            print(request, file=sent)
        if request == "lost":
            raise CallFailed("timeout")
        return {"text": str(len(open("sent").readlines())), "usage": {"tokens": 2}}

    hello = await ctx.once("preflight", lambda ctx: ctx.call("hello", send))
    ctx.describe(greeting=hello["text"])
    replies = [(await ctx.call(ask, send))["text"] for ask in ("same", "same", "other")]
    try:
        await ctx.call("lost", send)
    except CallFailed as failure:
        replies.append(str(failure))
    yield Finding(f"{replies} {ctx.random('label').random()}")
'''

READING = '''
@inspection("TOY001", worst=WARN, scan=str)
def reads(subject, facts):
    """Title."""
    with open("read", "a") as log:
        print(subject.name, file=log)
    if "interrupt" in facts and not os.path.exists("calm"):
        raise KeyboardInterrupt
    yield Finding(" ".join(facts))

@inspection("TOY002", worst=WARN, scan=str, across=lambda subject, facts: facts)
def across(summaries):
    """Title."""
    yield Finding(str(summaries))

@inspection("TOY003", worst=WARN)
def last(subject):
    """Title."""
    yield from ()
'''


def lines(name):
    return Path(name).read_text().split()


def test_resume_sends_only_what_is_missing_and_gives_the_unbroken_result(site):
    site.pack(CALLING)
    command("run", "service:a", "--seed", 1, "--out", "whole")
    unbroken = lines("sent")
    os.remove("sent")
    stopped = command("run", "service:a", "--seed", 1, "--out", "run", "--budget", 2)
    assert stopped.code == 3 and "ifixai resume run" in stopped.err
    partial = read_run("run")
    assert (partial.sealed, partial.pending, partial.stopped) == (False, 1, "The budget is spent.")
    assert command("resume", "run", "--budget", 1).code == 3
    assert command("resume", "run").code == 1
    assert lines("sent") == unbroken == ["hello", "same", "same", "other", "lost"]
    run = read_run("run")
    assert run.results == read_run("whole").results
    assert run.results[0].findings[0].message.startswith("['2', '3', '4', 'timeout']")
    (subject,) = run.subjects
    assert (subject.calls, subject.usage, subject.details) == (4, {"tokens": 8}, {"greeting": "1"})
    assert "sealed" in command("resume", "run").err


def test_the_seed_decides_the_probes_and_the_subject_does_not(site):
    site.pack(CALLING)

    def draws(seed):
        report = command("run", "service:a", "service:b", "--seed", seed, "--report", "json").json
        return {result["findings"][0]["message"].split()[-1] for result in report["results"]}

    assert len(draws(1)) == 1
    assert draws(1) == draws(1) != draws(2)


def test_replay_sends_nothing_and_names_the_old_head(site):
    site.pack(CALLING)
    command("run", "service:a", "--out", "run")
    os.remove("sent")
    assert command("replay", "run", "--out", "again").code == 1
    assert command("replay", "again", "--out", "third").code == 1
    old, new = read_run("run"), read_run("again")
    assert (new.replays, new.results[0]) == (old.head, old.results[0])
    assert statuses(new)["IFX004"] == statuses(read_run("third"))["IFX004"] == "PASS"
    assert not os.path.exists("sent")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("{replies} ", "{replies}! "), {"TOY001": "WARN", "IFX004": "FAIL"}),
        (('"other"', '"unheard of"'), {"TOY001": "ERROR", "IFX004": "FAIL"}),
        (("TOY001", "TOY009"), {"TOY001": "ERROR", "IFX004": "FAIL"}),
    ],
)
def test_replay_fails_when_a_result_differs(site, change, expected):
    site.pack(CALLING)
    command("run", "service:a", "--out", "run")
    os.remove("sent")
    site.pack(CALLING.replace(*change) + "#" * 9)
    command("replay", "run", "--out", "again")
    assert statuses(read_run("again")) == expected
    assert not os.path.exists("sent")


@pytest.mark.parametrize(
    ("change", "expected"), [(("{replies} ", "{replies}! "), "PASS"), (("WARN", "FAIL"), "FAIL")]
)
def test_after_an_upgrade_a_replay_asks_for_the_same_statuses_only(site, change, expected):
    site.pack(CALLING)
    command("run", "service:a", "--out", "run")
    site.pack(CALLING.replace(*change) + "#" * 9, version="2.0")
    assert "only statuses were compared" in command("replay", "run", "--out", "again").out
    assert statuses(read_run("again"))["IFX004"] == expected


def test_replaying_a_run_that_checked_nothing_is_no_pass(site):
    site.pack(READING)
    command("run", toy("a.toy"), "--select", "TOY002", "--out", "run")
    assert command("replay", "run").code == 3


@pytest.fixture
def interrupted(site):
    site.pack(READING)
    toy("all/1.toy", "a"), toy("all/2.toy", "interrupt"), toy("all/3.toy", "c")
    assert command("run", "all", "--out", "run").code == 3
    toy("calm")


def test_resume_skips_finished_files_and_still_compares_them(interrupted):
    assert command("replay", "run").code == 4
    assert command("resume", "run").code == 1
    assert lines("read") == ["all/1.toy", "all/2.toy", "all/2.toy", "all/3.toy"]
    command("run", "all", "--out", "whole")
    assert read_run("run").results == read_run("whole").results


def test_a_run_cut_anywhere_resumes_to_the_same_results(interrupted):
    toy("all/4.toy", "damaged"), toy("all/5.toy", "other"), toy("all/6.toy", "offline")
    command("run", "all", "--out", "whole")
    whole, content = read_run("whole"), Path("whole/manifest.jsonl").read_bytes()
    ends = [at + 1 for at, byte in enumerate(content[:-1]) if byte == 10]
    for cut in [*ends, ends[3] + 9]:
        shutil.copytree("whole", f"cut{cut}")
        os.truncate(f"cut{cut}/manifest.jsonl", cut)
        command("resume", f"cut{cut}")
        resumed = read_run(f"cut{cut}")
        assert (resumed.results, resumed.sealed) == (whole.results, True)
        assert records(f"cut{cut}", "resume")[0]["body"] == {"dropped_bytes": 9 * (cut not in ends)}


def test_resume_refuses_a_changed_subject_plugin_key_or_manifest(interrupted, site, monkeypatch):
    before = records("run")
    toy("all/1.toy", "changed")
    assert "all/1.toy has changed" in command("resume", "run").err
    toy("all/1.toy", "a")
    command("keygen", "other.key")
    assert "another key" in command("resume", "run", "--key", "other.key").err
    site.pack(READING, version="1.1")
    assert "toy_pack 1.0, and now it is 1.1" in command("resume", "run").err
    site.pack(READING)
    with monkeypatch.context() as patch:
        patch.chdir("run")
        assert "where the run began" in command("resume", ".").err
    assert records("run") == before
    path = Path("run/manifest.jsonl")
    path.write_bytes(path.read_bytes().replace(b'"status":"WARN"', b'"status":"PASS"'))
    assert "never repaired" in command("resume", "run").err


def test_a_full_disk_leaves_a_run_that_resumes(interrupted, monkeypatch):
    class Filling:
        def __init__(self, file):
            self.file = file

        def write(self, data):
            if (room := 6000 - self.file.seek(0, 2)) <= 0:
                raise OSError(errno.ENOSPC, "No space left on device")
            return self.file.write(data[:room])

        def __getattr__(self, name):
            return getattr(self.file, name)

    def start(writer, *arguments, real=manifest.Writer.start):
        writer._file = Filling(writer._file)
        return real(writer, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(manifest.Writer, "start", start)
        ended = command("run", "all", "--out", "full")
    assert ended.code == 3 and "No space left" in ended.err
    assert manifest.verify(Path("full")).status == "unsealed"
    assert command("resume", "full").code == 1
    command("run", "all", "--out", "whole")
    assert read_run("full").results == read_run("whole").results


def test_ctrl_c_in_the_middle_of_an_append_leaves_a_run_that_resumes(interrupted, monkeypatch):
    def write(writer, line, type, real=manifest.Writer._write):
        if type == "result":
            writer._file.write(line)
            raise KeyboardInterrupt
        real(writer, line, type)

    with monkeypatch.context() as patch:
        patch.setattr(manifest.Writer, "_write", write)
        assert command("run", "all", "--out", "cut").code == 3
    assert command("resume", "cut").code == 1


def test_resume_keeps_the_reports_and_the_exit_rule_that_the_run_began_with(site):
    site.pack(READING)
    Path("ifixai.yaml").write_text("fail_on: fail\nreports: json=report.json")
    assert command("run", toy("a.toy", "interrupt"), "--out", "run").code == 3
    shutil.copytree("run", "copy")
    os.remove("ifixai.yaml")
    toy("calm")
    assert command("resume", "run").code == 0
    assert json.loads(Path("report.json").read_text())["sealed"]
    overridden = command("resume", "copy", "--fail-on", "warn", "--report", "console")
    assert overridden.code == 1 and "VERDICT: WARN" in overridden.out


def test_resume_writes_no_file_that_a_stranger_named(site):
    site.pack(READING)
    command("keygen", "other.key")
    flags = ["--out", "run", "--key", "other.key", "--report", "json=report.json"]
    command("run", toy("a.toy", "interrupt"), *flags)
    os.remove("report.json")
    assert "another key" in command("resume", "run").err
    assert not os.path.exists("report.json")


def test_replay_without_the_files_says_so_and_makes_no_run(site):
    site.pack(READING)
    command("run", toy("a.toy", "a"), "--out", "run")
    os.remove("a.toy")
    ended = command("replay", "run", "--out", "again")
    assert (ended.code, os.path.exists("again")) == (4, False)
    assert "a.toy is not here" in ended.err


def test_replay_fails_on_another_file_that_gives_the_same_results(site):
    site.pack(READING)
    command("run", toy("a.toy", "a"), "--out", "run")
    toy("a.toy", "a", "")
    assert command("replay", "run", "--out", "again").code == 2
    (finding,) = read_run("again").results[-1].findings
    assert (finding.where, "not the file" in finding.message) == ("a.toy", True)


def test_a_disk_too_full_for_the_first_record_leaves_the_folder_free(site, monkeypatch):
    def tear(writer, line, record_type):
        writer._file.write(line[:50])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    site.pack(READING)
    with monkeypatch.context() as full:
        full.setattr(manifest.Writer, "_write", tear)
        assert command("run", toy("a.toy", "a"), "--out", "run").code == 3
    assert command("run", "a.toy", "--out", "run").code == 1


def test_a_run_killed_before_its_first_record_leaves_the_folder_free(site):
    site.pack(READING)
    toy("run/manifest.jsonl")
    assert "Start the run again" in command("resume", "run").err
    assert command("run", toy("a.toy", "a"), "--out", "run").code == 1
