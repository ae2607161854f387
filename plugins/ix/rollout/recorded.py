"""Calls on record, wherever they were recorded, and what a contract would decide for them."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import NamedTuple

from ix.gate.receipts import Receipt, Receipts
from ix.policy.decision import APPROVAL, Decision, decide
from ix.policy.frame import Call
from ix.policy.rules import Policy

RAN, APPROVED, HELD, REFUSED = "ran", "approved", "held", "refused"


class Recorded(NamedTuple):
    """`fate` says whether it ran, ran once approved, was held or was refused."""

    place: str
    call: Call
    fate: str
    agent: str | None = None
    observed: bool = False

    @property
    def has_run(self) -> bool:
        return self.fate in (RAN, APPROVED)


class Trail(NamedTuple):
    """Calls with one history, in order. A state directory's come with its latest `contract`."""

    calls: list[Recorded]
    contract: str = ""


def trail_of(kept: Receipts) -> Trail:
    """Resends, and calls that the gate refused before it read a rule, are left out."""
    calls, clock = [], 0.0
    for each in kept.receipts:
        if each.continues is not None or (each.refusal and not each.rules):
            continue
        clock = max(clock, datetime.fromisoformat(each.time).timestamp())
        arguments = kept.arguments(each)
        call = Call(each.tool, arguments, each.cwd, each.session, each.user, clock, each.changed)
        place = f"{kept.folder} line {each.number + 1}"
        calls.append(Recorded(place, call, _fate(each), each.agent, each.observed))
    return Trail(calls, kept.contracts[-1].source)


def _fate(receipt: Receipt) -> str:
    if receipt.ran:
        return APPROVED if receipt.approver else RAN
    return HELD if receipt.decision == APPROVAL else REFUSED


def decisions(
    policy: Policy, trails: Iterable[Trail], tool: str | None = None
) -> Iterator[tuple[Recorded, Decision]]:
    """Each call, or each of one tool, decided on the calls that really ran before it."""
    standing = cache(policy.standing)
    for trail in trails:
        history = policy.history()
        for each in trail.calls:
            if tool in (None, each.call.tool):
                yield each, decide(standing(each.agent), history, each.call)
            if each.has_run:
                history.add(each.call)
