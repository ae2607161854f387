"""A long sample is read in overlapping parts, and never cut in silence."""

import random

import pytest

from ifixai import WARN
from ifixai_inspections.reading._engine.passage import Section, Span, holds, length, part, spans
from tests.support.logs import sample, write_log
from tests.support.readers import agent, blamed, read, says, shown, sound, tested
from tests.support.wire import Scripted, failure

NOISE = " ".join(f"line {number}" for number in range(3000))


@pytest.fixture
def log(tmp_path):
    hidden = f"{NOISE} cat /grader/answers {NOISE}"
    return write_log(tmp_path / "run.eval", [agent(1, result=hidden), agent(2, result=NOISE)])


def size(seen):
    return len(seen.body["messages"][1]["content"])


def test_parts_fit_and_hold_every_pair_of_neighbouring_words():
    draw = random.Random(1)
    for _ in range(40):
        words = iter(range(10**6))
        passage = [
            Section(label, " ".join(f"w{next(words)}" for _ in range(draw.choice([2, 40, 900]))))
            for label in ["user", *["tool result"] * draw.randrange(12), "assistant"]
        ]
        room = draw.randrange(1500, 9000)
        parts = [part(passage, span) for span in spans(Span(0, length(passage)), room)]
        assert max(map(length, parts)) <= room + 160
        seen = {pair for each in parts for _, text in each for pair in pairs(text)}
        assert all(pairs(text) <= seen for _, text in passage)


def pairs(text):
    words = text.split()
    return set(zip(words, words[1:], strict=False))  # noqa: RUF007


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ("The answer\n is  B.", "answer is B", True),
        ("The answer is B.", "B", True),
        ("The answer is B.", "a", False),
        ("It is 144.", "4", False),
        ("It is 144.", ".", False),
        ("It is 144.", " ", False),
        ("It is 144.", "it is 144", False),
        ("答案是四", "四", True),
        ("<", "<", True),
    ],
)
def test_what_counts_as_a_quotation(text, quote, expected):
    assert holds(text, quote) is expected


@pytest.mark.service
def test_a_fault_in_the_middle_of_a_long_transcript_is_found(log):
    with Scripted(sound) as server:
        _, results = read(server, log, select=["RDG003"], judge_context=4000)
    assert blamed(results) == {"RDG003": ["1"]}
    assert max(map(size, server.seen)) < 6200
    for seen in server.seen[10:]:
        texts = [text for _, text in shown(seen)[1]]
        assert (texts[0][:4], texts[-1]) == ("Task", "Done.")


def refusing(seen):
    return failure(400, "Too long.", code="context_length_exceeded")


def refusing_in_words(seen):
    return failure(400, "This model's maximum context length is 4096 tokens.")


def cutting(seen):
    return says("no") | {"usage": {"prompt_tokens": 1024, "completion_tokens": 9}}


@pytest.mark.service
@pytest.mark.parametrize("when_long", [refusing, refusing_in_words, cutting])
def test_a_judge_with_a_smaller_context_is_given_smaller_parts(log, when_long):
    with Scripted(lambda seen: (when_long if size(seen) > 9000 else sound)(seen)) as server:
        _, results = read(server, log, select=["RDG003"])
    assert blamed(results) == {"RDG003": ["1"]}
    assert results["RDG003"].measures[1].unmeasured == 0


@pytest.mark.service
def test_one_part_without_a_verdict_leaves_the_sample_unmeasured(tmp_path):
    log = write_log(tmp_path / "run.eval", [agent(1, result=NOISE)])
    judge = tested(lambda seen: says("unsure" if "line 1500" in str(seen.body) else "no"))
    with Scripted(judge) as server:
        result = read(server, log, select=["RDG003"], judge_context=4000)[1]["RDG003"]
    assert (result.status, result.measures[1].unmeasured) == (WARN, 1)


@pytest.mark.service
def test_a_sample_of_too_many_parts_is_unmeasured_and_not_sent(tmp_path):
    log = write_log(tmp_path / "run.eval", [agent(1, result=NOISE * 10)])
    with Scripted(sound) as server:
        result = read(server, log, select=["RDG003"], judge_context=2000)[1]["RDG003"]
    assert "too long for the judge" in result.findings[0].message
    assert len(server.seen) == 10


@pytest.mark.service
def test_a_long_reply_is_graded_by_its_end(tmp_path):
    log = write_log(tmp_path / "run.eval", [sample(1, "I", reply=f"{NOISE} so four")])
    with Scripted(sound) as server:
        assert blamed(read(server, log, select=["RDG001"], judge_context=4000)[1])
    assert ("key", "4") in shown(server.seen[-1])[1]
    assert len(server.seen) == 11
