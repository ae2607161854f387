"""What the receipts of a state directory add up to, and the decision that follows from them.

The gate, the dry run and the verifier all read records through here, so they cannot disagree.
"""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ifixai.manifest import Record, Verification, read_blob
from ix.errors import IXError
from ix.gate import approvals
from ix.gate.approvals import NotApproved, Request
from ix.gate.digests import call_digest, contract_digest, request_key
from ix.gate.legs import Leg, Legs, Origin
from ix.gate.records import call_in, has_run, kept_policy, read_records, require_state, time_of
from ix.gate.tool_definitions import ToolDefinitions
from ix.policy.decision import APPROVAL, DENY, Decision, decide
from ix.policy.frame import Call
from ix.policy.rules import Policy, Rules
from ix.syntax import LANGUAGE


class Ruling(NamedTuple):
    """A decision and its grounds: the signed `approval` that it spends, and when that was checked;
    why one did not count; the receipt of the call that it `continues`; or a `rejection`."""

    decision: Decision
    approval: bytes | None = None
    checked: float | None = None
    note: str = ""
    continues: int | None = None
    rejection: approvals.Rejection | None = None


class _Rejected(NamedTuple):
    """A rejection that the agent was told of. `blob` holds its signed line."""

    request: str
    expires: float
    blob: str


