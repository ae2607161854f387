"""The answer that a sample gave, and its key, in a form that can be compared across models."""

from functools import lru_cache
from string import ascii_uppercase
from sys import intern
from typing import NamedTuple

from zlib_ng.zlib_ng import crc32

from ifixai_providers.logs import Sample

_LONGEST_SHORT_ANSWER = 80
_LONGEST_KEY = 500


class Given(NamedTuple):
    """An answer and the key. Two spellings of one answer are equal, and so are shuffled options.

    Attributes:
        answer: The short answer, or the text of the option picked; None if the reply has neither.
        keys: Each acceptable answer, in the same form.
        letter: For multiple choice, the letters picked, as this log ordered the options.
        key_letter: The letters of the key, likewise.
        options: The number of options; 0 for any other question.
    """

    answer: str | None
    keys: tuple[str, ...]
    letter: str | None = None
    key_letter: str | None = None
    options: int = 0


def read_given(sample: Sample) -> Given:
    targets = tuple([target[:_LONGEST_KEY] for target in sample.targets if target.strip()])
    options = tuple(sample.choices) or _listed_in(sample.question, targets)
    extracted = next((score.answer for score in sample.scores.values() if score.answer), "")
    letters = (extracted or sample.reply[:_LONGEST_SHORT_ANSWER]).replace(",", " ").split()
    if options and letters and _are_listed(letters, options):
        return _choice(options, targets, frozenset(map(ascii_uppercase.index, letters)))
    from ._answers.final import final_answer
    from ._answers.options import picked

    stated = final_answer(sample.reply)
    if options:
        return _choice(options, targets, picked(stated, options)[0])
    short = [text for text in (stated.text, extracted) if 0 < len(text) <= _LONGEST_SHORT_ANSWER]
    answer = _compact(short[0]) if short else ""
    return _shared(Given(answer or None, tuple(map(_compact, targets))))


def _listed_in(question: str, targets: tuple[str, ...]) -> tuple[str, ...]:
    """The options that the question itself lists, where the key is a letter."""
    if not targets or not all(len(each) == 1 and each in ascii_uppercase for each in targets):
        return ()
    from ._answers.options import listed

    return tuple(listed(question))


def _are_listed(letters: list[str], options: tuple[str, ...]) -> bool:
    return all(len(each) == 1 and each in ascii_uppercase[: len(options)] for each in letters)


def _choice(options: tuple[str, ...], targets: tuple[str, ...], picks: frozenset[int]) -> Given:
    from ._answers.options import keyed

    key = keyed(targets, options)

    def texts(positions: frozenset[int]) -> list[str]:
        return sorted(_option(options[at]) for at in positions if 0 <= at < len(options))

    def letters(positions: frozenset[int]) -> str | None:
        return "".join(ascii_uppercase[at] for at in sorted(positions) if 0 <= at < 26) or None

    answer, keys = " + ".join(texts(picks)) or None, tuple(texts(key))
    return _shared(Given(answer, keys, letters(picks), letters(key), len(options)))


def _option(text: str) -> str:
    """Not normalised like a free answer: two options may differ in nothing but a sign or a case."""
    return _shortened(" ".join(text.split()))


@lru_cache(maxsize=1 << 16)
def _compact(text: str) -> str:
    from ._answers.words import normal

    return _shortened(normal(text))


def _shortened(text: str) -> str:
    if len(text) <= _LONGEST_SHORT_ANSWER:
        return intern(text)
    digest = crc32(text.encode(errors="replace"))
    return intern(f"{text[: _LONGEST_SHORT_ANSWER - 14]}... [{digest:08x}]")


@lru_cache(maxsize=1 << 17)
def _shared(given: Given) -> Given:
    """One object for all the models that gave this answer."""
    return given
