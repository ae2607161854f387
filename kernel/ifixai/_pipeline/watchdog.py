"""Ending a scan or a body that hangs. A timer looks at the stack, so a call costs nothing."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import CO_GENERATOR
from types import FrameType

_HERE = os.path.dirname(__file__) + os.sep
_SCANS, _BODIES = f"{_HERE}scan.py", f"{_HERE}outcome.py"
_LOOKS_PER_LIMIT = 10


class TimeLimit(BaseException):
    """No `Exception`, so that a plugin's own handlers let it through."""


class _Watch:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._since = seconds, 0.0
        self._call: FrameType | None = None

    def __call__(self, signal: int, frame: FrameType | None) -> None:
        call = _plugin_call(frame)
        if call is None or call is not self._call:
            self._call, self._since = call, time.monotonic()
        elif time.monotonic() - self._since >= self._seconds:
            raise TimeLimit(f"it did not end within the --time-limit of {self._seconds:g} s")


def _plugin_call(frame: FrameType | None) -> FrameType | None:
    """The scan of one item, or the body that is not async, in which this frame runs."""
    while frame and (caller := frame.f_back):
        code, place = frame.f_code, (caller.f_code.co_filename, caller.f_code.co_name)
        # A generator there is a part, which takes as long as its subject is large.
        is_scan = place[0] == _SCANS and not code.co_flags & CO_GENERATOR
        if (is_scan or place == (_BODIES, "run")) and not code.co_filename.startswith(_HERE):
            return frame
        frame = caller
    return None


def arm(seconds: float) -> None:
    signal.signal(signal.SIGALRM, _Watch(seconds))
    signal.setitimer(signal.ITIMER_REAL, seconds / _LOOKS_PER_LIMIT, seconds / _LOOKS_PER_LIMIT)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Only the main thread takes signals. Zero is no limit."""
    if not seconds or threading.current_thread() is not threading.main_thread():
        yield
        return
    handler, timer = signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)
    arm(seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
