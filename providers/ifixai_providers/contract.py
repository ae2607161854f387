"""Opens a `.ix` file as a subject. The contract is parsed and checked, and never run."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ifixai import Option, Options, Unreadable, UsageError, local_path, provider

if TYPE_CHECKING:
    from ix import AssuranceReport, Program

__all__ = ["Contract", "open_contract"]


@dataclass(frozen=True, slots=True)
class Contract:
    """A parsed contract, with what `ix assure` says of it."""

    name: str
    sha256: str
    program: "Program"
    report: "AssuranceReport"
    parts: tuple[()] = ()

    @property
    def has_only_rules(self) -> bool:
        """Whether it is written for the gate alone."""
        from ix.contract import states_only_rules

        has_steps = self.report.metrics["events"] or self.report.metrics["attempts"]
        return states_only_rules(self.program) and not has_steps

    @property
    def details(self) -> dict[str, Any]:
        counted = ("agents", "events", "policies", "tool_calls", "handoffs", "attempts")
        counts = {name: self.report.metrics[name] for name in counted}
        return {"profile": self.report.profile, **counts}


def _profile(name: str) -> str:
    from ix.assurance import PROFILES

    if name not in PROFILES:
        raise UsageError(f"--ix-profile takes {' or '.join(PROFILES)}, not {name!r}.")
    return name


_PROFILE = Option(
    "--ix-profile",
    "check .ix contracts against this `ix assure` profile (default: experimental-local)",
    metavar="NAME",
    parse=_profile,
)


def _demo() -> list[str]:
    return [str(Path(__file__).with_name("demo_contract.ix"))]


@provider("contract", unreadable="CON001", options=(_PROFILE,), demo=_demo)
def open_contract(target: str, options: Options) -> Iterator[Contract]:
    """An IX contract (.ix)."""
    import ix
    from ix.assurance import DEFAULT_PROFILE

    try:
        with local_path(target) as path:
            program = ix.parse_file(path)
    except ix.ContractError as error:
        (line, column), message, hint, _ = error.diagnostics[0]
        problem = f"{message}; {hint}" if hint else message
        raise Unreadable(f"Syntax error at line {line}, column {column}: {problem}") from None
    except ix.IXError as error:
        raise Unreadable(str(error)) from None
    report = ix.assure(program, profile=options.get(_PROFILE.name, DEFAULT_PROFILE))
    yield Contract(target, sha256(program.source.encode()).hexdigest(), program, report)
