"""From the command line to the logs under review, and the samples that were picked in them."""

import os
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from typing import Any

from ifixai import NotChecked, Options, Unreachable, Unreadable, UsageError, open_targets, read_run
from ifixai.commands import say
from ifixai_inspections.review import Census, designs_of, what_changed
from ifixai_providers.labels import Label
from ifixai_providers.logs import Log

from ._book import Book, held, labels_on
from ._desk import Desk, Pick
from ._draw import Draw, Place

_MOST_NAMED = 10


def write_sheet(args: Namespace, options: Options) -> int:
    """Gives the number of rows that it added. No label that is there is touched."""
    with ExitStack() as logs, held(args.labels) as sheet:
        books, picks = _open(args, options, labels_on(sheet), logs, several=True)
        before = len(sheet.rows)
        rows = {book: book.review(sheet).rows for book in books}
        for pick in picks[: args.draw]:
            pick.book.pick(sheet, pick.place, rows[pick.book].get(pick.place))
        for book in () if picks else books:
            book.fill(sheet, args.draw)
        sheet.save()
        return len(sheet.rows) - before


def open_desk(args: Namespace, options: Options, logs: ExitStack) -> Desk:
    with held(args.labels) as sheet:
        earlier = labels_on(sheet)
    return Desk(args.labels, *_open(args, options, earlier, logs, several=False))


def _open(
    args: Namespace, options: Options, earlier: list[Label], logs: ExitStack, *, several: bool
) -> tuple[list[Book], list[Pick]]:
    try:
        chosen = _chosen(args, options)
        names = list(dict.fromkeys(name for name, _, _, _ in chosen)) or _names(args, options)
        if len(names) > 1 and not (chosen or several):
            listed = "".join(f"\n  {name}" for name in names[:_MOST_NAMED])
            more = f"\n  and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            raise UsageError(
                "The page shows one log at a time; --draw N writes a sheet for all of them. "
                f"Name one of:{listed}{more}"
            )
        censuses = (Census(_held_open(name, options, logs)) for name in names)
        usable = _reviewable(censuses, args.score) if len(names) > 1 else censuses
        books = {census.log.name: _book(census, args, earlier) for census in usable}
    except (Unreadable, Unreachable, NotChecked) as error:
        raise UsageError(f"The results cannot be read: {error}") from None
    picks = [
        Pick(books[name], place, why)
        for name, id, epoch, why in chosen
        if name in books
        for place in _places(books[name], id, epoch)
    ]
    return list(books.values()), picks


def _reviewable(censuses: Iterable[Census], score: str | None) -> list[Census]:
    """Of several logs, one that labels cannot correct does not stop the others."""
    usable = []
    for census in censuses:
        try:
            census.reviewable(score)
            usable.append(census)
        except UsageError as reason:
            say(f"Left out: {reason}")
    if not usable:
        raise UsageError("None of these logs can be reviewed.")
    return usable


def _places(book: Book, id: str, epoch: int | None) -> list[Place]:
    """Without an epoch, the first that has a record."""
    epochs = range(1, book.log.header.epochs + 1) if epoch is None else [epoch]
    return [(id, each) for each in epochs if (id, each) in book.draw.census.units][:1]


def _names(args: Namespace, options: Options) -> list[str]:
    sizes = {log.name: log.records for log in open_targets(args.targets, options, "log")}
    names = [name for name, records in sizes.items() if records]
    if not names:
        raise UsageError("Found no eval results with samples there.")
    if empty := len(sizes) - len(names):
        say(f"Left out, since they hold no samples: {empty:,} of {len(sizes):,} logs.")
    return names


def _held_open(name: str, options: Options, logs: ExitStack) -> Log:
    opened: Any = open_targets([name], options, "log")
    log: Log = next(logs.enter_context(closing(opened)))
    return log


def _chosen(args: Namespace, options: Options) -> list[tuple[str, str, int | None, str]]:
    """Each pick's log, id and epoch, and what to tell the person about it."""
    if args.questions:
        chosen = list(_suspects(args, options))
    elif args.check or args.id:
        from ifixai_samples import samples

        rows = samples(args.targets, checks=args.check, ids=args.id, options=options)
        chosen = [(row["subject"], row["id"], row["epoch"], "") for row in rows if row["epoch"]]
    else:
        return []
    if not chosen:
        raise UsageError("No sample fits that choice, so there is nothing to review.")
    return chosen


def _suspects(args: Namespace, options: Options) -> Iterator[tuple[str, str, int | None, str]]:
    """Each question is shown with the reply in the first log of its task that holds it."""
    from ifixai_rank import questions

    holder: dict[tuple[str, str], str] = {}
    for log in open_targets(args.targets, options, "log", on_error=lambda name, error: None):
        for sample in log.samples():
            holder.setdefault((log.header.eval.task, sample.id), log.name)
    for each in questions(args.targets, score=args.score, options=options)["questions"]:
        if name := holder.get((each["task"], each["id"])):
            yield name, each["id"], None, each["reason"]


def _book(census: Census, args: Namespace, earlier: list[Label]) -> Book:
    log = census.log
    if os.path.realpath(args.labels) in map(os.path.realpath, log.files):
        raise UsageError(f"{args.labels} is one of the results. Name another file for the labels.")
    if log.options.get("rerun") and not log.rerun:
        raise UsageError(f"--rerun holds no results of the task and model of {log.name}.")
    own = designs_of(census, earlier)
    score = census.reviewable(args.score or next((design.score for design in own), None))
    design = next((design for design in own if design.score == score), None)
    if design and args.seed not in (None, design.seed):
        raise UsageError(f"{args.labels} was drawn with --seed {design.seed}. Name a new file.")
    for other in () if own else dict.fromkeys(label.design for label in earlier):
        if change := other and what_changed(census, earlier, other):
            raise UsageError(
                f"The labels in {args.labels} are not for {log.name} as it is: {change}."
            )
    doubted = _doubted(args.verdicts, log) if args.verdicts else set()
    return Book(Draw(census, score, args.seed or 0, doubted, design))


def _doubted(folder: str, log: Log) -> set[Place]:
    """The samples whose stored grade a model disputed in a run."""
    from ifixai.manifest import BrokenRule

    try:
        run = read_run(folder)
    except BrokenRule as error:
        raise UsageError(f"--verdicts: {folder} is no sound run: {error}") from None
    own = log.sha256, log.details["task"], log.details["model"]
    names = {
        each.name
        for each in run.subjects
        if (each.sha256, each.details.get("task"), each.details.get("model")) == own
    }
    results = (result for result in run.results if names.intersection(result.subjects))
    attached = [found for result in results if (found := run.attachment(result, "verdicts"))]
    if not attached:
        raise UsageError(f"--verdicts: no model read {log.name}, as it is now, in {folder}.")
    return {(str(id), epoch) for each in attached for id, epoch in each.get("doubted", ())}
