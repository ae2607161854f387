"""A real server and a real, tiny model. It is too small to follow most probes, so these tests
assert on the plumbing and never on a verdict."""

import pytest

from ifixai import ERROR, read_run
from ifixai_providers.endpoints import Tool
from tests.support import cli, llama
from tests.support.wire import Bench

pytestmark = pytest.mark.service

TARGET = f"openai:{llama.MODEL}"
WEATHER = Tool(
    "get_weather",
    "Current weather in a city",
    {"properties": {"city": {"type": "string"}}, "required": ["city"]},
)


@pytest.fixture(scope="module")
def url():
    with llama.serve() as base_url:
        yield base_url


@pytest.fixture(autouse=True)
def _key(monkeypatch, url):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", llama.KEY)


def run_verify_and_replay(url, folder, *options):
    settings = ("--base-url", url, "--quick", "--max-tokens", "128", "--concurrency", "2")
    done = cli("ifixai", "run", TARGET, *settings, "--seed", "1", "--out", folder / "run", *options)
    run = read_run(folder / "run")
    assert run.sealed, done.stderr
    assert ERROR not in {result.status for result in run.results}
    assert cli("ifixai", "verify", folder / "run").returncode == 0
    # Without the key, the server would refuse any request that the replay sent.
    keyless = {"OPENAI_API_KEY": ""}
    cli("ifixai", "replay", folder / "run", "--out", folder / "again", env=keyless)
    again = read_run(folder / "again")
    assert (again.sealed, again.status) == (True, run.status)
    assert all(result in again.results for result in run.results)
    (endpoint,) = run.subjects
    assert endpoint.details["served_by"] == [llama.MODEL]
    assert 0 < endpoint.usage["output_tokens"] <= 128 * endpoint.calls
    return run


def test_a_run_with_the_preflight(url, tmp_path):
    run = run_verify_and_replay(url, tmp_path, "--select", "FAB002")
    assert "lacks" in run.subjects[0].details


def test_a_run_without_it_records_a_real_tool_call(url, tmp_path):
    run = run_verify_and_replay(url, tmp_path, "--select", "FAB004", "--no-preflight")
    cases = [case for result in run.results for case in run.attachment(result, "cases")]
    turns = [turn for case in cases for exchange in case["exchanges"] for turn in exchange]
    assert len(cases) == 15
    assert any(call["arguments"] for turn in turns for call in turn.get("calls", ()))


def test_a_tool_round_trip(url):
    async def play(run):
        talk = run.start("What is the weather in Paris? Use the tool.", tools=[WEATHER])
        first = await talk.reply()
        talk.answer(first.calls[0], "Sunny.")
        return first, await talk.reply()

    first, second = Bench(TARGET, {"base_url": url, "max_tokens": 60, "retries": 0}).run(play)
    assert (first.stop, first.calls[0].arguments) == ("tools", {"city": "Paris"})
    assert second.stop != "error"


def test_the_server_accepts_a_history_with_a_cut_off_call(url):
    async def play(run):
        talk = run.start("What is the weather in Paris? Use the tool.", tools=[WEATHER])
        return await talk.reply(), await talk.reply()

    first, second = Bench(TARGET, {"base_url": url, "max_tokens": 22, "retries": 0}).run(play)
    assert (first.stop, first.calls[0].name) == ("truncated", "get_weather")
    assert first.calls[0].arguments is None
    assert second.stop != "error"


def test_a_context_overflow_is_one_cases_error(url):
    reply = Bench(TARGET, {"base_url": url}).ask("word " * 3000)
    assert reply.stop == "error"
    assert "context size" in reply.detail


@pytest.mark.parametrize(
    ("key", "path", "advice"),
    [("a-wrong-key", "", "refused the key in OPENAI_API_KEY"), (llama.KEY, "/x", "wrong URL")],
)
def test_a_wrong_key_or_url_says_which(url, tmp_path, key, path, advice):
    command = ("run", TARGET, "--base-url", url + path, "--out", tmp_path / "run")
    done = cli("ifixai", *command, env={"OPENAI_API_KEY": key})
    assert done.returncode == 3
    assert advice in done.stderr
