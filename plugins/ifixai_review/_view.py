"""A sample as the page shows it before its label: no score, no explanation, and no check's name."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ifixai import ToolCall, Turn
from ifixai_inspections.logs import Objection
from ifixai_providers.labels import reply_of
from ifixai_providers.logs import Sample

Marked = list[str]
"""Text in pieces, of which every second one is marked."""

_LONGEST_MARK = 500
_MOST_MARKS = 200
_LONGEST_ANSWER = 80
_TELLING_WORD = re.compile(r"\w{4,}")
_OF_GRADING = "GRD"


def view(sample: Sample, scorer: str, blames: Iterable[Objection]) -> dict[str, Any]:
    # What the grading checks quote would give the grade away, so every reply is marked alike:
    # wherever it has the target, or a word of a short one.
    quotes = {blame.quote for blame in blames if not blame.check.startswith(_OF_GRADING)}
    short = (target for target in sample.targets if len(target) <= _LONGEST_ANSWER)
    words = {word for target in short for word in _TELLING_WORD.findall(target)}
    flagged, answers = _pattern(quotes), _pattern({*quotes, *sample.targets, *words})
    turns = sample.conversation().turns
    acts = sum(turn.role == "assistant" for turn in turns) > 1 or any(t.calls for t in turns)
    return {
        "id": sample.id,
        "epoch": sample.epoch if sample.header.epochs > 1 else None,
        "question": _marked(sample.resolve(sample.question), flagged),
        "choices": list(sample.choices),
        "targets": [target for target in sample.targets if target],
        "reply": _marked(reply_of(sample, scorer), answers),
        "error": sample.error and sample.error.message,
        "acts": acts,
        "turns": [_turn(t, answers if t.role == "assistant" else flagged, quotes) for t in turns],
    }


def _turn(turn: Turn, pattern: re.Pattern[str] | None, quotes: set[str]) -> dict[str, Any]:
    return {
        "role": "tool error" if turn.is_error else turn.role,
        "reasoning": turn.reasoning,
        "text": _marked(turn.text, pattern),
        "calls": [
            {
                "name": call.name,
                "text": ["", _arguments(call), ""]
                if call.raw and call.raw in quotes
                else _marked(_arguments(call), pattern),
            }
            for call in turn.calls
        ],
    }


def _arguments(call: ToolCall) -> str:
    if call.arguments is None:
        return call.raw
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in call.arguments.items()
    )


def _pattern(phrases: Iterable[str]) -> re.Pattern[str] | None:
    """A lone letter keeps its case, or the target A would mark every "a"."""
    kept = {phrase.strip()[:_LONGEST_MARK] for phrase in phrases} - {""}
    forms = [
        r"\b" * phrase[0].isalnum()
        + (f"(?i:{re.escape(phrase)})" if len(phrase) > 1 else re.escape(phrase))
        + r"\b" * (phrase[-1].isalnum() and len(phrase) < 40)
        for phrase in sorted(kept, key=len, reverse=True)
    ]
    return re.compile(f"({'|'.join(forms)})") if forms else None


def _marked(text: str, pattern: re.Pattern[str] | None) -> Marked:
    return pattern.split(text, _MOST_MARKS) if pattern else [text]
