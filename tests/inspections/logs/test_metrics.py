import pytest

from tests.support.checks import (
    ERRORED,
    INF,
    NAN,
    check,
    conversation,
    entry,
    epochs,
    judged_by,
    metric,
    reduced,
    reporting,
    says,
    scored,
    status,
    stopped,
    with_score,
)
from tests.support.logs import DROP, merge, sample


def accuracy(value, *others, **fields):
    return reporting(entry(metric("accuracy", value), *others, **fields))


def declared(*names):
    return [{"name": "match", "metrics": [{"name": name} for name in names]}]


def test_a_changed_metric_shows_both_numbers():
    [finding] = check("MET001", scored("C", "I", "I"), **accuracy(0.91)).findings
    assert finding.message == "match: accuracy is stored as 0.91 but the samples give 0.3333333"
    assert finding.where == "results.scores[0].metrics.accuracy"
    assert (finding.data["stored"], finding.data["recomputed"]) == (0.91, 1 / 3)


@pytest.mark.parametrize(
    ("values", "stored", "expected"),
    [
        ("CI", 0.5 + 4e-7, "PASS"),
        ("CI", 0.5 + 6e-7, "FAIL"),
        ("CI", 0.5 - 6e-7, "FAIL"),
        ("II", 9e-10, "PASS"),
        ("II", 2e-9, "FAIL"),
        ([NAN], NAN, "PASS"),
        ([NAN], 0.0, "FAIL"),
        ("II", NAN, "FAIL"),
        ([1, INF], INF, "NOT_CHECKED"),
    ],
)
def test_tolerance(values, stored, expected):
    assert status("MET001", scored(*values), **accuracy(stored)) == expected


@pytest.mark.parametrize(
    ("stored", "params", "expected"),
    [
        (0.277, {}, "PASS"),
        (0.279, {}, "FAIL"),
        (0.37, {"num_samples": 50}, "PASS"),
        (0.38, {"num_samples": 50}, "FAIL"),
        (0.25, {"num_samples": 0}, "NOT_CHECKED"),
    ],
)
def test_the_bootstrap_may_stray_by_five_deviations(stored, params, expected):
    header = reporting(entry(metric("bootstrap_stderr", stored, **params)))
    assert status("MET001", scored(*"CCII"), **header) == expected


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        (metric("accuracy", 50.0, as_percent=True), "a parameter of its own (as_percent)"),
        (metric("accuracy", 0.9, to_float="to_float"), "a parameter of its own (to_float)"),
        (metric("lower", 0.9, "ci"), "ci is not recomputed"),
        (metric("stderr", 0.9, cluster="topic"), "a sample has no topic to cluster by"),
        (metric("x", 0.9, "grouped", metric={"name": "mean"}, group_key="k"), "cannot be found"),
        (
            metric("all", 0.9, "grouped", metric={"name": "mean"}, group_key="k", all="groups"),
            "found",
        ),
        (metric("all", 0.9, "grouped", metric={"name": "mean"}, value_to_float="f"), "of its own"),
    ],
)
def test_what_is_not_known_is_not_guessed(stored, reason):
    result = check("MET001", scored("C", "I"), **reporting(entry(stored)))
    assert result.status.name == "NOT_CHECKED"
    assert reason in result.reason


def test_skipped_metrics_are_counted_beside_a_pass():
    result = check("MET001", scored("C", "I"), **accuracy(0.5, metric("lower", 0.1, "ci")))
    [measure] = result.measures
    assert (result.status.name, measure.value, measure.n) == ("PASS", 1, 2)
    assert measure.data == {"skipped": {"ci is not recomputed": 1}}


