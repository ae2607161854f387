"""Verifying a run folder."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, BinaryIO, Literal

from ifixai._errors import UsageError
from ifixai._record import DIGEST, Record
from ifixai.keys import PublicKey
from ifixai.manifest._chain import Chain
from ifixai.manifest._lines import LONGEST_LINE, RECORD_TYPE, BrokenRule, check_signature

FILE_NAME = "manifest.jsonl"
BLOBS = "blobs"
_BLOCK = 64 * 1024


@dataclass(frozen=True, slots=True)
class Verification:
    """What `verify` found. `head` is the hash of the last sound line, and `broken` the first fault.

    Unless `origin_checked`, valid shows integrity only: anyone can rewrite a run under a new key.
    Unsealed is never success, because a crash and a deliberate cut leave the same bytes.
    """

    status: Literal["valid", "invalid", "unsealed"]
    head: str
    records: int
    key: PublicKey | None
    origin_checked: bool
    broken: BrokenRule | None = None

    def to_json(self) -> dict[str, Any]:
        if self.broken:
            return {"status": self.status, "reason": self.broken.rule, "line": self.broken.line}
        return {"status": self.status, "origin_checked": self.origin_checked, "head": self.head}


def verify(
    folder: Path,
    trusted: PublicKey | None = None,
    *,
    on_record: Callable[[Record], None] | None = None,
    every_signature: bool = True,
) -> Verification:
    """Check a run's lines in order, and pass each sound record to `on_record`.

    The last signature covers every earlier byte through the links, so `every_signature=False`
    checks that one alone. The records then count as verified only once this has returned.
    """
    chain = new_chain(folder, trusted)
    with open_manifest(folder) as file:
        try:
            broken, last = follow(file, chain, on_record, every_signature)
        except PermissionError as error:
            raise UsageError(f"Cannot read {error.filename}: {error.strerror}.") from None
    if not every_signature and not _last_signature_covers(broken, last, chain):
        return verify(folder, trusted)  # Names the first broken rule.
    if broken is None and not chain.sealed:
        broken = BrokenRule("no-seal", chain.seq + 1)
    return Verification(
        "valid" if broken is None else "unsealed" if is_cut(broken) else "invalid",
        chain.head,
        chain.seq,
        chain.key if chain.seq else None,
        trusted is not None,
        broken,
    )


def read_blob(folder: Path, digest: str) -> bytes:
    """A blob's content, checked against its digest. Raises `BrokenRule`."""
    path = folder / BLOBS / digest
    if not (DIGEST.fullmatch(digest) and path.is_file()):
        raise BrokenRule("blob-missing")
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != digest:
        raise BrokenRule("blob-digest")
    return content


def new_chain(folder: Path, trusted: PublicKey | None) -> Chain:
    return Chain(lru_cache(maxsize=1024)(partial(digest_on_disk, str(folder / BLOBS))), trusted)


def follow(
    file: BinaryIO,
    chain: Chain,
    on_record: Callable[[Record], None] | None,
    every_signature: bool = True,
) -> tuple[BrokenRule | None, bytes]:
    """Accept lines from where the file stands. Gives the first fault and the last sound line."""
    last = b""
    for line in iter(partial(file.readline, LONGEST_LINE + 1), b""):
        try:
            record = chain.accept(line, signature=every_signature)
        except BrokenRule as broken:
            file.seek(-len(line), 1)
            return broken, last
        last = line
        if on_record:
            on_record(record)
    return None, last


def is_cut(broken: BrokenRule) -> bool:
    return broken.rule in ("torn", "no-seal")


def _last_signature_covers(broken: BrokenRule | None, last: bytes, chain: Chain) -> bool:
    if broken and not is_cut(broken):
        return False
    try:
        if last and chain.key:
            check_signature(last, chain.key, RECORD_TYPE)
    except BrokenRule:
        return False
    return True


def open_manifest(folder: Path) -> BinaryIO:
    path = folder / FILE_NAME
    try:
        if not path.is_file():
            raise UsageError(f"{folder} is not a run folder: {_what_it_is(folder)}")
        return path.open("rb")
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


def _what_it_is(place: Path) -> str:
    if not place.exists():
        return "it does not exist."
    if not place.is_dir():
        return f"it is a file. Name the folder that holds {FILE_NAME}, unpacked if need be."
    last = max(place.glob(f"*/{FILE_NAME}"), default=None)
    return f"it holds no {FILE_NAME}." + (f" Did you mean {last.parent}?" if last else "")


def digest_on_disk(blobs: str, name: str) -> str | None:
    path = os.path.join(blobs, name)
    if not os.path.isfile(path):
        return None
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as blob:
        # `file_digest` clears a large buffer for each file, and most blobs are small.
        while block := blob.read(_BLOCK):
            digest.update(block)
    return digest.hexdigest()
