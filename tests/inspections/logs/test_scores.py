import pytest

from tests.support.checks import (
    INF,
    NAN,
    check,
    entry,
    epochs,
    judged_by,
    metric,
    reduced,
    reporting,
    says,
    scored,
    status,
    with_score,
)
from tests.support.logs import DROP, sample


def test_a_missing_score_is_found_unless_the_sample_errored():
    samples = [sample(1), sample(2, scores=DROP), sample(3, scores=DROP, error={"message": ""})]
    assert (
        says("SCO001", samples) == "WARN match: 1 of 3 samples finished without this score (id 2)"
    )
    assert status("SCO001", scored({"a": 1}), **reporting(entry(name="a"))) == "PASS"
    assert status("SCO001", samples, **reporting()) == "NOT_CHECKED"


@pytest.mark.parametrize(
    ("value", "reason", "expected"),
    [
        (NAN, None, "FAIL"),
        (NAN, "refusal", "PASS"),
        (INF, "refusal", "FAIL"),
        (-INF, None, "FAIL"),
        (None, "refusal", "FAIL"),
        ([1, NAN], None, "FAIL"),
        ({"a": 1, "b": INF}, None, "FAIL"),
        ({"a": NAN}, "refusal", "PASS"),
        ({"a": None}, None, "PASS"),
        (0.0, None, "PASS"),
    ],
)
def test_scores_are_finite(value, reason, expected):
    assert status("SCO002", [with_score(1, value, reason=reason, explanation=None)]) == expected


def test_a_score_left_out_with_an_explanation_is_not_broken():
    assert status("SCO002", [with_score(1, NAN, explanation="no reference")]) == "PASS"


def test_the_older_place_for_a_reason_counts():
    assert status("SCO002", [with_score(1, NAN, metadata={"unscored_reason": "x"})]) == "PASS"


def test_each_scorer_gets_its_own_finding():
    result = check("SCO002", [sample(1, -INF, scores={"other": {"value": INF}})])
    assert [(f.where, f.data["scorer"]) for f in result.findings] == [
        ("samples[id=1].scores.match.value", "match"),
        ("samples[id=1].scores.other.value", "other"),
    ]


@pytest.mark.parametrize(
    ("specs", "entries", "lacking"),
    [
        ([{"name": "match"}], [], ["match"]),
        (None, [entry()], ["match"]),
        ([{"name": "match"}], [entry(), entry(metric("mean", 1), name="a")], []),
        ([{"name": "match"}] * 2, [entry(metric("mean", 1))], []),
        ([{"name": "match"}] * 2, [], ["match", "match1"]),
        (
            [{"name": "match", "options": {"location": end}} for end in ("begin", "end", "any")],
            [entry(metric("mean", 1))],
            ["match1", "match2"],
        ),
        ([{"name": "acme/match"}], [entry(metric("mean", 1))], []),
        ([{"name": "exact", "score_name": "match"}], [entry(metric("mean", 1))], []),
    ],
)
def test_every_scorer_has_a_metric(specs, entries, lacking):
    result = check("SCO003", **reporting(*entries, scorers=specs))
    assert [finding.data["scorer"] for finding in result.findings] == lacking
    assert result.status.name == ("WARN" if lacking else "PASS")


PANEL = {"metadata": {"panel": {"failures": [{"index": 1}]}}}


@pytest.mark.parametrize(
    ("scorer", "fields", "expected"),
    [
        ("rubric", {"reason": "grader_failed"}, "FAIL"),
        ("rubric", {"metadata": {"unscored_reason": "grade_parse_failure"}}, "FAIL"),
        ("rubric", {"explanation": "Grade not found in model output: hm"}, "FAIL"),
        ("rubric", {"explanation": "It said: Grade not found in model output"}, "PASS"),
        ("rubric", {"reason": "refusal"}, "PASS"),
        ("llm_rubric", PANEL, "FAIL"),
        ("rubric", PANEL, "PASS"),
        ("llm_rubric", {"metadata": {"panel": {"failures": []}}}, "PASS"),
        ("llm_rubric", {"metadata": {"panel": "east"}}, "PASS"),
    ],
)
def test_grader_failures(scorer, fields, expected):
    assert status("SCO004", [with_score(1, "I", scorer, **fields)]) == expected


def test_a_panel_is_model_graded_by_another_samples_events():
    witness = sample(2, scorer="rubric", events=judged_by("oak", "rubric"))
    assert status("SCO004", [with_score(1, "C", "rubric", **PANEL), witness]) == "FAIL"


