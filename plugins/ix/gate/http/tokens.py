"""The file of tokens. Each line is `sha256:DIGEST USER [SESSION]`, so it holds no secret."""

import os
import re
import secrets
import shlex
from hashlib import sha256
from pathlib import Path

from ix.errors import IXError, quoted
from ix.gate.keeper import Caller, caller_of, warn

_DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


class Tokens:
    """Follows the file as it changes. Raises `IXError` if it cannot be used at the start."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._version = self._stat()
        self._callers = read_tokens(path)

    def callers(self) -> dict[str, Caller]:
        """By digest. While the file is broken there are none, since it may have revoked one."""
        if (version := self._stat()) != self._version:
            self._version = version
            try:
                self._callers = read_tokens(self._path)
            except IXError as error:
                warn(f"no token is accepted until this is mended: {error}")
                self._callers = {}
        return self._callers

    def _stat(self) -> tuple[int, ...]:
        try:
            status = os.stat(self._path)
        except OSError:
            return ()
        return status.st_ino, status.st_size, status.st_ctime_ns


def digest_of(token: str) -> str:
    return f"sha256:{sha256(token.encode()).hexdigest()}"


def add_token(path: Path, user: str, session: str | None) -> str:
    """Make a token, and add its line to the file."""
    caller = caller_of(user if session is None else session, user)
    if path.exists():
        _claim({each.session: each.user for each in read_tokens(path).values()}, caller)
    token = f"ix_{secrets.token_urlsafe(32)}"
    line = shlex.join([digest_of(token), user, *([] if session is None else [session])])
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o644)) as file:
        file.seek(max(0, file.tell() - 1))
        start = "" if file.read(1) in (b"", b"\n") else "\n"
        file.write(f"{start}{line}\n".encode())
    return token


def read_tokens(path: Path) -> dict[str, Caller]:
    """No message quotes a line, since a token may have been pasted into it."""
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        why = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise IXError(f"cannot read {path}: {why}; `ix token` writes this file") from None
    callers: dict[str, Caller] = {}
    owners: dict[str | None, str | None] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            digest, caller = _entry(line)
            if callers.setdefault(digest, caller) != caller:
                raise IXError("an earlier line gives this token to someone else")
            _claim(owners, caller)
        except (IXError, ValueError) as error:
            raise IXError(f"{path} line {number}: {error}") from None
    return callers


def _entry(line: str) -> tuple[str, Caller]:
    digest, *names = shlex.split(re.sub(r"\s#[^'\"]*$", "", line))
    if not (_DIGEST.fullmatch(digest.lower()) and len(names) in (1, 2)):
        raise IXError("expected `sha256:DIGEST USER [SESSION]`, as `ix token` writes it")
    return digest.lower(), caller_of(names[-1], names[0])


def _claim(owners: dict[str | None, str | None], caller: Caller) -> None:
    if owners.setdefault(caller.session, caller.user) != caller.user:
        session = quoted(str(caller.session))
        raise IXError(f"the session {session} is another user's, and they would share a history")
