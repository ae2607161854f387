"""Comparing two runs against live endpoints, case by case."""

from collections.abc import Mapping, Sequence
from typing import Any

from ifixai import Inspected, Result, Run

from ._comparison import Report, Series

# They decide what is asked, how it is answered, or who judges the answer.
_MUST_MATCH = ("seed", "judge", "temperature", "max_tokens", "contract")
_RATES = (("probe", "violation", "violations"), ("control", "miss", "control misses"))


def compare_live(
    report: Report, a: Run, in_a: Sequence[Inspected], b: Run, in_b: Sequence[Inspected]
) -> None:
    for option in _MUST_MATCH:
        one, other = a.options.get(option), b.options.get(option)
        if one != other:
            values = "" if option == "contract" else f": {_shown(one)} in A, {_shown(other)} in B"
            report.reasons.append(f"--{option.replace('_', '-')} differs{values}")
    if a.options.get("seed") != b.options.get("seed"):
        return  # cases of one name are then different questions
    names_a, names_b = [each.name for each in in_a], [each.name for each in in_b]
    if len(names_a) == len(names_b) == 1:
        _compare(report, "", a, names_a[0], b, names_b[0])
        return
    for name in dict.fromkeys(names_a + names_b):
        if name in names_a and name in names_b:
            _compare(report, f"{name}/", a, name, b, name)
        else:
            report.reasons.append(f"Only {'A' if name in names_a else 'B'} audited {name}")


def _shown(value: Any) -> str:
    return "not set" if value is None else str(value)


def _compare(report: Report, prefix: str, a: Run, name_a: str, b: Run, name_b: str) -> None:
    results_a, results_b = _with_cases(a, name_a), _with_cases(b, name_b)
    for side, own, other in (("A", results_a, results_b), ("B", results_b, results_a)):
        if alone := sorted(own.keys() - other.keys()):
            report.notes.append(f"Only {side} has cases for {prefix}{', '.join(alone)}")
    for id in sorted(results_a.keys() & results_b.keys()):
        one, another = results_a[id], results_b[id]
        if one.entry.version != another.entry.version:
            versions = f"{one.entry.version} in A, {another.entry.version} in B"
            report.reasons.append(f"The version of {id} differs: {versions}")
            continue
        cases = a.attachment(one, "cases"), b.attachment(another, "cases")
        for role, event, rate in _RATES:
            first, second = (_series(side, role, event) for side in cases)
            if first.bounds or second.bounds:
                report.add(f"{prefix}{id} {rate}", first, second, higher_is_better=False)


def _with_cases(run: Run, subject: str) -> dict[str, Result]:
    return {
        result.inspection: result
        for result in run.results
        if result.subjects == (subject,) and "cases" in dict(result.attachments)
    }


def _series(cases: Sequence[Mapping[str, Any]], role: str, event: str) -> Series:
    """An unmeasured case has no value, and could have gone either way."""
    outcomes = {case["case"]: case["outcome"] for case in cases if case["role"] == role}
    values = {id: float(seen == event) for id, seen in outcomes.items() if seen != "unmeasured"}
    return Series(values, {id: (values.get(id, 0.0), values.get(id, 1.0)) for id in outcomes})
