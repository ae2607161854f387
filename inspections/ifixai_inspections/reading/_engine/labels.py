"""The judge beside a person who labelled the same replies."""

from collections.abc import Iterator, Mapping

from ifixai import Measure, Options
from ifixai_inspections.review import Answer, Review, review_of
from ifixai_providers.logs import Log

from .._question import Question
from .draw import Candidate, Draw, Pool
from .prompt import Opinion


def _review(question: Question, log: Log) -> Review | None:
    return review_of(log) if question.shown == "answer" else None


def labelled(
    question: Question, log: Log, pool: Pool, drawn: Draw, options: Options
) -> list[Candidate]:
    """The labelled samples to read besides those drawn: all, or as many as --read allows."""
    if not (review := _review(question, log)):
        return []
    readable = {c.key: c for c in pool.candidates if c.traits.has_reply and c.traits.has_key}
    keys = [(a.id, a.epoch) for a in review.answers if a.truth in (0, 1)]
    size = options.get("read")
    keys = [key for key in keys if key in readable][: size if isinstance(size, int) else None]
    taken = {each.key for each in drawn.chosen}
    return [readable[key] for key in keys if key not in taken]


def agreement(
    question: Question, log: Log, opinions: Mapping[tuple[str, int], Opinion]
) -> Iterator[Measure]:
    if not (review := _review(question, log)):
        return
    marks = {
        key: opinions[key].answer
        for a in review.answers
        if a.truth in (0, 1) and (key := (a.id, a.epoch)) in opinions
    }

    def agrees(answer: Answer) -> float | None:
        said = marks.get((answer.id, answer.epoch))
        return None if said is None else float(said == (answer.truth == 1))

    if rate := review.rate(agrees):
        yield Measure(
            "agrees with your labels",
            *(rate.value, rate.n, rate.low, rate.high),
            unmeasured=list(marks.values()).count(None),
            data={"opinion": True, "interval": True},
        )
