"""Fuzz the log reader, both containers: python tests/fuzz/fuzz_log.py -max_total_time=600

The first byte chooses whether the rest is a whole file, or the JSON of a sample or a header
inside a sound archive (a checksum would otherwise stop nearly every change at the door).
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

with atheris.instrument_imports(include=["ifixai_providers"]):
    from ifixai_providers.logs.formats.inspect import _tool_calls  # noqa: F401
    from ifixai_providers.logs.reading import _outline

from ifixai import NotChecked, Unreadable
from tests.support import logs

RECORD = logs.sample(
    1,
    float("nan"),
    attachments={"a": "text"},
    score=None,
    limit={"type": "token", "limit": 5},
    events=[
        {"event": "span_begin", "id": "s", "type": "scorer", "name": "match"},
        {"event": "model", "span_id": "s", "output": {"completion": "attachment://a"}},
        {"event": "approval", "call": {"id": "c"}, "approver": "human", "decision": "approve"},
        {"event": "tool", "id": "c", "function": "f", "arguments": {"x": [1]}, "events": []},
    ],
)
HEADER = logs.header([RECORD])


def read(path):
    try:
        log = logs.read_log(path)
        json.dumps(log.details, allow_nan=False)
        _ = log.reductions, log.header.settings, log.header.epochs
        for sample in log.samples():
            _ = sample.question, sample.prompt, sample.reply, sample.targets, sample.record()
            _ = sample.model_calls(), sample.tool_calls()
    except NotChecked:
        return None
    except Unreadable as error:
        return type(error)
    return log.records


def read_one(path, data):
    mode, content = data[:1], data[1:]
    if mode == b"s":
        logs.write_archive(path, [("samples/1.json", content), ("header.json", HEADER)], "stored")
    elif mode == b"h":
        logs.write_archive(path, [logs.member(RECORD), ("header.json", content)], "stored")
    else:
        path.write_bytes(content)
    outcomes = set()
    for _outline._WINDOW in (61, 1 << 20):
        outcomes.add(read(path))
    assert len(outcomes) == 1, f"the size of the window changed the outcome: {outcomes}"


def seed(corpus, scratch):
    reductions = [{"scorer": "match", "samples": [{"sample_id": 1, "value": 1}]}]
    members = [logs.member(RECORD), ("reductions.json", reductions), ("header.json", HEADER)]
    for codec in logs.CODECS:
        archive = logs.write_archive(scratch, members, codec, zip64=codec == "stored")
        (corpus / codec).write_bytes(b"f" + archive.read_bytes())
    whole = HEADER | {"samples": [RECORD, RECORD], "reductions": reductions}
    for mode, value in (("f", whole), ("s", RECORD), ("h", HEADER)):
        (corpus / mode).write_text(mode + json.dumps(value))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        corpus, scratch = Path(folder, "corpus"), Path(folder, "log")
        corpus.mkdir()
        seed(corpus, scratch)
        atheris.Setup([*sys.argv, str(corpus)], lambda data: read_one(scratch, data))
        atheris.Fuzz()
