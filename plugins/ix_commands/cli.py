"""The `ix` command. Only the chosen command's module is imported."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ix.errors import IXError
from ix_commands import complain

_GROUPS = {
    "Write a contract": {
        "draft": "write a first contract from recorded calls",
        "check": "parse and validate a contract",
        "format": "write a contract in canonical form",
        "decide": "say what the contract decides for one tool call",
        "diff": "list the recorded calls that two contracts decide differently",
    },
    "Enforce it": {
        "gate": "enforce the contract in front of an MCP server",
        "hook": "enforce the contract on a coding agent's own tools",
        "token": "make a token for one client of `ix gate --listen`",
        "takeover": "put a state directory under a changed contract",
        "accept": "accept a tool's changed definition",
    },
    "Answer held calls": {
        "pending": "list the calls that wait for approval",
        "approve": "sign an approval for one held call",
        "reject": "sign a rejection of one held call",
    },
    "Prove what happened": {
        "verify": "verify and replay a bundle or a state directory",
        "seal": "end the manifest of a state directory",
        "evidence": "run a contract; write a signed evidence bundle",
    },
    "Run a contract's own statements": {
        "run": "run a contract; print its outputs, then its replies",
        "trace": "run a contract; print all that happened as JSON",
        "test": "run a contract; count its assertions",
        "orchestrate": "run an agent's handler; list its handoffs",
        "assure": "check a contract against an assurance profile",
    },
    "About": {
        "version": "print the version number",
        "about": "say what IX is",
    },
}
_COMMANDS = [name for group in _GROUPS.values() for name in group]


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    gc.set_threshold(50_000)  # Else a third of a long contract's time goes on searching its tree.
    for stream in ("stdout", "stderr"):
        if getattr(sys, stream) is None:  # It was closed, as by `>&-`: the exit status still tells.
            setattr(sys, stream, open(os.devnull, "w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if words == ["--version"]:
        words = ["version"]
    if not words or words[0] not in _COMMANDS:
        return _without_command(words)
    try:
        status = _dispatch(words[0], words[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left. Without this, Python complains again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 2
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        complain(_as_ours(error))
        return 2
    return status


def _dispatch(name: str, words: list[str]) -> int:
    command = import_module(f"ix_commands.{name}")
    parser = argparse.ArgumentParser(prog=f"ix {name}", description=command.__doc__)
    command.configure(parser)
    status: int = command.main(parser.parse_args(words))
    return status


def _without_command(words: list[str]) -> int:
    lines = ["IX: experimental contracts that say what an agent may do."]
    for job, group in _GROUPS.items():
        lines += ["", f"{job}:", *(f"  {name:<13}{summary}" for name, summary in group.items())]
    parser = argparse.ArgumentParser(
        prog="ix",
        usage="ix [-h] COMMAND ...",
        description="\n".join(lines),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(metavar="COMMAND", help=argparse.SUPPRESS)
    for name in _COMMANDS:
        commands.add_parser(name)
    parser.parse_args(words)  # Exits on --help, and on a word that is no command.
    parser.print_help(sys.stderr)
    return 1


def _as_ours(error: Exception) -> IXError:
    if isinstance(error, IXError):
        return error
    if isinstance(error, OSError) and error.filename is not None:
        return IXError(f"{error.filename2 or error.filename}: {error.strerror}")
    if isinstance(error, MemoryError):
        return IXError("out of memory")
    if isinstance(error, OSError | import_module("ifixai").UsageError):
        return IXError(str(error))
    return IXError(f"internal fault, please report it: {error!r}")