@pytest.mark.parametrize(
    ("of_scorer", "of_task", "expected"),
    [
        (["inspect_ai/accuracy"], None, "FAIL"),
        (["accuracy"], None, "NOT_CHECKED"),
        (["inspect_ai/mean"], None, "NOT_CHECKED"),
        (["inspect_ai/accuracy"], [{"name": "accuracy"}], "NOT_CHECKED"),
        (["accuracy"], [{"name": "inspect_ai/accuracy"}], "FAIL"),
        (["inspect_ai/accuracy"], [{"name": "other"}], "FAIL"),
    ],
)
def test_a_users_metric_may_be_called_accuracy(of_scorer, of_task, expected):
    stored = entry(metric("accuracy", 0.9))
    header = reporting(stored, scorers=declared(*of_scorer), metrics=of_task)
    assert status("MET001", scored("C", "I"), **header) == expected


@pytest.mark.parametrize(("built_in", "expected"), [(0.5, "PASS"), (0.6, "FAIL")])
def test_namesakes_are_told_apart_by_order(built_in, expected):
    metrics = {"accuracy": metric("accuracy", 0.9), "accuracy2": metric("accuracy", built_in)}
    header = reporting(entry(metrics=metrics), scorers=declared("accuracy", "inspect_ai/accuracy"))
    assert status("MET001", scored("C", "I"), **header) == expected


@pytest.mark.parametrize("key", ["right", "match"])
def test_metrics_declared_for_a_pattern_of_keys(key):
    spec = {"name": "match", "metrics": {"*": [{"name": "inspect_ai/mean"}]}}
    header = reporting(entry(metric("mean", 2.5), name=key), scorers=[spec])
    assert says("MET001", scored({key: 1}, {key: 3}), **header) == (
        f"FAIL match: {key} mean is stored as 2.5 but the samples give 2"
    )


def test_older_logs_do_not_mark_grouped_metrics():
    samples = [sample(1, metadata={"k": "mean"}), sample(2, "I", metadata={"k": [1]})]
    params = {"metric": {"name": "accuracy"}, "group_key": "k"}
    stored = [metric("mean", 1.0, **params), metric("[1]", 0.5, **params)]
    assert says("MET001", samples, **reporting(entry(*stored))) == (
        "FAIL match: [1] is stored as 0.5 but the samples give 0"
    )


@pytest.mark.parametrize(
    ("reducer", "rows"),
    [
        ("mode", ["CI", "II"]),
        ("mean", [["PASS", "PASS"], ["FAIL", "FAIL"]]),
        ("at_least_2", ["PP", "II"]),
        ("trimmed", ["II", "II"]),
    ],
)
def test_stored_reductions_stand_in_where_a_reducer_cannot_be_known(reducer, rows):
    header = accuracy(0.5, reducer=reducer)
    assert status("MET001", epochs(*rows), **header) == "NOT_CHECKED"
    for values, expected in [((1, 0), "PASS"), ((1, 1), "FAIL"), ((1,), "NOT_CHECKED")]:
        stored = reduced(*values, reducer=reducer)
        assert status("MET001", epochs(*rows), reductions=stored, **header) == expected


@pytest.mark.parametrize("reducer", ["mean", "mode", "max", "at_least_2"])
def test_stored_reductions_cannot_vouch_for_changed_scores(reducer):
    header = accuracy(1.0, reducer=reducer)
    stored = reduced(1, 1, reducer=reducer)
    assert status("MET001", epochs("CC", "II"), reductions=stored, **header) == "FAIL"


@pytest.mark.parametrize("total", [1, 3])
def test_metrics_are_not_recomputed_from_the_wrong_records(total):
    header = merge(accuracy(0.9), {"results": {"total_samples": total}})
    assert status("MET001", scored("C", "I"), **header) == "NOT_CHECKED"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (NAN, "FAIL match: accuracy is not a number"),
        (None, "FAIL match: accuracy is not a number"),
        ("NaN", "FAIL match: accuracy is not a number"),
        (-INF, "FAIL match: accuracy is infinite"),
        (0, "PASS"),
    ],
)
def test_metrics_are_finite(value, expected):
    assert says("MET002", [], **accuracy(value)) == expected


@pytest.mark.parametrize("id", ["MET001", "MET002", "MET003"])
def test_without_results_there_is_no_metric_to_check(id):
    assert status(id, results=DROP) == "NOT_CHECKED"


def headline(samples, **header):
    [measure] = check("MET003", samples, **header).measures
    return measure


