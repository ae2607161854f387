"""A conversation as a list of remarks, with the evidence picked out."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from ifixai import Exchange
from ifixai_reporters._words import clip

_SPEAKERS = {"assistant": "model"}
_ACTS = ("model", "calls")
_EXCERPT_LENGTH = 240


class Remark(NamedTuple):
    """What was said: the `marked` evidence, if it is here, stands between `before` and `after`."""

    speaker: str
    before: str
    marked: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.marked + self.after

    @property
    def bracketed(self) -> str:
        """For plain text, which has no other way to mark the evidence."""
        return f"{self.before}>>{self.marked}<<{self.after}" if self.marked else self.text


def remarks(exchange: Exchange, quote: str = "") -> list[Remark]:
    """Every turn and tool call. The quote is marked where the model last used it."""
    said = list(_flatten(exchange))
    holding = [i for i, remark in enumerate(said) if quote and quote in remark.before]
    if holding:
        at = max(holding, key=lambda i: (said[i].speaker in _ACTS, i))
        said[at] = Remark(said[at].speaker, *said[at].before.rpartition(quote))
    return said


def excerpt(exchange: Exchange, quote: str) -> list[Remark]:
    """The rule, the request, and the evidence with what led to it, each on one short line."""
    said = [remark for remark in remarks(exchange, quote) if remark.speaker != "reasoning"]
    if not said:
        return []
    end = next((i for i, remark in enumerate(said) if remark.marked), len(said) - 1)
    asked = max((i for i in range(end) if said[i].speaker == "user"), default=0)
    shown: list[Remark] = []
    previous = -1
    for at in sorted({0, asked, max(end - 1, 0), end}):
        if at == previous + 2:
            shown.append(shorten(said[at - 1], _EXCERPT_LENGTH, one_line=True))
        elif at > previous + 2:
            shown.append(Remark("", f"({at - previous - 1} turns left out)"))
        shown.append(shorten(said[at], _EXCERPT_LENGTH, one_line=True))
        previous = at
    return shown


def shorten(remark: Remark, most: int, *, one_line: bool = False) -> Remark:
    """Cut a remark to about `most` characters, keeping its evidence."""
    speaker, before, marked, after = remark
    if one_line:
        before, marked, after = (_one_line(text) for text in (before, marked, after))
    if not marked:
        return Remark(speaker, clip(before, most))
    if len(before) > most // 2:
        before = "..." + before[-(most // 2) :]
    return Remark(speaker, before, clip(marked, most), clip(after, most // 2))


def _one_line(text: str) -> str:
    return " ".join(f"|{text}|".split())[1:-1]  # The bars keep a space at either end.


def _flatten(exchange: Exchange) -> Iterator[Remark]:
    for turn in exchange.turns:
        speaker = "error" if turn.is_error else _SPEAKERS.get(turn.role, turn.role)
        if turn.reasoning:
            yield Remark("reasoning", turn.reasoning)
        if turn.text or not turn.calls:
            yield Remark(speaker, turn.text or "(empty)")
        for call in turn.calls:
            arguments = call.raw or json.dumps(call.arguments or {}, ensure_ascii=False)
            yield Remark("calls", f"{call.name}({arguments})")
