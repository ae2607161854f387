"""The demo on one screen: each subject with its score, and what was found in a line or two."""

from ifixai_reporters import _commands
from ifixai_reporters._faults import Section
from ifixai_reporters._overview import Overview
from ifixai_reporters.console._screen import Screen

_INDENT = " " * 5


def tour(screen: Screen, view: Overview) -> None:
    """Scores come first, the narrowest range before the others: it is the usual case."""
    if view.root:
        screen.line((f"Files are in {view.root}", "dim"))
    screen.line()
    doubted = [each for each in view.standings if each.headline and each.headline.spread]
    doubted.sort(key=lambda each: each.headline.spread if each.headline else 0)
    for standing in doubted + [each for each in view.standings if each not in doubted]:
        status, name = standing.status, view.short(standing.subject.name)
        screen.line((status, status), f" {name}  ", (standing.about, "dim"))
        if headline := standing.headline:
            screen.wrap(_INDENT, (f"{standing.title(headline)}; {headline.caveat}", "bold"))
        for fault in standing.counted:
            if not fault.cause and fault.section is not Section.ADVICE:
                screen.wrap(_INDENT, (fault.entry.id, fault.status), " ", fault.finding.message)
                if standing in doubted[:1] and (command := _commands.samples(view.run, fault)):
                    screen.line(_INDENT, ("See: ", "dim"), command)
    if view.run.folder:
        screen.line()
        more = f"{view.command('report')} --report html=demo.html"
        screen.line(("With evidence and fixes: ", "dim"), more)
