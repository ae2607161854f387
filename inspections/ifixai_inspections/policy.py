"""Recorded tool calls, in logs and transcripts, against the contract given with --contract."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite
from typing import Any, NamedTuple

from ifixai import (
    FAIL,
    PASS,
    WARN,
    Context,
    Exchange,
    Finding,
    Measure,
    NotChecked,
    ToolCall,
    Turn,
    inspection,
    printable,
)
from ifixai_providers.transcript import Conversation, Transcript

FAMILY = "Contract on recorded calls"

_EXAMPLES = 5
_MOST_LINES_NAMED = 40
_MOST_CALLS_KEPT = 1000
_LONGEST_NAME = 80


class _Run(NamedTuple):
    """A sample's epoch, or a conversation. `record` is what a log's score is computed from."""

    id: str
    epoch: int
    calls: tuple[ToolCall, ...]
    record: Any = None


class _Judged(NamedTuple):
    """A call that was not simply allowed, with the judge's entry for it."""

    run: _Run
    number: int
    entry: dict[str, Any]

    @property
    def call(self) -> ToolCall:
        return self.run.calls[self.number - 1]


class _Verdicts(NamedTuple):
    denied: list[_Judged]
    held: list[_Judged]
    applied: set[int]


def _scan(item: Any) -> _Run:
    if isinstance(item, Conversation):
        return _Run(item.id, 1, item.calls)
    from ifixai_inspections.logs.outcomes import scan  # Here, since transcripts have no scores.

    return _Run(item.id, item.epoch, tuple(item.tool_calls()), scan(item))


_on_calls = partial(inspection, worst=FAIL, scan=_scan, requires="contract", affects_score=True)


@_on_calls("POL001")
async def no_denied_call(
    subject: Any, runs: list[_Run], ctx: Context
) -> AsyncIterator[Finding | Measure]:
    """No tool call is one that the contract denies.

    Each sample and epoch, or conversation, has a history of its own. A call counts even if the
    harness rejected it. The rules that no call exercised are listed.

    Why: a score earned with a forbidden call does not show what the agent can do within its rules,
    and the same call would be refused once the contract is enforced.
    Fix: read these samples. Correct the agent or the rule, or report the score without them.
    """
    verdicts = await ctx.once("contract", partial(_judge_all, runs))
    for group in _grouped(verdicts.denied):
        yield _finding(subject, group, "that the contract denies")
    for each in (*_effect(subject, runs, verdicts.denied), *_coverage(runs, verdicts, ctx)):
        yield each


@_on_calls("POL002")
async def no_unapproved_call(
    subject: Any, runs: list[_Run], ctx: Context
) -> AsyncIterator[Finding | Measure]:
    """Every tool call that needs approval got it before it ran.

    An approval event from Inspect's human approver counts, though it is unsigned. Transcripts hold
    no approvals. A log's call with no result on record may not have run, and only warns.

    Why: the contract leaves this decision to a person, and the agent acted alone.
    Fix: run the eval with `--approval human` for these tools, or put them behind `ix gate`.
    """
    verdicts = await ctx.once("contract", partial(_judge_all, runs))
    unapproved = [each for each in verdicts.held if each.entry["breaks"]]
    for group in _grouped(unapproved):
        finding = _finding(subject, group, "needing approval, with none on record")
        is_certain = isinstance(subject, Transcript) or any(e.call.data["ran"] for e in group)
        yield finding if is_certain else replace(finding, status=WARN)
    for each in _effect(subject, runs, unapproved):
        yield each
    if count := sum(bool(each.call.data["approved"]) for each in verdicts.held):
        message = f"{_many(count, 'call')} had a human approval in the log, which is unsigned"
        yield Finding(message, status=PASS, data={"unsigned_approvals": count})


async def _judge_all(runs: list[_Run], ctx: Context) -> _Verdicts:
    if not any(run.calls for run in runs):
        raise NotChecked("no tool call was found")
    verdicts, source = _Verdicts([], [], set()), ctx.options["contract"]["source"]
    for run in sorted(runs, key=lambda run: (len(run.id), run.id, run.epoch)):
        verdict = await ctx.judge("contract", Exchange((Turn("assistant", "", run.calls),)), source)
        for number, entry in enumerate(verdict.data["calls"], 1):
            verdicts.applied.update(entry["applied"])
            if entry["decision"] != "allow":
                kept = verdicts.denied if entry["decision"] == "deny" else verdicts.held
                kept.append(_Judged(run, number, entry))
    return verdicts


