"""Exit codes, and the kernel's own messages."""

import os
import sys
from enum import IntEnum

from ifixai._text import printable


class Exit(IntEnum):
    OK = 0
    WARN = 1
    FAIL = 2
    NO_VERDICT = 3
    USAGE = 4


VERIFY_EXIT = {"valid": 0, "invalid": 1, "unsealed": 3}


def say(message: object) -> None:
    """On stderr, since stdout carries the report and nothing else."""
    for line in f"ifixai: {message}".split("\n"):
        print(printable(line), file=sys.stderr)


def silence_stdout() -> None:
    """After the reader of a pipe has gone, so that the last flush does not complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
