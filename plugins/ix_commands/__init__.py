"""One module for each `ix` command: a docstring, `configure(parser)` and `main(args)`."""

import sys
from collections.abc import Callable, Iterable

from ix.errors import ContractError, IXError, visible
from ix.parser import parse_file
from ix.syntax import Program


def complain(error: IXError) -> None:
    prefix = "" if isinstance(error, ContractError) else "ix: error: "
    print(prefix + "\n".join(map(visible, str(error).split("\n"))), file=sys.stderr)


def confirmed(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin is not None and sys.stdin.readline().strip().lower() in ("y", "yes")


def for_each_contract(files: Iterable[str], handle: Callable[[Program], None]) -> int:
    """Go on past a bad file, as a commit hook needs. The exit status is 2 if there was one."""
    status = 0
    for file in files:
        try:
            handle(parse_file(file))
        except IXError as error:
            complain(error)
            status = 2
    return status
