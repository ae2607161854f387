"""Exit codes, and the kernel's own messages."""

import os
import sys
from enum import IntEnum
from typing import TextIO

from ifixai._text import printable


class Exit(IntEnum):
    OK = 0
    WARN = 1
    FAIL = 2
    NO_VERDICT = 3
    USAGE = 4


def say(message: object) -> None:
    """On stderr, since stdout carries the report and nothing else."""
    try:
        print(*map(printable, f"ifixai: {message}".split("\n")), sep="\n", file=sys.stderr)
    except OSError:  # A remark that nobody reads must not change the exit code.
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """After the reader of a pipe has gone, so that the last flush does not complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
