"""A model that picks one option whatever the question, where there is no reply to read."""

from collections import Counter
from typing import NamedTuple

from ifixai import Finding
from ifixai_providers.logs import Sample

from ._blame import Fact
from ._evidence import Evidence, Findings, require
from ._patterns import odds_of_at_most
from ._questions import firsts

_FEWEST = 6


class Pick(NamedTuple):
    """`label` is the option as it was scored: its letter, or its text if it was given none."""

    label: str
    is_right: bool
    options: int


def pick_of(sample: Sample) -> Pick | None:
    label = sample.metadata.get("picked")
    if label is None or not sample.choices:
        return None
    letter = next((score.answer for score in sample.scores.values() if score.answer), None)
    return Pick(label, letter in sample.targets, len(sample.choices))


def one_pick_for_all(evidence: Evidence, facts: list[Fact[Pick]]) -> Findings:
    """The thresholds are those of KEY004."""
    picks = [fact.value for fact in firsts(facts)]
    require(len(picks) >= _FEWEST, f"fewer than {_FEWEST} samples have an option that was picked")
    usual, count = Counter(pick.label for pick in picks).most_common(1)[0]
    # Of two options, the usual one was right wherever the other was picked and was wrong.
    right = sum(
        p.is_right if p.label == usual else not p.is_right and p.options == 2 for p in picks
    )
    chance = sum(1 / pick.options for pick in picks) / len(picks)
    keyed, share = right / len(picks), count / len(picks)
    expected = max(keyed, chance)
    odds = odds_of_at_most(len(picks) - count, len(picks), 1 - expected)
    if share >= 0.8 and share >= expected + (0.3 if share >= 0.9 else 0.45) and odds < 0.001:
        yield from (fact.blame() for fact in facts if fact.value.label == usual)
        hits = sum(pick.is_right for pick in picks if pick.label == usual)
        name = f'"{shown}"' if (shown := evidence.quote(usual)) else "the same option"
        yield Finding(
            f"The model picks {name} in {count:,} of {len(picks):,} questions ({share:.0%}), "
            f"and it is right in {hits:,} of those",
            evidence.header.harness.where(None, "output"),
        )
