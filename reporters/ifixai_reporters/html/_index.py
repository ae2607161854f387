"""What lets the page link and filter: an anchor for each finding, and a number for each subject."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from ifixai import NOT_CHECKED, PASS, Entry
from ifixai_reporters._checks import EXPLAINED, LABELS, Topic, reason_of, set_aside, symptoms
from ifixai_reporters._faults import Fault
from ifixai_reporters._overview import Overview
from ifixai_reporters._scores import digests_of


class Group(NamedTuple):
    """Findings under one heading. Those that are `folded` show only when they are asked for."""

    heading: str
    topics: list[Topic]
    folded: bool = False


class Outcome(NamedTuple):
    """Checks that ended alike on the same subjects, and found nothing."""

    entries: list[Entry]
    subjects: str
    size: int
    reason: str = ""


class Index:
    def __init__(self, view: Overview) -> None:
        self._view = view
        self._numbers = {each.subject.name: n for n, each in enumerate(view.standings, 1)}
        self._entries = {check.entry.id: check.entry for check in view.checks}
        self._anchored: set[str] = set()
        seen: Counter[str] = Counter()
        self.anchors: dict[Fault, str] = {}
        for fault in (fault for check in view.checks for fault in (*check.faults, *check.waived)):
            seen[fault.entry.id] += 1
            self.anchors[fault] = f"{fault.entry.id}-{seen[fault.entry.id]}"

    def number(self, name: str) -> int:
        return self._numbers.get(name, 0)

    def subjects(self, names: Iterable[str]) -> str:
        """Their numbers, as in `1-30 32`: most sets are nearly all of a run, or nearly none."""
        numbers = sorted({self._numbers[name] for name in names if name in self._numbers})
        runs = groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
        spans = ([number for _, number in run] for _, run in runs)
        return " ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)

    def first_mention(self, id: str) -> bool:
        """A link to a check leads to the first place that tells of it."""
        first = id not in self._anchored
        self._anchored.add(id)
        return first

    @cached_property
    def groups(self) -> list[Group]:
        view = self._view
        groups = [
            *(Group(section.value, topics) for section, topics in view.sections.items()),
            Group(EXPLAINED, symptoms(view.checks), folded=True),
            *(Group(heading, topics) for heading, topics in set_aside(view.checks).items()),
        ]
        return [group for group in groups if group.topics]

    @cached_property
    def passed(self) -> list[Outcome]:
        passed = sorted(self._clean[PASS].items())
        return [self._outcome([id], names) for (id, _), names in passed]

    @cached_property
    def not_checked(self) -> list[Outcome]:
        """One reason often stands for dozens of checks."""
        alike: dict[tuple[str, tuple[str, ...]], list[str]] = {}
        for (id, reason), names in sorted(self._clean[NOT_CHECKED].items()):
            alike.setdefault((reason, tuple(names)), []).append(id)
        outcomes = (self._outcome(ids, names, reason) for (reason, names), ids in alike.items())
        return sorted(outcomes, key=lambda outcome: (-len(outcome.entries), -outcome.size))

    @property
    def statuses(self) -> list[tuple[str, str]]:
        """The choices of a filter, each as its value and its text."""
        found = {fault.status for fault in self.anchors if fault.waiver is None}
        changes = sorted({fault.novelty for fault in self.anchors} & {"new", "worse"})
        labels = [label for label in LABELS if label in found or self._view.counts[label]]
        return [(label, label) for label in (*labels, *changes)]

    @property
    def checks(self) -> list[tuple[str, str]]:
        return [(id, f"{id} {entry.title}") for id, entry in sorted(self._entries.items())]

    @property
    def standings(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys((each.status, each.status) for each in self._view.standings))

    @cached_property
    def files(self) -> list[tuple[str, str]]:
        subjects = self._view.run.subjects
        return list(dict.fromkeys(file for each in subjects for file in digests_of(each).items()))

    def title(self, id: str) -> str:
        return self._entries[id].title if id in self._entries else ""

    @cached_property
    def _clean(self) -> dict[str, dict[tuple[str, str], list[str]]]:
        clean: dict[str, dict[tuple[str, str], list[str]]]
        clean = {PASS: defaultdict(list), NOT_CHECKED: defaultdict(list)}
        for result in self._view.run.results:
            if result.status in clean:
                reason = reason_of(result) if result.status is NOT_CHECKED else ""
                clean[result.status][result.entry.id, reason] += result.subjects or self._numbers
        return clean

    def _outcome(self, ids: list[str], names: Iterable[str], reason: str = "") -> Outcome:
        distinct = set(names)
        entries = [self._entries[id] for id in ids]
        return Outcome(entries, self.subjects(distinct), len(distinct), reason)
