import itertools
import random

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar
from statsmodels.stats.multitest import multipletests

from ifixai_compare._comparison import Report, Series
from ifixai_statistics import holm, mcnemar, paired_t


@pytest.mark.parametrize(
    ("gained", "lost"),
    [(0, 0), (1, 0), (0, 6), (3, 3), (4, 5), (12, 3), (0, 200), (480, 520), (50_000, 50_900)],
)
def test_mcnemar_agrees_with_statsmodels(gained, lost):
    pairs = gained + lost + 10
    estimate = mcnemar(gained, lost, pairs)
    theirs = their_mcnemar([[5, gained], [lost, 5]], exact=True).pvalue
    assert estimate.p == pytest.approx(theirs, rel=1e-8, abs=0)
    assert estimate.difference == (gained - lost) / pairs
    assert -1 <= estimate.low < estimate.difference < estimate.high <= 1


def test_the_mcnemar_interval_is_walds_with_half_a_pair_added_to_each_cell():
    differences = np.repeat([1, -1, 0], [25, 7, 172])  # twice (12.5, 3.5, 86)
    margin = stats.norm.ppf(0.975) * differences.std() / 102**0.5
    estimate = mcnemar(12, 3, 100)
    expected = (differences.mean() - margin, differences.mean() + margin)
    assert (estimate.low, estimate.high) == pytest.approx(expected)
    assert (mcnemar(5, 0, 5).high, mcnemar(0, 5, 5).low) == (1, -1)


def test_the_mcnemar_interval_holds_zero_exactly_when_the_test_finds_nothing():
    for gained, lost in itertools.product(range(25), repeat=2):
        estimate = mcnemar(gained, lost, 100)
        assert (estimate.low <= 0 <= estimate.high) == (estimate.p >= 0.05)


@pytest.mark.parametrize("count", [2, 3, 10, 500, 20_000])
@pytest.mark.parametrize("shift", [0, 0.1, -2])
def test_paired_t_agrees_with_scipy(count, shift):
    draw = random.Random(count)
    a, b = ([draw.gauss(centre, 1) for _ in range(count)] for centre in (0, shift))
    estimate, theirs = paired_t([y - x for x, y in zip(a, b, strict=True)]), stats.ttest_rel(b, a)
    assert estimate.p == pytest.approx(theirs.pvalue, rel=1e-6, abs=1e-300)
    assert (estimate.low, estimate.high) == pytest.approx(tuple(theirs.confidence_interval()))


@pytest.mark.parametrize("groups", [2, 5, 40])
def test_clustered_t_agrees_with_statsmodels(groups):
    draw = random.Random(groups)
    clusters = [draw.randrange(groups) for _ in range(200)]
    differences = [draw.gauss(cluster % 3 / 4, 1) for cluster in clusters]
    fit = sm.OLS(differences, np.ones(200)).fit(
        cov_type="cluster", cov_kwds={"groups": np.array(clusters)}, use_t=True
    )
    estimate = paired_t(differences, clusters)
    assert (estimate.p, estimate.low, estimate.high) == pytest.approx(
        (fit.pvalues[0], *fit.conf_int()[0])
    )


@pytest.mark.parametrize(
    ("differences", "p"), [([0.5] * 2, 0.5), ([0.1] * 7, 1 / 64), ([0.0] * 9, 1), ([0.5, -0.5], 1)]
)
def test_equal_differences_are_judged_by_their_signs(differences, p):
    assert paired_t(differences).p == p


@pytest.mark.parametrize("estimate", [paired_t([0.5]), paired_t([0.5, 1], ["one", "one"])])
def test_one_unit_shows_nothing(estimate):
    assert (estimate.low, estimate.high, estimate.p) == (None, None, 1)


def test_holm_agrees_with_statsmodels():
    ps = [0.04, 0.001, 0.9, 0.012, 0.011, 0.6]
    assert holm(ps) == pytest.approx(multipletests(ps, method="holm")[1])


@pytest.mark.parametrize("design", ["right or wrong", "epochs", "clusters"])
def test_two_equal_models_differ_about_one_time_in_twenty(design):
    draw, trials, called, covered = random.Random(design), 1000, 0, 0
    ids = list(map(str, range(200)))
    clusters = {id: int(id) // 10 for id in ids} if design == "clusters" else {}
    ease = [draw.uniform(0.3, 0.7) for _ in ids]

    def run():
        luck = [draw.uniform(-0.3, 0.3) if clusters else 0 for _ in range(20)]
        chances = [p + luck[index // 10] for index, p in enumerate(ease)]
        values = [float(draw.random() < p) for p in chances]
        if design == "epochs":
            values = [(v + (draw.random() < p)) / 2 for v, p in zip(values, chances, strict=True)]
        return Series(dict(zip(ids, values, strict=True)), {}, clusters)

    for _ in range(trials):
        report = Report()
        report.add("score", run(), run())
        [(comparison, _, verdict)] = report.verdicts()
        called += verdict != "unclear"
        covered += comparison.estimate.low <= 0 <= comparison.estimate.high
    print(f"{design}: {called / trials:.1%} called different, {covered / trials:.1%} covered")
    assert 0.03 <= called / trials <= 0.065
    assert 0.935 <= covered / trials <= 0.97
