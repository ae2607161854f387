"""The one way in which contracts, calls and results are hashed."""

import json
from hashlib import sha256
from typing import Any

from ix.policy.frame import Call
from ix.policy.rules import Policy

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def contract_digest(policy: Policy) -> str:
    return sha256(policy.program.source.encode()).hexdigest()


def canonical(value: Any) -> bytes:
    """Sorted keys, no spaces and ASCII escapes."""
    return _CANONICAL.encode(value).encode()


def call_digest(call: Call) -> str:
    return sha256(canonical({"args": call.args, "tool": call.tool})).hexdigest()


def request_key(call: str, session: str | None, user: str | None, holder: str | None) -> str:
    """What a request is held under: the digest of its call, and whose call it was."""
    if holder:
        return json.dumps([call, holder])
    return call if session is None and user is None else json.dumps([call, session, user])


def result_digest(result: Any) -> str:
    """A result is only hashed, so it may hold what JSON cannot."""
    try:
        text = json.dumps(result, sort_keys=True, separators=(",", ":"), default=repr)
    except (TypeError, ValueError, RecursionError):
        text = ascii(result)
    return sha256(text.encode()).hexdigest()
