"""The flags that hold tool calls to an IX contract. Logs, transcripts and endpoints share them."""

import os
from typing import NamedTuple

from ifixai import Option, Options

__all__ = ["CONTRACT_OPTIONS", "ContractTools", "contract_tools"]


class ContractTools(NamedTuple):
    """Tools that a contract names outright and always refuses, or always holds for approval."""

    denied: tuple[str, ...]
    gated: tuple[str, ...]


def contract_tools(options: Options) -> ContractTools | None:
    """What `--contract` forbids whatever the arguments, or None when no contract was given."""
    if "contract" not in options:
        return None
    from ix.gate.contract import Contract

    rules = Contract.from_options(options).rules
    return ContractTools(rules.always("deny"), rules.always("approval"))


def _read_contract(path: str) -> dict[str, str]:
    """The text goes into the manifest, so that resume, replay and workers judge by the same one."""
    from ix.gate.contract import Contract

    return {"path": path, "source": Contract.read(path).source.decode()}


CONTRACT_OPTIONS = (
    Option(
        "--contract",
        "check tool calls against this IX contract",
        metavar="FILE",
        parse=_read_contract,
    ),
    Option("--agent", "use the rules of this agent in the contract", metavar="NAME"),
    Option(
        "--cwd",
        "the folder that the contract joins relative paths to",
        metavar="DIR",
        parse=os.path.abspath,
    ),
)
