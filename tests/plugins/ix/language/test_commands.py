import json
import os
import pty
import subprocess

import pytest

import ifixai
import ix
from tests.support import cli, script, shared
from tests.support.ix_language import agent

FILE = "contract.ix"
PLAIN = """\
allow tool.upper reason "Labels are upper case"
trace "labelling {item}"
call tool.upper as label with text = item
assert label != ""
require human_approval reason "Check the label"
reply label
"""
AGENTS = """\
agent Desk {
    on start {
        trace "asking the clerk"
        send Clerk.label as label with item = item
        assert label == "CRATE"
        require human_approval reason "Check the label"
    }
}

agent Clerk {
    allow tool.upper

    on label {
        call tool.upper as label with text = item
        reply label
    }
}
"""


@pytest.mark.parametrize(("source", "entry"), [(PLAIN, ()), (AGENTS, ("--agent", "Desk"))])
def test_the_review_workflow(tmp_path, source, entry):
    def real(*args):
        done = cli("ix", *args, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    name = "règles v2.IX"
    (tmp_path / name).write_text(source)
    run = name, *entry, "--input", "item=crate"
    assert real("check", f"./{name}") == real("format", name, "--check") == f"OK: {name}\n"
    result = json.loads(real("trace", *run))
    assert result["replies"] == ["CRATE"]
    assert real("assure", *run, "--execute").startswith("ASSURANCE PASS")
    assert len(real("evidence", *run, "--out", "out/b").splitlines()) == 20
    assert json.loads((tmp_path / "out/b/trace.json").read_text()) == result["trace"]
    assert real("verify", "out/b") == "VERIFIED: out/b\n"


def test_the_conformance_cases(ix_):
    for case in json.loads(shared("ix/cases.json").read_text()):
        args = (arg.replace("{file}", FILE) for arg in case["args"])
        done = ix_(*args, source=case["source"])
        assert done.status == case["exit"], case["name"]
        assert done.out == case.get("stdout", done.out).replace("{file}", FILE), case["name"]


def test_traces_do_not_depend_on_the_process(tmp_path):
    (tmp_path / FILE).write_text(PLAIN + "reply itme")
    args = "ix", "trace", FILE, "--input", "item=x"
    first, second = (cli(*args, cwd=tmp_path, env={"PYTHONHASHSEED": n}).stdout for n in (1, 2))
    assert first == second != ""


def test_check_imports_nothing_heavy(tmp_path):
    (tmp_path / FILE).write_text(PLAIN + "deny a when args.x == 1")
    done = cli("ix", "check", FILE, cwd=tmp_path, env={"PYTHONPROFILEIMPORTTIME": 1})
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "ix.validator" in imported
    assert not imported & {"ifixai", "cryptography", "dataclasses", "json", "hashlib"}


def test_version_about_and_usage(ix_):
    assert ix_("version").out == f"{ifixai.__version__}\n"
    assert "experimental" in ix_("about").out
    bare = ix_()
    assert (bare.status, bare.out, "orchestrate" in bare.err) == (1, "", True)
    assert ix_("--help").status == 0
    for args in (["nope"], ["run"], ["run", FILE, "--nope"], ["orchestrate", FILE], ["run", "."]):
        assert ix_(*args, source="reply 1")[:2] == (2, "")


def test_orchestrate_json_is_the_trace(ix_):
    args = FILE, "--agent", "A"
    as_json = ix_("orchestrate", *args, "--json", source=agent("A", "assert 0"))
    assert as_json == ix_("trace", *args)
    assert ix_("orchestrate", *args)[:2] == (2, "")


def test_an_ascii_terminal(tmp_path):
    (tmp_path / FILE).write_text('reply "é"\n')
    settings = {"cwd": tmp_path, "env": {"PYTHONIOENCODING": "ascii"}}
    assert cli("ix", "run", FILE, **settings).stdout == "\\xe9\n"
    assert cli("ix", "format", FILE, **settings).stdout == 'reply "é"\n'


def test_only_a_terminal_gets_control_characters_escaped(ix_, tmp_path):
    assert ix_("run", FILE, source=r'reply "\x1b[2J"').out == "\x1b[2J\n"
    screen, terminal = pty.openpty()
    subprocess.run([script("ix"), "run", FILE], cwd=tmp_path, stdout=terminal, check=True)
    shown = os.read(screen, 100)
    os.close(screen)
    os.close(terminal)
    assert shown.strip() == rb"\x1b[2J"


def test_a_reader_that_leaves_causes_no_traceback(tmp_path):
    (tmp_path / FILE).write_text('reply "x" * 1000000')
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([script("ix"), "run", FILE], cwd=tmp_path, **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 2)


def test_every_public_name_resolves():
    assert [getattr(ix, name).__name__ for name in ix.__all__] == ix.__all__
    assert not hasattr(ix, "nope")


@pytest.mark.parametrize("verb", [["check"], ["format", "--check"]])
def test_several_files_are_all_seen(ix_, tmp_path, verb):
    (tmp_path / "bad.ix").write_text("}")
    done = ix_(*verb, "bad.ix", "absent.ix", FILE, source=PLAIN)
    assert done[:2] == (2, f"OK: {FILE}\n")
    assert "bad.ix:1:1" in done.err
    assert "absent.ix" in done.err
