"""What the receipts of a state directory add up to, and the decision that follows from them.

The gate, the dry run and the verifier all read records through here, so they cannot disagree.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ifixai.keys import PublicKey
from ifixai.manifest import FILE_NAME, BrokenRule, Record, Verification, read_blob, verify
from ix.errors import IXError
from ix.gate.approvals import NotApproved, approver_of, is_pending, read_approval
from ix.gate.digests import call_digest, contract_digest
from ix.parser import parse
from ix.policy.decision import ALLOW, APPROVAL, Decision, decide
from ix.policy.frame import Call
from ix.policy.rules import Policy, Rules
from ix.validator import require_valid

KIND, FORMAT = "ix.gate", 1


class Ruling(NamedTuple):
    """A decision and its grounds: the signed `approval` that it spends, and when that was checked;
    why one did not count; or the receipt of the call that it `continues`."""

    decision: Decision
    approval: bytes | None = None
    checked: float | None = None
    note: str = ""
    continues: int | None = None


class _Origin(NamedTuple):
    """What a resend must share with its call. It skips the allows, which differ by agent."""

    call: str
    cwd: str | None
    agent: str | None


class _Leg(NamedTuple):
    """An allowed call: its receipt, what it was, and the place of its first leg in the history."""

    receipt: int
    origin: _Origin
    position: int


class Ledger:
    def __init__(self, folder: Path, policy: Policy) -> None:
        self.folder = folder
        self.policy = policy
        self.contract = contract_digest(policy)
        self.history = policy.history()
        self.requests: dict[str, str] = {}  # The unspent request, by the digest of its call.
        self.running: dict[int, _Leg] = {}
        self._paused: dict[tuple[_Origin, str], list[_Leg]] = {}
        self._resumable: dict[int, tuple[_Leg, str]] = {}

    def take(self, record: Record) -> Call | None:
        """Add a verified record. Gives the call that it added to the history, if any."""
        if record.type == "run":
            require_state(self.folder, record)
            if record.blobs.get("contract") != self.contract:
                raise IXError(
                    f"{self.folder} holds the receipts of another contract, or of another "
                    "version of this one; give a new --state directory"
                )
        elif record.type == "decision":
            return self._take_decision(record)
        elif record.type == "outcome":
            self._take_outcome(record.body)
        return None

    def paused(self, call: Call, agent: str | None, state: str) -> int | None:
        """The receipt of the call that a resend continues, by the digest of its request state."""
        legs = self._paused.get((_Origin(call_digest(call), call.cwd, agent), state))
        return legs[0].receipt if legs else None

    def rule(self, rules: Rules, call: Call, now: float) -> Ruling:
        """Decide a new call."""
        decision = decide(rules, self.history, call)
        if decision.verdict != APPROVAL:
            return Ruling(decision)
        request = self.requests.get(call_digest(call))
        if request is None or not is_pending(self.folder, request):
            return Ruling(decision)
        held = decision._replace(request=request)
        if (line := read_approval(self.folder, request)) is None:
            return Ruling(held)
        try:
            return self.rule_approved(rules, call, line, now)
        except NotApproved as why:
            return Ruling(held, note=f"The approval on file does not count: {why}.")

    def approver(self, call: Call, line: bytes, now: float) -> str:
        """Raises `NotApproved` unless the line approves this call's unspent request."""
        digest = call_digest(call)
        expected = {"request": self.requests.get(digest), "contract": self.contract, "call": digest}
        return approver_of(line, self.policy.approvers, expected, now)

    def rule_approved(self, rules: Rules, call: Call, line: bytes, now: float) -> Ruling:
        """Decide a call that spends the approval in this line. Raises `NotApproved`."""
        approver, request = self.approver(call, line, now), self.requests[call_digest(call)]
        decision = decide(rules, self.history, call, approved=True)
        return Ruling(decision._replace(request=request, approver=approver), line, now)

    def rule_continued(self, rules: Rules, call: Call, agent: str | None, receipt: int) -> Ruling:
        """Raises `LookupError` unless that receipt is of this call, paused for input."""
        leg, _ = self._resumable[receipt]
        if leg.origin != (call_digest(call), call.cwd, agent):
            raise LookupError(receipt)
        history = self.history.without(call, leg.position)
        return Ruling(decide(rules, history, call, continued=True), continues=receipt)

    def call_in(self, record: Record) -> Call:
        args = json.loads(read_blob(self.folder, record.blobs["arguments"]))
        return Call(record.body["tool"], args, record.body.get("cwd"))

    def _take_decision(self, record: Record) -> Call | None:
        body = record.body
        first = self._resume(body["continues"]) if "continues" in body else None
        if body["decision"] == APPROVAL:
            self.requests[body["call"]] = body["request"]
        if body["decision"] != ALLOW:
            return None
        if body["approval"]:
            del self.requests[body["call"]]
        if first:
            self.running[record.seq] = first._replace(receipt=record.seq)
            return None
        is_read = self.history.asks_about(body["tool"])
        call = self.call_in(record) if is_read else Call(body["tool"], None)
        origin = _Origin(body["call"], body.get("cwd"), body.get("agent"))
        self.running[record.seq] = _Leg(record.seq, origin, self.history.add(call))
        return call

    def _take_outcome(self, body: Mapping[str, Any]) -> None:
        leg = self.running.pop(body["receipt"])
        if state := body.get("request_state"):
            self._paused.setdefault((leg.origin, state), []).append(leg)
            self._resumable[leg.receipt] = leg, state

    def _resume(self, receipt: int) -> _Leg:
        leg, state = self._resumable.pop(receipt)
        key = leg.origin, state
        self._paused[key].remove(leg)
        if not self._paused[key]:
            del self._paused[key]
        return leg


def require_state(folder: Path, first: Record) -> None:
    if first.body.get("kind") != KIND:
        raise IXError(f"{folder} holds a run, but not a gate's receipts")
    if first.body.get("format") != FORMAT:
        raise IXError(f"{folder} was written by a later version of ix; upgrade to open it")


def read_records(
    folder: Path, trusted: PublicKey | None = None, *, every_signature: bool = False
) -> tuple[list[Record], Verification]:
    """A state directory's records, once they have verified. Nothing is written or locked."""
    records: list[Record] = []
    found = verify(folder, trusted, on_record=records.append, every_signature=every_signature)
    if found.broken and found.status == "invalid":
        raise invalid(folder, found.broken)
    if records:
        require_state(folder, records[0])
    return records, found


def read_ledger(folder: Path, policy: Policy | None = None) -> tuple[Ledger, Verification]:
    """The ledger so far, under `policy` or else under the contract that the directory keeps."""
    records, found = read_records(folder)
    ledger = Ledger(folder, policy or kept_policy(folder, records))
    for record in records:
        ledger.take(record)
    return ledger, found


def kept_policy(folder: Path, records: list[Record]) -> Policy:
    if not records or "contract" not in records[0].blobs:
        raise IXError(f"{folder} holds no contract yet: its manifest has no first record")
    source = read_blob(folder, records[0].blobs["contract"])
    return Policy(require_valid(parse(source, f"{folder} (its copy of the contract)")))


def invalid(folder: Path, broken: BrokenRule) -> IXError:
    if broken.rule == "key":
        return IXError(
            f"{folder / FILE_NAME} was signed by another key than this one; --key takes the key "
            "of the gate that wrote it (by default its user's signing.key), not an approver's"
        )
    return IXError(f"{folder / FILE_NAME} is invalid: {broken}")
