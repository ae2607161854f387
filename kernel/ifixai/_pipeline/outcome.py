"""The status rules. Inspections do not announce PASS: it is derived here, and has to be earned."""

import contextlib
import json
import os
from collections.abc import AsyncGenerator, Callable, Generator, Mapping, Sequence
from traceback import walk_tb
from typing import Any, NamedTuple

from ifixai import _stored
from ifixai._diagnostics import diagnose
from ifixai._errors import NotChecked, Stop, Unreadable, Unverified, UsageError
from ifixai._findings import Attachment, Finding, Measure
from ifixai._inspection import Entry
from ifixai._status import ERROR, NOT_CHECKED, PASS, WARN, Status
from ifixai._text import describe_error, without_secrets

_NOT_PLUGINS = (os.path.dirname(os.path.dirname(__file__)) + os.sep, contextlib.__file__)

Sink = Callable[[str, Mapping[str, Any], Mapping[str, bytes]], None]
"""Takes a record's type, body and blobs."""


class Gap(NamedTuple):
    """Why work did not run to its end: NOT_CHECKED or ERROR."""

    status: Status
    reason: str
    unverified: bool = False


STARVED = Gap(NOT_CHECKED, "Part of the subject cannot be read.")


def gap_after(error: BaseException, culprit: str) -> Gap:
    """What an exception from a plugin means. Those that end the whole run are raised again."""
    while isinstance(error, BaseExceptionGroup):
        ending = error.subgroup((Stop, UsageError, KeyboardInterrupt))
        error = (ending or error).exceptions[0]
    if isinstance(error, KeyboardInterrupt) and not hasattr(error, "__notes__"):
        error.add_note(f"{culprit} was running.")
    if isinstance(error, Stop | UsageError | KeyboardInterrupt):
        raise error
    if isinstance(error, NotChecked):
        return Gap(NOT_CHECKED, str(error) or "No reason was given.", isinstance(error, Unverified))
    diagnose("debug", "plugin raised", culprit=culprit, exc_info=error)
    if isinstance(error, Unreadable):
        return Gap(ERROR, f"{culprit} failed: {without_secrets(str(error))}")
    return Gap(ERROR, f"{culprit} failed: {describe_error(error)}{_raised_at(error)}")


def _raised_at(error: BaseException) -> str:
    """The innermost line of the plugin's own file, with no folder: results are compared."""
    shown = (
        at for at in walk_tb(error.__traceback__) if "__tracebackhide__" not in at[0].f_globals
    )
    frames = [(frame.f_code.co_filename, line) for frame, line in shown]
    outside = [frame for frame in frames if not frame[0].startswith(_NOT_PLUGINS)]
    own = [f" ({os.path.basename(file)}:{line})" for file, line in outside if file == outside[0][0]]
    return own[-1] if own else ""


class Outcome:
    """Collects what one inspection yields, and writes its result."""

    def __init__(
        self,
        entry: Entry,
        subjects: Sequence[str],
        culprit: str = "",
        *,
        reads_subject: bool = False,
    ) -> None:
        """With `reads_subject`, `Unreadable` is the subject's fault and not the inspection's."""
        self._reads_subject = reads_subject
        self.entry = entry
        self.gap: Gap | None = None
        self.undecided = 0
        self.unreadable: str | None = None
        self.subjects = subjects
        self._culprit = culprit
        self._statuses: list[Status] = []
        self._findings: list[_stored.Json] = []
        self._measures: list[_stored.Json] = []
        self._blobs: dict[str, bytes] = {}

    def run(self, body: Callable[..., Any], *arguments: Any) -> None:
        try:
            for item in _generator(body(*arguments), Generator):
                self.take(item)
        except BaseException as error:
            self.fail(error)

    async def run_async(self, body: Callable[..., Any], *arguments: Any) -> None:
        try:
            async for item in _generator(body(*arguments), AsyncGenerator):
                self.take(item)
        except BaseException as error:
            from asyncio import current_task

            if (task := current_task()) and task.cancelling():
                raise
            self.fail(error)

    def fail(self, error: BaseException) -> None:
        if isinstance(error, Unreadable) and self._reads_subject:
            self.gap, self.unreadable = STARVED, str(error) or STARVED.reason
        else:
            is_interrupt = isinstance(error, KeyboardInterrupt)
            self.gap = gap_after(error, self.entry.id if is_interrupt else self._culprit)

    def take(self, item: object) -> None:
        if isinstance(item, Finding):
            worst = self.entry.worst
            status = min(Status(item.status or worst), worst, key=lambda status: status.rank)
            self._findings.append(_stored.store_finding(item, status))
            self._statuses.append(status)
        elif isinstance(item, Measure):
            self._measures.append(_stored.store_measure(item))
        elif isinstance(item, Attachment):
            self._blobs[str(item.name)] = json.dumps(item.value).encode()
        else:
            raise TypeError(f"it yielded {type(item).__name__}, not a Finding or a Measure")

    def write(self, sink: Sink, **marks: bool | str) -> None:
        status, reason = self._conclude()
        body: dict[str, Any] = {
            "inspection": self.entry.id,
            "subjects": self.subjects,
            "status": status.value,
            "findings": self._findings,
            "measures": self._measures,
            **marks,
        }
        if reason is not None:
            body["reason"] = reason
        if self.gap and self.gap.unverified:
            body |= {"unverified": True, "reason": self.gap.reason}
        sink("result", body, self._blobs)

    def _conclude(self) -> tuple[Status, str | None]:
        if self.gap and self.gap.status is ERROR:
            return self.gap[:2]
        found = Status.worst(self._statuses) if self._statuses else PASS
        if found.rank > PASS.rank:
            return found, None
        if self.gap:
            return self.gap[:2]
        if self.undecided and not any("unmeasured" in measure for measure in self._measures):
            message = f"A judge left {self.undecided} verdict(s) undecided, which is not a pass."
            self._findings.append(_stored.store_finding(Finding(message), WARN))
            return WARN, None
        return found, self._findings[0]["message"] if found is NOT_CHECKED else None


def _generator(returned: Any, expected: type) -> Any:
    if not isinstance(returned, expected):
        getattr(returned, "close", lambda: None)()  # A coroutine would warn that it never ran.
        raise TypeError("its body is not a generator: it must yield its findings")
    return returned
