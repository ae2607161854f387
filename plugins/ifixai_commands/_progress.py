"""A progress bar on stderr, only on a terminal and only once a run is slow enough to need one."""

import sys
import time
from typing import Any

from ifixai.manifest import Record

_QUIET_SECONDS = 0.5


class Progress:
    """Counts outside calls where the plan expects any, and otherwise targets."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._counted: tuple[str, ...] = ()
        self._count = 0
        self._started = time.monotonic()

    def note(self, record: Record) -> None:
        if record.type == "run" and sys.stderr.isatty():
            calls, files = record.body.get("expected_calls"), record.body.get("planned", 0)
            self._counted = ("call", "failed_call") if calls else ("subject", "skipped", "finished")
            self._total, self._unit = (calls, " requests") if calls else (files, " files")
        if record.type not in self._counted or "target" in record.body:
            return
        self._count += 1
        if self._bar is not None:
            self._bar.total = max(self._total, self._count)
            self._bar.update()
        elif time.monotonic() - self._started > _QUIET_SECONDS:
            from tqdm import tqdm

            self._bar = tqdm(
                total=self._total,
                initial=self._count,
                unit=self._unit,
                leave=False,
                dynamic_ncols=True,
                smoothing=0.05,
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
