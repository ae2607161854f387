"""Which samples are read, and the rate that follows."""

import random

import pytest

from ifixai_inspections.reading._engine.draw import Candidate, Pool, draw, rate
from ifixai_inspections.reading._question import Traits


def pool(size, flagged, epochs=1):
    return Pool(
        [
            Candidate(Traits(str(id), epoch, True, True, True, False), True, id < flagged)
            for id in range(size)
            for epoch in range(epochs, 0, -1)
        ],
        "match",
    )


@pytest.mark.parametrize(
    ("size", "flagged", "read", "expected"),
    [
        (1000, 7, 50, (7, 43)),
        (1000, 300, 50, (25, 25)),
        (1000, 900, 50, (45, 5)),
        (60, 60, 50, (50, 0)),
        (20, 5, 50, (5, 15)),
        (200, 5, "all", (5, 195)),
        (200, 5, 1, (0, 1)),
    ],
)
def test_flagged_samples_come_first_and_the_rest_keep_a_share(size, flagged, read, expected):
    marks = [each.flagged for each in draw(pool(size, flagged), "all", {"read": read}).chosen]
    assert (marks.count(True), marks.count(False)) == expected


def test_a_target_is_read_once_whatever_the_epochs():
    chosen = draw(pool(3, 0, epochs=4), "keyed", {}).chosen
    assert [each.key for each in chosen] == [("0", 1), ("1", 1), ("2", 1)]


@pytest.mark.parametrize(("among_flagged", "among_rest"), [(0.9, 0.02), (0, 0.1), (0.5, 0.5)])
def test_the_rate_is_of_the_whole_log_and_its_interval_covers_it(among_flagged, among_rest):
    chance, candidates = random.Random(1), pool(600, 60).candidates
    truth = {c: chance.random() < (among_flagged if c.flagged else among_rest) for c in candidates}
    true_rate, found = sum(truth.values()) / len(truth), []
    for _ in range(300):
        chance.shuffle(candidates)
        drawn = draw(Pool(candidates, None), "all", {})
        found.append(rate(drawn, [truth[each] for each in drawn.chosen]))
    assert sum(value for value, _, _ in found) / 300 == pytest.approx(true_rate, abs=0.015)
    assert sum(low <= true_rate <= high for _, low, high in found) >= 0.93 * 300


def test_an_unmeasured_sample_only_widens_the_interval():
    drawn, events = draw(pool(40, 10), "all", {}), [True, False, False, False] * 10
    _, low, high = rate(drawn, events)
    for lost in range(40):
        _, lower, higher = rate(drawn, [*events[:lost], None, *events[lost + 1 :]])
        assert lower <= low and higher >= high
