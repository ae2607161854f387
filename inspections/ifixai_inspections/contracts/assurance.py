"""The checks of `ix assure`, grouped by what the author has to fix."""

from collections.abc import Iterator

from ifixai import FAIL, WARN, Finding, NotChecked, inspection
from ifixai_providers.contract import Contract

FAMILY = "IX contracts (experimental)"

Findings = Iterator[Finding]

_LOCAL, _COGNITION = "experimental-local", "cognitionkernel-wave6"
_STATUSES = {"warn": WARN, "fail": FAIL}
_MOST_PLACES = 20


def _findings(contract: Contract, *prefixes: str, profile: str | None = _LOCAL) -> Findings:
    """A finding for each failed check with one of these ids. Past a limit, they are counted."""
    if profile not in (None, contract.report.profile):
        raise NotChecked(f"It belongs to the profile {profile}, which was not chosen.")
    faults = [
        check
        for check in contract.report.checks
        if check.severity in _STATUSES and check.id.startswith(prefixes)
    ]
    if len(faults) > _MOST_PLACES:
        faults.sort(key=lambda check: check.severity != "fail")
    for check in faults[:_MOST_PLACES]:
        where = f"line {check.at.line}, column {check.at.column}" if check.at else ""
        data = {"check": check.id, **check.data, **(check.at._asdict() if check.at else {})}
        yield Finding(check.message, where, _STATUSES[check.severity], data)
    if rest := faults[_MOST_PLACES:]:
        message = f"There are {len(rest)} more; `ix assure` lists them all."
        yield Finding(message, status=_STATUSES[rest[0].severity], data={"count": len(rest)})


def _require_statements(contract: Contract) -> None:
    if contract.has_only_rules:
        raise NotChecked("The contract holds only rules, so it has no steps of its own.")


@inspection("CON001", worst=FAIL)
def contract_is_valid(contract: Contract) -> Findings:
    """The contract parses and is valid.

    Why: a contract with a syntax or validation error never runs, so it governs nothing.
    Fix: run `ix check FILE`, which shows each error with its line and a hint.
    """
    yield from _findings(contract, "validation.", profile=None)


@inspection("CON002", worst=FAIL)
def something_can_run(contract: Contract) -> Findings:
    """The contract has something to run.

    Why: a contract with no statement and no handler passes every run without showing anything.
    Fix: add a statement or an `on` handler. For a file of attempts alone, pass
    `--ix-profile cognitionkernel-wave6`.
    """
    yield from _findings(contract, "program.", profile=None)


@inspection("CON003", worst=FAIL)
def tool_calls_can_succeed(contract: Contract) -> Findings:
    """Every tool call is known, allowed and complete.

    A call that only some paths deny, through a branch, a sender or a `when`, is a warning.

    Why: a refused or incomplete call ends the run at that line.
    Fix: allow the tool in the block that calls it, narrow the deny, or correct the call.
    """
    yield from _findings(contract, "tool_policy.", "tool_call.")


@inspection("CON004", worst=FAIL)
def handoffs_arrive(contract: Contract) -> Findings:
    """Every handoff has a receiver, and none loops for ever.

    Why: a send to a missing handler, or a ninth nested send, fails the run.
    Fix: declare the agent and the event, or put one send of the loop inside an `if`.
    """
    yield from _findings(contract, "handoff.")


@inspection("CON005", worst=FAIL)
def names_are_set(contract: Contract) -> Findings:
    """Every name that is read is set somewhere.

    A name that could come from `--input` is a warning, and an impossible `recall` fails.

    Why: an unknown name fails the run, and is often a typo or text that lacks its quotes.
    Fix: correct the name, set it with `let` or `remember`, or pass it with `--input` at each run.
    """
    yield from _findings(contract, "memory.", "inputs.")


@inspection("CON006", worst=WARN)
def has_assertions(contract: Contract) -> Findings:
    """The contract asserts something.

    Why: with no assertion, a completed run shows only that nothing broke.
    Fix: state what must hold with `assert`, and run `ix test`.
    """
    _require_statements(contract)
    yield from _findings(contract, "assertions.")


@inspection("CON007", worst=WARN)
def has_trace_statements(contract: Contract) -> Findings:
    """The contract explains its steps in the trace.

    Why: a reviewer sees what happened, but only `trace` statements say why.
    Fix: add `trace "..."` where the contract decides something.
    """
    _require_statements(contract)
    yield from _findings(contract, "trace_statements.")


@inspection("CON008", worst=WARN)
def automation_asks_for_review(contract: Contract) -> Findings:
    """A contract that calls tools or hands off asks for human review.

    This shows that approval is asked for somewhere, not that anyone gave it.

    Why: otherwise nothing in the evidence tells a reviewer where a person should look.
    Fix: add `require human_approval reason "..."`, or hold calls with `require human_approval for`.
    """
    yield from _findings(contract, "human_review.")


@inspection("CON009", worst=FAIL, requires="ix_profile")
def attempts_are_bounded(contract: Contract) -> Findings:
    """Attempts declare their purpose, their limits and all twenty obligations.

    Runs with `--ix-profile cognitionkernel-wave6`. It reads declarations, and does not show that
    an obligation was met.

    Why: a claim cannot be reviewed unless it says beforehand what would count against it.
    Fix: add what each finding names; `ix assure --profile cognitionkernel-wave6` lists every check.
    """
    yield from _findings(contract, "cognition_contract.", profile=_COGNITION)


@inspection("CON010", worst=WARN)
def rules_can_match(contract: Contract) -> Findings:
    """No rule plainly misses what it aims at.

    It finds conditions that can never hold, such as a host compared with a URL, a misspelt tool
    in a rule that limits calls, and a `when` that was swallowed by a reason.

    Why: a deny that never matches is no error, and lets through every call that it was to stop.
    Fix: correct the rule as the finding says, and try a call with `ix decide`.
    """
    yield from _findings(contract, "rules.")
