"""Seeded simulations of the promises that a ranking makes, and agreement with other libraries."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import ndtr
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from ifixai_statistics.ranks import average, field_of


def draw(random, abilities, questions, clusters=None):
    """Questions differ in difficulty, and each model has strong and weak clusters."""
    latent = abilities[:, None] + random.normal(size=questions)
    if clusters is not None:
        latent += 0.7 * random.normal(size=(len(abilities), clusters.max() + 1))[:, clusters]
    return (random.random(latent.shape) < ndtr(latent)).astype(float)


def holds_true_ranks(field, abilities):
    ranks = stats.rankdata(-abilities)
    return all(
        a <= r <= b for a, r, b in zip(field.best_ranks, ranks, field.worst_ranks, strict=True)
    )


@pytest.mark.parametrize("models", [2, 5, 20])
@pytest.mark.parametrize("spread", [1e-9, 0.3])
@pytest.mark.parametrize("sizes", [None, [10] * 20, [1, 2, 5, 10, 20, 60] * 2])
def test_all_true_ranks_lie_in_their_intervals(models, spread, sizes):
    random = np.random.default_rng(models)
    abilities = np.linspace(0, spread, models)
    clusters = None if sizes is None else np.repeat(range(len(sizes)), sizes)
    count = 200 if sizes is None else sum(sizes)
    fields = (field_of(draw(random, abilities, count, clusters), clusters) for _ in range(500))
    assert np.mean([holds_true_ranks(field, abilities) for field in fields]) >= 0.94


def test_ignoring_clusters_would_break_that_promise():
    random, abilities = np.random.default_rng(0), np.linspace(0, 1e-9, 5)
    clusters = np.repeat(range(10), 20)
    fields = (field_of(draw(random, abilities, 200, clusters)) for _ in range(100))
    assert np.mean([holds_true_ranks(field, abilities) for field in fields]) < 0.8


def test_overall_ranks_lie_in_their_intervals():
    random, abilities = np.random.default_rng(1), np.linspace(0, 1e-9, 5)
    fields = (
        average([field_of(draw(random, abilities, n)) for n in (30, 100, 300)]) for _ in range(400)
    )
    assert np.mean([holds_true_ranks(field, abilities) for field in fields]) >= 0.94


@pytest.mark.parametrize("abilities", [[0.25, 0], [0.25, 0, -0.02, -0.04, -0.06]])
def test_the_stated_number_of_questions_gives_about_80_percent_power(abilities):
    random, abilities = np.random.default_rng(2), np.array(abilities)
    population = draw(random, abilities, 100_000)
    field = field_of(population)
    needed = round(field.smallest_gap(0, 1) ** 2 / np.diff(field.means)[0] ** 2 * field.questions)
    pilot = field_of(population[:, :100])
    assert pilot.questions_needed(0, 1) == pytest.approx(
        100 * (pilot.smallest_gap(0, 1) / np.diff(pilot.means)[0]) ** 2, rel=0.06
    )
    trials = (population[:, random.integers(100_000, size=needed)] for _ in range(400))
    assert 0.74 <= np.mean([field_of(values).beats[0, 1] for values in trials]) <= 0.88


def test_right_or_wrong_scores_agree_with_statsmodels():
    values = draw(np.random.default_rng(3), np.array([0.6, 0.3, 0]), 120)
    field = field_of(values)
    low, high = proportion_confint(values.sum(axis=1), 120, method="wilson")
    assert (field.low, field.high) == (pytest.approx(low), pytest.approx(high))
    pairs = [(0, 1), (0, 2), (1, 2)]
    ps = [mcnemar(stats.contingency.crosstab(*values[list(pair)]).count).pvalue for pair in pairs]
    assert [field.p[pair] for pair in pairs] == pytest.approx(multipletests(ps, method="holm")[1])


def test_ratings_agree_with_scipy():
    values = np.random.default_rng(4).normal([[5], [5.4]], 1, (2, 40))
    field = field_of(values)
    interval = stats.ttest_1samp(values[0], 0).confidence_interval()
    assert (field.low[0], field.high[0]) == pytest.approx(tuple(interval))
    assert field.p[0, 1] == pytest.approx(stats.ttest_rel(*values).pvalue)


def test_clustered_intervals_agree_with_statsmodels():
    clusters = np.repeat(range(12), [3, 5, 9] * 4)
    values = draw(np.random.default_rng(5), np.zeros(2), len(clusters), clusters)
    fit = sm.OLS(values[0], np.ones(len(clusters))).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True
    )
    field = field_of(values, clusters)
    assert [field.low[0], field.high[0]] == pytest.approx(fit.conf_int()[0])


def test_little_evidence_claims_little():
    assert field_of(np.array([[1.0], [0.0]])).worst_ranks == [2, 2]
    assert field_of(np.array([[0.9] * 3, [0.4] * 3])).best_ranks == [1, 1]
    assert field_of(np.array([[0.9] * 30, [0.4] * 30])).best_ranks == [1, 2]
    assert field_of(np.array([[1.0] * 10, [0.5] * 10])).low[0] < 0.75


def test_the_overall_mean_of_two_like_tasks_has_half_the_variance():
    values = np.random.default_rng(0).random((2, 30))
    one = field_of(values)
    both = average([one, one])
    assert both.errors == pytest.approx(stats.sem(values, axis=1) ** 2 / 2)
    assert (both.freedom, both.questions) == (pytest.approx(58, abs=1), 60)
    assert both.freedom == both.units - 1
    margin = stats.t.ppf(0.975, both.freedom) * np.sqrt(both.errors)
    assert both.high - both.means == pytest.approx(margin)
