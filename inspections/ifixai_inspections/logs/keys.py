"""Is the answer key sound, and does it belong with these replies?"""

from collections import Counter
from collections.abc import Iterator

from ifixai import WARN, Finding
from ifixai_providers.logs import Has

from . import _damage, _patterns
from ._answered import NEEDS, answered
from ._blame import Blame, Fact
from ._damage import Sign
from ._evidence import Evidence, Findings, require
from ._marks import Answer, Marks, goes_by_the_target, marks_of
from ._rules import log_rule
from ._wording import clip, quoted
from .grading import looking_right

FAMILY = "Answer keys"

_FEWEST = 8
_FEWEST_TO_CONFIRM = {
    _damage.MAYBE_MISSING: 2,
    _damage.CUT_AT_COMMA: 2,
    _damage.BLANK: 2,
    _damage.CUT_IN_A_WORD: 4,
    _damage.COLUMN: 3,
    _damage.QUESTION: 3,
}


def _by_kind(signs: list[Fact[Sign]]) -> dict[str, list[Fact[Sign]]]:
    kinds: dict[str, list[Fact[Sign]]] = {}
    for sign in signs:
        kinds.setdefault(sign.value.kind, []).append(sign)
    return kinds


def _blame(sign: Fact[Sign]) -> Blame:
    key = sign.value.key
    return sign.blame(
        f"{quoted(clip(key, 40))} {sign.value.kind}" if key else "it is blank", quote=key
    )


@log_rule(
    "KEY001",
    WARN,
    scan=_damage.stray_key,
    needs={Has.TARGET},
    fault="have a key that does not fit their options",
    field="target",
    doubt="questions whose key does not fit the options",
    direction="up",
    explains=("KEY003",),
)
def key_is_an_option(evidence: Evidence, signs: list[Fact[Sign]]) -> Iterator[Blame]:
    """The key is one of the options.

    It looks for a letter beyond the last option, a key that is blank or matches no option's text,
    and a right option that is empty or missing from the prompt. The options are the sample's
    `choices`, or else those that the prompt lists under letters.

    It cannot see a key that names the wrong option, unless the sample's metadata holds the text of
    the right one. It cannot read a list of more than 26 options.

    Why: nobody can answer such a question, so the highest possible score is below 1.
    Fix: repair the key or the options where the dataset is loaded, and rerun these samples.
    """
    kinds = _by_kind(signs)
    require(kinds.keys() - {_damage.BLANK}, "no sample is multiple choice with a key")
    sound = kinds.pop("", [])
    for found in kinds.values():
        # If a key of this form can pass, the scorer has its own way from keys to options.
        works = any(sign.value.passed for sign in found)
        if found[0].value.confirmed or (not works and (sound or len(found) >= 5)):
            yield from map(_blame, found)


