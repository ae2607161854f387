"""Inspect eval logs, `.eval` and `.json`, read without Inspect.

A log inspection's body receives a `Log`, and its `scan` each `Sample` in turn:

    @inspection("ACME001", worst=WARN, scan=lambda sample: None if sample.reply else sample.id)
    def empty_replies(log: Log, ids: list[str]) -> Iterator[Finding]: ...

A script can read one too:

    with open_log("run.eval", {}) as log:
        cut_off = [sample.id for sample in log.samples() if sample.stop == "max_tokens"]
"""

from collections.abc import Iterator
from pathlib import Path

from ifixai import Options, local_path, provider
from ifixai_providers.contract_options import CONTRACT_OPTIONS

from ._attempts import supersede
from ._events import ModelCall
from ._header import Entry, Header, Metric, Reduction, ScorerSpec
from ._log import Log
from ._messages import Message, Output
from ._sample import Sample, Score

__all__ = [
    "Entry",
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
    "open_log",
]


def _demo_logs() -> list[str]:
    return sorted(map(str, Path(__file__).with_name("demo").glob("*.eval")))


@provider(
    "log", unreadable="RUN000", options=CONTRACT_OPTIONS, demo=_demo_logs, supersede=supersede
)
def open_log(target: str, options: Options) -> Iterator[Log]:
    """Inspect eval logs, in either format."""
    with local_path(target) as path:
        yield Log(target, path, header_only=bool(options.get("header_only")))
