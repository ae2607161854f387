import json
import shutil
from hashlib import sha256

import pytest

from ifixai.keys import create_key, default_key_path, signing_key
from ifixai.manifest import Writer, verify
from ix import IXError
from tests.support.gate import (
    PAY_5,
    PAY_250,
    READ_SECRET,
    SEND_MAIL,
    Site,
    Wire,
    ix,
    request,
)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


@pytest.fixture
def used(site):
    """Receipts on lines 2 (allow), 4 (deny), 5 (approval) and 6 (approved); outcomes on 3 and 7."""
    wire = Wire(site)
    for call in (READ_SECRET, SEND_MAIL, PAY_250):
        wire.call(*call)
    site.approve()
    wire.call(*PAY_250, result={"isError": True})
    return site


def test_the_receipt_is_written_before_the_call_goes_on(site):
    wire, seen = Wire(site), []
    wire.relay._to_server = lambda line: seen.extend(site.records("decision"))
    wire.client(request(1, "pay", {"é": 1, "amount": 5}))
    (receipt,) = seen
    arguments = b'{"amount":5,"\\u00e9":1}'
    assert receipt["body"] == {
        "tool": "pay",
        "call": sha256(b'{"args":%b,"tool":"pay"}' % arguments).hexdigest(),
        "decision": "allow",
        "rules": [{"line": 9, "effect": "allow", "reason": None, "error": None}],
        "approval": None,
    }
    assert (site.state / "blobs" / receipt["blobs"]["arguments"]).read_bytes() == arguments


def test_outcomes_hold_the_results_hash_and_error_flag(used):
    outcomes = [record["body"] for record in used.records("outcome")]
    assert [(each["receipt"], each["result"], each["error"]) for each in outcomes] == [
        (1, sha256(b"{}").hexdigest(), False),
        (5, sha256(b'{"isError":true}').hexdigest(), True),
    ]


def test_gates_with_one_directory_share_a_history(site):
    files, mail = Wire(site, "mcp__fs__", cwd="/repo"), Wire(site, "mcp__mail__")
    assert files.verdict("read", {"path": "README"}) == "allow"
    assert mail.verdict("send", SEND_MAIL[1]) == "allow"
    files.client(request(1, "read", {"path": ".env"}))
    assert mail.verdict("send", SEND_MAIL[1]) == "deny"
    assert "1 allowed call(s) have no outcome" in site.verify().out


def test_a_torn_last_line_is_dropped_on_restart(used):
    with (used.state / "manifest.jsonl").open("ab") as manifest:
        manifest.write(b'{"sig":"12')
    assert "cut short" in used.verify().err
    assert Wire(used).verdict(*SEND_MAIL) == "deny"
    assert used.verify().status == 0


def block_blobs(site):
    shutil.rmtree(site.state / "blobs")
    (site.state / "blobs").write_text("")


def replace_manifest(site):
    shutil.copy(site.state / "manifest.jsonl", site.state / "copy")
    (site.state / "copy").replace(site.state / "manifest.jsonl")


def append_rubbish(site):
    with (site.state / "manifest.jsonl").open("ab") as manifest:
        manifest.write(b"rubbish\n")


@pytest.mark.parametrize(
    "damage",
    [
        block_blobs,
        replace_manifest,
        append_rubbish,
        lambda site: shutil.rmtree(site.state),
        lambda site: (site.state / "manifest.jsonl").write_text(""),
        lambda site: ix("seal", site.state),
    ],
)
def test_a_receipt_that_cannot_be_written_is_a_deny(site, damage):
    wire = Wire(site)
    wire.client(request(1, *PAY_5))
    damage(site)
    (reply,), forwarded = wire.client(request(2, *PAY_5))
    assert "receipt could not be written" in reply["result"]["content"][0]["text"]
    assert forwarded == []
    assert wire.server({"jsonrpc": "2.0", "id": 1, "result": {}})


def resign(site, change):
    """Rewrite the directory under its own key, as only the key's holder could."""
    records = site.records()
    change(records)
    (site.state / "manifest.jsonl").unlink()
    with Writer(site.state, signing_key()) as writer, writer.locked():
        for record in records:
            blobs = {k: (site.state / "blobs" / v).read_bytes() for k, v in record["blobs"].items()}
            writer.append(record["type"], record["body"], blobs)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda site: ix("seal", site.state), "is sealed"),
        (append_rubbish, "invalid: line 8"),
        (lambda site: site.contract.write_text("allow *"), "another contract"),
        (lambda site: default_key_path().unlink(), "another key"),
        (lambda site: resign(site, lambda all: all[0]["body"].pop("kind")), "not a gate's"),
        (lambda site: resign(site, lambda all: all[0]["body"].update(format=3)), "later version"),
    ],
)
def test_a_gate_does_not_start_on(used, change, words):
    change(used)
    done = ix("gate", used.contract, "--state", used.state, "--", "never-started")
    assert (done.status, done.out, words in done.err) == (2, "", True)


@pytest.mark.parametrize("rule", ['deny t when last("t")', "require human_approval for t"])
def test_history_and_approvals_need_a_state_directory(tmp_path, rule):
    with pytest.raises(IXError, match="--state"):
        Wire(Site(tmp_path, f'approver lead key "KEY"\n{rule}'), stateless=True)


