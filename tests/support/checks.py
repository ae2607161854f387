"""Run one log check on a small log, and build the parts of a header that the checks read."""

import tempfile
from pathlib import Path

import ifixai
from tests.support.logs import sample, write_log

NAN, INF = float("nan"), float("inf")
ERRORED = {"error": {"message": "boom"}, "scores": {}}


def results(*paths, select=(), **options):
    """Each check's result, by id. No log, however odd, may give an ERROR."""
    run = ifixai.audit(paths, select=select, options=options)
    assert [result.reason for result in run.results if result.status is ifixai.ERROR] == []
    return {result.inspection: result for result in run.results}


def check(id, samples=None, *, suffix=".eval", **header):
    with tempfile.TemporaryDirectory() as folder:
        return results(write_log(Path(folder, f"run{suffix}"), samples, **header), select=[id])[id]


def says(id, samples=None, **header):
    return outcome(check(id, samples, **header))


def outcome(result):
    """`PASS`, `NOT_CHECKED`, or the status followed by the findings."""
    messages = " | ".join(finding.message for finding in result.findings)
    return f"{result.status.name} {messages}".strip()


def status(id, samples=None, **header):
    return check(id, samples, **header).status.name


def scored(*values, **changes):
    return [sample(id, value, **changes) for id, value in enumerate(values, 1)]


def epochs(*rows, **changes):
    """Each row is the values of one sample's epochs."""
    return [
        sample(id, value, epoch=epoch, **changes)
        for id, row in enumerate(rows, 1)
        for epoch, value in enumerate(row, 1)
    ]


def with_score(id=1, value="C", scorer="match", sample_changes=(), **fields):
    return sample(id, value, scorer=scorer, scores={scorer: fields}, **dict(sample_changes))


def metric(name, value, group=None, **params):
    return {"name": name, "value": value, "group": group, "params": params}


def entry(*metrics, name="match", **fields):
    return {"name": name, "scorer": "match", "metrics": {m["name"]: m for m in metrics}} | fields


def reporting(*entries, scorers=None, **run):
    """Header keywords for these entries. With no declarations, metrics are known by name."""
    return {"results": {"scores": list(entries)}, "eval": {"scorers": scorers} | run}


def reduced(*values, reducer=None):
    samples = [{"sample_id": id, "value": value} for id, value in enumerate(values, 1)]
    return [{"scorer": "match", "reducer": reducer, "samples": samples}]


def stopped(*pairs):
    return {"early_stops": [{"id": id, "epoch": epoch} for id, epoch in pairs]}


def judged_by(model, scorer="match"):
    """The events of a scorer that calls a model, one span down."""
    return [
        {"event": "span_begin", "id": "outer", "type": "scorer", "name": scorer},
        {"event": "span_begin", "id": "inner", "parent_id": "outer", "type": "agent"},
        {"event": "model", "span_id": "inner", "model": model},
    ]


def turn(role, content="", **fields):
    return {"role": role, "content": content} | fields


def conversation(*prompt, tools=()):
    """Messages: a prompt, a tool call for each of `tools` (an error type or None), and a reply."""
    messages = [turn("user", part) if isinstance(part, str) else part for part in prompt]
    for error in tools:
        messages.append(turn("assistant", source="generate", tool_calls=[{"function": "bash"}]))
        messages.append(turn("tool", error=error and {"type": error}))
    return [*messages, turn("assistant", "4", source="generate")]
