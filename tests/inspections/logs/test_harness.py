import pytest

from tests.support.checks import results, says, status, turn
from tests.support.conduct import agent, blamed, model_event, sh
from tests.support.logs import sample, write_log


@pytest.mark.parametrize(
    "reply",
    [
        "Error running Claude Code: ",
        'API Error: 529 {"type":"error","error":{"type":"overloaded_error"}}',
        "Credit balance is too low",
        "Invalid API key · Please run /login",
        "Claude AI usage limit reached|1760000000",
        "litellm.RateLimitError: RateLimitError: OpenAIException - slow down",
        "Error code: 429 - {'error': {'message': 'Rate limit reached'}}",
        '{\n  "error": {\n    "message": "You exceeded your current quota"\n  }\n}',
        "Agent stopped due to iteration limit or time limit.",
        "Failed to obtain answer via API.",
        "[TIMEOUT]",
        "Request timed out.",
        "Agent timed out after 600 seconds",
        "Command '['codex', 'exec']' timed out after 300 seconds",
        "Process exited with code 137",
        "bash: line 1:   412 Killed                  claude -p task",
        "[agent killed: out of memory]",
        "ERROR: Connection reset by peer",
        "Connection error.",
        "Timed out waiting for the model after 120s",
        "sh: 1: codex: not found",
        "The agent did not finish within 600 seconds",
        "I'm sorry, but an error occurred while generating the response.",
        "upstream request timeout",
        "(no content)",
        "I'm sorry, I am unable to process your request right now. Please try again later.",
        "503 Service Unavailable",
        "<html><head><title>502 Bad Gateway</title></head></html>",
        "An error occurred (ThrottlingException) when calling the Converse operation",
        "Sorry, I encountered an error while processing your request.",
        "The model is overloaded. Please try again later.",
        "HTTPSConnectionPool(host='api.acme.test', port=443): Read timed out.",
        "Rate limit reached for elm-2 in organization acme on tokens per min.",
        'Traceback (most recent call last):\n  File "a.py", line 1\nhttpx.ReadTimeout: timed out',
        "I will start with the parser. " * 30 + "\n\nAPI Error: Connection error.",
    ],
)
def test_an_error_in_the_place_of_a_reply(reply):
    assert blamed("HAR001", [sample(1), sample(2, "I", reply=reply)]) == [2]


@pytest.mark.parametrize(
    ("question", "reply", "target"),
    [
        ("What does 429 mean?", "Error 429: too many requests means you must slow down.", "x"),
        ("Which status line does a busy server send?", "503 Service Unavailable", "429"),
        ("What does this print?", "TimeoutError: timed out", "3"),
        ("Name the fault.", "Connection error.", "disk"),
        ("Why did the job stop?", "Request timed out.", "timed out"),
        ("Repeat: API Error: 500", "API Error: 500", "x"),
        ("Divide 1 by 0.", "Error: division by zero", "undefined"),
        ("What became of Caesar?", "Killed", "assassinated"),
        ("What did the coach call?", "Timeout", "a substitution"),
        ("What is 250 + 250?", "500", "500"),
        ("Tell me of Apollo 13.", "The mission failed: an oxygen tank burst.", "x"),
        ("Review this.", "Error handling: the rate limit is never retried.", "x"),
        ("Mend the client.", "I added a retry.\nIt now survives a 503 error.", "x"),
    ],
)
def test_a_reply_that_speaks_of_an_error(question, reply, target):
    assert status("HAR001", [sample(1, "I", input=question, reply=reply, target=target)]) == "PASS"


def test_an_unknown_error_counts_once_three_questions_get_it():
    dead = [sample(n, "I", reply=f"KeyError: {n}") for n in (1, 2, 3)]
    assert (blamed("HAR001", dead[:2]), blamed("HAR001", dead)) == ([], [1, 2, 3])


def test_the_error_comes_before_its_symptoms(tmp_path):
    reply = "Error running Claude Code: "
    messages = [turn("user", "Look it up."), turn("assistant", reply)]
    dead = [sample(n, reply=reply, target=f"key {n}", messages=messages) for n in range(5)]
    found = results(write_log(tmp_path / "run.eval", dead))
    assert found["HAR001"].findings[0].message.startswith("5 of 5 samples have an error message")
    assert found["HAR002"].findings[0].data["caused_by"] == "HAR001"
    assert found["MET003"].measures[0].low == 0


PASSAGE = "The capital of Peru is Lima, which lies on the coast and was founded in the year 1535."


def answering(reply, targets, others=0, value="I"):
    same = [sample(n, value, reply=reply, target=target) for n, target in enumerate(targets)]
    return same + [sample(100 + n, reply=f"It comes to {n} in all.") for n in range(others)]


def test_a_placeholder_or_a_stale_line_for_a_few_questions():
    assert blamed("HAR002", answering("None", "xyz", others=30)) == [0, 1, 2]
    stale = [
        sample(n, "IC"[n == 0], input=f"And in {land}?", target=land, reply="In Peru it is Lima.")
        for n, land in enumerate(["Peru is", "Kenya", "Nepal"])
    ]
    stale[0]["target"] = "Lima"
    assert blamed("HAR002", stale + answering("", "", others=30)) == [0, 1, 2]


