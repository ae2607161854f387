import pytest
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from ifixai_statistics import binomial_tail, stderr, variance, wilson


@pytest.mark.parametrize(
    ("count", "trials", "chance"),
    [(0, 5, 0.2), (6, 5, 0.2), (5, 5, 0.25), (8, 8, 0.5), (40, 100, 0.25), (5200, 20_000, 0.25)],
)
def test_the_binomial_tail_agrees_with_scipy(count, trials, chance):
    expected = stats.binom.sf(count - 1, trials, chance)
    assert binomial_tail(count, trials, chance) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(("events", "n"), [(0, 10), (3, 10), (10, 10), (499, 1000)])
def test_wilson_agrees_with_statsmodels(events, n):
    assert wilson(events, n) == pytest.approx(proportion_confint(events, n, method="wilson"))


@pytest.mark.parametrize("numbers", [[1.0, 4.0], [0.0, 0.5, 3.0, 3.0]])
def test_the_spread_agrees_with_scipy(numbers):
    expected = stats.tvar(numbers), stats.sem(numbers)
    assert (variance(numbers), stderr(numbers)) == pytest.approx(expected)
