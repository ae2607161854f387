"""A summary for someone with ten seconds. The verdict is first and last."""

from itertools import islice
from typing import BinaryIO

from ifixai import ERROR, NOT_CHECKED, Run
from ifixai_reporters._clauses import DISCLAIMER, Coverage
from ifixai_reporters._overview import Overview
from ifixai_reporters.console import _findings, _others, _scorecards, _subjects, _tour
from ifixai_reporters.console._screen import Screen

__all__ = ["report"]

_MOST_NOTED = 3


def report(run: Run, out: BinaryIO) -> None:
    """A summary for the terminal."""
    screen, view = Screen(out, run.report.encoding), Overview(run)
    screen.line((f"VERDICT: {view.verdict}", run.status))
    screen.wrap(view.meaning)
    for warning in filter(None, (view.partial, *view.notices)):
        screen.wrap((warning, "WARN"))
    hint = " (no pass; --verbose says why)" if view.counts[NOT_CHECKED] else ""
    screen.wrap((view.scope("" if run.report.verbose else hint), "dim"))
    if run.options.get("demo") and not (run.report.verbose or view.counts[ERROR]):
        _tour.tour(screen, view)
    else:
        _subjects.subjects(screen, view)
        _scorecards.scorecards(screen, view)
        _findings.findings(screen, view)
    _findings.waived(screen, view)
    _subjects.tables(screen, view)
    if run.report.verbose:
        _others.measures(screen, view)
        _others.passed(screen, view)
    for coverage in view.coverage:
        _clauses(screen, coverage, run.report.verbose)
    _notes(screen, view)
    _others.not_checked(screen, view)
    _findings.advice(screen, view)
    if view.pressing_limits:
        screen.line()
        screen.wrap((" ".join(view.pressing_limits), "dim"))
    _record(screen, view)
    _closing(screen, view)


def _closing(screen: Screen, view: Overview) -> None:
    """The end of a long report is all that is left on the screen."""
    screen.line()
    scored = list(islice((standing for standing in view.standings if standing.headlines), 2))
    if len(scored) == 1 and (headline := scored[0].headline):
        moved = f"{scored[0].title(headline)}; {headline.caveat}" if headline.spread else ""
        reviews = [each.review for each in scored[0].headlines if each.review]
        for line in reviews or filter(None, [moved]):
            screen.wrap((line, "bold"))
    screen.wrap(" ".join([view.meaning, *view.notices]))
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
        shown = items if view.run.report.verbose or len(items) <= _MOST_NOTED else items[:1]
        for item in shown:
            screen.wrap("  ", item)
        if hidden := len(items) - len(shown):
            screen.wrap("  ", f"and {hidden:,} more (--verbose lists them)")


def _record(screen: Screen, view: Overview) -> None:
    run = view.run
    fields: dict[str, str | None] = {step.name: step.command for step in view.next_steps}
    record = {
        "Run": str(run.folder),
        "Head": run.head if run.sealed else "",
        "Replays": run.replays,
        "Against": run.baseline,
        "Signer": "the key that you gave" if run.origin_checked else "",
        "Verify": view.command("verify") if run.sealed else "",
        "Finish": view.command("resume") if run.resumable else "",
    }
    fields |= record if run.folder else {}
    if fields:
        screen.line()
    width = max(map(len, ["Replays", *fields])) + 1
    for name, value in fields.items():
        if value:
            screen.line((f"{name + ':':<{width}} ", "dim"), value)
