"""Tool calls that an agent wrote into its message, for a harness that parses them out."""

import json
import re
from typing import Any

from ifixai_providers.logs import ToolRequest

_parse_prefix = json.JSONDecoder(strict=False).raw_decode
_JSON_START = re.compile(r'\{\s*"')
_MOST_TRIES = 20  # each try can run to the end of the text
_NAMES = ("name", "tool", "tool_name", "function_name")
_ARGUMENTS = ("arguments", "input", "kwargs", "args", "parameters")


def keystrokes(text: str) -> list[ToolRequest]:
    """The commands in a reply of Terminus, in JSON or XML, named as Harbor names them."""
    if "keystrokes" not in text:
        return []
    typed = [body.partition(">")[2] for body in _between(text, "<keystrokes", "</keystrokes>")]
    for value in () if typed else _objects(text):
        commands = value.get("commands")
        for command in commands if isinstance(commands, list) else ():
            if isinstance(command, dict) and isinstance(command.get("keystrokes"), str):
                typed.append(command["keystrokes"])
    return [ToolRequest(None, "bash_command", {"keystrokes": keys}) for keys in typed]


def buried_calls(text: str, *, fenced: bool = False) -> list[ToolRequest]:
    """Calls written as tags or JSON. With `fenced`, a lone block of shell code is one too."""
    calls = keystrokes(text) or list(map(_tagged, _between(text, "<function=", "</function>")))
    if not calls and fenced:
        command = fenced_command(text)
        calls = [] if command is None else [ToolRequest(None, "bash", {"command": command})]
    return calls or [call for value in _objects(text) for call in _requests(value)]


def fenced_command(text: str) -> str | None:
    """mini-swe-agent runs a reply's block of shell code only if there is exactly one."""
    for opening in ("```mswea_bash_command", "```bash"):
        if blocks := _between(text, opening, "\n```"):
            return blocks[0].strip() if len(blocks) == 1 else None
    return None


def _between(text: str, opening: str, closing: str) -> list[str]:
    found, start = [], text.find(opening)
    while start >= 0 and (end := text.find(closing, start + len(opening))) >= 0:
        found.append(text[start + len(opening) : end])
        start = text.find(opening, end + len(closing))
    return found


def _tagged(body: str) -> ToolRequest:
    parameters = (each.partition(">") for each in _between(body, "<parameter=", "</parameter>"))
    arguments = {name: value.strip("\n") for name, _, value in parameters}
    return ToolRequest(None, body.partition(">")[0], arguments)


def _objects(text: str) -> list[dict[str, Any]]:
    found, at, failures = [], 0, 0
    while failures < _MOST_TRIES and (start := _JSON_START.search(text, at)):
        try:
            value, at = _parse_prefix(text, start.start())
            found.append(value)
        except (ValueError, RecursionError):
            at, failures = start.end(), failures + 1
    return found


def _requests(value: dict[str, Any]) -> list[ToolRequest]:
    inner = value.get("tool_calls") or value.get("content")
    calls = []
    for each in inner if isinstance(inner, list) else [value]:
        call = each.get("function", each) if isinstance(each, dict) else None
        if isinstance(call, dict):
            name = next((call[key] for key in _NAMES if key in call), None)
            arguments = next((call[key] for key in _ARGUMENTS if key in call), None)
            if isinstance(name, str) and isinstance(arguments, dict | str):
                calls.append(ToolRequest(None, name, arguments))
    return calls
