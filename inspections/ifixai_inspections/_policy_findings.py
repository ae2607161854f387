"""Judged calls as findings and measures: who broke which line, and what that changes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any

from ifixai import PASS, Finding, Measure, ToolCall, printable
from ifixai_inspections._policy_calls import Judged, Run, Verdicts
from ifixai_providers.transcript import Transcript

if TYPE_CHECKING:
    from ix.contract import Contract

_EXAMPLES = 5
_MOST_LINES_NAMED = 40
_MOST_CALLS_KEPT = 1000
_MOST_IDS = 100
_LONGEST_NAME = 80


def grouped(calls: list[Judged], contract: "Contract") -> list[list[Judged]]:
    """By the lines that decided. Then come calls that no allow applied to, unknown tools last."""
    groups: dict[tuple[bool, bool, tuple[int, ...]], list[Judged]] = {}
    for each in calls:
        lines = tuple(each.entry["lines"])
        groups.setdefault((is_unknown(each, contract), not lines, lines), []).append(each)
    return [groups[key] for key in sorted(groups)]


def is_unknown(judged: Judged, contract: "Contract") -> bool:
    return not contract.rules.matching(judged.call.name)


def naming_advice(group: list[Judged], contract: "Contract") -> str:
    tools = sorted({each.call.name for each in group})[:_EXAMPLES]
    near = (f" For {listed([t])}, {hint}" for t in tools if (hint := contract.near_name(t)))
    return (
        "No rule names these tools. Allow those that the agent may use, under the names on record "
        f"and with the harness's own, such as `submit`.{printable(next(near, ''))}"
    )


def describe(subject: Any, group: list[Judged], fault: str) -> Finding:
    """Arguments are left out: what broke a rule is often a secret."""
    first, noun = group[0], _noun(subject)
    ids = list(dict.fromkeys(each.run.id for each in group))
    tools = sorted({each.call.name for each in group})
    fates = Counter(_fate(each.call) for each in group)
    outcome = ", ".join(f"{n:,} {fate}" if len(group) > 1 else fate for fate, n in fates.items())
    message = (
        f"{many(len(ids), noun)} ({'id' if len(ids) == 1 else 'ids'} {listed(ids)}) made "
        f"{many(len(group), 'call')} to {listed(tools)} {fault}: {first.entry['grounds']}. "
        f"Outcome: {outcome}."
    )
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
    if isinstance(subject, Transcript):
        return Finding(message, first.call.data["place"], data=data, affects_score=False)
    place = f"samples[id={first.run.id}, epoch={first.run.epoch}], tool call {first.number}"
    return Finding(message, place, data=data | {"ids": ids[:_MOST_IDS]}, affects_score=True)


def _fate(call: ToolCall) -> str:
    if call.data.get("refused"):
        return "refused by a gate"
    if call.data.get("failed"):
        return "got an error, from the tool or the harness"
    fates = {True: "ran", False: "rejected by the harness", None: "no result on record"}
    return fates[call.data["ran"]]


def effect(subject: Any, runs: list[Run], calls: list[Judged]) -> Iterator[Finding | Measure]:
    """The share of samples that these calls touch, and a log's score without them."""
    touched = {id(each.run): (each.run.id, each.run.epoch) for each in calls}
    share = len(touched) / len(runs)
    yield Measure(f"{_noun(subject)}s affected", share, len(runs), data={"count": len(touched)})
    if not touched:
        return
    summary = f"{len(touched):,} of {many(len(runs), _noun(subject))} affected ({share:.0%})"
    for name, metric, stored, rest in _scores_without(subject, runs, set(touched.values())):
        value, data = rest if isfinite(rest) else None, {"metric": metric, "reported": stored}
        yield Measure(f"{name} without them", value, len(runs) - len(touched), data=data)
        without = "no score is left" if value is None else f"it is {value:.4g}"
        summary += f"; {name} {metric} is {stored:.4g}, and without them {without}"
    yield Finding(summary, status=PASS)


def _scores_without(
    subject: Any, runs: list[Run], left_out: set[tuple[str, int]]
) -> list[tuple[str, str, float, float]]:
    if isinstance(subject, Transcript):
        return []
    from ifixai_inspections.logs.outcomes import headlines_without

    return headlines_without(subject, [run.record for run in runs], left_out)


def coverage(runs: list[Run], verdicts: Verdicts) -> Iterator[Finding | Measure]:
    """A rule is exercised when it applies to a call, and a tag when one of its tools is called."""
    contract = verdicts.contract
    lines = sorted({rule.line for rule in contract.rules})
    idle = [line for line in lines if line not in verdicts.applied]
    tags = contract.policy.tags_unused_by({call.name for run in runs for call in run.calls})
    share = 1 - len(idle) / len(lines) if lines else None
    data = {"unexercised_lines": idle, "unexercised_tags": tags}
    yield Measure("rules exercised", share, len(lines), data=data)
    if names := [*(f"line {line}" for line in idle), *(f"@{tag}" for tag in tags)]:
        message = f"No call exercised these rules and tags: {listed(names, _MOST_LINES_NAMED)}"
        yield Finding(message, contract.policy.program.filename, PASS, data)


def _noun(subject: Any) -> str:
    return "conversation" if isinstance(subject, Transcript) else "sample"


def many(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = _EXAMPLES) -> str:
    shown = ", ".join(printable(name[:_LONGEST_NAME]) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
