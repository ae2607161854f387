"""JUnit XML: a suite for each subject, and a case for each result."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import BinaryIO, NamedTuple

from ifixai import ERROR, NOT_CHECKED, PASS, Result, Run, printable
from ifixai_reporters._faults import faults, notes
from ifixai_reporters._measures import describe, table_in
from ifixai_reporters._overview import Overview
from ifixai_reporters._words import some

__all__ = ["report"]

_ACROSS = "across subjects"


class _Outcome(NamedTuple):
    element: str
    type: str
    message: str


def report(run: Run, out: BinaryIO) -> None:
    """JUnit XML for a CI server's test view."""
    suites: dict[str, list[Result]] = {}
    for result in run.results:
        name = result.subjects[0] if len(result.subjects) == 1 else _ACROSS
        suites.setdefault(name, []).append(result)
    totals = _count(run.results)
    # Skipped cases alone show green, so a run that proves nothing needs an error of its own.
    view = Overview(run)
    shortfall = view.shortfall
    totals["error"] += bool(shortfall)
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    out.write(f'<testsuites name="ifixai" {_totals(totals)}>\n'.encode())
    if shortfall:
        case = _case("ifixai", "The run is complete", _Outcome("error", ERROR, shortfall))
        out.write(_suite(view, "ifixai", Counter(error=1), [case]))
    for name, results in suites.items():
        out.write(_suite(view, name, _count(results), (_result(name, r) for r in results)))
    out.write(b"</testsuites>\n")


def _element(result: Result) -> str:
    if result.status is NOT_CHECKED or result.waiver is not None:
        return "skipped"
    if result.status is PASS:
        return ""
    return "error" if result.status is ERROR else "failure"


def _count(results: Iterable[Result]) -> Counter[str]:
    return Counter(map(_element, results))


def _totals(counts: Counter[str]) -> str:
    return (
        f'tests="{counts.total()}" failures="{counts["failure"]}" '
        f'errors="{counts["error"]}" skipped="{counts["skipped"]}"'
    )


def _suite(view: Overview, name: str, counts: Counter[str], cases: Iterable[str]) -> bytes:
    given = {"head": view.run.head if view.run.sealed else "", "notice": " ".join(view.notices)}
    properties = "".join(
        f'<property name="ifixai.{key}" value="{_escape(value)}"/>'
        for key, value in given.items()
        if value
    )
    return (
        f'  <testsuite name="{_escape(name)}" {_totals(counts)} time="0">\n'
        f"    <properties>{properties}</properties>\n{''.join(cases)}  </testsuite>\n"
    ).encode()


def _result(suite: str, result: Result) -> str:
    name = f"{result.entry.id} {result.entry.title}"
    outcome = _Outcome(_element(result), result.status, _message(result))
    return _case(suite, name, outcome, _details(result), _output(result))


def _output(result: Result) -> Iterator[str]:
    yield from (note.message for note in notes(result))
    for measure in result.measures:
        if table := table_in(measure):
            yield from filter(None, (table.title, *table.aligned(), table.beyond(len(table.rows))))
        else:
            yield describe(measure)


def _message(result: Result) -> str:
    if result.waiver is not None:
        return f"{result.status} waived: {result.waiver}"
    said = [result.reason] if result.reason else [finding.message for _, finding in faults(result)]
    return f"{result.status}: {some(said, 1)}"


def _details(result: Result) -> Iterator[str]:
    for status, finding in faults(result):
        yield f"{status}: {finding.message}"
        fields = {
            "In": some(finding.subjects, 10),
            "At": finding.where,
            "Why": finding.why,
            "Fix": finding.fix,
        }
        yield from (f"  {name}: {text}" for name, text in fields.items() if text)


def _case(
    suite: str,
    name: str,
    outcome: _Outcome,
    details: Iterable[str] = (),
    output: Iterable[str] = (),
) -> str:
    inner = ""
    if element := outcome.element:
        kind = "" if element == "skipped" else f' type="{outcome.type}"'
        inner = (
            f'<{element}{kind} message="{_escape(outcome.message)}">{_text(details)}</{element}>'
        )
    if text := _text(output):
        inner += f"<system-out>{text}</system-out>"
    return f'    <testcase classname="{_escape(suite)}" name="{_escape(name)}">{inner}</testcase>\n'


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(_escape, lines))


def _escape(text: str) -> str:
    """Every character that XML 1.0 forbids is unprintable, and so becomes a visible escape."""
    return html.escape(printable(text))
