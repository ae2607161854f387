"""Whether running some samples again was fair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ifixai import WARN, Finding, UsageError, inspection
from ifixai_inspections.logs import number, plural
from ifixai_providers.logs import Log
from ifixai_statistics import binomial_tail, mean

FAMILY = "Review"

_BY_CHANCE = 0.025


def _summary(log: Log) -> dict[str, Any]:
    found: dict[str, Any] = {"given": log.options["rerun"], "used": []}
    if rerun := log.rerun:
        chosen, others = _grades(rerun.chosen), _grades(rerun.others)
        skews = (_skew(name, chosen[name], others.get(name, [])) for name in chosen)
        found |= {"used": rerun.names, "skews": list(filter(None, skews)), "dropped": rerun.dropped}
    return found


def _grades(samples: Sequence[Mapping[str, Any]]) -> dict[str, list[float]]:
    grades: dict[str, list[float]] = {}
    for values in samples:
        for scorer, value in values.items():
            members = value.items() if isinstance(value, dict) else [(None, value)]
            for key, member in members:
                if (grade := number(member)) is not None:
                    grades.setdefault(f"{scorer}.{key}" if key else scorer, []).append(grade)
    return grades


def _skew(name: str, chosen: list[float], others: list[float]) -> str | None:
    """To retry only failures is a warning however few they are, since it cannot lose."""
    everything = chosen + others
    if not others or min(everything) == max(everything):
        return None
    centre = mean(everything)
    share = mean([grade < centre for grade in everything])
    below = sum(grade < centre for grade in chosen)
    luck = min(
        binomial_tail(below, len(chosen), share),
        binomial_tail(len(chosen) - below, len(chosen), 1 - share),
    )
    again = f"{name}: {plural(len(chosen), 'sample')} with no error, limit or cut-off ran again"
    if max(chosen) == min(everything):
        return f"{again}, and each had the lowest grade, so the score could only rise"
    if luck < _BY_CHANCE:
        return f"{again}; they had scored {mean(chosen):.2f}, and the others {mean(others):.2f}"
    return None


def _rerun_is_fair(logs: Mapping[str, Mapping[str, Any]]) -> Iterator[Finding]:
    """The samples that were run again were not chosen by their grade.

    It runs with `--rerun`. A sample that had an error, a limit, a cut-off or empty reply, or no
    score has a reason to run again. The grades of the other replaced samples are compared with
    those of the rest. It cannot see a rerun that was itself repeated until it went well.

    Why: a second try for the failures alone turns the score into a best of two.
    Fix: run again only the samples that met a mishap, whatever their grade, or run them all.
    """
    used = {name for log in logs.values() for name in log["used"]}
    for given in next(iter(logs.values()))["given"]:
        if not any(name.startswith(given.rstrip("/")) for name in used):
            raise UsageError(
                f"--rerun: {given} is no second run of these results. It must be another file "
                "from the same harness, with the same task and model."
            )
    for name, log in logs.items():
        yield from (Finding(skew, subjects=(name,)) for skew in log.get("skews", ()))
        if dropped := log.get("dropped"):
            message = f"{', '.join(dropped[:5])} could not be worked out for the joined samples"
            why = "Its formula is not known, or does not give the first run's stored value."
            fix = "Work it out from `ifixai samples --json`, with the same --rerun."
            yield Finding(message, subjects=(name,), why=why, fix=fix)


_described = inspection("REV004", worst=WARN, requires="rerun", across=_summary, affects_score=True)
rerun_is_fair = replace(_described(_rerun_is_fair), needs_peers=False)