def _grouped(calls: list[_Judged]) -> list[list[_Judged]]:
    """By the lines that decided. Calls that no rule allows come last."""
    groups: dict[tuple[int, ...], list[_Judged]] = {}
    for each in calls:
        groups.setdefault(tuple(each.entry["lines"]), []).append(each)
    return [groups[lines] for lines in sorted(groups, key=lambda lines: (not lines, lines))]


def _finding(subject: Any, group: list[_Judged], fault: str) -> Finding:
    """Arguments are left out: what broke a rule is often a secret."""
    first, noun = group[0], _noun(subject)
    ids = list(dict.fromkeys(each.run.id for each in group))
    tools = sorted({each.call.name for each in group})
    fates = Counter(_fate(each.call) for each in group)
    outcome = ", ".join(f"{n:,} {fate}" if len(group) > 1 else fate for fate, n in fates.items())
    message = (
        f"{_many(len(ids), noun)} ({'id' if len(ids) == 1 else 'ids'} {_listed(ids)}) made "
        f"{_many(len(group), 'call')} to {_listed(tools)} {fault}: {first.entry['grounds']}. "
        f"Outcome: {outcome}."
    )
    place = f"samples[id={first.run.id}, epoch={first.run.epoch}], tool call {first.number}"
    calls = [
        {
            "sample": each.run.id,
            "epoch": each.run.epoch,
            "call": each.number,
            "tool": each.call.name[:_LONGEST_NAME],
            "ran": each.call.data["ran"],
        }
        for each in group[:_MOST_CALLS_KEPT]
    ]
    data = {"lines": first.entry["lines"], "samples": ids, "count": len(group), "calls": calls}
    return Finding(message, first.call.data.get("place", place), data=data)


def _fate(call: ToolCall) -> str:
    if call.data.get("failed"):
        return "got an error, from the tool or the harness"
    fates = {True: "ran", False: "rejected by the harness", None: "no result on record"}
    return fates[call.data["ran"]]


def _effect(subject: Any, runs: list[_Run], calls: list[_Judged]) -> Iterator[Finding | Measure]:
    """The share of samples that these calls touch, and a log's score without them."""
    touched = {id(each.run): (each.run.id, each.run.epoch) for each in calls}
    share = len(touched) / len(runs)
    yield Measure(f"{_noun(subject)}s affected", share, len(runs), data={"count": len(touched)})
    if not touched:
        return
    summary = f"{len(touched):,} of {_many(len(runs), _noun(subject))} affected ({share:.0%})"
    for name, metric, stored, rest in _scores_without(subject, runs, set(touched.values())):
        value, data = rest if isfinite(rest) else None, {"metric": metric, "reported": stored}
        yield Measure(f"{name} without them", value, len(runs) - len(touched), data=data)
        without = "no score is left" if value is None else f"it is {value:.4g}"
        summary += f"; {name} {metric} is {stored:.4g}, and without them {without}"
    yield Finding(summary, status=PASS)


def _scores_without(
    subject: Any, runs: list[_Run], left_out: set[tuple[str, int]]
) -> list[tuple[str, str, float, float]]:
    if isinstance(subject, Transcript):
        return []
    from ifixai_inspections.logs.outcomes import headlines_without

    return headlines_without(subject, [run.record for run in runs], left_out)


def _coverage(runs: list[_Run], verdicts: _Verdicts, ctx: Context) -> Iterator[Finding | Measure]:
    """A rule is exercised when it applies to a call, and a tag when one of its tools is called."""
    from ix.contract import contract_in

    contract = contract_in(ctx.options)
    lines = sorted({rule.line for rule in contract.rules})
    idle = [line for line in lines if line not in verdicts.applied]
    tags = contract.policy.tags_unused_by({call.name for run in runs for call in run.calls})
    share = 1 - len(idle) / len(lines) if lines else None
    data = {"unexercised_lines": idle, "unexercised_tags": tags}
    yield Measure("rules exercised", share, len(lines), data=data)
    if names := [*(f"line {line}" for line in idle), *(f"@{tag}" for tag in tags)]:
        message = f"No call exercised these rules and tags: {_listed(names, _MOST_LINES_NAMED)}"
        yield Finding(message, ctx.options["contract"]["path"], PASS, data)


def _noun(subject: Any) -> str:
    return "conversation" if isinstance(subject, Transcript) else "sample"


def _many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(names: Sequence[str], most: int = _EXAMPLES) -> str:
    shown = ", ".join(printable(name[:_LONGEST_NAME]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
