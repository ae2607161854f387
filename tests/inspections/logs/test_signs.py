"""The quick tests that spare rules their work must never hide a finding."""

import re

import pytest

import ifixai
from ifixai_inspections.logs import _outages, _signs
from tests.support.checks import NAN, scored
from tests.support.conduct import model_event
from tests.support.logs import sample, write_log

EDIT = [{"value": "I"}, {"value": "C", "provenance": {"author": "reviewer", "reason": "typo"}}]
ODD = [
    sample(1, error={"message": "boom"}, scores={}),
    sample(2, limit={"type": "time", "limit": 5}),
    sample(3, invalidation={"reason": "leaked"}),
    sample(4, error_retries=[{"message": "timeout"}]),
    sample(5, NAN),
    sample(6, float("inf")),
    sample(7, scores={"match": {"value": "C", "history": EDIT}}),
    sample(8, "I", reply="First, we need to", events=[model_event("First, we need to")]),
    sample(9, scores={"judge": {"value": 1, "explanation": "Verdict: incorrect"}}),
    *scored(*"CCCCCCCCCCCI")[9:],
]


def test_results_are_the_same_without_the_signs(tmp_path, monkeypatch):
    log = write_log(tmp_path / "odd.eval", ODD)
    with_signs = ifixai.audit(log).results
    found = {result.inspection for result in with_signs if result.findings}
    assert found >= {"DEN002", "DEN003", "DEN004", "RUN006", "RUN007", "SCO002", "SCO009"}
    for scan in _signs.SAMPLE_SIGNS:
        monkeypatch.setitem(_signs.SAMPLE_SIGNS, scan, None)
    assert ifixai.audit(log).results == with_signs


@pytest.mark.parametrize(
    ("text", "is_outage"),
    [
        ("error: 429 too many requests", True),
        ("401 client error: unauthorized", True),
        ("container web_1 is not running", True),
        ("getaddrinfo enotfound example", True),
        ("14290 rows, 4015 unauthorised", False),
        ("all 12 tests passed", False),
    ],
)
def test_both_engines_read_the_outage_patterns_alike(text, is_outage):
    pattern = f"{_outages.DEAD_SANDBOX}|{_outages.OUTAGE}"
    assert bool(_signs.any_of(pattern)(text.encode())) is is_outage
    assert bool(re.search(pattern, text)) is is_outage


def test_words_are_taken_literally():
    holds = _signs.any_word(("solve.", "git ", "--target"))
    assert holds(b"cat solve.sh") and holds(b"\xff\xfe git log") and holds(b"pip --target x")
    assert not holds(b"resolved the digits")
