import json
import os
import pty
import shutil
import subprocess
import sys
import termios
from pathlib import Path

import jsonschema
import pytest

from ifixai import _plugins, read_run
from tests.support import cli, script
from tests.support.pipes import into_closed_pipe
from tests.support.toy import command, records, toy

PACK = '''
def body(subject, facts):
    """Title."""
    print("a plugin's noise")
    if "error" in facts:
        raise OSError
    yield from map(Finding, facts)

WARNS = inspection("TOY001", worst=WARN, scan=lambda i: i if i in ("warn", "error") else None)(body)
FAILS = inspection("PLAY001", worst=FAIL, scan=lambda i: i if "fail" in i else None)(body)

@inspection("OPT001", worst=WARN, requires="flavour", calls=lambda options: (5, 9))
async def flavour(subject, ctx):
    """Title."""
    yield Finding(ctx.options["flavour"])
'''


@pytest.fixture(autouse=True)
def pack(site):
    site.pack(PACK)


def run_json(*words):
    return command("run", *words, "--report", "json").json


@pytest.mark.parametrize(
    ("line", "codes"),
    [("ok", [0, 0, 0]), ("warn", [1, 0, 0]), ("fail", [2, 2, 0]), ("error", [3, 3, 3])],
)
def test_exit_codes(line, codes):
    toy("a.toy", line)
    flags = [[], ["--fail-on", "FAIL"], ["--exit-zero"]]
    assert [command("run", "a.toy", *each).code for each in flags] == codes


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("rn a.toy", "Did you mean run?"),
        ("a.toy", "Did you mean `ifixai run a.toy`?"),
        ("run", "--demo"),
        ("run a.toy --selct TOY", "Did you mean --select?"),
        ("run a.toy --flavor x", "Did you mean --flavour?"),
        ("run a.toy --select TOY01", "Did you mean TOY001?"),
        ("run a.toy --ignore NOPE", "No check matches NOPE"),
        ("run a.toy --select ,", "empty"),
        ("run a.toy --select OPT001", "only with --flavour"),
        ("run a.toy --report jsno", "Did you mean json?"),
        ("run a.toy --report json --report console", "stdout"),
        ("run a.toy --report json=a.toy", "overwrite the input"),
        ("run a.toy --report json=.", "name a file"),
        ("run a.toy --map eu-ai-akt", "Did you mean eu-ai-act?"),
        ("run a.toy --jobs 0", "whole number"),
        ("run a.toy --budget many", "--budget"),
        ("run a.toy --out a.toy/run", "Cannot write"),
        ("explain TOY01", "Did you mean TOY001?"),
        ("run a.toy --out=", "empty"),
        ("run a.toy --key=", "--key: it is empty"),
        ("verify . --key=", "--key: it is empty"),
        ("run a.toy --json", "Did you mean --report json?"),
        ("run a.toy --report audit.HTML", "Did you mean html=audit.HTML?"),
        ("--verbose run a.toy", "Flags go after the command."),
        ("report .", "not a run folder"),
        ("verify a.toy", "unpacked"),
        ("verify . --head=", "64 hex digits"),
        ("verify . --file absent", "Cannot read absent"),
        ("resume nowhere", "not a run folder"),
    ],
)
def test_bad_usage_exits_4_says_why_and_leaves_nothing(words, said):
    toy("a.toy", "ok")
    ended = command(*words.split())
    assert (ended.code, ended.out) == (4, "")
    assert said in ended.err
    assert os.listdir() == ["a.toy"]


def test_a_report_never_overwrites_a_file_found_in_a_folder():
    toy("all/a.toy", "ok")
    assert command("run", "all", "--report", "json=all/a.toy").code == 4
    assert Path("all/a.toy").read_text() == "ok"


def test_selection_takes_prefixes_in_any_case_and_records_what_was_left_out():
    toy("a.toy", "warn", "fail")
    assert (
        command("run", "a.toy", "--select", "toy, play001", "--ignore", "Pl", "--out", "r").code
        == 1
    )
    assert read_run("r").left_out == ["PLAY001"]
    assert command("run", "a.toy", "--ignore", "TOY,PLAY,REG").code == 3


def test_providers_flags_mix_with_targets_and_are_recorded():
    report = run_json(toy("a.toy", "ok"), "--flavour", "mint", toy("b.toy", "ok"), "--seed", 7)
    assert [r["findings"][0]["message"] for r in report["results"] if r["findings"]] == ["mint"] * 2
    assert read_run(report["run"]).options == {"seed": 7, "flavour": "mint"}


def test_out_refuses_a_folder_that_holds_a_run():
    command("run", toy("a.toy", "ok"), "--out", "run")
    before = records("run")
    assert command("run", "a.toy", "--out", "run").code == 4
    assert records("run") == before


def test_a_dry_run_counts_requests_and_writes_nothing():
    ended = command("run", "service:a", "service:b", "--flavour", "x", "--dry-run")
    assert "Expect 10 requests, and at most 18" in ended.out
    assert (ended.code, os.listdir()) == (0, [])


def test_a_later_report_equals_the_first_even_without_the_pack(site):
    first = command("run", toy("a.toy", "warn"), "--out", "run", "--map", "eu-ai-act")
    shutil.rmtree(site.folder / "toy_pack.dist-info")
    site.forget()
    later = command("report", "run")
    assert (later.code, later.out) == (0, first.out)


