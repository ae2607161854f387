"""A log without its text: each sample's numbers, and what the checks hold against it."""

from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from sys import intern
from typing import Any, NamedTuple

from msgspec import Struct

from ifixai import Finding, Inspection, NotChecked, UsageError, catalogue, suggest
from ifixai_providers.logs import Log, Sample

from ._doubt import Cause, gaps
from ._evidence import Evidence
from ._gather import gather
from ._given import Given, read_given
from ._questions import QUESTIONS
from ._score_columns import Measured, Scores, measure_columns
from ._spec import Spec, judgement, specs_of

_FAULTS = ("RUN001", "RUN004", "MET001")


class Objection(NamedTuple):
    """What one check holds against a sample, or against its score from `scorer`.

    `direction` is the way in which the true score may differ, or None if the range is not widened.
    """

    check: str
    scorer: str | None = None
    detail: str = ""
    quote: str = ""
    direction: str | None = None


class Row(Struct, gc=False, frozen=True):
    """One sample of one epoch.

    Attributes:
        question: A 64-bit digest of the question and its options, in any order, without the
            target. It is equal in every log and process, and None where it is not recorded.
        values: Each of `ScoreTable.scores` that this epoch has as a number.
        group: The sample's topic, from a table's `group` or the key of a `grouped` metric.
        cluster: Its cluster, when an error bar declares them.
        doubtful: Whether it widens the range of some score.
        given: With `answers=True`, the answer and the key.
    """

    id: str
    epoch: int
    question: int | None
    values: Mapping[str, float]
    group: str | None
    cluster: Hashable
    blames: tuple[Objection, ...]
    doubtful: bool
    given: Given | None


class ScoreTable:
    """What one pass over a log tells. It keeps no file open and no text; `Log.sample` has that.

    The checks that cast doubt always run. `checks` adds others by id or prefix, and `[""]` adds
    all. With `answers`, each row also has the answer that was given, and the key.

    Attributes:
        rows: One for each record, in the log's order.
        scores: Each score that is a number, by name, with the main one first.
        absent: Each id that lacks a record for some epoch, with the check that says so.
        incomplete: Why the bounds may leave out a doubt, such as a check that failed.
        checks: The ids of the checks that were run.
        unchecked: The reason of each that was NOT_CHECKED.
        failed: The error of each that raised one.
        faults: Findings, as `ID message`, that say the log is unfinished or was altered.
    """

    def __init__(self, log: Log, *, checks: Iterable[str] = (), answers: bool = False) -> None:
        installed = catalogue("log")
        wanted = tuple(checks)
        require_known(wanted, installed)
        specs = [s for s in specs_of(installed) if s.doubt or s.id.startswith(wanted)]
        doubts = [spec for spec in specs if spec.doubt]
        across = [each for each in installed if each.across and each.id.startswith("XRN")]
        own = _group_and_answer if answers else _group
        scans = [scan for spec in specs for scan in spec.scans.values()]
        evidence = gather(
            log, [own, QUESTIONS, *scans, *(each.scan for each in across if each.scan)]
        )
        measured = measure_columns(evidence, doubts)

        self.name, self.harness = log.name, log.harness.name
        self.task, self.model = log.header.eval.task, log.header.eval.model
        self.epochs = log.header.epochs
        self.scores: dict[str, Scores] = {each.name: each.scores for each in measured}
        self.rows = _rows(evidence, evidence.facts_of(own), measured, specs)
        self.absent = {id: why for each in measured for id, why in each.absent.items()}
        self.incomplete = gaps(evidence, doubts)
        self.checks = [spec.id for spec in specs]
        ended = {spec.id: e for spec in specs if (e := judgement(evidence, spec).ending)}
        self.unchecked = {id: str(e) for id, e in ended.items() if isinstance(e, NotChecked)}
        self.failed = {id: repr(e) for id, e in ended.items() if id not in self.unchecked}
        self.faults = [
            f"{each.id} {message}"
            for each in installed
            if each.id in _FAULTS
            for message in _messages(_said_of(evidence, each))
        ]
        self._summaries = {each.id: _summary(evidence, each) for each in across}

    def __repr__(self) -> str:
        return f"<ScoreTable {self.name}: {len(self.rows):,} rows, scores {list(self.scores)}>"

    def differences(self, other: "ScoreTable") -> list[str]:
        """What the XRN checks find between this log, called A, and `other`, called B."""
        found = []
        for check in catalogue("log"):
            a, b = self._summaries.get(check.id), other._summaries.get(check.id)
            if a and b:
                pair = {"A": a, "B": b | {key: a[key] for key in ("task", "kin")}}
                found += [f"{check.id} {message}" for message in _messages(check.body(pair))]
        return found