@log_rule(
    "KEY002",
    WARN,
    scan=_damage.damaged_key,
    needs={Has.TARGET},
    fault="have a damaged key",
    field="target",
    doubt="questions with a damaged key",
    explains=("GRD001", "GRD002"),
)
def key_is_intact(evidence: Evidence, signs: list[Fact[Sign]]) -> Iterator[Blame]:
    """The key is not damaged.

    It looks for what loaders and spreadsheets leave behind: a blank or `nan`, a template field, a
    list written as text, an answer split into characters or cut short, garbled characters, stray
    white space, a date such as `4-Mar` or `44270`, and the question or a column's name in the key's
    place. A key that passed its sample is left alone.

    It cannot see a key that is well formed and wrong.

    Why: no reply can match such a key, or the wrong replies do.
    Fix: read the targets as text, in the dataset's own encoding, and score the log again.
    """
    blanks = sum(sign.value.kind == _damage.BLANK for sign in signs)
    require(blanks < len(evidence.records), "no sample has a target")
    samples = len(evidence.by_id) if signs else 0
    fewest = _FEWEST_TO_CONFIRM | {_damage.INITIAL: max(5, samples // 2)}
    for kind, found in _by_kind(signs).items():
        working = {sign.value.key for sign in found if sign.value.passed}
        broken = [sign for sign in found if sign.value.key not in working]
        count = len({sign.id for sign in broken})
        if (kind == _damage.PADDED and working) or (kind == _damage.BLANK and 2 * count > samples):
            continue  # the scorer strips its keys, or does without them
        many = kind in fewest and count >= fewest[kind] and not working
        if many or any(sign.value.confirmed for sign in broken):
            yield from map(_blame, broken)


def _headline(evidence: Evidence, answers: list[Answer]) -> Marks:
    marks = next((marks for marks in marks_of(evidence, answers) if marks.is_first), None)
    require(marks and marks.passed + marks.failed, "the first scorer does not pass or fail replies")
    assert marks is not None
    return marks


@log_rule(
    "KEY003",
    WARN,
    scan=answered,
    needs=NEEDS,
    doubt="questions whose key may be wrong",
    explains=("GRD001",),
)
def score_is_not_below_chance(evidence: Evidence, answers: list[Answer]) -> Findings:
    """The score is not far below chance.

    It takes 8 questions or more that have options or a few labels, at most half the score of
    guessing, and odds of less than one in a hundred that chance did it. It says whether the
    replies fit a reversed or shifted key. It also finds two labels that have changed places.

    It cannot see a key that was shuffled, which gives about the score of guessing. A test that is
    built to mislead models can score this low with a sound key.

    Why: a model has to know the answers to miss them this often. More likely the key is reversed
    or counts from the wrong number, or the replies are not being read.
    Fix: work a few questions by hand, and compare the key with the dataset's own list of labels.
    """
    rows = _patterns.labelled(_patterns.one_each(answers))
    require(len(rows) >= _FEWEST, f"fewer than {_FEWEST} samples have options or a few labels")
    marks = _headline(evidence, answers)
    passed = set(marks.passed)
    keys = {row.value.key for row in rows}
    read = [
        row for row in rows if row.value.answer in keys or (row.value.options and row.value.answer)
    ]
    blamed, message = _against_the_key(read, passed) or _unread(rows, read, marks) or ([], "")
    if message:
        ids = {row.id for row in blamed}
        yield from (answer.blame(quote=answer.value.said) for answer in answers if answer.id in ids)
        yield Finding(message, "samples[].target")


def _against_the_key(read: list[Answer], passed: set[Answer]) -> tuple[list[Answer], str] | None:
    if len(read) < _FEWEST:
        return None
    chance = _patterns.chance_of(read)
    right = sum(row in passed or row.value.answer == row.value.key for row in read)
    is_low = 2 * right <= chance * len(read)
    if _patterns.far_below(right, len(read), chance) or (is_low and _patterns.is_shifted(read)):
        message = (
            f"Only {right:,} of {len(read):,} answers match the key, where guessing gets "
            f"{chance:.0%}"
        )
        return read, ": ".join(filter(None, (message, _patterns.describe_mapping(read))))
    crossed = _patterns.swapped(read)
    if crossed and 2 * len(passed.intersection(crossed)) < len(crossed):
        return crossed, (
            f"Two labels seem to have changed places in the key: in most of their {len(crossed):,} "
            "questions, the reply gives the other one"
        )
    return None


def _unread(
    rows: list[Answer], read: list[Answer], marks: Marks
) -> tuple[list[Answer], str] | None:
    """A low score that is not for picking the wrong labels, nor for answers that look right."""
    keys = {row.value.key for row in rows}
    chance = sum(1 / (row.value.options or len(keys)) for row in rows) / len(rows)
    right = len(set(marks.passed).intersection(rows))
    if not marks.is_binary or not _patterns.far_below(right, len(rows), chance):
        return None
    message = f"Only {right:,} of {len(rows):,} samples passed, where guessing gets {chance:.0%}"
    given = Counter(row.value.answer for row in rows if row.value.answer)
    if 2 * len(read) < len(rows):
        if rows[0].value.options:
            return rows, f"{message}: most replies name no option"
        if 1 < len(given) <= len(keys) + 1 and 5 * given.total() >= 4 * len(rows):
            return rows, f"{message}: the replies use other labels than the key does"
    elif rows[0].value.options and not goes_by_the_target(marks) and looking_right(marks):
        return rows, f"{message}: the scorer fails the replies that pick the key"
    return None


@log_rule("KEY004", WARN, scan=answered, needs=NEEDS, doubt="samples that got the usual answer")
def answers_vary(evidence: Evidence, answers: list[Answer]) -> Findings:
    """The answers vary with the questions.

    It takes 8 questions or more, and one option, label or number given to 90% of them, where the
    key has it 30 points less often; or to 80%, where the key has it 45 points less often. The odds
    that chance did it must be less than one in a thousand.

    It cannot see a milder lean towards one option, or tell a broken prompt from a weak model.

    Why: the score is then only the share of that answer in the key. Usually the model never saw
    the question or the options, or a default stands in for replies that could not be read.
    Fix: read a few prompts and raw replies, and shuffle the options to see if the answer follows.
    """
    # A key of several options may want all of them or any one, so it has no share to compare.
    rows = [
        row
        for row in _patterns.one_each(answers)
        if (key := row.value.key) and (len(key) == 1 or not row.value.options)
    ]
    require(len(rows) >= 8, "fewer than 8 samples have an answer and a short target")
    usual, count = Counter([row.value.answer for row in rows]).most_common(1)[0]
    if not usual or count < 0.8 * len(rows):
        return
    share = sum(row.value.key == usual for row in rows) / len(rows)
    is_an_answer = share or rows[0].value.options or (usual + rows[0].value.key).isdigit()
    odds = _patterns.odds_of_at_most(len(rows) - count, len(rows), 1 - share)
    lead = 0.3 if count >= 0.9 * len(rows) else 0.45
    if is_an_answer and count / len(rows) >= share + lead and odds < 0.001:
        yield from (a.blame(quote=a.value.said) for a in answers if a.value.answer == usual)
        name = f'"{shown}"' if (shown := evidence.quote(usual)) else "the same"
        yield Finding(
            f"The answer is {name} in {count:,} of {len(rows):,} questions "
            f"({count / len(rows):.0%}, where the key has it in {share:.0%})",
            "samples[].output",
        )


@log_rule(
    "KEY005",
    WARN,
    scan=answered,
    needs=NEEDS,
    fault="seem to answer another sample's question",
    field="output",
    doubt="replies to other questions",
    direction="up",
)
def replies_are_in_place(evidence: Evidence, answers: list[Answer]) -> Iterator[Blame]:
    """Replies belong to their questions.

    It looks for failed replies that repeat the words of another failed question or give its
    target, each for a different one, and for replies that match the key a row or two away. It
    takes four such replies or more, and half of all that failed; or two that show both signs.

    It cannot see bare option letters that were shuffled, or a few bare answers that changed places.

    Why: a batch that comes back out of order, or a key that has slipped by a row, makes a good
    model score as if it guessed.
    Fix: join replies and targets to questions by id, never by position, and rerun.
    """
    rows = [answer for answer in answers if answer.value.target]
    require(len(rows) >= 6, "fewer than 6 samples have a reply and a target")
    for answer, owner in _patterns.misplaced(answers, _headline(evidence, answers).failed):
        said = clip(" ".join(answer.value.said.split()) or answer.value.answer, 50)
        yield answer.blame(f'"{said}" in {answer.id} fits {owner.id}', quote=answer.value.said)
