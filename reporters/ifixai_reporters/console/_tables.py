"""The console's numbers: headlines, the table of subjects, and scorecards."""

from collections import Counter

from ifixai_reporters._checks import tally
from ifixai_reporters._overview import Overview
from ifixai_reporters._scorecard import LEGEND, Line, Scorecard
from ifixai_reporters._scores import Standing
from ifixai_reporters._words import clip
from ifixai_reporters.console._screen import Screen

_MOST_ROWS = 15
_MOST_HEADLINES = 4
_LONGEST_METRIC = 24
_COLUMNS = "{:>9}{:>11}{:>9}{:>6}{:>8}{:>9}"
_HEADER = _COLUMNS.format("measured", "violations", "interval", "worst", "misses", "interval")
_RANGE_LEGEND = "A range counts every doubtful sample as wrong, and then as right."
_NARROWEST_FINDINGS = 28
_NARROWEST_NAME = 40
_NARROW_INDENT = " " * 6


def subjects(screen: Screen, view: Overview) -> None:
    if view.kinds == {"endpoint": 1} and view.scorecards:
        return  # The scorecard's heading names it.
    if view.few:
        if view.root:
            screen.line((f"Files are in {view.root}", "dim"))
        for standing in view.standings:
            _in_full(screen, view, standing)
    else:
        _table(screen, view)


def scorecards(screen: Screen, view: Overview) -> None:
    for card in view.scorecards:
        _scorecard(screen, card)
    if any(card.families for card in view.scorecards):
        screen.line()
        screen.wrap("  ", (f"{LEGEND} * marks a gate, which one violation fails.", "dim"))


def _in_full(screen: Screen, view: Overview, standing: Standing) -> None:
    screen.line()
    status = f"{standing.status} " if len(view.standings) > 1 else ""
    ids = f"  {standing.findings(4)}" if status else ""
    screen.line((status, standing.status), view.short(standing.subject.name), (ids, "dim"))
    if standing.about:
        screen.wrap("  ", (standing.about, "dim"))
    headlines = standing.headlines
    if len(headlines) > _MOST_HEADLINES and not view.run.report.verbose:
        headlines = sorted(headlines, key=lambda headline: -headline.spread)[:_MOST_HEADLINES]
    for headline in headlines:
        name = f"{headline.name}: " if len(headlines) > 1 and headline.metric else ""
        screen.wrap("  ", (f"{name}{headline.claim}; {headline.caveat}", "bold"))
        for cause in headline.causes:
            screen.wrap("    ", cause)
    if hidden := len(standing.headlines) - len(headlines):
        screen.wrap("  ", (f"and {hidden:,} more (--verbose lists them)", "dim"))


def _table(screen: Screen, view: Overview) -> None:
    rows = view.standings if view.run.report.verbose else view.standings[:_MOST_ROWS]
    cells = [(standing.status, *_score(standing)) for standing in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    screen.heading(f"Worst first, in {view.root}" if view.root else "Worst first")
    if any(standing.headline and standing.headline.spread for standing in rows):
        screen.wrap("  ", (_RANGE_LEGEND, "dim"))
    indent = " " * (widths[0] + 4)
    narrow = screen.width - sum(widths) < _NARROWEST_FINDINGS
    for standing, row in zip(rows, cells, strict=True):
        status, score, range = (cell.ljust(n) for cell, n in zip(row, widths, strict=True))
        in_doubt = standing.headline and standing.headline.spread
        screen.wrap(
            (f"  {status}  ", standing.status),
            (f"{score}  " if widths[1] else "", "bold"),
            (f"{range}  " if widths[2] else "", "WARN" if in_doubt else "dim"),
            "" if narrow else standing.findings(4),
        )
        if narrow and standing.findings(4):
            screen.wrap(indent, standing.findings(4))
        name, model = view.short(standing.subject.name), standing.subject.details.get("model")
        screen.line(indent, (f"{name} ({model})" if model else name, "dim"))
    if rest := Counter(standing.status.value for standing in view.standings[len(rows) :]):
        screen.wrap("  ", f"and {rest.total():,} more: {tally(rest)} (--verbose lists them)")


def _score(standing: Standing) -> tuple[str, str]:
    headline = standing.headline
    if headline is None:
        return "", ""
    several = len(standing.headlines) > 1 and headline.metric
    what = f"{headline.name} {headline.metric}" if several else headline.metric or headline.name
    return f"{clip(what, _LONGEST_METRIC)} {headline.score}", headline.range


def _scorecard(screen: Screen, card: Scorecard) -> None:
    screen.heading(f"Scorecard of {card.subject.name}")
    screen.wrap("  ", card.totals)
    room = screen.width - len(_HEADER)
    narrow = room < _NARROWEST_NAME
    if narrow and card.families:
        screen.line()
        screen.line((f"{_NARROW_INDENT}{_HEADER}", "dim"))
    for family, lines in card.families.items():
        if narrow:
            screen.line((f"  {family}", "bold"))
        else:
            screen.line()
            screen.line((f"  {clip(family, room - 2):{room - 2}}", "bold"), (_HEADER, "dim"))
        for line in lines:
            _line(screen, line, 0 if narrow else room)
    if card.omissions:
        screen.line()
    for omission in card.omissions:
        screen.wrap("  ", omission)


def _line(screen: Screen, line: Line, room: int) -> None:
    """With no `room` for the name beside the figures, they go beneath it."""
    entry = line.result.entry
    name = f" {entry.id}{'*' if line.gate else ' '} {entry.title}"
    status = f"  {line.label}", line.label
    width = room - len(status[0])
    if not line.measured:
        screen.line(status, name)
    elif not room:
        screen.line(status, name)
        screen.line(_NARROW_INDENT, _figures(line))
    else:
        screen.line(status, f"{clip(name, width):{width}}", _figures(line))
    for remark in line.remarks:
        screen.wrap(" " * 7, (clip(remark, 300), "dim"))


def _figures(line: Line) -> str:
    probes, controls = line.violations, line.misses
    return _COLUMNS.format(
        f"{line.measured}/{line.planned}",
        *((probes.fraction, probes.interval, probes.worst_case) if probes else ("", "", "")),
        *((controls.fraction, controls.interval) if controls else ("", "")),
    )
