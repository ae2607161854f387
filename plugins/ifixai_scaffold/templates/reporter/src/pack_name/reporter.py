"""A run as JSON Lines."""

import json
from collections.abc import Iterator
from typing import BinaryIO

from ifixai import Run


def report(run: Run, out: BinaryIO) -> None:
    """A line for the run, then one for each result."""
    # Messages quote logs and models. Escape them for your format: here json.dumps does.
    out.writelines(json.dumps(line).encode() + b"\n" for line in _lines(run))


def _lines(run: Run) -> Iterator[dict[str, object]]:
    # A run that is not sealed stopped early, so results may be missing.
    yield {"type": "run", "head": run.head, "status": run.status, "sealed": run.sealed}
    for result in run.results:
        yield {
            "type": "result",
            "head": run.head,
            "inspection": result.inspection,
            "title": result.entry.title,
            "subjects": result.subjects,
            "status": result.status,
            "reason": result.reason,
            "waiver": result.waiver,
            "findings": [finding.message for finding in result.findings],
        }
