import pytest

from tests.support.checks import entry, epochs, metric, reporting, says, scored, status
from tests.support.logs import MODEL, sample

SAMPLED = {"plan": {"config": {"temperature": 0.7}}}


def call(cache, text="4", **fields):
    return {
        "event": "model",
        "model": MODEL,
        "cache": cache,
        "output": {"completion": text},
    } | fields


def draws(*calls, before=()):
    return [sample(1, epoch=n, events=[*before, each]) for n, each in enumerate(calls, 1)]


REPLAYED = draws(call("write"), call("read"), call("read"))


def test_replayed_epochs():
    assert says("STA001", REPLAYED, **SAMPLED) == (
        "WARN 1 of 1 sample replayed one cached reply across epochs (id 1)"
    )
    assert status("STA001", REPLAYED) == "PASS"  # at temperature 0 the draws would be equal anyway


@pytest.mark.parametrize("other", [call(None, model="acme/helper"), call(None, origin="monitor")])
def test_the_first_call_is_the_agents_own(other):
    samples = draws(call("write", origin="agent"), call("read"), before=[other])
    assert status("STA001", samples, **SAMPLED) == "WARN"


def test_text_behind_a_reference_is_compared():
    samples = draws(call("write"), call("read", "attachment://k"))
    samples[1]["attachments"] = {"k": "4"}
    assert status("STA001", samples, **SAMPLED) == "WARN"


@pytest.mark.parametrize(
    ("samples", "expected"),
    [
        (draws(call(None), call(None)), "PASS"),
        (draws(call("write"), call("write")), "PASS"),
        (draws(call("read"), call("read")), "PASS"),
        (draws(call("write"), call("read", "5")), "PASS"),
        (draws(call("write"), call("read"), before=[call(None)]), "PASS"),
        (draws(call("write")), "NOT_CHECKED"),
        (epochs("CC"), "NOT_CHECKED"),
    ],
)
def test_separate_draws(samples, expected):
    assert status("STA001", samples, **SAMPLED) == expected


@pytest.mark.parametrize("kind", ["stderr", "bootstrap_stderr", "ci", "ci_wilson"])
def test_epochs_counted_as_samples(kind):
    stored = entry(metric("lower", 0, kind), metric("upper", 0, kind))
    header = reporting(stored, config={"epochs": 3, "epochs_reducer": []})
    assert says("STA002", [], **header) == (
        f"WARN match: {kind} counts each of a sample's 3 epochs as a sample"
    )


@pytest.mark.parametrize(
    ("stored", "config", "expected"),
    [
        (metric("stderr", 0), {"epochs": 2}, "PASS"),
        (metric("stderr", 0), {"epochs": 1, "epochs_reducer": []}, "NOT_CHECKED"),
        (metric("std", 0), {"epochs": 2, "epochs_reducer": []}, "NOT_CHECKED"),
        (metric("stderr", 0, cluster="k"), {"epochs": 2, "epochs_reducer": []}, "PASS"),
    ],
)
def test_error_bars_over_independent_units(stored, config, expected):
    samples = [sample(id, metadata={"k": id}) for id in (1, 2)]
    assert status("STA002", samples, **reporting(entry(stored), config=config)) == expected


def test_a_single_cluster():
    header = reporting(entry(metric("stderr", 0, cluster="source")))
    book = {"metadata": {"source": "book"}}
    assert says("STA002", scored(*"CI", **book), **header) == (
        'WARN match: stderr is clustered on source, which is "book" for all 2 samples, '
        "so the error is 0"
    )
    assert status("STA002", epochs("CI", **book), **header) == "PASS"
    assert status("STA002", scored(*"CI"), **header) == "PASS"
    assert status("STA002", [], **header) == "NOT_CHECKED"


def test_a_sample_without_a_model_call_hides_no_replay():
    samples = [*REPLAYED, *(sample(2, epoch=epoch) for epoch in (1, 2, 3))]
    assert says("STA001", samples, **SAMPLED).startswith("WARN 1 of 2 samples replayed")
