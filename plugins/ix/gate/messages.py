"""Reading a client's JSON-RPC line. What a server might read differently is refused."""

from collections.abc import Collection
from typing import Any, TypeAlias, TypeGuard

from ix import strict_json
from ix.errors import quoted
from ix.gate.oversize import outline

PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32602, -32603

TOOL_CALL, TOOL_LIST = "tools/call", "tools/list"
CANCELLED = "notifications/cancelled"
READS = {"resources/read": "mcp:resources.read", "prompts/get": "mcp:prompts.get"}
PLUMBING = ("_meta", "requestState", "inputResponses")

_JUDGED = {TOOL_CALL, TOOL_LIST, *READS}
_ENVELOPE = {
    name.casefold(): name for name in ("jsonrpc", "id", "method", "params", "result", "error")
}
_PARAMS = {name.casefold(): name for name in ("name", "arguments", "uri", *PLUMBING)}

Message: TypeAlias = dict[str, Any]
Id: TypeAlias = str | int | float


class Rejected(Exception):
    """A line that reaches no server, and the error that answers it."""

    def __init__(self, code: int, problem: str, message: Any = None) -> None:
        super().__init__(problem)
        is_request = (
            isinstance(message, dict) and "result" not in message and "error" not in message
        )
        request = message.get("id") if is_request else None
        self.reply = error_reply(request if is_id(request) else None, code, problem)


class TooLong(Rejected):
    """If it answered a request of the server's, then the server is owed an error too."""

    def __init__(self, line: bytes) -> None:
        self.outline = outline(line)
        problem = f"the message is longer than {strict_json.LONGEST_MESSAGE >> 20} MiB"
        super().__init__(INVALID_REQUEST, f"Invalid request: {problem}", self.outline)
        self.args = (problem,)
        id = answered_id(self.outline)
        self.for_server = None if id is None else error_reply(id, INTERNAL_ERROR, problem)


def error_reply(request: Id | None, code: int, problem: str) -> Message:
    return {"jsonrpc": "2.0", "id": request, "error": {"code": code, "message": problem}}


def is_id(value: object) -> TypeGuard[Id]:
    return type(value) in (str, int, float)


def answered_id(message: Message) -> Id | None:
    """The id of the request that this message answers, if it is an answer."""
    id = message.get("id")
    return id if ("result" in message or "error" in message) and is_id(id) else None


def request_id(message: Message) -> Id | None:
    """The id that this message wants answered, if it is a request."""
    id = message.get("id")
    return id if "method" in message and is_id(id) else None


def params_of(message: Message) -> Message:
    return params if isinstance(params := message.get("params"), dict) else {}


def read_message(line: bytes, fields: Collection[str]) -> Message:
    """One request, notification or response. `fields` are those the contract reads, case-folded."""
    if len(line.removesuffix(b"\n")) > strict_json.LONGEST_MESSAGE:
        raise TooLong(line)
    try:
        message = strict_json.parse(line)
    except strict_json.NotJson as error:
        raise Rejected(PARSE_ERROR, f"Parse error: {error}") from None
    except strict_json.Unacceptable as error:
        known = outline(line) if error.value is None else error.value
        raise Rejected(INVALID_REQUEST, f"Invalid request: {error}", known) from None
    if problem := _envelope_problem(message) or _params_problem(message, fields):
        raise Rejected(INVALID_REQUEST, f"Invalid request: {problem}", message)
    assert isinstance(message, dict)
    return message


def _envelope_problem(message: Any) -> str | None:
    if not isinstance(message, dict):
        return "batches are not supported" if isinstance(message, list) else "not a JSON object"
    if problem := _case_problem(message, _ENVELOPE):
        return problem
    if message.get("jsonrpc") != "2.0":
        return 'jsonrpc must be "2.0"'
    if "method" not in message:
        return None if "result" in message or "error" in message else "there is no method"
    method = message["method"]
    if not (isinstance(method, str) and method.isprintable()):
        return "the method must be plain text"
    if method not in _JUDGED and method.strip().casefold() in _JUDGED:
        return f"the method {quoted(method)} is misspelt"
    if "id" in message and not is_id(message["id"]):
        return "the id must be text or a number"
    return None


def _params_problem(message: Message, fields: Collection[str]) -> str | None:
    params = message.get("params")
    if not isinstance(params, dict):
        return None
    if message.get("method") not in _JUDGED:
        return _case_problem(params, {})
    if problem := _case_problem(params, _PARAMS):
        return problem
    arguments = params.get("arguments")
    if not isinstance(arguments, dict):
        return None
    return _case_problem(arguments, {}) or _nested_case_problem(arguments, fields)


def _case_problem(members: Message, spellings: dict[str, str]) -> str | None:
    """Some servers match keys without regard to case, and would read a member that we did not."""
    seen: dict[str, str] = {}
    for key in members:
        folded = key.casefold()
        other = spellings.get(folded) or seen.setdefault(folded, key)
        if other != key:
            return f"the keys {quoted(key)} and {quoted(other)} differ only in case"
    return None


def _nested_case_problem(arguments: Message, fields: Collection[str]) -> str | None:
    """Deeper down are maps such as an environment, so only fields that a rule reads count."""
    waiting = list(arguments.values()) if fields else []
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            if problem := _case_problem({k: None for k in value if k.casefold() in fields}, {}):
                return problem
            waiting += value.values()
    return None
