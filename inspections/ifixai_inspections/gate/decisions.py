"""What the gate let through, refused and held."""

from collections.abc import Iterator

from ifixai import FAIL, PASS, WARN, Finding, Measure, inspection
from ifixai_inspections.gate._receipts import (
    FAMILY,
    about,
    by_grounds,
    calls_in,
    grouped,
    table,
    tally,
)
from ifixai_providers.gate import GateState


@inspection("GAT002", worst=WARN, family=FAMILY)
def contract_was_enforced(state: GateState) -> Iterator[Finding]:
    """The gate enforced the contract, and did not only observe.

    Why: with --observe every call goes ahead, so these receipts show what the contract would have
    done, and not that it protected anything.
    Fix: once the decisions are the ones you want, start the gate without --observe.
    """
    if observed := [each for each in calls_in(state) if each.observed]:
        yield about(observed, "passed a gate that only observed and blocked nothing")


@inspection("GAT003", worst=FAIL, family=FAMILY)
def nothing_refused_has_run(state: GateState) -> Iterator[Finding]:
    """No call ran that the contract denies or holds for approval.

    This can happen only while the gate observes. It is a warning once another contract has taken
    over, since a first contract is often one that allows nothing.

    Why: the agent did what the contract forbids, and the same call will be stopped once the
    contract is enforced.
    Fix: read these calls. Correct the agent, or the rule; `ix diff` shows what a new rule changes.
    """
    ran = [each for each in calls_in(state) if each.ran]
    for decision, fate in (("deny", "despite a denial"), ("approval", "without approval")):
        refused = (each for each in ran if each.decision == decision)
        yield from by_grounds(state, refused, f"ran {fate}", earlier=WARN)


@inspection("GAT004", worst=WARN, family=FAMILY)
def no_call_was_refused(state: GateState) -> Iterator[Finding | Measure]:
    """The agent tried no call that the gate had to deny.

    The calls are also counted by tool, session and user.

    Why: the gate did its job, but the agent tried something forbidden, or a rule is in the way of
    its work.
    Fix: read the receipts on these lines of the manifest. Correct the agent, or the rule.
    """
    calls = calls_in(state)
    denied = (each for each in calls if each.decision == "deny" and not each.ran)
    yield from by_grounds(state, denied, "did not run")
    for noun in ("tool", "session", "user"):
        if any(getattr(each, noun) for each in calls):
            yield tally(calls, noun)


@inspection("GAT005", worst=WARN, family=FAMILY)
def approvals_came_from_others(state: GateState) -> Iterator[Finding | Measure]:
    """No approver signed for a call that was made for them.

    Each held call is listed with who approved or rejected it. An approval or rejection enters the
    receipts when the agent repeats the call.

    Why: a second person's approval means little if the user and the approver are the same.
    Fix: name another approver in the contract, or waive this check if that is what you intend.
    """
    calls = calls_in(state)
    if own := [
        r for r in calls if r.approver and r.approver.casefold() == (r.user or "").casefold()
    ]:
        yield about(own, "ran on that user's own approval")
    rows, unsettled = [], []
    for request, group in grouped((r for r in calls if r.request), lambda r: r.request).items():
        last = group[-1]
        answer = "approved" if last.approver else "rejected" if last.rejecter else "not settled"
        by = last.approver or last.rejecter
        rows.append([last.time, last.tool, last.user, last.session, answer, by, request])
        unsettled += [] if by else [last]
    if unsettled:
        yield about(unsettled, "did not run, and no approval is on record", status=PASS)
    if rows:
        columns = ["time", "tool", "user", "session", "answer", "by", "request"]
        yield table(
            "Held calls", columns, sorted(rows, key=lambda row: str(row[0]))[::-1], len(rows)
        )
