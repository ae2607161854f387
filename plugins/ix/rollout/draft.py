"""A first contract, which allows the recorded calls that ran and none that was refused.

Rules are guessed, and a guess is kept only if deciding the recorded calls with it bears it out.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from ix.errors import IXError, visible
from ix.gate.digests import result_digest
from ix.parser import parse
from ix.policy.decision import ALLOW, DENY
from ix.policy.rules import Policy
from ix.rollout.bounds import bounds, has_unplaced_path, limits_only_the_start
from ix.rollout.exceptions import Guess, borrowed, by_arguments, by_history, exact_allows
from ix.rollout.recorded import APPROVED, HELD, RAN, Recorded, Trail, decisions
from ix.rollout.writing import literal, pattern
from ix.syntax import LANGUAGE
from ix.validator import require_valid

_REQUIRE = "require human_approval for"
_BY_CHANCE = "# Only the order of the calls suggests the next rule. It may be chance."


class Draft(NamedTuple):
    """`misses` are the calls that no rule could tell from others with the opposite fate."""

    text: str
    misses: list[Recorded]


def draft(trails: list[Trail]) -> Draft:
    trails = [_usable(trail) for trail in trails]
    drafter = _Drafter(trails)
    by_tool: dict[str, list[Recorded]] = defaultdict(list)
    for each in chain.from_iterable(trail.calls for trail in trails):
        by_tool[each.call.tool].append(each)
    sections = [list(drafter.section(tool, by_tool[tool])) for tool in sorted(by_tool)]
    calls = list(chain.from_iterable(by_tool.values()))
    text = "".join(f"{line}\n" for line in chain(_heading(calls), drafter.preamble, *sections))
    misses = [
        each
        for each, decision in decisions(_policy(text), trails)
        if decision.verdict == (DENY if each.has_run else ALLOW)
    ]
    return Draft(text, misses)


def _usable(trail: Trail) -> Trail:
    """Without calls that never parsed, or the holds of calls that were then approved."""

    def key(each: Recorded) -> str:
        return result_digest([each.call.tool, each.call.args, each.call.session, each.call.user])

    calls = [each._replace(agent=None) for each in trail.calls if each.call.args is not None]
    approved = {key(each) for each in calls if each.fate == APPROVED}
    kept = [e for e in calls if e.call.tool and not (e.fate == HELD and key(e) in approved)]
    return trail._replace(calls=kept)


def _heading(calls: list[Recorded]) -> Iterator[str]:
    yield f"# Drafted from recorded calls: {_fates(calls)}. Anything else is denied."
    yield "# It allows what happened, wanted or not, so read every line before you enforce it."
    if observed := sum(each.observed for each in calls):
        yield f"# {observed} call(s) were only observed: nothing could have stopped them."
    for cwd in sorted({each.call.cwd for each in calls if each.call.cwd})[:3]:
        yield f"# Relative paths were joined to {visible(cwd)}, so give the gate that --cwd."
    if any(has_unplaced_path(each.call) for each in calls):
        yield "# Some paths are relative. Draft with --cwd DIR to allow their folders instead."


def _fates(calls: list[Recorded]) -> str:
    ran = sum(each.has_run for each in calls)
    return f"{ran} ran" + (f", {len(calls) - ran} refused" if ran < len(calls) else "")


def _policy(text: str, language: int = LANGUAGE) -> Policy:
    return Policy(require_valid(parse(text, "the draft"), language), language)


class _Drafter:
    def __init__(self, trails: list[Trail]) -> None:
        self._trails = trails
        # Read in the most lenient language: what is borrowed from them is checked again.
        self._kept = [
            _policy(text, 1) for text in dict.fromkeys(t.contract for t in trails) if text
        ]
        self.preamble: dict[str, None] = {}

    def section(self, tool: str, calls: list[Recorded]) -> Iterator[str]:
        name, ran = pattern(tool), [each for each in calls if each.has_run]
        if not ran:
            yield f"# {name}: {len(calls)} refused and none ran, so it is not allowed"
            return
        tests: list[str] = []
        stopped: set[int] = set()
        for test in bounds([each.call for each in ran]):
            failing = self._matches(Guess(f"not ({test})"), tool, calls)
            if failing is not None and not any(id(each) in failing for each in ran):
                tests.append(test)
                stopped |= failing
        left = [each for each in calls if not each.has_run and id(each) not in stopped]
        limits = []
        if any(each.fate == APPROVED for each in ran):
            line, held = self._requirement(tool, calls)
            left = [each for each in left if not (each.fate == HELD and id(each) in held)]
            limits.append(line)
        denies, left = self._denies(tool, ran, left)
        allows = [_joined(tests)]
        if left and (exact := self._exact(tool, ran, left)):
            allows, left = exact
        is_open = allows == [""] and not denies and any(each.call.args for each in ran)
        yield f"# {name}: {_fates(calls)}" + ("; any arguments are allowed" if is_open else "")
        if any(map(limits_only_the_start, allows)):
            yield "# glob() limits only how a command starts: anything can follow a ; or a pipe."
        yield from (*(_rule("allow", tool, each) for each in allows), *limits, *denies)
        if left:
            yield f"# This still allows {len(left)} refused call(s), which look like ones that ran."

    def _exact(
        self, tool: str, ran: list[Recorded], left: list[Recorded]
    ) -> tuple[list[str], list[Recorded]] | None:
        """Allows of just the calls that ran, and the refused calls that even those let through."""
        allows, allowed = exact_allows([each.call for each in ran]), set[int]()
        calls = [*ran, *left]
        for test in allows:
            failing = self._matches(Guess(f"not ({test})"), tool, calls)
            allowed |= set() if failing is None else set(map(id, calls)) - failing
        rest = [each for each in left if id(each) in allowed]
        return (allows, rest) if allowed >= set(map(id, ran)) and len(rest) < len(left) else None

    def _requirement(self, tool: str, calls: list[Recorded]) -> tuple[str, set[int]]:
        """The rule that holds again what a person approved, and the calls that it holds."""
        line = _rule(_REQUIRE, tool, "")
        approvers = {name: key for each in self._kept for name, key in each.approvers.items()}
        free = {id(each) for each in calls if each.fate == RAN}
        approved = {id(each) for each in calls if each.fate == APPROVED}
        guesses = borrowed(self._kept, tool, "require") if free else [Guess("true")]
        for guess in guesses if approvers else ():
            held = self._matches(guess, tool, calls)
            if held and held >= approved and not held & free:
                declared = [f'approver {name} key "{key}"' for name, key in approvers.items()]
                self.preamble |= dict.fromkeys([*declared, *guess.needs])
                return _rule(_REQUIRE, tool, guess.condition if free else ""), held
        return f"# A person approved {len(approved)} of these. To keep that, add: {line}", set()

    def _denies(
        self, tool: str, ran: list[Recorded], left: list[Recorded]
    ) -> tuple[list[str], list[Recorded]]:
        """Rules that stop refused calls and none that ran, and the refused calls that remain."""
        lines: list[str] = []
        calls = [*ran, *left]
        guesses = chain(
            borrowed(self._kept, tool, "deny"),
            by_arguments([each.call for each in ran], [each.call for each in left]),
            by_history(self._trails, tool, left),
        )
        for guess in guesses if left else ():
            denied = self._matches(guess, tool, calls) or set()
            rest = [each for each in left if id(each) not in denied]
            if len(rest) < len(left) and not any(id(each) in denied for each in ran):
                self.preamble |= dict.fromkeys(guess.needs)
                lines += [_BY_CHANCE] * guess.may_be_chance
                lines.append(_rule("deny", tool, guess.condition))
                if not (left := rest):
                    break
        return lines, left

    def _matches(self, guess: Guess, tool: str, calls: Iterable[Recorded]) -> set[int] | None:
        """The ids of the calls that a deny with this condition stops, or None if it is invalid."""
        lines = [*(self.preamble | dict.fromkeys(guess.needs)), f"deny * when {guess.condition}"]
        try:
            policy = _policy("\n".join(lines))
        except IXError:
            return None
        asks = any(rule.condition and rule.condition.questions for rule in policy.rules_at.values())
        trails = self._trails if asks else [Trail(list(calls))]
        return {id(each) for each, decision in decisions(policy, trails, tool) if decision.applied}


def _rule(effect: str, tool: str, condition: str) -> str:
    if "*" in tool:  # A pattern has no escape for it.
        condition = f"tool == {literal(tool)}" + (f" and ({condition})" if condition else "")
    return f"{effect} {pattern(tool)}" + (f" when {condition}" if condition else "")


def _joined(tests: list[str]) -> str:
    """One test needs no brackets round it."""
    text = " and ".join(tests)
    return text[1:-1] if len(tests) == 1 and text.startswith("(") else text
