"""The samples that a judge read in a signed run, with its verdicts and quotations."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from typing import Any

from ifixai import Inspected, Options, Unreachable, Unreadable, UsageError, open_targets, read_run
from ifixai.manifest import BrokenRule
from ifixai_providers.logs import Log

Verdicts = dict[tuple[str, int], list[dict[str, Any]]]


def is_run(target: str | os.PathLike[str]) -> bool:
    """Other programs write a manifest.jsonl too, but none with a folder of blobs beside it."""
    return os.path.isfile(f"{target}/manifest.jsonl") and os.path.isdir(f"{target}/blobs")


def read_logs(
    folder: str | os.PathLike[str], on_problem: Callable[[str], None]
) -> Iterator[tuple[Inspected, Log | None, Verdicts]]:
    """Each log that a judge read. A run keeps no copy of it, so it may no longer be at hand."""
    try:
        run = read_run(folder)
    except BrokenRule as error:
        raise UsageError(f"{folder} is not a valid run: {error}") from None
    if not run.sealed:
        on_problem(f"{folder} is unfinished, so verdicts may be missing.")
    found: dict[str, Verdicts] = {}
    for result in run.results:
        stored = run.attachment(result, "verdicts") if result.attachments else None
        if not (isinstance(stored, dict) and "question" in stored):
            continue
        for verdict in stored.get("verdicts", ()):
            key = verdict.pop("id"), verdict.pop("epoch")
            said = {"check": result.inspection, "question": stored["question"], **verdict}
            found.setdefault(result.subjects[0], {}).setdefault(key, []).append(said)
    if not found:
        raise UsageError(
            f"No judge read a sample in the run {folder}. To see a log's samples, name the log."
        )
    options = {name: run.options[name] for name in ("columns", "rerun") if name in run.options}
    for subject in run.subjects:
        if subject.name in found:
            with ExitStack() as stack:
                log = _reopened(subject, options, stack)
                if log is None:
                    on_problem(
                        f"{subject.name} is not here or has changed: only verdicts are shown."
                    )
                yield subject, log, found[subject.name]


def _reopened(subject: Inspected, options: Options, stack: ExitStack) -> Log | None:
    opened: Any = open_targets([subject.name], options, "log")
    try:
        logs = stack.enter_context(closing(opened))
        log: Log | None = next((each for each in logs if each.sha256 == subject.sha256), None)
    except (Unreadable, Unreachable, UsageError):
        return None
    return log
