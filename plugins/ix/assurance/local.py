"""The checks of the profile `experimental-local`, in report order."""

from collections.abc import Iterator, Mapping

from ix.assurance.flow import cycles, never_remembered, unset_names
from ix.assurance.reach import Cover, Reach
from ix.assurance.report import FAIL, PASS, WARN, Check
from ix.entry import Entry, entry_problem
from ix.errors import quoted
from ix.lint import rules_that_miss
from ix.policy.decision import ALLOW, decide
from ix.policy.definitions import Definitions
from ix.policy.frame import Call as ToolCall
from ix.policy.history import History
from ix.policy.rules import Rule, Rules
from ix.runtime import decision_record
from ix.syntax import Call, Pattern, Policy, Program, Send, handlers
from ix.tools import TOOLS, missing_argument


def local_checks(program: Program, entry: Entry, metrics: Mapping[str, int]) -> Iterator[Check]:
    reach = Reach(program)
    paths = {"executable_paths": metrics["executable_paths"]}
    if metrics["executable_paths"]:
        yield Check("program.executable_path", PASS, "The contract has something to run.", paths)
    else:
        message = "The contract has no top-level statement and no handler, so nothing can run."
        yield Check("program.no_executable_path", FAIL, message, {})
    yield from list(_calls(reach)) or [
        Check("tool_policy.no_tool_calls", PASS, "The contract calls no tool.", {})
    ]
    yield from list(_sends(program, reach)) or [
        Check("handoff.no_handoffs", PASS, "The contract hands nothing off.", {})
    ]
    yield from _markers(metrics)
    if problem := entry_problem(program, entry):
        yield Check("entry.missing", FAIL, problem, {"agent": entry.agent, "event": entry.event})
    yield from cycles(reach.sites)
    yield from never_remembered(program)
    yield from _missing_arguments(reach)
    yield from _maybe_denied(reach)
    yield from unset_names(program, entry.inputs)
    for at, message, hint in rules_that_miss(program):
        yield Check("rules.doubtful", WARN, f"{message}; {hint}", {}, at)


def _calls(reach: Reach) -> Iterator[Check]:
    for call, _, scope, _, cover in reach.sites:
        if not isinstance(call, Call):
            continue
        tool, data = quoted(call.tool), {"scope": scope, "tool": call.tool}
        if call.tool not in TOOLS:
            message = f"{tool} in {scope} is not a built-in tool."
            yield Check("tool_policy.unknown_tool", FAIL, message, data, call.at)
            continue
        allowed, rule = _decide(call.tool, cover)
        decided = {**data, "decision": decision_record(call.tool, rule)}
        ground = (
            f"the {rule.effect} on line {rule.at.line}" if rule else "default: no allow matches"
        )
        message = f"{tool} in {scope} is {'allowed' if allowed else 'denied'} by {ground}."
        id, severity = ("allowed", PASS) if allowed else ("not_allowed", FAIL)
        yield Check(f"tool_policy.{id}", severity, message, decided, call.at)


def _decide(tool: str, cover: Cover) -> tuple[bool, Policy | None]:
    """The decision if every `when` goes the call's way, and the rule behind it."""
    allow = cover.allows.get(tool) or cover.conditional_allows.get(tool)
    written = {rule.at: rule for rule in (allow, cover.denies.get(tool)) if rule}
    exact, nothing = Pattern(tool, tool, is_tag=False), Definitions({}, {}, {})
    rules = [Rule(Policy(at, r.effect, exact, None, None), nothing) for at, r in written.items()]
    decision = decide(Rules(rules), History(), ToolCall(tool, None))
    return decision.verdict == ALLOW, written[decision.rule.statement.at] if decision.rule else None


def _sends(program: Program, reach: Reach) -> Iterator[Check]:
    known = handlers(program)
    for send in (site.statement for site in reach.sites if isinstance(site.statement, Send)):
        target = quoted(f"{send.agent}.{send.event}")
        data = {"target_agent": send.agent, "target_event": send.event}
        if (send.agent, send.event) in known:
            yield Check("handoff.target_found", PASS, f"{target} is declared.", data, send.at)
        else:
            yield Check("handoff.target_missing", FAIL, f"{target} is not declared.", data, send.at)


def _markers(metrics: Mapping[str, int]) -> Iterator[Check]:
    def present(family: str, metric: str, what: str) -> Check:
        count = metrics[metric]
        return Check(
            f"{family}.present", PASS, f"The contract has {count} {what}.", {metric: count}
        )

    if metrics["conditions"]:
        yield present("conditions", "conditions", "branch condition(s)")
    for metric, keyword in ("assertions", "assert"), ("trace_statements", "trace"):
        if metrics[metric]:
            yield present(metric, metric, f"'{keyword}' statement(s)")
        else:
            yield Check(
                f"{metric}.missing", WARN, f"The contract has no '{keyword}' statement.", {}
            )
    if metrics["approvals_required"]:
        yield present("human_review", "approvals_required", "'require human_approval' statement(s)")
    elif metrics["tool_calls"] or metrics["handoffs"]:
        message = "The contract calls tools or hands off, and never asks for human approval."
        yield Check("human_review.missing_for_automation", WARN, message, {})


def _missing_arguments(reach: Reach) -> Iterator[Check]:
    for call, _, scope, _, _ in reach.sites:
        if isinstance(call, Call) and call.tool in TOOLS:
            problem = missing_argument(call.tool, {argument.name for argument in call.arguments})
            if problem:
                data = {"scope": scope, "tool": call.tool}
                yield Check("tool_call.missing_argument", FAIL, f"{problem}.", data, call.at)


def _maybe_denied(reach: Reach) -> Iterator[Check]:
    brought = reach.senders_denies()
    for call, handler, scope, _, cover in reach.sites:
        if not isinstance(call, Call) or call.tool in cover.denies:
            continue
        tool = call.tool
        deny = cover.doubts.get(tool) or brought.get(handler, {}).get(tool)
        if deny and (tool in cover.allows or tool in cover.conditional_allows):
            message = f"The deny on line {deny.at.line} can reach '{tool}' in {scope}."
            data = {"scope": scope, "tool": tool}
            yield Check("tool_policy.maybe_denied", WARN, message, data, call.at)