def require_known(checks: Iterable[str], installed: list[Inspection]) -> None:
    """A misspelt id would blame nothing, and so look like good news."""
    ids = [each.id for each in installed]
    for check in checks:
        if not any(id.startswith(check) for id in ids):
            raise UsageError(f"No check of eval results has the id {check}.{suggest(check, ids)}")


Extra = tuple[str | None, Given | None]


def _group(sample: Sample) -> Extra:
    return sample.group and intern(sample.group), None


def _group_and_answer(sample: Sample) -> Extra:
    return sample.group and intern(sample.group), read_given(sample)


def _rows(
    evidence: Evidence, extras: list[Extra], measured: list[Measured], specs: list[Spec]
) -> list[Row]:
    objections = _objections(evidence, specs)
    group_at, cluster_at = (
        None if key is None else evidence.layout.labels.index(key)
        for key in (evidence.layout.group_key, evidence.layout.cluster_key)
    )
    shared: dict[tuple[float | None, ...], Mapping[str, float]] = {}  # most rows are 0 or 1
    rows = []
    questions = (f.value.asked if f.value.is_known else None for f in evidence.facts_of(QUESTIONS))
    for record, (group, given) in zip(evidence.records, extras, strict=True):
        numbers = tuple([each.numbers.get(record) for each in measured])
        if numbers not in shared:
            pairs = zip(measured, numbers, strict=True)
            shared[numbers] = {each.name: n for each, n in pairs if n is not None}
        if group is None and group_at is not None and record.labels[group_at] is not None:
            group = intern(str(record.labels[group_at]))
        causes = [(each, each.doubtful[record]) for each in measured if record in each.doubtful]
        blames = objections.get((record.id, record.epoch), ()) if objections else ()
        rows.append(
            Row(
                intern(record.id),
                record.epoch,
                next(questions, None),
                shared[numbers],
                group,
                None if cluster_at is None else record.labels[cluster_at],
                _with_causes(blames, causes) if causes else blames,
                bool(causes),
                given,
            )
        )
    return rows


def _objections(
    evidence: Evidence, specs: list[Spec]
) -> dict[tuple[str, int | None], tuple[Objection, ...]]:
    found: dict[tuple[str, int | None], tuple[Objection, ...]] = {}
    for spec in specs:
        direction = spec.direction if spec.doubt else None
        for blame in judgement(evidence, spec).blames:
            detail = blame.detail or blame.fault or spec.fault
            quote = blame.quote or (blame.call.raw if blame.call else "")
            objection = Objection(spec.id, blame.scorer, detail, quote, direction)
            if objection not in (earlier := found.get((blame.id, blame.epoch), ())):
                found[blame.id, blame.epoch] = (*earlier, objection)
    return found


def _with_causes(
    blames: tuple[Objection, ...], causes: list[tuple[Measured, Cause]]
) -> tuple[Objection, ...]:
    """A sample with no number is doubtful whether or not the check that says so was asked for."""
    for column, cause in causes:
        if all(blame.check != cause.inspection for blame in blames):
            blames += (Objection(cause.inspection, column.scorer, cause.cause, "", "either"),)
    return blames


def _said_of(evidence: Evidence, check: Inspection) -> Iterable[object]:
    specs = specs_of([check])
    said: Iterable[object] = (
        judgement(evidence, specs[0]).others if specs else check.body(evidence.log)
    )
    return said


def _messages(said: Iterable[object]) -> list[str]:
    messages: list[str] = []
    with suppress(NotChecked):
        messages.extend(item.message for item in said if isinstance(item, Finding))
    return messages


def _summary(evidence: Evidence, check: Inspection) -> Any:
    facts = [evidence.facts_of(check.scan)] if check.scan else []
    return check.across and check.across(evidence.log, *facts)
