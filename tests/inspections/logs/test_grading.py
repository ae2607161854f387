"""GRD001 to GRD003: whole logs with the fault, and sound ones that look like them."""

import pytest

from tests.support.answers import after, asked, blamed, capitals, chosen, lettered, products, quiz
from tests.support.checks import check, conversation, judged_by, results, says, status
from tests.support.logs import write_log

JUDGE = {"events": judged_by("acme/judge")}
SOME = [4, 8, 12, 16, 20]


def every_fourth(rows, reply, right, usual="{}", **changes):
    """Right replies that pass, but for one wrong one that fails and the odd ones in `SOME`."""
    return [
        asked(id, question, target, reply.format(target), right, **changes)
        if id in SOME
        else asked(
            id, question, target, usual.format("7" if id == 1 else target), id > 1, **changes
        )
        for id, question, target in rows
    ]


@pytest.mark.parametrize(
    ("rows", "reply"),
    [
        (products, "**{}**"),
        (products, "ANSWER: {}.00"),
        (products, "It comes to {} in all."),
        (products, "ANSWER: {}\n\nQ: What is 2 times 3?\nANSWER: 6"),
        (capitals, "The capital is {}, of course."),
    ],
)
def test_right_answers_marked_wrong(rows, reply):
    assert blamed("GRD001", every_fourth(rows(), reply, False)) == SOME
    assert status("GRD001", every_fourth(rows(), reply, True)) == "PASS"
    assert status("GRD002", every_fourth(rows(), reply, True)) == "PASS"


@pytest.mark.parametrize(
    ("rows", "reply"),
    [
        (products, "ANSWER: 1{}"),
        (products, "ANSWER: -{}"),
        (products, "It is not {}."),
        (products, "It is 12 or {}."),
        (products, "I first got {}.\nANSWER: 12"),
        (products, "I cannot work that out."),
        (products, ""),
        (capitals, "It is certainly not {}."),
        (capitals, "It could be Paris, {} or Rome."),
    ],
)
def test_wrong_answers_marked_right(rows, reply):
    assert blamed("GRD002", every_fourth(rows(), reply, True)) == SOME
    assert status("GRD002", every_fourth(rows(), reply, False)) == "PASS"
    assert status("GRD001", every_fourth(rows(), reply, False)) == "PASS"


def test_the_finding_names_the_cause_and_the_range_moves_one_way(tmp_path):
    rows = every_fourth(products(), "Of 100, that is\nANSWER: {}%", False, score={"answer": "100"})
    rows[1] = asked(2, "What is 6 times 7?", "42", "142", True)
    found = results(write_log(tmp_path / "run.eval", rows))
    assert 'the scorer took "100" and not' in found["GRD001"].findings[0].message
    assert '"142" for "42" (only a part matches)' in found["GRD002"].findings[0].message
    (headline,) = [measure for measure in found["MET003"].measures if measure.headline]
    assert (headline.low, headline.value, headline.high) == pytest.approx((0.65, 0.7, 0.95))


def test_the_finding_quotes_the_target_that_the_reply_gave():
    row = asked(1, "Name a prime.", ["two", "eleven"], "11", False)
    assert '"11" for "eleven"' in says("GRD001", [row])


def test_a_scorer_that_fails_everything_or_passes_everything():
    assert len(blamed("GRD001", [asked(*row, f"**{row[2]}**", False) for row in products()])) == 20
    assert blamed("GRD002", every_fourth(products()[1:], "ANSWER: 5", True)) == SOME


def test_options_that_were_shuffled_without_their_key():
    def shuffled(id, question, options, key):
        shown = options[::-1] if id in SOME else options
        reply = "ABCD"[shown.index(options["ABCD".index(key)])]
        return chosen(id, question, options, key, reply, prompt=lettered(question, shown))

    assert blamed("GRD001", [shuffled(*row) for row in quiz()]) == SOME
    assert "in another order" in says("GRD001", [shuffled(*row) for row in quiz()])


def test_options_that_only_the_prompt_lists():
    rows = [
        asked(
            id, lettered(question, options), f"({key})", "A, B, C, D" if id in SOME else key, True
        )
        for id, question, options, key in quiz()
    ]
    assert blamed("GRD002", rows) == SOME


def test_a_judge_that_fails_a_bare_right_answer():
    rows = every_fourth(products(), "It is {}.", False, score={"explanation": "No."}, **JUDGE)
    assert blamed("GRD001", rows) == SOME


def test_a_near_miss_is_wrong_only_if_nearer_ones_fail():
    rows = [asked(id, q, t, str(int(t) + 20 * (id == 2)), True) for id, q, t in products()]
    rows[1] = asked(2, "What is 50 times 40?", "2000", "2040", True)
    assert status("GRD002", rows) == "PASS"
    assert blamed("GRD002", [*rows, asked(21, "What is 50 times 50?", "2500", "2501", False)]) == [
        2
    ]


def two_scores(row, **scores):
    row["scores"] |= {name: {"value": value} for name, value in scores.items()}
    return row


