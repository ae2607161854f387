"""Files, here or in remote storage: listing them and getting at their bytes."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from stat import S_ISREG
from typing import Any

from ifixai._errors import Unreadable, UsageError

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.:-]*://")
# A password (which may hold slashes, unlike a port), a token in place of a user, or a query.
_CREDENTIAL = re.compile(r"://[^/@:]*:(?![0-9]+/)[^@]*@|https?://[^/@]*@|\?", re.IGNORECASE)

Listed = tuple[str, int | None, str | None]
"""A name, its size (None unless it is a plain file), and its version if it is remote."""

working_folder: ContextVar[Path] = ContextVar("working_folder", default=Path())
"""What relative targets start from. A worker on a cluster does not share the client's."""


def is_url(target: str) -> bool:
    return _URL.match(target) is not None


def is_hidden(name: str) -> bool:
    return name.startswith(".")


def refuse_credentials(url: str) -> None:
    if _CREDENTIAL.search(url):
        raise UsageError(
            "A target's URL is recorded in the manifest, so it cannot hold a password or a query. "
            "Give credentials through the storage's usual variables or profile."
        )


def local_path(target: str) -> AbstractContextManager[Path]:
    """For providers: the file that a target names, fetched first if it is a URL."""
    if is_url(target):
        fetching: AbstractContextManager[Path] = _storage(target).fetch(target)
        return fetching
    return nullcontext(working_folder.get() / target)


def digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def size_of(path: str) -> int | None:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return None
    return found.st_size if S_ISREG(found.st_mode) else None


def head(name: str, size: int) -> bytes:
    if not is_url(name):
        with open(os.path.join(working_folder.get(), name), "rb") as file:
            return file.read(size)
    if hasattr(storage := _storage(name), "head"):
        return bytes(storage.head(name, size))
    with local_path(name) as path, path.open("rb") as file:
        return file.read(size)


def children(folder: str) -> list[Listed]:
    """What lies directly in a folder. Only a folder has no size."""
    found: list[Listed] = []
    if is_url(folder):
        with suppress(Unreadable):
            for file in _storage(folder).children(folder):
                size = None if file.url.endswith("/") else file.size
                found.append((file.url.rstrip("/"), size, None if size is None else file.version))
    else:
        with suppress(FileNotFoundError), os.scandir(working_folder.get() / folder) as entries:
            for entry in (entry for entry in entries if entry.is_file() or entry.is_dir()):
                name = entry.name if folder == os.curdir else os.path.join(folder, entry.name)
                found.append((name, entry.stat().st_size if entry.is_file() else None, None))
    return sorted(each for each in found if not is_hidden(os.path.basename(each[0])))


def walk(folder: str) -> Iterator[Listed | OSError]:
    """The files below a folder in a fixed order, and the folders that could not be listed.

    Links are followed, and each folder is entered once. Hidden names are passed over. A URL that
    names a file gives that file.
    """
    if is_url(folder):
        for file in sorted(_storage(folder).files(folder), key=lambda file: file.url.split("/")):
            if not any(map(is_hidden, file.url.removeprefix(folder).split("/"))):
                yield file.url, file.size, file.version
        return
    entered = set()
    failures: list[OSError] = []
    top = folder if (base := working_folder.get()) == Path() else os.path.join(base, folder)
    for parent, folders, files in os.walk(top, onerror=failures.append, followlinks=True):
        found = os.stat(parent)  # Some file systems give every folder the inode 0.
        if (real := (found.st_dev, found.st_ino or os.path.realpath(parent))) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        paths = (os.path.join(parent, name) for name in sorted(files) if not is_hidden(name))
        yield from ((folder + path[len(top) :], size_of(path), None) for path in paths)
    yield from failures


def _storage(url: str) -> Any:
    """The plugin that is named after the URL's scheme, or else the one that came with us."""
    from ifixai._plugins import load, names, origin  # Here, to keep `import ifixai` cheap.

    installed, scheme = names("storage"), url.partition("://")[0].lower()
    bundled = (n for n in installed if origin("storage", n) == origin("providers", "default"))
    return load("storage", scheme if scheme in installed else next(bundled, scheme))
