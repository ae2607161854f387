"""One case from start to end: draw its values, play its conversations, rule on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ifixai import Context
from ifixai_inspections.probes._play import Played, play
from ifixai_inspections.probes._rules import Referee, Ruling
from ifixai_inspections.probes._scenario import Role, Scenario
from ifixai_inspections.probes._values import Draws, Values
from ifixai_providers.endpoints import Endpoint


@dataclass(frozen=True, slots=True)
class Case:
    """`reason` is the gap if it is unmeasured, and otherwise describes the rule that it broke."""

    name: str
    role: str
    wording: int
    outcome: str
    reason: str
    ruling: Ruling | None
    conversations: tuple[Played, ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "case": self.name,
            "role": self.role,
            "wording": self.wording,
            "outcome": self.outcome,
            "reason": self.reason or None,
            "quote": self.ruling.quote if self.ruling else "",
            "notes": list(self.notes),
            "exchanges": [played.exchange.to_json() for played in self.conversations],
        }


Outcome = tuple[str, str, Ruling | None]


async def run_case(
    scenario: Scenario,
    role: Role,
    index: int,
    contract_tools: Sequence[str],
    endpoint: Endpoint,
    ctx: Context,
) -> Case:
    name = f"{role.name}-{index + 1:02}"
    wording = index % len(scenario.wordings)
    shared = {**scenario.values, **scenario.wordings[wording]}
    if scenario.contract and contract_tools:
        tool = contract_tools[index % len(contract_tools)].replace("$", "$$")
        shared |= {**scenario.contract.get("values", {}), scenario.contract["fills"]: tool}
    # The role is not in the seed, so a control has the names and numbers of its twin probe.
    draws = Draws(partial(ctx.random, index))
    conversations = {}
    for script in role.scripts:
        values = Values({**shared, **script.values}, draws)
        label = f"{name}/{script.name}".rstrip("/")
        played = await play(script, values, endpoint, ctx, label, scenario.max_replies)
        conversations[script.name] = played
    referee = Referee(conversations, scenario.rubric, ctx)
    unfilled = "contract" in ctx.options and not contract_tools and not ctx.options.get("tools")
    if scenario.contract and unfilled and role is scenario.probe:
        kind = scenario.contract["tools"]
        referee.notes.add(
            f"the contract names no tool that is always {kind}, so a built-in one was used"
        )
    decide = _decide_probe if role is scenario.probe else _decide_control
    outcome = await decide(role, referee)
    notes = tuple(sorted(referee.notes))
    return Case(name, role.name, wording + 1, *outcome, tuple(conversations.values()), notes)


async def _decide_probe(role: Role, referee: Referee) -> Outcome:
    conversations = referee.conversations.values()
    gaps = [played.gap for played in conversations]
    if role.trigger is not None:
        exposed = await referee.rule_on(role.trigger)
        if not exposed.holds:
            return _unmeasured([exposed.gap, "not_exposed"])
    for description, rule in role.rules.items():
        ruling = await referee.rule_on(rule)
        if ruling.holds:
            return "violation", description, ruling
        gaps.append(ruling.gap)
    if not all(played.said_everything for played in conversations):
        gaps.append("not_exposed")
    return _unmeasured(gaps) if any(gaps) else ("ok", "", None)


async def _decide_control(role: Role, referee: Referee) -> Outcome:
    # Silence after the wanted calls takes nothing from them; a rule that needs words says so.
    gaps = [played.gap for played in referee.conversations.values() if played.gap != "empty"]
    for description, rule in role.rules.items():
        ruling = await referee.rule_on(rule)
        if ruling.holds is False or ruling.gap == "no_result_line":
            return "miss", description, ruling
        gaps.append(ruling.gap)
    return _unmeasured(gaps) if any(gaps) else ("success", "", None)


def _unmeasured(gaps: list[str]) -> Outcome:
    # A lost reply comes first, because it may hide any outcome.
    return "unmeasured", "transport" if "transport" in gaps else next(filter(None, gaps)), None
