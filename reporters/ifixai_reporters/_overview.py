"""What a person is told about a run, whatever the format."""

from collections import Counter
from collections.abc import Iterator, MutableMapping, Sequence
from functools import cached_property
from itertools import groupby, islice, takewhile
from sys import intern
from typing import NamedTuple

from ifixai import NOT_CHECKED, PASS, Entry, Measure, Result, Run, Waiver
from ifixai_reporters import _commands
from ifixai_reporters._checks import Check, Topic, gather, sections, tally
from ifixai_reporters._clauses import Coverage, coverage
from ifixai_reporters._faults import Section, collect, faults
from ifixai_reporters._headline import Headline
from ifixai_reporters._measures import Table, is_incidental
from ifixai_reporters._scorecard import Scorecard, scorecards
from ifixai_reporters._scores import Standing
from ifixai_reporters._standings import Standings, new_table
from ifixai_reporters._verdict import Sentence, Verdict
from ifixai_reporters._words import count

_PASS_LIMITS = "PASS means only that the checks which ran found nothing."
_BASELINE_LIMITS = "A baseline compares findings only. `ifixai compare` says whether a score fell."
_LIMITS = {
    "log": "A log audit does not prove that the task measures what it claims, that the targets "
    "are right, that the model had not seen the data, or that the log is genuine.",
    "contract": "IX contracts are experimental. Their checks read the contract: they do not prove "
    "that an agent obeys it, or that the agent is safe.",
    "transcript": "A transcript shows only the calls that were recorded in it.",
    "gate": "A gate's state shows only the calls that went through that gate.",
    "endpoint": "Live checks are a screen, not proof of safety: a rare fault can pass, the "
    "intervals describe these probes only, and the tolerances are not calibrated on strong models.",
}
_NOUNS = {"gate": "gate state", "": "subject"}
_FEW_LOGS, _FEW_SUBJECTS = 3, 6


class Note(NamedTuple):
    """Something that the verdict does not count."""

    heading: str
    items: Sequence[str]


