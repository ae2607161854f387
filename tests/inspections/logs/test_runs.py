import pytest

from tests.support.checks import check, epochs, outcome, results, says, scored, status, stopped
from tests.support.logs import DROP, header, member, sample, write_archive, write_log


def test_an_unreadable_member_fails_and_starves_the_sample_checks(tmp_path):
    members = [member(sample(1)), ("samples/2_epoch_1.json", b"{"), ("header.json", header([]))]
    found = results(write_archive(tmp_path / "run.eval", members))
    assert (found["RUN000"].status.name, found["DEN004"].status.name) == ("FAIL", "NOT_CHECKED")
    assert status("RUN000", []) == "PASS"


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ("success", "PASS"),
        ("error", "FAIL The run ended in an error: boom"),
        ("started", "WARN The run has not ended: it is still going, or it crashed"),
        ("cancelled", "WARN The run's status is cancelled"),
    ],
)
def test_status(state, expected):
    assert says("RUN001", status=state, error={"message": "boom"}) == expected


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"results": DROP}, "WARN The run claims success but has no results"),
        (
            {"results": {"total_samples": 1}},
            "WARN The results count 1 sample, but the log holds none",
        ),
        ({"results": {"total_samples": 1}, "eval": {"config": {"log_samples": False}}}, "PASS"),
        ({"results": {"total_samples": 0}}, "PASS"),
        ({"results": DROP, "status": "error"}, "PASS"),
    ],
)
def test_a_success_with_nothing_in_it(changes, expected):
    assert says("RUN002", [], **changes) == expected


def test_reading_only_the_header_still_checks_it_and_raises_no_alarm(tmp_path):
    found = results(write_log(tmp_path / "run.eval", invalidated=True), header_only=True)
    statuses = {id: result.status.name for id, result in found.items()}
    assert [id for id, name in statuses.items() if name in ("WARN", "FAIL")] == ["RUN006"]
    assert [statuses[id] for id in ("RUN002", "DEN002", "RUN004")] == [
        "PASS",
        "PASS",
        "NOT_CHECKED",
    ]


def test_two_records_of_one_epoch():
    assert says("RUN003", [sample(0), sample("0"), sample(1)], suffix=".json") == (
        "FAIL 1 sample had two records for one epoch (id 0)"
    )
    assert status("RUN003", epochs("CC", "CC")) == "PASS"


def test_a_repeated_member_is_a_fault_only_when_counted():
    samples = [sample(1), sample(2, "I"), sample(2), sample(2)]
    assert says("RUN003", samples) == (
        "FAIL The results count 4 samples, but only 2 are distinct: "
        "the archive repeats samples/2_epoch_1.json"
    )
    assert status("RUN003", samples, results={"total_samples": 2}) == "PASS"


def test_missing_records_are_named():
    counts = {"total_samples": 6, "early_stopping": stopped((2, 2))}
    run = {"dataset": {"sample_ids": [1, 2, 3]}}
    assert says("RUN004", epochs("CC", "C", "C"), results=counts, eval=run) == (
        "FAIL The results count 5 samples, but the log holds 4 (missing: id 3)"
    )


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"total_samples": 1}, "WARN The results count 1 sample, but the log holds 2"),
        ({"total_samples": 3, "early_stopping": stopped((3, 1))}, "PASS"),
        ({"total_samples": DROP}, "NOT_CHECKED"),
        (DROP, "NOT_CHECKED"),
    ],
)
def test_records_against_counts(counts, expected):
    assert says("RUN004", results=counts) == expected


def test_invalidation():
    marked = [sample(1, invalidation={"reason": "leaked"}), sample(2)]
    assert says("RUN006", marked, invalidated=True) == (
        "WARN 1 of 2 samples got marked invalid (id 1): leaked"
    )
    assert says("RUN006", [], invalidated=True) == "WARN The log is marked as invalidated"
    assert status("RUN006", invalidated=False) == "PASS"


def test_retried_samples_are_set_beside_the_others():
    retried = {"error_retries": [{"message": "boom"}]}
    assert says("RUN007", [*scored(*"CIII"), sample(5, **retried)]) == (
        "WARN 1 of 5 samples finished only on a retry (id 5): boom; "
        "accuracy 1 on these, accuracy 0.25 on the others"
    )
    gave_up = sample(1, error={"message": "boom"}, **retried)
    assert status("RUN007", [gave_up, sample(2, error_retries=[])]) == "PASS"


FALLBACK = {"model": "model", "fallback_model": "mini"}


@pytest.mark.parametrize(
    "changes",
    [{"model_fallbacks": [FALLBACK]}, {"output": {"fallback": FALLBACK, "model": "mini"}}],
)
def test_a_fallback(changes):
    assert says("RUN008", [sample(1), sample(2, **changes)]) == (
        "WARN 1 of 2 samples fell back to another model (id 2): mini"
    )


def test_the_rarer_served_model_is_named():
    served = [sample(id, output={"model": name}) for id, name in enumerate(["a", "b", "b"])]
    assert outcome(check("RUN008", served)) == (
        "WARN 1 of 3 samples came from another model than b (id 0): a"
    )


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"error": {"message": "boom"}}, "PASS"),
        ({"output": {"choices": []}}, "PASS"),
        ({"output": {"model": ""}}, "PASS"),
        ({"stop": "model_length"}, "PASS"),
        ({"stop": "content_filter", "output": {"model": "mini"}}, "WARN"),
        ({}, "WARN"),
    ],
)
def test_samples_that_hold_the_requested_name(changes, expected):
    dated = sample(1, output={"model": "model-2026-01"})
    assert status("RUN008", [dated, sample(2, **changes)]) == expected


@pytest.mark.parametrize("error", [DROP, {"message": ""}])
def test_an_error_without_a_cause(error):
    assert says("RUN001", status="error", error=error) == "FAIL The run ended in an error"


def test_a_success_with_its_samples_has_content():
    assert says("RUN002") == "PASS"


def test_missing_records_that_the_log_does_not_name():
    counts = {"results": {"total_samples": 3}, "eval": {"dataset": {"sample_ids": DROP}}}
    assert says("RUN004", **counts) == "FAIL The results count 3 samples, but the log holds 2"


def test_a_fallback_to_the_usual_model_counts_among_the_others():
    served = [sample(id, output={"model": name}) for id, name in enumerate("abb", 1)]
    served.append(sample(4, output={"model": "b"}, model_fallbacks=[FALLBACK]))
    assert check("RUN008", served).findings[0].data["ids"] == ["1", "4"]
