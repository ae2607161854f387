"""The console's findings: what is wrong, where, why it matters, the fix, and how to see it."""

from collections.abc import Iterable

from ifixai import WARN
from ifixai_reporters import _commands
from ifixai_reporters._checks import EXPLAINED, Topic, set_aside, symptoms
from ifixai_reporters._conversation import Remark, excerpt
from ifixai_reporters._excerpts import excerpts
from ifixai_reporters._faults import Fault, Section
from ifixai_reporters._overview import Overview
from ifixai_reporters._words import clip, count, some
from ifixai_reporters.console._screen import INDENT, Screen, Span

_MOST_FAULTS, _MOST_FAULTS_IN_LOGS = 10, 3
_MOST_EXPLAINED = 3
_MOST_NAMED = 3
_LONGEST_MESSAGE = 800


def findings(screen: Screen, view: Overview) -> None:
    """Past the first few checks on logs, the why and the fix are left to `--verbose`."""
    verbose, explained = view.run.report.verbose, 0
    for section, topics in view.sections.items():
        if section is Section.ADVICE and not verbose:
            continue
        screen.heading(section.value)
        if section is Section.INCONCLUSIVE and not verbose:
            _inconclusive(screen, view, topics)
            continue
        told = None
        for topic in topics:
            explained += topic.faults[0].of_logs
            if not verbose and topic.faults[0].of_logs and explained > _MOST_EXPLAINED:
                _briefly(screen, view, topic, apart=explained == _MOST_EXPLAINED + 1)
            else:
                _topic(screen, view, topic, repeats=told is not None and topic.advice == told)
                told = topic.advice
    if verbose and (explained_away := symptoms(view.checks)):
        screen.heading(EXPLAINED)
        for topic in explained_away:
            _topic(screen, view, topic)


def advice(screen: Screen, view: Overview) -> None:
    """Two lines at most: the first piece of advice, and then its fix or the others."""
    topics = view.sections.get(Section.ADVICE)
    if not topics or view.run.report.verbose:
        return
    first, *others = topics
    screen.line()
    screen.fit(("Advice: ", "dim"), _gist(view, first))
    if len(others) > 1:
        ids = some([topic.entry.id for topic in others], 6)
        screen.fit(" " * 8, (f"also {ids} (--verbose explains)", "dim"))
    elif others:
        screen.fit(" " * 8, _gist(view, others[0]))
    elif fix := first.faults[0].finding.fix:
        screen.fit(" " * 8, (fix, "dim"))


def waived(screen: Screen, view: Overview) -> None:
    """What the baseline already had is only named: whoever gates on one wants the news."""
    for heading, topics in set_aside(view.checks).items():
        screen.heading(heading)
        if topics[0].faults[0].is_known and not view.run.report.verbose:
            screen.wrap("  ", ", ".join(_named(view, topic) for topic in topics))
            continue
        for topic in topics:
            _topic(screen, view, topic)


def _named(view: Overview, topic: Topic) -> str:
    among = f" ({count(len(topic.subjects), view.noun)})" if view.kinds.total() > 1 else ""
    return topic.entry.id + among


def _gist(view: Overview, topic: Topic) -> str:
    fault = topic.faults[0]
    return f"{_named(view, topic)} {_novelty(fault)}{fault.finding.message}"


def _lead(fault: Fault) -> tuple[Span, ...]:
    return (fault.status, fault.status), f" {fault.entry.id} {_novelty(fault)}"


def _novelty(fault: Fault) -> str:
    return f"({fault.novelty}) " if fault.novelty else ""


def _inconclusive(screen: Screen, view: Overview, topics: list[Topic]) -> None:
    alike: dict[tuple[str, str], list[str]] = {}
    for topic in topics:
        for fault in topic.faults:
            key = fault.finding.message, view.among(fault.subjects)
            alike.setdefault(key, []).append(topic.entry.id)
    for (message, among), ids in alike.items():
        screen.wrap("  ", (WARN, WARN), " ", ", ".join(ids))
        screen.wrap(INDENT, message)
        _field(screen, "In", among)


