"""A state directory in use: each call is decided and its receipt written under one lock."""

import hmac
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from ifixai.keys import PrivateKey
from ifixai.manifest import FILE_NAME, BrokenRule, Record, Writer
from ix.errors import IXError
from ix.gate import approvals, checkpoint
from ix.gate.digests import call_digest, canonical, result_digest
from ix.gate.ledger import Ledger, Ruling
from ix.gate.legs import Origin
from ix.gate.locking import take_locks
from ix.gate.notices import warn
from ix.gate.records import FORMAT, KIND, invalid
from ix.policy.decision import APPROVAL, DENY, Decision, decide
from ix.policy.frame import Call
from ix.policy.rules import Policy, Rules


class State:
    """Opens or starts a state directory. Raises `IXError` if it is invalid, sealed or another's.

    Threads and processes may share it. `on_call` is given each call that joins the history.
    With `any_contract`, it opens a directory that another contract keeps, to take it over.
    """

    def __init__(
        self,
        folder: Path,
        policy: Policy,
        key: PrivateKey,
        on_call: Callable[[Call], None] | None = None,
        *,
        any_contract: bool = False,
    ) -> None:
        self._folder = folder.absolute()  # A guarded tool may change the working directory.
        self._policy, self._key, self._on_call = policy, key, on_call
        self._open()
        try:
            with self.locked() as ledger:
                if not self._writer.records:
                    _warn_if_shared(self._folder)
                    self._writer.start(*self._contract_record())
                if not any_contract:
                    ledger.require_own_contract()
        except BaseException:
            self._writer.close()
            raise

    def close(self) -> None:
        if self._checkpoints.is_due(self._writer, closing=True):
            with suppress(IXError, OSError, ValueError), self.locked() as ledger:
                self._checkpoints.write(ledger, self._writer)
        self._writer.close()

    @contextmanager
    def locked(self) -> Iterator[Ledger]:
        """The ledger, with everything that other gates have added."""
        if self._process != os.getpid():  # A forked child would share its parent's lock.
            self._open()
        try:
            with ExitStack() as held:
                take_locks(held, self._threads, self._writer)
                if self._writer.sealed:
                    raise IXError(f"{self._folder} is sealed; give a new --state directory")
                if not os.path.samestat(self._identity, os.stat(self._manifest)):
                    raise IXError(f"{self._manifest} was replaced while in use")
                if self._fault:
                    raise IXError(f"{self._manifest} holds a record that could not be read")
                yield self._ledger
                if self._checkpoints.is_due(self._writer):
                    self._checkpoints.write(self._ledger, self._writer)
        except BrokenRule as broken:
            raise invalid(self._folder, broken) from None

    def admit(
        self,
        rules: Rules,
        call: Call,
        scope: dict[str, Any],
        refusal: str | None = None,
        resumes: str | None = None,
    ) -> tuple[Ruling, int]:
        """Decide a `situated` call and write its receipt, whose number is given back.

        Call this under the lock. `scope` joins the receipt: it says which rules were in force, so
        that the call can be decided again, and whether it is only `observed`.
        """
        self._ledger.require_own_contract()
        ruling = self._rule(rules, call, scope, refusal, resumes)
        decision = ruling.decision
        is_held = decision.verdict == APPROVAL and not scope.get("observed")
        is_new_request = is_held and decision.request is None
        if is_new_request:
            decision = decision._replace(request=approvals.new_request_id())
            ruling = ruling._replace(decision=decision)
        blobs = {"arguments": canonical(call.args)}
        self._ledger.just_stored = blobs["arguments"]
        if ruling.approval:
            blobs["approval"] = ruling.approval
        if ruling.rejection:
            blobs["rejection"] = ruling.rejection.line
        receipt = self._writer.append("decision", self._receipt(call, ruling) | scope, blobs)
        if decision.request and is_new_request:
            request = approvals.Request(decision.request, call, decision.grounds())
            approvals.hold(self._folder, request, self._ledger.contract)
        if ruling.approval:
            self._writer.sync()  # Not even a power cut may bring a spent approval back.
        if decision.request and (ruling.approval or ruling.rejection):
            with suppress(OSError):  # The receipt is what ends the request.
                approvals.release(self._folder, decision.request)
        return ruling, receipt.seq

    def pseudonym(self, user: str) -> str:
        """Keyed, so that no reader of the receipts can test a guess at what was left out."""
        return hmac.digest(self._key.private_bytes_raw(), user.encode(), "sha256").hex()

    def finish(self, receipt: int, result: Any, is_error: bool, state: str | None = None) -> None:
        """Record what an allowed call returned. With a request `state`, it may be continued."""
        digest = result_digest(result)
        with self.locked() as ledger:
            call = ledger.legs.running[receipt].origin.call
            body = {"receipt": receipt, "call": call, "result": digest, "error": is_error}
            self._writer.append("outcome", body | ({"request_state": state} if state else {}))

    def define(self, definitions: Mapping[str, bytes]) -> set[str]:
        """Record those that differ from the latest. Gives the tools that are not as accepted."""
        with self.locked() as ledger:
            for tool, definition in definitions.items():
                if ledger.definitions.latest.get(tool) != sha256(definition).hexdigest():
                    self._writer.append("definition", {"tool": tool}, {"definition": definition})
            return set(filter(ledger.definitions.has_changed, definitions))

    def accept(self, tool: str, digest: str) -> None:
        with self.locked():
            self._writer.append("accept", {"tool": tool, "definition": digest})
            self._writer.sync()

    def take_over(self) -> int | None:
        """Put the directory under this contract. Gives how many requests that ends, or None if
        it is under this contract already."""
        with self.locked() as ledger:
            if ledger.kept == ledger.contract:
                return None
            ended = [
                id for id in ledger.requests.values() if approvals.is_pending(self._folder, id)
            ]
            body, blobs = self._contract_record()
            self._writer.append("takeover", body | {"replaces": ledger.kept}, blobs)
            self._writer.sync()
            for request in ended:
                approvals.release(self._folder, request)
            return len(ended)

    def _rule(
        self,
        rules: Rules,
        call: Call,
        scope: dict[str, Any],
        refusal: str | None,
        resumes: str | None,
    ) -> Ruling:
        ledger, agent = self._ledger, scope.get("agent")
        if refusal:
            return Ruling(Decision(DENY, call.tool, refusal=refusal))
        if resumes and (paused := ledger.legs.paused(Origin.of(call, agent), resumes)) is not None:
            return ledger.rule_continued(rules, call, agent, paused)
        if scope.get("observed"):
            return Ruling(decide(rules, ledger.history, call))
        return ledger.rule(rules, call, time.time())

    def _receipt(self, call: Call, ruling: Ruling) -> dict[str, Any]:
        decision, language = ruling.decision, self._policy.language
        optional = {
            "cwd": call.cwd,
            "session": call.session,
            "user": call.user,
            "holder": call.holder,
            "at": call.time if self._ledger.history.is_timed else None,
            "language": None if language == self._ledger.kept_language else language,
            "request": decision.request if decision.verdict == APPROVAL else None,
            "approver": decision.approver,
            "checked": ruling.checked,
            "continues": ruling.continues,
            "rejection": ruling.rejection and ruling.rejection.to_json(),
        }
        return {
            **decision.to_json(),
            "call": call_digest(call),
            "approval": decision.request if ruling.approval else None,
            **{name: value for name, value in optional.items() if value is not None},
        }

    def _contract_record(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        program, language = self._policy.program, self._policy.language
        body = {"kind": KIND, "format": FORMAT, "language": language, "targets": [program.filename]}
        return body, {"contract": program.source.encode()}

    def _open(self) -> None:
        self._threads, self._fault = threading.Lock(), False
        self._manifest = self._folder / FILE_NAME
        self._checkpoints = checkpoint.Checkpoints(self._folder, self._policy, self._key)
        try:
            self._writer = Writer(self._folder, self._key, self._take)
            self._identity = os.stat(self._manifest)
        except OSError as error:
            raise IXError(f"cannot keep state in {self._folder}: {error.strerror}") from None
        start = None if self._on_call else self._checkpoints.start()
        self._ledger = start.ledger if start else Ledger(self._folder, self._policy)
        if start:
            self._writer.skip(start.size, start.records, start.head)
        self._process = os.getpid()

    def _take(self, record: Record) -> None:
        self._fault, had_fault = True, self._fault  # A ledger that missed a record is never used.
        call = self._ledger.take(record)
        self._fault = had_fault
        if call and self._on_call:
            self._on_call(call)


def _warn_if_shared(folder: Path) -> None:
    """A slip such as `--state .` puts the history where the agent can rewrite it."""
    with suppress(OSError):
        if set(os.listdir(folder)) - {FILE_NAME, "blobs", ".gitattributes", "lost+found"}:
            warn(f"{folder} holds other files; keep state where the agent cannot reach it")
