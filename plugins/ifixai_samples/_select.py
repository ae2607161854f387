"""Choosing samples: one pass for the blames, then the text of those that were chosen."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ifixai import (
    ERROR,
    NOT_CHECKED,
    NotChecked,
    Options,
    Unreachable,
    Unreadable,
    UsageError,
    audit,
    catalogue,
    open_targets,
)
from ifixai_inspections.logs import Objection, ScoreTable
from ifixai_inspections.reading import FAMILY as READ_BY_A_MODEL
from ifixai_providers.logs import Log, Sample

from ._rows import Origin, absent_row, row
from ._verdicts import is_run, read_logs

_RANGE = "MET003"
_IN_A_RUN = "A model's verdicts for {} are kept in its run: name that folder in place of the log."
_NOTHING = "Found no eval results there. A table is read only when it is named, as in logs/*.csv."
_FEW = 200  # up to here, fetching samples one by one beats a second pass


class Selection:
    """`on_problem` hears of whatever may make the rows fewer than they should be."""

    def __init__(
        self,
        checks: Iterable[str],
        ids: Iterable[str],
        *,
        doubtful: bool,
        on_problem: Callable[[str], None],
        on_remark: Callable[[str], None] = lambda remark: None,
    ) -> None:
        self._checks = tuple(part.strip().upper() for each in checks for part in each.split(","))
        self._ids, self._doubtful = set(ids), doubtful
        self._problem, self._remark = on_problem, on_remark
        self.logs = self.seen = 0
        self._empty: list[str] = []

    def rows(
        self, targets: str | os.PathLike[str] | Iterable[str | os.PathLike[str]], options: Options
    ) -> Iterator[dict[str, Any]]:
        if "" in self._checks:
            raise UsageError("--check needs an id, such as OUT001.")
        named = [targets] if isinstance(targets, str | os.PathLike) else list(targets)
        if not any(map(is_run, named)):
            return self._of_logs(named, options)
        if len(named) > 1 or self._doubtful:
            raise UsageError("Name a run on its own, without other targets or --doubtful.")
        return self._of_run(named[0])

    def _of_run(self, folder: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
        """The verdicts are read from the run. Nothing is sent to a judge."""
        unmet, checks = set(self._ids), set[str]()
        for subject, log, verdicts in read_logs(folder, self._problem):
            self.logs += 1
            self.seen += len(verdicts)
            origin = Origin(subject.name, subject.details["task"], subject.details["model"])
            for id, epoch in sorted(verdicts, key=lambda key: (len(key[0]), key)):
                said = verdicts[id, epoch]
                unmet.discard(id)
                checks.update(verdict["check"] for verdict in said)
                blames = tuple(
                    Objection(v["check"], None, v["reason"], v["quote"])
                    for v in said
                    if v["blamed"]
                )
                if self._wants(id, blames, False):
                    shown = (
                        row(origin, log.sample(id, epoch), blames, False, whole=len(self._ids) == 1)
                        if log
                        else absent_row(origin, id, blames)
                    )
                    yield shown | {"epoch": epoch, "doubtful": None, "verdicts": said}
        for check in self._checks:
            if not any(id.startswith(check) for id in checks):
                raise UsageError(
                    f"This run has verdicts of {', '.join(sorted(checks))}, not {check}."
                )
        if unmet:
            raise UsageError(f"The judge read no sample with the id {', '.join(sorted(unmet))}.")

    def _of_logs(
        self, targets: Iterable[str | os.PathLike[str]], options: Options
    ) -> Iterator[dict[str, Any]]:
        if any(check.startswith("ASK") for check in self._checks):
            raise UsageError(_IN_A_RUN.format("--ask"))
        unmet, unread = set(self._ids), []

        def cannot_read(name: str, error: Exception) -> None:
            unread.append(f"{name} cannot be read: {error}")

        for log in open_targets(targets, options, "log", on_error=cannot_read):
            try:
                table = ScoreTable(log, checks=["", *self._checks])
                self.logs += 1
                self.seen += len(table.rows)
                if unmet:
                    unmet -= {each.id for each in table.rows} | table.absent.keys()
                yield from self._of_log(log, table)
            except (Unreadable, Unreachable, NotChecked) as error:
                cannot_read(log.name, error)
        if not self.logs:
            raise UsageError("\n".join(unread) or _NOTHING)
        if self._empty:
            more = f" Nor do {len(self._empty) - 1:,} more logs." if self._empty[2:] else ""
            for name in self._empty[: 1 if more else 2]:
                self._problem(f"{name} holds no samples.{more}")
        for problem in unread:
            self._problem(problem)
        if unmet:
            raise UsageError(f"No sample has the id {', '.join(sorted(unmet))}.")

    def _of_log(self, log: Log, table: ScoreTable) -> Iterator[dict[str, Any]]:
        self._tell_of_gaps(log, table)
        named = self._named_by_findings(log, table)
        chosen = {}
        for position, each in enumerate(table.rows):
            blames = each.blames + named.get(each.id, ())
            if self._wants(each.id, blames, each.doubtful):
                chosen[position] = blames
        for position, sample in _fetch(log, table, chosen):
            doubtful = table.rows[position].doubtful
            yield row(table, sample, chosen[position], doubtful, whole=len(self._ids) == 1)
        # Whoever asks for the samples at fault wants those to run again, and so the lost ones.
        for id, check in (
            table.absent.items() if self._checks or self._doubtful or self._ids else ()
        ):
            blames = (Objection(check, None, "no record", "", "either"),)
            if self._wants(id, blames, True):
                yield absent_row(table, id, blames)

    def _wants(self, id: str, blames: tuple[Objection, ...], doubtful: bool) -> bool:
        if (self._ids and id not in self._ids) or (self._doubtful and not doubtful):
            return False
        if not self._checks or (doubtful and _RANGE in self._checks):
            return True
        return any(blame.check.startswith(self._checks) for blame in blames)

    def _tell_of_gaps(self, log: Log, table: ScoreTable) -> None:
        if not table.rows:
            self._empty.append(log.name)
        for id, error in table.failed.items():
            self._problem(f"{id} failed on {log.name}, so its samples may be missing: {error}")
        for id, reason in table.unchecked.items() if table.rows else ():
            if id in self._checks:
                self._remark(f"{id} was not checked on {log.name}: {reason}")

    def _named_by_findings(self, log: Log, table: ScoreTable) -> dict[str, tuple[Objection, ...]]:
        """A check that is no rule leaves no blames, so it is run, and its findings give the ids."""
        others = [
            each
            for each in catalogue("log")
            if each.id.startswith(self._checks) and each.id not in (*table.checks, _RANGE)
        ]
        named: dict[str, tuple[Objection, ...]] = {}
        for check in others:
            if check.entry.family == READ_BY_A_MODEL:
                self._remark(_IN_A_RUN.format(check.id))
                continue
            if check.across:
                self._remark(f"{check.id} compares logs: give the ids in its finding to --id.")
                continue
            for result in audit(log.name, select=[check.id], options=log.options).results:
                if result.status in (ERROR, NOT_CHECKED):
                    tell = self._problem if result.status is ERROR else self._remark
                    tell(f"{result.inspection} was not checked on {log.name}: {result.reason}")
                for finding in result.findings:
                    for id in map(str, finding.data.get("samples") or finding.data.get("ids", ())):
                        objection = Objection(
                            check.id, finding.data.get("scorer"), check.entry.title
                        )
                        named[id] = (*named.get(id, ()), objection)
        return named


def _fetch(log: Log, table: ScoreTable, positions: Iterable[int]) -> Iterator[tuple[int, Sample]]:
    wanted = set(positions)
    if len(wanted) <= _FEW and len({(r.id, r.epoch) for r in table.rows}) == len(table.rows):
        keys = {at: (table.rows[at].id, table.rows[at].epoch) for at in wanted}
        for at in sorted(keys, key=lambda at: (len(keys[at][0]), keys[at])):
            yield at, log.sample(*keys[at])
    else:
        yield from (pair for pair in enumerate(log.samples()) if pair[0] in wanted)
