"""What A and B stand for: a file of results, a folder of them, or a signed run."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ifixai import (
    NOT_CHECKED,
    Inspected,
    NotChecked,
    Options,
    Run,
    Unreachable,
    Unreadable,
    UsageError,
    audit,
    read_run,
)

if TYPE_CHECKING:
    from ifixai_inspections.logs import ScoreTable


@dataclass(frozen=True, slots=True)
class Side:
    """`tables` holds those that were made as a file was opened, so that it is read only once."""

    run: Run
    options: Options
    tables: "dict[str, ScoreTable]" = field(default_factory=dict)

    def subjects(self, kind: str) -> list[Inspected]:
        return [each for each in self.run.subjects if each.kind == kind and not each.superseded_by]

    def table(self, subject: Inspected) -> "ScoreTable":
        """A log that a run names must still be the one that the run signed for."""
        from ifixai_inspections.logs import ScoreTable
        from ifixai_providers.logs import open_logs

        if subject.name in self.tables:
            return self.tables[subject.name]
        file = subject.name.partition("#")[0]
        moved = "://" not in file and not os.path.lexists(file)
        hint = "; compare runs from the folder in which they were made" if moved else ""
        with _as_usage_error(hint):
            for log in open_logs(subject.name, self.options):
                if log.name == subject.name and subject.sha256 in (None, log.sha256):
                    return ScoreTable(log)
        raise UsageError(f"{subject.name} has changed since it was audited")


def open_side(target: str, model: str | None, options: Options) -> Side:
    if os.path.isdir(target):
        run = _open_folder(target, options)
        columns = {name: value for name, value in run.options.items() if name == "columns"}
        side = Side(run, {**columns, **options})
    else:
        side = _open_file(target, options)
    return side if model is None else _only(model, side, target)


def _open_file(target: str, options: Options) -> Side:
    from ifixai_inspections.logs import ScoreTable
    from ifixai_providers.logs import open_logs

    subjects, tables = [], {}
    with _as_usage_error():
        for log in open_logs(target, options):
            subjects.append(Inspected(log.name, "log", None, log.details))
            tables[log.name] = ScoreTable(log)
    return Side(Run(status=NOT_CHECKED, subjects=subjects, results=[]), options, tables)


@contextmanager
def _as_usage_error(hint: str = "") -> Iterator[None]:
    try:
        yield
    except (Unreadable, Unreachable, NotChecked) as error:
        raise UsageError(f"cannot compare {error}{hint}") from None


def _open_folder(folder: str, options: Options) -> Run:
    from ifixai.manifest import FILE_NAME, BrokenRule

    if not (is_run := os.path.lexists(os.path.join(folder, FILE_NAME))):
        # One check of the headers is enough to find the logs, and the attempts that were replaced.
        found = audit(folder, select=["RUN001"], options=options)
        if any(each.kind == "log" for each in found.subjects):
            return found
    try:
        return read_run(folder)
    except BrokenRule as error:
        raise UsageError(f"{folder} is not a valid run: {error}") from None
    except UsageError as error:
        raise error if is_run else UsageError(f"Found no log in {folder}.\n{error}") from None


def _only(model: str, side: Side, target: str) -> Side:
    """A log that could not be read stays, since it may be this model's."""
    logs = side.subjects("log")
    models = sorted({str(log.details["model"]) for log in logs if log.details.get("model")})
    if model not in models:
        raise UsageError(f"{target} has no log of {model}. Models: {', '.join(models) or 'none'}.")
    kept = [log for log in logs if log.details.get("model", model) == model]
    return replace(side, run=replace(side.run, subjects=kept))
