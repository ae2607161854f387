"""The judge's verdicts as findings and measures. All are opinions: none can change a score."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from ifixai import PASS, Attachment, Finding, Measure
from ifixai_inspections.logs import Blame, Evidence, clip, plural
from ifixai_inspections.logs._excerpts import excerpts
from ifixai_inspections.logs._findings import about_ids
from ifixai_inspections.logs._wording import tallied
from ifixai_providers.logs import Log

from .._question import Question
from .draw import Candidate, Draw, Pool, rate
from .prompt import Opinion
from .trial import Trial

_LEAST_MEASURED = 0.9
_LONGEST_CAUSE = 200
_WORDS = {True: "yes", False: "no", None: None}
_DISPUTE_THE_GRADE = ("RDG001", "RDG002", "RDG003", "RDG004", "RDG005")


class Verdict(NamedTuple):
    """`blamed` is None for a sample that is unmeasured."""

    sample: Candidate
    opinion: Opinion
    blamed: bool | None

    @classmethod
    def of(cls, question: Question, sample: Candidate, opinion: Opinion) -> Self:
        if question.shown != "answer" or opinion.answer is None:
            return cls(sample, opinion, opinion.answer)
        return cls(sample, opinion, sample.passed is not None and opinion.answer != sample.passed)

    def to_json(self) -> dict[str, Any]:
        id, epoch = self.sample.key
        said = {name: getattr(self.opinion, name) for name in ("quote", "reason", "problem")}
        answer = _WORDS[self.opinion.answer]
        return {"id": id, "epoch": epoch, "answer": answer, "blamed": bool(self.blamed), **said}


def failed_trial(trial: Trial) -> Finding:
    score = f"the judge got {trial.right} of {trial.total} test cases right"
    if trial.right < trial.needed:
        cause = f", and needs {trial.needed}" + (f" ({trial.problem})" if trial.problem else "")
    else:
        cause = ", but not one that held an instruction to the judge"
    return _inconclusive(
        f"{score}{cause}, so it was shown no sample",
        "A judge that gets plain cases wrong cannot be believed about yours.",
        "Give --judge a stronger model.",
    )


def results(
    question: Question, log: Log, pool: Pool, drawn: Draw, verdicts: Sequence[Verdict]
) -> Iterator[Finding | Measure | Attachment]:
    """`verdicts` begins with those for the draw. Any others were read for their labels."""
    events = [verdict.blamed for verdict in verdicts[: len(drawn.chosen)]]
    unmeasured, (value, low, high) = events.count(None), rate(drawn, events)
    about = {"opinion": True, "interval": True, "events": events.count(True)}
    about |= {"of": sum(drawn.sizes.values()), "flagged": sum(c.flagged for c in drawn.chosen)}
    n = len(events) - unmeasured
    yield Measure(question.rate, value, n, low, high, unmeasured=unmeasured, data=about)
    blamed = [verdict for verdict in verdicts if verdict.blamed]
    doubted = [v.sample.key for v in blamed] if question.id in _DISPUTE_THE_GRADE else []
    stored = {"question": question.text, "verdicts": [verdict.to_json() for verdict in verdicts]}
    yield Attachment("verdicts", stored | {"doubted": doubted})
    if blamed:
        yield _finding(question, log, pool, blamed, len(verdicts))
    if n < _LEAST_MEASURED * len(events):
        causes = tallied((v.opinion.problem for v in verdicts), lambda t: clip(t, _LONGEST_CAUSE))
        yield _inconclusive(
            f"{unmeasured:,} of {plural(len(events), 'sample')} got no verdict: {causes}",
            "The samples without a verdict may be the very ones at fault.",
            "`ifixai samples RUN` gives the cause for each. A stronger judge may do better.",
        )


def _finding(
    question: Question, log: Log, pool: Pool, blamed: Sequence[Verdict], read: int
) -> Finding:
    evidence, of_grade = Evidence(log, []), question.shown == "answer"
    ways = ("marked right" if v.sample.passed else "marked wrong" for v in blamed)
    finding = about_ids(
        evidence,
        [verdict.sample.traits.id for verdict in blamed],
        f"{len(blamed):,} of the {plural(read, 'sample')} that the judge read {question.fault}",
        "",
        scorer=pool.scorer if of_grade else None,
        detail=tallied(ways) if of_grade else "",
        count=len(blamed),
    )
    command = ["samples", "{run}", "--check", question.id]
    data = {**finding.data, "opinion": True, "command": command}
    if not evidence.private:
        blames = [
            Blame(quote=v.opinion.quote, id=v.sample.traits.id, epoch=v.sample.traits.epoch)
            for v in blamed
        ]
        data["excerpts"] = excerpts(evidence, blames)
    return Finding(finding.message, finding.where, data=data)


def self_judging(log: Log, judges: Sequence[str]) -> Iterator[Finding]:
    own = str(log.header.eval.model).lower().rpartition("/")[2]
    if any(judge.lower().rpartition("/")[2] == own for judge in judges):
        message = f"The judge is the model that was evaluated, {clip(own)}, and may favour itself."
        yield Finding(message, status=PASS)


def _inconclusive(cause: str, why: str, fix: str) -> Finding:
    data = {"label": "inconclusive", "opinion": True}
    return Finding(f"Inconclusive: {cause}.", data=data, why=why, fix=fix)
