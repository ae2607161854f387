"""Whether the contract still fits the tools that it governs."""

from collections import Counter
from collections.abc import Iterator

from ifixai import PASS, WARN, Finding, Measure, NotChecked, inspection, printable
from ifixai_inspections._policy_findings import listed, many
from ifixai_inspections.gate._receipts import FAMILY, calls_in, grouped, table
from ifixai_providers.gate import GateState

_CALLS_TO_CALL_AN_ALLOW_UNUSED = 100


@inspection("GAT006", worst=WARN, family=FAMILY)
def every_allow_is_used(state: GateState) -> Iterator[Finding | Measure]:
    """The contract allows nothing that the agent never uses.

    The calls are counted by rule, and each rule that never fired is named. An unused allow warns
    once the present contract has decided 100 calls. A deny that never fired is only noted.

    Why: a permission that the work does not need is there only for a mistake or an attack to use.
    Fix: remove the rule, after `ix diff` has shown that no recorded call needs it.
    """
    calls, contracts = calls_in(state), {each.sha256: each for each in state.kept.contracts}
    current = state.kept.contracts[-1]
    applied = [(call.contract, rule) for call in calls for rule in call.rules]
    fired = Counter(
        (contract, rule["line"], rule["effect"])
        for contract, rule in applied
        if not (rule["error"] and rule["effect"] == "allow")
    )
    errors = Counter((of, rule["line"], rule["effect"]) for of, rule in applied if rule["error"])
    rows = [
        [rule.line, rule.text, fired[key], errors[key], *[sha256[:8]] * (len(contracts) > 1)]
        for sha256 in dict.fromkeys([current.sha256, *reversed(contracts)])
        for rule in contracts[sha256].rules
        if (key := (sha256, rule.line, rule.effect)) in fired
        or key in errors
        or sha256 == current.sha256
    ]
    columns = ["line", "rule", "fired", "errors", *["contract"] * (len(contracts) > 1)]
    yield table("Calls by rule", columns, rows, len(calls))
    decided = sum(call.contract == current.sha256 for call in calls)
    for effect in ("allow", "deny", "require"):
        rules = (rule for rule in current.rules if rule.effect == effect)
        if idle := [rule.line for rule in rules if not fired[current.sha256, rule.line, effect]]:
            lines = listed([f"line {line}" for line in idle], 40)
            message = f"{many(len(idle), f'{effect} rule')} never fired in {many(decided, 'call')}"
            is_unused = effect == "allow" and decided >= _CALLS_TO_CALL_AN_ALLOW_UNUSED
            status = WARN if is_unused else PASS
            yield Finding(f"{message}: {lines}", current.name, status, {"lines": idle})


@inspection("GAT007", worst=WARN, family=FAMILY)
def definitions_are_unchanged(state: GateState) -> Iterator[Finding]:
    """No server has changed a tool's definition without anyone accepting it.

    A gate sees definitions when a client lists the tools. A `Guard` and a hook see none.

    Why: the model obeys a tool's description, and the rules were written for its old arguments.
    Fix: review the change and run `ix accept TOOL`. `deny * when changed()` refuses such a tool.
    """
    if not state.kept.has_definitions:
        raise NotChecked("no tool definition is on record")
    ran = grouped((r for r in state.kept.receipts if r.ran and r.changed), lambda r: r.tool)
    for change in {each.tool: each for each in state.kept.changes if not each.accepted}.values():
        since = sum(each.number > change.number for each in ran.get(change.tool, ()))
        message = (
            f"The definition of {printable(change.tool)} changed at {change.time} and nobody has "
            f"accepted it. {many(since, 'call')} ran with it."
        )
        yield Finding(message, f"manifest.jsonl line {change.number + 1}", data={"count": since})