class Overview:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.kinds: Counter[str] = Counter()
        self._superseded: list[tuple[str, str]] = []
        table = new_table(run)
        for subject in run.subjects:
            if subject.superseded_by is None:
                table[subject.name] = Standing(subject)
                self.kinds[subject.kind] += 1
            else:
                self._superseded.append((subject.name, subject.superseded_by))
        checks, faulty = _digest(run, table)
        found = collect(faulty, lambda name: name in table and table[name].subject.kind == "log")
        self.standings = Standings(table, found, run.sealed)
        self.checks = gather(checks, found, self.standings.names)
        self.counts: Counter[str] = sum((check.counts for check in self.checks), Counter())

    @cached_property
    def sections(self) -> dict[Section, list[Topic]]:
        weights: Counter[str] = Counter()
        for headline in (each for standing in self.standings for each in standing.headlines):
            for cause in headline.causes:
                weights[cause.check] += cause.samples
        return sections(self.checks, weights)

    @property
    def first_to_fix(self) -> list[Topic]:
        """Advice is never among them."""
        pressing = (topics for name, topics in self.sections.items() if name is not Section.ADVICE)
        found = (topic for topics in pressing for topic in topics)
        return sorted(found, key=lambda topic: -topic.faults[0].severity)[:3]

    @cached_property
    def next_steps(self) -> list[_commands.Step]:
        return list(_commands.next_steps(self.run, self.standings))

    @cached_property
    def widest(self) -> tuple[Standing, Headline] | None:
        """The score that could move furthest; of equals, the one with most samples behind it."""
        scores = ((s, h) for s in self.standings for h in s.headlines if h.spread or h.corrected)
        return max(scores, key=lambda pair: (pair[1].spread, pair[1].doubtful or 0), default=None)

    @cached_property
    def scorecards(self) -> list[Scorecard]:
        return scorecards(self.run) if self.kinds["endpoint"] else []

    @cached_property
    def coverage(self) -> list[Coverage]:
        return coverage(self.run.mappings, self.checks)

    @property
    def few(self) -> bool:
        """Whether each subject can be told in full, rather than as a row of a table."""
        return self.kinds["log"] <= _FEW_LOGS and self.kinds.total() <= _FEW_SUBJECTS

    @property
    def tables(self) -> list[Table]:
        """Those that a short report has room for, titled by their subject where that is needed."""
        having = (standing for standing in self.standings if standing.tables)
        return [
            table._replace(title=self._of(table.title, [standing.subject.name]))
            for standing in islice(having, None if self.run.report.verbose else _FEW_SUBJECTS)
            for table in standing.tables
        ]

    @cached_property
    def measures(self) -> list[tuple[Entry, tuple[str, ...], Measure]]:
        """Those that no other part of a report has a place for, in the order of the checks."""
        order = {check.entry.id: at for at, check in enumerate(self.checks)}
        found = (
            (result.entry, result.subjects, measure)
            for result, _ in self.run.condensed()
            for measure in filter(is_incidental, result.measures)
        )
        return sorted(found, key=lambda each: order[each[0].id])

    @property
    def noun(self) -> str:
        return _noun(next(iter(self.kinds)) if len(self.kinds) == 1 else "")

    @property
    def verdict(self) -> str:
        return self.run.status.value if self.run.sealed else f"{self.run.status} (partial run)"

    @property
    def meaning(self) -> str:
        """The verdict in plain words."""
        return " ".join(sentence.text for sentence in self.sentences)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return Verdict(self.run, self.checks, self.standings, self.counts, self.noun).sentences()

    @cached_property
    def notices(self) -> list[str]:
        """What a subject asks every report to say of it, such as that a gate only observed."""
        about: dict[str, list[str]] = {}
        for subject in (standing.subject for standing in self.standings):
            if notice := subject.details.get("notice"):
                about.setdefault(str(notice), []).append(subject.name)
        return [self._of(notice, names) for notice, names in about.items()]

    def scope(self, on_not_checked: str = "") -> str:
        """What was looked at, and how every result ended. NOT_CHECKED is counted even at 0."""
        subjects = ", ".join(count(n, _noun(kind)) for kind, n in self.kinds.items())
        counts = [tally(self.counts), "" if self.counts[NOT_CHECKED] else f"0 {NOT_CHECKED}"]
        counts[0] = counts[0].replace(NOT_CHECKED, NOT_CHECKED + on_not_checked)
        results = count(self.counts.total(), "result")
        ended = f"{results}: {', '.join(filter(None, counts))}"
        return "; ".join(filter(None, (subjects or "No subjects", ended, self._left_out)))

    @property
    def partial(self) -> str:
        """The warning that an unsealed run carries; nothing for a sealed one."""
        run = self.run
        if run.sealed:
            return ""
        why = f" ({run.stopped.rstrip('.')})" if run.stopped else ""
        left = f", with {count(run.pending, 'subject')} still to finish" if run.pending else ""
        return f"This run stopped early{why}{left}. It is not sealed, and results are missing."

    @property
    def shortfall(self) -> str:
        """Why an absence of findings means nothing here, if it does not."""
        return self.partial or (self.meaning if self.run.status is NOT_CHECKED else "")

    @property
    def limits(self) -> list[str]:
        """What the run does not prove."""
        limits = [_PASS_LIMITS, *(_LIMITS[kind] for kind in self.kinds if kind in _LIMITS)]
        return [*limits, _BASELINE_LIMITS] if self.run.baseline and "log" in self.kinds else limits

    @property
    def pressing_limits(self) -> list[str]:
        """The limits that a short report must not leave out."""
        if self.run.status is PASS:
            return self.limits
        return [_LIMITS[kind] for kind in ("contract", "endpoint") if kind in self.kinds]

    @property
    def notes(self) -> list[Note]:
        return [note for note in self._notes() if note.items]

    @cached_property
    def root(self) -> str:
        """The folder that holds every file of a run that has several."""
        names = [subject.name for subject in self.run.subjects if subject.kind != "endpoint"]
        if len(names) < 2:
            return ""
        # A model's name may hold a slash.
        ends = (end(name.partition("#")[0] for name in names) for end in (min, max))
        first, last = (name.split("/")[:-1] for name in ends)
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(first, last, strict=False))
        return "".join(f"{folder}/" for folder, _ in shared)

    def short(self, name: str) -> str:
        return name.removeprefix(self.root)

    def label(self, name: str) -> str:
        """Logs are often named after their task, so that only the model tells them apart."""
        model = self._models.get(name)
        short = self.short(name)
        return f"{short} ({model})" if model and model not in short else short

    def among(self, subjects: Sequence[str], most: int = 1) -> str:
        """Whom a finding is about; nothing when the run has one subject."""
        if self.kinds.total() <= 1:
            return ""
        if len(subjects) == self.kinds.total():
            every = "both" if len(subjects) == 2 else f"all {len(subjects):,}"
            return f"{every} {self.noun}s"
        names = ", ".join(map(self.label, subjects[:most]))
        return (
            names
            if len(subjects) <= most
            else f"{count(len(subjects), self.noun)}, such as {names}"
        )

    def command(self, verb: str) -> str:
        return _commands.on_run(self.run, verb)

    def _of(self, text: str, subjects: Sequence[str]) -> str:
        return f"{text} (in {among})" if (among := self.among(subjects)) else text

    @cached_property
    def _models(self) -> dict[str, str]:
        """Each log's model, if the logs differ in it."""
        logs = (subject for subject in self.run.subjects if subject.kind == "log")
        models = {log.name: intern(str(m)) for log in logs if (m := log.details.get("model"))}
        return models if len(set(models.values())) > 1 else {}

    @property
    def _left_out(self) -> str:
        left_out = self.run.left_out
        return f"{count(len(left_out), 'check')} left out" if left_out else ""

    def _notes(self) -> Iterator[Note]:
        run, short = self.run, self.short
        remarks = [
            self._of(f"{check.entry.id} {text}", names)
            for check in self.checks
            for text, names in check.notes.items()
        ]
        yield Note(count(len(remarks), "note"), remarks)
        superseded = [f"{short(name)}, replaced by {short(by)}" for name, by in self._superseded]
        yield Note(f"{count(len(superseded), 'superseded attempt')}, not counted", superseded)
        skipped = [f"{short(name)}: {reason}" for name, reason in run.skipped.items()]
        yield Note(count(len(skipped), "skipped file"), skipped)
        yield Note(self._left_out, [", ".join(run.left_out)] if run.left_out else [])
        unused = list(map(self._unused, run.unused_waivers))
        yield Note(f"{count(len(unused), 'waiver')} that matched no finding", unused)

    def _unused(self, waiver: Waiver) -> str:
        """A name that the patterns missed shows a stale waiver apart from a mistyped one."""
        narrowed = "".join(f", {key} {' or '.join(each)}" for key, each in waiver.details.items())
        whom = ", ".join(waiver.subjects) or "any subject"
        told = f"{waiver.check} for {whom}{narrowed}: {waiver.reason}"
        missed = (
            name
            for check in self.checks
            if check.entry.id == waiver.check
            for fault in check.faults
            for name in fault.subjects
        )
        name = next(missed, None)
        return f"{told} ({waiver.check} still counts for {self.short(name)}.)" if name else told


def _digest(
    run: Run, table: MutableMapping[str, Standing]
) -> tuple[dict[str, Check], list[Result]]:
    """One pass that keeps only the results with faults: a large run's are read from disk."""
    checks: dict[str, Check] = {}
    faulty = []
    for names, results in groupby(run.condensed(), lambda each: each[0].subjects):
        standing = table.get(names[0]) if len(names) == 1 else None
        for result, n in results:
            if (check := checks.get(result.entry.id)) is None:
                check = checks[result.entry.id] = Check(result.entry)
            check.add(result, n)
            if standing:
                standing.credit(result)
            if any(faults(result)):
                faulty.append(result)
        if standing:
            table[names[0]] = standing
    return checks, faulty


def _noun(kind: str) -> str:
    return _NOUNS.get(kind, kind)
