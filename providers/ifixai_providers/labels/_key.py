"""What ties a row to its sample. A spreadsheet may turn the id 007 into 7, but not this."""

import re
from typing import NamedTuple

from ifixai_providers.logs import Sample

from ._design import Design, digest

_FORM = re.compile(
    r"(k([0-9a-f]{12})([0-9a-f]{8})([0-9a-f]{8})-([0-9]{1,9})-([0-9]{1,9})([dp])([0-9a-f]{4}))"
    r"-([0-9a-f]{6})"
)


class Likeness(NamedTuple):
    """Digests of what a person judges: the question with its target, and what the model did."""

    question: str
    reply: str


def id_digest(id: str) -> str:
    return digest(id)[:12]


def reply_of(sample: Sample, scorer: str | None = None) -> str:
    """A model that is scored by likelihood writes no reply: each scorer picks an option for it."""
    if sample.reply or not sample.choices:
        return sample.reply
    picks = (score.answer for name, score in sample.scores.items() if scorer in (None, name))
    return " ".join(filter(None, picks))


def likeness(sample: Sample) -> Likeness:
    asked = sample.resolve(sample.question) or sample.header.eval.task
    calls = [(step.call.name, step.call.raw) for step in sample.steps]
    return Likeness(
        digest(asked, sample.choices, sample.targets)[:8], digest(reply_of(sample), calls)[:8]
    )


class Key(NamedTuple):
    """`id` is a digest. `position` is the place in the draw, from 1, or 0 if it was only picked."""

    id: str
    epoch: int
    likeness: Likeness
    stratum: int
    position: int = 0
    picked: bool = False

    def text(self, design: Design) -> str:
        """The stratum would give the grade away, so it is scrambled."""
        stratum = self.stratum ^ _veil(design, self.id, self.epoch)
        place = f"{self.epoch}-{self.position}{'p' if self.picked else 'd'}{stratum:04x}"
        body = f"k{self.id}{''.join(self.likeness)}-{place}"
        return f"{body}-{_checksum(design, body)}"

    @classmethod
    def parse(cls, text: str, design: Design) -> "Key":
        found = _FORM.fullmatch(text.lower())
        if not found or found[9] != _checksum(design, found[1]):
            raise ValueError("its `key` or `design` was changed")
        id, question, reply, epoch, position, how, veiled = found.groups()[1:8]
        stratum = int(veiled, 16) ^ _veil(design, id, int(epoch))
        if stratum >= len(design.strata):
            raise ValueError("its `key` was changed")
        return cls(id, int(epoch), Likeness(question, reply), stratum, int(position), how == "p")


def _veil(design: Design, id: str, epoch: int) -> int:
    return int(digest(design.log, design.seed, id, epoch)[:4], 16)


def _checksum(design: Design, body: str) -> str:
    return digest(design, body)[:6]
