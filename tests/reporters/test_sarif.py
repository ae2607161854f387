import json

import pytest
from jsonschema import Draft4Validator

from ifixai import WARN
from tests.support import shared
from tests.support.reports import CUT, log, mixed, one_log, render, result, run_of


def sarif(run):
    return json.loads(render("sarif", run))["runs"][0]


@pytest.mark.parametrize(
    "run", [mixed(), mixed(" {0} [a](1) é\0\n%#?"), one_log(sealed=False), run_of([], [])]
)
def test_it_follows_the_official_schema(run):
    schema = json.loads(shared("reports/outside/sarif-schema-2.1.0.json").read_bytes())
    validator = Draft4Validator(schema, format_checker=Draft4Validator.FORMAT_CHECKER)
    validator.validate(json.loads(render("sarif", run)))


def test_findings_become_results_of_their_rules():
    run = sarif(mixed())
    rules = run["tool"]["driver"]["rules"]
    assert all(rules[found["ruleIndex"]]["id"] == found["ruleId"] for found in run["results"])
    results = {found["ruleId"]: found for found in run["results"]}
    assert (results["OUT001"]["level"], results["CON002"]["level"]) == ("warning", "error")
    assert results["CON002"]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "agent.ix"},
        "region": {"startLine": 12},
    }
    suppressed = {id: r["suppressions"] for id, r in results.items() if "suppressions" in r}
    assert suppressed == {
        "DAT001": [{"kind": "external", "status": "accepted", "justification": "repeats are meant"}]
    }


def test_errors_and_gaps_are_notifications():
    [invocation] = sarif(mixed())["invocations"]
    notes = invocation["toolExecutionNotifications"]
    assert [(note["level"], note["associatedRule"]["id"]) for note in notes] == [
        ("error", "ACME001"),
        ("note", "JUD002"),
    ]
    assert not invocation["executionSuccessful"]
    assert sarif(one_log())["invocations"][0]["executionSuccessful"]
    assert not sarif(one_log(sealed=False))["invocations"][0]["executionSuccessful"]


@pytest.mark.parametrize(
    ("name", "uri"),
    [
        ("my logs/é#1.eval", "my%20logs/%C3%A9%231.eval"),
        ("/data/a.eval", "file:///data/a.eval"),
        ("s3://bucket/a b.eval", "s3://bucket/a%20b.eval"),
        ("openai:org/model", "openai%3Aorg/model"),
    ],
)
def test_a_subject_is_named_by_a_valid_uri(name, uri):
    [found] = sarif(run_of([log(name)], [result(CUT, name, WARN, "Cut.")]))["results"]
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri


def test_outside_text_is_no_link_or_placeholder():
    [found] = sarif(run_of([log("a")], [result(CUT, "a", WARN, "{0} [here](1)")]))["results"]
    assert found["message"]["text"].startswith("{{0}} [here] (1)")
