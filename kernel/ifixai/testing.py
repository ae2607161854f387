"""For a pack's tests: run one installed plugin as the kernel does, with no key and no run folder.

Plugins are named as users name them, so a wrong entry point fails the test too. Install the pack
first, with `pip install -e .`. The seed is 0 unless `options` give another.
"""

import os
import pickle
from collections.abc import AsyncIterator
from io import BytesIO
from typing import Any

from ifixai import _plugins
from ifixai._api import audit, catalogue
from ifixai._exchange import Exchange, Verdict
from ifixai._findings import Measure
from ifixai._inspection import Entry
from ifixai._mappings import load_mapping
from ifixai._pipeline.calls import CallBook
from ifixai._pipeline.context import Session
from ifixai._pipeline.expand import expand_all
from ifixai._pipeline.outcome import Outcome
from ifixai._providers import demo_targets
from ifixai._record import portable
from ifixai._reserved import RESERVED
from ifixai._roles import Context, Options
from ifixai._run import Framework, Inspected, Result, Run
from ifixai._status import ERROR, FAIL
from ifixai._text import suggest

__all__ = [
    "check_mapping",
    "demo_run",
    "run_inspection",
    "run_judge",
    "run_provider",
    "run_reporter",
]


def run_inspection(
    id: str, *targets: str | os.PathLike[str], options: Options | None = None
) -> Result:
    """The result of one inspection on one target, or of an `across` inspection on several.

    An ERROR or an unreadable target raises `AssertionError` with the cause, so that neither can
    be mistaken for the status that a test expects.
    """
    run = audit(targets, select=[id], options=_seeded(options))
    for result in run.results:
        if result.status is ERROR:
            raise AssertionError(f"{result.inspection}: {result.reason}")
        # Only the id for an unreadable subject is reported without having been selected.
        if result.status is FAIL and not result.inspection.startswith(id):
            raise AssertionError(f"{result.subjects[0]}: {result.findings[0].message}")
    results = [result for result in run.results if result.inspection == id]
    if len(results) != 1:
        opened = ", ".join(f"{subject.name} ({subject.kind})" for subject in run.subjects)
        raise AssertionError(
            f"{id} gave {len(results)} results, not one, on: {opened or 'nothing'}. "
            "Name one target of the kind that its entry point starts with."
        )
    return results[0]


def run_judge(
    name: str, exchange: Exchange, criterion: str, *, options: Options | None = None
) -> Verdict:
    """A judge's verdict. Its context works as in a run, except that `ctx.subject` is None.

    A judge that raises, or returns something else, raises `AssertionError` with the cause.
    """
    verdicts = []

    async def ask(subject: None, ctx: Context) -> AsyncIterator[Measure]:
        verdicts.append(await ctx.judge(name, exchange, criterion))
        yield Measure("verdicts", None, len(verdicts))

    outcome = Outcome(Entry(name), [], f"The judge {name}")
    session = Session(None, name, _seeded(options), CallBook(), lambda *record: None)
    session.run([(outcome, ask, ())], lambda outcome: None)
    if outcome.gap:
        raise AssertionError(outcome.gap.reason)
    return verdicts[0]


def run_provider(
    target: str | os.PathLike[str], *, options: Options | None = None
) -> tuple[Inspected, list[Any]]:
    """A target as reports will describe it, and the items that scans will see.

    The parts are pickled first, as for a worker. What the provider raises, such as `Unreadable`,
    reaches the caller.
    """
    found = []
    for each in expand_all([os.fspath(target)], _seeded(options)):
        for subject in each.subjects(_seeded(options)):
            name, items = subject.name if each.claim else each.name, list[Any]()
            for index, part in enumerate(subject.parts):
                try:
                    sent = pickle.dumps(part)
                except Exception as error:
                    fault = f"part {index} of {name} is not picklable: {error}"
                    raise AssertionError(fault) from None
                items += pickle.loads(sent)()
            details, files = (portable(getattr(subject, a, {})) for a in ("details", "files"))
            found.append((Inspected(name, each.kind, subject.sha256, details, files=files), items))
    if len(found) != 1:
        raise AssertionError(f"{target} names {len(found)} targets, not one.")
    return found[0]


def run_reporter(name: str, run: Run) -> bytes:
    """What a reporter writes for a run, such as one from `demo_run` or `ifixai.audit`."""
    out = BytesIO()
    _plugins.load("reporters", name)(run, out)
    return out.getvalue()


def demo_run(kind: str | None = None) -> Run:
    """A run of the providers' demos, made in memory; with a `kind`, of those subjects alone."""
    if not (targets := demo_targets(kind)):
        raise AssertionError(f"No provider has a demo of the kind {kind!r}.")
    return audit(targets, options=_seeded({"demo": True}))


def check_mapping(name: str) -> Framework:
    """Load a mapping as `--map` does, and raise `AssertionError` if it names an unknown id.

    `--map` itself accepts such ids, since they may belong to a pack that is not installed.
    """
    framework = load_mapping(name)
    known = {*RESERVED, *(inspection.id for inspection in catalogue())}
    unknown = [
        f"{clause.id}: no installed check has the id {id}.{suggest(id, known)}"
        for clause in framework.clauses
        for id in clause.inspections
        if id not in known
    ]
    if unknown:
        raise AssertionError("\n".join(unknown))
    return framework


def _seeded(options: Options | None) -> Options:
    return {"seed": 0, **(options or {})}
