"""Held calls, and the signed lines that let one of them through."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from ifixai.keys import PrivateKey, parse_public_key
from ifixai.manifest import BrokenRule, open_line, sign_line
from ix.errors import IXError, quoted
from ix.gate.digests import call_digest, canonical
from ix.policy.frame import Call

MEDIA_TYPE = "application/vnd.ifixai.approval.v1+json"
PENDING, APPROVALS = "pending", "approvals"

_REQUEST_ID = re.compile(r"[0-9a-f]{32}")
_LONGEST_APPROVAL = 64 * 1024


class NotApproved(Exception):
    """Why an approval does not count."""


class Request(NamedTuple):
    """A held call, as the approver is shown it."""

    id: str
    call: Call
    reason: str


def new_request_id() -> str:
    return os.urandom(16).hex()


def hold(folder: Path, request: Request, contract: str) -> None:
    document = {
        "request": request.id,
        "contract": contract,
        "call": call_digest(request.call),
        "tool": request.call.tool,
        "args": request.call.args,
        "cwd": request.call.cwd,
        "reason": request.reason,
    }
    _publish(_path(folder, PENDING, request.id), canonical(document) + b"\n")


def release(folder: Path, request: str) -> None:
    _path(folder, PENDING, request).unlink(missing_ok=True)


def is_pending(folder: Path, request: str) -> bool:
    """Deleting the file withdraws a request, and with it any approval."""
    return _path(folder, PENDING, request).is_file()


def read_request(folder: Path, request: str) -> Request:
    path = _path(folder, PENDING, request)
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        document = None
    match document:
        case {
            "tool": str(tool),
            "args": dict(args),
            "cwd": str() | None as cwd,
            "reason": str(why),
        }:
            return Request(request, Call(tool, args, cwd), why)
    raise IXError(f"{path} is damaged; delete it, and have the agent repeat the call")


def read_approval(folder: Path, request: str) -> bytes | None:
    try:
        with _path(folder, APPROVALS, request).open("rb") as file:
            return file.read(_LONGEST_APPROVAL)
    except OSError:
        return None


def approve(
    folder: Path, request: Request, contract: str, approver: str, key: PrivateKey, expires: float
) -> None:
    """Sign for the call in `request`. `expires` is in seconds since 1970."""
    approval = {
        "request": request.id,
        "contract": contract,
        "call": call_digest(request.call),
        "approver": approver,
        "expires": expires,
    }
    _publish(_path(folder, APPROVALS, request.id), sign_line(approval, key, MEDIA_TYPE))


def approver_of(
    line: bytes, approvers: Mapping[str, str], expected: Mapping[str, Any], now: float
) -> str:
    """Who signed an unexpired approval with the `expected` members. Raises `NotApproved`."""
    for name, key in approvers.items():
        try:
            approval = open_line(line, parse_public_key(key), MEDIA_TYPE)
        except BrokenRule:
            continue
        if approval.get("approver") == name:
            break
    else:
        raise NotApproved("it is not signed by an approver that the contract names")
    for member, value in expected.items():
        if value is None or approval.get(member) != value:
            raise NotApproved(f"it is for another {member}")
    expires = approval.get("expires")
    if not (isinstance(expires, int | float) and now < expires):
        raise NotApproved("it has expired")
    return name


def _path(folder: Path, subfolder: str, request: str) -> Path:
    if not _REQUEST_ID.fullmatch(request):
        raise IXError(f"{quoted(request)} is not a request id; `ix pending` lists them")
    return folder / subfolder / f"{request}.json"


def _publish(path: Path, content: bytes) -> None:
    """Other processes see the whole file or none of it."""
    path.parent.mkdir(exist_ok=True)
    draft = path.with_name(f".draft-{os.getpid()}")
    draft.write_bytes(content)
    draft.replace(path)
