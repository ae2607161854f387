"""`ix verify` for a state directory: the signatures, then every receipt decided again."""

import json
from collections import Counter
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ifixai.keys import key_text, load_public_key
from ifixai.manifest import FILE_NAME, Record, read_blob
from ix.errors import IXError, visible
from ix.gate.approvals import NotApproved
from ix.gate.digests import call_digest
from ix.gate.ledger import KIND, Ledger, kept_policy, read_records
from ix.policy.decision import DENY, Decision, decide
from ix.policy.frame import Call
from ix.policy.rules import Rules
from ix.syntax import Position

_LONGEST_FIRST_LINE = 64 * 1024


def is_state(folder: Path) -> bool:
    """A guess from the unverified first line, which only chooses the verifier."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            first = json.loads(file.readline(_LONGEST_FIRST_LINE))
        return bool(first["record"]["body"]["kind"] == KIND)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def verify_state(folder: Path, key: Path | None) -> int:
    """Print what holds, or raise `IXError` naming the first line that does not."""
    trusted = None if key is None else load_public_key(key)
    records, found = read_records(folder, trusted, every_signature=True)
    if found.broken and found.broken.rule == "torn":
        advice = "if a gate crashed, its next receipt or `ix seal` drops that line and says so"
        raise IXError(f"{folder / FILE_NAME} {found.broken}; {advice}")
    unfinished = replay(folder, records)
    verdicts = Counter(record.body["decision"] for record in records if record.type == "decision")
    counts = ", ".join(f"{verdicts[name]} {name}" for name in ("allow", "deny", "approval"))
    print(f"VERIFIED: {visible(str(folder))}")
    print(f"{verdicts.total()} receipt(s) decided again: {counts}")
    if unfinished:
        print(f"{unfinished} allowed call(s) have no outcome on record")
    if found.status == "valid":
        print(f"head {found.head} (sealed)")
    else:
        print(f"head {found.head} (unsealed: only a copy of the head can show a cut-off tail)")
    if found.key:
        origin = "origin checked" if trusted else "origin not checked; give --key to check it"
        print(f"signed by {key_text(found.key)} ({origin})")
    return 0


def replay(folder: Path, records: list[Record]) -> int:
    """Decide each receipt from those before it. Gives how many allowed calls have no outcome."""
    ledger = Ledger(folder, kept_policy(folder, records))
    standing = cache(ledger.policy.standing)
    for record in records:
        try:
            if record.type == "decision":
                rules = _in_force(ledger, record.body) or standing(record.body.get("agent"))
                _check(ledger, record, rules)
            ledger.take(record)
        except _Differs as why:
            raise IXError(f"{folder / FILE_NAME} line {record.seq + 1}: {why}") from None
        except (LookupError, TypeError, ValueError, RecursionError):
            problem = "the record is malformed, or does not follow from those before it"
            raise IXError(f"{folder / FILE_NAME} line {record.seq + 1}: {problem}") from None
    return len(ledger.running)


class _Differs(Exception):
    """How a receipt differs from the decision made again."""


def _in_force(ledger: Ledger, body: Mapping[str, Any]) -> Rules | None:
    """What is in force during `ix run` depends on the branches taken, so its receipts say."""
    if "in_force" not in body:
        return None
    return Rules((ledger.policy.rules_at[Position(*at)] for at in body["in_force"]), repeats=True)


def _check(ledger: Ledger, record: Record, rules: Rules) -> None:
    body, call = record.body, ledger.call_in(record)
    if body["call"] != call_digest(call):
        raise _Differs("the call's hash is not that of its tool and arguments")
    if body.get("refusal") and body["decision"] == DENY and not body["rules"]:
        return  # The gate refused it before any rule was read.
    again = _decide_again(ledger, record, rules, call).to_json()
    if again["decision"] != body["decision"]:
        raise _Differs(f"the receipt says {body['decision']}; the contract, {again['decision']}")
    if _lines(again) != _lines(body):
        raise _Differs("the receipt lists other rules than those that apply")


def _decide_again(ledger: Ledger, record: Record, rules: Rules, call: Call) -> Decision:
    body = record.body
    if "continues" in body:
        return ledger.rule_continued(rules, call, body.get("agent"), body["continues"]).decision
    if not body["approval"]:
        return decide(rules, ledger.history, call)
    line = read_blob(ledger.folder, record.blobs["approval"])
    try:
        decision = ledger.rule_approved(rules, call, line, body["checked"]).decision
    except NotApproved as why:
        raise _Differs(f"the approval that it spends does not count: {why}") from None
    if (decision.request, decision.approver) != (body["approval"], body["approver"]):
        raise _Differs("the receipt names another request or approver than its approval does")
    return decision


def _lines(decision: Mapping[str, Any]) -> list[tuple[int, str, bool]]:
    """The wording of an error may change between versions."""
    return [(rule["line"], rule["effect"], rule["error"] is None) for rule in decision["rules"]]