def span(samples, **header):
    measure = headline(samples, **header)
    return pytest.approx((measure.low, measure.high))


def test_a_healthy_range_is_a_point():
    result = check("MET003", scored(0.1, 0.2, 0.7), **accuracy(0.33333333))
    [m] = result.measures
    assert (m.name, m.value, m.low, m.high, m.n) == ("match", *[0.33333333] * 3, 3)
    assert (result.status.name, m.headline, m.data["doubtful"]) == ("PASS", True, 0)


@pytest.mark.parametrize(
    ("overall", "expected"), [("samples", (True, "accuracy")), ("groups", (False, "all"))]
)
def test_grouped_accuracy_has_a_range_when_it_covers_all_samples(overall, expected):
    params = {"metric": {"name": "accuracy"}, "group_key": "k", "all": overall}
    stored = [metric(name, 0.5, "grouped", **params) for name in ("x", "all")]
    samples = scored(*"CI", metadata={"k": "x"})
    [measure] = check("MET003", samples, **reporting(entry(*stored))).measures
    assert (measure.low is not None, measure.data["metric"]) == expected


DOUBTFUL = {
    "DEN002": sample(4, **ERRORED | {"scores": DROP}),
    "DEN004": sample(4, limit={"type": "time"}),
    "OUT001": sample(4, "I", stop="max_tokens"),
    "OUT002": sample(4, "I", stop="content_filter"),
    "OUT003": sample(4, "I", reply=""),
    "OUT004": sample(4, "I", messages=conversation("Q", tools=["sandbox_unavailable"])),
    "DAT002": sample(4, target=""),
    "SCO004": with_score(4, NAN, reason="grader_failed"),
    "SCO007": with_score(4, "I", reason="invalid_response_format"),
    "SCO008": sample(4, reply="It is 54"),
    "SCO002": with_score(4, NAN, explanation=None),
    "SCO005": sample(4, "Correct"),
    "DEN003": with_score(4, NAN, reason="refusal"),
    "SCO001": sample(4, scores=DROP),
}


@pytest.mark.parametrize("cause", DOUBTFUL)
def test_each_cause_widens_the_range(cause):
    measure = headline([*scored(*"CCI"), DOUBTFUL[cause]])
    assert (measure.low, measure.high, measure.n, measure.data["doubtful"]) == (0.5, 0.75, 4, 1)
    assert [(c["inspection"], c["count"]) for c in measure.data["causes"]] == [(cause, 1)]


def test_an_overruled_grade_is_doubtful():
    overruled = with_score(
        2, "C", "rubric", {"events": judged_by("oak", "rubric")}, explanation="GRADE: I"
    )
    assert span([sample(1, scorer="rubric"), overruled]) == (0.5, 1)


def test_a_sample_with_two_faults_counts_once_and_the_commonest_cause_leads():
    samples = [
        sample(1, NAN, stop="max_tokens"),
        sample(2, reply=""),
        sample(3, reply=""),
        sample(4),
    ]
    assert says("MET003", samples) == (
        "WARN match: accuracy is reported as 1 +/- 0, but lies between 0.25 and 1 "
        "given 3 doubtful samples (empty reply: 2, cut off: 1)"
    )


def test_one_scorers_fault_casts_no_doubt_on_another():
    failed = {"other": {"value": "I", "reason": "grader_failed"}}
    measures = check("MET003", [sample(1, scores=failed)]).measures
    assert [(m.name, m.low, m.high) for m in measures] == [("match", 1, 1), ("other", 0, 1)]


def test_one_broken_key_casts_no_doubt_on_another():
    entries = [entry(metric("accuracy", 1.0), name=key) for key in "ab"]
    samples = scored({"a": 1, "b": 1}, {"a": 1, "b": NAN})
    measures = check("MET003", samples, **reporting(*entries)).measures
    assert [(m.name, m.low, m.high) for m in measures] == [("a", 1, 1), ("b", 0.5, 1)]


