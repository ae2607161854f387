"""The commands that a reader would type next, quoted for a shell."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ifixai import Run
from ifixai_reporters._faults import Fault
from ifixai_reporters._scores import Standing

_WIDE_RANGE = 0.05
_MODELS_TO_RANK = 3
_MOST_TARGETS = 8


class Step(NamedTuple):
    name: str
    purpose: str
    command: str


def on_run(run: Run, verb: str) -> str:
    return shlex.join(["ifixai", verb, _operand(str(run.folder))])


def samples(run: Run, fault: Fault) -> str:
    """The command that shows a finding's samples; nothing if it names none."""
    if not (fault.of_logs and fault.names_samples and len(fault.subjects) == 1):
        return ""
    if isinstance(words := fault.finding.data.get("command"), list):
        filled = {"{run}": _operand(str(run.folder)), "{subject}": _operand(fault.subjects[0])}
        return shlex.join(["ifixai", *(filled.get(word, word) for word in map(str, words))])
    return _on_logs(run, "samples", fault.subjects, "--check", fault.entry.id)


def next_steps(run: Run, standings: Sequence[Standing]) -> Iterator[Step]:
    logs = [standing for standing in standings if standing.subject.kind == "log"]
    yield from _review(run, logs)
    models: dict[str, set[str]] = {}
    for log in logs:
        details = log.subject.details
        if log.headlines and not log.unverified and details.get("task") and details.get("model"):
            models.setdefault(str(details["task"]), set()).add(str(details["model"]))
    if any(len(names) >= _MODELS_TO_RANK for names in models.values()):
        targets = _targets(run, standings)
        yield Step("Rank", "See which model really leads", _on_logs(run, "rank", targets))
        yield Step("Questions", "Find the broken questions", _on_logs(run, "questions", targets))


def _review(run: Run, logs: list[Standing]) -> Iterator[Step]:
    """Labels are worth most where many samples hold a range open, and least where all do."""
    open_ranges = {
        log.subject.name: (
            headline.doubtful != log.subject.details.get("samples"),
            headline.doubtful or 0,
        )
        for log in logs
        if (headline := log.headline) and not log.unverified
        if headline.spread >= _WIDE_RANGE and not any(each.corrected for each in log.headlines)
    }
    if open_ranges:
        name = max(open_ranges, key=open_ranges.__getitem__)
        purpose = "Label some samples, and get a corrected score"
        yield Step("Review", purpose, _on_logs(run, "review", [name]))


def _targets(run: Run, standings: Sequence[Standing]) -> Sequence[str]:
    """What the user typed, less what is no log. A shell may have made it a very long list."""
    others = {each.subject.name for each in standings if each.subject.kind != "log"}
    typed = [target for target in run.targets if target not in others]
    targets = typed or sorted({each.subject.name for each in standings} - others)
    return targets if len(targets) <= _MOST_TARGETS else ["LOGS"]


def _on_logs(run: Run, verb: str, targets: Sequence[str], *flags: str) -> str:
    columns = run.options.get("columns")
    pairs = columns.items() if isinstance(columns, Mapping) else ()
    reading = ["--columns", ",".join(f"{role}={name}" for role, name in pairs)] if pairs else []
    reading += [word for name in run.options.get("rerun") or () for word in ("--rerun", name)]
    labels = run.options.get("labels")
    if isinstance(labels, Mapping) and (verb != "samples" or flags[-1].startswith("REV")):
        reading += ["--labels", _operand(str(labels.get("path")))]
    return shlex.join(["ifixai", verb, *map(_operand, targets), *flags, *reading])


def _operand(name: str) -> str:
    return f"./{name}" if name.startswith("-") else name
