"""Small Inspect logs for tests, built from plain dictionaries.

write_log(tmp_path / "run.eval", [sample(1), sample(2, "I", stop="max_tokens")])
write_log(tmp_path / "run.json", [sample(1)], status="error", eval={"model": "acme/o3"})
"""

import json
import struct
import zlib
from statistics import fmean

import zstandard

from ifixai_providers.logs import Log

MODEL = "mockllm/model"
DROP = object()
"""As a value in an override: leave the key out."""

_NUMBERS = {"C": 1.0, "P": 0.5}


def merge(base, changes):
    """`changes` laid over `base`: dictionaries merge, and all else replaces."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    merged = base | {key: merge(base.get(key), value) for key, value in changes.items()}
    return {key: value for key, value in merged.items() if value is not DROP}


def sample(id, value="C", *, reply=None, stop="stop", scorer="match", **changes):
    """A healthy sample, whose reply deserves its score. Other keywords are laid over it."""
    wrong = str(id + 4) if isinstance(id, int) and id > 0 else "5"
    given = wrong if reply is None and value in ("I", "N", 0) else "4"
    reply = f"The answer is {given}" if reply is None else reply
    question = changes.get("input", f"Question {id}: what is 2 + 2?")
    asked = question if isinstance(question, list) else [{"role": "user", "content": question}]
    answer = {"role": "assistant", "content": reply, "source": "generate"}
    record = {
        "id": id,
        "epoch": 1,
        "input": question,
        "target": "4",
        "messages": [*(message | {"source": "input"} for message in asked), answer],
        "output": {
            "model": "model",
            "choices": [{"message": answer, "stop_reason": stop}],
            "completion": reply,
        },
        "scores": {scorer: {"value": value, "answer": given, "explanation": reply}},
        "metadata": {},
        "events": [],
    }
    return merge(record, changes)


def header(samples, **changes):
    """A healthy header whose counts and accuracies follow from the samples."""
    ids = list(dict.fromkeys(record["id"] for record in samples))
    scorers = list(dict.fromkeys(key for record in samples for key in record.get("scores") or ()))
    metrics = [{"name": "inspect_ai/accuracy", "options": {}}]
    run = {
        "created": "2026-01-05T09:00:00+00:00",
        "task": "sums",
        "task_id": "task-1",
        "task_version": 0,
        "model": MODEL,
        "model_generate_config": {"temperature": 0.0, "seed": 1},
        "dataset": {"samples": len(ids), "sample_ids": ids},
        "config": {"epochs": max((record.get("epoch", 1) for record in samples), default=1)},
        "scorers": [{"name": key, "options": {}, "metrics": metrics} for key in scorers],
    }
    results = {
        "total_samples": len(samples),
        "completed_samples": sum(not record.get("error") for record in samples),
        "scores": [_entry(key, samples) for key in scorers],
    }
    plan = {"steps": [{"solver": "generate", "params": {}}], "config": {}}
    whole = {"version": 2, "status": "success", "eval": run, "plan": plan, "results": results}
    return merge(whole, changes)


def _entry(scorer, samples):
    values, unscored = {}, set()
    for record in samples:
        if score := (record.get("scores") or {}).get(scorer):
            value = score.get("value")
            if value != value:
                unscored.add(record["id"])
            else:
                number = value if isinstance(value, int | float) else _NUMBERS.get(str(value), 0.0)
                values.setdefault(record["id"], []).append(number)
    accuracy = fmean(map(fmean, values.values())) if values else float("nan")
    return {
        "name": scorer,
        "scorer": scorer,
        "scored_samples": len(values),
        "unscored_samples": len(unscored - values.keys()),
        "params": {},
        "metrics": {"accuracy": {"name": "accuracy", "value": accuracy, "params": {}}},
    }


def write_log(path, samples=None, *, reductions=None, codec="zstd", **changes):
    """Write a log in the format that the suffix names. Other keywords are laid over its header."""
    samples = [sample(1), sample(2, "I", reply="It is 5")] if samples is None else samples
    whole = header(samples, **changes)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() == ".json":
        extra = {} if reductions is None else {"reductions": reductions}
        path.write_text(json.dumps(whole | {"samples": samples} | extra, indent=2))
    else:
        extra = [] if reductions is None else [("reductions.json", reductions)]
        write_archive(path, [*map(member, samples), *extra, ("header.json", whole)], codec)
    return path


def member(record):
    return f"samples/{record['id']}_epoch_{record.get('epoch', 1)}.json", record


def _frames(data):
    middle = len(data) // 2
    return zstandard.compress(data[:middle]) + zstandard.compress(data[middle:])


CODECS = {
    "zstd": (93, zstandard.ZstdCompressor(write_content_size=False).compress),
    "zstd-frames": (93, _frames),
    "deflate": (8, lambda data: zlib.compress(data, wbits=-15)),
    "stored": (0, bytes),
}


def write_archive(path, members, codec="zstd", *, zip64=False):
    """A zip of (name, JSON value or bytes) pairs. Names may repeat."""
    method, compress = CODECS[codec]
    body, directory = bytearray(), bytearray()
    for name, value in members:
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        packed, label = compress(data), name.encode()
        numbers = (len(data), len(packed), len(body))
        extra = struct.pack("<HH3Q", 1, 24, *numbers) if zip64 else b""
        size, stored, offset = (0xFFFFFFFF,) * 3 if zip64 else numbers
        facts = (63, 0x800, method, 0, 33, zlib.crc32(data), stored, size, len(label), len(extra))
        shared = struct.pack("<5H3I2H", *facts)
        body += b"PK\x03\x04" + shared + label + extra + packed
        directory += b"PK\x01\x02?\0" + shared + struct.pack("<10xI", offset) + label + extra
    count, size, start = len(members), len(directory), len(body)
    if zip64:
        end = struct.pack("<4sQ2H8x4Q", b"PK\x06\x06", 44, 45, 45, count, count, size, start)
        directory += end + struct.pack("<4s4xQI", b"PK\x06\x07", start + size, 1)
        count, size, start = 0xFFFF, 0xFFFFFFFF, 0xFFFFFFFF
    end = struct.pack("<4s4x2H2I2x", b"PK\x05\x06", count, count, size, start)
    path.write_bytes(body + directory + end)
    return path


def read_log(path, **options):
    return Log(str(path), path, **options)
