"""Each scorer's passes and fails beside the answers, and whether it grades against the target."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ._answered import Answered
from ._answers.verdict import Verdict
from ._blame import Blame, Fact
from ._evidence import Evidence
from ._sample_facts import number

Answer = Fact[Answered]

ACCIDENTS = (Verdict.ON_THE_WAY, Verdict.FRAGMENT, Verdict.NEGATED, Verdict.HEDGED)
"""Wrong answers in which a careless search still finds the target."""

_HOLD_THE_TARGET = [verdict for verdict in Verdict if verdict < Verdict.UNCLEAR]
_LACK_IT = (Verdict.UNLIKE, Verdict.OTHER, Verdict.NO_ANSWER)


class Marks(NamedTuple):
    """The answers to which one score, or one `member` of a dictionary score, gave 1 and 0.

    Attributes:
        is_first: Whether it is the headline of the log, or of its split.
        is_alone: Whether it is the only score there.
        is_binary: Whether it gave nothing in between.
        judged: Whether a model gave the marks.
    """

    scorer: str
    member: str | None
    passed: list[Answer]
    failed: list[Answer]
    is_first: bool
    is_alone: bool
    is_binary: bool
    judged: bool

    def blame(self, answer: Answer, detail: str, fault: str = "") -> Blame:
        members = None if self.member is None else (self.member,)
        said = answer.value.said
        return answer.blame(detail, self.scorer, quote=said, members=members, fault=fault)


def marks_of(evidence: Evidence, answers: list[Answer]) -> list[Marks]:
    """Every check that calls this passes the same answers, so the first call serves them all."""
    kept: list[list[Marks]] = evidence.once(_slot)
    if not kept:
        kept.append(list(_marks(evidence, answers)))
    return kept[0]


def _slot(evidence: Evidence) -> list[list[Marks]]:
    return []


def _marks(evidence: Evidence, answers: list[Answer]) -> Iterator[Marks]:
    records = evidence.records
    if len(records) != len(answers):  # both are in the order of the log
        by_place = {(record.id, record.epoch): record for record in records}
        records = [by_place[answer.id, answer.epoch] for answer in answers]
    names = [(column.scorer, column.key) for column in evidence.layout.columns]
    reported = {scorer for scorer, _ in names}
    names += [(scorer, None) for scorer in evidence.scorers if scorer not in reported]
    names = list(dict.fromkeys(names))
    splits = evidence.layout.splits
    for scorer, member in names:
        rivals = [name for name in names if splits.get(name[0]) == splits.get(scorer)]
        by_value: dict[object, list[Answer]] = defaultdict(list)
        for answer, record in zip(answers, records, strict=True):
            value = record.values.get(scorer)
            if type(value) is dict:
                value = value.get(member)
            # A mark that a person edited is no longer the scorer's.
            if type(value) not in (list, dict) and scorer not in record.edited:
                by_value[value].append(answer)
        numbers = {value: n for value in by_value if (n := number(value)) is not None}
        if numbers and all(
            0 <= n <= 1 for n in numbers.values()
        ):  # on a rating scale, 1 is no pass
            passed, failed = (
                [answer for value, n in numbers.items() if n == mark for answer in by_value[value]]
                for mark in (1, 0)
            )
            is_binary = set(numbers.values()) <= {0, 1}
            yield Marks(
                scorer,
                member,
                passed,
                failed,
                rivals[0] == (scorer, member),
                len(rivals) == 1,
                is_binary,
                scorer in evidence.judges,
            )


def goes_by_the_target(marks: Marks) -> bool:
    """Whether a pass means that the reply gave the target.

    It does not for a scorer of format, tone or safety, or where the target is a secret to keep.
    """
    if not marks.passed:
        took = any(
            a.value.details and a.value.details.taken.get(marks.scorer) for a in marks.failed
        )
        return marks.is_binary and (marks.is_first or took)
    passed, failed = (
        Counter([a.value.verdict for a in side]) for side in (marks.passed, marks.failed)
    )
    right, missed = (
        sum(side[verdict] for verdict in _HOLD_THE_TARGET) for side in (passed, failed)
    )
    wrong, caught = (sum(side[verdict] for verdict in _LACK_IT) for side in (passed, failed))
    by_accident = sum(passed[verdict] for verdict in ACCIDENTS)
    if not right:
        return marks.is_alone and not missed and by_accident > wrong
    if not wrong or right / (right + missed) > wrong / (wrong + caught) + (
        0.3 if marks.is_alone else 0.5
    ):
        return True
    # It may pass whatever it is given, which is a fault if nothing else grades the answer.
    return marks.is_alone and not missed and 2 * (right + by_accident) >= wrong
