"""A checkpoint makes opening fast, and can change no decision."""

import json
import random
import shutil
from contextlib import closing

import pytest

from ifixai.keys import create_key
from ifixai.manifest import sign_line
from ix import IXError
from ix.contract import read_contract
from ix.gate import checkpoint
from ix.gate.keeper import Caller, Keeper
from ix.gate.ledger import Ledger
from tests.support.gate import PAY_250, READ_SECRET, SEND_MAIL, WORKED, Site, checked, ix

QUESTIONS = """\
approver lead key "KEY"
allow *
deny a when sum("a", prev.args.n, scope="user", window="1m") > 6.5
deny b when count("*", prev.args.n == args.n, window="2m") > 3
deny c when last("b", scope="all") or changed()
deny d when count("d", 1 / prev.args.n > 1) > 2
require human_approval for b when args.n == 1
"""


@pytest.fixture
def used(tmp_path):
    site = Site(tmp_path)
    with site.guard() as guard:
        checked(guard, *READ_SECRET)
        checked(guard, *PAY_250)
        for _ in range(40):
            checked(guard, "bash", {"command": "ls"})
    assert (site.state / "checkpoint").is_file()
    return site


@pytest.fixture
def taken(monkeypatch):
    records, take = [], Ledger.take
    monkeypatch.setattr(Ledger, "take", lambda self, r: records.append(r) or take(self, r))
    return records


def test_opening_reads_only_what_follows_it(used, taken):
    used.approve()
    taken.clear()
    with used.guard() as guard:
        assert len(taken) < 64
        assert [checked(guard, *call) for call in (SEND_MAIL, PAY_250)] == ["deny", "allow"]
    assert used.verify().status == 0


def resigned_by_a_stranger(content, site):
    header, saved = content.split(b"\n", 1)
    key = create_key(site.folder / "stranger")
    return sign_line(json.loads(header)["record"], key, checkpoint.MEDIA_TYPE) + saved


@pytest.mark.parametrize(
    "edit",
    [
        lambda content, _: content.replace(b"[1]", b"[0]"),
        lambda content, _: content.replace(b'"records":', b'"records":1'),
        lambda content, _: content[:-5],
        lambda content, _: b"",
        resigned_by_a_stranger,
    ],
)
def test_an_edited_one_is_ignored(used, edit, taken, capsys):
    path = used.state / "checkpoint"
    edited = edit(path.read_bytes(), used)
    assert edited != path.read_bytes()
    path.write_bytes(edited)
    with used.guard() as guard:
        assert (len(taken), checked(guard, *SEND_MAIL)) == (84, "deny")
    assert "is ignored" in capsys.readouterr().err


def test_that_of_another_directory_is_ignored(used):
    clean = used.folder / "clean"
    with closing(Keeper(read_contract(used.contract), clean, None)) as keeper:
        for _ in range(70):
            keeper.admit("bash", {"command": "ls"})
    shutil.copy(clean / "checkpoint", used.state)
    with used.guard() as guard:
        assert checked(guard, *SEND_MAIL) == "deny"


def test_that_of_the_contract_before_is_ignored(used):
    used.rewrite(f'deny pay when count("bash") == 40\n{WORKED}')
    old = (used.state / "checkpoint").read_bytes()
    assert ix("takeover", used.contract, "--state", used.state).status == 0
    (used.state / "checkpoint").write_bytes(old)
    with used.guard() as guard:
        assert checked(guard, "pay", {"amount": 1}) == "deny"


def test_it_does_not_hide_an_edited_receipt(used):
    manifest = used.state / "manifest.jsonl"
    manifest.write_bytes(manifest.read_bytes().replace(b"mcp__fs__read", b"mcp__fs__list", 1))
    with pytest.raises(IXError, match="line 2"):
        used.guard()


def test_a_long_manifest_is_read_ahead_of_the_lock_and_still_checked(used, monkeypatch):
    monkeypatch.setattr(checkpoint, "_LARGE_MANIFEST", 1)
    (used.state / "checkpoint").unlink()
    with used.guard() as guard:
        assert checked(guard, *SEND_MAIL) == "deny"
    test_it_does_not_hide_an_edited_receipt(used)


def test_restarts_at_any_point_decide_as_a_full_replay_does(tmp_path, clock, monkeypatch):
    monkeypatch.setattr(checkpoint, "_FEWEST_RECORDS", 1)
    site, dice, seen = Site(tmp_path, QUESTIONS), random.Random(7), set()
    for _ in range(60):
        with closing(Keeper(read_contract(site.contract), site.state, None)) as keeper:
            keeper.listed({"c": {"description": dice.choice("xxy")}})
            for _ in range(8):
                clock(dice.choice([0, 1, 5]))
                tool, args = dice.choice("abcd"), {"n": dice.choice([0.1, 0.1, 1, 3, 0])}
                caller = Caller(dice.choice([None, "s"]), dice.choice([None, "ann"]))
                admission = keeper.admit(tool, args, caller=caller, resumes="state")
                seen.add((tool, admission.decision.verdict))
                if admission.goes_ahead:
                    keeper.finish(admission.receipt, {}, False, dice.choice([None, "state"]))
    assert len(seen) == 9
    assert any("continues" in record["body"] for record in site.records())
    assert (site.verify().err, site.verify().status) == ("", 0)
