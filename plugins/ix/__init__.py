"""IX: an experimental language for contracts that say what an agent may do.

The names in `__all__` are the public API, with those of `ix.gate`, `ix.gate.receipts`,
`ix.assurance`, `ix.contract`, `ix.errors` and `ix.strict_json`. The other modules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ix.errors import ContractError, Diagnostic, IXError
from ix.parser import parse, parse_file
from ix.syntax import Position, Program

if TYPE_CHECKING:
    from ix.assurance import AssuranceReport, Check, assure
    from ix.lint import check
    from ix.result import RunResult
    from ix.runtime import run

__all__ = [
    "AssuranceReport",
    "Check",
    "ContractError",
    "Diagnostic",
    "IXError",
    "Position",
    "Program",
    "RunResult",
    "assure",
    "check",
    "parse",
    "parse_file",
    "run",
]

# Loaded on first use, so that `ix check` starts fast.
_HOMES = {
    "AssuranceReport": "ix.assurance",
    "Check": "ix.assurance",
    "assure": "ix.assurance",
    "check": "ix.lint",
    "RunResult": "ix.result",
    "run": "ix.runtime",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'ix' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)
