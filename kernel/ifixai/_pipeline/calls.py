"""The outside calls that are on record, which resume and replay answer from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ifixai._errors import CallFailed
from ifixai._record import Record


class CallKey(NamedTuple):
    """`nth` counts the identical requests that came before in that inspection."""

    subject: str
    inspection: str
    request: str
    nth: int

    def filed(self) -> "CallKey":
        return self._replace(subject="") if self.inspection.startswith("*") else self


class NotOnRecord(LookupError):
    """A replay needs a call that the run did not make."""


@dataclass(slots=True)
class CallBook:
    """`sync` makes the ledger durable, and `shared` holds what all subjects have in common."""

    read_blob: Callable[[str], bytes] | None = None
    sync: Callable[[], None] = lambda: None
    replaying: bool = False
    shared: dict[str, Any] = field(default_factory=dict)
    _replies: dict[CallKey, str] = field(default_factory=dict)
    _failures: dict[CallKey, str] = field(default_factory=dict)

    def note(self, record: Record) -> None:
        if record.type in ("call", "failed_call"):
            body = record.body
            key = CallKey(body["subject"], body["inspection"], record.blobs["request"], body["nth"])
            if record.type == "call":
                self._replies[key.filed()] = record.blobs["response"]
            else:
                self._failures[key] = body["reason"]

    def reply(self, key: CallKey) -> bytes | None:
        """The stored reply, or None when the request is to be sent."""
        if key.filed() in self._replies and self.read_blob:
            return self.read_blob(self._replies[key.filed()])
        if not self.replaying:
            return None
        if key in self._failures:
            raise CallFailed(self._failures[key])
        raise NotOnRecord(f"request {key.request[:12]} is not in the record, and replay sends none")
