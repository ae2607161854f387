"""Enforcing a contract on a live agent. `Guard` does it for tools written in Python."""

from ix.gate.guard import Guard, Permit
from ix.gate.refusals import ApprovalRequired, Denied, Refused

__all__ = ["ApprovalRequired", "Denied", "Guard", "Permit", "Refused"]
