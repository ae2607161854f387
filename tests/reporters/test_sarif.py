import json
from dataclasses import replace

import pytest
from jsonschema import Draft4Validator

from ifixai import FAIL, WARN
from tests.support import shared
from tests.support.reports import (
    CUT,
    PINNED,
    RANGE,
    about_samples,
    log,
    many_logs,
    mixed,
    one_log,
    render,
    result,
    run_of,
)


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
        ("s3://bucket/a b.eval", "s3/bucket/a%20b.eval"),
        ("file:///data/a.eval", "file:///data/a.eval"),
        ("openai:org/model", "openai%3Aorg/model"),
    ],
)
def test_a_subject_is_named_by_a_valid_uri(name, uri):
    [found] = sarif(run_of([log(name)], [result(CUT, name, WARN, "Cut.")]))["results"]
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri


def test_outside_text_is_no_link_or_placeholder():
    [found] = sarif(run_of([log("a")], [result(CUT, "a", WARN, "{0} [here](1)")]))["results"]
    assert found["message"]["text"].startswith("{{0}} [here] (1)")


def fingerprints(name="a.eval", message="7 were cut.", scorer="match", check=CUT, **details):
    subject = replace(log(name), details=log(name).details | details)
    found = about_samples(check, name, message, scorer=scorer)
    return [r["partialFingerprints"] for r in sarif(run_of([subject], [found]))["results"]]


def test_a_fingerprint_follows_the_task_model_check_and_scorer_but_not_the_file():
    assert fingerprints() == fingerprints("later.eval", "9 of them were cut.", samples=5)
    others = [{"task": "t"}, {"model": "m"}, {"scorer": "s"}, {"check": RANGE}, {}]
    assert len({fingerprints(**other)[0]["primaryLocationLineHash"] for other in others}) == 5


def test_two_logs_of_one_task_and_model_are_two_alerts():
    results = sarif(many_logs(4))["results"]
    assert len({r["partialFingerprints"]["ifixaiFinding/v1"] for r in results}) == len(results)


@pytest.mark.parametrize(
    ("name", "file", "uri"),
    [
        ("r#1.json#prompt#2", "r#1.json", "r%231.json"),
        ("job#model", "job/trial/result.json", "job"),
        ("s3://bucket/a.eval", "s3://bucket/a.eval", "s3/bucket/a.eval"),
    ],
)
def test_a_subject_that_is_no_local_file_is_named_in_the_message(name, file, uri):
    subject = replace(log(name), files={file: "ab" * 32})
    [found] = sarif(run_of([subject], [result(CUT, name, WARN, "Cut.")]))["results"]
    assert found["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri
    assert f"In: {name}" in found["message"]["text"]


def test_past_what_github_takes_the_most_pressing_results_are_kept():
    advice = result(PINNED, "a", WARN, "Unpinned.")
    advice = replace(advice, findings=advice.findings * 25_000)
    run = sarif(run_of([log("a")], [advice, result(CUT, "a", FAIL, "Cut.")]))
    assert len(run["results"]) == 25_000
    assert run["results"][0]["ruleId"] == "OUT001"
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert note["message"]["text"].startswith("1 less pressing finding did not fit")
