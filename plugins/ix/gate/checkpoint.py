"""A signed summary of the manifest so far, so that a gate need not read every receipt to start.

It is only a shortcut. It counts if the gate's own key signed it, for this contract, and the
manifest still starts with the very bytes that it sums up. Otherwise the manifest is read whole.
"""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from ifixai import __version__
from ifixai.keys import PrivateKey
from ifixai.manifest import FILE_NAME, BrokenRule, Record, Writer, open_line, sign_line, verify
from ix.gate.digests import contract_digest
from ix.gate.ledger import Ledger
from ix.gate.notices import warn
from ix.policy.rules import Policy

NAME = "checkpoint"
MEDIA_TYPE = "application/vnd.ifixai.checkpoint.v1+json"

_LONGEST_HEADER = 4096
_BLOCK = 2**18
_FEWEST_RECORDS = 64  # Fewer are read faster than a checkpoint is written.
_RESTS_FOR = 50  # times as long as the last one took to write
_LARGE_MANIFEST = 2**18


class Start(NamedTuple):
    """A ledger, and how much of the manifest it has taken."""

    ledger: Ledger
    size: int
    records: int
    head: str


class Checkpoints:
    def __init__(self, folder: Path, policy: Policy, key: PrivateKey) -> None:
        self._folder, self._policy, self._key = folder, policy, key
        self._scope = [__version__, contract_digest(policy), policy.language]
        self._hash, self._hashed = sha256(), 0
        self._saved_records = 0
        self._not_before = 0.0

    def start(self) -> Start | None:
        """A head start, found without the lock. None leaves all reading to the writer."""
        for shortcut in (self._restore, self._read_ahead):
            with suppress(Exception):  # The writer meets any true fault again, and names it.
                if found := shortcut():
                    return found
            self._hash, self._hashed = sha256(), 0
        return None

    def is_due(self, writer: Writer, *, closing: bool = False) -> bool:
        is_behind = writer.records - self._saved_records >= _FEWEST_RECORDS
        return is_behind and (closing or time.monotonic() >= self._not_before)

    def write(self, ledger: Ledger, writer: Writer) -> None:
        """Call this under the lock. A failure costs the next start some time, and nothing else."""
        began = time.monotonic()
        self._saved_records = writer.records
        with suppress(OSError, ValueError, RecursionError):
            saved = json.dumps(ledger.save(), separators=(",", ":")).encode()
            header = {
                "scope": self._scope,
                "size": writer.size,
                "records": writer.records,
                "head": writer.head,
                "manifest": self._hash_up_to(writer.size),
                "ledger": sha256(saved).hexdigest(),
            }
            draft = self._folder / f".{NAME}"
            draft.write_bytes(sign_line(header, self._key, MEDIA_TYPE) + saved)
            draft.replace(self._folder / NAME)
        ended = time.monotonic()
        self._not_before = ended + _RESTS_FOR * (ended - began)

    def _restore(self) -> Start | None:
        path = self._folder / NAME
        if not path.is_file():
            return None
        with path.open("rb") as file:
            header = self._header(file.readline(_LONGEST_HEADER))
            if header and header["scope"] != self._scope:
                return None
            saved = file.read() if header else b""
        if not header or sha256(saved).hexdigest() != header["ledger"]:
            warn(f"{path} is damaged or is not this key's, so it is ignored")
            return None
        if self._hash_up_to(header["size"]) != header["manifest"]:
            warn(f"{FILE_NAME} no longer starts with the {header['records']} records of {path}")
            return None
        ledger = Ledger(self._folder, self._policy)
        ledger.restore(json.loads(saved))
        self._saved_records = header["records"]
        return Start(ledger, header["size"], header["records"], header["head"])

    def _header(self, line: bytes) -> dict[str, Any] | None:
        try:
            return open_line(line, self._key.public_key(), MEDIA_TYPE)
        except BrokenRule:
            return None

    def _read_ahead(self) -> Start | None:
        """Reading a long manifest under the lock would keep every other gate waiting."""
        manifest = self._folder / FILE_NAME
        if os.path.getsize(manifest) < _LARGE_MANIFEST:
            return None
        ledger = Ledger(self._folder, self._policy)

        def take(record: Record) -> None:
            ledger.take(record)

        found = verify(self._folder, self._key.public_key(), on_record=take, every_signature=False)
        if found.status != "unsealed":
            return None
        with manifest.open("rb") as file:
            for _ in range(found.records):
                line = file.readline()
            is_same = sha256(line).hexdigest() == found.head
            return Start(ledger, file.tell(), found.records, found.head) if is_same else None

    def _hash_up_to(self, size: int) -> str:
        with (self._folder / FILE_NAME).open("rb", buffering=0) as file:
            file.seek(self._hashed)
            while block := file.read(min(_BLOCK, size - self._hashed)):
                self._hash.update(block)
                self._hashed += len(block)
        return self._hash.hexdigest()
