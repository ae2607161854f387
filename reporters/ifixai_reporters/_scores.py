"""Each subject's standing: its status, its scores, and what was found in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ifixai import FAIL, NOT_CHECKED, PASS, Inspected, Measure, Result, Status
from ifixai_reporters._checks import reason_of
from ifixai_reporters._faults import Fault, Section
from ifixai_reporters._headline import Headline
from ifixai_reporters._measures import AGREEMENT, CORRECTED, Table, describe, is_featured, table_in
from ifixai_reporters._words import count, some

_PLAIN_NAMES = ("score", "reward")


@dataclass(slots=True)
class Standing:
    """A run may hold a million, so what follows from the `faults` is worked out when asked for.

    `measures` are those beside the headlines. `unverified` says why the subject cannot pass.
    """

    subject: Inspected
    status: Status = NOT_CHECKED
    headlines: list[Headline] = field(default_factory=list)
    measures: tuple[Measure, ...] = ()
    faults: list[Fault] = field(default_factory=list)
    unverified: str = ""

    def credit(self, result: Result) -> None:
        if result.status is PASS and self.status is NOT_CHECKED:
            self.status = PASS
        for measure in result.measures:
            if measure.headline:
                self.headlines.append(Headline.of(measure))
            else:
                self.measures += (measure,)
        if result.unverified and not self.unverified:
            self.unverified = reason_of(result)

    @property
    def counted(self) -> list[Fault]:
        return [fault for fault in self.faults if fault.waiver is None]

    @property
    def flagged(self) -> dict[str, Status]:
        """The worst status of each check that found something that counts."""
        mildest_first = sorted(self.counted, key=lambda fault: fault.status.rank)
        return {fault.entry.id: fault.status for fault in mildest_first}

    @property
    def pressing(self) -> set[str]:
        """The ids whose findings are neither advice nor symptoms."""
        own = (fault for fault in self.counted if not fault.cause)
        return {fault.entry.id for fault in own if fault.section is not Section.ADVICE}

    @property
    def skewing(self) -> list[Fault]:
        return [fault for fault in self.counted if fault.skews]

    @property
    def waived(self) -> dict[str, str]:
        """How each check that does not count was set aside."""
        aside = (fault for fault in self.faults if fault.waiver is not None)
        return {fault.entry.id: "known" if fault.is_known else "waived" for fault in aside}

    @property
    def headline(self) -> Headline | None:
        """The score most in doubt, or else the first."""
        return max(self.headlines, key=lambda headline: headline.spread, default=None)

    @property
    def ids(self) -> list[str]:
        flagged, pressing = self.flagged, self.pressing
        skewing = {fault.entry.id for fault in self.skewing}
        return sorted(
            flagged, key=lambda id: (-flagged[id].rank, id not in pressing, id not in skewing, id)
        )

    def findings(self, most: int) -> str:
        """The ids in a few words, so that a PASS that rests on a waiver shows it."""
        pressing = [id for id in self.ids if id in self.pressing]
        said = [some(pressing, most) or ("advice only" if self.flagged else "")]
        for how in sorted(set(self.waived.values())):
            ids = sorted(id for id in self.waived if self.waived[id] == how)
            said.append(f"{how}: {some(ids, most)}")
        return "; ".join(filter(None, said))

    def name_of(self, headline: Headline) -> str:
        """A score's metric, with its scorer where there are several or "mean" says too little."""
        is_vague = headline.metric == "mean" and headline.name not in _PLAIN_NAMES
        named = (len(self.headlines) > 1 or is_vague) and headline.metric not in ("", headline.name)
        return f"{headline.name}: {headline.metric}" if named else headline.metric or headline.name

    def title(self, headline: Headline) -> str:
        value = "has no value" if headline.value is None else headline.score
        return f"{self.name_of(headline)} {value}"

    @property
    def unread(self) -> bool:
        subject = self.subject
        return subject.kind == "log" and self.status is FAIL and not subject.details

    @property
    def experiment(self) -> str:
        """The task and the model of a log."""
        details = self.subject.details if self.subject.kind == "log" else {}
        named = (details.get("task"), details.get("model"))
        return " on ".join(str(name) for name in named if name and name != details.get("format"))

    @property
    def extent(self) -> str:
        """How many samples a log has, and which harness wrote it."""
        samples, format = (self.subject.details.get(key) for key in ("samples", "format"))
        size = count(samples, "sample") if isinstance(samples, int) else ""
        return " ".join(filter(None, (size, f"({format})" if format else "")))

    @property
    def about(self) -> str:
        if self.subject.kind != "log":
            return str(self.subject.details.get("about") or "")
        return ", ".join(filter(None, (self.experiment, self.extent)))

    @property
    def remarks(self) -> list[str]:
        """How the subject was read, where that took a decision."""
        notes = self.subject.details.get("notes")
        return list(map(str, notes)) if isinstance(notes, list | tuple) else []

    @property
    def tables(self) -> list[Table]:
        return [table for table in map(table_in, self.measures) if table and table.rows]

    @property
    def figures(self) -> list[str]:
        """The measures that are shown beside the scores, and are no part of their ranges."""
        return [
            ("as a model read it: " if measure.data.get("opinion") else "") + describe(measure)
            for measure in self.measures
            if is_featured(measure)
        ]


def settled(standing: Standing, faults: list[Fault], sealed: bool) -> Standing:
    """Give a subject its faults, and with them its status and its scores."""
    found = (f.status if f.waiver is None else f.result.counted_status for f in faults)
    standing.faults, standing.status = faults, Status.worst((standing.status, *found))
    scores = standing.headlines + _as_stated(standing.subject, standing.headlines)
    standing.headlines = [_qualified(each, standing, scores) for each in scores]
    # The results that are missing may be the bad ones.
    if standing.status is PASS and (standing.unverified or not sealed):
        standing.status = NOT_CHECKED
    return standing


def digests_of(subject: Inspected) -> Mapping[str, str]:
    """The SHA-256 of each file that the subject was read from."""
    return subject.files or ({subject.name: subject.sha256} if subject.sha256 else {})


def _as_stated(subject: Inspected, measured: list[Headline]) -> list[Headline]:
    names = {headline.name for headline in measured}
    return [
        Headline(score["name"], score["metric"], _finite(score["value"]), scorer=score["name"])
        for score in (subject.details.get("scores", ()) if subject.kind == "log" else ())
        if score["name"] not in names
    ]


def _qualified(headline: Headline, standing: Standing, scores: list[Headline]) -> Headline:
    """A finding that names no scorer of this subject bears on all of them, waived or not."""
    if not (standing.faults or standing.measures or standing.unverified):
        return headline
    own = {headline.name, headline.scorer}
    others = {name for each in scores for name in (each.name, each.scorer)} - own
    skewing = (fault for fault in standing.faults if fault.skews)
    against = (f for f in skewing if str(f.finding.data.get("scorer")) not in others)
    is_first = headline is scores[0]
    reviewed = {
        measure.name: measure
        for measure in standing.measures
        if measure.name in (CORRECTED, AGREEMENT)
        and (str(measure.data["scorer"]) in own if measure.data.get("scorer") else is_first)
    }
    return headline._replace(
        objections=tuple(sorted({fault.entry.id for fault in against})),
        unverified=bool(standing.unverified),
        corrected=reviewed.get(CORRECTED),
        agreement=reviewed.get(AGREEMENT),
    )


def _finite(value: object) -> float | None:
    return value if isinstance(value, int | float) and math.isfinite(value) else None
