"""The trust decisions, with no disk or network: lines in, records out.

A line is held to these rules, and the first that it breaks is reported: nothing follows the seal;
it ends in LF; it is framed; it is strict JSON; it has the six members; `run` comes first and only
first; the key is the trusted one; the signature holds; it links to the line before; its blobs
are there and unchanged.
"""

from collections.abc import Callable
from hashlib import sha256

from ifixai._record import DIGEST, Record
from ifixai.keys import PublicKey
from ifixai.manifest._lines import (
    LONGEST_LINE,
    RECORD_TYPE,
    BrokenRule,
    check_signature,
    parse_line,
)

_MEMBERS = {"seq": int, "prev": str, "time": str, "type": str, "body": dict, "blobs": dict}


class Chain:
    """How far a manifest has been accepted."""

    def __init__(self, blob_digest: Callable[[str], str | None], trusted: PublicKey | None) -> None:
        self.seq = 0
        self.head = "0" * 64
        self.sealed = False
        self.key = trusted
        self._blob_digest = blob_digest

    def accept(self, line: bytes, *, signature: bool = True) -> Record:
        """Check the next line and move past it, or raise `BrokenRule` and stay."""
        try:
            record = self._parse(line)
            key = self._signer(record)
            if signature:
                check_signature(line, key, RECORD_TYPE)
            if record.seq != self.seq or record.prev != self.head:
                raise BrokenRule("chain")
            for digest in record.blobs.values():
                if (found := self._blob_digest(digest)) != digest:
                    raise BrokenRule("blob-missing" if found is None else "blob-digest")
        except BrokenRule as broken:
            raise BrokenRule(broken.rule, self.seq + 1) from None
        self.key = key
        self.advance(line, record.type)
        return record

    def advance(self, line: bytes, record_type: str) -> None:
        self.seq += 1
        self.head = sha256(line).hexdigest()
        self.sealed = record_type == "seal"

    def _parse(self, line: bytes) -> Record:
        if self.sealed:
            raise BrokenRule("after-seal")
        if len(line) > LONGEST_LINE:
            raise BrokenRule("too-long")
        if not line.endswith(b"\n"):
            raise BrokenRule("torn")
        members = parse_line(line)
        if {name: type(value) for name, value in members.items()} != _MEMBERS:
            raise BrokenRule("fields")
        if not all(map(_is_digest, members["blobs"].values())):
            raise BrokenRule("fields")
        return Record(**members)

    def _signer(self, record: Record) -> PublicKey:
        if self.seq and self.key and record.type != "run":
            return self.key
        if self.seq or record.type != "run" or not _is_digest(record.body.get("key")):
            raise BrokenRule("start")
        embedded = PublicKey.from_public_bytes(bytes.fromhex(record.body["key"]))
        if self.key is not None and self.key != embedded:
            raise BrokenRule("key")
        return embedded


def _is_digest(value: object) -> bool:
    return isinstance(value, str) and DIGEST.fullmatch(value) is not None
