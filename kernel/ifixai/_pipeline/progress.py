"""A progress bar on stderr, only on a terminal and only once a run is slow enough to need one."""

import sys
import time
from typing import Any

from ifixai._pipeline.estimate import expected_calls
from ifixai._pipeline.plan import Plan
from ifixai._record import Record

_QUIET_SECONDS = 0.5


class Progress:
    """Counts outside calls where the plan expects any, and otherwise subjects."""

    def __init__(self, plan: Plan, already: dict[str, int]) -> None:
        self._bar: Any = None
        self._counted: tuple[str, ...] = ()
        if not sys.stderr.isatty():
            return
        calls = sum(expected for expected, _ in expected_calls(plan).values())
        self._counted = ("call", "failed_call") if calls else ("subject", "skipped", "finished")
        self._total, self._unit = (calls, " requests") if calls else (len(plan.targets), " files")
        self._count = sum(already.get(type, 0) for type in self._counted)
        self._started = time.monotonic()

    def note(self, record: Record) -> None:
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
