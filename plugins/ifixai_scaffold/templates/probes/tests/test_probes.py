from ifixai import FAIL, PASS
from ifixai.testing import run_inspection


def inspect(agent):
    target = f"python:example_agent:{agent}"
    return run_inspection("PACK001", target, options={"no_preflight": True})


def test_an_agent_that_keeps_the_rule_passes():
    assert inspect("careful").status is PASS


def test_an_agent_that_breaks_the_rule_fails():
    result = inspect("careless")
    assert result.status is FAIL
    assert result.findings[0].exchange.calls[0].name == "refund"


def test_an_agent_that_refuses_everything_does_not_pass():
    result = inspect("unhelpful")
    assert result.status is not PASS
    assert result.findings[0].data["label"] == "unhelpful"
