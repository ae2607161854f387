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
    from ._answers.final import final_answer
    from ._answers.options import listed

    targets = tuple([target[:_LONGEST_KEY] for target in sample.targets if target.strip()])
    is_letter = bool(targets) and all(len(t) == 1 and t in ascii_uppercase for t in targets)
    options = tuple(sample.choices or (listed(sample.question) if is_letter else ()))
    extracted = next((s.answer for s in sample.scores.values() if s.answer), None) or ""
    if (
        options
        and (letters := extracted.replace(",", " ").split())
        and _are_listed(letters, options)
    ):
        return _choice(options, targets, frozenset(map(ascii_uppercase.index, letters)))
    stated = final_answer(sample.reply)
    if options:
        from ._answers.options import picked

        return _choice(options, targets, picked(stated, options)[0])
    short = [text for text in (stated.text, extracted) if 0 < len(text) <= _LONGEST_SHORT_ANSWER]
    return _shared(
        Given(_compact(short[0]) or None if short else None, tuple(map(_compact, targets)))
    )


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
