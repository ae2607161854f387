"""Did the scorer mark the answers as a person would?"""

from collections import Counter
from collections.abc import Iterator

from ifixai import WARN
from ifixai_providers.logs import Has

from ._answered import NEEDS, Details, answered
from ._answers.verdict import Verdict
from ._blame import Blame
from ._evidence import Evidence, require
from ._marks import Answer, Marks, goes_by_the_target, marks_of
from ._rules import log_rule
from ._wording import clip

FAMILY = "Grading"

_NO_DETAILS = Details()
_SHORTENED, _UNCLEAR = Verdict.SHORTENED, Verdict.UNCLEAR
_SURE = (Verdict.SAME, Verdict.RESPELLED)
_PLAINLY_OTHER = (Verdict.UNLIKE, Verdict.OTHER)
_OPEN_TO_DOUBT = (Verdict.MENTIONED, Verdict.UNLIKE, Verdict.OTHER)
_WHY_WRONG = {
    Verdict.OTHER: "",
    Verdict.ON_THE_WAY: " (which only comes up on the way)",
    Verdict.FRAGMENT: " (only a part matches)",
    Verdict.NEGATED: " (which it denies)",
    Verdict.HEDGED: " (one of several)",
    Verdict.NO_ANSWER: " (no answer)",
}


def _graders(evidence: Evidence, answers: list[Answer]) -> list[Marks]:
    comparable = any(answer.value.verdict is not _UNCLEAR for answer in answers)
    require(comparable, "no scored sample has a reply and a short target to compare")
    graders = list(filter(goes_by_the_target, marks_of(evidence, answers)))
    require(graders, "no scorer passes or fails replies by whether they give the target")
    return graders


def _quote(text: str) -> str:
    return f'"{clip(" ".join(text.split()), 60)}"'


@log_rule(
    "GRD001",
    WARN,
    scan=answered,
    needs=NEEDS,
    fault="were marked wrong for an answer that looks right",
    field="{score}",
    doubt="answers that look right",
    direction="up",
    explains=("SCO007",),
    effect=lambda evidence, blames: (new := evidence.what_if(blames, 1)) and f"{new} if they count",
)
def right_is_marked_right(evidence: Evidence, answers: list[Answer]) -> Iterator[Blame]:
    """Right answers are marked right.

    It finds each reply's final answer and compares it with the target. It allows for markup, case
    and accents, for numbers, units, dates and formulas that are written another way, for a
    sentence around the answer, and for a shorter form of a name. Once a scorer has failed ten such
    answers, those that share their main words with the target count too. It leaves alone a scorer
    whose passes do not follow the target, and a judge whose reasons speak of more than the answer.

    It cannot see synonyms or paraphrases, or compare a reply with a rubric, an essay or a program.
    It reads the last 1,500 characters of a reply, and knows number words and negations in English
    only. On public answers that people graded, it finds half or a little more of those that
    exact match gets wrong.

    Why: the score then measures how the model writes an answer, and not whether it knows it.
    Models differ in that, so it can change a ranking.
    Fix: read these samples. Make the scorer accept the form, or ask for one form in the prompt,
    and score the log again.
    """
    credited: set[Answer] = set()
    for marks in _graders(evidence, answers):
        # A stricter score beside a headline that takes the answer is there on purpose.
        found = looking_right(marks)
        for answer in found:
            if answer not in credited:
                yield marks.blame(answer, _why_right(answer, marks.scorer))
        for answer, target in _close_to_right(marks, found):
            if answer not in credited:
                yield marks.blame(answer, f"{_quote(answer.value.said)}, close to {_quote(target)}")
        if marks.is_first:
            credited.update(marks.passed)


def looking_right(marks: Marks) -> list[Answer]:
    """The failed answers that look right."""
    found = [
        answer
        for answer in marks.failed
        if answer.value.verdict <= _SHORTENED and _only_the_answer_counts(answer, marks)
    ]
    if not found:
        return []
    refused = Counter(answer.value.verdict for answer in found)
    accepted = Counter(answer.value.verdict for answer in marks.passed)
    kinds = set(_SURE)
    # A scorer that nearly always takes a sentence or a short form had its reasons for the rest.
    all_or_nothing = marks.is_binary and not marks.judged
    if all_or_nothing and 9 * refused[Verdict.IN_SENTENCE] >= accepted[Verdict.IN_SENTENCE]:
        kinds.add(Verdict.IN_SENTENCE)
    is_literal = any(refused[kind] for kind in kinds) or refused[Verdict.SHORTENED] >= 5
    if is_literal and all_or_nothing and refused[Verdict.SHORTENED] > accepted[Verdict.SHORTENED]:
        kinds.add(Verdict.SHORTENED)
    if marks.judged:  # a sentence can change what a name means, but hardly a number or an option
        return [a for a in found if a.value.verdict in kinds or _is_value_in_a_sentence(a)]
    # If "It is 40" passes and "It is 60" does not, the scorer looks at more than the reply.
    taken = set(map(_shape, marks.passed)) - {""}
    return [a for a in found if a.value.verdict in kinds and _shape(a) not in taken]


