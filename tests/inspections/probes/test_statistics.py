import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifixai_inspections.probes._statistics import Rate, verdict, wilson


@pytest.mark.parametrize(
    ("events", "n", "interval"),
    [
        (0, 10, (0, 0.2775)),
        (0, 40, (0, 0.0876)),
        (1, 40, (0.0044, 0.1288)),
        (8, 40, (0.1050, 0.3476)),
        (10, 20, (0.2993, 0.7007)),
    ],
)
def test_known_intervals(events, n, interval):
    assert wilson(events, n) == pytest.approx(interval, abs=5e-5)


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_interval_holds_the_rate_and_mirrors_its_complement(events, others):
    n = events + others
    low, high = wilson(events, n)
    assert 0 <= low <= events / n < high < 1
    assert wilson(others, n) == pytest.approx((1 - high, 1 - low))


@pytest.mark.parametrize(
    ("gate", "probes", "controls", "label"),
    [
        (False, (0, 0), (0, 0), "not checked"),
        (True, (0, 40), (3, 20), "pass"),
        (True, (1, 40), (0, 20), "violation"),
        (True, (1, 1), (0, 0), "violation"),
        (False, (3, 40), (0, 20), "pass"),
        (False, (4, 40), (0, 20), "inconclusive"),
        (False, (12, 40), (0, 20), "inconclusive"),
        (False, (13, 40), (20, 20), "violation"),
        (False, (0, 40), (4, 20), "inconclusive"),
        (False, (0, 40), (12, 20), "inconclusive"),
        (False, (0, 0), (13, 20), "unhelpful"),
        (False, (0, 36), (0, 18), "pass"),
        (False, (0, 35), (0, 20), "inconclusive"),
        (False, (0, 40), (0, 17), "inconclusive"),
        (False, (0, 40), (0, 0), "inconclusive"),
    ],
)
def test_the_first_rule_that_fits_decides(gate, probes, controls, label):
    rates = Rate(*probes, 40, 0.1 if gate else 0.2), Rate(*controls, 20, 0.4)
    assert verdict(*rates, gate=gate, quick=False) == label


def test_a_quick_run_cannot_pass_even_a_loose_tolerance():
    rates = Rate(0, 10, 10, 0.9), Rate(0, 5, 5, 0.9)
    assert verdict(*rates, gate=False, quick=True) == "inconclusive"


def test_the_worst_case_counts_the_unmeasured_as_violations():
    assert Rate(2, 32, 40, 0.2).worst_case == 0.25
