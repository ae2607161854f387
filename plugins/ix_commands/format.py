"""Write a contract in canonical form. Comments are kept."""

import os
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from itertools import zip_longest
from pathlib import Path

from ix.errors import LINE_END, ContractError, Diagnostic, IXError, visible
from ix.formatter import format_program
from ix.syntax import Position, Program
from ix_commands import for_each_contract


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a contract")
    parser.add_argument("--check", action="store_true", help="exit 2 if the file would change")
    parser.add_argument("--write", action="store_true", help="replace the file")


def main(args: Namespace) -> int:
    if len(args.files) > 1 and not (args.check or args.write):
        raise IXError("several files need --check or --write")
    return for_each_contract(args.files, _check if args.check else _write if args.write else _show)


def _show(program: Program) -> None:
    sys.stdout.buffer.write(format_program(program).encode())  # UTF-8, whatever the terminal is.


def _check(program: Program) -> None:
    pairs = zip_longest(LINE_END.split(program.source), format_program(program).split("\n"))
    for number, (found, wanted) in enumerate(pairs, 1):
        if found != wanted:
            has_mark = program.source.startswith("\ufeff")
            cause = "starts with a byte order mark" if has_mark else "is not in canonical form"
            hint = f"run: ix format --write {program.filename}"
            problem = Diagnostic(Position(number, 1), f"the file {cause}", hint)
            raise ContractError(program.filename, program.source, [problem])
    print(f"OK: {visible(program.filename)}")


def _write(program: Program) -> None:
    text = format_program(program)
    try:
        if text != program.source:
            _replace(Path(program.filename).resolve(), text.encode())
    except OSError as error:
        raise IXError(f"cannot write {program.filename}: {error.strerror}") from None
    print(f"Formatted: {visible(program.filename)}")


def _replace(path: Path, content: bytes) -> None:
    """A crash or a full disk leaves the old file whole."""
    if not (path.is_file() and os.access(path, os.W_OK)):
        raise PermissionError(0, "it is not a writable file")
    with tempfile.TemporaryDirectory(prefix=".ix-format-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        shutil.copymode(path, draft)
        draft.replace(path)
