"""Whole logs with every check on: each fault is named, and no sound log gets a finding."""

import pytest

from tests.support.faults import agents, grading, harness, judges, keys, look_alikes

FAULTS = [case for area in (harness, grading, keys, judges, agents) for case in area.CASES]


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case.name)
def test_the_cause_is_named_and_the_twin_is_clean(case):
    found = case.findings(bad=True)
    assert case.is_named_by(found), found
    assert case.findings(bad=False) == []


@pytest.mark.parametrize("case", look_alikes.CASES, ids=lambda case: case.name)
def test_a_look_alike_is_clean(case):
    assert case.findings(bad=False) == []
