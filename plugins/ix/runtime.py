"""Runs a valid program from one entry point."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from ix import limits, syntax
from ix.attempts import Json
from ix.budget import Budget
from ix.entry import Entry, entry_problem, missing_handler
from ix.errors import IXError, StatementError, did_you_mean, quoted
from ix.evaluator import Evaluator, Variables
from ix.inputs import check_inputs
from ix.policy.decision import Decision
from ix.policy.referee import Referee
from ix.policy.rules import Policy, Rules
from ix.recorder import Recorder
from ix.result import RunResult
from ix.scopes import InForce, Scopes
from ix.syntax import Approval, Assert, Assign, Call, Expression, If, Program, Recall, Say, Send
from ix.tools import call_tool
from ix.validator import require_valid
from ix.values import inert, size

# Work yields the work nested in it. Nine handlers of 100 blocks would overflow Python's stack.
_Work: TypeAlias = Iterator["_Work"]
_STEPS_AN_ARGUMENT = 10


def run(
    program: Program,
    *,
    agent: str | None = None,
    event: str | None = None,
    inputs: Mapping[str, Any] | None = None,
) -> RunResult:
    """Run the top level, or one handler. A run that fails is returned, with its `failure`.

    Raises `IXError` for what is not a run: an invalid contract, a bad input, no such handler.
    """
    entry = Entry(agent, event, inputs or {})
    policy = prepare(program, entry)
    return execute(program, entry, policy, Referee(policy))


def prepare(program: Program, entry: Entry, language: int = syntax.LANGUAGE) -> Policy:
    """Check all that must hold before a run starts, and compile the rules."""
    require_valid(program, language)
    check_inputs(entry.inputs)
    if problem := entry_problem(program, entry):
        raise IXError(f"{program.filename}: {problem}")
    return Policy(program, language)


def execute(program: Program, entry: Entry, policy: Policy, referee: Referee) -> RunResult:
    return _Runtime(program, Scopes(program, policy), referee).run(entry)


class _Frame(NamedTuple):
    variables: Variables
    in_force: InForce
    handoffs_open: int


class _Runtime:
    def __init__(self, program: Program, scopes: Scopes, referee: Referee) -> None:
        self._program = program
        self._handlers = syntax.handlers(program)
        self._scopes = scopes
        self._referee = referee
        self._budget = Budget()
        self._record = Recorder(program, self._budget)
        self._result = self._record.result
        self._evaluator = Evaluator(self._result.memory, self._budget)

    def run(self, entry: Entry) -> RunResult:
        variables = dict(entry.inputs)
        statements, in_force = self._program.statements, self._scopes.top_level()
        if entry.handler:
            agent, handler = self._handlers[entry.handler]
            statements = handler.body.statements
            in_force = self._scopes.handler(agent, handler, in_force)
        stack = [self._block(statements, _Frame(variables, in_force, 0))]
        try:
            self._budget.hold(sum(map(size, variables.values())))
            while stack:
                if nested := next(stack[-1], None):
                    stack.append(nested)
                else:
                    stack.pop()
        except StatementError as error:
            return self._record.end(variables, error)
        return self._record.end(variables, None)

    def _block(self, statements: tuple[syntax.Statement, ...], frame: _Frame) -> _Work:
        for statement in statements:
            self._record.at = statement.at
            if isinstance(statement, If):
                yield self._branch(statement, frame)
            elif isinstance(statement, Send):
                yield self._send(statement, frame)
            elif isinstance(statement, Call):
                self._call(statement, frame)
            else:
                self._simple(statement, frame.variables)

    def _simple(self, statement: syntax.Statement, variables: Variables) -> None:
        record, result = self._record, self._result
        match statement:
            case Assign(_, "let", name, value):
                self._budget.store(variables, name, self._evaluator.value(value.tree, variables))
                record.event("let", f"Set {name}")
            case Assign(_, _, name, value):
                entry = self._evaluator.value(value.tree, variables)
                self._budget.store(result.memory, name, entry)
                record.event("memory.remember", f"Remembered {name}")
            case Recall(_, name):
                if name not in result.memory:
                    hint = did_you_mean(name, result.memory)
                    raise StatementError(f"nothing is remembered as {quoted(name)}", hint)
                self._budget.store(variables, name, self._budget.handle(result.memory[name]))
                record.event("memory.recall", f"Recalled {name}")
            case Say():
                self._say(statement.keyword, self._render(statement.text, variables))
            case Assert():
                self._assert(statement.condition, variables)
            case Approval():
                text = self._render(statement.reason, variables)
                record.event("approval.required", text)
                result.approvals_required.append(text)
            case syntax.Policy(_, effect, pattern, _, reason):
                why = record.kept(self._render(reason, variables)) if reason else None
                record.event("policy.recorded", f"Recorded {effect} {pattern.text}")
                result.policies.append({"effect": effect, "target": pattern.target, "reason": why})

    def _render(self, text: Expression, variables: Variables) -> str:
        return str(self._evaluator.filled(text.tree, variables))

    def _say(self, keyword: str, text: str) -> None:
        if keyword == "trace":
            self._record.event("trace", text)
            return
        is_reply = keyword == "reply"
        message = "Replied" if is_reply else "Printed"
        self._record.event(keyword, message, text=self._record.kept(text))
        (self._result.replies if is_reply else self._result.outputs).append(text)

    def _assert(self, condition: Expression, variables: Variables) -> None:
        passed = bool(self._evaluator.value(condition.tree, variables))
        message = "Assertion passed" if passed else "Assertion failed"
        self._record.event(
            "assert", message, expression=self._record.kept(condition.text), passed=passed
        )
        if not passed:
            raise StatementError(f"assertion failed: {quoted(condition.text)}")

    def _branch(self, statement: If, frame: _Frame) -> _Work:
        holds = bool(self._evaluator.value(statement.condition.tree, frame.variables))
        side = statement.body if holds else statement.otherwise
        branch = {
            "condition": self._record.kept(statement.condition.text),
            "condition_value": holds,
            "selected_branch": "then" if holds else "else",
            "statement_count": len(side.statements) if side else 0,
        }
        self._record.event("branch.evaluate", f"Took {branch['selected_branch']}", **branch)
        self._result.branches.append(branch)
        if side:
            in_force = self._scopes.branch(side, frame.in_force)
            yield self._block(side.statements, frame._replace(in_force=in_force))

    def _arguments(self, statement: Call | Send, variables: Variables) -> Variables:
        arguments = {}
        for name, expression in statement.arguments:
            arguments[name] = self._evaluator.filled(expression.tree, variables)
            self._budget.work(_STEPS_AN_ARGUMENT)
            self._budget.hold(len(name) + size(arguments[name]))
        return arguments

    def _call(self, statement: Call, frame: _Frame) -> None:
        tool, output = statement.tool, statement.output
        arguments = cache(lambda: self._arguments(statement, frame.variables))
        layers = frame.in_force.layers()
        decision = self._referee.admit(Rules(within=layers), tool, arguments)
        self._budget.work(decision.steps + len(layers))
        policy = self._permitted(decision)
        try:
            value = call_tool(tool, arguments())
        except StatementError as error:
            self._referee.finish(error.message, is_error=True)
            raise
        self._referee.finish(value)
        self._budget.hold(size(value) + len(output or ""))
        call = {"tool": tool, "output_name": output, "arguments": arguments(), "policy": policy}
        self._record.event("tool.call", f"Called {tool}", **call, tool_result=value)
        self._result.tool_results.append({**call, "result": value})
        if output:
            self._budget.store(frame.variables, output, value)

    def _permitted(self, decision: Decision) -> Json:
        """The decision's record. Anything but an allow is traced, and fails the run."""
        tool = decision.tool
        record = decision_record(tool, decision.rule.statement if decision.rule else None)
        if decision.refusal and decision.rule is None:
            record["reason"] = decision.refusal
        self._budget.hold(len(record["target"]) + len(record["reason"] or ""))
        if decision.verdict == "allow":
            return record
        if decision.verdict == "approval":
            data = {"tool": tool, "decision": record, "request": decision.request}
            self._record.event("approval.pending", f"Held {tool} for approval", **data)
        else:
            self._record.event("tool.denied", f"Refused {tool}", tool=tool, decision=record)
        raise StatementError(decision.explain())

    def _send(self, statement: Send, frame: _Frame) -> _Work:
        result, target = self._result, f"{statement.agent}.{statement.event}"
        arguments = self._arguments(statement, frame.variables)
        agent, handler = self._receiver(statement, frame)
        start = {
            "target_agent": statement.agent,
            "target_event": statement.event,
            "arguments": arguments,
        }
        self._record.event("handoff.start", f"Handing off to {target}", **start)
        first_reply, first_output = len(result.replies), len(result.outputs)
        variables = dict(arguments)
        self._budget.hold(sum(map(size, variables.values())))
        in_force = self._scopes.handler(agent, handler, frame.in_force)
        yield self._block(
            handler.body.statements, _Frame(variables, in_force, frame.handoffs_open + 1)
        )
        self._record.at = statement.at
        replies, outputs = result.replies[first_reply:], result.outputs[first_output:]
        value = (replies or outputs or [inert(variables.get("result", "completed"))])[-1]
        self._budget.hold(-sum(map(size, variables.values())))
        self._budget.hold(sum(map(size, [*replies, *outputs, value, statement.output or ""])))
        handoff = {**start, "output_name": statement.output, "output_value": value}
        handoff |= {"replies": replies, "outputs": outputs}
        self._record.event("handoff.complete", f"Handed off to {target}", **handoff)
        result.handoffs.append(handoff)
        if statement.output:
            self._budget.store(frame.variables, statement.output, value)

    def _receiver(self, send: Send, frame: _Frame) -> tuple[syntax.Section, syntax.Section]:
        if (send.agent, send.event) not in self._handlers:
            raise StatementError(*missing_handler(self._program, send.agent, send.event))
        if frame.handoffs_open == limits.HANDOFF_DEPTH:
            target, most = quoted(f"{send.agent}.{send.event}"), limits.HANDOFF_DEPTH
            raise StatementError(f"the handoff to {target} is nested more than {most} deep")
        return self._handlers[send.agent, send.event]


def decision_record(tool: str, rule: syntax.Policy | None) -> Json:
    """The rule that decided a call, as traces and assurance reports show it."""
    if rule is None:
        return {"effect": "deny", "target": tool, "reason": "No allow rule applies to this call."}
    reason = rule.reason.text if rule.reason else None
    return {"effect": rule.effect, "target": rule.pattern.target, "reason": reason}
