"""What the two commands share: their flags, their reports and their exit codes."""

import json
import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ifixai import Entry, Inspected, UsageError, suggest
from ifixai.commands import Exit, say
from ifixai_providers.logs.options import COLUMNS, NO_EXCERPTS
from ifixai_providers.logs.review_options import LABELS, RERUN

from ._document import Block, as_html, as_markdown, as_text

if TYPE_CHECKING:
    from ._boards import Boards

Json = dict[str, Any]

_OPTIONS = (COLUMNS, NO_EXCERPTS, LABELS, RERUN)
_DRAW = {"console": as_text, "markdown": as_markdown, "html": as_html}
_FORMS = [*_DRAW, "json"]
_MOST_ITEMS = {"console": 10, "markdown": 20, "html": 200}


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="+", metavar="TARGET", help="eval results: files, folders or URLs")
    add("--score", metavar="NAME", help="the score to go by (default: each task's main one)")
    for option in _OPTIONS:
        shape: Json = {"metavar": option.metavar} if option.metavar else {"action": "store_true"}
        shape |= {"action": "append"} if option.repeat else {}
        add(option.flag, help=option.help, **shape)
    forms = f"{', '.join(_FORMS)}; repeatable (default: console)"
    add("--report", action="append", default=[], metavar="NAME[=FILE]", help=forms)
    add("--json", action="store_true", help="print JSON; short for --report json")
    add("-v", "--verbose", action="store_true", help="list everything, however long")
    add("--out", type=Path, metavar="DIR", help="also sign the result into this run folder")
    add("--key", type=Path, metavar="FILE", help="private key to sign with (default: your own)")


def carry_out(
    args: Namespace,
    title: str,
    entry: Entry,
    work: "Callable[[Boards], Json]",
    tell: Callable[[Json, int], Iterable[Block]],
    next_step: Callable[[Namespace, Json], str],
    *,
    answers: bool = False,
) -> int:
    from ._boards import read_boards
    from ._signed import sign

    reports = _reports([*args.report, *["json"] * args.json])
    if args.key and not args.out:
        raise UsageError("--key signs a run, so it needs --out.")
    options = {o.name: o.read(value) for o in _OPTIONS if (value := getattr(args, o.name))}
    keeps = bool(args.out) or any(file for _, file in reports)
    read = read_boards(args.targets, options, score=args.score, answers=answers, digests=keeps)
    _refuse_overwriting(reports, read.subjects)
    result = work(read)
    if args.out:
        run = sign(entry, read, result, list(tell(result, _MOST_ITEMS["html"])), args.out, args.key)
        say(f"Signed into {args.out}, with the head {run.head}.")
    for form, file in reports:
        if form == "json":
            _write(json.dumps(result, indent=2) + "\n", file)
        else:
            blocks = tell(result, sys.maxsize if args.verbose else _MOST_ITEMS[form])
            _write(_DRAW[form](title, list(blocks)), file)
    if not (args.json or args.report) and (step := next_step(args, result)):
        say(step)
    if result["problems"]:
        return Exit.NO_VERDICT
    return Exit.WARN if result["not_comparable"] else Exit.OK


def on_same_results(args: Namespace, verb: str, *flags: str) -> str:
    """Another command that reads what this one read, quoted for a shell."""
    given = [("--columns", args.columns), ("--labels", args.labels)]
    given += [("--rerun", target) for target in args.rerun or ()]
    reading = (word for flag in given if flag[1] for word in flag)
    return shlex.join(["ifixai", verb, *args.targets, *flags, *reading])


def _reports(typed: Sequence[str]) -> list[tuple[str, str]]:
    reports: dict[str, str] = {}
    for text in dict.fromkeys(typed or ["console"]):
        form, _, file = text.partition("=")
        if form.lower() not in _FORMS:
            hint = suggest(form, _FORMS)
            raise UsageError(f"--report takes {', '.join(_FORMS)}, and not {form!r}.{hint}")
        place = "" if file in ("", "-") else os.path.realpath(os.path.expanduser(file))
        if place in reports:
            raise UsageError(f"Two reports would go to {file or 'stdout'}. Use NAME=FILE.")
        reports[place] = form.lower()
    return [(form, place) for place, form in reports.items()]


def _refuse_overwriting(reports: list[tuple[str, str]], subjects: Sequence[Inspected]) -> None:
    inputs = {os.path.realpath(name) for subject in subjects for name in subject.files}
    for _, file in reports:
        if file in inputs:
            raise UsageError(f"{file} is one of the results. Name another file for the report.")


def _write(text: str, file: str) -> None:
    if not file:
        with suppress(BrokenPipeError):
            sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
            sys.stdout.flush()
        return
    try:
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text(text, "utf-8", "backslashreplace")
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}.") from None
