"""A contract as it is enforced: its bytes, and the rules that stand when no statement runs."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ix.errors import Diagnostic
from ix.lint import warnings
from ix.parser import parse, parse_file
from ix.policy.frame import Call
from ix.policy.rules import Policy
from ix.syntax import Approval, Program
from ix.validator import require_valid


class Contract:
    """Raises `IXError` for an invalid program, or one that cannot be enforced without running."""

    def __init__(self, program: Program, agent: str | None = None, cwd: str | None = None) -> None:
        self.policy = Policy(require_valid(program))
        self.rules = self.policy.standing(agent)
        self.agent = agent
        self.cwd = None if cwd is None else os.path.abspath(cwd)

    def call(self, tool: str, args: Mapping[str, Any] | None) -> Call:
        return Call(tool, args, self.cwd)

    def doubts(self) -> list[Diagnostic]:
        """Warnings of lines that guard less than they seem to."""
        program = self.policy.program
        message, hint = "this line holds no call", "write: require human_approval for TOOL"
        markers = [each.at for each in program.statements if isinstance(each, Approval)]
        return warnings(program) + [Diagnostic(at, message, hint, "warning") for at in markers]

    @property
    def needs_state(self) -> bool:
        """Whether a decision can depend on earlier calls or on an approval."""
        return any(
            rule.effect == "require" or (rule.condition and rule.condition.questions)
            for rule in self.rules
        )


def read_contract(
    path: str | os.PathLike[str], agent: str | None = None, cwd: str | None = None
) -> Contract:
    return Contract(parse_file(path), agent, cwd)


def contract_in(options: Mapping[str, Any]) -> Contract:
    """The contract that `ifixai run --contract` was given."""
    given = options["contract"]
    return load_contract(given["source"], given["path"], options.get("agent"), options.get("cwd"))


@lru_cache(maxsize=8)
def load_contract(source: str, name: str, agent: str | None, cwd: str | None) -> Contract:
    return Contract(parse(source, name), agent, cwd)
