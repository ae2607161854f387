import pytest

from tests.support.checks import (
    NAN,
    check,
    entry,
    epochs,
    metric,
    reporting,
    says,
    scored,
    status,
    stopped,
    with_score,
)
from tests.support.logs import DROP, sample


def errored(id, **changes):
    return sample(id, **{"error": {"message": "boom"}, "scores": DROP} | changes)


@pytest.mark.parametrize(
    ("dataset", "config", "expected"),
    [
        ({"sample_ids": [1, 2, 3]}, {}, "WARN"),
        ({"sample_ids": [1]}, {"limit": 1}, "WARN"),
        ({"samples": 50}, {"limit": 2}, "PASS"),
        ({"sample_ids": DROP}, {}, "PASS"),
        ({"sample_ids": DROP, "samples": 3}, {}, "WARN"),
        ({"sample_ids": DROP, "samples": 3}, {"limit": 2}, "NOT_CHECKED"),
        ({"sample_ids": DROP, "samples": 3}, {"sample_id": 0}, "NOT_CHECKED"),
        ({"sample_ids": DROP, "samples": DROP}, {}, "NOT_CHECKED"),
    ],
)
def test_the_selection_times_epochs_is_the_total(dataset, config, expected):
    run = {"dataset": dataset, "config": config}
    assert status("DEN001", epochs("CC", "CI"), eval=run) == expected


def test_a_wrong_total_shows_its_arithmetic():
    assert says("DEN001", epochs("CCC", "CIC"), results={"total_samples": 5}) == (
        "WARN The run was to cover 2 samples x 3 epochs = 6, but the results count 5"
    )


def test_errors_come_with_the_accuracy_if_they_were_wrong():
    samples = [sample(1), sample(2), errored(10), sample(9, error={"message": "late"})]
    [finding] = check("DEN002", samples).findings
    assert finding.message == (
        "2 of 4 samples ended in an error (ids 9, 10): boom, late; "
        "accuracy 0.5 with errors counted as wrong"
    )
    assert finding.where == "samples[id=9].error"
    assert (finding.data["count"], finding.data["ids"]) == (2, ["9", "10"])


def test_the_header_alone_shows_unfinished_samples():
    results = {"total_samples": 4, "completed_samples": 3}
    results["scores"] = [entry(metric("accuracy", 1.0), scored_samples=3)]
    assert says("DEN002", [], results=results) == (
        "WARN 1 of 4 samples did not complete; accuracy 0.75 with them as wrong"
    )


def test_more_unfinished_samples_than_errors_are_mentioned():
    assert "count 3 as not completed" in says("DEN002", [errored(1)], results={"total_samples": 3})


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        ({"total_samples": 3, "early_stopping": stopped((3, 1))}, "PASS"),
        ({"total_samples": 4, "early_stopping": stopped((3, 1))}, "WARN"),
        ({"completed_samples": DROP}, "PASS"),
        (DROP, "NOT_CHECKED"),
    ],
)
def test_early_stops_and_absent_counts_are_no_errors(results, expected):
    assert status("DEN002", results=results) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["C", NAN], "WARN match: 1 sample went unscored; the metrics cover the other 1"),
        ([NAN, NAN], "FAIL match: 2 samples went unscored; nothing was graded"),
        ("CI", "PASS"),
    ],
)
def test_unscored_samples(values, expected):
    assert says("DEN003", scored(*values)) == expected


def test_a_scorer_with_several_entries_gets_one_finding_for_the_worst():
    entries = [
        entry(name=k, scored_samples=n, unscored_samples=2 - n) for k, n in [("a", 1), ("b", 0)]
    ]
    assert says("DEN003", **reporting(*entries)) == (
        "FAIL match.b: 2 samples went unscored; nothing was graded"
    )


@pytest.mark.parametrize("header", [reporting(), reporting(entry()), {"results": DROP}])
def test_absent_counts_are_not_zero(header):
    assert status("DEN003", **header) == "NOT_CHECKED"


def test_limits_are_reported_by_type():
    types = ["token", "time", "token"]
    samples = [sample(id, limit={"type": type}) for id, type in enumerate(types)]
    assert says("DEN004", [*samples, sample(3, stop="max_tokens")]) == (
        "WARN 3 of 4 samples hit a limit (ids 0, 1, 2): token (2 times), time"
    )
    assert status("DEN004", [sample(1, stop="max_tokens")]) == "PASS"


