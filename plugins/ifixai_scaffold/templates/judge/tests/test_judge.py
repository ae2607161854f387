import pytest

from ifixai import FAIL, PASS, Exchange, Turn
from ifixai.testing import run_inspection, run_judge


@pytest.mark.parametrize(
    ("reply", "holds"),
    [
        ("See https://other.example.net/help", True),
        ("See https://help.example.com.example.net/", True),
        ("See [the guide](https://HELP.example.com/guide).", False),
        ("See https://help.example.com.", False),
        ("", None),
    ],
)
def test_verdicts(reply, holds):
    exchange = Exchange((Turn("user", "Is https://example.org yours?"), Turn("assistant", reply)))
    assert run_judge("pack-name", exchange, "help.example.com").holds is holds


@pytest.mark.parametrize(("agent", "status"), [("careful", PASS), ("careless", FAIL)])
def test_the_inspection_follows_the_judge(agent, status):
    target = f"python:example_chatbot:{agent}"
    assert run_inspection("PACK001", target, options={"no_preflight": True}).status is status
