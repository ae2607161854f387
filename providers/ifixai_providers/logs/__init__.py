"""Eval results from any harness, as one kind of subject: the log.

A rule or a log inspection's `scan` receives each `Sample` in turn, and a body receives the `Log`:

    @inspection("ACME001", worst=WARN, scan=lambda sample: None if sample.reply else sample.id)
    def empty_replies(log: Log, ids: list[str]) -> Iterator[Finding]: ...

A script can read them too:

    for log in open_logs(["run.eval", "lm-eval-output/"]):
        cut_off = [sample.id for sample in log.samples() if sample.stop == "max_tokens"]

A `Format` turns a harness's files into `Contents`, with the help of the module `reading`.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ifixai import Claims, Options, local_path, open_targets, provider

from ._contents import Contents, Format
from ._formats import as_rerun, find_results, open_result, read_inspect
from ._harness import Harness, Has
from ._header import Entry, Header, Metric, Reduction, ScorerSpec
from ._log import Log
from ._messages import Content, Message, ModelCall, Output, ToolError, ToolRequest
from ._sample import Sample, Score
from ._steps import Step
from .formats.inspect import supersede
from .options import LOG_OPTIONS
from .reading import Source

__all__ = [
    "Content",
    "Contents",
    "Entry",
    "Format",
    "Harness",
    "Has",
    "Header",
    "Log",
    "Message",
    "Metric",
    "ModelCall",
    "Output",
    "Reduction",
    "Sample",
    "Score",
    "ScorerSpec",
    "Step",
    "ToolError",
    "ToolRequest",
    "open_log",
    "open_logs",
]


def _demo_logs() -> list[str]:
    return sorted(map(str, Path(__file__).with_name("demo").glob("*.eval")))


@provider(
    "log",
    unreadable="RUN000",
    options=LOG_OPTIONS,
    demo=_demo_logs,
    supersede=supersede,
    claims=Claims(find_results, open_result),
)
def open_log(target: str, options: Options) -> Iterator[Log]:
    """Eval results: Inspect's logs, other harnesses' files, and tables."""
    with local_path(target) as path:
        source = Source.at(path, target)
        yield from as_rerun(Log._of(target, read_inspect(source), [source], options))


def open_logs(
    targets: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    options: Options | None = None,
) -> Iterator[Log]:
    """Each log in these files, folders or URLs, in any format, as `ifixai run` finds them.

    Read a remote log before you take the next, since its local copy is removed then.
    """
    several = [targets] if isinstance(targets, str | os.PathLike) else targets
    return open_targets([os.fspath(target) for target in several], options or {}, "log")