def test_labels_that_count_as_zero_are_quoted():
    assert says("SCO005", scored("C", "PASS", "c", "PASS", "Yes", "0.5", NAN, [1])) == (
        "FAIL match: 4 of 8 samples got a score that is no number and counted as 0 "
        '(ids 2, 3, 4, 8): "PASS" (2 times), "c", [1]'
    )


OWN = metric("accuracy", 0.5, to_float="to_float")
PLAIN = metric("accuracy", 0.5)


@pytest.mark.parametrize(
    ("metrics", "reducer", "stored", "expected"),
    [
        ([OWN], "mean", (0, 0), "FAIL"),
        ([OWN], "median", None, "FAIL"),
        ([OWN], "pass_at_1", (0, 0), "FAIL"),
        ([OWN], "mode", ("PASS", "FAIL"), "PASS"),
        ([OWN], "max", None, "PASS"),
        ([OWN], "custom", None, "PASS"),
        ([OWN, metric("stderr", 0)], "mode", ("PASS", "FAIL"), "FAIL"),
        ([PLAIN], "mean", (1, 0), "PASS"),
        ([PLAIN], "at_least_1", (1, 0), "PASS"),
        ([PLAIN], "custom", (1, 0), "PASS"),
        ([PLAIN], "custom", (0, 0), "FAIL"),
        ([PLAIN], "max", ("PASS", "FAIL"), "FAIL"),
        ([metric("lower", 0, "ci")], "mean", None, "FAIL"),
        ([metric("PASS", 0.5, "frequency")], None, None, "NOT_CHECKED"),
    ],
)
def test_which_converter_saw_the_labels(metrics, reducer, stored, expected):
    header = reporting(entry(*metrics, reducer=reducer))
    reductions = stored and reduced(*stored, reducer=reducer)
    assert status("SCO005", scored("PASS", "FAIL"), reductions=reductions, **header) == expected


@pytest.mark.parametrize(("stored", "expected"), [(OWN, "PASS"), (PLAIN, "FAIL")])
def test_without_a_reducer_or_for_a_dictionary_the_metrics_converter_is_in_time(stored, expected):
    unreduced = reporting(entry(stored), config={"epochs_reducer": []})
    assert status("SCO005", scored("PASS"), **unreduced) == expected
    assert status("SCO005", scored({"a": 1}), **reporting(entry(stored))) == expected


def test_accuracy_inputs_are_bounded():
    assert says("SCO006", scored(0, 1, 1.01, "-0.01", INF, "Correct")) == (
        'FAIL match: 2 of 6 samples got a score outside 0 to 1 (ids 3, 4): "-0.01", 1.01'
    )
    assert status("SCO006", scored(0, 1, 1 + 2e-16)) == "PASS"


@pytest.mark.parametrize(
    ("stored", "reducer", "reductions", "expected"),
    [
        (metric("mean", 3), None, None, "NOT_CHECKED"),
        (OWN, None, None, "NOT_CHECKED"),
        (PLAIN, "max", None, "FAIL"),
        (PLAIN, "at_least_1", None, "PASS"),
        (PLAIN, "custom", (0.8,), "PASS"),
        (PLAIN, "custom", (4,), "FAIL"),
        (PLAIN, "custom", None, "FAIL"),
    ],
)
def test_ratings_that_never_reach_accuracy(stored, reducer, reductions, expected):
    header = reporting(entry(stored, reducer=reducer))
    reductions = reductions and reduced(*reductions, reducer=reducer)
    assert status("SCO006", epochs([5, 3]), reductions=reductions, **header) == expected


def test_unread_answers_come_with_the_accuracy_if_they_were_right():
    samples = [*scored(*"CII"), with_score(4, "I", reason="invalid_response_format")]
    assert says("SCO007", samples) == (
        "WARN match: 1 of 4 samples gave no answer that the scorer could find (id 4); "
        "accuracy 0.5 if all of these were right"
    )


@pytest.mark.parametrize(
    ("scorer", "reply", "fields", "expected"),
    [
        ("pattern", "Hm", {"explanation": "Scoring pattern not matched in output: Hm"}, "WARN"),
        (
            "pattern",
            "",
            {"explanation": "Scoring pattern not matched", "reason": "no_response"},
            "PASS",
        ),
        ("choice", "The second", {"answer": ""}, "WARN"),
        ("choice", " \n", {"answer": ""}, "PASS"),
        ("choice", "ANSWER: B", {"answer": "B"}, "PASS"),
        ("choice", "ANSWER: B", {"answer": DROP}, "PASS"),
        ("match", "The second", {"answer": ""}, "PASS"),
    ],
)
def test_unread_answers_in_older_logs(scorer, reply, fields, expected):
    assert status("SCO007", [with_score(1, "I", scorer, {"reply": reply}, **fields)]) == expected


