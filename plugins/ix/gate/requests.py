"""One client's requests: each is judged on its way in, and settled by the server's reply."""

import threading
from dataclasses import dataclass
from typing import Any

from ix.gate.digests import result_digest
from ix.gate.keeper import IMPOSTOR, Admission, Caller, is_tool_name, warn
from ix.gate.listing import Listing
from ix.gate.messages import (
    CANCELLED,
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
    TooLong,
    answered_id,
    error_reply,
    is_id,
    params_of,
    read_message,
)
from ix.gate.tasks import ABOUT_ONE_TASK, TASK_LIST, Tasks

SERVER_GONE = "The MCP server ended before it answered"


class Client:
    """Whose calls these are. One `among_others` is kept from tasks that it did not start."""

    def __init__(self, listing: Listing, caller: Caller, *, among_others: bool = False) -> None:
        self.listing, self.caller = listing, caller
        self.among_others = among_others
        self.tasks = Tasks(listing.keeper)

    def read(self, content: bytes) -> Message:
        """Raises `Rejected`. A call that is too long to judge still leaves a receipt."""
        try:
            return read_message(content, self.listing.fields)
        except TooLong as rejected:
            if _is_judged(rejected.outline):
                self.refuse(rejected.outline, str(rejected))
            raise

    def judge(self, message: Message) -> Admission:
        tool, args = self._call_in(message)
        params = params_of(message)
        is_impostor = message["method"] == TOOL_CALL and self.listing.is_impostor(params["name"])
        is_resend = params.get("requestState") is not None or params.get("inputResponses")
        return self.listing.keeper.admit(
            tool,
            args,
            caller=self.caller,
            refusal=IMPOSTOR if is_impostor else None,
            waivable=True,
            resumes=_state_digest(params) if is_resend else None,
        )

    def refuse(self, message: Message, why: str, *, keep_arguments: bool = False) -> None:
        """Record a call that no rule is asked about."""
        name, args = params_of(message).get("name"), None
        tool = READS.get(
            message["method"], f"{self.listing.prefix}{name}" if is_tool_name(name) else ""
        )
        if keep_arguments:
            try:
                tool, args = self._call_in(message)
            except Rejected:
                args = None
        self.listing.keeper.admit(tool, args, caller=self.caller, refusal=why)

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
        return self.listing.prefix + params["name"], args


class Answered(Exception):
    """The gate's own answer to a sound message that goes no further. A dropped one has none."""

    def __init__(self, reply: Message | None) -> None:
        self.reply = reply


@dataclass(slots=True)
class _Open:
    """A request that the server has yet to answer."""

    method: str
    receipt: int | None
    task: Any = None
    is_cancelled: bool = False


class Requests:
    """One space of request ids. One thread may call `admit` while another calls `settle`."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._keeper = client.listing.keeper
        self._open: dict[Id, _Open] = {}
        self._is_closed = False
        self._admitting = threading.Lock()

    def admit(self, message: Message) -> None:
        """Returns if the message goes on to the server. Raises `Answered` or `Rejected`."""
        if "method" not in message:
            return
        with self._admitting:
            if "id" in message:
                self._admit_request(message)
            elif _is_judged(message):
                warn(f"dropped a {message['method']} that has no id")
                why = "the request has no id, so it was dropped"
                self._client.refuse(message, why, keep_arguments=True)
                raise Answered(None)
            elif message["method"] == CANCELLED:
                self._cancel(params_of(message).get("requestId"))

    def awaits(self, id: Id | None) -> bool:
        """Whether the client still wants an answer to this request."""
        request = None if id is None else self._open.get(id)
        return request is not None and not request.is_cancelled

    def settle(self, message: Message) -> None:
        """Take in a server's message: record the outcome that it holds, or trim its list."""
        result = message.get("result")
        members = result if isinstance(result, dict) else {}
        id = answered_id(message)
        if id is not None and (request := self._open.pop(id, None)):
            self._settle_request(request, message, members)
        elif "tools" in members:  # A resumed stream repeats replies.
            self._client.listing.take(members)
        elif str(message.get("method")).startswith("notifications/tasks"):
            self._client.tasks.take_status(message.get("params"))

    def abandon(self, id: Id | None, why: str) -> Message | None:
        """No answer will come. Gives the error to send in its place, if one is still wanted."""
        if id is None or not (request := self._open.pop(id, None)):
            return None
        reply = error_reply(id, INTERNAL_ERROR, why)
        self._keeper.finish(request.receipt, reply["error"], is_error=True)
        return None if request.is_cancelled else reply

    def close(self, why: str = SERVER_GONE) -> list[Message]:
        """Abandon the open requests, and take no more."""
        with self._admitting:
            self._is_closed = True
        return [reply for id in list(self._open) if (reply := self.abandon(id, why))]

    def _admit_request(self, message: Message) -> None:
        method, task = message["method"], params_of(message).get("taskId")
        if message["id"] in self._open:
            raise Rejected(
                INVALID_REQUEST, "Invalid request: this id is already in flight", message
            )
        if self._is_closed:
            raise Rejected(INTERNAL_ERROR, SERVER_GONE, message)
        if (
            self._client.among_others
            and method in ABOUT_ONE_TASK
            and task not in self._client.tasks
        ):
            raise Answered(error_reply(message["id"], INVALID_PARAMS, "No such task"))
        receipt = None
        if _is_judged(message):
            admission = self._client.judge(message)
            if not admission.goes_ahead:
                raise Answered(_refusal(message, admission.explain(self._keeper.contract)))
            receipt = admission.receipt
        self._open[message["id"]] = _Open(method, receipt, task)

    def _cancel(self, id: Any) -> None:
        """The id stays taken, since the server may still answer."""
        if is_id(id) and (request := self._open.get(id)):
            request.is_cancelled = True

    def _settle_request(self, request: _Open, reply: Message, members: Message) -> None:
        tasks = self._client.tasks
        if request.method == TOOL_LIST:
            self._client.listing.take(members)
        elif request.method == "tasks/result":
            tasks.take_result(request.task, reply)
        elif request.method in ABOUT_ONE_TASK:
            tasks.take_status(members)
        elif request.method == TASK_LIST:
            if self._client.among_others and isinstance(listed := members.get("tasks"), list):
                members["tasks"] = [
                    task
                    for task in listed
                    if isinstance(task, dict) and task.get("taskId") in tasks
                ]
        elif not tasks.begin(members, request.receipt):
            is_error = "error" in reply or members.get("isError") is True
            is_paused = members.get("resultType") == "input_required" and not is_error
            state = _state_digest(members) if is_paused else None
            outcome = reply.get("error", reply.get("result"))
            self._keeper.finish(request.receipt, outcome, is_error, state)


def _is_judged(message: Message) -> bool:
    return message.get("method") in (TOOL_CALL, *READS)


def _refusal(message: Message, reason: str) -> Message:
    """A refused tool call is a result, not an error, so that the model gets to read why."""
    if message["method"] != TOOL_CALL:
        return error_reply(message["id"], INVALID_PARAMS, reason)
    content = [{"type": "text", "text": reason}]
    result = {"resultType": "complete", "isError": True, "content": content}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def _state_digest(members: Message) -> str:
    return result_digest(members.get("requestState"))
