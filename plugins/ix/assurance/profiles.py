"""The two profiles, each a sequence of checks."""

from collections.abc import Iterator, Mapping
from typing import Any

from ix.assurance.cognition import cognition_checks
from ix.assurance.local import local_checks
from ix.assurance.report import FAIL, PASS, AssuranceReport, Check, metrics_of
from ix.entry import Entry
from ix.errors import ContractError, IXError, quoted
from ix.inputs import check_inputs
from ix.runtime import run
from ix.syntax import Program
from ix.validator import validate

DEFAULT_PROFILE = "experimental-local"
COGNITION_PROFILE = "cognitionkernel-wave6"
PROFILES = {
    DEFAULT_PROFILE: "Checks tool rules, handoffs, assertions and review markers.",
    COGNITION_PROFILE: "Checks what attempts declare, and executes nothing.",
}
_CAVEAT = "IX is experimental: a pass does not prove that an agent is safe or that a claim is true."
_LOCAL_SWITCHES = (
    "require_executable_path",
    "check_tool_policies",
    "check_handoff_targets",
    "check_condition_markers",
    "check_assertions",
    "check_trace_statements",
    "check_human_review",
    "allow_runtime_execution",
)
_COGNITION_SWITCHES = ("require_non_empty_program", "check_cognition_contract")
_COUNTED = ("outputs", "replies", "handoffs", "tool_results", "branches")


def assure(
    program: Program,
    *,
    profile: str = DEFAULT_PROFILE,
    execute: bool = False,
    agent: str | None = None,
    event: str | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> AssuranceReport:
    """Check a contract against a profile. Raises `IXError` for an unknown profile or bad input."""
    if profile not in PROFILES:
        raise IXError(f"unknown profile {quoted(profile)}; choose {' or '.join(PROFILES)}")
    entry, metrics = Entry(agent, event, inputs or {}), metrics_of(program)
    check_inputs(entry.inputs)
    checks = [_selected(profile), *_validation(program)]
    if profile == DEFAULT_PROFILE:
        checks += local_checks(program, entry, metrics)
    else:
        checks += cognition_checks(program)
    if execute:
        checks.append(_execution(program, entry, profile))
    return AssuranceReport(profile, metrics, tuple(checks))


def _selected(profile: str) -> Check:
    described = {
        "name": profile,
        "description": PROFILES[profile],
        **dict.fromkeys(_LOCAL_SWITCHES, profile == DEFAULT_PROFILE),
        **dict.fromkeys(_COGNITION_SWITCHES, profile == COGNITION_PROFILE),
    }
    return Check("profile.selected", PASS, f"{PROFILES[profile]} {_CAVEAT}", {"profile": described})


def _validation(program: Program) -> Iterator[Check]:
    for at, message, hint, _ in validate(program):
        text = f"{message}; {hint}" if hint else message
        yield Check("validation.diagnostic", FAIL, text, at._asdict(), at)


def _execution(program: Program, entry: Entry, profile: str) -> Check:
    if profile != DEFAULT_PROFILE:
        message = f"The profile {profile} executes nothing: leave out --execute."
        return Check("runtime.execution_not_allowed_by_profile", FAIL, message, {})
    try:
        result = run(program, agent=entry.agent, event=entry.event, inputs=entry.inputs)
    except IXError as error:
        cause = "the contract is invalid" if isinstance(error, ContractError) else str(error)
        return Check("runtime.execution_failed", FAIL, f"The run cannot start: {cause}", {})
    if result.failure:
        message = f"The run failed: {result.failure.message}"
        return Check("runtime.execution_failed", FAIL, message, {}, result.failure.at)
    counts = {name: len(getattr(result, name)) for name in _COUNTED}
    counts["trace_events"] = len(result.trace)
    return Check("runtime.execution_passed", PASS, "The run completed.", counts)
