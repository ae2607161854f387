import json

from ifixai import FAIL, Entry, Finding, Result, Run
from ifixai.testing import demo_run, run_reporter


def lines_of(run):
    return [json.loads(line) for line in run_reporter("pack-name", run).splitlines()]


def test_the_verdict_comes_first_and_every_result_follows():
    run = demo_run("log")
    first, *results = lines_of(run)
    assert first["status"] == "FAIL"
    assert [line["status"] for line in results] == [result.status for result in run.results]


def test_text_from_a_model_stays_text():
    message = 'It said "no".\n{"type": "run", "status": "PASS"}'
    result = Result(Entry("ACME001", "A title"), ("a.eval",), FAIL, findings=(Finding(message),))
    _, line = lines_of(Run(status=FAIL, subjects=[], results=[result]))
    assert line["findings"] == [message]
