"""The console's subjects: a few in full with their scores and tables, or many as rows."""

from collections import Counter
from itertools import islice

from ifixai_reporters._checks import tally
from ifixai_reporters._headline import Headline
from ifixai_reporters._measures import Table
from ifixai_reporters._overview import Overview
from ifixai_reporters._scores import Standing
from ifixai_reporters._words import clip, some
from ifixai_reporters.console._screen import Screen

_ALL_ROWS_UP_TO, _WORST_ROWS = 10, 5
_MOST_IN_FULL, _MOST_IN_BRIEF = 4, 40
_MOST_TABLE_ROWS = 10
_LONGEST_METRIC = 36
_NARROWEST_FINDINGS = 28


def subjects(screen: Screen, view: Overview) -> None:
    if view.kinds == {"endpoint": 1} and view.scorecards:
        return  # The scorecard's heading names it.
    if not view.few:
        _rows(screen, view)
        return
    if view.root:
        screen.line((f"Files are in {view.root}", "dim"))
    for standing in view.standings:
        _in_full(screen, view, standing)


def tables(screen: Screen, view: Overview) -> None:
    most = None if view.run.report.verbose else _MOST_TABLE_ROWS
    for table in view.tables:
        screen.heading(table.title)
        _table(screen, table, most)


def _table(screen: Screen, table: Table, most: int | None) -> None:
    header, *rows = table.aligned(most)
    screen.line("  ", (header, "dim"))
    for row in rows:
        screen.line("  ", row)
    if hidden := table.beyond(len(rows)):
        screen.line("  ", (hidden, "dim"))


def _in_full(screen: Screen, view: Overview, standing: Standing) -> None:
    screen.line()
    status = f"{standing.status} " if len(view.standings) > 1 else ""
    ids = f"  {standing.findings(4)}" if status else ""
    screen.line((status, standing.status), view.short(standing.subject.name), (ids, "dim"))
    for line in filter(None, (standing.about, *standing.remarks)):
        screen.wrap("  ", (line, "dim"))
    headlines, figures = standing.headlines, standing.figures
    most = len(headlines) if view.run.report.verbose else _MOST_IN_FULL
    if len(headlines) > most:
        headlines = sorted(headlines, key=lambda each: (not each.corrected, -each.spread))
    for headline in headlines[:most]:
        screen.wrap("  ", (f"{standing.title(headline)}; {headline.caveat}", "bold"))
        if headline.causes:
            screen.wrap("    ", "; ".join(map(str, headline.causes)))
        if headline.review:
            screen.wrap("  ", (headline.review, "bold"))
            while figures:  # They belong to the review, and not to whichever score comes last.
                screen.wrap("    ", figures.pop(0))
    _in_brief(screen, "  ", standing, headlines[most:])
    for figure in figures:
        screen.wrap("  ", figure)


def _in_brief(screen: Screen, indent: str, standing: Standing, headlines: list[Headline]) -> None:
    said = [
        standing.title(headline) + (f" ({headline.range})" if headline.questioned else "")
        for headline in headlines
    ]
    if said:
        screen.wrap(indent, f"also {some(said, _MOST_IN_BRIEF)}")


def _rows(screen: Screen, view: Overview) -> None:
    every = view.run.report.verbose or len(view.standings) <= _ALL_ROWS_UP_TO
    rows = view.standings[: None if every else _WORST_ROWS]
    cells = [(standing.status, *_score(standing)) for standing in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    screen.heading(f"Worst first, in {view.root}" if view.root else "Worst first")
    shared = [r for r in rows[0].remarks if all(r in each.remarks for each in rows)] if rows else []
    indent = " " * (widths[0] + 4)
    narrow = screen.width - sum(widths) < _NARROWEST_FINDINGS
    for standing, row in zip(rows, cells, strict=True):
        status, score, range = (cell.ljust(n) for cell, n in zip(row, widths, strict=True))
        lead = standing.headline
        screen.wrap(
            (f"  {status}  ", standing.status),
            (f"{score}  " if widths[1] else "", "bold"),
            (f"{range}  " if widths[2] else "", "WARN" if lead and lead.questioned else "dim"),
            "" if narrow else standing.findings(4),
        )
        if narrow and standing.findings(4):
            screen.wrap(indent, standing.findings(4))
        _in_brief(screen, indent, standing, [h for h in standing.headlines if h is not lead])
        reviews = (headline.review for headline in standing.headlines if headline.review)
        remarks = (remark for remark in standing.remarks if remark not in shared)
        for line in (*reviews, *standing.figures, *remarks):
            screen.wrap(indent, line)
        name, model = view.short(standing.subject.name), standing.subject.details.get("model")
        named = not model or str(model) in name
        screen.line(indent, (name if named else f"{name} ({model})", "dim"))
    for remark in shared:
        screen.wrap("  ", (f"In each of these: {remark}", "dim"))
    if rest := Counter(each.status.value for each in islice(view.standings, len(rows), None)):
        screen.wrap("  ", f"and {rest.total():,} more: {tally(rest)} (--verbose lists them)")


def _score(standing: Standing) -> tuple[str, str]:
    headline = standing.headline
    if headline is None:
        return "", "unverified" if standing.unverified else ""
    return f"{clip(standing.name_of(headline), _LONGEST_METRIC)} {headline.score}", headline.range
