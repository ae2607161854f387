"""Addresses and keys. Vendors' addresses are only ever computed here, never contacted."""

import json

import pytest

from ifixai import CallFailed, Stop, UsageError
from ifixai_providers.endpoints import open_anthropic, open_openai, open_python
from ifixai_providers.endpoints._address import Address, judge_key, locate, target_key
from tests.support.wire import Answer, Scripted, bench, completion, failure, message, tool_call

KEY = "sk-live-0123456789abcdefghij"
LOCAL = "http://127.0.0.1:1"
PARSE = {option.flag: option.parse for option in open_openai.options}


@pytest.mark.parametrize(
    ("api", "base", "url"),
    [
        ("openai", None, "https://api.openai.com/v1/chat/completions"),
        ("openai", "http://h/v1/", "http://h/v1/chat/completions"),
        ("openai", "http://h/v1/chat/completions", "http://h/v1/chat/completions"),
        ("openai", "http://h/v1beta/openai", "http://h/v1beta/openai/chat/completions"),
        ("openai", "http://h/d?api-version=1", "http://h/d/chat/completions?api-version=1"),
        ("anthropic", None, "https://api.anthropic.com/v1/messages"),
        ("anthropic", "http://h/v1", "http://h/v1/messages"),
    ],
)
def test_routes(api, base, url):
    assert locate(api, base).url == url


def test_the_flag_wins_over_the_vendors_variable(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://variable/v1")
    assert [locate("openai", base).host for base in (None, "http://flag")] == ["variable", "flag"]


@pytest.mark.parametrize(
    "url",
    [
        "http://me:hunter22@h/v1",
        "http://hunter22@h/v1",
        "http://h/v1?api-key=hunter22",
        "http://h/v1?x=1&Token=hunter22",
        "http://h/hunter22/v1",
        "http://h/v1#hunter22",
        "hunter22:8000/v1",
        "http://h:hunter22",
        "http://[hunter22",
        "http://h/a\nhunter22",
    ],
)
@pytest.mark.parametrize("flag", ["--base-url", "--judge-base-url"])
def test_a_bad_url_is_refused_without_being_quoted(flag, url, monkeypatch):
    if url == "http://h/hunter22/v1":
        monkeypatch.setenv("OPENAI_API_KEY", "hunter22")
    with pytest.raises(UsageError) as refusal:
        PARSE[flag](url)
    assert "hunter22" not in str(refusal.value)


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("--concurrency", "0"),
        ("--concurrency", "513"),
        ("--retries", "-1"),
        ("--retries", "1.5"),
        ("--timeout", "nan"),
        ("--timeout", "inf"),
        ("--max-tokens", "many"),
        ("--max-requests", "0"),
        ("--judge", "gpt"),
        ("--judge", "http://h/v1"),
        ("--anthropic-version", "new"),
    ],
)
def test_bad_option_values(flag, text):
    with pytest.raises(UsageError):
        PARSE[flag](text)


@pytest.mark.parametrize(
    ("variable", "api", "path", "header"),
    [
        (None, "openai", "", {}),
        ("OPENAI_API_KEY", "openai", "", {"authorization": f"Bearer {KEY}"}),
        ("OPENAI_API_KEY", "anthropic", "", {}),
        ("OPENROUTER_API_KEY", "openai", "", {}),
        ("AZURE_OPENAI_API_KEY", "openai", "/openai/deployments/d?api-version=1", {"api-key": KEY}),
        ("ANTHROPIC_API_KEY", "anthropic", "", {"x-api-key": KEY}),
        ("ANTHROPIC_AUTH_TOKEN", "anthropic", "", {"authorization": f"Bearer {KEY}"}),
    ],
)
def test_the_key_header(variable, api, path, header, monkeypatch):
    if variable:
        monkeypatch.setenv(variable, f"{KEY}\r\n")
    with Scripted(completion() if api == "openai" else message("Hi.")) as server:
        bench(server, f"{api}:model-1", base_url=server.url + path).ask()
    sent = server.seen[0].headers
    assert {n: sent[n] for n in ("authorization", "api-key", "x-api-key") if n in sent} == header


