"""Appending to a run folder."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from ifixai._errors import UsageError
from ifixai._record import Record, now
from ifixai._version import __version__
from ifixai.keys import PrivateKey
from ifixai.manifest._lines import LONGEST_LINE, RECORD_TYPE, BrokenRule, sign_line
from ifixai.manifest._reader import BLOBS, FILE_NAME, digest_on_disk, follow, is_cut, new_chain

_ATTRIBUTES = f"/{FILE_NAME} -text\n/{BLOBS}/* -text\n".encode()


class Writer:
    """Writes the manifest in a folder, which is made if need be. Close it, or use it in `with`.

    Every write happens inside `locked()`. A run holds the lock from start to seal; processes that
    share a folder and a key take it for one append each. `on_record` is given every record in
    order, whether it was found in the file or written here. A writer serves one thread at a time,
    though `sync` may run beside it.
    """

    def __init__(
        self, folder: Path, key: PrivateKey, on_record: Callable[[Record], None] | None = None
    ) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Blobs hold prompts and replies.
        self.folder = folder
        self._key = key
        self._on_record = on_record
        self._chain = new_chain(folder, key.public_key())
        self._file = (folder / FILE_NAME).open("a+b", buffering=0)
        self._end = 0
        self._torn = 0
        self._locked = False
        self._blobs = os.path.join(folder, BLOBS)
        self._unsynced: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    @property
    def head(self) -> str:
        """The hash of the last line. Once sealed, it commits to every record and blob."""
        return self._chain.head

    @property
    def records(self) -> int:
        return self._chain.seq

    @property
    def sealed(self) -> bool:
        return self._chain.sealed

    @property
    def size(self) -> int:
        """The length in bytes of the lines accepted so far."""
        return self._end

    def skip(self, size: int, records: int, head: str) -> None:
        """Start after unsealed lines that the caller has verified under this key. Call it first."""
        self._end, self._chain.seq, self._chain.head = size, records, head

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[Self]:
        """Take the exclusive lock, and first verify the lines that others have added.

        Raises `BrokenRule` if they are invalid or under another key: those are never repaired.
        """
        import fcntl  # Here, so that systems without it can still verify and report.

        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise UsageError(f"Another process is writing to {self.folder}.") from None
        try:
            self._catch_up()
            self._locked = True
            yield self
        finally:
            self._locked = False
            fcntl.flock(self._file, fcntl.LOCK_UN)

    def start(self, body: Mapping[str, Any], blobs: Mapping[str, bytes] | None = None) -> Record:
        """Write the first record, adding a fresh `id`, the `key` and the `tool` to its body."""
        # Git must not convert line ends. The folder may hold the user's files and attributes too.
        with suppress(FileExistsError), (self.folder / ".gitattributes").open("xb") as file:
            file.write(_ATTRIBUTES)
        identity = {
            "id": os.urandom(16).hex(),
            "key": self._key.public_key().public_bytes_raw().hex(),
            "tool": f"ifixai {__version__}",
        }
        return self.append("run", {**identity, **body}, blobs)

    def append(
        self, type: str, body: Mapping[str, Any], blobs: Mapping[str, bytes] | None = None
    ) -> Record:
        """Store the blobs, then write the record that names them. This survives a kill."""
        if not self._locked or self.sealed or (type == "run") != (self.records == 0):
            raise ValueError("append needs the lock, an unsealed run, and one run record first")
        if self._torn:
            self._cut_torn_tail(note=type not in ("run", "resume"))
        digests = {label: self._store(content) for label, content in (blobs or {}).items()}
        members: dict[str, Any] = {
            "seq": self.records,
            "prev": self.head,
            "time": now(),
            "type": type,
            "body": body,
            "blobs": digests,
        }
        self._write(sign_line(members, self._key, RECORD_TYPE), type)
        record = Record(**members)
        if self._on_record:
            self._on_record(record)
        return record

    def resume(self) -> Record:
        """Mark that work goes on after an interruption."""
        return self.append("resume", {"dropped_bytes": self._torn})

    def seal(self, status: str) -> str:
        """End the run for good, and give its head."""
        self.sync()  # A seal must not reach the disk before what it covers.
        self.append("seal", {"status": status})
        self.sync()
        return self.head

    def sync(self) -> None:
        """Make what is written so far survive a power cut too."""
        paths = [self._unsynced.pop() for _ in range(len(self._unsynced))]
        for path in [*paths, self._blobs] if paths else ():
            descriptor = os.open(path, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        os.fsync(self._file.fileno())

    def _catch_up(self) -> None:
        size = os.fstat(self._file.fileno()).st_size
        if size < self._end:
            raise BrokenRule("chain", self.records)
        if size > self._end:
            with open(self._file.fileno(), "rb", closefd=False) as file:
                file.seek(self._end)
                broken, _ = follow(file, self._chain, self._on_record)
                self._end = file.tell()
            if broken and not is_cut(broken):
                raise broken
        self._torn = size - self._end

    def _cut_torn_tail(self, *, note: bool) -> None:
        dropped, self._torn = self._torn, 0
        self._file.truncate(self._end)
        if note:
            self.append("resume", {"dropped_bytes": dropped})

    def _write(self, line: bytes, record_type: str) -> None:
        if len(line) > LONGEST_LINE:
            raise BrokenRule("too-long", self.records + 1)
        while self._torn < len(line):  # A disk that fills up takes part of a line, then raises.
            self._torn += self._file.write(line[self._torn :])
        self._torn = 0
        self._end += len(line)
        self._chain.advance(line, record_type)

    def _store(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        path, draft = os.path.join(self._blobs, digest), os.path.join(self._blobs, ".draft")
        if digest_on_disk(self._blobs, digest) != digest:
            if not self._unsynced:
                os.makedirs(self._blobs, mode=0o700, exist_ok=True)
            with open(draft, "wb") as file:
                file.write(content)
            os.replace(draft, path)
            self._unsynced.append(path)
        return digest
