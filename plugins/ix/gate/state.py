"""A state directory in use: each call is decided and its receipt written under one lock."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ifixai.keys import PrivateKey
from ifixai.manifest import FILE_NAME, BrokenRule, Record, Writer
from ix.errors import IXError
from ix.gate import approvals
from ix.gate.digests import call_digest, canonical, result_digest
from ix.gate.ledger import FORMAT, KIND, Ledger, Ruling, invalid
from ix.gate.notices import warn
from ix.policy.decision import APPROVAL, DENY, Decision
from ix.policy.frame import Call
from ix.policy.rules import Policy, Rules


class State:
    """Opens or starts a state directory. Raises `IXError` if it is invalid, sealed or another's.

    Threads and processes may share it. `on_call` is given each call that joins the history.
    """

    def __init__(
        self,
        folder: Path,
        policy: Policy,
        key: PrivateKey,
        on_call: Callable[[Call], None] | None = None,
    ) -> None:
        self._folder = folder.absolute()  # A guarded tool may change the working directory.
        self._policy, self._key, self._on_call = policy, key, on_call
        self._threads = threading.Lock()
        self._open()
        try:
            with self.locked():
                if not self._writer.records:
                    _warn_if_shared(self._folder)
                    body = {"kind": KIND, "format": FORMAT, "targets": [policy.program.filename]}
                    self._writer.start(body, {"contract": policy.program.source.encode()})
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._writer.close()

    @contextmanager
    def locked(self) -> Iterator[Ledger]:
        """The ledger, with everything that other gates have added."""
        if self._process != os.getpid():  # A forked child would share its parent's lock.
            self._threads = threading.Lock()
            self._open()
        try:
            with self._threads, self._writer.locked():
                if self._writer.sealed:
                    raise IXError(f"{self._folder} is sealed; give a new --state directory")
                if not os.path.samestat(self._identity, os.stat(self._manifest)):
                    raise IXError(f"{self._manifest} was replaced while in use")
                yield self._ledger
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
        """Decide and write the receipt, whose number is given back. Call this under the lock.

        `scope` says which rules were in force, so that the receipt can be decided again.
        """
        agent = scope.get("agent")
        if refusal:
            ruling = Ruling(Decision(DENY, call.tool, refusal=refusal))
        elif resumes and (paused := self._ledger.paused(call, agent, resumes)) is not None:
            ruling = self._ledger.rule_continued(rules, call, agent, paused)
        else:
            ruling = self._ledger.rule(rules, call, time.time())
        decision = ruling.decision
        is_new_request = decision.verdict == APPROVAL and decision.request is None
        if is_new_request:
            decision = decision._replace(request=approvals.new_request_id())
            ruling = ruling._replace(decision=decision)
        blobs = {"arguments": canonical(call.args)}
        if ruling.approval:
            blobs["approval"] = ruling.approval
        receipt = self._writer.append("decision", _receipt(call, ruling) | scope, blobs)
        if decision.request and is_new_request:
            request = approvals.Request(decision.request, call, decision.grounds())
            approvals.hold(self._folder, request, self._ledger.contract)
        if decision.request and ruling.approval:
            self._writer.sync()  # Not even a power cut may bring a spent approval back.
            with suppress(OSError):  # The receipt is what spends it.
                approvals.release(self._folder, decision.request)
        return ruling, receipt.seq

    def finish(self, receipt: int, result: Any, is_error: bool, state: str | None = None) -> None:
        """Record what an allowed call returned. With a request `state`, it may be continued."""
        digest = result_digest(result)
        with self.locked() as ledger:
            call = ledger.running[receipt].origin.call
            body = {"receipt": receipt, "call": call, "result": digest, "error": is_error}
            self._writer.append("outcome", body | ({"request_state": state} if state else {}))

    def _open(self) -> None:
        self._ledger = Ledger(self._folder, self._policy)
        self._manifest = self._folder / FILE_NAME
        try:
            self._writer = Writer(self._folder, self._key, self._take)
            self._identity = os.stat(self._manifest)
        except OSError as error:
            raise IXError(f"cannot keep state in {self._folder}: {error.strerror}") from None
        self._process = os.getpid()

    def _take(self, record: Record) -> None:
        call = self._ledger.take(record)
        if call and self._on_call:
            self._on_call(call)


def _warn_if_shared(folder: Path) -> None:
    """A slip such as `--state .` puts the history where the agent can rewrite it."""
    with suppress(OSError):
        if set(os.listdir(folder)) - {FILE_NAME, "blobs", ".gitattributes", "lost+found"}:
            warn(f"{folder} holds other files; keep state where the agent cannot reach it")


def _receipt(call: Call, ruling: Ruling) -> dict[str, Any]:
    decision = ruling.decision
    optional = {
        "cwd": call.cwd,
        "request": decision.request if decision.verdict == APPROVAL else None,
        "approver": decision.approver,
        "checked": ruling.checked,
        "continues": ruling.continues,
    }
    return {
        **decision.to_json(),
        "call": call_digest(call),
        "approval": decision.request if ruling.approval else None,
        **{name: value for name, value in optional.items() if value is not None},
    }
