"""How a reply's answer stands to the target."""

from enum import IntEnum
from typing import NamedTuple


class Verdict(IntEnum):
    """From surely right to surely wrong, so the least of several is the kindest."""

    SAME = 0  # the target, letter for letter, perhaps after a label or in markup
    RESPELLED = 1  # the same value in another format, unit or spelling
    IN_SENTENCE = 2  # the target with other words around it
    SHORTENED = 3  # a shorter or fuller form: a surname, the year of a date
    MENTIONED = 4  # the target is in the reply, but perhaps not as its answer
    UNCLEAR = 5
    UNLIKE = 6  # other words, which may still mean the same
    OTHER = 7  # another number, date, option or label
    ON_THE_WAY = 8  # the target is mentioned, and the final answer is another
    FRAGMENT = 9  # the target is only a piece of a longer number or word
    NEGATED = 10
    HEDGED = 11  # the target is one of several answers offered
    NO_ANSWER = 12


class Reading(NamedTuple):
    """A verdict, the words of the reply that it rests on, and the target if that is a text."""

    verdict: Verdict
    said: str
    target: str = ""
