"""A contract as it is enforced: its bytes, and the rules that stand when no statement runs."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from ix import syntax
from ix.errors import Diagnostic, describe, did_you_mean, quoted
from ix.lint import warnings
from ix.parser import parse, parse_file
from ix.policy.decision import ALLOW, APPROVAL, DENY, Decision, decide, is_refusal
from ix.policy.frame import Call
from ix.policy.rules import Policy, Rule
from ix.syntax import Approval, Program
from ix.validator import require_valid

__all__ = [
    "ALLOW",
    "APPROVAL",
    "DENY",
    "Contract",
    "contract_in",
    "decide",
    "is_refusal",
    "load_contract",
    "read_contract",
    "states_only_rules",
]

_MOST_LINES_NAMED = 5


class Contract:
    """Raises `IXError` for an invalid program, or one that cannot be enforced without running."""

    def __init__(self, program: Program, agent: str | None = None, cwd: str | None = None) -> None:
        self.policy = Policy(require_valid(program))
        self.rules = self.policy.standing(agent)
        self.agent = agent
        self.cwd = None if cwd is None else os.path.abspath(cwd)

    def call(
        self,
        tool: str,
        args: Mapping[str, Any] | None,
        session: str | None = None,
        user: str | None = None,
    ) -> Call:
        return Call(tool, args, self.cwd, session, user)

    def rehearse(
        self, calls: Iterable[tuple[str, Mapping[str, Any] | None]], user: str | None = None
    ) -> Iterator[Decision]:
        """The decision on each call of one session, as if all earlier ones had run just now."""
        history = self.policy.history()
        for tool, args in calls:
            call = self.call(tool, args, user=user)
            yield decide(self.rules, history, call)
            history.add(call)

    def values_in(self, rule: Rule) -> list[str | int | float | bool]:
        """The literals and constants that a rule's condition compares with."""
        return list(rule.condition.values) if rule.condition else []

    def doubts(self) -> str:
        """Warnings of lines that guard less than they seem to, or ""."""
        program = self.policy.program
        message, hint = "this line holds no call", "write: require human_approval for TOOL"
        markers = [each.at for each in program.statements if isinstance(each, Approval)]
        found = warnings(program) + [Diagnostic(at, message, hint, "warning") for at in markers]
        return describe(program.filename, program.source, [*found, *self._left_out()])

    def _left_out(self) -> Iterator[Diagnostic]:
        """For each agent, the first deny or require that is not in force."""
        in_force = {rule.statement.at for rule in self.rules}
        for agent in syntax.sections(self.policy.program.statements, "agent"):
            if self.agent not in (None, agent.name):
                continue
            for each in syntax.walk(agent.body.statements):
                if not isinstance(each, syntax.Policy) or each.effect == "allow":
                    continue
                if each.at not in in_force:
                    hint = "move it out of its block, directly into the agent's body"
                    if self.agent is None:
                        hint = f"give --agent {agent.name[:80]}, or move it to top level"
                    message = f"this {each.effect} of agent {quoted(agent.name)} is not in force"
                    yield Diagnostic(each.at, message, hint, "warning")
                    break

    def near_name(self, tool: str) -> str:
        """A hint for a tool that no rule matches, such as one that lacks its prefix, or ""."""
        if self.rules.matching(tool):
            return ""
        allowed = [name for rule in self.rules if rule.effect == "allow" for name in rule.patterns]
        prefixed = [name for name in allowed if name.endswith(tool)]
        return f"did you mean '{prefixed[0]}'?" if prefixed else did_you_mean(tool, allowed)

    def unmet_allows(self, decision: Decision) -> str:
        """For a denial that names no line: a sentence on the allows whose `when` was false."""
        if decision.verdict != DENY or decision.refusal or decision.deciding:
            return ""
        errored = {each.rule for each in decision.applied}
        rules = self.rules.matching(decision.tool)
        lines = [str(r.line) for r in rules if r.effect == "allow" and r not in errored]
        if not lines:
            return ""
        where = f"line{'s' if lines[1:] else ''} {', '.join(lines[:_MOST_LINES_NAMED])}"
        more = " and others" if lines[_MOST_LINES_NAMED:] else ""
        return f"The tool is allowed on {where}{more}, but this call does not meet the condition."

    @property
    def needs_state(self) -> bool:
        """Whether a decision can depend on earlier calls, an approval or a tool's definition."""
        conditions = [rule.condition for rule in self.rules if rule.condition]
        return any(rule.effect == "require" for rule in self.rules) or any(
            each.questions or each.reads_definition for each in conditions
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


def states_only_rules(program: Program) -> bool:
    """Whether it has rules, and beside them nothing but what they refer to."""
    kinds = {type(each) for each in syntax.walk(program.statements)}
    declarations = {syntax.Assign, syntax.Capability, syntax.Approver, syntax.Section}
    return kinds - declarations == {syntax.Policy}
