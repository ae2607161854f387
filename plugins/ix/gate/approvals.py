"""Held calls, and the signed lines that let one of them through or reject it."""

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
REJECTION_TYPE = "application/vnd.ifixai.rejection.v1+json"
PENDING, APPROVALS, REJECTIONS = "pending", "approvals", "rejections"

_REQUEST_ID = re.compile(r"[0-9a-f]{32}")
_LONGEST_APPROVAL = 64 * 1024


class NotApproved(Exception):
    """Why an approval or a rejection does not count."""


class Request(NamedTuple):
    """A held call, as the approver is shown it."""

    id: str
    call: Call
    reason: str


class Rejection(NamedTuple):
    """An approver's no. Once the agent is told, the call is denied until it `expires`."""

    request: str
    approver: str
    reason: str
    expires: float
    line: bytes

    def to_json(self) -> dict[str, Any]:
        return {"request": self.request, "approver": self.approver, "expires": self.expires}


def subject(request: str | None, contract: str, call: Call) -> dict[str, Any]:
    """What an answer is bound to."""
    caller = {"session": call.session, "user": call.user, "holder": call.holder}
    named = {member: name for member, name in caller.items() if name is not None}
    return {"request": request, "contract": contract, "call": call_digest(call), **named}


def new_request_id() -> str:
    return os.urandom(16).hex()


def hold(folder: Path, request: Request, contract: str) -> None:
    document = {
        **subject(request.id, contract, request.call),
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
            caller = document.get("session"), document.get("user")
            holder = document.get("holder")
            if all(isinstance(name, str | None) for name in (*caller, holder)):
                return Request(request, Call(tool, args, cwd, *caller, holder=holder), why)
    raise IXError(f"{path} is damaged; delete it, and have the agent repeat the call")


def read_approval(folder: Path, request: str) -> bytes | None:
    return _read_answer(_path(folder, APPROVALS, request))


def read_rejection(folder: Path, request: str) -> bytes | None:
    return _read_answer(_path(folder, REJECTIONS, request))


def approve(
    folder: Path, request: Request, contract: str, approver: str, key: PrivateKey, expires: float
) -> None:
    """Sign for the call in `request`. `expires` is in seconds since 1970."""
    approval = subject(request.id, contract, request.call)
    approval |= {"approver": approver, "expires": expires}
    _publish(_path(folder, APPROVALS, request.id), sign_line(approval, key, MEDIA_TYPE))


def reject(
    folder: Path,
    request: Request,
    contract: str,
    approver: str,
    key: PrivateKey,
    expires: float,
    reason: str,
) -> None:
    """Sign a rejection, which also takes back an approval that has not been spent."""
    rejection = subject(request.id, contract, request.call)
    rejection |= {"approver": approver, "expires": expires, "reason": reason}
    _publish(_path(folder, REJECTIONS, request.id), sign_line(rejection, key, REJECTION_TYPE))
    _path(folder, APPROVALS, request.id).unlink(missing_ok=True)


def approver_of(
    line: bytes, approvers: Mapping[str, str], expected: Mapping[str, Any], now: float
) -> str:
    """Who signed an unexpired approval with the `expected` members. Raises `NotApproved`."""
    approval = _answer(line, MEDIA_TYPE, approvers, expected)
    expires = approval.get("expires")
    if not (isinstance(expires, int | float) and now < expires):
        raise NotApproved("it has expired")
    return str(approval["approver"])


def rejection_in(
    line: bytes, approvers: Mapping[str, str], expected: Mapping[str, Any]
) -> Rejection:
    """Raises `NotApproved` unless an approver signed it, with the `expected` members."""
    match _answer(line, REJECTION_TYPE, approvers, expected):
        case {"approver": str(name), "reason": str(reason), "expires": int() | float() as expires}:
            return Rejection(expected["request"], name, reason, expires, line)
    raise NotApproved("it gives no reason or no end")


def _answer(
    line: bytes, media_type: str, approvers: Mapping[str, str], expected: Mapping[str, Any]
) -> dict[str, Any]:
    for name, key in approvers.items():
        try:
            answer = open_line(line, parse_public_key(key), media_type)
        except BrokenRule:
            continue
        if answer.get("approver") == name:
            break
    else:
        raise NotApproved("it is not signed by an approver that the contract names")
    for member, value in expected.items():
        if value is None or answer.get(member) != value:
            raise NotApproved(f"it is for another {member}")
    return answer


def _read_answer(path: Path) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(_LONGEST_APPROVAL)
    except OSError:
        return None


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
