"""The console's findings: what is wrong, where, why it matters and the fix."""

from ifixai import NOT_CHECKED, PASS, WARN
from ifixai_reporters._checks import Check, Fault, sections
from ifixai_reporters._conversation import excerpt
from ifixai_reporters._overview import Overview
from ifixai_reporters._scores import describe
from ifixai_reporters._words import clip, count
from ifixai_reporters.console._screen import Screen

_INDENT = " " * 7
_MOST_FAULTS = 10
_MOST_FAULTS_AMONG_MANY = 3
_MOST_NAMED = 3
_LONGEST_MESSAGE = 800


def findings(screen: Screen, view: Overview) -> None:
    for heading, checks in sections(view.checks).items():
        screen.heading(heading)
        if checks[0].inconclusive and not view.run.report.verbose:
            _briefly(screen, view, checks)
            continue
        told = None
        for check in checks:
            _faults(screen, view, check, check.faults)
            if check.advice and check.advice == told:
                screen.wrap(_INDENT, ("Why and fix: as above.", "dim"))
            elif check.advice:
                _advice(screen, *check.advice)
            told = check.advice


def waived(screen: Screen, view: Overview) -> None:
    checks = [check for check in view.checks if check.waived]
    if checks:
        screen.heading("Waived: found, but not counted in the verdict")
    for check in checks:
        _faults(screen, view, check, check.waived)


def passed(screen: Screen, view: Overview) -> None:
    checks = [check for check in view.checks if check.counts[PASS]]
    if checks:
        screen.heading("Passed")
    for check in sorted(checks, key=lambda check: check.entry.id):
        screen.wrap(f"  {check.entry.id} ", check.entry.title + check.share(check.counts[PASS]))


def measures(screen: Screen, view: Overview) -> None:
    rest = [
        (check.entry.id, view.among(subjects), measure)
        for check in view.checks
        for subjects, measure in check.other_measures
    ]
    if rest:
        screen.heading("Measures")
    for id, among, measure in rest:
        screen.wrap(f"  {id} ", describe(measure) + (f" in {among}" if among else ""))


def not_checked(screen: Screen, view: Overview) -> None:
    total = view.counts[NOT_CHECKED]
    if not total:
        return
    if not view.run.report.verbose and view.run.status is not NOT_CHECKED:
        screen.line()
        screen.wrap(
            f"{count(total, 'result')} NOT_CHECKED, which is not a pass; --verbose says why."
        )
        return
    screen.heading(f"Not checked ({total:,})")
    by_reason: dict[str, list[str]] = {}
    for check in sorted(view.checks, key=lambda check: check.entry.id):
        for reason, n in check.not_checked.items():
            by_reason.setdefault(reason, []).append(check.entry.id + check.share(n))
    for reason, ids in by_reason.items():
        screen.wrap("  ", ", ".join(ids))
        screen.wrap(_INDENT, (reason, "dim"))


def _briefly(screen: Screen, view: Overview, checks: list[Check]) -> None:
    alike: dict[tuple[str, str], list[str]] = {}
    for check in checks:
        for fault in check.faults:
            key = fault.finding.message, view.among(fault.subjects)
            alike.setdefault(key, []).append(check.entry.id)
    for (message, among), ids in alike.items():
        screen.wrap("  ", (WARN, WARN), " ", ", ".join(ids))
        screen.wrap(_INDENT, message)
        _field(screen, "In", among)


def _faults(screen: Screen, view: Overview, check: Check, faults: list[Fault]) -> None:
    verbose = view.run.report.verbose
    most = _MOST_FAULTS if view.few else 1 if check.is_advice else _MOST_FAULTS_AMONG_MANY
    shown = faults if verbose else faults[:most]
    screen.line()
    for fault in shown:
        finding = fault.finding
        message = finding.message if verbose else clip(finding.message, _LONGEST_MESSAGE)
        screen.wrap("  ", (fault.status, fault.status), f" {check.entry.id} ", (message, "bold"))
        _subjects(screen, view, fault.subjects, 1 if check.is_advice else _MOST_NAMED)
        _field(screen, "At", fault.where)
        _field(screen, "Waived", fault.waiver or "")
        if finding.exchange:
            _exchange(screen, fault)
        if check.advice is None and fault.waiver is None:
            _advice(screen, finding.why, finding.fix)
    if hidden := faults[len(shown) :]:
        subjects = {name for fault in hidden for name in fault.subjects}
        where = "" if view.few else f" in {count(len(subjects), view.noun)}"
        screen.wrap(_INDENT, f"and {len(hidden):,} more{where} (--verbose lists them)")


def _subjects(screen: Screen, view: Overview, names: list[str], most: int) -> None:
    """A few names get a line each; more are summed up."""
    fit = view.run.report.verbose or len(names) <= most
    if not (fit and len(names) < view.kinds.total()):
        _field(screen, "In", view.among(names))
        return
    for at, name in enumerate(names):
        screen.wrap(_INDENT, ("     " if at else "In:  ", "dim"), view.label(name))


def _exchange(screen: Screen, fault: Fault) -> None:
    assert fault.finding.exchange is not None
    for remark in excerpt(fault.finding.exchange, fault.finding.quote):
        bar = "> " if remark.marked else "| "
        text = remark.text, "bold" if remark.marked else ""
        screen.wrap(_INDENT, (f"{bar}{remark.speaker:<6} ", "dim"), text)


def _advice(screen: Screen, why: str, fix: str) -> None:
    _field(screen, "Why", why)
    _field(screen, "Fix", fix)


def _field(screen: Screen, name: str, text: str) -> None:
    if text:
        screen.wrap(_INDENT, (f"{name + ':':<4} ", "dim"), text)
