"""What someone gets wrong in a first contract, and what they are told."""

import pytest

from ifixai.keys import create_key, key_text
from ix.gate import Guard
from tests.support import cli
from tests.support.gate import ECHO_SERVER, PAY_250, Site, Wire, ix


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ('approver lead key "-----BEGIN PUBLIC KEY-----\nMCowBQ', "not the text of the .pub file"),
        ('deny t when args.path.endswith(".env")', 'glob(x, "*.txt")'),
        ("allow t when within(args.path, root)", "set it with 'let'"),
        ('let hosts = ["a", "b"]', "only a rule's 'when' can hold a list"),
        ("allow read, write", "one rule for each tool"),
        ("deny read|write", "one rule for each tool"),
        ("allow read if len(args.a, 1)", "write: allow PATTERN [when"),
    ],
)
def test_an_error_says_what_to_write(tmp_path, source, hint):
    done = ix("check", Site(tmp_path, source).contract)
    assert done.status == 2
    assert hint in done.err


@pytest.mark.parametrize(("text", "warns"), [("{root}/*", True), ("{other}/*", False)])
def test_a_placeholder_in_a_condition_is_pointed_out(tmp_path, text, warns):
    site = Site(tmp_path, f'let root = "/a"\ndeny t when glob(args.path, "{text}")')
    done = ix("check", site.contract)
    assert done.status == 0
    assert (":2:1: warning: '{root}' is not filled in" in done.err) == warns


def test_every_use_warns_of_lines_that_guard_nothing(tmp_path, capsys):
    site = Site(tmp_path, "allow t reason small when args.n < 5\nrequire human_approval")
    decided = site.decide("t", {"n": 9})
    gated = cli("ix", "gate", site.contract, "--", *ECHO_SERVER, tmp_path / "log", input="")
    assert (decided.out, gated.stdout) == ("allow\n", "")
    Guard(site.contract).close()
    (tmp_path / "chat.json").write_text('[{"role": "user"}]')
    audited = cli("ifixai", "run", "transcript:chat.json", "--contract", "agent.ix", cwd=tmp_path)
    for stderr in decided.err, gated.stderr, capsys.readouterr().err, audited.stderr:
        assert ":1:1: warning: this rule allows always" in stderr
        assert ":2:1: warning: this line holds no call" in stderr


@pytest.mark.parametrize(
    ("tool", "hints"),
    [("read", True), ("mcp__fs__raed", True), ("mcp__fs__read", False), ("zip", False)],
)
def test_decide_suggests_the_name_that_the_contract_uses(tmp_path, tool, hints):
    done = Site(tmp_path, "allow mcp__fs__read when false").decide(tool, {})
    assert done.out == "deny\n"
    assert ("did you mean 'mcp__fs__read'?" in done.err) == hints


def test_a_key_that_is_no_approver_is_shown_as_a_contract_would_name_it(tmp_path):
    site, other = Site(tmp_path), create_key(tmp_path / "other.key")
    Wire(site).call(*PAY_250)
    request = site.pending()[0][0]
    done = ix("approve", request, "--state", site.state, "--key", tmp_path / "other.key", "--yes")
    assert done.status == 2
    assert key_text(other.public_key()) in done.err


@pytest.mark.parametrize(
    ("source", "where"),
    [
        ("allow u\nallow t when false", "line 2"),
        ("allow t when false\nallow t when args.x\nallow * when false", "lines 1, 3"),
        ("allow t when false\n" * 6, "lines 1, 2, 3, 4, 5 and others"),
        ("allow t when false\ndeny t", None),
        ("allow t when args.x", None),
        ("allow u", None),
    ],
)
def test_a_denial_names_the_allows_whose_condition_was_false(tmp_path, source, where):
    site = Site(tmp_path, source)
    told = Wire(site).call("t")["result"]["content"][0]["text"]
    assert told == site.decide("t", {}).err.splitlines()[0]
    rest = where and f"{where}, but this call does not meet the condition."
    assert (told.partition(" The tool is allowed on ")[2] or None) == rest


def test_pending_says_what_is_approved_and_what_can_never_run(tmp_path):
    site = Site(tmp_path)
    Wire(site).call(*PAY_250)
    site.approve("--ttl", "0")
    assert site.pending()[0][3] == "line 13"
    site.approve()
    assert site.pending()[0][3].startswith("line 13; approved")
    ix("seal", site.state)
    assert "is sealed" in ix("pending", "--state", site.state).err


@pytest.mark.parametrize(
    ("body", "flags", "hint"),
    [
        ("deny t", [], "give --agent A"),
        ("deny t", ["--agent", "A"], None),
        ("deny t", ["--agent", "B"], None),
        ("allow t", [], None),
        ("on start { deny t }", ["--agent", "A"], "directly into the agent's body"),
    ],
)
def test_an_agents_deny_that_is_not_in_force_is_pointed_out(tmp_path, body, flags, hint):
    site = Site(tmp_path, f"allow *\nagent A {{ {body} }}\nagent B {{ allow t }}")
    told = site.decide("t", {}, *flags).err
    assert ("this deny of agent 'A' is not in force" in told) == bool(hint)
    assert (hint or "") in told


@pytest.mark.parametrize(
    ("prefix", "name", "warns"),
    [
        ("", "write", True),
        ("mcp__fs__", "write", False),
        ("db__", "write", False),
        ("", "x", False),
    ],
)
def test_a_deny_that_misses_for_want_of_a_prefix_is_pointed_out(
    tmp_path, capsys, prefix, name, warns
):
    wire = Wire(Site(tmp_path, "allow *\ndeny mcp__fs__write"), prefix)
    wire.client({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    wire.server({"jsonrpc": "2.0", "id": 1, "result": {"tools": [{"name": name}, {"name": "r"}]}})
    assert ("give --prefix mcp__fs__" in capsys.readouterr().err) == warns


@pytest.mark.parametrize(("folder", "warns"), [(".", True), ("state", False)])
def test_state_among_other_files_is_pointed_out(tmp_path, capsys, folder, warns):
    Guard(Site(tmp_path).contract, state=tmp_path / folder).close()
    assert ("holds other files" in capsys.readouterr().err) == warns


def test_the_approvers_key_is_told_from_the_gates(tmp_path):
    site = Site(tmp_path)
    Wire(site).call(*PAY_250)
    for done in ix("seal", site.state, "--key", site.key), site.verify("--key", f"{site.key}.pub"):
        assert (done.status, "not an approver's" in done.err) == (2, True)


@pytest.mark.parametrize(("command", "hints"), [("no-server /repo", True), ("no-server", False)])
def test_a_server_command_given_as_one_string(tmp_path, command, hints):
    done = cli("ix", "gate", Site(tmp_path, "allow t").contract, "--", command, input="")
    assert (done.returncode, "pass each word separately" in done.stderr) == (2, hints)


def test_pending_says_so_when_nothing_waits(tmp_path):
    site = Site(tmp_path)
    Wire(site).call("t")
    done = ix("pending", "--state", site.state)
    assert (done.status, done.out, "no call is waiting" in done.err) == (0, "", True)