def _briefly(screen: Screen, view: Overview, topic: Topic, apart: bool) -> None:
    fault = topic.faults[0]
    if apart:
        screen.line()
    message = clip(fault.finding.message, _LONGEST_MESSAGE)
    screen.wrap("  ", *_lead(fault), message + _rest(topic))
    _symptoms(screen, view, fault)
    _command(screen, view, fault)
    if not fault.names_samples and (among := view.among(fault.subjects)):
        screen.line(INDENT, ("In:  ", "dim"), among)


def _rest(topic: Topic) -> str:
    return f" (and {len(topic.faults) - 1:,} more like it)" if topic.faults[1:] else ""


def _topic(screen: Screen, view: Overview, topic: Topic, repeats: bool = False) -> None:
    most = (_MOST_FAULTS_IN_LOGS if view.few else 1) if topic.faults[0].of_logs else _MOST_FAULTS
    shown = topic.faults if view.run.report.verbose else topic.faults[:most]
    shared = topic.advice
    screen.line()
    for fault in shown:
        _fault(screen, view, fault)
        if fault.waiver is None and repeats and fault is shown[-1]:
            screen.wrap(INDENT, ("Why and fix: as above.", "dim"))
        elif fault.waiver is None and (shared is None or fault is shown[-1]):
            _advice(screen, view, *shared or (fault.finding.why, fault.finding.fix))
        _command(screen, view, fault)
    if hidden := topic.faults[len(shown) :]:
        subjects = {name for fault in hidden for name in fault.subjects}
        where = "" if view.few or not subjects else f" in {count(len(subjects), view.noun)}"
        screen.wrap(INDENT, (f"and {len(hidden):,} more{where} (--verbose lists them)", "dim"))


def _fault(screen: Screen, view: Overview, fault: Fault) -> None:
    finding, verbose = fault.finding, view.run.report.verbose
    message = finding.message if verbose else clip(finding.message, _LONGEST_MESSAGE)
    screen.wrap("  ", *_lead(fault), (message, "bold"))
    _subjects(screen, view, fault.subjects)
    if verbose or not fault.names_samples:
        _field(screen, "At", fault.where)
    _field(screen, "From", fault.cause)
    _field(screen, "Waived", "" if fault.is_known else fault.waiver or "")
    if finding.exchange:
        _remarks(screen, excerpt(finding.exchange, finding.quote), 6)
    _samples(screen, view, fault)
    _symptoms(screen, view, fault)


def _samples(screen: Screen, view: Overview, fault: Fault) -> None:
    for sample in excerpts(fault.finding) if view.run.report.verbose else ():
        screen.wrap(INDENT, (sample.title, "dim"))
        _remarks(screen, sample.lines, 8)


def _symptoms(screen: Screen, view: Overview, fault: Fault) -> None:
    for symptom in {(each.entry.id, each.gist): each for each in fault.symptoms}.values():
        lead = INDENT, ("So:  ", "dim"), *_lead(symptom)
        (screen.wrap if view.run.report.verbose else screen.fit)(*lead, symptom.gist)


def _command(screen: Screen, view: Overview, fault: Fault) -> None:
    if command := _commands.samples(view.run, fault):
        screen.line(INDENT, ("See: ", "dim"), command)


def _subjects(screen: Screen, view: Overview, names: list[str]) -> None:
    """A few names get a line each; more are summed up."""
    fit = view.run.report.verbose or len(names) <= _MOST_NAMED
    if not (fit and len(names) < view.kinds.total()):
        _field(screen, "In", view.among(names))
        return
    for at, name in enumerate(names):
        screen.line(INDENT, ("     " if at else "In:  ", "dim"), view.label(name))


def _remarks(screen: Screen, said: Iterable[Remark], width: int) -> None:
    for remark in said:
        bar = "> " if remark.marked else "| "
        screen.wrap(INDENT, (f"{bar}{remark.speaker:<{width}} ", "dim"), remark.bracketed)


def _advice(screen: Screen, view: Overview, why: str, fix: str) -> None:
    if view.few or view.run.report.verbose or not fix:
        _field(screen, "Why", why)
    _field(screen, "Fix", fix)


def _field(screen: Screen, name: str, text: str) -> None:
    if text:
        screen.wrap(INDENT, (f"{name + ':':<4} ", "dim"), text)
