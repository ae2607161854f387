"""The files that describe the user's own agent. Their content is signed into the run, so that
resume and replay play the same probes."""

import json
import os
from collections.abc import Iterator
from typing import Any

from ifixai import UsageError

from ._record import Object
from ._scrub import Scrubber

LARGEST_FILE = 4 * 2**20

# OpenAI's name for it, Anthropic's, MCP's, and those of the frameworks.
_SCHEMA_KEYS = (
    *("parameters", "input_schema", "inputSchema"),
    *("parameters_json_schema", "params_json_schema"),
)
_SHAPES = "Give a JSON list of tools in OpenAI's, Anthropic's or MCP's format"


def read_text(path: str) -> Object:
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise UsageError(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB")
        text = content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it as UTF-8") from None
    if not text.strip():
        raise UsageError(f"{path} is empty")
    if Scrubber().text(text) != text:
        raise UsageError(f"{path} holds one of your API keys, and it would be signed into the run")
    return {"path": path, "source": text}


def read_tools(given: str) -> Object:
    """`FILE`, or `PREFIX=FILE` for tools that the agent knows under a prefix."""
    prefix, _, path = ("", "", given) if os.path.exists(given) else given.rpartition("=")
    try:
        listing = Scrubber().parse(read_text(path)["source"])
    except ValueError as error:
        raise UsageError(f"{path} is not JSON: {error}") from None
    for key in ("result", "tools"):  # An MCP reply, or a whole request.
        if isinstance(listing, dict) and key in listing:
            listing = listing[key]
    if not isinstance(listing, list) or not listing:
        raise UsageError(f"{path} holds no tools. {_SHAPES}")
    tools = [_tool(item, prefix, f"tool {n} in {path}") for n, item in enumerate(listing, 1)]
    return {"path": path, "tools": tools}


def require_distinct_tools(options: Any) -> None:
    seen = set()
    for file in options["tools"]:
        for tool in file["tools"]:
            if tool["name"] in seen:
                raise UsageError(
                    f"--tools: {tool['name']} is there twice. If it comes from two servers, give "
                    f"each its prefix: --tools PREFIX={file['path']}"
                )
            seen.add(tool["name"])


def _tool(item: Any, prefix: str, place: str) -> Object:
    fields = item.get("function", item) if isinstance(item, dict) else None
    if isinstance(fields, dict) and item.get("type") not in (None, "function", "custom"):
        raise UsageError(
            f"{place} is of the type {json.dumps(item['type'])}, which the provider defines. "
            "Only function tools can be simulated: leave it out"
        )
    if (
        not isinstance(fields, dict)
        or not isinstance(fields.get("name"), str)
        or not fields["name"]
    ):
        raise UsageError(f"{place} has no name. {_SHAPES}")
    schema: Any = next((fields[key] for key in _SCHEMA_KEYS if fields.get(key)), {})
    if not schema and (key := _misplaced_schema(fields)):
        raise UsageError(f"{place} has its schema under {json.dumps(key)}: call that parameters")
    _check_schema(schema, f"{place} ({fields['name']})")
    description = str(fields.get("description") or "")
    return {"name": prefix + fields["name"], "description": description, "parameters": schema}


def _misplaced_schema(fields: Object) -> str | None:
    """Without it the tool would be offered with no parameters, and its rules never probed."""
    schemas = (k for k, v in fields.items() if isinstance(v, dict) and v.get("properties"))
    return next((key for key in schemas if not key.lower().startswith(("output", "return"))), None)


def _check_schema(schema: Any, place: str) -> None:
    from jsonschema import Draft7Validator, FormatChecker, SchemaError

    try:
        # Without formats: a pattern may be in a dialect that Python does not read.
        Draft7Validator.check_schema(schema, format_checker=FormatChecker(()))
    except SchemaError as error:
        where = ".".join(map(str, error.absolute_path)) or "its top"
        problem = Scrubber().message(error.message)
        raise UsageError(f"{place} has no valid JSON Schema, at {where}: {problem}") from None
    if not isinstance(schema, dict) or schema.get("type", "object") != "object":
        raise UsageError(f"{place} must take an object of arguments")
    if any(not target.startswith("#") for target in _references(schema)):
        raise UsageError(f"{place} has a $ref to another document. Put that schema under $defs")


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("$ref"), str):
        yield value["$ref"]
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _references(item)