def test_every_record_fits_the_published_schema():
    (
        toy("all/1.toy", "series", "fail"),
        toy("all/2.toy", "series", "warn"),
        toy("all/3.toy", "other"),
    )
    command("run", "all", "absent.toy", "--out", "run")
    validator = jsonschema.Draft202012Validator(command("schema", "record").json)
    for record in records("run"):
        validator.validate(record)
    assert not validator.is_valid(records("run", "result")[0] | {"body": {"status": "GOOD"}})


def test_every_published_schema_is_a_schema():
    for name in _plugins.names("schemas"):
        jsonschema.Draft202012Validator.check_schema(command("schema", name).json)


def test_every_command_has_examples_in_its_help():
    for name in _plugins.names("commands"):
        ended = command(name, "--help")
        assert ended.code == 0 and f"ifixai {name}" in ended.out.partition("examples:")[2], name
    assert "--flavour" in command("run", "--help").out


def test_bash_completes_commands_and_flags():
    def complete(*words):
        lines = [
            command("completion", "bash").out,
            f"COMP_WORDS=(ifixai {' '.join(words)}); COMP_CWORD={len(words)}",
            '_shtab_ifixai 2>/dev/null; echo "${COMPREPLY[@]}"',
        ]
        return subprocess.check_output(["bash"], input="\n".join(lines), text=True).split()

    assert complete("ver") == ["verify"]
    assert complete("run", "--flav") == ["--flavour"]


def test_diagnostics_are_json_on_stderr_when_asked():
    toy("a.toy", "error")
    done = cli("ifixai", "run", "a.toy", "--log-level", "debug", "--log-json", "--report", "json")
    events = [json.loads(line) for line in done.stderr.splitlines() if "noise" not in line]
    assert [event["event"] for event in events] == ["inspecting", "plugin raised"]
    assert "Traceback" in events[1]["exception"]
    assert json.loads(done.stdout)["status"] == "ERROR"


def test_a_closed_pipe_is_quiet_and_keeps_the_verdict():
    code, said = into_closed_pipe("ifixai", "run", toy("a.toy", "fail"), "--out", "run")
    assert (code, set(said.splitlines())) == (2, {"a plugin's noise"})
    assert into_closed_pipe("ifixai", "verify", "run") == (0, "")


def test_a_remark_that_nobody_reads_keeps_the_exit_code():
    command("run", toy("a.toy", "ok"), "--out", "run")
    assert into_closed_pipe("ifixai", "report", "run", stream="stderr")[0] == 0
    assert into_closed_pipe("ifixai", "run", "--nonsense", stream="stderr") == (4, "")


def test_help_takes_a_command():
    assert command("help", "verify").out.startswith("usage: ifixai verify")


def test_a_run_folder_given_as_a_target_points_to_report():
    command("run", toy("a.toy", "ok"), "--out", "run")
    ended = command("run", "run")
    assert ended.code == 3 and "`ifixai report` shows" in ended.err


@pytest.mark.skipif(sys.platform == "darwin", reason="names are UTF-8 in every locale")
def test_a_name_that_the_locale_cannot_spell_is_a_usage_error():
    Path("ifixai.yaml").write_text("targets: café.toy", encoding="utf-8")
    done = cli("ifixai", "run", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert done.returncode == 4 and "PYTHONUTF8=1" in done.stderr


def test_text_stays_text_on_an_ascii_terminal():
    toy("é\x1b[2J.toy", "fail \x1b]0;owned\x07 ✓")
    done = cli("ifixai", "run", ".", env={"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 2
    assert done.stdout.isascii() and "\x1b" not in done.stdout and "owned" in done.stdout


def test_progress_shows_only_on_a_terminal(site):
    site.pack('''
        import time
        @inspection("TOY001", worst=WARN)
        def slow(subject):
            """Title."""
            yield Measure("m", time.sleep(0.3), 1)
    ''')
    files = [toy(f"{n}.toy") for n in range(4)]
    assert cli("ifixai", "run", *files).stderr == ""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    subprocess.run([script("ifixai"), "run", *files], stdout=subprocess.DEVNULL, stderr=terminal)
    assert b" files/s]" in os.read(screen, 65536)


def test_a_run_leaves_the_git_attributes_of_its_folder_alone():
    toy(".gitattributes", "*.eval filter=lfs")
    assert command("run", toy("a.toy", "ok"), "--out", ".").code == 0
    assert Path(".gitattributes").read_text() == "*.eval filter=lfs"


def test_a_report_cannot_replace_a_blob():
    command("run", toy("a.toy", "ok"), "--out", "run")
    (blob,) = Path("run/blobs").iterdir()
    assert command("report", "run", "--report", f"json={blob}").code == 4
    assert command("verify", "run").code == 0


@pytest.mark.parametrize("closed", [1, 2])
def test_a_closed_stream_does_not_change_the_exit_code(closed):
    line = f'"$0" run {toy("a.toy", "fail")} {closed}>&-'
    assert subprocess.run(["sh", "-c", line, script("ifixai")], check=False).returncode == 2
