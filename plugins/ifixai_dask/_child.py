"""The process in which one thread of a Dask worker does its jobs.

Dask runs tasks in threads, and only a signal to a main thread can end a check that hangs.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

# Dask's workers are daemons, which `multiprocessing` allows no children.
_START = (
    f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m.serve(int(sys.argv[1]))"
)

_of_this_thread = threading.local()


def run(call: bytes) -> bytes:
    """From a pickled call to its pickled result or exception."""
    for _ in range(2):
        child = _of_this_thread.child = getattr(_of_this_thread, "child", None) or _Child()
        with suppress(EOFError, OSError):
            child.pipe.send_bytes(call)
            return child.pipe.recv_bytes()
        child.close()
        del _of_this_thread.child
    return pickle.dumps(
        ChildProcessError("the process died twice on this job; it may be out of memory")
    )


class _Child:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-c", _START, str(theirs.fileno()), *sys.path]
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[theirs.fileno()]
            )

    def close(self) -> None:
        self.pipe.close()
        self._process.communicate()


def serve(descriptor: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_worker, daemon=True).start()
    with Connection(descriptor) as pipe, suppress(EOFError, OSError):
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _answer(call: bytes) -> bytes:
    try:
        return pickle.dumps(pickle.loads(call)())
    except Exception as error:
        return pickle.dumps(error)


def _end_with_worker() -> None:
    """The worker holds the other end of stdin, and never writes to it."""
    os.read(0, 1)
    os._exit(1)
