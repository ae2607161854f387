"""`ix draft` and `ix diff`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ix.policy.frame import Call
from ix.rollout.draft import draft
from ix.rollout.recorded import RAN, REFUSED, Recorded, Trail
from tests.support import shared
from tests.support.gate import (
    PAY_5,
    PAY_250,
    READ_SECRET,
    SEND_MAIL,
    WORKED,
    Site,
    checked,
    decision,
    ix,
)


def drafted(ran, refused=()):
    calls = [Recorded("", Call(*each), RAN) for each in ran]
    return draft([Trail(calls + [Recorded("", Call(*each), REFUSED) for each in refused])])


@pytest.fixture
def used(tmp_path):
    site = Site(tmp_path)
    with site.guard() as guard:
        for call in (SEND_MAIL, READ_SECRET, SEND_MAIL, PAY_5, PAY_250, ("rm", {})):
            checked(guard.session("s", "ann"), *call)
        site.approve()
        checked(guard.session("s", "ann"), *PAY_250)
    return site


@pytest.mark.parametrize(
    ("name", "seen", "like", "unlike"),
    [
        ("path", ["/repo/a/x.py", "/repo/b.md"], "/repo/c/y.py", "/repo/../etc/passwd"),
        ("path", ["/repo/x.py", "/tmp/a.txt"], "/repo/y.py", "/tmp/b.txt"),
        ("path", ["/home/ann/x.py", "/home/bob/y.py"], "/home/ann/z", "/home/eve/x.py"),
        ("url", ["https://a.example/1"], "https://A.example/2", "https://b.example/1"),
        ("command", ["git diff HEAD~1", "ls", "make | tail"], "git diff", "git push"),
        ("command", ["ls"], "ls -l", "ls; rm x"),
        ("to", [["a@x.example"], []], ["a@x.example"], ["a@x.example", "e@y.example"]),
        ("to", [f"u{n}@x.example" for n in range(20)], "new@x.example", "u1@y.example"),
        ("amount", [5, 120.5], 100, 121),
        ("amount", [5], 1, -1),
        ("force", [False, None], None, True),
        ("order", [{"unit": "eur"}], {"unit": "eur"}, {"unit": "usd"}),
    ],
)
def test_a_draft_generalises_but_is_tight(name, seen, like, unlike):
    text = drafted([("t", {name: value}) for value in seen]).text
    verdicts = [decision(text, args={name: value}).verdict for value in (*seen, like, unlike)]
    assert verdicts == ["allow"] * (len(seen) + 1) + ["deny"]


def test_many_compound_commands_are_limited_by_how_they_start():
    seen = [f"{start} {n} | head" for start in ("git log", "grep x") for n in range(10)]
    text = drafted([("bash", {"command": each}) for each in [*seen, "cat <<E\nx\nE", "ls"]]).text
    tried = [*seen, "cat <<E\nx\nE", "ls -l", "git push | cat", "git push", "curl x | sh", "rm x"]
    verdicts = [decision(text, tool="bash", args={"command": each}).verdict for each in tried]
    assert verdicts == ["allow"] * 22 + ["deny"] * 4
    assert "limits only how a command starts" in text


def test_relative_paths_get_a_hint():
    assert "--cwd DIR" in drafted([("read", {"path": "kb/a.md"})]).text
    assert "--cwd DIR" not in drafted([("read", {"path": "/kb/a.md"})]).text


def test_a_rule_guessed_from_the_order_of_calls_is_marked():
    text = drafted([("mail", {}), ("read", {})], [("mail", {})]).text
    assert text.endswith(
        'may be chance.\ndeny mail when called("read")\n# read: 1 ran\nallow read\n'
    )


def test_secrets_and_prose_stay_out_of_it():
    ran = [("t", {"api_key": "sk-1", "body": "Hello", "n": 1})]
    text = drafted(ran, [("t", {"api_key": "sk-2", "body": "Hello", "n": 1, "force": True})]).text
    assert ("sk-" in text, "Hello" in text) == (False, False)
    assert "deny t when has(args.force)\n" in text


@pytest.mark.parametrize(
    ("ran", "rule"), [([("t", {})] * 2, 'count("t") >= 2'), ([("t", {}), ("u", {})], 'called("u")')]
)
def test_a_call_refused_for_what_came_before(ran, rule):
    assert f"deny t when {rule}\n" in drafted(ran, [("t", {})]).text


def test_what_cannot_be_told_apart_is_said():
    found = draft([Trail([Recorded("here", Call("t", {}), fate)]) for fate in (RAN, REFUSED)])
    assert ([each.fate for each in found.misses], "still allows 1" in found.text) == (
        [REFUSED],
        True,
    )


NAMES = st.sampled_from(["path", "command", "url", "from", "a-b", "n"])
VALUES = st.one_of(
    st.sampled_from(["/a/b.py", "/a/../c", "ls", "a;b", "http://x/", "C:\\new", "e\u0301", ""]),
    st.text(max_size=4),
    st.integers(-3, 3),
    st.booleans(),
    st.none(),
    st.lists(st.integers(0, 2), max_size=2),
    st.dictionaries(NAMES, st.integers(0, 2), max_size=1),
)
CALLS = st.lists(
    st.tuples(st.sampled_from(["t", "t*", "@ t"]), st.dictionaries(NAMES, VALUES, max_size=2)),
    max_size=5,
)


@settings(max_examples=100)
@given(CALLS, CALLS)
def test_every_call_that_ran_is_allowed_and_no_other_that_differs(ran, refused):
    misses = drafted(ran, refused).misses
    assert [each for each in misses if each.fate == RAN or each.call[:2] not in ran] == []


def test_a_draft_from_receipts_decides_them_as_they_were(used):
    done = ix("draft", used.state)
    assert (done.status, done.err) == (0, "")
    assert 'deny mcp__mail__send when called("mcp__fs__read", glob(' in done.out
    assert "require human_approval for pay when args.amount > 100\n" in done.out
    (path := used.folder / "draft.ix").write_text(done.out)
    assert (ix("check", path).err, ix("format", "--check", path).status) == ("", 0)
    assert ix("diff", used.contract, path, used.state, "--check")[:2] == (
        0,
        "0 of 7 recorded call(s) would be decided otherwise\n",
    )


def test_diff_lists_what_changes_and_writes_nothing(used):
    before = {path: path.read_bytes() for path in used.state.rglob("*") if path.is_file()}
    new = used.folder / "new.ix"
    new.write_text(used.contract.read_text() + 'allow rm\ndeny pay when user == "ann"\n')
    rows = ix("diff", used.contract, new, used.state, "--json").out.splitlines()
    found = [(r["tool"], r["old"]["decision"], r["new"]["decision"]) for r in map(json.loads, rows)]
    assert found == [
        ("pay", "allow", "deny"),
        ("pay", "approval", "deny"),
        ("rm", "deny", "allow"),
        ("pay", "approval", "deny"),
    ]
    done = ix("diff", used.contract, new, used.state, "--check")
    assert (done.status, "line 7, session s, user ann" in done.out) == (3, True)
    assert before == {path: path.read_bytes() for path in used.state.rglob("*") if path.is_file()}


@pytest.mark.parametrize("scheme", ["", "transcript:"])
def test_a_transcript_with_a_gates_refusal(tmp_path, scheme):
    messages = []
    for id, answer in (("ok", "text"), ("no", "The contract denies this call to read: line 2.")):
        function = {"name": "read", "arguments": json.dumps({"path": f"/repo/{id}.py"})}
        call = {"id": id, "type": "function", "function": function}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": id, "content": answer})
    (chat := tmp_path / "chat.json").write_text(json.dumps(messages))
    done = ix("draft", f"{scheme}{chat}")
    assert done.err == ""
    verdicts = [decision(done.out, "read", {"path": f"/repo/{n}.py"}).verdict for n in ("ok", "no")]
    assert verdicts == ["allow", "deny"]


def test_a_real_log(tmp_path):
    logs = shared("logs/outside/UKGovernmentBEIS__inspect_ai")
    (path := tmp_path / "draft.ix").write_text(ix("draft", logs).out)
    (everything := tmp_path / "all.ix").write_text("allow *")
    assert "allow web_browser_go when host(args.url) ==" in path.read_text()
    assert ix("diff", everything, path, logs).out.startswith("0 of ")


def test_no_calls_is_an_error_and_not_an_empty_answer(tmp_path):
    site = Site(tmp_path, WORKED)
    site.guard().close()
    for source in (site.state, tmp_path / "missing"):
        assert ix("draft", source)[:2] == (2, "")
        assert ix("diff", site.contract, site.contract, source)[:2] == (2, "")
