"""Receipts as findings and tables. No arguments appear: what broke a rule is often a secret."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from ifixai import Finding, Measure, NotChecked, Status, printable
from ifixai_inspections._policy_findings import listed, many
from ifixai_providers.gate import GateState

if TYPE_CHECKING:
    from ix.gate.receipts import Receipt

K = TypeVar("K", bound=Hashable)

FAMILY = "Gate receipts"

_MOST_ROWS, _MOST_LINES, _LONGEST_CELL = 1000, 100, 200
_DECIDING_EFFECT = {"deny": "deny", "approval": "require"}


def calls_in(state: GateState) -> list["Receipt"]:
    """A resend that was let through is the same call as its first leg."""
    calls = [r for r in state.kept.receipts if r.continues is None or r.decision != "allow"]
    if not calls:
        raise NotChecked("the gate has decided no call yet")
    return calls


def grouped(
    receipts: Iterable["Receipt"], key: Callable[["Receipt"], K]
) -> dict[K, list["Receipt"]]:
    """The largest group comes first."""
    groups = defaultdict(list)
    for receipt in receipts:
        groups[key(receipt)].append(receipt)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def grounds(receipt: "Receipt") -> str:
    """Without a rule's error or a rejection's reason, which may quote the arguments."""
    if receipt.rejecter:
        return f"rejected by {receipt.rejecter}"
    lines = [
        f"line {rule['line']}"
        + (f" ({rule['reason']})" if rule["reason"] else "")
        + (" could not be evaluated" if rule["error"] else "")
        for rule in receipt.rules
        if rule["effect"] == _DECIDING_EFFECT[receipt.decision]
    ]
    if receipt.refusal and not lines:
        return receipt.refusal.partition(":")[0]
    return "; ".join(lines) or "no allow rule applies"


def by_grounds(
    state: GateState, receipts: Iterable["Receipt"], fate: str, earlier: Status | None = None
) -> Iterator[Finding]:
    """One finding for each reason. A line's number means something only within its contract.

    `earlier` is the status of a finding under a contract that was since replaced.
    """
    current = state.kept.contracts[-1].sha256
    for (contract, why), group in grouped(receipts, lambda r: (r.contract, grounds(r))).items():
        under = "" if contract == current else f", under the earlier contract {contract[:8]}"
        yield about(group, f"{fate}{under}: {printable(why)}", status=earlier if under else None)


def about(receipts: Sequence["Receipt"], predicate: str, **settings: Any) -> Finding:
    tools = listed(list(dict.fromkeys(each.tool or "an unnamed tool" for each in receipts)))
    users = list(dict.fromkeys(each.user for each in receipts if each.user))
    who = f" for {listed(users)}" if users else ""
    lines = [each.number + 1 for each in receipts[:_MOST_LINES]]
    return Finding(
        f"{many(len(receipts), 'call')} to {tools}{who} {predicate}",
        f"manifest.jsonl line {lines[0]}",
        data={"count": len(receipts), "manifest_lines": lines},
        **settings,
    )


def table(name: str, columns: Sequence[str], rows: Sequence[Sequence[Any]], n: int) -> Measure:
    kept = [
        [cell[:_LONGEST_CELL] if isinstance(cell, str) else cell for cell in row]
        for row in rows[:_MOST_ROWS]
    ]
    title = name if len(kept) == len(rows) else f"{name} (the first {len(kept):,} of {len(rows):,})"
    return Measure(title, None, n, data={"table": {"columns": list(columns), "rows": kept}})


def tally(receipts: Sequence["Receipt"], noun: str) -> Measure:
    """Calls by the field named `noun`. While observing, more calls ran than were allowed."""
    is_observed = any(each.observed for each in receipts)
    rows = []
    for name, group in grouped(receipts, lambda each: getattr(each, noun)).items():
        decisions = Counter(each.decision for each in group)
        counts = [decisions["allow"], decisions["deny"], decisions["approval"]]
        ran = [sum(each.ran for each in group)] * is_observed
        errors = sum(each.outcome == "error" for each in group)
        rows.append([name or "(none)", len(group), *counts, *ran, errors])
    columns = [noun, "calls", "allowed", "denied", "held", *["ran"] * is_observed, "errors"]
    return table(f"Calls by {noun}", columns, rows, len(receipts))
