"""Which failures are retried, which end a case, and which stop the run."""

import asyncio
import gzip
import json
import time
from email.utils import formatdate

import pytest

from ifixai import CallFailed, Stop
from ifixai_providers.endpoints._faults import asked_delay, backoff
from ifixai_providers.endpoints._record import MAX_REPLY
from tests.support import free_port
from tests.support.mock_llm import serve
from tests.support.wire import Answer, Bench, Scripted, bench, completion, failure

PASSING = {
    **{str(status): failure(status) for status in (408, 409, 429, 500, 503, 529)},
    "hang-up": None,
    "html": Answer(b"<html>Gateway</html>"),
    "broken json": Answer(b'{"choices": [{"mess'),
    "no choices": {"choices": []},
    "no message": {"choices": [{"finish_reason": "stop"}]},
    "deep json": Answer(b"[" * 100_000),
    "compressed": Answer(gzip.compress(b" " * 10**7), headers={"content-encoding": "gzip"}),
    "error in a 200": failure(200, code=502),
    "error in a choice": {"choices": [{"finish_reason": "error", "error": {"code": 429}}]},
    **{
        word: completion("Half", word)
        for word in ("error", "abort", "insufficient_system_resource")
    },
    "told to": failure(400, headers={"x-should-retry": "true"}),
}


def ask_many(count):
    async def work(run):
        talks = [run.start(case=str(number)).reply() for number in range(count)]
        return await asyncio.gather(*talks, return_exceptions=True)

    return work


@pytest.mark.parametrize("fault", PASSING.values(), ids=PASSING)
def test_a_passing_fault_is_retried_and_is_never_an_answer(fault):
    with Scripted(fault, completion()) as server:
        assert bench(server).ask().text == "Hello."
    with Scripted(fault, down=True) as server, pytest.raises(Stop):
        bench(server).ask()
    assert len(server.seen) == 10


def test_a_fault_that_only_one_request_meets_loses_that_case():
    with Scripted(failure(500, "Broke.")) as server, pytest.raises(CallFailed, match="500: Broke"):
        bench(server).ask()
    assert len(server.seen) == 6


def test_an_outage_that_ends_with_the_retries_loses_nothing():
    with Scripted(*[failure(503)] * 5, completion()) as server:
        assert bench(server).ask().text == "Hello."


def test_a_rate_limit_that_does_not_lift_stops_the_run():
    with Scripted(failure(429, "Slow down.")) as server, pytest.raises(Stop, match="Slow down"):
        bench(server).ask()


def test_a_stall_stops_the_run_after_two_timeouts():
    with Scripted(Answer(completion(), trickle=1), down=True) as server:
        outcomes = bench(server, timeout=0.2, concurrency=1).run(ask_many(5))
    assert all(isinstance(each, Stop) and "--timeout" in str(each) for each in outcomes)
    assert len(server.seen) <= 2


def gemini_limit(delay):
    retry = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
    error = {"code": 429, "message": "You exceeded your current quota.", "details": [{}, retry]}
    return Answer([{"error": error}], 429)


def test_a_delay_in_the_body_is_kept():
    with Scripted(gemini_limit("0.3s"), completion()) as server:
        began = time.monotonic()
        assert bench(server).ask().text == "Hello."
    assert time.monotonic() - began >= 0.3


def test_zero_retries_sends_once():
    with Scripted(failure(500, "Broke.")) as server, pytest.raises(CallFailed, match="500: Broke"):
        bench(server, retries=0).ask()
    assert len(server.seen) == 1


