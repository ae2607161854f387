"""Targets that are URLs, reached through fsspec: `s3://`, and any other installed scheme."""

import errno
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from ifixai import RemoteFile, Stop, Unreachable, Unreadable, UsageError, diagnose

__all__ = ["children", "fetch", "files", "head"]

T = TypeVar("T")

_MASK = "\N{OBJECT REPLACEMENT CHARACTER}"
_PAUSES = (0.5, 2.0)
_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "created")
# Left alone, s3fs fetches the start of a large object twice and holds ten 50 MB pieces in memory.
_SETTINGS = {"s3": {"max_concurrency": 1}, "s3a": {"max_concurrency": 1}}


def files(url: str) -> list[RemoteFile]:
    """The one file at `url`, or all the files below it."""
    storage, path = _locate(url)
    try:
        return _retrying(url, lambda: _list(storage, path, url))
    except FileNotFoundError:
        raise Unreadable("nothing exists at this URL") from None


def children(url: str) -> list[RemoteFile]:
    """What lies directly in a folder. The URL of a folder ends in a slash."""
    storage, path = _locate(url)
    try:
        listing = _retrying(url, lambda: storage.ls(path, detail=True))
    except FileNotFoundError:
        raise Unreadable("nothing exists at this URL") from None
    folder, below = url.removesuffix("/"), len(path.rstrip("/"))
    return [
        _describe(folder + name + "/" * (info["type"] == "directory"), info)
        for info in listing
        if (name := info["name"][below:].rstrip("/"))
    ]


def head(url: str, size: int) -> bytes:
    storage, path = _locate(url)
    try:
        return bytes(_retrying(url, lambda: storage.cat_file(path, start=0, end=size)))[:size]
    except FileNotFoundError:
        raise Unreachable("it was removed from storage before it could be read") from None


@contextmanager
def fetch(url: str) -> Iterator[Path]:
    """Copy the file in one request, and remove the copy afterwards."""
    storage, path = _locate(url)
    with TemporaryDirectory(prefix="ifixai-") as folder:
        copy = Path(folder, "download")
        try:
            _retrying(url, lambda: _download(storage, path, copy))
        except FileNotFoundError:
            raise Unreachable("it was removed from storage before it could be read") from None
        yield copy


def _locate(url: str) -> tuple[Any, str]:
    scheme = url.partition("://")[0]
    try:
        from fsspec.core import url_to_fs

        # To fsspec `::` chains file systems. Unless a scheme follows, it is part of a name.
        rest = url.rpartition("://")[2]
        masked = url.removesuffix(rest) + rest.replace("::", _MASK)
        storage, path = url_to_fs(masked, **_SETTINGS.get(scheme, {}))
    except ImportError as error:
        if scheme in _SETTINGS or error.name == "fsspec":
            advice = 'the s3 extra: in your clone of ifixai, run pip install ".[s3]"'
            raise UsageError(f"{scheme}:// targets need {advice}") from None
        raise UsageError(f"{scheme}:// targets need another package: {error}") from None
    except ValueError as error:
        raise UsageError(f"cannot open {url}: {error}") from None
    except OSError as error:  # some file systems connect as they are made
        raise Unreachable(f"storage did not answer: {error}") from None
    return storage, path.replace(_MASK, "::")


def _list(storage: Any, path: str, url: str) -> list[RemoteFile]:
    storage.invalidate_cache()
    info = storage.info(path)
    if info["type"] != "directory":
        return [_describe(url, info)]
    folder, below = url.removesuffix("/"), len(path.rstrip("/"))
    found = storage.find(path, detail=True)
    return [
        _describe(folder + name[below:], found[name])
        for name in sorted(found)
        # A console's "create folder" leaves an empty object whose key ends in a slash.
        if found[name]["type"] != "directory" and not name.endswith("/")
    ]


def _describe(url: str, info: Mapping[str, Any]) -> RemoteFile:
    version = next((info[key] for key in _VERSION_KEYS if info.get(key)), "")
    return RemoteFile(url, info.get("size") or 0, str(version))


def _download(storage: Any, path: str, copy: Path) -> None:
    from fsspec.callbacks import Callback

    progress = Callback()
    storage.get_file(path, str(copy), callback=progress)
    if copy.stat().st_size < (progress.size or 0):
        raise ConnectionError("the download ended early")


def _retrying(url: str, work: Callable[[], T]) -> T:
    """Each file system has exceptions of its own, so every unknown one counts as an outage."""
    pauses = iter(_PAUSES)
    while True:
        try:
            return work()
        except Exception as error:
            cause = _root(error)
            _raise_if_lasting(cause)
            reason = f"{type(cause).__name__}: {cause}"
        if (pause := next(pauses, None)) is None:
            raise Unreachable(f"storage failed {len(_PAUSES) + 1} times; last with {reason}")
        diagnose("info", "retrying", url=url, reason=reason)
        time.sleep(pause)


def _root(error: Exception) -> BaseException:
    """fsspec's HTTP client reports a refused connection or a status of 503 as a missing file."""
    cause = error.__cause__
    if isinstance(error, FileNotFoundError) and cause is not None:
        is_outage = isinstance(cause, OSError) or getattr(cause, "status", 404) != 404
        return cause if is_outage else error
    return error


def _raise_if_lasting(error: BaseException) -> None:
    if isinstance(error, FileNotFoundError):
        raise error
    if isinstance(error, PermissionError) or getattr(error, "status", None) in (401, 403):
        raise Unreachable(f"storage denied the read: {error}") from None
    if type(error).__name__ in ("NoCredentialsError", "PartialCredentialsError", "ProfileNotFound"):
        raise Unreachable(f"{error}. Set AWS_PROFILE or the AWS key variables.") from None
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        raise Stop("the disk that holds temporary files is full; free it or set TMPDIR") from None
