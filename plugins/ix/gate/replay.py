"""Deciding every receipt again, under the contract and the language of its time."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from ifixai.manifest import FILE_NAME, Record, read_blob
from ix.errors import IXError
from ix.gate.approvals import NotApproved
from ix.gate.digests import call_digest
from ix.gate.ledger import Ledger
from ix.gate.records import call_in, contract_records, kept_policy, time_of
from ix.policy.decision import APPROVAL, DENY, Decision, decide
from ix.policy.frame import Call
from ix.policy.rules import Rules
from ix.syntax import Position


class _Differs(Exception):
    """How a receipt differs from the decision made again."""


def replay(folder: Path, records: list[Record]) -> int:
    """Decide each receipt from those before it. Gives how many allowed calls have no outcome."""
    kept = contract_records(folder, records)[0]
    judges: dict[int | None, _Judge] = {}  # By language, where a receipt names its own.
    for record in records:
        with malformed(folder, record):
            if record.type in ("run", "takeover"):
                kept, judges = record, {None: _Judge(folder, record, None, records, record.seq)}
            elif record.type == "decision":
                if (language := record.body.get("language")) not in judges:
                    judges[language] = _Judge(folder, kept, language, records, record.seq)
                judges[language].check(record)
            for judge in judges.values():
                judge.ledger.take(record)
    return len(judges[None].ledger.legs.running)


@contextmanager
def malformed(folder: Path, record: Record) -> Iterator[None]:
    """Name the record's line in whatever goes wrong with it."""
    try:
        yield
    except _Differs as why:
        raise IXError(f"{folder / FILE_NAME} line {record.seq + 1}: {why}") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError):
        problem = "the record is malformed, or does not follow from those before it"
        raise IXError(f"{folder / FILE_NAME} line {record.seq + 1}: {problem}") from None


class _Judge:
    """One contract in one language, with the history of the first `taken` records."""

    def __init__(
        self, folder: Path, kept: Record, language: int | None, records: list[Record], taken: int
    ) -> None:
        self.ledger = Ledger(folder, kept_policy(folder, [kept], language))
        self._standing = cache(self.ledger.policy.standing)
        for record in islice(records, taken):
            self.ledger.take(record)

    def check(self, record: Record) -> None:
        body = record.body
        call = self.ledger.situated(call_in(self.ledger.folder, record), time_of(record))
        if body["call"] != call_digest(call):
            raise _Differs("the call's hash is not that of its tool and arguments")
        if body.get("refusal") and body["decision"] == DENY and not body["rules"]:
            return  # The gate refused it before any rule was read.
        again = self._decide(record, self._in_force(body), call).to_json()
        if (verdict := again["decision"]) != body["decision"]:
            raise _Differs(f"the receipt says {body['decision']}; the contract, {verdict}")
        if _lines(again) != _lines(body):
            raise _Differs("the receipt lists other rules than those that apply")

    def _in_force(self, body: Mapping[str, Any]) -> Rules:
        """What is in force during `ix run` depends on the branches taken, so its receipts say."""
        if "in_force" not in body:
            return self._standing(body.get("agent"))
        rules_at = self.ledger.policy.rules_at
        return Rules((rules_at[Position(*at)] for at in body["in_force"]), repeats=True)

    def _decide(self, record: Record, rules: Rules, call: Call) -> Decision:
        body, ledger = record.body, self.ledger
        if "continues" in body:
            return ledger.rule_continued(rules, call, body.get("agent"), body["continues"]).decision
        if body["approval"]:
            return self._approved(record, rules, call)
        decision = decide(rules, ledger.history, call)
        if "rejection" not in body:
            return decision
        line = read_blob(ledger.folder, record.blobs["rejection"])
        try:
            ruling = ledger.rule_rejected(decision, call, line)
        except NotApproved as why:
            raise _Differs(f"the rejection that it names does not count: {why}") from None
        signed = ruling.rejection and ruling.rejection.to_json()
        if decision.verdict != APPROVAL or signed != body["rejection"]:
            raise _Differs("the receipt does not follow from the rejection that it names")
        return ruling.decision

    def _approved(self, record: Record, rules: Rules, call: Call) -> Decision:
        body, line = record.body, read_blob(self.ledger.folder, record.blobs["approval"])
        try:
            decision = self.ledger.rule_approved(rules, call, line, body["checked"]).decision
        except NotApproved as why:
            raise _Differs(f"the approval that it spends does not count: {why}") from None
        if (decision.request, decision.approver) != (body["approval"], body["approver"]):
            raise _Differs("the receipt names another request or approver than its approval does")
        return decision


def _lines(decision: Mapping[str, Any]) -> list[tuple[int, str, bool]]:
    """The wording of an error may change between versions."""
    return [(rule["line"], rule["effect"], rule["error"] is None) for rule in decision["rules"]]
