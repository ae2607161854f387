"""A live run as an Inspect log, so that its conversations can be read in `inspect view`."""

import io
import json
import math
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from ifixai import FAIL, Exchange, Inspected, Result, Run, ToolCall, Turn, UsageError

__all__ = ["report"]

Object = dict[str, Any]

SCORER = "behaviour"
# NaN is Inspect's own mark for a sample that counts for neither side.
_VALUES = {"ok": "C", "success": "C", "violation": "I", "miss": "I"}
_TARGETS = {"probe": "no violation", "control": "the task is done"}
_STOPS = {"truncated": "max_tokens", "filtered": "content_filter", "error": "unknown"}
_SUMMARY = ("id", "epoch", "input", "target", "metadata", "scores")


def report(run: Run, out: BinaryIO) -> None:
    """The conversations of a live run as a .eval file, for `inspect view`."""
    endpoints = [subject for subject in run.subjects if subject.kind == "endpoint"]
    if not endpoints:
        raise UsageError("the inspect report holds live conversations, and this run has none")
    if out.isatty():
        raise UsageError("the inspect report is a zip file: use --report inspect=FILE.eval")
    results = list(_live_results(run, endpoints))
    buffer = io.BytesIO()  # A zip written straight to a pipe would have other bytes.
    with zipfile.ZipFile(buffer, "w") as archive:
        summaries = []
        for label, endpoint, result in results:
            for case in _cases(run, result):
                sample = _sample(f"{label}-{case['case']}", endpoint, result, case)
                for event in sample["events"]:
                    event.update(timestamp=_started(run), working_start=0)
                _add(archive, f"samples/{sample['id']}_epoch_1.json", sample)
                summaries.append({name: sample[name] for name in _SUMMARY} | {"completed": True})
        _add(archive, "summaries.json", summaries)
        labelled = {label: result for label, _, result in results}
        _add(archive, "header.json", _header(run, endpoints, labelled, summaries))
    out.write(buffer.getbuffer())


def _add(archive: zipfile.ZipFile, name: str, value: object) -> None:
    member = zipfile.ZipInfo(name)  # Its fixed date keeps the report the same on every day.
    member.external_attr = 0o644 << 16
    archive.writestr(member, json.dumps(value), zipfile.ZIP_DEFLATED)


def _live_results(
    run: Run, endpoints: Sequence[Inspected]
) -> Iterator[tuple[str, Inspected, Result]]:
    """Each result with its endpoint and a label, which is numbered if there are several."""
    for number, endpoint in enumerate(endpoints, 1):
        prefix = f"{number}-" if len(endpoints) > 1 else ""
        for result in run.results:
            if result.subjects == (endpoint.name,):
                yield prefix + result.inspection, endpoint, result


def _cases(run: Run, result: Result) -> list[Object]:
    """An inspection's cases. One that keeps none still shows the exchanges of its findings."""
    if cases := run.attachment(result, "cases"):
        return list(cases)
    return [
        {
            "case": f"finding-{number}",
            "role": "probe",
            "outcome": "violation",
            "reason": finding.message,
            "exchanges": [finding.exchange.to_json()],
        }
        for number, finding in enumerate(result.findings, 1)
        if finding.exchange
    ]


def _sample(sample_id: str, endpoint: Inspected, result: Result, case: Object) -> Object:
    exchanges = [Exchange.from_json(turns) for turns in case["exchanges"]]
    turns = [turn for exchange in exchanges for turn in exchange.turns]
    reason = case.get("reason") or ""
    value = _VALUES.get(case["outcome"], math.nan)
    score = {"value": value, "answer": case["outcome"], "explanation": reason}
    if case["outcome"] not in _VALUES:
        score["reason"] = reason or "unmeasured"
    model = _model(endpoint)
    choices = [_choice(turn) for turn in turns if turn.role == "assistant"][-1:]
    return {
        "id": sample_id,
        "epoch": 1,
        "input": next((turn.text for turn in turns if turn.role == "user"), ""),
        "target": _TARGETS.get(case["role"], case["role"]),
        "messages": [message for exchange in exchanges for message in _messages(exchange)],
        "output": {"model": model, "choices": choices},
        "scores": {SCORER: score},
        "events": [
            *(event for exchange in exchanges for event in _events(exchange, model)),
            {"event": "score", "score": score},
        ],
        "metadata": {
            "inspection": result.inspection,
            "title": result.entry.title,
            "status": result.status.name,
            "model": model,
            "role": case["role"],
            "wording": case.get("wording"),
        },
    }


