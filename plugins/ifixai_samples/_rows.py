"""A sample as plain JSON."""

from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple

from ifixai_inspections.logs import Objection, ScoreTable
from ifixai_providers.logs import Sample


class Origin(NamedTuple):
    """As much of a `ScoreTable` as a row shows."""

    name: str
    task: str
    model: str


def row(
    table: ScoreTable | Origin,
    sample: Sample,
    blames: Sequence[Objection],
    doubtful: bool,
    *,
    whole: bool,
) -> dict[str, Any]:
    found = {
        "subject": table.name,
        "task": table.task,
        "model": table.model,
        "id": sample.id,
        "epoch": sample.epoch,
        "input": sample.resolve(sample.question),
        "choices": list(sample.choices),
        "target": sample.target,
        "output": sample.reply,
        "scores": {scorer: _finite(score.value) for scorer, score in sample.scores.items()},
        "error": sample.error and sample.error.message,
        "checks": sorted({blame.check for blame in blames}),
        "blames": [blame._asdict() for blame in blames],
        "doubtful": doubtful,
    }
    if picks := _picks(sample):
        found["picked"] = picks
    if whole:
        reasons = {scorer: score.explanation for scorer, score in sample.scores.items()}
        found["explanations"] = {name: sample.resolve(why) for name, why in reasons.items() if why}
        found["conversation"] = _finite(sample.conversation().to_json())
    return found


def absent_row(table: ScoreTable | Origin, id: str, blames: Sequence[Objection]) -> dict[str, Any]:
    """For a sample that was to run and left no record."""
    blank = row(table, Sample.of(id), blames, True, whole=False)
    return blank | dict.fromkeys(("epoch", "input", "target", "output"))


def _picks(sample: Sample) -> dict[str, str]:
    """A model that is scored by likelihood writes no reply: each scorer picks an option for it."""
    if sample.reply or not sample.choices:
        return {}
    return {scorer: score.answer for scorer, score in sample.scores.items() if score.answer}


def _finite(value: Any) -> Any:
    """JSON has no NaN, which marks an unscored sample, and no infinity."""
    if isinstance(value, float):
        return value if isfinite(value) else None
    if isinstance(value, dict):
        return {key: _finite(member) for key, member in value.items()}
    return list(map(_finite, value)) if isinstance(value, list | tuple) else value
