"""Taking a state directory's lock, without waiting for ever on a gate that is suspended."""

import threading
import time
from contextlib import ExitStack

from ifixai import UsageError
from ifixai.manifest import Writer
from ix.errors import IXError
from ix.gate.notices import warn

WARNS_AFTER, GIVES_UP_AFTER = 1.0, 10.0  # seconds
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.0002, 0.02


def take_locks(held: ExitStack, threads: threading.Lock, writer: Writer) -> None:
    """This process's lock, then the directory's. Raises `IXError` if one does not come free."""
    began, has_warned = time.monotonic(), False
    if not threads.acquire(timeout=GIVES_UP_AFTER):
        raise _stuck(writer)
    held.callback(threads.release)
    while not _entered(held, writer):
        waited = time.monotonic() - began
        if waited > GIVES_UP_AFTER:
            raise _stuck(writer)
        if waited > WARNS_AFTER and not has_warned:
            warn(f"waiting for another process, which holds the lock on {writer.folder}")
            has_warned = True
        time.sleep(min(max(waited / 10, _SHORTEST_PAUSE), _LONGEST_PAUSE))


def _entered(held: ExitStack, writer: Writer) -> bool:
    try:
        held.enter_context(writer.locked(wait=False))
    except UsageError:
        return False
    return True


def _stuck(writer: Writer) -> IXError:
    return IXError(
        f"the lock on {writer.folder} has been held for {GIVES_UP_AFTER:g} s; "
        "if a gate that shares it is suspended, resume or end it"
    )
