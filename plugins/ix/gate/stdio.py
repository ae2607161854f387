"""Running a relay between our standard streams and a server that we start."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import Empty, Queue, SimpleQueue
from typing import IO

from ix.errors import IXError
from ix.gate.keeper import Caller, Keeper, warn
from ix.gate.lines import LONGEST_SERVER_MESSAGE
from ix.gate.oversize import END
from ix.gate.relay import Relay
from ix.strict_json import LONGEST_MESSAGE

SECONDS_TO_EXIT, SECONDS_TO_TERMINATE = 5, 1

_MOST_QUEUED_LINES = 16
_INPUT_ENDED, _SERVER_ENDED, _TOLD_TO_STOP = "input ended", "server ended", "told to stop"


def serve(keeper: Keeper, prefix: str, caller: Caller, command: Sequence[str]) -> int:
    """Relay until the client or the server ends, and give the exit status."""
    try:
        # In a group of its own, so that a launcher such as npx is stopped with what it started.
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, process_group=0
        )
    except OSError as error:
        raise cannot_start(command[0], error) from None
    return _Session(keeper, prefix, caller, server).run()


def cannot_start(program: str, error: OSError) -> IXError:
    is_one_string = isinstance(error, FileNotFoundError) and " " in program
    hint = "; no shell splits it, so pass each word separately" if is_one_string else ""
    return IXError(f"cannot start {program}: {error.strerror}{hint}")


class _Session:
    def __init__(
        self, keeper: Keeper, prefix: str, caller: Caller, server: "subprocess.Popen[bytes]"
    ) -> None:
        self._server = server
        self._events = SimpleQueue[str]()
        # A server that has stopped reading must not keep us from refusing, or from leaving.
        self._for_server = Queue[bytes](_MOST_QUEUED_LINES)
        self._writing = threading.Lock()
        self._relay = Relay(keeper, prefix, self._to_client, self._for_server.put, caller)

    def run(self) -> int:
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, lambda *_: self._events.put(_TOLD_TO_STOP))
        self._start(self._read_client, _INPUT_ENDED)
        self._start(self._write_server, None)
        self._start(self._server.wait, _SERVER_ENDED)
        reader = self._start(self._read_server, _SERVER_ENDED)
        first = self._events.get()
        was_stopped = self._stop_server(first)
        reader.join(SECONDS_TO_TERMINATE)
        if reader.is_alive():  # Something that the server started still holds its output open.
            self._signal(signal.SIGKILL)
            reader.join(SECONDS_TO_EXIT)
        unanswered = self._relay.close()
        status = self._server.returncode
        if first == _SERVER_ENDED or (not was_stopped and (status or unanswered)):
            warn(f"the server ended with status {status} and {unanswered} request(s) open")
            return 2
        return 0

    def _start(self, work: Callable[[], object], event: str | None) -> threading.Thread:
        def run() -> None:
            try:
                work()
            except Exception as error:
                warn(f"the gate is stopping: {error!r}")
                self._events.put(_SERVER_ENDED)
            if event:
                self._events.put(event)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        return thread

    def _read_client(self) -> None:
        for line in client_lines():
            self._relay.from_client(line)

    def _read_server(self) -> None:
        assert self._server.stdout
        for line in _lines(self._server.stdout, LONGEST_SERVER_MESSAGE):
            if len(line) > LONGEST_SERVER_MESSAGE + 1:
                warn(f"the server wrote a line longer than {LONGEST_SERVER_MESSAGE >> 20} MiB")
                return
            self._relay.from_server(line)

    def _write_server(self) -> None:
        assert self._server.stdin
        while line := self._for_server.get():
            with suppress(OSError):  # It has died, which `run` hears of.
                write_all(self._server.stdin.fileno(), line)
        self._server.stdin.close()

    def _to_client(self, line: bytes) -> None:
        try:
            with self._writing:
                write_all(1, line)
        except OSError:
            self._events.put(_INPUT_ENDED)

    def _stop_server(self, cause: str) -> bool:
        """Close its input, wait, terminate, kill. Gives whether it took a signal."""
        self._start(lambda: self._for_server.put(b""), None)
        patience = SECONDS_TO_EXIT if cause == _INPUT_ENDED else SECONDS_TO_TERMINATE
        if cause != _TOLD_TO_STOP and self._has_exited(patience):
            return False
        self._signal(signal.SIGTERM)
        if not self._has_exited(SECONDS_TO_TERMINATE):
            self._signal(signal.SIGKILL)
            self._server.wait()
        return True

    def _has_exited(self, seconds: float) -> bool:
        """A host that grows impatient signals us, and that ends the wait."""
        deadline = time.monotonic() + seconds
        with suppress(Empty):
            while self._server.returncode is None:
                if self._events.get(timeout=max(0, deadline - time.monotonic())) == _TOLD_TO_STOP:
                    break
        return self._server.returncode is not None

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._server.pid, number)


def client_lines() -> Iterator[bytes]:
    # Not sys.stdin, whose lock a blocked thread would hold while Python shuts down.
    with open(0, "rb", closefd=False) as client:
        yield from _lines(client, LONGEST_MESSAGE)


def _lines(stream: IO[bytes], longest: int) -> Iterator[bytes]:
    """Lines end at LF alone. Of one that is too long, the middle is left out."""
    while line := stream.readline(longest + 2):
        rest, end = line, b""
        while rest and not rest.endswith(b"\n") and len(line) > longest:
            rest = stream.readline(2**20)
            end = (end + rest)[-END:]
        yield line + end


def write_all(descriptor: int, line: bytes) -> None:
    rest = memoryview(line)
    while rest:
        rest = rest[os.write(descriptor, rest) :]