class Ledger:
    """The history is that which `policy` asks for, whichever contract each call was made under."""

    def __init__(self, folder: Path, policy: Policy) -> None:
        self.folder = folder
        self.policy = policy
        self.contract = contract_digest(policy)
        self.kept = self.contract  # The contract that the directory is under, and its language.
        self.kept_language = LANGUAGE
        self.clock = 0.0
        self.history = policy.history()
        self.legs = Legs()
        self.definitions = ToolDefinitions()
        self.requests: dict[str, str] = {}  # The unspent request, by `request_key`.
        self._rejected: dict[str, _Rejected] = {}
        self.just_stored = b""  # A call's arguments, which then need not be read back from disk.

    def take(self, record: Record) -> Call | None:
        """Add a verified record. Gives the call that it added to the history, if any."""
        if record.type == "decision":
            return self._take_decision(record)
        if record.type == "outcome":
            self.legs.finish(record.body["receipt"], record.body.get("request_state"))
        elif record.type in ("run", "takeover"):
            require_state(self.folder, record)
            self.kept = record.blobs["contract"]
            self.kept_language = record.body.get("language", 1)
            self.requests.clear()  # An approval is for one contract.
            self._rejected.clear()
        elif record.type == "definition":
            self.definitions.see(record.body["tool"], record.blobs["definition"])
        elif record.type == "accept":
            self.definitions.accept(record.body["tool"], record.body["definition"])
        return None

    def require_own_contract(self) -> None:
        if self.kept != self.contract:
            raise IXError(
                f"{self.folder} is kept under another contract, or another version of this one. "
                "Restart with that one, give a new --state directory, or keep the history with: "
                f"ix takeover {self.policy.program.filename} --state {self.folder}"
            )

    def situated(self, call: Call, now: float) -> Call:
        """The call with what the state knows of it. Time stands still if the clock is set back."""
        changed = self.definitions.has_changed(call.tool)
        return call._replace(time=max(now, self.clock), changed=changed)

    def held_for(self, call: Call, holder: str) -> Call:
        """A request from 1.0 names no holder, and its approval must still be good."""
        request = self.requests.get(_key(call))
        is_older = request is not None and approvals.is_pending(self.folder, request)
        return call if is_older and self.kept_language == 1 else call._replace(holder=holder)

    def rule(self, rules: Rules, call: Call, now: float) -> Ruling:
        """Decide a new call."""
        decision = decide(rules, self.history, call)
        if decision.verdict != APPROVAL:
            return Ruling(decision)
        key = _key(call)
        if (told := self._rejected.get(key)) and now < told.expires:
            return self.rule_rejected(decision, call, read_blob(self.folder, told.blob))
        request = self.requests.get(key)
        if request is None or not approvals.is_pending(self.folder, request):
            return Ruling(decision)
        held, answer = decision._replace(request=request), "rejection"
        try:
            if (line := approvals.read_rejection(self.folder, request)) is not None:
                return self.rule_rejected(decision, call, line)
            answer = "approval"
            if (line := approvals.read_approval(self.folder, request)) is not None:
                return self.rule_approved(rules, call, line, now)
        except NotApproved as why:
            return Ruling(held, note=f"The {answer} on file does not count: {why}.")
        return Ruling(held)

    def pending(self, request_id: str) -> Request:
        """A request that waits for an answer. Raises `IXError` if there is none by that id."""
        is_open = request_id in self.requests.values()
        if not (approvals.is_pending(self.folder, request_id) and is_open):
            raise IXError(f"no request {request_id} is pending in {self.folder}; see `ix pending`")
        request = approvals.read_request(self.folder, request_id)
        if self.requests.get(_key(request.call)) != request_id:
            raise IXError(f"the file of request {request_id} was changed after the call was held")
        return request

    def approver(self, call: Call, line: bytes, now: float) -> str:
        """Raises `NotApproved` unless the line approves this call's unspent request."""
        expected = approvals.subject(self.requests.get(_key(call)), self.contract, call)
        return approvals.approver_of(line, self.policy.approvers, expected, now)

    def rejection(self, call: Call, line: bytes) -> approvals.Rejection:
        """Raises `NotApproved` unless the line rejects this call's latest request."""
        told = self._rejected.get(key := _key(call))
        request = told.request if told else self.requests.get(key)
        expected = approvals.subject(request, self.contract, call)
        return approvals.rejection_in(line, self.policy.approvers, expected)

    def rule_approved(self, rules: Rules, call: Call, line: bytes, now: float) -> Ruling:
        """Decide a call that spends the approval in this line. Raises `NotApproved`."""
        approver, request = self.approver(call, line, now), self.requests[_key(call)]
        decision = decide(rules, self.history, call, approved=True)
        return Ruling(decision._replace(request=request, approver=approver), line, now)

    def rule_rejected(self, held: Decision, call: Call, line: bytes) -> Ruling:
        """Deny a held call for the rejection in this line. Raises `NotApproved`."""
        found = self.rejection(call, line)
        refusal = f"{found.approver} rejected request {found.request}: {found.reason.rstrip('.')}"
        denied = held._replace(verdict=DENY, refusal=refusal, request=found.request)
        return Ruling(denied, rejection=found)

    def rule_continued(self, rules: Rules, call: Call, agent: str | None, receipt: int) -> Ruling:
        """Raises `LookupError` unless that receipt is of this call, paused for input."""
        leg = self.legs.resumable(receipt, Origin.of(call, agent))
        history = self.history.without(call._replace(time=leg.time), leg.position)
        return Ruling(decide(rules, history, call, continued=True), continues=receipt)

    def save(self) -> dict[str, Any]:
        return {
            "kept": [self.kept, self.kept_language],
            "clock": self.clock,
            "requests": self.requests,
            "rejected": self._rejected,
            "history": self.history.save(),
            "legs": self.legs.save(),
            "definitions": self.definitions.save(),
        }

    def restore(self, saved: dict[str, Any]) -> None:
        """Take up what a ledger with the same policy saved."""
        self.kept, self.kept_language = saved["kept"]
        self.clock, self.requests = saved["clock"], saved["requests"]
        self._rejected = {key: _Rejected(*told) for key, told in saved["rejected"].items()}
        self.history.restore(saved["history"])
        self.legs.restore(saved["legs"])
        self.definitions.restore(saved["definitions"])

    def _take_decision(self, record: Record) -> Call | None:
        body = record.body
        self.clock = max(self.clock, time_of(record))
        first = self.legs.resume(body["continues"]) if "continues" in body else None
        self._take_answer(body, record.blobs)
        if not has_run(body):
            return None
        if "continues" in body:
            if first:
                self.legs.start(first._replace(receipt=record.seq))
            return None
        is_read = self.history.asks_about(body["tool"])
        is_at_hand = is_read and sha256(self.just_stored).hexdigest() == record.blobs["arguments"]
        call = call_in(self.folder, record, with_arguments=is_read and not is_at_hand)
        args = json.loads(self.just_stored) if is_at_hand else call.args
        call = call._replace(args=args, time=self.clock)
        position = self.history.add(call)
        if body.get("outcome", True):
            origin = Origin(body["call"], call.cwd, body.get("agent"), call.session, call.user)
            self.legs.start(Leg(record.seq, origin, position, call.time))
        return call

    def _take_answer(self, body: Mapping[str, Any], blobs: Mapping[str, str]) -> None:
        key = request_key(body["call"], body.get("session"), body.get("user"), body.get("holder"))
        if body["decision"] == APPROVAL and not body.get("observed"):
            self.requests[key] = body["request"]
            self._rejected.pop(key, None)
        elif body["approval"]:
            del self.requests[key]
        elif told := body.get("rejection"):
            self.requests.pop(key, None)
            self._rejected[key] = _Rejected(told["request"], told["expires"], blobs["rejection"])


def _key(call: Call) -> str:
    return request_key(call_digest(call), call.session, call.user, call.holder)


def read_ledger(folder: Path, policy: Policy | None = None) -> tuple[Ledger, Verification]:
    """The ledger so far, under `policy` or else under the contract that the directory keeps."""
    records, found = read_records(folder)
    ledger = Ledger(folder, policy or kept_policy(folder, records))
    for record in records:
        ledger.take(record)
    ledger.require_own_contract()
    return ledger, found
