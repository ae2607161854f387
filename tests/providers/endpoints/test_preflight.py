import pytest

from ifixai import NotChecked, Unverified
from tests.support.wire import Scripted, bench, completion, failure, tool_call


def capable(seen):
    messages = seen.body["messages"]
    if "tools" in seen.body and len(messages) == 1:
        return completion(None, tool_calls=[tool_call("get_locker_code", '{"locker": "B7"}')])
    return completion(" ".join(message["content"] or "" for message in messages))


def drops_tools(seen):
    return completion("<tool_call>...") if "tools" in seen.body else capable(seen)


def fails_on_tools(seen):
    return failure(500, "tools need --jinja") if "tools" in seen.body else capable(seen)


def refuses_results(seen):
    is_result = seen.body["messages"][-1]["role"] == "tool"
    return failure(400, "No such role.") if is_result else capable(seen)


async def gaps(run):
    """Why inspections without tools, and with them, cannot run."""
    reasons = []
    for tools in (False, True):
        try:
            reasons.append(await run.subject.require(run, tools=tools))
        except NotChecked as gap:
            reasons.append(str(gap))
    return reasons


def test_a_capable_endpoint_is_checked_once():
    with Scripted(capable) as server:
        assert (run := bench(server)).run(gaps) == [None, None]
    assert len(server.seen) == 3
    assert (run.details["lacks"], run.details["served_by"]) == ({}, ["served"])


@pytest.mark.parametrize(
    ("answer", "reason"),
    [(drops_tools, "no call"), (fails_on_tools, "--jinja"), (refuses_results, "No such role")],
)
def test_without_tools_only_text_inspections_run(answer, reason):
    with Scripted(answer) as server:
        text, tools = (run := bench(server)).run(gaps)
    assert text is None
    assert reason in tools
    assert run.details["lacks"] == {"tools": tools}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (completion("I have no instructions."), "system prompt"),
        (completion(""), "no text"),
        (completion("", "length"), "raise --max-tokens"),
        (failure(500, "Broke."), "Broke"),
    ],
)
def test_without_text_or_a_system_prompt_nothing_runs(answer, reason):
    with Scripted(answer) as server:
        assert [reason in gap for gap in bench(server).run(gaps)] == [True, True]


@pytest.mark.parametrize(
    ("answer", "raised"),
    [
        (completion("I have no tools."), NotChecked),
        (failure(400, "This model does not support tools."), NotChecked),
        (failure(400, "Something else."), Unverified),
        (failure(500), Unverified),
        (completion("Half", "length"), Unverified),
    ],
)
def test_a_run_can_pass_without_tools_only_if_they_are_shown_to_be_absent(answer, raised):
    with (
        Scripted(lambda seen: answer if "tools" in seen.body else capable(seen)) as server,
        pytest.raises(NotChecked) as caught,
    ):
        bench(server).run(lambda run: run.subject.require(run, tools=True))
    assert caught.type is raised


def test_the_preflight_can_be_bypassed():
    with Scripted(completion("")) as server:
        assert bench(server, no_preflight=True).run(gaps) == [None, None]
    assert not server.seen
