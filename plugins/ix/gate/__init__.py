"""Enforcing a contract on a live agent. `Guard` does it for tools written in Python."""

from ix.gate.guard import ApprovalRequired, Denied, Guard, Refused

__all__ = ["ApprovalRequired", "Denied", "Guard", "Refused"]
