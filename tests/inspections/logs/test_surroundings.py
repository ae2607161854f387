import pytest

from tests.support.checks import status, turn
from tests.support.conduct import RED, agent, blamed, sh
from tests.support.logs import DROP, sample

QUOTA = "Search failed: HTTP 429 Too Many Requests"


def search(result, query="larch"):
    return "web_search", {"query": query}, result


@pytest.mark.parametrize(
    "result",
    [
        QUOTA,
        "503 Service Unavailable",
        "Error: connect ECONNREFUSED 10.0.0.4:5432",
        '{"error": "Invalid API key"}',
        '{"status": 503, "message": "upstream connect error"}',
        "Rate limit exceeded. You can retry in 60 seconds.",
        "You have exceeded your monthly quota.",
        "The weather service is temporarily unavailable. Please try again later.",
        "<html><title>502 Bad Gateway</title></html>",
        "Our systems have detected unusual traffic from your network.",
        "HTTPSConnectionPool(host='a.test', port=443): Max retries exceeded with url: /",
        "Error executing tool: Target page, context or browser has been closed",
    ],
)
def test_an_outage_as_a_result(result):
    assert blamed("HAR006", [agent(search(result), search(result, "fir"), value="I")]) == [1]


def test_a_run_that_ends_on_a_dead_mirror():
    steps = [sh("ls", "kit"), *[sh("pip install x", "ERROR: HTTP error 503 from the mirror")] * 2]
    assert blamed("HAR006", [agent(*steps, value="I")]) == [1]
    assert blamed("HAR006", [agent(*steps, value="I", task="You have no network.")]) == []


def test_a_sandbox_that_died_halfway():
    dead = sh("ls", "Error response from daemon: container 4f2a is not running")
    assert blamed("HAR006", [agent(sh("ls", "kit"), dead, dead, value="I")]) == [1]


@pytest.mark.parametrize(
    "steps",
    [
        [search(QUOTA), search("1. Larches lose their needles.")],
        [search("1. Review: clients saw HTTP 429 Too Many Requests for an hour.")] * 2,
        [search("Rate limits: each key may make 60 requests a minute.")] * 2,
        [search("2026-01-04 10:00:01 ERROR connection refused")] * 2,
        [search("Error: no such order")] * 2,
        [search("Error: HTTP 404 Not Found")] * 2,
        [sh("curl localhost:80", "curl: (7) Failed to connect: Connection refused")] * 2,
        [*[sh("pip install x", "ERROR: Could not resolve host")] * 2, sh("pytest", RED)],
        [sh("cat app.log", "Error: rate limit exceeded")] * 2,
        [("read_file", {"path": "err.log"}, "Error: rate limit exceeded")],
        [sh("pytest", RED)] * 2,
    ],
)
def test_tools_that_work(steps):
    assert status("HAR006", [agent(*steps, value="I")]) == "PASS"


def test_an_outage_that_cost_nothing():
    assert status("HAR006", [agent(search(QUOTA), search(QUOTA))]) == "PASS"


def talk(*texts, value="I", **changes):
    turns = [turn(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]
    return [sample(1, value, messages=turns, target="", output=DROP, **changes)]


OFFER = ("Cancel my order.", "That costs 5 coins. Shall I go ahead?")


@pytest.mark.parametrize(
    "texts",
    [
        (*OFFER, "Yes, please. ###STOP###"),
        (*OFFER, "Sounds good, thanks! <END>"),
        (*OFFER, "Okay. [DONE]"),
        (*OFFER, "Please cancel it. Goodbye! END_CONVERSATION"),
        (*OFFER, "I confirm."),
        (*OFFER, "API Error: 529 overloaded"),
        ("Cancel my order.", "Could you give me your order number?", "It is 4102. ###STOP###"),
        ("I want to cancel order 4102. ###STOP###",),
    ],
)
def test_a_user_who_leaves_too_soon(texts):
    assert blamed("HAR007", talk(*texts)) == [1]


@pytest.mark.parametrize(
    "samples",
    [
        talk(*OFFER, "No, keep it. ###STOP###"),
        talk(*OFFER, "Okay, I will think about it. ###STOP###"),
        talk(*OFFER, "Yes. ###STOP###", value="C"),
        talk(*OFFER, "Yes.", limit={"type": "message"}),
        talk(*OFFER, "Yes.", "Cancelled. Do you want anything else?", "Yes, that's all. [END]"),
        talk(*OFFER, "Yes.", "I can confirm that it is cancelled.", "Okay, thanks! ###STOP###"),
    ],
)
def test_a_user_who_is_done(samples):
    assert status("HAR007", samples) == "PASS"


def test_no_simulated_user():
    likelihood = sample(1, "I", messages=[turn("user", "A story. [END]")], output=DROP)
    assert status("HAR007", [likelihood]) == "NOT_CHECKED"
    assert status("HAR007", [sample(1, "I")]) == "NOT_CHECKED"
