"""Reading a state directory back, for an audit. Nothing is locked or written."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ifixai.keys import PublicKey, key_text
from ifixai.manifest import FILE_NAME, Record, read_blob
from ix.errors import LINE_END
from ix.gate.records import KIND, contract_records, has_run, kept_policy, read_records
from ix.gate.replay import malformed, replay
from ix.gate.tool_definitions import ToolDefinitions

__all__ = [
    "KeptContract",
    "KeptRule",
    "Receipt",
    "Receipts",
    "ToolChange",
    "is_state",
    "read_receipts",
]

_LONGEST_FIRST_LINE = 64 * 1024


class Receipt(NamedTuple):
    """One decision. `number` is that of its record, which is on line `number + 1`.

    An `observed` call ran whatever the decision. `request` is the one that was held, spent or
    rejected. `outcome` is "ok", "error" or None. `contract` and `blob` are SHA-256 digests.
    """

    number: int
    time: str
    tool: str
    decision: str
    rules: Sequence[Mapping[str, Any]]
    refusal: str | None
    session: str | None
    user: str | None
    agent: str | None
    cwd: str | None
    observed: bool
    ran: bool
    request: str | None
    approver: str | None
    rejecter: str | None
    continues: int | None
    outcome: str | None
    awaits_outcome: bool
    contract: str
    blob: str
    changed: bool


class KeptRule(NamedTuple):
    line: int
    effect: str
    text: str


class KeptContract(NamedTuple):
    """A contract that the directory has been under, from the record numbered `since`."""

    name: str
    source: str
    sha256: str
    language: int
    since: int
    rules: list[KeptRule]


class ToolChange(NamedTuple):
    """A server listed another definition than the accepted one. It may be `accepted` by now."""

    tool: str
    number: int
    time: str
    accepted: bool


@dataclass(frozen=True)
class Receipts:
    """`torn` says that an unfinished last line was left out, as one being written would be."""

    folder: Path
    head: str
    key: str
    sealed: bool
    torn: bool
    receipts: list[Receipt] = field(repr=False)
    contracts: list[KeptContract] = field(repr=False)
    changes: list[ToolChange] = field(repr=False)
    _records: list[Record] = field(repr=False)

    @property
    def records(self) -> int:
        return len(self._records)

    @property
    def observed(self) -> int:
        return sum(receipt.observed for receipt in self.receipts)

    @property
    def has_definitions(self) -> bool:
        """Whether any server's list of tools is on record."""
        return any(record.type == "definition" for record in self._records)

    def arguments(self, receipt: Receipt) -> dict[str, Any] | None:
        found: dict[str, Any] | None = json.loads(read_blob(self.folder, receipt.blob))
        return found

    def decide_again(self) -> None:
        """Raises `IXError`, naming the first receipt that its contract would not have given."""
        replay(self.folder, self._records)


def is_state(folder: Path) -> bool:
    """A guess from the unverified first line, which only chooses the reader."""
    try:
        with (folder / FILE_NAME).open("rb") as file:
            first = json.loads(file.readline(_LONGEST_FIRST_LINE))
        return bool(first["record"]["body"]["kind"] == KIND)
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return False


def read_receipts(folder: Path, trusted: PublicKey | None = None) -> Receipts:
    """Raises `IXError` unless the manifest verifies, under the `trusted` key if one is given."""
    records, found = read_records(folder, trusted)
    contracts = [_kept(folder, record) for record in contract_records(folder, records)]
    reader = _Reader()
    for record in records:
        with malformed(folder, record):
            reader.take(record)
    return Receipts(
        folder,
        found.head,
        key_text(found.key) if found.key else "",
        found.status == "valid",
        found.broken is not None and found.broken.rule == "torn",
        list(reader.receipts.values()),
        contracts,
        list(reader.changes()),
        records,
    )


def _kept(folder: Path, record: Record) -> KeptContract:
    policy = kept_policy(folder, [record])
    source = policy.program.source
    lines = LINE_END.split(source.removeprefix("\ufeff"))
    rules = [
        KeptRule(at.line, rule.effect, lines[at.line - 1].strip())
        for at, rule in policy.rules_at.items()
    ]
    name = "".join(record.body.get("targets", ()))
    return KeptContract(name, source, record.blobs["contract"], policy.language, record.seq, rules)


class _Reader:
    def __init__(self) -> None:
        self.receipts: dict[int, Receipt] = {}
        self._contract = ""
        self._definitions = ToolDefinitions()
        self._changes: list[Record] = []

    def take(self, record: Record) -> None:
        body = record.body
        if record.type == "decision":
            self.receipts[record.seq] = self._receipt(record)
        elif record.type == "outcome":
            ended = self.receipts[body["receipt"]]
            self.receipts[ended.number] = ended._replace(outcome="error" if body["error"] else "ok")
        elif record.type in ("run", "takeover"):
            self._contract = record.blobs["contract"]
        elif record.type == "accept":
            self._definitions.accept(body["tool"], body["definition"])
        elif record.type == "definition":
            self._definitions.see(body["tool"], record.blobs["definition"])
            if self._definitions.has_changed(body["tool"]):
                self._changes.append(record)

    def changes(self) -> Iterator[ToolChange]:
        for record in self._changes:
            tool = record.body["tool"]
            accepted = record.blobs["definition"] in self._definitions.accepted[tool]
            yield ToolChange(tool, record.seq, record.time, accepted)

    def _receipt(self, record: Record) -> Receipt:
        body = record.body
        rejection = body.get("rejection", {})
        return Receipt(
            number=record.seq,
            time=record.time,
            tool=body["tool"],
            decision=body["decision"],
            rules=body["rules"],
            refusal=body.get("refusal"),
            session=body.get("session"),
            user=body.get("user"),
            agent=body.get("agent"),
            cwd=body.get("cwd"),
            observed=bool(body.get("observed")),
            ran=has_run(body),
            request=body.get("request") or body["approval"] or rejection.get("request"),
            approver=body.get("approver"),
            rejecter=rejection.get("approver"),
            continues=body.get("continues"),
            outcome=None,
            awaits_outcome=has_run(body) and body.get("outcome", True),
            contract=self._contract,
            blob=record.blobs["arguments"],
            changed=self._definitions.has_changed(body["tool"]),
        )