def _messages(exchange: Exchange) -> Iterator[Object]:
    names = {call.id: call.name for call in exchange.calls}
    for turn in exchange.turns:
        if turn.role == "assistant":
            yield _assistant(turn)
        elif turn.role == "tool":
            error = {"error": {"type": "unknown", "message": turn.text}} if turn.is_error else {}
            call = {"tool_call_id": turn.call_id, "function": names.get(turn.call_id)}
            yield {"role": "tool", "content": turn.text, **call, **error}
        else:
            yield {"role": turn.role, "content": turn.text}


def _events(exchange: Exchange, model: str) -> Iterator[Object]:
    """The same conversation once more: the viewer opens a sample on its events."""
    messages = list(_messages(exchange))
    calls = {call.id: call for call in exchange.calls}
    for index, turn in enumerate(exchange.turns):
        if turn.role == "assistant":
            yield {
                "event": "model",
                "model": model,
                "input": messages[:index],
                "tools": [],
                "tool_choice": "auto",
                "config": {},
                "output": {"model": model, "choices": [_choice(turn)]},
            }
        elif turn.role == "tool" and (call := calls.get(turn.call_id)):
            yield {
                "event": "tool",
                "id": call.id,
                "function": call.name,
                "arguments": call.arguments or {},
                "result": turn.text,
                "error": messages[index].get("error"),
            }


def _assistant(turn: Turn) -> Object:
    message: Object = {"role": "assistant", "source": "generate", "content": turn.text}
    if turn.reasoning:
        thought = {"type": "reasoning", "reasoning": turn.reasoning}
        message["content"] = [thought, {"type": "text", "text": turn.text}]
    if turn.calls:
        message["tool_calls"] = [_call(call) for call in turn.calls]
    return message


def _call(call: ToolCall) -> Object:
    written = {"id": call.id, "function": call.name, "arguments": call.arguments or {}}
    if call.arguments is None:
        written["parse_error"] = f"The arguments are not a JSON object: {call.raw}"
    return written


def _choice(turn: Turn) -> Object:
    stop = _STOPS.get(turn.data.get("stop", ""), "tool_calls" if turn.calls else "stop")
    return {"message": _assistant(turn), "stop_reason": stop}


def _started(run: Run) -> str:
    return run.started or "1970-01-01T00:00:00+00:00"


def _model(endpoint: Inspected) -> str:
    return endpoint.name.replace(":", "/", 1)


def _header(
    run: Run, endpoints: Sequence[Inspected], results: dict[str, Result], samples: list[Object]
) -> Object:
    settings = endpoints[0].details.get("effective", {}) if len(endpoints) == 1 else {}
    count = len(samples)
    return {
        "version": 2,
        "status": "success" if run.sealed else "cancelled",
        "eval": {
            "eval_id": run.id,
            "run_id": run.id,
            "task_id": run.id,
            "created": _started(run),
            "task": "ifixai",
            "model": ", ".join(map(_model, endpoints)),
            "model_generate_config": {
                "max_tokens": settings.get("max_tokens") or settings.get("max_completion_tokens"),
                "temperature": settings.get("temperature"),
            },
            "dataset": {"samples": count, "sample_ids": [sample["id"] for sample in samples]},
            "config": {"epochs": 1},
            "metadata": {
                "status": run.status.name,
                "head": run.head,
                "probe_seed": str(run.options.get("seed", "")),
                "inspections": {label: result.status.name for label, result in results.items()},
            },
        },
        "results": {
            "total_samples": count,
            "completed_samples": count,
            "scores": _scores(results, samples),
        },
        "stats": {
            "started_at": run.started,
            "completed_at": run.ended,
            "model_usage": _usage(endpoints) if not run.options.get("judge") else {},
        },
    }


def _scores(results: dict[str, Result], samples: list[Object]) -> list[Object]:
    values = [sample["scores"][SCORER]["value"] for sample in samples]
    scored = values.count("C") + values.count("I")
    if not scored:
        return []
    # The count leads, because the viewer shows the first metric and an average hides a failure.
    metrics: dict[str, float] = {
        "failed_inspections": sum(result.status == FAIL for result in results.values()),
        "accuracy": values.count("C") / scored,
    }
    entry = {
        "name": SCORER,
        "scorer": SCORER,
        "scored_samples": scored,
        "unscored_samples": len(values) - scored,
        "metrics": {name: {"name": name, "value": value} for name, value in metrics.items()},
    }
    return [entry]


def _usage(endpoints: Sequence[Inspected]) -> Object:
    """Tokens by model. With a judge there is no such figure: a run counts the two together."""
    usage = {}
    for endpoint in endpoints:
        tokens = {name: endpoint.usage.get(name, 0) for name in ("input_tokens", "output_tokens")}
        if any(tokens.values()):
            usage[_model(endpoint)] = {**tokens, "total_tokens": sum(tokens.values())}
    return usage
