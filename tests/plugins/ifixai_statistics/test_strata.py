from itertools import islice
from random import Random
from statistics import fmean

import pytest
from statsmodels.stats.proportion import proportion_confint

from ifixai_providers.labels import Design
from ifixai_review._draw import _stratum
from ifixai_statistics.strata import Tally, stratified

# Each stratum is its stored grade, its suspicion, its size, and how many of it are truly right.
LOGS = {
    "strict grader": [("right", 0, 800, 780), ("wrong", 1, 200, 185), ("wrong", 0, 770, 255)],
    "perfect grader": [("right", 0, 1200, 1200), ("wrong", 0, 800, 0)],
    "near 1": [("right", 0, 1960, 1950), ("wrong", 0, 40, 5)],
    "near 0": [("right", 0, 30, 28), ("wrong", 0, 1970, 15)],
    "errors too rare to meet": [("right", 0, 1000, 950), ("wrong", 0, 1000, 2)],
    "grader that guesses": [("right", 0, 1000, 500), ("wrong", 0, 1000, 500)],
    "judge that guesses": [("right", 0, 500, 480), ("right", 2, 500, 480), ("wrong", 2, 9, 3)],
}


def estimates(log, labels, trials=300, bad=0.0):
    total = sum(size for _, _, size, _ in log)
    strata = tuple(_stratum(grade, doubt, 1, size, total) for grade, doubt, size, _ in log)
    orders = [list(islice(Design(seed, "", "", "", strata).turns(), labels)) for seed in range(20)]
    for trial in range(trials):
        dice, turns = Random(trial), orders[trial % 20]
        yield stratified(
            [
                Tally(
                    size,
                    [
                        None if at >= size - bad * (size - right) else float(at < right)
                        for at in dice.sample(range(size), turns.count(number))
                    ],
                )
                for number, (_, _, size, right) in enumerate(log)
            ]
        )


@pytest.mark.parametrize("labels", [20, 100])
@pytest.mark.parametrize("bad", [0.0, 0.4])
@pytest.mark.parametrize("name", LOGS)
def test_the_interval_covers_the_truth_and_the_estimate_is_unbiased(name, bad, labels):
    log = LOGS[name]
    right, size = (sum(stratum[at] for stratum in log) for at in (3, 2))
    truth = right / (size - bad * (size - right))
    found = list(estimates(log, labels, bad=bad))
    assert fmean(rate.low <= truth <= rate.high for rate in found) >= 0.93
    assert fmean(rate.value for rate in found) == pytest.approx(truth, abs=0.015)


def test_strata_beat_plain_sampling():
    width = fmean(rate.high - rate.low for rate in estimates(LOGS["strict grader"], 100))
    assert width < 0.85 * 2 * 1.96 * (0.69 * 0.31 / 100) ** 0.5


@pytest.mark.parametrize("events", [0, 1, 7, 20, 40])
def test_one_large_stratum_is_a_little_wider_than_wilson(events):
    rate = stratified([Tally(10**9, [1.0] * events + [0.0] * (40 - events))])
    low, high = proportion_confint(events, 40, method="wilson")
    assert low - 0.02 < rate.low <= low + 1e-9 and high - 1e-9 <= rate.high < high + 0.02


def test_a_whole_log_leaves_no_doubt():
    assert stratified([Tally(2, [1.0], [0.0]), Tally(3, [1.0, 1.0, None])]) == (0.75, 0.75, 0.75, 4)


def test_what_was_not_drawn_or_was_passed_over_could_be_anything():
    assert stratified([Tally(3, [1.0] * 3), Tally(1, [], guess=0.0)])[:3] == (0.75, 0.75, 1.0)
    assert stratified([Tally(4, [1.0] * 2, passed=2)])[:3] == (1.0, 0.5, 1.0)
    assert stratified([Tally(2, [None, None])]) is None


@pytest.mark.parametrize("events", [0, 2, 7, 20])
def test_counting_the_other_outcome_mirrors_the_interval(events):
    drawn = [1.0] * events + [0.0] * (40 - events)
    rate, other = (stratified([Tally(1000, each)]) for each in (drawn, [1 - x for x in drawn]))
    assert (rate.low, rate.high) == pytest.approx((1 - other.high, 1 - other.low))


def test_not_knowing_how_many_are_left_out_widens_the_interval():
    """The second stratum is all wrong, and the draw says that about half of it counts."""
    right = Tally(500, [], [1.0] * 500)
    unsure = stratified([right, Tally(1000, [0.0, None] * 50)])
    sure = stratified([right, Tally(500, [0.0] * 50)])
    assert unsure.value == sure.value == sure.low == 0.5
    assert 0.44 < unsure.low < 0.48