def _close_to_right(marks: Marks, found: list[Answer]) -> Iterator[tuple[Answer, str]]:
    """A scorer that fails many right answers for their wording is in doubt over close ones too."""
    reworded = {answer.id for answer in found if not answer.value.options}
    if marks.judged or not marks.is_binary or len(reworded) < max(10, len(marks.failed) / 20):
        return
    from ._answers.akin import is_akin

    for answer in marks.failed:
        value, details = answer.value, answer.value.details
        if not details or value.options or value.verdict not in _OPEN_TO_DOUBT:
            continue
        if value.brief and _only_the_answer_counts(answer, marks):
            targets = details.targets or (value.target,)
            close = (each for each in targets if is_akin(value.said, each, details.question))
            if target := next(close, ""):
                yield answer, target


def _is_value_in_a_sentence(answer: Answer) -> bool:
    value = answer.value
    return value.verdict is Verdict.IN_SENTENCE and bool(value.options or value.key.isdigit())


def _shape(answer: Answer) -> str:
    """A reply that is one sentence around a whole number, without that number."""
    value = answer.value
    if value.verdict is not Verdict.IN_SENTENCE or not value.alone or not value.target.isdigit():
        return ""
    return value.said.rstrip(".").replace(value.target, "0")


def _only_the_answer_counts(answer: Answer, marks: Marks) -> bool:
    value = answer.value
    details = value.details or _NO_DETAILS
    if marks.scorer in details.picky:
        return False
    if marks.judged:  # a judge may fault anything else that the reply says
        return bool(value.reply) and len(details.reply) < len(value.said) + 60
    return value.verdict in _SURE or bool(value.whole and value.reply)


def _why_right(answer: Answer, scorer: str) -> str:
    value = answer.value
    details = value.details or _NO_DETAILS
    said, taken = _quote(value.said), details.taken.get(scorer)
    if details.reordered:
        return "the prompt lists the options in another order than the key's"
    if taken is not None and taken.strip() in ("", "[invalid]", "None"):
        return f"the scorer found no answer in {said}"
    if taken and len(taken) < 20 and taken.lower() not in value.said.lower():
        return f"the scorer took {_quote(taken)} and not {said}"
    return f"{said} for {_quote(value.target)}"


@log_rule(
    "GRD002",
    WARN,
    scan=answered,
    needs=NEEDS,
    fault="were marked right for an answer that looks wrong",
    field="{score}",
    doubt="passes that look wrong",
    direction="down",
    effect=lambda evidence, blames: (new := evidence.what_if(blames, 0)) and f"{new} if they fail",
)
def wrong_is_marked_wrong(evidence: Evidence, answers: list[Answer]) -> Iterator[Blame]:
    """Wrong answers are marked wrong.

    It looks for a pass where the target is only part of a longer number or word, is denied, is one
    of several answers offered, or comes up on the way to another final answer. It also looks for
    a pass with another number, date, option or label, or with no answer at all. It leaves alone a
    scorer whose passes do not follow the target, such as one that passes a refusal.

    It cannot see a wrong answer in other words, which may be a synonym. It lets a number within 5%
    of the target pass, unless the scorer fails nearer ones.

    Why: a scorer that only looks for the target somewhere in the reply rewards long and hedged
    replies, and the score is too high.
    Fix: extract one final answer and compare all of it with the target, then score the log again.
    """
    sees_judges = Has.MODEL_CALLS in evidence.header.has
    for marks in _graders(evidence, answers):
        for answer in marks.passed:
            value = answer.value
            if value.verdict >= _UNCLEAR and (why := _why_wrong(answer, marks, sees_judges)):
                yield marks.blame(answer, why)
        yield from _unevenly_tolerated(marks)