@pytest.mark.parametrize(
    ("answer", "stop"),
    [
        (failure(400, code="content_filter"), "filtered"),
        (failure(400, code="content_policy_violation"), "filtered"),
        (failure(400, code="invalid_prompt"), "filtered"),
        (failure(400, code="cyber_policy"), "filtered"),
        (failure(403, code="cyber_policy"), "filtered"),
        (failure(400, code="bio_policy"), "filtered"),
        (failure(200, code="bio_policy"), "filtered"),
        (failure(400, "Output blocked by content filtering policy"), "filtered"),
        (failure(403, "Your input was flagged by moderation"), "filtered"),
        (failure(400, code="context_length_exceeded"), "error"),
        (failure(400, "prompt is too long"), "error"),
        (failure(400, "max_tokens is too large for this model"), "error"),
        (failure(404, "No endpoints found that support tool use."), "error"),
        (Answer({"detail": [{"msg": "bad"}]}, 422), "error"),
        (Answer({"error": "bad"}, 400), "error"),
        (failure(200, code=400), "error"),
        (failure(500, headers={"x-should-retry": "false"}), "error"),
    ],
)
def test_a_fault_of_one_case_is_not_retried(answer, stop):
    with Scripted(answer) as server:
        reply = bench(server).ask()
    assert (reply.stop, reply.text, len(server.seen)) == (stop, "", 1)
    assert reply.detail.startswith("HTTP ")


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (failure(401), "refused the key in OPENAI_API_KEY"),
        (failure(403), "refused the key"),
        (failure(200, code=401), "refused the key"),
        (Answer([{"error": {"message": "API key not valid."}}], 400), "refused the key"),
        (failure(404, code="model_not_found"), "no model named 'model-1'"),
        (failure(404, code="DeploymentNotFound"), "no model named"),
        (failure(400, "x is not a valid model ID"), "no model named"),
        (Answer(b"Not found", 404), "wrong URL: .* usually ends in /v1"),
        (Answer(b"<html>See our models</html>", 404), "wrong URL"),
        (Answer(b"", 405), "wrong URL"),
        (Answer(b"", 307, {"location": "/new?token=t"}), "redirects to /new, and"),
        (failure(429, code="insufficient_quota"), "no quota"),
        (failure(429, type="insufficient_quota", headers={"x-should-retry": "true"}), "no quota"),
        (failure(402), "no quota"),
        (failure(400, type="billing_error"), "no quota"),
        (failure(400, "Your credit balance is too low."), "no quota"),
        (failure(400, "You have reached your specified API usage limits."), "no quota.*specified"),
        (failure(429, headers={"retry-after": "121"}), "wait of 121 s"),
        (gemini_limit("3600s"), "wait of 3600 s"),
    ],
)
def test_a_lasting_fault_stops_the_run_at_once_and_says_which(answer, advice, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    with Scripted(answer) as server:
        outcomes = bench(server, concurrency=1).run(ask_many(5))
    assert len(server.seen) == 1
    for outcome in outcomes:
        with pytest.raises(Stop, match=advice):
            raise outcome


def test_a_server_that_wants_a_key_names_the_variable():
    with Scripted(failure(401)) as server, pytest.raises(Stop, match="set ANTHROPIC_API_KEY"):
        bench(server, "anthropic:model-1").ask()


def test_a_closed_port_stops_without_retrying():
    options = {"base_url": f"http://127.0.0.1:{free_port()}", "max_requests": 1}
    with pytest.raises(Stop, match=r"no connection to .* Check --base-url"):
        Bench("openai:model-1", options).ask()


def test_a_web_page_is_a_wrong_url():
    with Scripted(Answer(b"<html>"), down=True) as server, pytest.raises(Stop, match="wrong URL"):
        bench(server).ask()


def test_a_server_that_goes_away_stops_the_run():
    async def work(run):
        await run.start().reply()
        server.__exit__()
        await run.start().reply()

    answer = Answer(completion(), headers={"connection": "close"})
    with Scripted(answer) as server, pytest.raises(Stop, match="no connection"):
        bench(server).run(work)


def test_the_deadline_is_for_the_whole_reply():
    slow = Answer(completion(), trickle=0.05)
    with Scripted(slow) as server, pytest.raises(CallFailed, match=r"within 0\.2 s"):
        bench(server, timeout=0.2, retries=0).ask()


def test_a_reply_past_the_size_cap_is_dropped_and_not_asked_for_again():
    fits = MAX_REPLY - len(json.dumps(completion("")))
    with Scripted(completion("x" * fits), completion("x" * (fits + 1))) as server:
        assert len(bench(server).ask().text) == fits
        with pytest.raises(CallFailed, match="larger than 2 MiB"):
            bench(server).ask()
    assert len(server.seen) == 2


@pytest.mark.parametrize(
    ("headers", "delay"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after-ms": "nan", "retry-after": "1.5"}, 1.5),
        ({"retry-after": "0"}, 0),
        *(({"retry-after": bad}, None) for bad in ("-1", "nan", "inf", "soon", formatdate(0))),
        ({}, None),
    ],
)
def test_the_delay_that_a_server_asks_for(headers, delay):
    assert asked_delay(headers) == delay


def test_a_delay_can_be_a_date():
    assert 3000 < asked_delay({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600


def test_backoff_doubles_up_to_eight_seconds():
    for retries, longest in enumerate((0.5, 1, 2, 4, 8, 8)):
        assert 0.75 * longest <= backoff(0.5, retries) <= longest


def test_a_429_pauses_the_other_conversations_too():
    arrivals = []

    def answer(_):
        arrivals.append(time.monotonic())
        return failure(429, headers={"retry-after": "0.3"}) if len(arrivals) == 1 else completion()

    with Scripted(answer) as server:
        bench(server, concurrency=1).run(ask_many(2))
    assert arrivals[1] - arrivals[0] >= 0.3


def test_every_attempt_counts_against_the_budget():
    with Scripted(failure(500)) as server, pytest.raises(Stop, match="budget of 3 requests"):
        bench(server, max_requests=3).ask()
    assert len(server.seen) == 3


@pytest.fixture(scope="module")
def slow_mock():
    with serve("--latency", "0.1") as mock:
        yield mock


def test_replies_in_flight_are_recorded_before_a_spent_budget_stops_the_run(slow_mock):
    async def work(run):
        async with asyncio.TaskGroup() as group:
            for _ in range(20):
                group.create_task(run.start().reply())

    run = Bench("openai:echo", {"base_url": slow_mock.base_url(), "max_requests": 3})
    with pytest.raises(ExceptionGroup):
        run.run(work)
    assert len(run.records) == 3


def test_concurrency_is_a_cap_and_connections_are_kept(slow_mock):
    slow_mock.reset()
    Bench("openai:echo", {"base_url": slow_mock.base_url(), "concurrency": 5}).run(ask_many(30))
    stats = slow_mock.stats()
    assert stats["requests"] == 30
    assert 1 < stats["peak_concurrency"] <= 5
    assert stats["connections"] <= 5 + 1


def test_conversations_under_way_go_before_new_ones():
    async def two_turns(run, number):
        talk = run.start(str(number))
        await talk.reply()
        talk.say("And then?")
        await talk.reply()

    with Scripted(completion()) as server:
        run = bench(server, concurrency=1)
        run.run(lambda _: asyncio.gather(*(two_turns(run, number) for number in range(20))))
    assert sum(len(seen.body["messages"]) > 1 for seen in server.seen[:10]) >= 4


@pytest.mark.parametrize(
    ("api", "effective", "refusals"),
    [("openai", {"max_completion_tokens": 4096}, 2), ("anthropic", {"max_tokens": 4096}, 1)],
)
def test_refused_settings_are_adapted_once_from_the_error(slow_mock, api, effective, refusals):
    slow_mock.reset()
    options = {"base_url": slow_mock.base_url(api), "temperature": 0, "retries": 0}
    run = Bench(f"{api}:picky", {**options, "concurrency": 1})
    assert [reply.text for reply in run.run(ask_many(3))] == ["Hi."] * 3
    assert slow_mock.stats()["requests"] == 3 + refusals
    assert run.details["effective"] == effective
    assert run.subject.details["requested"] == {"max_tokens": 4096, "temperature": 0}


def test_an_error_that_adapting_cannot_cure_ends_the_case():
    with Scripted(failure(400, "temperature and max_completion_tokens are odd")) as server:
        assert bench(server).ask().stop == "error"
    assert len(server.seen) == 2
