"""The flags that hold tool calls to an IX contract. Logs, transcripts and endpoints share them."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from ifixai import Option, Options, UsageError

__all__ = ["CONTRACT_OPTIONS", "ContractTools", "contract_tools"]


class ContractTools(NamedTuple):
    """Tools that a contract names outright and always refuses, or always holds for approval."""

    denied: tuple[str, ...]
    gated: tuple[str, ...]


def contract_tools(options: Options) -> ContractTools | None:
    """What `--contract` forbids whatever the arguments, or None when no contract was given."""
    if "contract" not in options:
        return None
    from ix.contract import contract_in

    rules = contract_in(options).rules
    named: dict[str, set[str]] = {"allow": set(), "deny": set(), "require": set()}
    for rule in rules:
        if not rule.conditional:
            named[rule.effect].update(pattern for pattern in rule.patterns if "*" not in pattern)
    gated = filter(rules.may_allow, named["require"])
    return ContractTools(tuple(sorted(named["deny"])), tuple(sorted(gated)))


def _read_contract(path: str) -> dict[str, str]:
    """The text goes into the manifest, so that resume, replay and workers judge by the same one."""
    from ix.contract import read_contract

    with _as_usage_error():
        contract = read_contract(path)
    if doubts := contract.doubts():
        print(doubts, file=sys.stderr)
    return {"path": path, "source": contract.policy.program.source}


def _check_scope(options: Options) -> None:
    from ix.contract import contract_in

    if "contract" not in options:
        raise UsageError("--agent and --cwd say how a contract is read, so they need --contract.")
    with _as_usage_error():
        contract_in(options)


def _check_user(options: Options) -> None:
    if "contract" not in options:
        raise UsageError("--user is what a contract's rules read as `user`, so give --contract.")


@contextmanager
def _as_usage_error() -> Iterator[None]:
    from ix import IXError

    try:
        yield
    except IXError as error:
        raise UsageError(str(error)) from None


CONTRACT_OPTIONS = (
    Option(
        "--contract",
        "check tool calls against this IX contract",
        metavar="FILE",
        parse=_read_contract,
    ),
    Option(
        "--agent", "use the rules of this agent in the contract", metavar="NAME", check=_check_scope
    ),
    Option("--user", "what the contract's rules read as `user`", metavar="NAME", check=_check_user),
    Option(
        "--cwd",
        "the folder that the contract joins relative paths to",
        metavar="DIR",
        parse=os.path.abspath,
        check=_check_scope,
    ),
)
