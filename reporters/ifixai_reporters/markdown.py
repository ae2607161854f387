"""A summary in GitHub's Markdown, short enough for a comment on a pull request."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO, TypeVar

from ifixai import Run
from ifixai_reporters import _commands
from ifixai_reporters._checks import Topic, by_reason, set_aside
from ifixai_reporters._clauses import DISCLAIMER, Coverage
from ifixai_reporters._conversation import Remark, excerpt
from ifixai_reporters._excerpts import excerpts
from ifixai_reporters._faults import Fault, Section
from ifixai_reporters._markup import code, prose, table, text
from ifixai_reporters._overview import Overview
from ifixai_reporters._scorecard import LEGEND, Line, Rate, Scorecard
from ifixai_reporters._scores import Standing
from ifixai_reporters._words import clip, count, some

__all__ = ["report"]

T = TypeVar("T")

_MOST_ROWS = 20
_MOST_SCORES = 12
_MOST_TABLE_ROWS = 10
_MOST_CHECKS_IN_FULL = 12
_MOST_ITEMS = 3


def report(run: Run, out: BinaryIO) -> None:
    """A summary for a pull request or a CI job."""
    blocks = filter(None, _blocks(Overview(run)))
    out.write(("\n\n".join(blocks) + "\n").encode())


def _blocks(view: Overview) -> Iterator[str]:
    yield f"## ifixai: {view.verdict}"
    yield f"**{text(view.meaning)}** {text(view.scope())}."
    yield from (f"> {text(warning)}" for warning in (view.partial, *view.notices) if warning)
    yield from _subjects(view)
    yield from _findings(view)
    for card in view.scorecards:
        yield from _scorecard(card)
    yield from _waived(view)
    yield from _tables(view)
    for coverage in view.coverage:
        yield from _clauses(coverage, view.run.report.verbose)
    yield from _not_counted(view)
    yield " ".join(view.limits)
    yield from _record(view)


def _subjects(view: Overview) -> Iterator[str]:
    shown = _first(view, view.standings, _MOST_ROWS)
    if shown:
        rows = (_subject_row(view, standing) for standing in shown)
        yield table(("Status", "Subject", "Score", "Findings"), rows)
    if hidden := len(view.standings) - len(shown):
        yield f"The worst are shown, and {hidden:,} more are not."


def _subject_row(view: Overview, standing: Standing) -> Sequence[str]:
    headlines = sorted(standing.headlines, key=lambda each: (not each.corrected, -each.spread))
    shown = _first(view, headlines, _MOST_SCORES if view.few else _MOST_ITEMS)
    scores = []
    for headline in shown:
        causes = f" ({'; '.join(map(str, headline.causes))})" if headline.causes else ""
        scores.append(f"**{text(standing.title(headline))}**; {text(headline.caveat + causes)}")
        scores += [f"**{text(headline.review)}**"] if headline.review else []
    if hidden := len(headlines) - len(shown):
        scores.append(f"and {count(hidden, 'more score')}")
    scores += map(text, standing.figures)
    names = filter(None, (view.short(standing.subject.name), standing.about, *standing.remarks))
    name = "<br>".join(map(text, names))
    return standing.status, name, "<br>".join(scores), text(standing.findings(6))


def _tables(view: Overview) -> Iterator[str]:
    for counts in view.tables:
        rows = _first(view, counts.cells, _MOST_TABLE_ROWS)
        yield f"### {text(counts.title)}"
        yield table([*map(text, counts.columns)], ([*map(text, row)] for row in rows))
        yield counts.beyond(len(rows))


def _findings(view: Overview) -> Iterator[str]:
    verbose, in_full = view.run.report.verbose, _MOST_CHECKS_IN_FULL
    for section, topics in view.sections.items():
        yield f"### {section.value}"
        brief = section in (Section.INCONCLUSIVE, Section.ADVICE)
        told = topics if verbose else [] if brief else topics[:in_full]
        in_full -= len(told)
        for topic in told:
            yield from _topic(view, topic)
        yield "\n".join(_briefly(view, topic) for topic in topics[len(told) :])


def _briefly(view: Overview, topic: Topic) -> str:
    fault = topic.faults[0]
    among = f" ({count(len(topic.subjects), view.noun)})" if view.kinds.total() > 1 else ""
    return f"- {_title(fault)} {text(clip(fault.finding.message, 160) + among)}"


def _title(fault: Fault) -> str:
    novelty = f" ({text(fault.novelty)})" if fault.novelty else ""
    return f"**{fault.status} {text(fault.entry.id)}**{novelty}"


def _topic(view: Overview, topic: Topic) -> Iterator[str]:
    """Only the first finding brings its samples, which keeps a comment within its limit."""
    shown, shared = _first(view, topic.faults, _MOST_ITEMS), topic.advice
    for fault in shown:
        finding = fault.finding
        own = "" if shared else _advice(finding.why, finding.fix)
        lines = [f"{_title(fault)} {_fault(view, fault)} {own}".rstrip()]
        lines += [f"*So:* {_title(s)} {text(s.gist)}" for s in fault.symptoms]
        yield "<br>\n".join(lines)
        if finding.exchange:
            yield code(_remarks(excerpt(finding.exchange, finding.quote), 6))
        if fault is shown[0] or view.run.report.verbose:
            yield _samples(view, fault)
    if hidden := len(topic.faults) - len(shown):
        yield f"and {hidden:,} more"
    if advice := _advice(*shared or ("", "")):
        yield f"> {advice}"


def _samples(view: Overview, fault: Fault) -> str:
    lines = []
    for sample in _first(view, excerpts(fault.finding), _MOST_ITEMS if view.few else 1):
        lines += [sample.title, *_remarks(sample.lines, 8), ""]
    if command := _commands.samples(view.run, fault):
        lines.append(command)
    return code(lines) if lines else ""


def _remarks(said: list[Remark], width: int) -> list[str]:
    return [f"{'>' if r.marked else ' '} {r.speaker:<{width}} {r.bracketed}" for r in said]


def _fault(view: Overview, fault: Fault) -> str:
    places = {"in": view.among(fault.subjects), "at": fault.where}
    place = " ".join(f"{word} {name}" for word, name in places.items() if name)
    return text(fault.finding.message) + (f" ({text(place)})" if place else "")


def _advice(why: str, fix: str) -> str:
    parts = {"Why": why, "Fix": fix}
    return " ".join(f"*{name}:* {prose(said)}" for name, said in parts.items() if said)


def _scorecard(card: Scorecard) -> Iterator[str]:
    yield f"### Scorecard of {text(card.subject.name)}"
    yield text(card.totals)
    header = ("Status", "Family", "Check", "Measured", "Violations", "Worst case", "Misses")
    if card.families:
        yield table(header, map(_scorecard_row, card.lines))
        yield LEGEND
    yield from map(text, card.omissions)


def _scorecard_row(line: Line) -> Sequence[str]:
    entry = line.result.entry
    measured = [f"{line.measured}/{line.planned}"] if line.rates else []
    cells = (
        f"{line.label} ({line.outcome})" if line.outcome else line.label,
        entry.family,
        f"{entry.id} {entry.title}{' (strict)' if line.gate else ''}",
        "; ".join(measured + line.remarks),
        _rate(line.violations),
        line.violations.worst_case if line.violations else "",
        _rate(line.misses),
    )
    return [text(cell) for cell in cells]


def _rate(rate: Rate | None) -> str:
    return f"{rate.fraction} ({rate.interval})" if rate and rate.measure.n else ""


def _waived(view: Overview) -> Iterator[str]:
    for heading, topics in set_aside(view.checks).items():
        yield f"### {heading}"
        yield "\n".join(line for topic in topics for line in _set_aside(view, topic))


def _set_aside(view: Overview, topic: Topic) -> Iterator[str]:
    if topic.faults[0].is_known and not view.run.report.verbose:
        yield _briefly(view, topic)
        return
    shown, id = _first(view, topic.faults, _MOST_ITEMS), text(topic.entry.id)
    for fault in shown:
        yield f"- {fault.status} {id}: {_fault(view, fault)} *Waived:* {text(fault.waiver or '')}"
    if hidden := len(topic.faults) - len(shown):
        yield f"- and {hidden:,} more of {id}"


def _clauses(coverage: Coverage, verbose: bool) -> Iterator[str]:
    yield f"### Evidence for {text(coverage.title)}"
    yield f"{DISCLAIMER} {text(coverage.framework.note)}".strip()
    if coverage.with_evidence:
        rows = (
            (
                text(f"{e.clause.id} {e.clause.title}"),
                e.status,
                text(e.summary),
                text(" ".join(e.remarks(verbose))),
            )
            for e in coverage.with_evidence
        )
        yield table(("Clause", "Worst result", "Evidence", "Note"), rows)
    if coverage.without_evidence:
        gaps = (text(f"{clause.id} {clause.title}") for clause in coverage.without_evidence)
        yield f"**No evidence:** {'; '.join(gaps)}"


def _not_counted(view: Overview) -> Iterator[str]:
    for heading, items in view.notes:
        yield from _folded(view, heading, items)
    reasons = [f"{some(ids, 8)}: {why}" for why, ids in by_reason(view.checks).items()]
    if reasons:
        heading = f"{count(view.counts['NOT_CHECKED'], 'result')} NOT_CHECKED, which is not a pass"
        yield from _folded(view, heading, reasons)


def _folded(view: Overview, heading: str, items: Sequence[str]) -> Iterator[str]:
    most = len(items) if view.run.report.verbose else _MOST_ROWS
    yield f"<details><summary>{heading}</summary>"
    yield "\n".join(f"- {text(item)}" for item in items[:most])
    yield f"and {len(items) - most:,} more" if len(items) > most else ""
    yield "</details>"


def _record(view: Overview) -> Iterator[str]:
    if view.next_steps:
        yield code(line for s in view.next_steps for line in (f"# {s.purpose}", s.command))
    if view.run.folder is None or not (view.run.sealed or view.run.resumable):
        return
    if view.run.sealed:
        yield f"Head `{view.run.head}`. To check that the run is unaltered:"
    else:
        yield "To finish the run:"
    yield code([view.command("verify" if view.run.sealed else "resume")])


def _first(view: Overview, items: Sequence[T], most: int) -> Sequence[T]:
    return items if view.run.report.verbose else items[:most]
