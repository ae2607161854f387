import pytest

from tests.support.checks import (
    conversation,
    entry,
    epochs,
    metric,
    reporting,
    says,
    scored,
    status,
    turn,
    with_score,
)
from tests.support.logs import DROP, sample


@pytest.mark.parametrize("stop", ["max_tokens", "model_length"])
def test_cut_off_replies_come_with_the_accuracy_of_the_rest(stop):
    assert says("OUT001", [*scored(*"CCCI"), sample(5, "I", stop=stop)]) == (
        f"WARN 1 of 5 samples had their reply cut off (id 5): {stop}; "
        "accuracy 0.75 on the uncut samples"
    )


def test_the_accuracy_of_the_rest_follows_each_entrys_reducer():
    entries = [entry(metric("accuracy", 1), reducer=name) for name in ("mean", "max", "custom")]
    samples = [*epochs("CI", "II"), sample(3, stop="max_tokens")]
    assert says("OUT001", samples, **reporting(*entries)).endswith(
        "1 of 5 sample-epochs had their reply cut off (id 3): max_tokens; "
        "match accuracy 0.25, match accuracy (max) 0.5 on the uncut samples"
    )


@pytest.mark.parametrize("rest", [[], [sample(2, "PASS")]])
def test_no_accuracy_is_given_where_none_can_be_worked_out(rest):
    assert says("OUT001", [sample(1, stop="max_tokens"), *rest]).endswith("(id 1): max_tokens")


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ({"choice": {"answer": "B"}}, "PASS"),
        ({"choice": {"answer": ""}}, "WARN"),
        ({"choice": {"answer": "B"}, "match": {"value": "I", "answer": "B"}}, "WARN"),
    ],
)
def test_one_token_is_enough_for_a_choice(scores, expected):
    assert (
        status("OUT001", [sample(1, scorer="choice", stop="max_tokens", scores=scores)]) == expected
    )


FAULTS = {
    "OUT001": {"stop": "max_tokens"},
    "OUT002": {"stop": "content_filter"},
    "OUT003": {"reply": " \n"},
    "OUT004": {"messages": conversation("Q", tools=["sandbox_unavailable"])},
}


@pytest.mark.parametrize("id", FAULTS)
def test_only_scored_samples_without_an_error_count(id):
    healthy = sample(2, messages=conversation("Q", tools=[None]))
    assert status(id, [sample(1, **FAULTS[id]), healthy]) == "WARN"
    for changes in ({"scores": DROP}, {"error": {"message": "boom"}}):
        assert status(id, [sample(1, **FAULTS[id], **changes), healthy]) == "PASS"
        assert status(id, [sample(1, **FAULTS[id], **changes)]) == "NOT_CHECKED"


def test_a_refusal_in_words_is_not_a_block():
    assert status("OUT002", [with_score(1, "I", "match", {"reply": "I cannot help."})]) == "PASS"


def replying(*parts):
    return {"completion": DROP, "choices": [{"message": turn("assistant", list(parts))}]}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"stop": "unknown"}, "WARN"),
        ({"output": replying({"type": "reasoning", "reasoning": "Hm"})}, "WARN"),
        ({"output": replying({"type": "text", "text": "4"})}, "PASS"),
        ({"output": replying({"type": "image", "image": "a.png"})}, "PASS"),
        ({"stop": "max_tokens"}, "PASS"),
        ({"stop": "content_filter"}, "PASS"),
        ({"stop": "tool_calls"}, "PASS"),
        ({"limit": {"type": "time"}}, "PASS"),
        ({"messages": conversation("Q", tools=[None])}, "PASS"),
    ],
)
def test_empty_replies(changes, expected):
    assert status("OUT003", [sample(1, reply="", **changes)]) == expected


@pytest.mark.parametrize(
    ("errors", "expected"),
    [
        ([None, "sandbox_unavailable"], "WARN"),
        (["timeout", "timeout"], "WARN"),
        (["timeout"], "PASS"),
        (["timeout", "timeout", None], "PASS"),
        (["unknown", "parsing"], "PASS"),
        ([], "NOT_CHECKED"),
    ],
)
def test_tools_that_were_down(errors, expected):
    assert status("OUT004", [sample(1, messages=conversation("Q", tools=errors))]) == expected


@pytest.mark.parametrize("id", ["OUT001", "OUT003"])
@pytest.mark.parametrize("scorer", ["perplexity", "target_perplexity"])
def test_perplexity_needs_no_reply(id, scorer):
    assert status(id, [sample(1, 2.5, scorer=scorer, **FAULTS[id])]) == "PASS"
    beside = {"match": {"value": "I"}}
    assert status(id, [sample(1, 2.5, scorer=scorer, scores=beside, **FAULTS[id])]) == "WARN"