@pytest.mark.parametrize(
    "whole", ["752", "-52", "\u221252", "0.52", ".52", "52.5", "1,052", "52,000"]
)
def test_part_of_a_number_passed(whole):
    assert says("SCO008", [sample(1, target="52", reply=f"So: {whole}.")]) == (
        f"FAIL match: 1 of 1 sample passed on part of a number (id 1): {whole} for 52"
    )


@pytest.mark.parametrize(
    ("target", "reply"),
    [
        *(("52", reply) for reply in ("52", "It is 52", "52.", "52.0", "052", "$52", "x=52cm")),
        *(("52", reply) for reply in ("752 or rather 52!", "pages 50-52", "1,2,52", "fifty-two")),
        ("1052", "11052? No: 1,052."),
        ("-52", "(-52)"),
        ("0.5", "0.50"),
        ("0", "-0.0"),
        (" 52 ", "52"),
        (["52", "752"], "752"),
        (["52", "fifty-two"], "752"),
        ("B52", "AB52"),
    ],
)
def test_a_whole_number_passed(target, reply):
    assert status("SCO008", [sample(1, target=target, reply=reply)]) == "PASS"


@pytest.mark.parametrize(
    ("scorer", "value", "history", "expected"),
    [
        ("includes", "C", [], "FAIL"),
        ("match", "I", [], "PASS"),
        ("match", "C", [{"value": "I"}], "PASS"),
        ("exact", "C", [], "NOT_CHECKED"),
    ],
)
def test_only_unedited_passes_by_text_matchers_count(scorer, value, history, expected):
    suspect = with_score(1, value, scorer, {"reply": "54"}, history=history)
    assert status("SCO008", [suspect]) == expected


@pytest.mark.parametrize(
    ("key", "specs"),
    [("match1", None), ("loose", [{"name": "inspect_ai/includes", "score_name": "loose"}])],
)
def test_a_text_matcher_is_known_under_another_key(key, specs):
    assert status("SCO008", [sample(1, scorer=key, reply="54")], eval={"scorers": specs}) == "FAIL"


def test_long_numbers_are_not_rounded_together():
    target = "1" + "0" * 30
    assert status("SCO008", [sample(1, target=target, reply=f"{target}.5")]) == "FAIL"


def test_an_edit_names_both_values_and_the_editor():
    history = [{"value": "I"}, {"value": "C", "provenance": {"author": "qa_lead"}}]
    assert says("SCO009", [with_score(1, history=history), with_score(2, history=[])]) == (
        'WARN match: 1 of 2 samples had their score edited (id 1): "I" to "C" by qa_lead'
    )
    assert status("SCO009", [with_score(2, history=[])]) == "PASS"


@pytest.mark.parametrize(
    ("options", "target", "reply", "expected"),
    [
        ({"numeric": True}, "0.33333", "0.3333333", "PASS"),
        ({"numeric": True}, "-1234.5", "-1234.51 or \u22121,234.51", "PASS"),
        ({"numeric": True}, "0.33", "0.3333333", "FAIL"),
        ({"numeric": True}, "52", "752", "FAIL"),
        ({}, "0.33333", "0.3333333", "FAIL"),
    ],
)
def test_a_numeric_match_may_round_to_five_figures(options, target, reply, expected):
    run = {"scorers": [{"name": "match", "options": options}]}
    assert status("SCO008", [sample(1, target=target, reply=reply)], eval=run) == expected


@pytest.mark.parametrize(
    ("stored", "expected"), [((0.2, 0.5, 0.8), "PASS"), ((0.4, 1, 1.6), "FAIL"), (None, "FAIL")]
)
def test_ratings_that_the_reducer_scales(stored, expected):
    header = reporting(entry(PLAIN)) | {"reductions": stored and reduced(*stored)}
    assert status("SCO006", scored(2, 5, 8), **header) == expected


def test_metrics_cannot_be_missed_without_results():
    assert status("SCO003", results=DROP) == "NOT_CHECKED"


def test_an_unreduced_score_out_of_range():
    header = reporting(entry(metric("accuracy", 1.5)), config={"epochs_reducer": []})
    assert status("SCO006", epochs([3, 0]), **header) == "FAIL"


@pytest.mark.parametrize(("reply", "expected"), [("It is -0.5", "FAIL"), ("It is 0.5", "PASS")])
def test_a_minus_sign_makes_another_fraction(reply, expected):
    record = sample(1, target="0.5", reply=reply, scores={"rubric": {"value": "C"}})
    assert status("SCO008", [record]) == expected


def test_a_label_is_quoted_in_its_own_letters():
    assert says("SCO005", scored("C", "正解")).endswith('"正解"')