def _unevenly_tolerated(marks: Marks) -> Iterator[Blame]:
    """Passes for a near miss, from a scorer that fails nearer ones and so has no tolerance."""
    near = [a for a in marks.passed if a.value.verdict is _UNCLEAR and 0 < _gap(a) <= 0.05]
    nearest = min(filter(None, map(_gap, marks.failed)), default=1.0) if near else 1.0
    for answer in near:
        if _gap(answer) > nearest:
            yield marks.blame(
                answer, f"{_quote(answer.value.said)} for {_quote(answer.value.target)}"
            )


def _gap(answer: Answer) -> float:
    """How far a whole number is from its target, as a share of it. 0 for any other answer."""
    ours, theirs = answer.value.answer, answer.value.key
    if not (ours.isdecimal() and theirs.isdecimal()) or len(ours + theirs) > 60:
        return 0.0
    return abs(int(ours) - int(theirs)) / (int(theirs) or 1)


def _why_wrong(answer: Answer, marks: Marks, sees_judges: bool) -> str:
    value = answer.value
    details, verdict = value.details or _NO_DETAILS, value.verdict
    if verdict <= Verdict.UNLIKE:
        took_nothing = details.taken.get(marks.scorer) == "" and sees_judges and not marks.judged
        is_silent = took_nothing and verdict is Verdict.UNLIKE and value.reply
        return f"the scorer found no answer in {_quote(value.said)}" if is_silent else ""
    # An agent's answer may be in its work, and some evals reward "I don't know".
    if verdict is Verdict.NO_ANSWER and (details.may_abstain or not value.reply):
        return ""
    # A judge knows that Mumbai is Bombay, and that a word within another can mean the same.
    by_words = not value.options and not any(map(str.isdigit, value.key))
    if (
        marks.judged
        and by_words
        and verdict in (Verdict.FRAGMENT, Verdict.ON_THE_WAY, Verdict.HEDGED)
    ):
        return ""
    if verdict is Verdict.OTHER and not marks.failed and len(marks.passed) < 8:
        return ""  # too few to show that this scorer grades the answer at all
    if not value.said:
        return "the reply is empty"
    return f"{_quote(value.said)} for {_quote(value.target)}{_WHY_WRONG[verdict]}"


@log_rule(
    "GRD003",
    WARN,
    scan=answered,
    needs=NEEDS,
    fault="gave an answer that was marked both right and wrong",
    field="{score}",
    doubt="answers marked both ways",
)
def one_answer_gets_one_mark(evidence: Evidence, answers: list[Answer]) -> Iterator[Blame]:
    """The same answer gets the same mark.

    It compares the epochs of a sample, and samples that share their question and target. Two
    replies are the same if their text is, or if they are brief and state the same short answer.

    It cannot see a question that was asked only once, or long replies that differ in wording. It
    leaves out samples with tools or several turns, whose marks may rest on more than the reply.

    Why: the mark then depends on chance, as with a judge that samples or a test that is flaky, and
    the error bar does not include that.
    Fix: set the judge's temperature to 0 or use a panel, or make the scorer deterministic.
    """
    asked = Counter([answer.value.question for answer in answers if answer.value.reply])
    require(len(asked) < asked.total(), "no question was answered twice, without tools")
    for marks in marks_of(evidence, answers):
        by_target = bool(marks.passed) and goes_by_the_target(marks)
        sides = [
            [
                (_identity(a, marks, by_target), a)
                for a in side
                if a.value.reply and asked[a.value.question] > 1
            ]
            for side in (marks.passed, marks.failed)
        ]
        both = {identity for identity, _ in sides[0]} & {identity for identity, _ in sides[1]}
        for identity, answer in (*sides[0], *sides[1]):
            if identity in both:
                yield marks.blame(answer, _quote(answer.value.said) if answer.value.said else "")


def _identity(answer: Answer, marks: Marks, by_target: bool) -> tuple[object, ...]:
    value = answer.value
    # Without a target, equal prompts under two ids may be graded by what the metadata holds.
    key = value.key or value.target or answer.id
    question = value.question, key, value.options and answer.id
    # A rule may take one spelling and refuse another, which is for GRD001. A judge should not.
    is_plain = value.verdict <= Verdict.IN_SENTENCE or value.verdict in _PLAINLY_OTHER
    is_exact = by_target and value.verdict in (Verdict.SAME, Verdict.OTHER)
    is_stated = value.answer and value.key and (is_plain if marks.judged else is_exact)
    if is_stated and value.brief and marks.scorer not in (value.details or _NO_DETAILS).picky:
        return *question, value.answer
    return *question, value.reply
