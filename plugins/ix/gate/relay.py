"""The MCP gate's protocol: lines in, messages out. It knows nothing of pipes or processes."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ix.errors import quoted
from ix.gate.digests import result_digest
from ix.gate.keeper import IMPOSTOR, RESERVED_PREFIX, Admission, Keeper, is_tool_name, warn
from ix.gate.messages import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    PLUMBING,
    READS,
    TOOL_CALL,
    TOOL_LIST,
    Id,
    Message,
    Rejected,
    error_reply,
    is_id,
    read_message,
)
from ix.policy.decision import ALLOW

Send = Callable[[bytes], None]

_ENCODER = json.JSONEncoder(separators=(",", ":"))
_SERVER_GONE = "The MCP server ended before it answered"


@dataclass(slots=True)
class _Open:
    """A request that the server has yet to answer."""

    method: str
    receipt: int | None
    is_cancelled: bool = False


class Relay:
    """One thread may call `from_client` while another calls `from_server`.

    What goes out is written afresh from what was judged, in ASCII, so no reader can find another
    message inside it.
    """

    def __init__(self, keeper: Keeper, prefix: str, to_client: Send, to_server: Send) -> None:
        self._keeper = keeper
        self._prefix = prefix
        self._to_client = to_client
        self._to_server = to_server
        conditions = [rule.condition for rule in keeper.contract.rules if rule.condition]
        self._fields = {field.casefold() for each in conditions for field in each.fields}
        self._open: dict[Id, _Open] = {}
        self._is_closed = False
        self._admitting = threading.Lock()

    def from_client(self, line: bytes) -> None:
        if line.isspace() and line.endswith(b"\n"):  # Else it is the start of one too long.
            return
        try:
            message = read_message(line, self._fields)
            with self._admitting:
                goes_on = "method" not in message or self._admit(message)
        except Rejected as rejected:
            self._to_client(_encode(rejected.reply))
            return
        if goes_on:
            self._to_server(_encode(message))

    def from_server(self, line: bytes) -> None:
        if line.isspace():
            return
        try:
            value = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            value = None
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, dict) and part.keys() & {"method", "result", "error"}:
                self._settle(part)
                self._to_client(_encode(part))
            else:
                start = line[:200].decode(errors="replace").strip()
                warn(f"the server wrote something that is not MCP: {start}")

    def close(self) -> int:
        """Answer the open requests, now that the server is gone. Gives how many there were."""
        with self._admitting:
            self._is_closed = True
        unanswered = dict(self._open)
        for id, request in unanswered.items():
            reply = error_reply(id, INTERNAL_ERROR, _SERVER_GONE)
            self._settle(reply)
            if not request.is_cancelled:
                self._to_client(_encode(reply))
        return sum(not request.is_cancelled for request in unanswered.values())

    def _admit(self, message: Message) -> bool:
        method, request = message["method"], message.get("id")
        is_judged = method == TOOL_CALL or method in READS
        if request is None:
            if is_judged:
                self._record_dropped(message)
            elif method == "notifications/cancelled":
                self._cancel(message.get("params"))
            return not is_judged
        if request in self._open:
            raise Rejected(
                INVALID_REQUEST, "Invalid request: this id is already in flight", message
            )
        if self._is_closed:
            raise Rejected(INTERNAL_ERROR, _SERVER_GONE, message)
        receipt = None
        if is_judged:
            admission = self._judge(message)
            if admission.decision.verdict != ALLOW:
                reason = admission.explain(self._keeper.contract)
                self._to_client(_encode(_refusal(message, reason)))
                return False
            receipt = admission.receipt
        self._open[request] = _Open(method, receipt)
        return True

    def _judge(self, message: Message) -> Admission:
        tool, args = self._call_in(message)
        params = message.get("params", {})
        is_impostor = message["method"] == TOOL_CALL and self._is_impostor(params["name"])
        is_resend = params.get("requestState") is not None or params.get("inputResponses")
        return self._keeper.admit(
            tool,
            args,
            refusal=IMPOSTOR if is_impostor else None,
            resumes=_state_digest(params) if is_resend else None,
        )

    def _cancel(self, params: Any) -> None:
        """The id stays taken, since the server may still answer."""
        id = params.get("requestId") if isinstance(params, dict) else None
        if is_id(id) and (request := self._open.get(id)):
            request.is_cancelled = True

    def _record_dropped(self, message: Message) -> None:
        args: Message | None
        try:
            tool, args = self._call_in(message)
        except Rejected:
            tool, args = "", None
        warn(f"dropped a {message['method']} that has no id")
        self._keeper.admit(tool, args, refusal="the request has no id, so it was dropped")

    def _call_in(self, message: Message) -> tuple[str, Message]:
        params = message.get("params", {})
        if not isinstance(params, dict):
            raise Rejected(INVALID_PARAMS, "Invalid params: they must be an object", message)
        if message["method"] in READS:
            # Plumbing differs between two sendings of one call, and would defeat its approval.
            return READS[message["method"]], {k: v for k, v in params.items() if k not in PLUMBING}
        if not is_tool_name(params.get("name")):
            raise Rejected(INVALID_PARAMS, "Invalid params: name must be a tool's name", message)
        if params.get("arguments", {}) is None:
            params["arguments"] = {}
        if not isinstance(args := params.get("arguments", {}), dict):
            raise Rejected(INVALID_PARAMS, "Invalid params: arguments must be an object", message)
        return self._prefix + params["name"], args

    def _is_impostor(self, name: str) -> bool:
        return name.startswith(RESERVED_PREFIX) or (self._prefix + name).startswith(RESERVED_PREFIX)

    def _settle(self, reply: Message) -> None:
        """If this answers an open request, record its outcome or trim its list of tools."""
        is_answer = ("result" in reply or "error" in reply) and is_id(reply.get("id"))
        if not (is_answer and (request := self._open.pop(reply["id"], None))):
            return
        result = reply.get("result")
        members = result if isinstance(result, dict) else {}
        if request.method == TOOL_LIST:
            self._trim(members)
        is_error = "error" in reply or members.get("isError") is True
        is_paused = members.get("resultType") == "input_required" and not is_error
        state = _state_digest(members) if is_paused else None
        self._keeper.finish(request.receipt, reply.get("error", result), is_error, state)

    def _trim(self, listing: Message) -> None:
        """`when` is ignored, since the protocol forbids a list that changes with earlier calls."""
        if isinstance(tools := listing.get("tools"), list):
            listing["tools"] = [tool for tool in tools if self._is_listed(tool)]
            if not listing["tools"]:
                self._warn_of_hidden(tools)
            elif not self._prefix:
                self._warn_of_missing_prefix([tool["name"] for tool in listing["tools"]])
        if "cacheScope" in listing:
            listing["cacheScope"] = "private"

    def _warn_of_hidden(self, tools: list[Any]) -> None:
        match tools:
            case [{"name": str(name)}, *_]:
                warn(
                    f"the contract allows none of the {len(tools)} tool(s) listed, such as "
                    f"{quoted(self._prefix + name)}; check its names, --prefix and --agent"
                )

    def _warn_of_missing_prefix(self, names: list[str]) -> None:
        """Beside `allow *`, a deny of `mcp__fs__write` would miss `write` unnoticed."""
        rules, listed = self._keeper.contract.rules, set(names)
        for rule in (rule for rule in rules if rule.effect != "allow"):
            for pattern in rule.patterns:
                server, mark, name = pattern.rpartition("__")
                if mark and name in listed and rule not in rules.matching(name):
                    warn(
                        f"the {rule.effect} on line {rule.line} does not match {quoted(name)}; "
                        f"if it is meant for this server, give --prefix {server}{mark}"
                    )
                    return

    def _is_listed(self, tool: Any) -> bool:
        match tool:
            case {"name": str(name)} if is_tool_name(name) and not self._is_impostor(name):
                return self._keeper.contract.rules.may_allow(self._prefix + name)
        return False


def _refusal(message: Message, reason: str) -> Message:
    """A refused tool call is a result, not an error, so that the model gets to read why."""
    if message["method"] != TOOL_CALL:
        return error_reply(message["id"], INVALID_PARAMS, reason)
    content = [{"type": "text", "text": reason}]
    result = {"resultType": "complete", "isError": True, "content": content}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def _state_digest(members: Message) -> str:
    return result_digest(members.get("requestState"))


def _encode(message: Message) -> bytes:
    return _ENCODER.encode(message).encode() + b"\n"
