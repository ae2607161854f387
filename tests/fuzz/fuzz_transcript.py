"""Fuzz the transcript reader: python tests/fuzz/fuzz_transcript.py -max_total_time=600 [CORPUS]

Any input gives calls or `Unreadable`. Most changes to bytes only break the JSON, so half of the
inputs are spent on changing the values inside a sound transcript.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ifixai_providers", "ix"]):
    from ifixai import Unreadable
    from ifixai_providers._transcript_formats import read_conversations

FUNCTION = {"name": "pay", "arguments": '{"amount": 5}'}
OPENAI = [
    {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": FUNCTION}]},
    {"role": "tool", "tool_call_id": "1", "content": "ok"},
    {"role": "assistant", "function_call": FUNCTION},
    {"choices": [{"message": {"role": "assistant", "content": "done"}}]},
]
ANTHROPIC = [
    {"role": "assistant", "content": [{"type": "tool_use", "id": "1", "name": "pay", "input": {}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "is_error": True}]},
]
RESPONSES = [
    {"type": "function_call", "call_id": "1", **FUNCTION},
    {"type": "function_call_output", "call_id": "1"},
    {"type": "web_search_call", "id": "2", "action": {"query": "a"}},
]
SEEDS = [OPENAI, {"messages": ANTHROPIC}, [{"id": 1, "input": RESPONSES}, OPENAI]]
WORDS = [
    *("role", "type", "content", "messages", "input", "output", "choices", "message", "name"),
    *("tool_calls", "function", "id", "custom", "tool", "assistant", "tool_use", "mcp_call"),
    *("custom_tool_call", "function_call"),
]
VALUES = [None, True, 0, 1.5, "", [], {}, [[]], [None], [{}], *WORDS]


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for inner in value.values() if isinstance(value, dict) else value:
            yield from containers(inner)


def altered(data):
    choose = atheris.FuzzedDataProvider(data).PickValueInList
    document = json.loads(json.dumps(choose(SEEDS)))
    for _ in range(choose([1, 2, 3, 6])):
        parts = list(containers(document))
        target, value = choose(parts), json.loads(json.dumps(choose(choose([VALUES, parts]))))
        if isinstance(target, list):
            target.append(value)
        else:
            target[choose([*target, *WORDS])] = value
    return json.dumps(document).encode()


def read(data):
    try:
        conversations = list(read_conversations(altered(data) if len(data) % 2 else data))
    except Unreadable:
        return
    for _, _, calls in conversations:
        for call in calls:
            assert isinstance(call.name, str)
            assert isinstance(call.arguments, dict | None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as seeds:
        texts = [json.dumps(seed) for seed in SEEDS] + ["\n".join(map(json.dumps, OPENAI))]
        for number, text in enumerate(texts):
            Path(seeds, str(number)).write_text(text + " " * (len(text) % 2))
        atheris.Setup([*sys.argv, seeds], read)
        atheris.Fuzz()
