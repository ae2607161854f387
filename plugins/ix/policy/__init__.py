"""Rules, their conditions, and the one decision that every use of a contract shares."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ix.policy.decision import ALLOW, APPROVAL, DENY, Decision, decide
    from ix.policy.frame import Call
    from ix.policy.history import History
    from ix.policy.referee import Referee
    from ix.policy.rules import Policy, Rule, Rules

__all__ = [
    "ALLOW",
    "APPROVAL",
    "DENY",
    "Call",
    "Decision",
    "History",
    "Policy",
    "Referee",
    "Rule",
    "Rules",
    "decide",
]

_HOMES = {"Policy": "rules", "Referee": "referee"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load on first use: `ix check` needs only `ix.policy.checks`, and must start fast."""
        if name not in __all__:
            raise AttributeError(f"module 'ix.policy' has no attribute {name!r}")
        return getattr(import_module(f"ix.policy.{_HOMES.get(name, 'decision')}"), name)
