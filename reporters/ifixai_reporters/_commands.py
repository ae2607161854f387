"""The commands that a reader would type next, quoted for a shell."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from sys import intern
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
    """One pass, which keeps little: a large run's standings are read from disk."""
    to_review: tuple[tuple[bool, int], str] | None = None
    models: dict[str, tuple[str, ...]] = {}
    can_rank = False
    for log in standings:
        if log.subject.kind != "log" or log.unverified or not log.headlines:
            continue
        if (worth := _worth_of_labels(log)) and (not to_review or worth > to_review[0]):
            to_review = worth, log.subject.name
        details = log.subject.details
        if not can_rank and details.get("task") and details.get("model"):
            named = models.get(task := str(details["task"]), ())
            models[task] = named = tuple({*named, intern(str(details["model"]))})
            can_rank = len(named) >= _MODELS_TO_RANK
    if to_review:
        purpose = "Label some samples, and get a corrected score"
        yield Step("Review", purpose, _on_logs(run, "review", [to_review[1]]))
    if can_rank:
        targets = _targets(run, standings)
        yield Step("Rank", "See which model really leads", _on_logs(run, "rank", targets))
        yield Step("Questions", "Find the broken questions", _on_logs(run, "questions", targets))


def _worth_of_labels(log: Standing) -> tuple[bool, int] | None:
    """Labels are worth most where many samples hold a range open, and least where all do."""
    headline = log.headline
    if not headline or headline.spread < _WIDE_RANGE or any(h.corrected for h in log.headlines):
        return None
    return headline.doubtful != log.subject.details.get("samples"), headline.doubtful or 0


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
