"""The console's scorecards of live endpoints."""

from ifixai_reporters._overview import Overview
from ifixai_reporters._scorecard import LEGEND, Line, Scorecard
from ifixai_reporters._words import clip
from ifixai_reporters.console._screen import Screen

_COLUMNS = "{:>9}{:>11}{:>9}{:>6}{:>8}{:>9}"
_HEADER = _COLUMNS.format("measured", "violations", "interval", "worst", "misses", "interval")
_NARROWEST_NAME = 40
_NARROW_INDENT = " " * 6


def scorecards(screen: Screen, view: Overview) -> None:
    for card in view.scorecards:
        _scorecard(screen, card)
    if any(card.families for card in view.scorecards):
        screen.line()
        screen.wrap("  ", (f"{LEGEND} * marks a strict check, which one violation fails.", "dim"))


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
