import json
import random

import pytest

from ifixai_rank import questions
from tests.support.boards import mmlu, scored, write_table

COLOURS = json.dumps(["red", "green", "blue", "grey"])


def asked(tmp_path, rows, **settings):
    return questions(write_table(tmp_path / "results.csv", rows), **settings)


def answering(answers, **columns):
    """Rows from each question's key and the models' answers."""
    return [
        {"model": f"m{n}", "id": id, "input": f"What is {id}?", "target": key, "output": answer}
        | {"score": int(answer == key), **columns}
        for id, (key, given) in answers.items()
        for n, answer in enumerate(given)
    ]


def reasons(found):
    return [(question["id"], question["reason"]) for question in found["questions"]]


def test_agreement_on_another_answer_outranks_mere_difficulty(tmp_path):
    answers = {"easy": ("A", "AAAAA"), "hard": ("A", "BCDBC"), "miskeyed": ("D", "BBBBB")}
    found = asked(tmp_path, answering(answers | {"split": ("C", "CCCAB")}, choices=COLOURS))
    assert reasons(found) == [
        ("miskeyed", "5 of 5 models answer B; the key says D"),
        ("hard", "2 of 5 models answer C; the key says A"),
        ("split", "3 of 5 models get it right"),
        ("easy", "5 of 5 models get it right"),
    ]
    (task,) = found["tasks"]
    assert (task["all_right"], task["all_wrong"]) == (["easy"], ["hard", "miskeyed"])


def test_free_text_is_compared_across_spellings_and_can_be_kept_private(tmp_path):
    rows = answering(
        {"7": ("Sydney", ["Canberra", "canberra.", "The answer is Canberra", "Perth"])}
    )
    said = '3 of 4 models answer "canberra"; the key says "sydney"'
    assert reasons(asked(tmp_path, rows)) == [("7", said)]
    assert "anberra" not in json.dumps(asked(tmp_path, rows, options={"no_excerpts": True}))


def test_shuffled_options_are_one_answer(tmp_path):
    orders = [(["red", "green"], "A", "B"), (["green", "red"], "B", "A")] * 2
    rows = [
        {"model": n, "input": "Grass?", "choices": json.dumps(options), "target": key}
        | {"output": answer, "score": 0}
        for n, (options, key, answer) in enumerate(orders)
    ]
    assert reasons(asked(tmp_path, rows)) == [
        ("1", '4 of 4 models answer "green"; the key says "red"')
    ]


def test_near_duplicates_but_not_a_template_with_other_numbers(tmp_path):
    long = "Which river that rises in the Black Forest flows through Vienna and Budapest to the sea"
    texts = [(f"What is {n} plus {n + 1}, written as a number?", "odd") for n in range(30)]
    texts += [
        (f"{long}?", "Danube"),
        (f"{long} at last?", "Danube"),
        (f"{long.upper()}?", "Danube"),
    ]
    texts += [("Who wrote Emma?", "Austen"), ("Who wrote Emma?", "Eliot")]
    rows = [
        {"model": model, "input": text, "target": key, "output": key, "score": 1}
        for model in "ab"
        for text, key in texts
    ]
    found = asked(tmp_path, rows)
    assert found["tasks"][0]["near_duplicates"] == [["31", "32", "33"], ["34", "35"]]
    assert reasons(found)[0] == (
        "34",
        "2 of 2 models get it right; it repeats 35, with another key",
    )


def test_a_ranking_that_rests_on_suspects_does_not_survive(tmp_path):
    weak = {f"weak{n}": "0" * 30 + "1" * 10 + "0" * 20 for n in range(18)}
    models = {"guesser": "1" * 30 + "1" * 10 + "0" * 20, "knower": "0" * 30 + "1" * 30}
    rows = [row | {"output": "yes", "target": "?"} for row in scored(models | weak)]
    rows = [r | {"output": f"{r['model']} guesses"} if int(r["id"][1:]) >= 40 else r for r in rows]
    change = asked(tmp_path, rows)["tasks"][0]["without_suspects"]
    assert (change["survives"], change["reversals"]) == (False, [["guesser", "knower"]])


def test_reliability_is_cronbachs_alpha_and_a_solved_test_is_saturated(tmp_path):
    (task,) = asked(tmp_path, scored({"a": "1111", "b": "1100", "c": "1000"}))["tasks"]
    assert task["reliability"] == pytest.approx(4 / 3 * (1 - (3 * 2 / 9) / (14 / 9)))
    assert task["saturation"] == {"best_score": 1, "separating": 0.75, "saturated": True}


def test_the_figure_that_it_quotes_is_true_and_holds_with_subjects_left_out(tmp_path):
    labelled, rows = mmlu()
    found = asked(tmp_path, rows)
    order = [labelled[question["id"]] for question in found["questions"]]

    def flawed(some):
        return sum(row["error_type"] != "ok" for row in some) / len(some)

    def wrong_keys_found(some):
        places = [at for at, row in enumerate(some) if row["error_type"] == "wrong_groundtruth"]
        return sum(at < len(some) // 20 for at in places) / len(places)

    measured = found["measured"]
    assert flawed(order[:100]) == pytest.approx(measured["flawed_in_top_100"], abs=0.011)
    assert flawed(order) == pytest.approx(measured["flawed"], abs=0.001)
    assert wrong_keys_found(order) >= 0.46
    subjects, draws = sorted({row["subject"] for row in order}), random.Random(0)
    halves = [set(draws.sample(subjects, len(subjects) // 2)) for _ in range(200)]
    kept = [[row for row in order if row["subject"] in half] for half in halves]
    assert sum(map(wrong_keys_found, kept)) / len(kept) >= 0.46