def test_a_plain_contract_needs_none(tmp_path):
    wire = Wire(Site(tmp_path, "allow * when args.n < 2"), stateless=True)
    calls = [("t", {"n": 1}), ("t", {"n": 2}), ("mcp:t", {"n": 1})]
    assert [wire.verdict(*call) for call in calls] == ["allow", "deny", "deny"]


def test_verify_reports_the_head_and_whether_it_is_sealed(used):
    unsealed = used.verify()
    assert unsealed.status == 0
    assert "4 receipt(s) decided again: 2 allow, 1 deny, 1 approval" in unsealed.out
    assert f"head {verify(used.state).head} (unsealed" in unsealed.out
    assert "origin not checked" in unsealed.out

    head = ix("seal", used.state).out.split()[-1]
    used.contract.unlink()
    sealed = used.verify("--key", f"{default_key_path()}.pub")
    assert f"head {head} (sealed)" in sealed.out
    assert (verify(used.state).status, ix("seal", used.state).status) == ("valid", 2)


def test_verify_and_seal_refuse_another_key(used):
    create_key(used.folder / "other")
    assert used.verify("--key", used.folder / "other.pub").status == 2
    assert ix("seal", used.state, "--key", used.folder / "other").status == 2


def test_seal_makes_no_directory(tmp_path):
    assert ix("seal", tmp_path / "typo").status == 2
    assert not (tmp_path / "typo").exists()


def test_an_edited_receipt_fails_verify(used):
    manifest = used.state / "manifest.jsonl"
    manifest.write_text(manifest.read_text().replace('"decision":"deny"', '"decision":"allow"'))
    done = used.verify()
    assert (done.status, done.out, "line 4" in done.err) == (2, "", True)


def test_every_edited_blob_fails_verify(used):
    for blob in (used.state / "blobs").iterdir():
        content = blob.read_bytes()
        blob.write_bytes(content + b" ")
        assert used.verify().status == 2
        blob.write_bytes(content)


@pytest.mark.parametrize(
    ("line", "members", "words"),
    [
        (4, {"decision": "allow"}, "the receipt says allow"),
        (4, {"decision": "allow", "refusal": "x", "rules": []}, "the receipt says allow"),
        (2, {"decision": "deny"}, "the receipt says deny"),
        (2, {"rules": []}, "other rules"),
        (2, {"tool": "bash"}, "hash"),
        (2, {"rules": 5}, "malformed"),
        (3, {"receipt": 0}, "does not follow"),
        (4, {"continues": 1}, "does not follow"),
        (6, {"approval": None}, "the receipt says allow"),
        (6, {"checked": 4e9}, "expired"),
        (6, {"approver": "someone"}, "another request or approver"),
    ],
)
def test_a_false_receipt_fails_verify_even_when_signed(used, line, members, words):
    resign(used, lambda records: records[line - 1]["body"].update(members))
    done = used.verify()
    assert (done.status, f"line {line}:" in done.err, words in done.err) == (2, True, True)


def test_an_approval_spent_twice_fails_verify(used):
    resign(used, lambda records: records.append(records[5]))
    assert "line 8: the approval that it spends does not count" in used.verify().err


def test_receipts_keep_their_agent(tmp_path):
    site = Site(tmp_path, "agent A { allow a }\nagent B { allow b }")
    assert [Wire(site, agent=name).verdict("a") for name in "AB"] == ["allow", "deny"]
    assert site.verify().status == 0


RUN = """\
approver lead key "KEY"
allow tool.*
deny tool.lower when count("tool.upper", prev.args.text == "a") > 1
require human_approval for tool.echo
call tool.upper with text = "a"
if true {
    deny tool.length
    call tool.echo as said with text = "b"
}
reply said
"""


def test_a_run_is_held_approved_and_replayed_without_its_state(tmp_path):
    site = Site(tmp_path, RUN)
    held = ix("evidence", site.contract, "--state", site.state, "--out", tmp_path / "held")
    assert held.status == 2
    assert site.approve() in held.err
    approved = ix("evidence", site.contract, "--state", site.state, "--out", tmp_path / "approved")
    assert (approved.status, (tmp_path / "approved/replies.txt").read_text()) == (0, "b\n")
    assert ix("run", site.contract, "--state", site.state).status == 2
    assert "6 receipt(s) decided again: 4 allow, 0 deny, 2 approval" in site.verify().out
    shutil.rmtree(site.state)
    assert [ix("verify", tmp_path / name).status for name in ("held", "approved")] == [0, 0]


def test_runs_share_the_history_of_their_state(tmp_path):
    source = 'allow tool.*\ndeny tool.echo when count("tool.*") > 1\ncall tool.echo with text = "a"'
    site = Site(tmp_path, source)
    flags = site.contract, "--state", site.state
    assert [ix("run", *flags).status for _ in range(2)] == [0, 0]
    assert ix("evidence", *flags, "--out", tmp_path / "out").status == 2
    assert (ix("verify", tmp_path / "out").status, site.verify().status) == (0, 0)
    assert json.loads(ix("trace", site.contract).out)["status"] == "completed"


def test_seal_and_verify_take_the_flag_that_the_other_commands_do(tmp_path):
    site = Site(tmp_path)
    site.guard().close()
    assert ix("seal", "--state", site.state).status == 0
    assert ix("verify", "--sealed", "--state", site.state).status == 0
