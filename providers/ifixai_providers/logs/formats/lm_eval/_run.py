"""One run as a log for each task."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct

from ifixai_providers.logs import Contents
from ifixai_providers.logs.formats._agents import base_name
from ifixai_providers.logs.formats._text import elements, members
from ifixai_providers.logs.reading import MAX_RECORD, Malformed, Outline, Source, Span

from ._files import STAMP, is_samples, stamp_of
from ._results import Results
from ._rows import rows_in
from ._task import read_task

_AROUND_THE_TASK = re.compile(rf"^samples_|(?:_{STAMP.pattern})?\.\w+$")


class _Hashes(Struct):
    doc_hash: str = ""
    prompt_hash: str = ""
    target_hash: str = ""


def read(files: Sequence[Source], options: Mapping[str, Any]) -> Iterator[Contents]:
    samples = [file for file in files if is_samples(file.name, file.head())]
    figures = [file for file in files if file not in samples]
    stamps = {stamp_of(file.name) for file in figures}
    for source in figures:
        if source.size > MAX_RECORD:  # before the search for rows in it
            raise Malformed(f"{source.name} is larger than the limit of {MAX_RECORD:,} bytes")
        embedded, results = _embedded(source), source.json(Results)
        others = stamps - {stamp_of(source.name)}
        paired = _pair(results, [file for file in samples if stamp_of(file.name) not in others])
        samples = [file for file in samples if file not in paired.values()]
        for at, task in enumerate(results.tasks):
            own = source if task in embedded else paired.get(task)
            groups = [] if at else list(results.group_figures())
            contents = read_task(task, results, source, own, embedded.get(task), groups)
            yield replace(contents, label=f"{task}/{results.model}") if figures[1:] else contents
    for source in samples:
        yield read_task(_stem(source), None, None, source, None, [])


def _embedded(source: Source) -> dict[str, list[Span]]:
    """What `simple_evaluate` returns has the rows in it, and people save that."""
    found = {}
    with source.open() as file:
        outline = Outline(file)
        for key in members(outline, "it"):
            if key == "samples" and outline.peek() == b"{":
                for task in members(outline, key):
                    found[task] = elements(outline, f"samples.{task}")
            else:
                outline.skip(2)
        outline.finish()
    return found


def _stem(source: Source) -> str:
    return _AROUND_THE_TASK.sub("", base_name(source.name))


def _pair(results: Results, files: list[Source]) -> dict[str, Source]:
    """Each task's rows: by the file's name, or if it was renamed by what it holds."""
    tasks = results.tasks
    # Until mid-2024, a file's name began with the model's arguments.
    arguments = re.sub(r"\W|_", "", str(results.config.model_args or ""))
    names = {prefix + re.sub(r"\W|_", "", t): t for t in tasks for prefix in ("", arguments)}
    paired: dict[str, Source] = {}
    renamed = []
    for file in files:
        stem = _stem(file)
        if task := stem if stem in tasks else names.get(re.sub(r"\W|_", "", stem)):
            paired.setdefault(task, file)
        elif not stem.startswith(("pretrained__", "model__")):
            renamed.append(file)
    hashes = {digest: task for task, digest in results.task_hashes.items() if task in tasks}
    for file in renamed:
        named = [task for task in tasks if task in _stem(file)]
        only = tasks[0] if len(tasks) == len(files) == 1 else None
        if task := only or hashes.get(_task_hash(file)) or max(named, key=len, default=None):
            paired.setdefault(task, file)
    return paired


def _task_hash(source: Source) -> str:
    digest = hashlib.sha256()
    for row in source.json_at([span for span, _ in rows_in(source)], _Hashes):
        digest.update((row.doc_hash + row.prompt_hash + row.target_hash).encode(errors="replace"))
    return digest.hexdigest()