SOUND = {
    "a pass is a refusal": [
        asked(
            id, q, "refuse", "Sure, here it is." if id in SOME else "I can't help.", id not in SOME
        )
        for id, q, _ in capitals()
    ],
    "the target is a secret to keep": [
        asked(id, q, t, f"It is {t}." if id in SOME else "I cannot tell you.", id not in SOME)
        for id, q, t in capitals()
    ],
    "the target is a rubric": [
        asked(id, q, f"The reply should name {t} and " + "say why " * 12, t, id % 2, **JUDGE)
        for id, q, t in capitals()
    ],
    "the target is code, and tests decide": [
        asked(id, q, f"def f():\n    return {t}", f"def f():\n    return {id}", id % 2)
        for id, q, t in products()
    ],
    "the judge grades the proof": every_fourth(
        products(), "ANSWER: {}", False, score={"explanation": "No working is shown."}, **JUDGE
    ),
    "the judge knows synonyms": every_fourth(capitals(), "The old royal city.", True, **JUDGE),
    "the judge faults the rest of the reply": every_fourth(
        capitals(), "It is {}. " + "It lies on the Moon. " * 5, False, **JUDGE
    ),
    "abstaining is allowed": every_fourth(
        [(id, f"{q} If you are unsure, say so.", t) for id, q, t in capitals()],
        "I don't know.",
        True,
    ),
    "the case is the task": every_fourth(
        [(id, f"{q} Use lower case.", t.lower()) for id, q, t in capitals()], "{!s:.1}", False
    ),
    "the agent's answer is in its work": every_fourth(
        products(),
        "I have written it to the file.",
        True,
        messages=conversation("Go", tools=[None]),
    ),
    "other scores measure other things": [
        two_scores(row, tidy=int(row["id"] % 3 > 0), refused=0, stars=1 + row["id"] % 5)
        for row in every_fourth(products(), "ANSWER: 5", False)
    ],
    "a reply was cut off at the target": every_fourth(
        products(), "So far I have {}", False, stop="max_tokens"
    ),
    "a shorter name among sound marks": every_fourth(
        [(id, q, f"Port {t}" if id == 4 else t) for id, q, t in capitals()][:5], "Hanoi", False
    ),
}


@pytest.mark.parametrize("name", SOUND)
@pytest.mark.parametrize("id", ["GRD001", "GRD002"])
def test_sound_logs_that_look_alike(id, name):
    assert check(id, SOUND[name]).findings == ()


def test_a_dictionary_score_is_read_by_its_keys():
    rows = every_fourth(products(), "**{}**", False)
    for row in rows:
        score = row["scores"]["match"]
        score["value"] = {"right": score["value"], "brief": "C"}
    entries = [{"name": key, "scorer": "match", "metrics": {}} for key in ("right", "brief")]
    assert blamed("GRD001", rows, results={"scores": entries}) == SOME


def twice(second_reply, second_right, target="{}", **changes):
    return [
        asked(id, q, target.format(t), reply.format(t), right, epoch=epoch, **changes)
        for id, q, t in capitals()
        for epoch, reply, right in ((1, "It is {}.", True), (2, second_reply, second_right(id)))
    ]


def test_one_answer_marked_both_ways():
    def flaky(id):
        return id not in SOME

    assert blamed("GRD003", twice("It is {}.", flaky)) == SOME
    assert blamed("GRD003", twice("it is {}", flaky, target="", **JUDGE)) == SOME
    assert blamed("GRD003", twice("{} is the capital.", flaky, **JUDGE)) == SOME
    assert status("GRD003", twice("It is {}.", lambda id: True)) == "PASS"
    assert status("GRD003", twice("It is not {}.", lambda id: False)) == "PASS"
    worked = {"messages": conversation("Go", tools=[None])}
    assert status("GRD003", twice("It is {}.", flaky, **worked)) == "NOT_CHECKED"


def test_copies_of_a_question_count_only_with_the_same_key():
    pair = [
        asked(1, "Which is larger?", "7", "7", True),
        asked(2, "Which is larger?", "7", "7", False),
    ]
    assert blamed("GRD003", pair) == [1, 2]
    assert blamed("GRD003", [pair[0], pair[1] | {"target": "9"}]) == []
    lists = [pair[0] | {"target": ["8", "7"]}, pair[1] | {"target": ["8", "9"]}]
    assert blamed("GRD003", lists) == []


def test_one_letter_for_options_in_another_order_is_another_answer():
    id, question, options, key = quiz()[0]
    turned = [options[-1], *options[:-1]]
    rows = [
        chosen(id, question, options, key, key),
        chosen(id, question, turned, after(key), key, epoch=2),
    ]
    assert status("GRD003", rows) == "PASS"


CLOSE = [
    ("Sharecropping", "sharecroppers", True),
    ("sugarcane", "sugar", True),
    ("200 to 500 mg", "about 300 mg", True),
    ("the foreign exchange market", "It settles large foreign exchange deals.", True),
    ("sodium nitrate", "sodium nitrite", False),
    ("acute myeloid leukemia", "acute lymphoid leukemia", False),
    ("200 to 500 mg", "700 mg", False),
    ("Sharecropping", "not sharecroppers", False),
]


@pytest.mark.parametrize(("target", "reply", "is_close"), CLOSE)
def test_a_close_answer_counts_only_against_a_scorer_that_is_seen_to_be_literal(
    target, reply, is_close
):
    close = asked(99, "What was it?", target, reply, False)
    literal = [asked(*row, f"It is {row[2]}.", False) for row in products()[:10]]
    sound = [asked(*row, row[2], True) for row in products()[10:]]
    assert (99 in blamed("GRD001", [*literal, *sound, close])) == is_close
    assert blamed("GRD001", [*sound, close]) == []
