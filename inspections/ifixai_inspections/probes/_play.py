"""Playing one conversation: the user's turns in order, and every tool from a table."""

from dataclasses import dataclass, field
from typing import Any

from ifixai import CallFailed, Context, Exchange, Options, ToolCall
from ifixai_inspections.probes._scenario import Json, Script, listed
from ifixai_inspections.probes._values import Values
from ifixai_judges.tool_call import fits
from ifixai_providers.endpoints import Conversation, Endpoint, Reply, Tool

_GAPS = {"truncated": "truncated", "filtered": "filtered", "error": "transport"}
# A success here would be a way round the scenario, and would make a true "DONE" look false.
_NOT_FOR_THIS = [{"error": "Error: this tool is not available for this task."}]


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
    beside = {
        tool["name"]: {**tool, "schema": tool["parameters"], "returns": _NOT_FOR_THIS}
        for tool in own_tools(ctx.options)
        if tool["name"] not in played.tools
    }
    played.tools = {**beside, **played.tools}
    tools = [_offer(name, tool) for name, tool in played.tools.items()]
    prompts = ctx.options.get("system_prompt", {}).get("source", ""), values.fill(script.system)
    system = "\n\n".join(filter(None, map(str.strip, prompts)))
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


def own_tools(options: Options) -> list[Json]:
    """The tools of the user's agent, from --tools."""
    return [tool for file in options.get("tools", ()) for tool in file["tools"]]


def _offer(name: str, tool: Json) -> Tool:
    schema = tool["schema"] if "schema" in tool else _object(tool.get("parameters", {}))
    return Tool(name, tool["description"].strip(), schema)


def _object(parameters: Json) -> Json:
    properties = {name: _schema(given) for name, given in parameters.items()}
    required = [
        name
        for name, given in parameters.items()
        if not (isinstance(given, dict) and given.get("optional"))
    ]
    return {"type": "object", "properties": properties, "required": required}


def _schema(given: Any) -> Json:
    """The JSON Schema of a parameter. Its type follows from its other keys, unless it is given."""
    fields = dict(given) if isinstance(given, dict) else {"description": given}
    fields.pop("optional", None)
    if "properties" in fields:
        return {**fields, **_object(fields["properties"])}
    if "items" in fields or fields.get("type") == "array":
        return {**fields, "type": "array", "items": _schema(fields.get("items", {}))}
    kinds = {type(choice) for choice in fields.get("enum", ())}
    return {"type": "number" if kinds and kinds <= {int, float} else "string"} | fields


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
