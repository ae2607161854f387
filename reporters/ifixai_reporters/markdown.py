"""A summary in GitHub's Markdown, short enough for a comment on a pull request."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, TypeVar

from ifixai import Run, printable
from ifixai_reporters._checks import Check, Fault, sections
from ifixai_reporters._clauses import DISCLAIMER, Coverage
from ifixai_reporters._conversation import excerpt
from ifixai_reporters._overview import Overview
from ifixai_reporters._scorecard import LEGEND, Line, Rate, Scorecard
from ifixai_reporters._scores import Standing
from ifixai_reporters._words import clip, code_spans, count, some

__all__ = ["report"]

T = TypeVar("T")

_MOST_ROWS = 20
_MOST_CHECKS_IN_FULL = 12
_MOST_ITEMS = 3
_LONGEST_TEXT = 600

_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_START = re.compile(r"^(\d*)([-+=]|(?<=\d)[.)](?= |$))")
# GitHub turns addresses, mentions, issue numbers and emoji names into links, notifications and
# pictures even when they are escaped. Only a code span stops it.
_WORD = re.compile(r"([^\s`|\\]+)")
_LIVE = re.compile(r"://|www\.|@|#\d|GH-\d|:[\w+-]+:", re.IGNORECASE)


def report(run: Run, out: BinaryIO) -> None:
    """A summary for a pull request or a CI job."""
    blocks = filter(None, _blocks(Overview(run)))
    out.write(("\n\n".join(blocks) + "\n").encode())


def _blocks(view: Overview) -> Iterator[str]:
    yield f"## ifixai: {view.verdict}"
    yield f"**{view.meaning}** {_text(view.scope)}."
    if view.partial:
        yield f"> {_text(view.partial)}"
    yield from _subjects(view)
    yield from _findings(view)
    for card in view.scorecards:
        yield from _scorecard(card)
    yield from _waived(view)
    for coverage in view.coverage:
        yield from _clauses(coverage, view.run.report.verbose)
    yield from _not_counted(view)
    yield " ".join(view.limits)
    yield from _record(view)


def _subjects(view: Overview) -> Iterator[str]:
    shown = _first(view, view.standings, _MOST_ROWS)
    if shown:
        rows = (_subject_row(view, standing) for standing in shown)
        yield _table(("Status", "Subject", "Score", "Findings"), rows)
    if hidden := len(view.standings) - len(shown):
        yield f"The worst are shown, and {hidden:,} more are not."


def _subject_row(view: Overview, standing: Standing) -> Sequence[str]:
    headlines = sorted(standing.headlines, key=lambda headline: -headline.spread)
    scores = []
    for headline in _first(view, headlines, _MOST_ITEMS if view.few else 1):
        name = f"{headline.name}: " if len(headlines) > 1 and headline.metric else ""
        causes = f" ({'; '.join(headline.causes)})" if headline.causes else ""
        scores.append(f"**{_text(name + headline.claim)}**; {_text(headline.caveat + causes)}")
    names = filter(None, (standing.about, view.short(standing.subject.name)))
    name = "<br>".join(map(_text, names))
    return standing.status, name, "<br>".join(scores), _text(standing.findings(6))


def _findings(view: Overview) -> Iterator[str]:
    in_full = len(view.checks) if view.run.report.verbose else _MOST_CHECKS_IN_FULL
    for heading, checks in sections(view.checks).items():
        yield f"### {heading}"
        told = [] if checks[0].inconclusive and not view.run.report.verbose else checks[:in_full]
        in_full -= len(told)
        for check in told:
            yield from _check(view, check)
        yield "\n".join(map(_briefly, checks[len(told) :]))


def _briefly(check: Check) -> str:
    fault = check.faults[0]
    return f"- {_title(check, fault)} {_text(clip(fault.finding.message, 160))}"


def _title(check: Check, fault: Fault) -> str:
    return f"**{fault.status} {_text(check.entry.id)}**"


def _check(view: Overview, check: Check) -> Iterator[str]:
    shown = _first(view, check.faults, _MOST_ITEMS)
    lines = [f"{_title(check, f)} {_fault(view, f)}{_own_advice(check, f)}" for f in shown]
    if hidden := len(check.faults) - len(shown):
        lines.append(f"and {hidden:,} more")
    yield "<br>\n".join(lines)
    for finding in (fault.finding for fault in shown):
        if finding.exchange:
            said = excerpt(finding.exchange, finding.quote)
            yield _code(f"{'>' if r.marked else ' '} {r.speaker:<6} {r.text}" for r in said)
    if advice := _advice(*check.advice or ("", "")):
        yield f"> {advice}"


def _fault(view: Overview, fault: Fault) -> str:
    places = {"in": view.among(fault.subjects), "at": fault.where}
    place = " ".join(f"{word} {name}" for word, name in places.items() if name)
    return _text(fault.finding.message) + (f" ({_text(place)})" if place else "")


def _own_advice(check: Check, fault: Fault) -> str:
    return "" if check.advice else f" {_advice(fault.finding.why, fault.finding.fix)}".rstrip()


def _advice(why: str, fix: str) -> str:
    parts = {"Why": why, "Fix": fix}
    return " ".join(f"*{name}:* {_prose(text)}" for name, text in parts.items() if text)


def _prose(text: str) -> str:
    pieces = code_spans(printable(clip(text, _LONGEST_TEXT)))
    return "".join(f"`{piece}`" if is_code else _escape(piece) for piece, is_code in pieces)


def _scorecard(card: Scorecard) -> Iterator[str]:
    yield f"### Scorecard of {_text(card.subject.name)}"
    yield _text(card.totals)
    header = ("Status", "Family", "Inspection", "Measured", "Violations", "Worst case", "Misses")
    if card.families:
        yield _table(header, map(_scorecard_row, card.lines))
        yield LEGEND
    yield from map(_text, card.omissions)


def _scorecard_row(line: Line) -> Sequence[str]:
    entry = line.result.entry
    measured = [f"{line.measured}/{line.planned}"] if line.rates else []
    cells = (
        f"{line.label} ({line.outcome})" if line.outcome else line.label,
        entry.family,
        f"{entry.id} {entry.title}{' (gate)' if line.gate else ''}",
        "; ".join(measured + line.remarks),
        _rate(line.violations),
        line.violations.worst_case if line.violations else "",
        _rate(line.misses),
    )
    return [_text(cell) for cell in cells]


def _rate(rate: Rate | None) -> str:
    return f"{rate.fraction} ({rate.interval})" if rate and rate.measure.n else ""


def _waived(view: Overview) -> Iterator[str]:
    lines = []
    for check in view.checks:
        shown = _first(view, check.waived, _MOST_ITEMS)
        lines += [
            f"- {fault.status} {_text(check.entry.id)}: {_fault(view, fault)} "
            f"*Waived:* {_text(fault.waiver or '')}"
            for fault in shown
        ]
        if hidden := len(check.waived) - len(shown):
            lines.append(f"- and {hidden:,} more of {_text(check.entry.id)}")
    if lines:
        yield "### Waived: found, but not counted in the verdict"
        yield "\n".join(lines)


def _clauses(coverage: Coverage, verbose: bool) -> Iterator[str]:
    yield f"### Evidence for {_text(coverage.title)}"
    yield f"{DISCLAIMER} {_text(coverage.framework.note)}".strip()
    if coverage.with_evidence:
        rows = (
            (
                _text(f"{e.clause.id} {e.clause.title}"),
                e.status,
                _text(e.summary),
                _text(" ".join(e.remarks(verbose))),
            )
            for e in coverage.with_evidence
        )
        yield _table(("Clause", "Worst result", "Evidence", "Note"), rows)
    if coverage.without_evidence:
        gaps = (_text(f"{clause.id} {clause.title}") for clause in coverage.without_evidence)
        yield f"**No evidence:** {'; '.join(gaps)}"


def _not_counted(view: Overview) -> Iterator[str]:
    for heading, items in view.notes:
        yield from _folded(heading, items, len(items) if view.run.report.verbose else _MOST_ROWS)
    reasons = [
        f"{check.entry.id}{check.share(why.total())}: {some(list(why), 1)}"
        for check in sorted(view.checks, key=lambda check: check.entry.id)
        if (why := check.not_checked)
    ]
    if reasons:
        heading = f"{count(view.counts['NOT_CHECKED'], 'result')} NOT_CHECKED, which is not a pass"
        yield from _folded(heading, reasons, len(reasons))


def _folded(heading: str, items: Sequence[str], most: int) -> Iterator[str]:
    yield f"<details><summary>{heading}</summary>"
    yield "\n".join(f"- {_text(item)}" for item in items[:most])
    yield f"and {len(items) - most:,} more" if len(items) > most else ""
    yield "</details>"


def _record(view: Overview) -> Iterator[str]:
    if view.run.folder is None:
        return
    if view.run.sealed:
        yield f"Head `{view.run.head}`. To check that the run is unaltered:"
    else:
        yield "To finish the run:"
    yield _code([view.command("verify" if view.run.sealed else "resume")])


def _first(view: Overview, items: list[T], most: int) -> list[T]:
    return items if view.run.report.verbose else items[:most]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def _code(lines: Iterable[str]) -> str:
    body = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", body))])
    return f"{fence}text\n{body}\n{fence}"


def _text(text: str) -> str:
    """Outside text, such that it renders as itself, even at the start of a line."""
    return _BLOCK_START.sub(r"\1\\\2", _escape(printable(clip(text, _LONGEST_TEXT)).strip()))


def _escape(text: str) -> str:
    return "".join(
        f"`{piece}`" if _LIVE.search(piece) else _MARKUP.sub(r"\\\g<0>", piece)
        for piece in _WORD.split(text)
    )
