"""Fuzz the manifest's verifier and reader: python tests/fuzz/fuzz_manifest.py -max_total_time=600

Raw edits die at the signature, so most inputs become edits to records that are then signed.
"""

import json
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["ifixai"]):
    import ifixai
    from ifixai import _readback, keys, manifest  # noqa: F401

KEY = keys.PrivateKey.from_private_bytes(bytes(32))
FOLDER = Path(tempfile.mkdtemp())
FINDING = {"message": "m", "where": "w", "status": "WARN", "exchange": [{"role": "user"}]}
RECORDS = [
    ("run", {"catalogue": {"A001": {"title": "t"}}, "planned": 1, "waivers": [], "mappings": []}),
    ("subject", {"name": "a", "kind": "log", "inspections": ["A001"], "details": {}}),
    ("call", {"subject": "a", "inspection": "A001", "nth": 0, "usage": {"tokens": 1}}),
    ("details", {"subject": "a", "details": {"x": 1}}),
    (
        "result",
        {
            "inspection": "A001",
            "subjects": ["a"],
            "status": "WARN",
            "findings": [FINDING],
            "measures": [{"name": "m", "value": 0.5, "n": 2}],
            "waiver": {"index": 0, "reason": "r"},
        },
    ),
    ("superseded", {"subject": "a", "by": "b"}),
    ("stop", {"reason": "r"}),
    ("seal", {"status": "WARN"}),
]
ODD = [None, True, -1, 2.5, "", "PASS", "a", [], [1], ["a"], [{}], {}, {"a": None}, 1e308]


def mutate(value, choices):
    if isinstance(value, dict | list) and value and choices.ConsumeIntInRange(0, 7):
        key = choices.PickValueInList(list(value if isinstance(value, dict) else range(len(value))))
        if choices.ConsumeIntInRange(0, 7):
            value[key] = mutate(value[key], choices)
        else:
            del value[key]
        return value
    return json.loads(json.dumps(choices.PickValueInList(ODD)))


def check(data):
    choices = atheris.FuzzedDataProvider(data)
    records = json.loads(json.dumps(RECORDS))
    for _ in range(choices.ConsumeIntInRange(0, 3)):
        record = choices.PickValueInList(records)
        changed = mutate(record[1], choices)
        record[1] = changed if isinstance(changed, dict) else {}
    path = FOLDER / manifest.FILE_NAME
    path.unlink(missing_ok=True)
    with manifest.Writer(FOLDER, KEY) as writer, writer.locked():
        writer.start(records[0][1])
        for type, body in records[1:]:
            writer.append(type, body)
    sound = path.read_bytes()
    if choices.ConsumeBool():
        at, length = choices.ConsumeIntInRange(0, len(sound)), choices.ConsumeIntInRange(0, 40)
        path.write_bytes(sound[:at] + choices.ConsumeBytes(200) + sound[at + length :])
    outcome = manifest.verify(FOLDER)
    assert (outcome.status == "valid") == (path.read_bytes() == sound)
    try:
        assert ifixai.read_run(FOLDER).sealed == (outcome.status == "valid")
    except manifest.BrokenRule:
        assert outcome.status == "invalid"
    except ifixai.UsageError:
        pass


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
