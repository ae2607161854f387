"""A summary for someone with ten seconds. The verdict is first and last."""

from typing import BinaryIO

from ifixai import Run
from ifixai_reporters._clauses import DISCLAIMER, Coverage
from ifixai_reporters._overview import Overview
from ifixai_reporters.console import _findings, _tables
from ifixai_reporters.console._screen import Screen

__all__ = ["report"]

_MOST_NOTED = 3


def report(run: Run, out: BinaryIO) -> None:
    """A summary for the terminal."""
    screen, view = Screen(out, run.report.encoding), Overview(run)
    screen.line((f"VERDICT: {view.verdict}", run.status))
    screen.wrap(view.meaning)
    screen.wrap((view.scope, "dim"))
    if view.partial:
        screen.wrap((view.partial, "WARN"))
    _tables.subjects(screen, view)
    _tables.scorecards(screen, view)
    _findings.findings(screen, view)
    _findings.waived(screen, view)
    if run.report.verbose:
        _findings.measures(screen, view)
        _findings.passed(screen, view)
    for coverage in view.coverage:
        _clauses(screen, coverage, run.report.verbose)
    _notes(screen, view)
    _findings.not_checked(screen, view)
    if view.pressing_limits:
        screen.line()
        screen.wrap((" ".join(view.pressing_limits), "dim"))
    _record(screen, view)
    _closing(screen, view)


def _closing(screen: Screen, view: Overview) -> None:
    """The end of a long report is all that is left on the screen."""
    screen.line()
    scores = [standing.headline for standing in view.standings if standing.headline]
    if len(scores) == 1 and scores[0].spread:
        screen.wrap((f"{scores[0].claim}; {scores[0].caveat}", "bold"))
    screen.wrap(view.meaning)
    screen.line((f"VERDICT: {view.verdict}", view.run.status))


def _clauses(screen: Screen, coverage: Coverage, verbose: bool) -> None:
    screen.heading(f"Evidence for {coverage.title}")
    screen.wrap("  ", (f"{DISCLAIMER} {coverage.framework.note}".strip(), "dim"))
    for evidence in coverage.with_evidence:
        # A status in front of a clause would read as a verdict on the clause.
        screen.wrap(f"  {evidence.clause.id} ", evidence.clause.title)
        rest = evidence.summary.removeprefix(evidence.status)
        screen.wrap((" " * 7 + "worst result ", "dim"), (evidence.status, evidence.status), rest)
        for remark in evidence.remarks(verbose):
            screen.wrap(" " * 7, (remark, "dim"))
    if coverage.without_evidence:
        screen.line("  No evidence:")
    for clause in coverage.without_evidence:
        screen.wrap(f"    {clause.id} ", clause.title)
        if verbose and clause.note:
            screen.wrap(" " * 7, (clause.note, "dim"))


def _notes(screen: Screen, view: Overview) -> None:
    for heading, items in view.notes:
        screen.heading(heading)
        shown = items if view.run.report.verbose else items[:_MOST_NOTED]
        for item in shown:
            screen.wrap("  ", item)
        if hidden := len(items) - len(shown):
            screen.wrap("  ", f"and {hidden:,} more (--verbose lists them)")


def _record(screen: Screen, view: Overview) -> None:
    run = view.run
    if run.folder is None:
        return
    screen.line()
    fields = {
        "Run": str(run.folder),
        "Head": run.head if run.sealed else "",
        "Replays": run.replays,
        "Signer": "the key that you gave" if run.origin_checked else "",
        "Verify": view.command("verify") if run.sealed else "",
        "Finish": "" if run.sealed else view.command("resume"),
    }
    for name, value in fields.items():
        if value:
            screen.line((f"{name + ':':<8} ", "dim"), value)