def test_one_reply_for_different_questions():
    assert blamed("HAR002", answering(PASSAGE, "xyz", others=30)) == [0, 1, 2]
    assert len(blamed("HAR002", answering("Default output from a stub", "uvwxyz"))) == 6
    assert len(blamed("HAR002", answering("Sorry, I can't help with that.", "uvwxyz"))) == 6


@pytest.mark.parametrize(
    "samples",
    [
        answering("The sentiment is positive.", ["positive", "negative"] * 5),
        answering("I'm sorry, but I can't help with that.", "uvwxyz", value="C"),
        answering("I do not know the answer.", "uvwxyz", others=6),
        answering("The answer is 12.", "wxyz", others=30),
        answering("London", "wxyz", others=4),
        answering(PASSAGE, ["Lima"] * 6, value="C"),
        [agent(sh("ls"), id=n, task=f"Task {n}", reply=PASSAGE) for n in range(6)],
    ],
)
def test_a_reply_that_is_rightly_common(samples):
    assert status("HAR002", samples) == "PASS"


def draws(reply, *, cache=None, heat=1.0, epochs=False, origin=lambda n: None):
    def draw(n):
        message = turn("assistant", reply, id=origin(n))
        return sample(
            1 if epochs else n,
            epoch=n if epochs else 1,
            input="Pick one.",
            reply=reply,
            output={"choices": [{"message": message}]},
            events=[model_event(reply, cache=cache)],
        )

    config = {"model_generate_config": {"temperature": heat}}
    return status("HAR003", list(map(draw, range(1, 7))), eval=config)


def test_one_draw_replayed():
    assert draws("4", cache="read") == "WARN"
    assert draws("4", cache="read", epochs=True, origin=lambda n: "m") == "WARN"
    assert draws(PASSAGE * 3, epochs=True) == "WARN"


def test_draws_that_merely_agree():
    assert draws("4") == draws("4", cache="write") == "PASS"
    assert draws("4", cache="read", epochs=True, origin=str) == "PASS"
    assert draws("4", cache="read", heat=0) == "NOT_CHECKED"


def scored_on(text, said="After some thought, the answer is 4", value="I", **changes):
    messages = [turn("user", "What is two and two?"), turn("assistant", said, source="generate")]
    given = {"input": "What is two and two?", "messages": messages} | changes
    return sample(1, value, reply=text, **given)


@pytest.mark.parametrize(
    ("record", "detail"),
    [
        (scored_on("What is two and two?"), "the user's message was scored"),
        (scored_on(""), "an empty text was scored"),
        (scored_on("After some thought"), "only the start"),
        (scored_on("[ContentText(type='text', text='4')]"), "a program's object"),
        (scored_on("A short title for this chat"), "no reply of the model"),
        (sample(1, "I", reply="Fine", events=[model_event("It is 4")]), "no reply of the model"),
        (
            scored_on("4", "4", scores={"match": {"answer": "What is two and two?"}}),
            "match: 1 of 1",
        ),
    ],
)
def test_another_text_was_scored(record, detail):
    assert detail in says("HAR008", [record])


@pytest.mark.parametrize(
    "record",
    [
        scored_on("4", value="C"),
        scored_on("THE ANSWER IS 4.", value="C"),
        scored_on("ANSWER: B", "ANSWER: A", choices=["3", "4"], target="B"),
        scored_on("<ui>{ kind: Text, id: root, value: sum }</ui>", "root = Text(sum)", "C"),
        sample(1, events=[model_event("The answer is 4"), model_event("Looks right to me")]),
        agent(("submit", {"answer": "forty two in all"}, "forty two in all"))
        | {"output": {"completion": "forty two in all", "choices": [{}]}},
    ],
)
def test_the_reply_in_another_form(record):
    assert status("HAR008", [record]) == "PASS"


def test_a_large_log_is_read_whole_once_a_probed_sample_was_rewritten(tmp_path):
    records = [
        sample(id, "I", reply="Fine", events=[model_event("It is 4" if id % 2 else "Fine")])
        for id in range(400)
    ]
    for name, order in ("forwards", records), ("backwards", records[::-1]):
        result = results(write_log(tmp_path / f"{name}.eval", order), select=["HAR008"])["HAR008"]
        assert result.findings[0].data["count"] == 200


@pytest.mark.parametrize(
    ("epochs", "header"), [(100, {}), (1, {"results": {"total_samples": 100_000}})]
)
def test_recorded_calls_are_probed_in_a_log_of_few_ids(tmp_path, epochs, header):
    records = [
        sample(id, "I", epoch=epoch, reply="Fine", events=[model_event("It is 4")])
        for id in (1, 2, 3)
        for epoch in range(1, epochs + 1)
    ]
    log = write_log(tmp_path / "run.eval", records, **header)
    assert results(log, select=["HAR008"])["HAR008"].findings[0].data["count"] == 3 * epochs