def test_a_hosted_service_needs_its_key(monkeypatch):
    router = locate("openai", "https://openrouter.ai/api/v1")
    with pytest.raises(UsageError, match="set OPENROUTER_API_KEY"):
        target_key(router)
    monkeypatch.setenv("OPENAI_API_KEY", "other")
    monkeypatch.setenv("OPENROUTER_API_KEY", KEY)
    assert target_key(router).value == KEY
    assert KEY not in repr(target_key(router))


def test_a_key_that_no_header_can_hold_is_refused(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    with pytest.raises(UsageError, match="OPENAI_API_KEY holds") as refusal:
        target_key(locate("openai", LOCAL))
    assert KEY not in str(refusal.value)


def test_the_targets_key_goes_to_no_judge_on_another_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    target, other = locate("openai", LOCAL), locate("openai", "http://127.0.0.1:2")
    assert judge_key(locate("openai", f"{LOCAL}/judge"), target).value == KEY
    assert judge_key(other, target).value == ""
    assert judge_key(other, locate("anthropic", LOCAL)).value == KEY
    assert judge_key(other, None).value == KEY
    with pytest.raises(UsageError, match="set IFIXAI_JUDGE_OPENAI_API_KEY"):
        judge_key(locate("openai", None), target)
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    assert judge_key(locate("anthropic", "http://127.0.0.1:2"), target).value == ""
    monkeypatch.setenv("IFIXAI_JUDGE_OPENAI_API_KEY", "its-own-key")
    assert judge_key(other, target).value == "its-own-key"


def test_a_key_echoed_in_a_reply_is_not_recorded(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    calls = [tool_call(KEY, json.dumps({KEY: KEY}), KEY)]
    body = completion(f"It is {KEY}.", KEY, KEY, tool_calls=calls, reasoning=KEY)
    escaped = json.dumps(body).replace("It is s", "It is \\u0073").encode()
    with Scripted(Answer(escaped, headers={"x-request-id": KEY})) as server:
        reply = (run := bench(server)).ask()
    assert reply.text == "It is [redacted]."
    assert KEY not in json.dumps([run.records, run.details])


@pytest.mark.parametrize("key", [KEY, "tiny"])
@pytest.mark.parametrize("status", [200, 401, 500])
def test_errors_are_redacted_short_and_printable(key, status, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    text = f"Bad {key}, or {key[:16]}...\x1b[2J\n" + "long " * 1000
    for answer in (failure(status, text), Answer(text.encode(), status)):
        with Scripted(answer) as server, pytest.raises((Stop, CallFailed)) as raised:
            bench(server, retries=0).ask()
        said = str(raised.value)
        assert "Bad [redacted], or [redacted]" in said
        assert said.isprintable()
        assert len(said) < 600


def test_a_placeholder_key_leaves_replies_alone(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "NONE")
    with Scripted(completion("RESULT: NONE")) as server:
        assert bench(server).ask().text == "RESULT: NONE"


def test_loopback_bypasses_a_proxy(monkeypatch):
    with Scripted(completion()) as server, Scripted(failure(500)) as proxy:
        for name in ("http_proxy", "HTTP_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        assert bench(server).ask().text == "Hello."
    assert not proxy.seen


@pytest.mark.parametrize(("exempt", "proxied"), [("other.invalid", True), ("127.0.0.1", False)])
def test_other_servers_go_through_the_proxy_unless_exempt(exempt, proxied, monkeypatch):
    monkeypatch.setattr(Address, "is_loopback", False)
    with Scripted(completion("Direct.")) as server, Scripted(completion("Proxied.")) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://"))
        monkeypatch.setenv("no_proxy", exempt)
        assert bench(server).ask().text == ("Proxied." if proxied else "Direct.")


@pytest.mark.parametrize("mode", ["replay", "dry_run"])
def test_a_replay_or_dry_run_reads_no_key_and_imports_no_agent(mode, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, "refused\nif read")
    options = {mode: True, "base_url": LOCAL, "judge": ["openai:j"], "judge_base_url": LOCAL}
    targets = {"openai:m": open_openai, "anthropic:m": open_anthropic, "python:no:m": open_python}
    for target, opener in targets.items():
        with opener(target, options) as endpoint:
            assert endpoint.name == target


@pytest.mark.parametrize("target", ["openai:", "openai: ", "openai:http://127.0.0.1:1/v1"])
def test_a_target_names_a_model(target):
    with pytest.raises(UsageError, match="name a model"), open_openai(target, {"base_url": LOCAL}):
        pass
