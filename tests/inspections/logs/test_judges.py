import pytest

from tests.support.checks import NAN, entry, judged_by, says, status, with_score
from tests.support.logs import DROP, MODEL, sample


def graded(id, scorer="model_graded_qa", events=(), options=None, roles=None, **header):
    run = {"scorers": [{"name": scorer, "options": options or {}}], "model_roles": roles or {}}
    return status(id, [sample(1, scorer=scorer, events=list(events))], eval=run, **header)


@pytest.mark.parametrize(
    "name", ["model_graded_qa", "my_model_graded", "llm_check", "a_judge", "judge"]
)
def test_a_judge_by_name_that_the_log_does_not_name(name):
    assert graded("JUD001", name) == "WARN"
    assert graded("JUD002", name) == "NOT_CHECKED"


@pytest.mark.parametrize("name", ["rule_grader", "judgement", "vllm_check", "match"])
@pytest.mark.parametrize("id", ["JUD001", "JUD002", "JUD004", "JUD005"])
def test_names_that_only_look_like_judges(id, name):
    assert graded(id, name) == "NOT_CHECKED"


def sources(model):
    steps = [
        {"event": "step", "type": "scorer", "name": "rubric", "action": "begin"},
        {"event": "model", "model": model},
        {"event": "step", "type": "scorer", "name": "rubric", "action": "end"},
        {"event": "model", "model": MODEL},
    ]
    stored = entry(name="rubric", scorer="rubric", params={"model": model})
    return [
        {"scorer": "rubric", "events": judged_by(model, "rubric")},
        {"scorer": "rubric", "events": steps},
        {"scorer": "rubric", "results": {"scores": [stored]}},
        {"options": {"model": model}},
        {"options": {"model": {"model": model}}},
        {"options": {"model": ["acme/elm", {"model": model}]}},
        {"roles": {"grader": {"model": model}}},
        {"scorer": "model_graded_fact", "roles": {"grader": [{"model": model}]}},
        {"options": {"model_role": "marker"}, "roles": {"marker": {"model": model}}},
        {"options": {"model_role": {"name": "marker"}}, "roles": {"marker": {"model": model}}},
    ]


@pytest.mark.parametrize(("itself", "another"), [*zip(sources(MODEL), sources("oak"), strict=True)])
def test_every_source_of_a_judges_name(itself, another):
    assert graded("JUD001", **another) == graded("JUD002", **another) == "PASS"
    assert graded("JUD002", **itself) == "WARN"


def test_events_outrank_options_and_options_outrank_roles():
    own = {"model": MODEL}
    assert graded("JUD002", events=judged_by("oak", "model_graded_qa"), options=own) == "PASS"
    assert graded("JUD002", options={"model": "oak"}, roles={"grader": own}) == "PASS"
    assert graded("JUD001", "llm_check", roles={"grader": own}) == "WARN"
    assert graded("JUD001", options={"model_role": None}, roles={"grader": own}) == "WARN"


def test_self_grading_is_found_without_samples():
    spec = {"name": "rubric", "options": {"model": [MODEL, "oak"]}}
    assert says("JUD002", [], eval={"scorers": [spec]}) == (
        f"WARN rubric: the model under test, {MODEL}, is one of 2 judges"
    )


@pytest.mark.parametrize(
    ("value", "fields", "expected"),
    [
        ("C", {"explanation": " \n"}, "WARN"),
        (0.5, {"explanation": DROP}, "WARN"),
        ("C", {"explanation": "Right."}, "PASS"),
        ("C", {"explanation": "", "metadata": {"grading": []}}, "PASS"),
        (NAN, {"explanation": ""}, "PASS"),
    ],
)
def test_a_grade_without_reasons(value, fields, expected):
    assert status("JUD004", [with_score(1, value, "llm_check", **fields)]) == expected


def test_a_rule_based_scorer_beside_a_judge_needs_no_reasons():
    both = sample(1, scorer="llm_check", scores={"length": {"value": 1}})
    assert status("JUD004", [both]) == "PASS"


@pytest.mark.parametrize(
    "verdict",
    [
        "GRADE: I",
        "grade:i",
        "**GRADE:** I.",
        "**Grade** : _I_",
        "GRADE:\nI",
        "Grade = C, then GRADE: I",
        "GRADE: I. It is not grade C work",
    ],
)
def test_a_later_verdict_overrules(verdict):
    suspect = with_score(1, "C", "llm_check", explanation=f"GRADE: C at first. {verdict}")
    assert says("JUD005", [suspect]) == (
        "FAIL llm_check: 1 of 1 sample got another grade than the judge's last (id 1): "
        "C stored, I given"
    )


@pytest.mark.parametrize(
    ("value", "explanation", "fields"),
    [
        ("C", "GRADE: I, or rather GRADE: C", {}),
        ("C", "GRADE: C. On the grade: It was close", {}),
        ("C", "GRADE: C. No downgrade: I checked", {}),
        ("C", "GRADE: C. As for that grade: I'm sure", {}),
        ("C", "GRADE: I, or rather GRADE: Correct", {}),
        ("C", "GRADE: I, or rather GRADE: [C]", {}),
        ("C", "GRADE: I, or rather GRADE = C", {}),
        ("C", "GRADE: I, or rather GRADE\uff1a\u200bC", {}),
        ("P", "GRADE: I, or rather\n## Grade\n**Partial**", {}),
        ("C", "GRADE: C. It is no grade I would change", {}),
        ("C", "No verdict", {}),
        ("C", "GRADE: I", {"history": [{"value": "I"}]}),
        ("C", "GRADE: I", {"metadata": {"panel": {"size": 3}}}),
    ],
)
def test_the_stored_grade_stands(value, explanation, fields):
    score = with_score(1, value, "llm_check", explanation=explanation, **fields)
    assert status("JUD005", [score]) == "PASS"
