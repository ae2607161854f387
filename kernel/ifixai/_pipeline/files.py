"""Files, here or in remote storage: listing them and getting at their bytes."""

import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from pathlib import Path

from ifixai import _plugins
from ifixai._errors import UsageError
from ifixai._roles import Storage

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.:-]*://")
# A password (which may hold slashes, unlike a port), a token in place of a user, or a query.
_CREDENTIAL = re.compile(r"://[^/@:]*:(?![0-9]+/)[^@]*@|https?://[^/@]*@|\?", re.IGNORECASE)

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


def storage() -> Storage:
    plugin: Storage = _plugins.load("storage", "fsspec")
    return plugin


def local_copy(target: str) -> AbstractContextManager[Path]:
    if is_url(target):
        return storage().fetch(target)
    return nullcontext(working_folder.get() / target)


def walk(folder: str) -> Iterator[str | OSError]:
    """The files below a folder in a fixed order, and the folders that could not be listed.

    Links are followed, and each folder is entered once. Hidden names are passed over.
    """
    entered = set()
    failures: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=failures.append, followlinks=True):
        if (real := os.path.realpath(parent)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        yield from (os.path.join(parent, name) for name in sorted(files) if not is_hidden(name))
    yield from failures


def is_hidden(name: str) -> bool:
    return name.startswith(".")