@pytest.mark.parametrize(
    "header",
    [
        {"eval": {"dataset": {"sample_ids": [1, 2, 3, 4]}}},
        {"eval": {"dataset": {"sample_ids": DROP, "samples": 4}}},
        {
            "eval": {"dataset": {"sample_ids": DROP, "samples": 99}, "config": {"limit": 4}},
            "results": {"total_samples": 8},
        },
    ],
)
def test_scheduled_samples_without_a_record_are_doubtful(header):
    measure = headline(epochs("CC", "CI"), **header)
    assert (measure.low, measure.high, measure.n) == (0.375, 0.875, 4)
    assert (measure.data["doubtful"], measure.data["scheduled"]) == (4, 8)


def test_epochs_are_averaged_within_a_sample_and_early_stops_are_not_doubtful():
    samples = epochs(["C", NAN, "I"], "C")
    early = {"early_stopping": stopped((2, 2), (2, 3), (3, 1), (3, 2), (3, 3)), "total_samples": 9}
    header = {"results": early, "eval": {"dataset": {"sample_ids": [1, 2, 3]}}}
    assert span(samples, **header) == (2 / 3, 5 / 6)
    assert span(samples) == (1 / 3, 5 / 6)


@pytest.mark.parametrize(("value", "stored"), [("I", 0.5), ("C", 0.75)])
@pytest.mark.parametrize(("stderr", "expected"), [(0.1275, "WARN"), (0.1276, "PASS")])
def test_it_warns_past_the_error_bar_that_readers_see(value, stored, stderr, expected):
    samples = [*scored(*"CCI"), sample(4, value, stop="max_tokens")]
    header = accuracy(stored, metric("stderr", stderr, to_float="own"))
    assert status("MET003", samples, **header) == expected


@pytest.mark.parametrize(("cut", "expected"), [(3, "PASS"), (4, "WARN")])
def test_without_a_stored_error_bar_the_usual_one_applies(cut, expected):
    stops = ["max_tokens"] * cut + ["stop"] * (5 - cut)
    samples = [*scored(*"CCCCC"), *(sample(6 + i, "I", stop=s) for i, s in enumerate(stops))]
    assert status("MET003", samples) == expected


def test_nothing_graded_has_no_value_and_the_widest_range():
    result = check("MET003", scored(NAN, NAN))
    assert (result.status.name, *[(m.value, m.low, m.high) for m in result.measures]) == (
        "WARN",
        (None, 0, 1),
    )


def test_a_reducers_own_converter_leaves_a_point_until_a_sample_is_doubtful():
    header = accuracy(0.5) | {"reductions": reduced(1, 0)}
    assert span(scored("PASS", "FAIL"), **header) == (0.5, 0.5)
    assert span([sample(1, "PASS"), sample(2, "FAIL", stop="max_tokens")], **header) == (0.5, 1)


@pytest.mark.parametrize(
    ("values", "header"),
    [
        ("CI", accuracy(0.9)),
        ("CI", accuracy(0.5, reducer="max")),
        ("CI", reporting(entry(metric("f1", 0.6)))),
        ("II", reporting(entry(metric("toxicity", 0.0)))),
        ("CI", reporting(entry(metric("accuracy", 50.0, as_percent=True)))),
        ("CP", reporting(entry(metric("accuracy", 1.0, to_float="lenient")))),
        ([1.5, 0], accuracy(0.75)),
        ([-0.5, 1], accuracy(0.25)),
    ],
)
def test_no_range_is_given_where_it_would_mislead(values, header):
    result = check("MET003", scored(*values), **header)
    [measure] = result.measures
    assert (result.status.name, measure.low, measure.high) == ("NOT_CHECKED", None, None)
    assert measure.headline and measure.value is not None and measure.data["no_range"]


@pytest.mark.parametrize(
    "header",
    [
        reporting(entry(metric("mean", 0.5))),
        reporting(entry(metric("solved", 0.5), metric("stderr", 0.5))),
        merge(accuracy(0.5), {"eval": {"config": {"epochs_reducer": []}}}),
    ],
)
def test_any_mean_of_scores_from_0_to_1_has_a_range(header):
    assert span([sample(1), sample(2, "I", stop="max_tokens")], **header) == (0.5, 1)


