"""Gate state in formats 1 and 2, opened, decided again and continued. Never regenerate it."""

import json
import shutil
import time
from datetime import datetime
from pathlib import Path

import pytest

from ix.gate import Guard
from ix.gate.http.tokens import digest_of, read_tokens
from ix.gate.receipts import read_receipts
from tests.support.gate import checked, ix

STORED = Path(__file__).with_name("stored")
OLD_RULES, FORMAT_2 = STORED / "format-1/ix-old-rules", STORED / "format-2/ix-gate"


@pytest.fixture
def reopened(tmp_path, monkeypatch):
    """A guard on a copy, an hour after its last record. The copy is the working directory."""

    def reopen(stored):
        monkeypatch.chdir(shutil.copytree(stored, tmp_path / "copy"))
        key = Path(shutil.copy(STORED / "format-1/runs/not-secret.key", "key"))
        key.chmod(0o600)
        last = json.loads(Path("state/manifest.jsonl").read_bytes().splitlines()[-1])["record"]
        now = datetime.fromisoformat(last["time"]).timestamp() + 3600
        monkeypatch.setattr(time, "time", lambda: now)
        return Guard("agent.ix", state="state", key=key)

    return reopen


def test_old_receipts_keep_the_old_rules_and_new_ones_get_the_new(reopened):
    calls = ("bash", {"command": "git diff HEAD~1"}), ("read", {"path": "/data/cafe\u0301/x"})
    with reopened(OLD_RULES) as guard:
        assert [checked(guard, *call) for call in calls] == ["allow", "deny"]
        assert [checked(guard, "pay", {"amount": n}) for n in (250, 5)] == ["allow", "deny"]
    receipts = read_receipts(Path("state")).receipts
    assert [each.decision for each in receipts[:2]] == ["deny", "allow"]
    assert "8 receipt(s) decided again" in ix("verify", "state").out


def test_an_old_approval_is_good_for_a_call_whose_context_names_a_user(reopened):
    with reopened(OLD_RULES) as guard:
        pay = guard.tool(lambda ctx, amount: "paid", name="pay", ignore=["ctx"])
        assert pay({"user": "ann"}, 250) == "paid"
    assert ix("verify", "state").status == 0


def test_a_file_of_tokens_names_the_same_callers():
    callers = read_tokens(STORED / "format-2/tokens.txt")
    assert callers == {
        digest_of("ix_not-secret-ada"): ("ada", "ada"),
        digest_of("ix_not-secret-bob"): ("night shift", "Bob O'Neil"),
    }


def test_what_was_signed_under_a_contract_that_is_now_refused_still_opens(tmp_path):
    assert ix("verify", OLD_RULES / "curly-bundle").status == 0
    state = shutil.copytree(OLD_RULES / "curly-state", tmp_path / "state")
    assert ix("pending", "--state", state).status == 0
    key = Path(shutil.copy(STORED / "format-1/runs/not-secret.key", tmp_path))
    key.chmod(0o600)
    (mended := tmp_path / "mended.ix").write_text('allow *\ndeny t when called("tool.echo")')
    assert ix("takeover", mended, "--state", state, "--key", key).status == 0
    assert ix("decide", mended, "--tool", "t", "--state", state).out == "deny\n"
    assert "1 receipt(s) decided again: 1 allow" in ix("verify", state).out


def test_format_2_holds_every_kind_of_record():
    kept = read_receipts(FORMAT_2 / "state")
    kept.decide_again()
    assert ([each.language for each in kept.contracts], kept.observed) == ([2, 2], 2)
    assert [(each.tool, each.accepted) for each in kept.changes] == [
        ("search", True),
        ("fetch", False),
    ]
    answered = [(each.approver, each.rejecter) for each in kept.receipts if each.request]
    assert {("lead", None), (None, "lead")} <= set(answered)
    assert (FORMAT_2 / "state/checkpoint").is_file()


def test_format_2_goes_on_where_it_stopped(reopened, capsys):
    with reopened(FORMAT_2) as guard:
        first, second = guard.session("a", "ann"), guard.session("b", "ann")
        assert [checked(each, "send") for each in (first, second)] == ["deny", "allow"]
        assert [checked(second, tool) for tool in ("search", "fetch")] == ["allow", "deny"]
        assert [checked(second, "pay", {"amount": n}) for n in (199, 1)] == ["allow", "deny"]
    assert capsys.readouterr().err == ""
    assert ix("verify", "state").status == 0
