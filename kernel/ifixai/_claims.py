"""How a provider recognises its targets by looking at files, whatever they are called."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ifixai import _storage
from ifixai._errors import Unreachable, Unreadable


@dataclass(slots=True, unsafe_hash=True)
class File:
    """A file or a folder, here or in remote storage. `name` is its path or URL.

    `version` is a remote file's, such as an ETag. `named` says that the user typed this very name.
    `fault` says why `head` could not read it: unless it is claimed, that is an ERROR.
    """

    name: str
    size: int = 0
    version: str | None = None
    named: bool = field(default=False, compare=False)
    is_folder: bool = False
    fault: str | None = field(default=None, compare=False, repr=False)

    def head(self, size: int = 65536) -> bytes:
        """The first bytes, or none if it cannot be read."""
        if self.version is not None:  # Storage refuses any range of an empty object.
            size = min(size, self.size)
        try:
            return _storage.head(self.name, size) if size and not self.is_folder else b""
        except (OSError, Unreadable, Unreachable) as error:
            self.fault = f"The file cannot be read: {getattr(error, 'strerror', None) or error}"
            return b""

    @property
    def parent(self) -> "File":
        if _storage.is_url(self.name):
            above = self.name.rstrip("/").rpartition("/")[0]
            return File(self.name if above.endswith(":/") else above, is_folder=True)
        return File(os.path.normpath(os.path.join(self.name, os.pardir)), is_folder=True)

    def children(self) -> list["File"]:
        """The files and folders directly in a folder, sorted, without hidden names."""
        found = _storage.children(self.name) if self.is_folder else ()
        return [File(name, size or 0, tag, is_folder=size is None) for name, size, tag in found]

    def walk(self) -> Iterator["File"]:
        """Every file below a folder, in a fixed order; of a file, the file itself."""
        if not self.is_folder:
            yield self
            return
        for found in _storage.walk(self.name):
            if not isinstance(found, OSError) and found[1] is not None:
                yield File(found[0], found[1], found[2])


@dataclass(frozen=True, slots=True)
class Claim:
    """One target, made of these files. A folder among them stands for all that is below it.

    `name` is that of one of the files, or of a folder. `note` is the provider's own, such as the
    name of a format; it is kept in the plan.
    """

    name: str
    files: Sequence[File]
    note: str = ""


@dataclass(frozen=True, slots=True)
class Claims:
    """A provider's way to recognise targets by content, and to open them.

    `find` is given the options and every file that was named or met in a folder, except those
    whose suffix belongs to another provider. A claim may add files from nearby. Claimed files are
    no targets of their own; the others go by their suffix. Claims of one name are one target.

    `open` is a generator that yields each subject of a claim in turn. A subject's name is the
    claim's if it is the only one, and otherwise `NAME#suffix`.
    """

    find: Callable[[Sequence[File], Mapping[str, Any]], Iterable[Claim]]
    open: Callable[[Claim, Mapping[str, Any]], Iterator[Any]]