def reduced_to(rows, stored, shown=None):
    header = accuracy(sum(stored) / len(stored) if shown is None else shown)
    return {"samples": epochs(*rows), "reductions": reduced(*stored)} | header


@pytest.mark.parametrize(
    ("rows", "stored"),
    [
        (["C", "P", "I"], (1, 0.25, 0)),
        (["CP", "PP", "II", ["P", NAN]], (0.625, 0.25, 0, 0.25)),
        (["CN", "CP"], (0.6, 0.75)),
        ([[2, 4], [5, 5], [10, 10]], (0.3, 0.5, 1)),
        ([[1], [2], [5]], (0, 0.25, 1)),
    ],
)
def test_a_reducers_own_weights_are_not_an_edit(rows, stored):
    result = check("MET001", **reduced_to(rows, stored))
    assert result.status.name == "NOT_CHECKED"
    assert "the reducer has a converter of its own" in result.reason
    measure = headline(**reduced_to(rows, stored))
    assert measure.low <= measure.value <= measure.high
    assert status("MET001", **reduced_to(rows, stored, shown=0.99)) == "FAIL"


@pytest.mark.parametrize(
    ("rows", "stored"),
    [
        (["C", "P", "I"], (1, 0, 0)),
        (["C", "P", "I"], (1, 1, 0)),
        (["C", "N", "I"], (1, 0.5, 0)),
        (["CP", "CP"], (0.625, 0.75)),
        (["C", "P", "I"], (1, 0.25, 1)),
        (["C", "C", "I"], (0.5, 0.5, 0)),
        ([[0], [1], [3]], (0, 1, 1)),
        ([[0.1], [0.2], [0.9]], (0.9, 0.8, 0.1)),
        ([[0.1], [0.2], [0.9]], (0.7, 0.7, 0.7)),
    ],
)
def test_changed_scores_are_not_taken_for_a_converter(rows, stored):
    assert status("MET001", **reduced_to(rows, stored)) == "FAIL"


def test_a_recorded_edit_is_not_taken_for_a_converter():
    samples = [sample(1), with_score(2, "P", history=[{"value": 0.25}])]
    assert status("MET001", samples, reductions=reduced(1, 0.25), **accuracy(0.625)) == "FAIL"


@pytest.mark.parametrize(("second", "expected"), [(0.5, "PASS"), (1.0, "FAIL")])
def test_each_use_of_a_reducer_has_its_own_reductions(second, expected):
    entries = [entry(metric("accuracy", value), reducer="at_least_1") for value in (1.0, second)]
    stored = reduced(1, 1, reducer="at_least_1") + reduced(1, 0, reducer="at_least_1")
    assert status("MET001", scored(0.9, 0.6), reductions=stored, **reporting(*entries)) == expected


@pytest.mark.parametrize(
    "stored",
    [
        metric("stderr", 0.9, cluster="k"),
        metric("x", 0.9, "grouped", metric={"name": "mean"}, group_key="k"),
    ],
)
def test_a_label_that_changes_between_epochs_cannot_place_their_mean(stored):
    samples = [sample(1, epoch=n, metadata={"k": k}) for n, k in enumerate("xy", 1)]
    reason = check("MET001", samples, **reporting(entry(stored))).reason
    assert "a sample's k changes from epoch to epoch" in reason
    unreduced = reporting(entry(stored), config={"epochs_reducer": []})
    assert status("MET001", samples, **unreduced) == "FAIL"


@pytest.mark.parametrize(
    ("value", "params", "expected"),
    [
        (0.5, {"to_float": "mine"}, "PASS"),
        (0.75, {"to_float": "mine"}, "NOT_CHECKED"),
        (0.5, {"weights": "mine"}, "NOT_CHECKED"),
    ],
)
def test_a_headline_is_bounded_only_if_its_parameters_changed_nothing(value, params, expected):
    header = reporting(entry(metric("accuracy", value, **params)))
    assert status("MET003", scored(1, 0), **header) == expected
