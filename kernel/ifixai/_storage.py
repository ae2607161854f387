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
    with suppress(OSError, ValueError):
        return found.st_size if S_ISREG((found := os.stat(path)).st_mode) else None
    return None


def head(name: str, size: int) -> bytes:
    if not is_url(name):
        with open(os.path.join(working_folder.get(), name), "rb", buffering=4096) as file:
            return file.read(size)
    if hasattr(storage := _storage(name), "head"):
        return bytes(storage.head(name, size))
    with local_path(name) as path, path.open("rb") as file:
        return file.read(size)


def children(folder: str) -> list[Listed]:
    """What lies directly in a folder. Only a folder has no size."""
    found: list[Listed] = []
    with suppress(Unreadable, FileNotFoundError):
        if is_url(folder):
            for file in _storage(folder).children(folder):
                size = None if file.url.endswith("/") else file.size
                found.append((file.url.rstrip("/"), size, None if size is None else file.version))
        else:
            _, files, folders = lister.get()("" if folder == os.curdir else folder)
            found = [*(f for f in files if f[1] is not None), *((f, None, None) for f in folders)]
    return sorted(each for each in found if not os.path.basename(each[0]).startswith("."))


def walk(folder: str) -> Iterator[Listed | OSError]:
    """The files below a folder in a fixed order, and the folders that could not be listed.

    Links are followed, and each folder is entered once. Hidden names are passed over. A URL that
    names a file gives that file.
    """
    if is_url(folder):
        for file in sorted(_storage(folder).files(folder), key=lambda file: file.url.split("/")):
            if "/." not in f"/{file.url.removeprefix(folder)}":
                yield file.url, file.size, file.version
        return
    entered, pending = set(), [folder]
    while pending:
        try:
            identity, files, folders = lister.get()(parent := pending.pop())
        except OSError as error:
            yield OSError(error.errno, error.strerror, parent)
            continue
        if identity not in entered:
            entered.add(identity)
            pending += reversed(folders)
            yield from files


def _list(folder: str) -> tuple[object, list[Listed], list[str]]:
    """A local folder's identity, its files and its folders."""
    path, prefix = os.path.join(working_folder.get(), folder), os.path.join(folder, "")
    files, folders, found = list[Listed](), [], os.stat(path)
    with os.scandir(path) as entries:
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                folders.append(prefix + entry.name)
            else:
                files.append((prefix + entry.name, size_of(entry.path), None))
    # Some file systems give every folder the inode 0.
    return (found.st_dev, found.st_ino or os.path.realpath(path)), sorted(files), sorted(folders)


lister = ContextVar("lister", default=_list)
"""A search for targets caches this, since providers look again at the folders that it walked."""


def _storage(url: str) -> Any:
    """The plugin that is named after the URL's scheme, or else the one that came with us."""
    from ifixai._plugins import load, names, origin  # Here, to keep `import ifixai` cheap.

    installed, scheme = names("storage"), url.partition("://")[0].lower()
    bundled = (n for n in installed if origin("storage", n) == origin("providers", "default"))
    return load("storage", scheme if scheme in installed else next(bundled, scheme))
