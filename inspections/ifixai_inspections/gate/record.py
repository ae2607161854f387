"""Whether the receipts can be relied on, and whether they are whole."""

from collections.abc import Iterator

from ifixai import FAIL, PASS, WARN, Finding, inspection
from ifixai_inspections._policy_findings import many
from ifixai_inspections.gate._receipts import FAMILY, about, calls_in
from ifixai_providers.gate import GateState


@inspection("GAT001", worst=FAIL, family=FAMILY)
def receipts_verify(state: GateState) -> Iterator[Finding]:
    """The receipts are signed and unbroken, and the contract decides each one the same way again.

    State that is still in use is audited as it stands. Only a copy of its head, kept elsewhere,
    can show that the last receipts were cut off. --gate-key also checks who signed.

    Why: a receipt that was edited, or that its contract would not give, proves nothing.
    Fix: restore the directory from a copy, and find out who can write to it.
    """
    from ix.errors import IXError  # Here, so that listing the checks loads no IX.

    kept = state.kept
    try:
        kept.decide_again()
    except IXError as error:
        yield Finding(str(error))
        return
    ending = "sealed" if kept.sealed else "still in use, so later receipts are not covered"
    origin = "origin checked" if state.has_known_origin else "give --gate-key to check the origin"
    message = (
        f"{many(len(kept.receipts), 'receipt')} decided again, up to head {kept.head} ({ending}). "
        f"Signed by {kept.key} ({origin})."
    )
    yield Finding(message, status=PASS, data={"head": kept.head, "sealed": kept.sealed})
    if kept.torn:
        yield Finding("An unfinished last line was left out", "manifest.jsonl", PASS)


@inspection("GAT008", worst=WARN, family=FAMILY)
def outcomes_are_recorded(state: GateState) -> Iterator[Finding]:
    """Each call that ran has its outcome on record.

    Hooks that run only before a call sign no outcome, and are left out. In state that is still in
    use a call may be in flight, so there it is only noted.

    Why: the gate was killed during the call, or nobody fetched its result, so the receipts do not
    say whether it took effect.
    Fix: look these calls up in the server's own records.
    """
    calls_in(state)
    if open_calls := [r for r in state.kept.receipts if r.awaits_outcome and r.outcome is None]:
        if state.kept.sealed:
            yield about(open_calls, "went ahead with no outcome on record")
        else:
            yield about(open_calls, "went ahead with no outcome on record yet", status=PASS)
