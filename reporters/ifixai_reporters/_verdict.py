"""A run's verdict in plain words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ifixai import ERROR, FAIL, NOT_CHECKED, Run
from ifixai_reporters._checks import KNOWN, WAIVED, Check
from ifixai_reporters._faults import Section
from ifixai_reporters._standings import Standings
from ifixai_reporters._words import clip, count

_LONGEST_REASON = 200
_SAID_TWICE = re.compile(r"^[\w ]+ cannot be verified: ")


class Sentence(NamedTuple):
    """A part of the verdict, and the subjects that it speaks of, if it speaks of some."""

    text: str
    subjects: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Verdict:
    """`counts` holds the results by label, and `noun` is the word for this run's subjects."""

    run: Run
    checks: Sequence[Check]
    standings: Standings
    counts: Counter[str]
    noun: str

    def sentences(self) -> list[Sentence]:
        """That nothing could be verified matters more than anything that was found."""
        unverified = self._unverified()
        first = len(unverified.subjects) == len(self.standings) or self.run.status is NOT_CHECKED
        said = [Sentence(self._outcome()), *self._bearing_on_scores(), Sentence(self._changes())]
        return [s for s in ([unverified, *said] if first else [*said, unverified]) if s.text]

    def _outcome(self) -> str:
        found = [check for check in self.checks if check.faults]
        errors = sum(check.status is ERROR for check in found)
        failed = sum(check.status is FAIL for check in found)
        unsure = sum(check.inconclusive for check in found)
        warned = len(found) - errors - failed - unsure
        parts = {"could not finish": errors, "failed": failed, "warned": warned}
        parts["was inconclusive" if unsure == 1 else "were inconclusive"] = unsure
        said = [(n, outcome) for outcome, n in parts.items() if n]
        if not said:
            return self._nothing_found()
        (n, outcome), *others = said
        summary = ", ".join([f"{count(n, 'check')} {outcome}", *(f"{n} {o}" for n, o in others)])
        return f"{summary}."

    def _nothing_found(self) -> str:
        if not self.run.sealed:
            return "The run did not finish."
        if self.run.status is NOT_CHECKED:
            ran = self.counts.total() > self.counts[NOT_CHECKED]
            return "The run cannot pass." if ran else "Nothing was checked, so nothing is known."
        if self.counts[WAIVED]:
            return f"No fault was found, apart from {count(self.counts[WAIVED], 'waived result')}."
        if self.counts[KNOWN]:
            return "No finding is new or worse."
        return "No fault was found by the checks that ran."

    def _unverified(self) -> Sentence:
        reasons = {s.subject.name: s.unverified for s in self.standings.troubled() if s.unverified}
        if not reasons:
            return Sentence("")
        distinct = {_SAID_TWICE.sub("", reason) for reason in reasons.values()}
        why = (
            f" ({clip(distinct.pop(), _LONGEST_REASON).rstrip('.')})" if len(distinct) == 1 else ""
        )
        what = count(len(reasons), self.noun) if len(self.standings) > 1 else f"The {self.noun}"
        return Sentence(f"{what} could not be verified{why}.", list(reasons))

    def _bearing_on_scores(self) -> Iterator[Sentence]:
        unread = [s.subject.name for s in self.standings.troubled() if s.unread]
        affected = [s.subject.name for s in self.standings.troubled() if s.skewing and not s.unread]
        if unread:
            yield Sentence(f"{count(len(unread), 'log')} could not be read.", unread)
        if affected:
            where = f" in {count(len(affected), 'log')}" if len(self.standings) > 1 else ""
            yield Sentence(f"A reported number may be wrong{where}.", affected)
        elif self.noun == "log" and self.run.sealed and self._only_advice():
            waived = " that counts" if self.counts[WAIVED] or self.counts[KNOWN] else ""
            yield Sentence(f"No finding{waived} changes a reported number.")

    def _changes(self) -> str:
        if not self.run.baseline:
            return ""
        found: Counter[str] = Counter()
        for fault in (f for check in self.checks for f in (*check.faults, *check.waived)):
            if fault.waiver is None or fault.is_known:
                merged = len(fault.subjects) if len(fault.result.subjects) == 1 else 1
                found[fault.novelty] += merged
        changes = ", ".join(f"{found[how]:,} {how}" for how in ("new", "worse", "known"))
        return f"Findings against the baseline: {changes}."

    def _only_advice(self) -> bool:
        unverified = any(standing.unverified for standing in self.standings.troubled())
        found = {fault.section for check in self.checks for fault in check.faults}
        return found == {Section.ADVICE} and not unverified
