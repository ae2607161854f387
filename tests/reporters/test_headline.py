from dataclasses import replace

import pytest

from ifixai import WARN
from ifixai_reporters._headline import Headline
from ifixai_reporters._overview import Overview
from tests.support.reports import (
    CUT,
    RANGE,
    about_samples,
    graded,
    headline,
    log,
    looks_right,
    many_logs,
    render,
    result,
    run_of,
)

FOR_PEOPLE = ["console", "markdown", "html"]
UP = looks_right().data["causes"][0]
DOWN = {"inspection": "GRD002", "cause": "looks wrong", "count": 5, "phrase": "lucky passes"}


@pytest.mark.parametrize(
    ("measure", "caveat"),
    [
        (looks_right(), "up to 0.59 once 240 answers that look right are counted"),
        (
            replace(looks_right(causes=[DOWN], doubtful=5), low=0.4, high=0.45),
            "down to 0.40 once 5 lucky passes are counted as wrong",
        ),
        (
            replace(looks_right(causes=[DOWN, UP], doubtful=245), low=0.4),
            "between 0.40 and 0.59 once 240 answers that look right and 5 lucky passes are counted",
        ),
        (
            looks_right(causes=[UP | {"count": 1}], doubtful=1),
            "up to 0.59 once 1 doubtful sample is counted",
        ),
        (headline(0.5, 0.5, 0.5, 3), "unchanged by 3 doubtful samples"),
        (headline(0.5, 0.5, 0.5, 0), "no doubtful samples"),
        (headline(0.5, 0.4, 0.4, 2), "0.40 once 2 doubtful samples are counted"),
        (
            looks_right(causes=[], incomplete=["the run was cancelled"]),
            "up to 0.59 once 240 doubtful samples are counted; "
            "the range may be wider: the run was cancelled",
        ),
        (
            replace(looks_right(doubtful=0, causes=[], incomplete=["records repeat"]), high=0.45),
            "in doubt: records repeat",
        ),
        (
            replace(looks_right(no_range="it is no mean"), low=None, high=None),
            "no range: it is no mean",
        ),
    ],
)
def test_the_caveat_says_which_way_and_why(measure, caveat):
    assert Headline.of(measure).caveat == caveat


def two_scores(*findings):
    measures = [looks_right(name, doubtful=0, causes=[]) for name in ("match", "judge")]
    bounded = result(RANGE, "a", measures=tuple(replace(m, high=0.45) for m in measures))
    [standing] = Overview(run_of([log("a")], [bounded, *findings])).standings
    return [each.caveat for each in standing.headlines]


@pytest.mark.parametrize("waiver", [None, "known"])
def test_a_score_is_not_called_sound_beside_a_finding_that_can_change_it(waiver):
    duplicated = result(CUT, "a", WARN, "Records repeat.", waiver=waiver)
    assert two_scores(duplicated) == ["in doubt: see OUT001"] * 2


def test_a_finding_on_one_scorer_leaves_the_other_alone():
    found = about_samples(CUT, "a", "No verdict.", scorer="judge")
    assert two_scores(found) == ["no doubtful samples", "in doubt: see OUT001"]


@pytest.mark.parametrize("name", FOR_PEOPLE)
@pytest.mark.parametrize(("logs", "scorers"), [(1, 9), (8, 3)])
def test_every_scorer_is_shown(name, logs, scorers):
    run = many_logs(logs)
    scores = [{"name": f"scorer{n}", "metric": "f1", "value": 0.5} for n in range(1, scorers)]
    subjects = [replace(each, details={"scores": scores}) for each in run.subjects]
    text = render(name, replace(run, subjects=subjects))
    assert "accuracy 0.89" in text
    assert all(f"{score['name']}:" in text for score in scores)


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_a_corrected_score_stands_beside_the_stored_one(name):
    expected = (
        "stored 0.45; corrected 0.69, 95% interval 0.61 to 0.76; the grader agrees with you on 70%"
    )
    assert expected in render(name, graded(reviewed=True))
    assert "corrected 0" not in render(name, graded())


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_how_a_file_was_read_is_shown_with_it(name):
    assert "was taken as the output." in render(name, graded())


@pytest.mark.parametrize(("metric", "shown"), [("mean", "mean (at_2)"), ("pass@2", "pass@2")])
def test_a_reducer_is_named_once(metric, shown):
    assert Headline.of(looks_right(metric=metric, reducer="at_2")).metric == shown
