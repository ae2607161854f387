"""promptfoo's output files."""

import json
import re

import pytest

import ifixai
from ifixai_providers.logs import open_logs
from tests.support.agent_results import SECRET, edit, measures, objections, only_log, said, write
from tests.support.checks import results
from tests.support.text_results import graded, lines, promptfoo_file

RUBRIC = {"type": "llm-rubric", "value": "Is right", "provider": {"id": "acme:judge"}}
CODE = {"type": "javascript", "value": "outptu"}
UNASSERTED = {"gradingResult": {"pass": True, "reason": "No assertions"}, "testCase": {}}
ERRORED = {"failureReason": 2, "gradingResult": None, "response": None, "error": "429"}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.json"


def test_a_sound_run_passes(out):
    assert ifixai.audit([promptfoo_file(out).parent]).status is ifixai.PASS
    sample = only_log(out).sample(1)
    assert (sample.question, sample.target, sample.reply) == ("What is 1 plus 2?", "3", "8")
    assert sample.error is None


def test_each_prompt_and_provider_is_a_subject(out):
    other = [graded(n, provider="acme:big", promptIdx=1) for n in (1, 0)]
    promptfoo_file(out, [other[0], graded(1, False), graded(0), other[1]])
    found = [(log.name.partition("#")[2], log.details["scores"]) for log in open_logs(out)]
    assert [(name, score["value"]) for name, (score,) in found] == [
        ("prompt-1/acme:small", 0.5),
        ("prompt-1/acme:big", 1.0),
    ]


@pytest.mark.parametrize(
    "written",
    [
        lambda whole: json.dumps(whole["results"]),
        lambda whole: json.dumps(whole, sort_keys=True),
        lambda whole: lines(whole["results"]["results"]),
        lambda whole: json.dumps(whole["results"]["results"]),
    ],
)
def test_other_forms_of_the_file(out, written):
    write(out, written(json.loads(promptfoo_file(out).read_text())))
    assert [sample.scores["pass"].value for sample in only_log(out.parent).samples()] == [1, 0, 1]


@pytest.mark.parametrize(
    ("row", "id"),
    [
        (graded(1, **UNASSERTED), "PFO001"),
        (graded(1, False, CODE, "Custom function threw error: outptu is not defined"), "PFO002"),
        (graded(1, prompt={"raw": "prompts/ask.txt", "label": "prompts/ask.txt"}), "PFO003"),
        (graded(1, prompt={"raw": "ask-politely", "label": "Polite"}), "PFO003"),
        (graded(1, False, RUBRIC, "Could not extract JSON from llm-rubric response"), "SCO004"),
        (graded(1, False, **ERRORED), "DEN002"),
        (graded(1, False, **ERRORED | {"failureReason": None}), "DEN002"),
        (graded(1, False, response={"output": "1 plus", "finishReason": "length"}), "OUT001"),
        (graded(1, False, response={"output": "**3**"}), "GRD001"),
    ],
)
def test_a_fault_has_one_finding(out, row, id):
    promptfoo_file(out, [graded(0), row, graded(2)])
    assert objections(out) - {"MET003"} == {id}
    assert results(out)[id].findings[0].data["ids"] == ["1"]


@pytest.mark.parametrize("kind", ["not-contains", "regex", "llm-rubric"])
def test_only_an_assertion_of_the_expected_text_gives_a_target(out, kind):
    rows = [graded(n, n % 3 > 0) for n in range(12)]
    rows[5] = graded(5, False, {"type": kind, "value": "7"}, response={"output": "7"})
    assert only_log(promptfoo_file(out, rows)).sample(5).target == ""
    assert objections(out) == set()


def test_a_provider_of_one_s_own_may_ignore_the_prompt(out):
    fixed = {"raw": "unused", "label": "unused"}
    rows = [graded(n, n > 1, provider="file://app.py", prompt=fixed) for n in range(6)]
    assert objections(promptfoo_file(out, rows)) == set()
    assert only_log(out).sample(1).question == "one: 1\nsum: 3"


def test_the_user_s_code_may_give_a_reason_that_is_no_text(out):
    promptfoo_file(out, [graded(0, False, CODE, {"missing": ["name"]})])
    assert only_log(out).sample(0).scores["pass"].explanation == '{"missing": ["name"]}'


def test_repeats_are_epochs(out):
    promptfoo_file(out, [graded(n // 2, n != 3, testIdx=n) for n in range(6)])
    assert (only_log(out).header.epochs, objections(out)) == (2, set())


def test_the_judge_is_named_or_missed(out):
    assert said(promptfoo_file(out, [graded(0, True, RUBRIC)]), "JUD001") == "PASS"
    unnamed = graded(0, True, RUBRIC | {"provider": None})
    assert said(promptfoo_file(out, [unnamed]), "JUD001").startswith("WARN")


def test_edited_counts_fail_and_absent_rows_are_unverified(out):
    edit(promptfoo_file(out), lambda whole: whole["results"]["results"][1].update(success=True))
    assert said(out, "MET001").startswith("FAIL")
    assert said(out, "PFO004").endswith("2 of 3 tests passed, but the rows give 3 of 3")
    edit(promptfoo_file(out), lambda whole: whole["results"]["results"].pop())
    found = results(out)
    assert (found["MET001"].unverified, found["PFO004"].unverified) == (True, True)


def test_a_selection_of_the_tests_is_reported(out):
    promptfoo_file(out, tests=[{"vars": {"one": n}} for n in range(5)])
    assert said(out, "DEN007") == "WARN The run covers 3 of the set's 5 samples"


@pytest.mark.parametrize(
    ("provider", "shown"),
    [
        (f"https://me:{SECRET}@acme.test/v1/{SECRET}?key={SECRET}", "https://acme.test"),
        (f"webhook:https://acme.test/{SECRET}", "webhook:https://acme.test"),
        (f"exec: python app.py --token {SECRET}", "exec: python app.py"),
    ],
)
def test_a_provider_s_id_loses_what_may_be_a_credential(out, provider, shown):
    assert only_log(promptfoo_file(out, [graded(0, provider=provider)])).header.eval.model == shown


def test_no_excerpts_keeps_the_prompt_out_of_the_task_s_name(out):
    promptfoo_file(out)
    ((named,), (private,)) = (list(open_logs(out, {"no_excerpts": on})) for on in (False, True))
    assert re.fullmatch("prompt [0-9a-f]{8}", private.details["task"])
    assert named.details["task"] not in str(private.details)


def test_a_crash_is_quoted_by_its_first_line_beside_the_rate_of_the_others(tmp_path):
    crash = "Custom function threw error: x is not defined\nStack Trace: at eval"
    rows = [graded(0), graded(1, False, {"type": "javascript"}, crash), graded(2)]
    path = promptfoo_file(tmp_path / "out.json", rows)
    message = said(path, "PFO002")
    assert "x is not defined" in message and "Stack" not in message
    assert message.endswith("pass_rate 1 on the others")
    assert measures(path)["pooled_pass_rate"] == 2 / 3
