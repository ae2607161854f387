"""What the console says of the results that found nothing."""

from ifixai import NOT_CHECKED, PASS
from ifixai_reporters._checks import by_reason
from ifixai_reporters._measures import describe
from ifixai_reporters._overview import Overview
from ifixai_reporters._words import count, some
from ifixai_reporters.console._screen import INDENT, Screen

_MOST_REASONS = 3
_MOST_IDS = 8


def passed(screen: Screen, view: Overview) -> None:
    checks = [check for check in view.checks if check.counts[PASS]]
    if checks:
        screen.heading("Passed")
    for check in sorted(checks, key=lambda check: check.entry.id):
        screen.wrap(f"  {check.entry.id} ", check.entry.title + check.share(check.counts[PASS]))


def measures(screen: Screen, view: Overview) -> None:
    if view.measures:
        screen.heading("Measures")
    for entry, subjects, measure in view.measures:
        among = view.among(subjects)
        screen.wrap(f"  {entry.id} ", describe(measure) + (f" in {among}" if among else ""))


def not_checked(screen: Screen, view: Overview) -> None:
    """Most checks do not apply to most subjects, so only a bare NOT_CHECKED is explained."""
    verbose, total = view.run.report.verbose, view.counts[NOT_CHECKED]
    if not total or not (verbose or view.run.status is NOT_CHECKED):
        return
    screen.heading(f"Not checked ({total:,})")
    reasons = list(by_reason(view.checks).items())
    shown = reasons if verbose else reasons[:_MOST_REASONS]
    for reason, ids in shown:
        screen.wrap("  ", some(ids, len(ids) if verbose else _MOST_IDS))
        screen.wrap(INDENT, (reason, "dim"))
    if hidden := len(reasons) - len(shown):
        screen.wrap("  ", f"and {count(hidden, 'more reason')} (--verbose lists them)")
