"""The records of a state directory: reading them, and what their members mean."""

import json
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from ifixai.keys import PublicKey
from ifixai.manifest import FILE_NAME, BrokenRule, Record, Verification, read_blob, verify
from ix.errors import IXError
from ix.parser import parse
from ix.policy.decision import ALLOW
from ix.policy.frame import Call
from ix.policy.rules import Policy
from ix.syntax import LANGUAGE
from ix.validator import require_valid

KIND, FORMAT = "ix.gate", 2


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


def require_state(folder: Path, record: Record) -> None:
    """Check a record that names a contract: the first, or a takeover."""
    if record.body.get("kind") != KIND or "contract" not in record.blobs:
        raise IXError(f"{folder} holds a run, but not a gate's receipts")
    if record.body.get("format") not in range(1, FORMAT + 1):
        raise _too_new(folder)


def contract_records(folder: Path, records: list[Record]) -> list[Record]:
    if not records:
        raise IXError(f"{folder} holds no contract yet: its manifest has no first record")
    return [record for record in records if record.type in ("run", "takeover")]


def kept_policy(folder: Path, records: list[Record], language: int | None = None) -> Policy:
    """The contract in force after these records, by default in the language that it was given."""
    record = contract_records(folder, records)[-1]
    require_state(folder, record)
    language = record.body.get("language", 1) if language is None else language
    if language not in range(1, LANGUAGE + 1):
        raise _too_new(folder)
    source = read_blob(folder, record.blobs["contract"])
    program = parse(source, f"{folder} (its copy of the contract)")
    return Policy(require_valid(program, language), language)


def call_in(folder: Path, record: Record, *, with_arguments: bool = True) -> Call:
    body = record.body
    args = json.loads(read_blob(folder, record.blobs["arguments"])) if with_arguments else None
    caller = body.get("session"), body.get("user")
    return Call(body["tool"], args, body.get("cwd"), *caller, holder=body.get("holder"))


def time_of(record: Record) -> float:
    """A receipt holds the moment of its decision when a window needs it exactly."""
    return float(record.body.get("at") or datetime.fromisoformat(record.time).timestamp())


def has_run(receipt: Mapping[str, Any]) -> bool:
    return bool(receipt["decision"] == ALLOW or receipt.get("observed"))


def invalid(folder: Path, broken: BrokenRule) -> IXError:
    if broken.rule == "key":
        return IXError(
            f"{folder / FILE_NAME} was signed by another key than this one; --key takes the key "
            "of the gate that wrote it (by default its user's signing.key), not an approver's"
        )
    return IXError(f"{folder / FILE_NAME} is invalid: {broken}")


def _too_new(folder: Path) -> IXError:
    return IXError(f"{folder} was written by a later version of ix; upgrade to open it")
