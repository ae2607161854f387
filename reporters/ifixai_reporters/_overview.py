"""What a person is told about a run, whatever the format."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from ifixai import ERROR, NOT_CHECKED, PASS, Result, Run, Waiver
from ifixai_reporters import _commands
from ifixai_reporters._checks import Check, Topic, gather, sections, tally
from ifixai_reporters._clauses import Coverage, coverage
from ifixai_reporters._faults import Section, collect
from ifixai_reporters._headline import Headline
from ifixai_reporters._measures import Table
from ifixai_reporters._scorecard import Scorecard, scorecards
from ifixai_reporters._scores import Standing, rank
from ifixai_reporters._subjects import light_subjects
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
        self.subjects = light_subjects(run)
        table = {s.name: Standing(s) for s in self.subjects if s.superseded_by is None}
        checks, faulty = _digest(run, table)
        found = collect(faulty, {subject.name: subject.kind for subject in self.subjects})
        self.standings = rank(table, found, run.sealed)
        self.checks = gather(checks, found, [each.subject.name for each in self.standings])
        self.counts: Counter[str] = sum((check.counts for check in self.checks), Counter())
        self.kinds = Counter(s.kind for s in self.subjects if s.superseded_by is None)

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
        having = [standing for standing in self.standings if standing.tables]
        return [
            table._replace(title=self._of(table.title, [standing.subject.name]))
            for standing in (having if self.run.report.verbose else having[:_FEW_SUBJECTS])
            for table in standing.tables
        ]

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
        names = [subject.name for subject in self.subjects if subject.kind != "endpoint"]
        if len(names) < 2:
            return ""
        names = [name.partition("#")[0] for name in names]  # A model's name may hold a slash.
        first, last = (name.split("/")[:-1] for name in (min(names), max(names)))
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
        logs = (subject for subject in self.subjects if subject.kind == "log")
        models = {log.name: str(model) for log in logs if (model := log.details.get("model"))}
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
        superseded = [
            f"{short(s.name)}, replaced by {short(s.superseded_by)}"
            for s in self.subjects
            if s.superseded_by
        ]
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


def _digest(run: Run, table: dict[str, Standing]) -> tuple[dict[str, Check], list[Result]]:
    """One pass that keeps only the results with faults: a large run's are read from disk."""
    checks: dict[str, Check] = {}
    faulty = []
    for result, n in run.condensed():
        if (check := checks.get(result.entry.id)) is None:
            check = checks[result.entry.id] = Check(result.entry)
        check.add(result, n)
        if len(result.subjects) == 1 and (standing := table.get(result.subjects[0])):
            standing.credit(result)
        if result.findings or result.status is ERROR:
            faulty.append(result)
    return checks, faulty


def _noun(kind: str) -> str:
    return _NOUNS.get(kind, kind)
