import json
from dataclasses import replace
from importlib.resources import files

import pytest
from jsonschema import Draft202012Validator

from tests.support.reports import (
    HEAD,
    beside_a_baseline,
    gate_state,
    log,
    mixed,
    one_log,
    render,
    run_of,
)

SCHEMA = json.loads(files("ifixai_reporters").joinpath("report.schema.json").read_bytes())


def document(run):
    return json.loads(render("json", run))


def closed(schema):
    """The schema, refusing members that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if "required" in schema else {}
    return {name: closed(value) for name, value in schema.items()} | strict


@pytest.mark.parametrize(
    "run",
    [
        mixed(),
        beside_a_baseline(),
        gate_state(),
        run_of([], []),
        one_log(sealed=False),
        one_log(folder=None, head="", key=""),
    ],
)
def test_the_schema_describes_every_member(run):
    Draft202012Validator.check_schema(SCHEMA)
    Draft202012Validator(closed(SCHEMA)).validate(document(run))


def test_the_schema_refuses_a_wrong_status():
    assert not Draft202012Validator(SCHEMA).is_valid(document(mixed()) | {"status": "OK"})


def test_the_documented_members():
    report = document(one_log())
    assert (report["schema"], report["status"]) == (1, "WARN")
    assert (report["run"], report["head"]) == ("runs/one", HEAD)
    subject = {"name": "run.eval", "kind": "log", "sha256": log("run.eval").sha256}
    assert subject.items() <= report["subjects"][0].items()
    results = {result["inspection"]: result for result in report["results"]}
    measure = {"name": "match", "value": 0.89, "n": 100, "low": 0.8, "high": 0.9}
    assert measure.items() <= results["MET003"]["measures"][0].items()
    finding = {
        "message": "10 replies were cut off.",
        "where": "samples[id=7].output",
        "why": "The reason for OUT001.",
        "fix": "The remedy for OUT001.",
        "aggregate_may_be_invalid": True,
    }
    assert finding.items() <= results["OUT001"]["findings"][0].items()
    assert results["REG003"]["findings"][0]["aggregate_may_be_invalid"] is False
    assert results["JUD002"]["reason"] == "no model-graded scorer"


def test_a_waived_result_keeps_its_status_and_is_counted_apart():
    report = document(mixed())
    [waived] = [result for result in report["results"] if result["waiver"]]
    assert (waived["status"], waived["waiver"]) == ("FAIL", "repeats are meant")
    counts = {"ERROR": 1, "FAIL": 2, "WARN": 4, "PASS": 3, "NOT_CHECKED": 1, "WAIVED": 1}
    assert report["counts"] == counts


def test_a_clause_has_its_worst_evidence_or_none():
    clauses = document(mixed())["mappings"][0]["clauses"]
    assert [clause["worst_status"] for clause in clauses] == ["WARN", "FAIL", None, None]
    assert [clause["not_checked"] for clause in clauses] == [["X001"], [], ["JUD002"], []]
    assert clauses[1]["evidence"][0]["waived"]


def test_text_survives_exactly_but_cannot_control_a_terminal():
    text = 'é\x1b\x7f\x9b\u2028"\\'
    raw = render("json", replace(mixed(), stopped=text))
    assert raw.isascii() and raw.replace("\n", "").isprintable()
    assert json.loads(raw)["stopped"] == text