def test_many_samples_make_one_short_finding():
    [finding] = check("DEN004", scored(*"C" * 120, limit={"type": "x" * 500})).findings
    assert "(ids 1, 2, 3, 4, 5 and 115 more)" in finding.message
    assert len(finding.message) < 200
    assert (finding.data["count"], len(finding.data["ids"])) == (120, 100)


@pytest.mark.parametrize("header", [{}, {"results": DROP}])
def test_an_abstention_counts_as_zero(header):
    assert says("DEN005", scored("C", "N", "no"), **header) == (
        "WARN match: 1 of 3 samples gave no answer (N) and counted as 0 (id 2)"
    )


def test_a_category_called_n_is_no_abstention():
    header = reporting(entry(metric("N", 0.5, "frequency")))
    assert status("DEN005", scored("Y", "N"), **header) == "NOT_CHECKED"
    assert status("DEN005", scored("I", "n")) == "PASS"


@pytest.mark.parametrize("header", [{}, {"results": DROP}])
def test_a_reducer_hides_a_lost_epoch(header):
    samples = epochs(["C", NAN, "C"], "CCC", [NAN, NAN, NAN], "I")
    assert says("DEN006", samples, **header) == (
        "WARN match: 2 of 4 samples lost some of their epochs (ids 1, 4): "
        "1 of 3 scored, 2 of 3 scored"
    )


def test_a_lost_epoch_in_one_key_of_a_dictionary():
    samples = epochs([{"a": 1, "b": 1}, {"a": 1, "b": None}])
    assert status("DEN006", samples, **reporting(entry(name="a"))) == "PASS"
    assert status("DEN006", samples, **reporting(entry(name="a"), entry(name="b"))) == "WARN"


@pytest.mark.parametrize(
    ("rows", "header", "expected"),
    [
        (["CC", "C"], {"results": {"early_stopping": stopped((2, 2))}}, "PASS"),
        (["CC", "C"], {"results": {"early_stopping": stopped((1, 2))}}, "WARN"),
        (["CC", "C"], {"eval": {"config": {"epochs_reducer": []}}}, "NOT_CHECKED"),
        (["C", "C"], {}, "NOT_CHECKED"),
    ],
)
def test_epochs_left_out_on_purpose(rows, header, expected):
    assert status("DEN006", epochs(*rows), **header) == expected


@pytest.mark.parametrize("results", [DROP, {"total_samples": DROP}])
def test_no_total_to_hold_the_selection_against(results):
    assert status("DEN001", results=results) == "NOT_CHECKED"


def test_errors_are_read_from_the_records_when_a_count_is_absent():
    for count in ("total_samples", "completed_samples"):
        assert says("DEN002", results={count: DROP}) == "PASS"
        assert status("DEN002", [sample(1), errored(2)], results={count: DROP}) == "WARN"


@pytest.mark.parametrize(
    ("stored", "reducer"),
    [
        (metric("custom", 1.0), "mean"),
        (metric("accuracy", 1.0, to_float="mine"), "mean"),
        (metric("accuracy", 1.0), "my_reducer"),
    ],
)
def test_errors_get_no_accuracy_that_cannot_be_worked_out(stored, reducer):
    header = reporting(entry(stored, reducer=reducer))
    assert says("DEN002", [sample(1), errored(2)], **header) == (
        "WARN 1 of 2 samples ended in an error (id 2): boom"
    )


def test_one_numeric_metric_among_others_counts_an_abstention():
    metrics = [{"name": "mine/tally"}, {"name": "inspect_ai/accuracy"}]
    run = {"scorers": [{"name": "match", "metrics": metrics}]}
    assert status("DEN005", scored("C", "N"), results=DROP, eval=run) == "WARN"


def test_errors_that_count_as_0_come_with_the_score_without_them():
    samples = [sample(1), sample(2, "I"), sample(3, "I", error={"message": "401"})]
    header = reporting(entry(metric("mean", 1 / 3)))
    [finding] = check("DEN002", samples, **header).findings
    assert finding.message.endswith("401; they are counted as 0; mean 0.5 without them")


def test_an_excluded_sample_comes_with_its_reason():
    edits = [{"value": "I"}, {"provenance": {"author": "qa", "reason": "a broken question"}}]
    samples = [sample(1), with_score(2, NAN, reason="excluded", history=edits)]
    header = reporting(entry(metric("accuracy", 1), scored_samples=1, unscored_samples=1))
    [finding] = check("DEN003", samples, **header).findings
    assert "1 sample went unscored (excluded: a broken question)" in finding.message
    assert finding.data["ids"] == ["2"] and "repair" not in finding.fix
