"""A labels file in version 1, with its two logs. Never regenerate them."""

import shutil
from pathlib import Path

import pytest

from tests.support.labels import corrected, draw, read

STORED = Path(__file__).with_name("stored") / "labels"
SHEET = STORED / "labels.csv"


def test_a_draw_with_picks_a_skip_and_a_bad_question_gives_the_same_score():
    score = corrected(STORED / "answers.csv", SHEET)
    assert score.value == pytest.approx(0.788906) and score.low < 0.8 < score.high
    counts = [score.data[name] for name in ("drawn", "passed_over", "bad", "unused")]
    assert counts == [29, 1, 1, 0]


def test_labels_of_an_agents_epochs_still_find_their_samples():
    score = corrected(STORED / "agent.json", SHEET)
    assert (score.value, score.n, score.data["stored"]) == (1, 4, 0.5)


def test_opening_it_for_review_loses_nothing(tmp_path):
    copy = Path(shutil.copy(SHEET, tmp_path))
    assert read(draw(STORED / "answers.csv", 30, sheet=copy)) == read(SHEET)
