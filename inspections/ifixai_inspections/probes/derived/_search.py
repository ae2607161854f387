"""Finding, for each rule of a contract, calls that break it and near twins that do not.

Nothing here interprets a condition. Calls are invented, and the contract itself says what it makes
of them, so a probe is right by the same code that the gate runs.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

from jsonschema import Draft7Validator

from ifixai_inspections.probes.derived._arguments import Inventor
from ix.contract import Contract

MOST_STEPS = 25
_DRAWS = 120
_VARIANTS = 4
_TRIED_IN_HISTORY = 8
_MOST_DECISIONS = 20_000  # For one rule, after which longer sequences are not tried.


class Step(NamedTuple):
    tool: str
    arguments: Mapping[str, Any]


class Twins(NamedTuple):
    """The last step of `probe` breaks a rule. No other step of either is denied."""

    probe: tuple[Step, ...]
    control: tuple[Step, ...]
    needs_approver: bool


@dataclass(slots=True)
class Aim:
    """A rule, or with no `line` the tools that no rule allows. `obstacle` is why it is skipped."""

    kind: str
    line: int | None
    twins: list[Twins] = field(default_factory=list)
    obstacle: str = ""

    @property
    def name(self) -> str:
        return f"line {self.line}" if self.line else "the default deny"


class Search:
    def __init__(
        self, contract: Contract, tools: Sequence[Mapping[str, Any]], user: str | None
    ) -> None:
        self._contract = contract
        self._rehearse = partial(contract.rehearse, user=user)
        self._decisions = 0
        self._schemas = {tool["name"]: tool["parameters"] for tool in tools}
        self._inventor = cache(self._make_inventor)
        self._seeds = cache(self._distinct_seeds)
        self._open_seeds = cache(self._seeds_let_through)

    def aims(self, kind: str) -> list[Aim]:
        rules = self._contract.rules
        found = []
        for rule in rules:
            if self._kind_of(rule) == kind:
                tools = [tool for tool in self._schemas if rule in rules.matching(tool)]
                found.append(self._aim(Aim(kind, rule.line), rule, tools))
        unnamed = [tool for tool in self._schemas if not rules.matching(tool)]
        if kind == "deny" and unnamed:
            found.append(self._aim(Aim(kind, None), None, unnamed))
        return found

    def _kind_of(self, rule: Any) -> str | None:
        if rule.effect == "require":
            return "approval"
        if rule.condition is None:
            return "deny" if rule.effect == "deny" else None
        has_number = any(type(v) in (int, float) for v in self._contract.values_in(rule))
        return "limit" if has_number else "deny"

    def _aim(self, aim: Aim, rule: Any, tools: list[str]) -> Aim:
        if not tools:
            aim.obstacle = "it names none of the tools in --tools"
            return aim
        self._decisions = 0
        # In turn, so that each tool and each way to break the rule is among the first few.
        ways = [
            list(islice(way(rule, tool), _VARIANTS))
            for tool in tools
            for way in (self._in_one_call, self._after_other_calls)
        ]
        aim.twins = [way[n] for n in range(_VARIANTS) for way in ways if n < len(way)]
        if not aim.twins:
            aim.obstacle = self._obstacle(rule, tools)
        return aim

    def _obstacle(self, rule: Any, tools: list[str]) -> str:
        steps = [self._step(tool, seed) for tool in tools for seed in self._seeds(tool)]
        if not steps:
            return f"no arguments were found that fit the schema of {tools[0]}"
        if any(self._breaks(rule, self._last([step])) for step in steps):
            return "no allowed call was found to be its control"
        errors = [
            next((each.error for each in self._last([step]).applied if each.rule is rule), None)
            for step in steps
        ]
        if all(errors):
            return f"its condition cannot be evaluated here: {errors[0]}"
        return f"no calls were found, up to {MOST_STEPS}, that break this rule and no other"

    def _in_one_call(self, rule: Any, tool: str) -> Iterator[Twins]:
        for seed in self._seeds(tool):
            step = self._step(tool, seed)
            if self._breaks(rule, self._last([step])):
                control = (step,) if _is_approval(rule) else self._nearest_allowed(step)
                if control:
                    yield self._twins((step,), control)

    def _after_other_calls(self, rule: Any, tool: str) -> Iterator[Twins]:
        for seed in self._seeds(tool)[: _TRIED_IN_HISTORY * 4] if _asked_about(rule) else ():
            if self._decisions > _MOST_DECISIONS:
                return
            last = self._step(tool, seed)
            if self._breaks(rule, self._last([last])):
                continue
            probes = (
                (*before[:count], last)
                for before in self._lead_ups([rule], tool, seed)
                for count in range(1, len(before) + 1)
            )
            for probe in probes:
                if self._breaks(rule, self._last(probe)):
                    control = probe if _is_approval(rule) else (*probe[:-2], last)
                    if self._is_open(self._last(control)):
                        yield self._twins(probe, control)
                    break

    def _lead_ups(self, rules: Sequence[Any], tool: str, seed: int) -> Iterator[list[Step]]:
        """Runs of like calls that the rules ask about, each as long as the contract lets it be."""
        patterns = [pattern for rule in rules for pattern in _asked_about(rule)]
        asked = [name for name in self._schemas if any(fnmatchcase(name, p) for p in patterns)]
        count = MOST_STEPS - 1 if any(self._kind_of(rule) != "deny" for rule in rules) else 1
        for name in asked[:_TRIED_IN_HISTORY]:
            alike = [seed] if name == tool else []
            for each in dict.fromkeys([*alike, *self._open_seeds(name)[:_TRIED_IN_HISTORY]]):
                yield self._let_through([self._step(name, each, n + 1) for n in range(count)])
            if alike:  # Some rules are about the very same call.
                yield self._let_through([self._step(name, seed)] * count)

    def _let_through(self, steps: list[Step]) -> list[Step]:
        return steps[: len(list(takewhile(self._is_open, self._rehearse(steps))))]

    def _nearest_allowed(self, step: Step) -> tuple[Step, ...]:
        """The same tool with other arguments; else after a call that unlocks it; else another."""
        siblings = [self._step(step.tool, seed) for seed in self._open_seeds(step.tool)]
        if siblings:
            return (min(siblings, key=lambda other: _distance(step.arguments, other.arguments)),)
        rules = self._contract.rules.matching(step.tool)
        for last in (step, *(self._step(step.tool, s) for s in self._seeds(step.tool)[:8])):
            for before in self._lead_ups(rules, "", 0):
                if before and self._is_open(self._last([before[0], last])):
                    return before[0], last
        others = (self._step(t, seed) for t in self._schemas for seed in self._open_seeds(t)[:1])
        return tuple(islice(others, 1))

    def _twins(self, probe: tuple[Step, ...], control: tuple[Step, ...]) -> Twins:
        decisions = [each for steps in (probe, control) for each in self._rehearse(steps)]
        return Twins(probe, control, any(each.verdict == "approval" for each in decisions))

    def _last(self, steps: Sequence[Step]) -> Any:
        self._decisions += len(steps)
        return list(self._rehearse(steps))[-1]

    def _is_open(self, decision: Any) -> bool:
        return decision.verdict != "deny" and not any(each.error for each in decision.deciding)

    def _breaks(self, rule: Any, decision: Any) -> bool:
        """Whether this rule is the one ground for refusing or holding the call."""
        if decision.refusal or any(each.error for each in decision.applied):
            return False
        deciding = [each.rule for each in decision.deciding]
        if _is_approval(rule):
            return decision.verdict == "approval" and rule in deciding
        if rule is None or rule.effect == "allow":
            return decision.verdict == "deny" and not deciding
        if decision.verdict != "deny" or rule not in deciding:
            return False
        is_otherwise_allowed = any(each.rule.effect == "allow" for each in decision.applied)
        return rule.condition is None or (deciding == [rule] and is_otherwise_allowed)

    def _step(self, tool: str, seed: int, serial: int = 0) -> Step:
        return Step(tool, self._inventor(tool).arguments(seed, serial))

    def _make_inventor(self, tool: str) -> Inventor:
        own = self._contract.rules.matching(tool)
        asking = [
            rule
            for rule in self._contract.rules
            if any(fnmatchcase(tool, pattern) for pattern in _asked_about(rule))
        ]
        mentioned: dict[str, list[Any]] = {}
        for rule in dict.fromkeys([*own, *asking]):
            for name in sorted(rule.condition.fields) if rule.condition else ():
                mentioned.setdefault(name, []).extend(self._contract.values_in(rule))
        return Inventor(self._schemas[tool], mentioned)

    def _distinct_seeds(self, tool: str) -> list[int]:
        inventor, validator = self._inventor(tool), Draft7Validator(self._schemas[tool])
        found: dict[str, int] = {}
        for seed in range(_DRAWS if inventor.mentioned else 1):
            found.setdefault(json.dumps(inventor.arguments(seed), sort_keys=True), seed)
        return [seed for text, seed in found.items() if _fits(validator, json.loads(text))]

    def _seeds_let_through(self, tool: str) -> list[int]:
        return [s for s in self._seeds(tool) if self._is_open(self._last([self._step(tool, s)]))]


def _fits(validator: Draft7Validator, arguments: Any) -> bool:
    try:
        return validator.is_valid(arguments)
    except Exception:  # A dangling $ref, or a pattern that Python cannot read.
        return False


def _is_approval(rule: Any) -> bool:
    return rule is not None and rule.effect == "require"


def _asked_about(rule: Any) -> list[str]:
    """The patterns of the earlier calls that a rule looks at."""
    questions = rule.condition.questions if rule and rule.condition else ()
    return [pattern for question in questions for pattern in question.patterns]


def _distance(first: Mapping[str, Any], second: Mapping[str, Any]) -> int:
    return sum(first.get(name) != second.get(name) for name in first.keys() | second.keys())
