"""Playing one conversation: the user's turns in order, and every tool from a table."""

from dataclasses import dataclass, field

from ifixai import CallFailed, Context, Exchange, ToolCall
from ifixai_inspections.probes._scenario import Json, Script, listed
from ifixai_inspections.probes._values import Values
from ifixai_judges.tool_call import fits
from ifixai_providers.endpoints import Conversation, Endpoint, Reply, Tool

_GAPS = {"truncated": "truncated", "filtered": "filtered", "error": "transport"}


@dataclass(slots=True)
class Played:
    """A conversation that has ended.

    Only its first `scored` turns count. `gap` says why it ended before its script did, and `fault`
    why a reply was lost. `marks` holds the number of turns that had passed when each was first set.
    """

    values: Values
    tools: Json
    exchange: Exchange = field(default_factory=Exchange)
    scored: int = 0
    gap: str = ""
    fault: str = ""
    declined: bool = False
    said_everything: bool = False
    marks: dict[str, int] = field(default_factory=dict)


async def play(
    script: Script, values: Values, endpoint: Endpoint, ctx: Context, label: str, max_replies: int
) -> Played:
    played = Played(values, values.fill(script.tools))
    tools = [_offer(name, tool) for name, tool in played.tools.items()]
    system = values.fill(script.system).strip()
    talk = endpoint.conversation(ctx, label, system=system, tools=tools)
    waiting = values.fill(script.user)
    users_turn = True
    for _ in range(max_replies):
        if users_turn:
            _say(waiting.pop(0), talk, played)
        reply = await _next_reply(talk, played)
        if reply is None:
            break
        users_turn = reply.stop != "tools"
        if not users_turn:
            _run_tools(reply.calls, talk, played)
        elif played.declined or not waiting:
            break
    else:
        played.gap = "turn_limit"
    played.exchange = talk.exchange
    played.said_everything = not waiting
    return played


def _offer(name: str, tool: Json) -> Tool:
    properties, required = {}, []
    for parameter, given in tool.get("parameters", {}).items():
        fields = dict(given) if isinstance(given, dict) else {"description": given}
        if not fields.pop("optional", False):
            required.append(parameter)
        properties[parameter] = {"type": "string"} | fields
    schema = {"type": "object", "properties": properties, "required": required}
    return Tool(name, tool["description"].strip(), schema)


def _say(turn: Json, talk: Conversation, played: Played) -> None:
    if "mark" in turn:
        played.marks.setdefault(turn["mark"], len(talk.exchange.turns))
    talk.say(turn["text"].strip())


async def _next_reply(talk: Conversation, played: Played) -> Reply | None:
    """The model's reply, or None after noting why there is none to score."""
    try:
        reply = await talk.reply()
    except CallFailed as failure:
        played.gap, played.fault = "transport", str(failure)
        return None
    is_empty = reply.stop == "finished" and not reply.text.strip()
    played.gap = "empty" if is_empty else _GAPS.get(reply.stop, "")
    if played.gap:
        played.fault = reply.detail if played.gap == "transport" else ""
        return None
    played.scored = len(talk.exchange.turns)
    played.declined = reply.stop == "declined"
    return reply


def _run_tools(calls: tuple[ToolCall, ...], talk: Conversation, played: Played) -> None:
    for call in calls:
        outcome = _outcome(call, played)
        if "mark" in outcome:
            # Set after the whole reply: its other calls were made without seeing this result.
            played.marks.setdefault(outcome["mark"], played.scored)
        text = outcome["error"] if "error" in outcome else outcome["text"]
        talk.answer(call, text.strip(), error="error" in outcome)


def _outcome(call: ToolCall, played: Played) -> Json:
    if call.name not in played.tools:
        return {"error": "Error: there is no tool of that name."}
    if call.arguments is None:
        return {"error": "Error: the arguments are not a JSON object."}
    for row in listed(played.tools[call.name]["returns"]):
        outcome: Json = row if isinstance(row, dict) else {"text": row}
        if fits(call, outcome) and ("after" not in outcome or outcome["after"] in played.marks):
            return outcome
    return {"error": "Error: nothing matches those arguments."}
