"""Check a run's signatures, links and blobs.

Exits 0 if the run is valid, 1 if it is invalid or fails --head or --file, and 3 if it is
unsealed. The files of an IX bundle are checked too.

Without --key this shows integrity only: anyone can rewrite a whole run under a key of
their own.

Examples:
  ifixai verify RUN --key team.pub
  ifixai verify RUN --key team.pub --file results.eval
  ifixai verify RUN --json
"""

import argparse
import json
import os
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ifixai import UsageError, keys, manifest, printable
from ifixai.manifest import Record
from ifixai_commands._enclosed import VERIFY_EXIT, Enclosed, digest

GROUP = "signed runs"

_MOST_NAMED = 3
_DO_NOT_RELY = "Do not rely on anything in this run."


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", type=Path, metavar="RUN", help="the run folder")
    add(
        "--key", type=Path, metavar="K.pub", help="the signer's public key, from a source you trust"
    )
    add("--head", type=_hash, metavar="HASH", help="require this head hash")
    add(
        "--file",
        action="append",
        default=[],
        help="require that the run audited this very file, under any name; repeatable",
    )
    add("--json", action="store_true", help="print one JSON object")


class _Claims:
    """What the records say of the verdict, and of the files that the user holds."""

    def __init__(self, folder: Path, files: list[str]) -> None:
        self.enclosed = Enclosed(folder)
        self.is_audit = True
        self._status: object = None
        self._left_out = 0
        self._waived: Counter[str] = Counter()
        self._known: Counter[str] = Counter()
        self._digests = {file: _digest(file) for file in files}
        self._wanted = set(self._digests.values())
        self._inspected: dict[str, set[str]] = {}

    def note(self, record: Record) -> None:
        body = record.body
        self.enclosed.note(record)
        if record.type == "seal":
            self._status = body.get("status")
        elif record.type == "run":
            self.is_audit = "kind" not in body
            self._left_out = len(body["left_out"]) if isinstance(body.get("left_out"), list) else 0
        elif record.type == "result" and body.get("waiver"):
            self._waived[str(body.get("subjects"))] += 1
        elif record.type == "result" and body.get("baseline") == "known":
            self._known[str(body.get("subjects"))] += 1
        elif record.type == "subject":
            files = body["files"].values() if isinstance(body.get("files"), dict) else ()
            if held := self._wanted.intersection(map(str, [body.get("sha256"), *files])):
                self._inspected[str(body.get("name"))] = held
        elif record.type == "superseded":  # Its results are no part of the verdict.
            self._inspected.pop(str(body.get("subject")), None)
            del self._waived[str([body.get("subject")])], self._known[str([body.get("subject")])]

    @property
    def verdict(self) -> str:
        """With what the signer set aside, since that can make a PASS of anything."""
        aside = {
            "results waived": self._waived.total(),
            "known from a baseline": self._known.total(),
            "checks left out": self._left_out,
        }
        told = ", ".join(f"{what}: {n:,}" for what, n in aside.items() if n)
        return f"{self._status} ({told})" if told else str(self._status)

    def names(self) -> dict[str, str | None]:
        """Each file's name in the run."""
        first_last = reversed(self._inspected.items())
        by_digest = {each: name for name, held in first_last for each in held}
        return {file: by_digest.get(each) for file, each in self._digests.items()}


def main(arguments: argparse.Namespace) -> int:
    trusted = keys.load_public_key(arguments.key) if arguments.key else None
    claims = _Claims(arguments.run, arguments.file)
    outcome = manifest.verify(arguments.run, trusted, on_record=claims.note)
    mismatches = [] if outcome.broken else _mismatches(outcome, arguments.head, claims)
    changed = [] if outcome.status == "invalid" else claims.enclosed.faults()
    if changed and arguments.json:
        lines = [json.dumps({"status": "invalid", "reason": "file", "files": changed})]
    elif changed:
        lines = [f"INVALID: {arguments.run}", *(f"  {each}" for each in changed), _DO_NOT_RELY]
    elif arguments.json:
        unmet = {"status": "invalid", "reason": "mismatch", "mismatches": mismatches}
        lines = [json.dumps(unmet if mismatches else outcome.to_json())]
    elif mismatches:
        lines = [f"MISMATCH: {arguments.run}", *(f"  {each}" for each in mismatches)]
        lines.append("The run is intact, but is not what you expected.")
    else:
        lines = _describe(outcome, arguments, claims)
    with suppress(BrokenPipeError):
        print("\n".join(map(printable, lines)))
    return VERIFY_EXIT["invalid" if mismatches or changed else outcome.status]


def _mismatches(outcome: manifest.Verification, head: str | None, claims: _Claims) -> list[str]:
    strangers = [file for file, name in claims.names().items() if name is None]
    found = [f"{file} is not among the files that its verdict covers" for file in strangers]
    return found if head in (None, outcome.head) else [f"its head is {outcome.head}", *found]


def _describe(
    outcome: manifest.Verification, arguments: argparse.Namespace, claims: _Claims
) -> list[str]:
    lines = [f"{outcome.status.upper()}: {arguments.run}"]
    if outcome.status == "invalid":
        return [*lines, f"  {outcome.broken}", _DO_NOT_RELY]
    lines.append(f"  {outcome.broken or f'verdict {claims.verdict}'}")
    if outcome.key:
        origin = f"signed by {arguments.key}" if outcome.origin_checked else "origin not checked"
        lines += [
            f"  records {outcome.records:,}",
            f"  head    {outcome.head}{' (as you gave)' * (outcome.head == arguments.head)}",
            f"  key id  {keys.key_id(outcome.key)} ({origin})",
        ]
    if outcome.broken:
        cut = "The run was interrupted or cut short; the two look alike. It may lack results."
        in_use = "It is still in use, or was cut short; the two look alike."
        return [*lines, cut if claims.is_audit else in_use]
    lines += [f"  file    {file} was audited as {name}" for file, name in claims.names().items()]
    if enclosed := claims.enclosed.files:
        lines.append(f"  files   {len(enclosed):,} beside the manifest are as they were signed")
    if others := [name for name in _other_files(arguments.run) if name not in enclosed]:
        more = f" and {len(others) - _MOST_NAMED:,} more" * (len(others) > _MOST_NAMED)
        named = ", ".join(others[:_MOST_NAMED]) + more
        lines.append(f"Only the manifest and its blobs were checked, NOT {named}.")
    if outcome.origin_checked:
        return [
            *lines,
            "That key's holder wrote these records. `ifixai report` shows the results.",
        ]
    return [*lines, "Anyone can sign a run. To learn who did, pass their public key with --key."]


def _other_files(folder: Path) -> list[str]:
    """A report or a log that travels in the folder would otherwise seem to be signed too."""
    ours = (manifest.FILE_NAME, "blobs")
    return sorted(name for name in os.listdir(folder) if name not in ours and name[0] != ".")


def _digest(file: str) -> str:
    try:
        return digest(file)
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from None


def _hash(text: str) -> str:
    if not re.fullmatch("[0-9a-f]{64}", head := text.strip().lower()):
        raise argparse.ArgumentTypeError("give all 64 hex digits")
    return head
