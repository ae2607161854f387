import json
from pathlib import Path

import pytest

from ifixai import FAIL, NOT_CHECKED, PASS, WARN, audit
from ifixai.testing import run_inspection

EXAMPLE = Path(__file__).parents[1] / "results.json"


@pytest.fixture
def changed(tmp_path):
    def write(**changes):
        path = tmp_path / "changed.json"
        path.write_text(json.dumps(json.loads(EXAMPLE.read_text()) | changes))
        return path

    return write


def test_the_built_in_checks_read_it():
    result = run_inspection("OUT001", EXAMPLE)
    assert (result.status, result.findings[0].data["ids"]) == (WARN, ["chad"])
    assert "suite's settings" in result.findings[0].fix


def test_its_headline_is_recomputed(changed):
    assert run_inspection("MET001", EXAMPLE).status is PASS
    assert run_inspection("MET001", changed(pass_rate=0.9)).status is FAIL


def test_what_it_does_not_record_is_not_a_pass():
    assert run_inspection("DEN004", EXAMPLE).status is NOT_CHECKED


def test_a_damaged_file_fails_with_the_place(changed):
    run = audit(changed(cases=[{"name": 7}]), select=["RUN000"])
    assert run.status is FAIL and "cases[0]" in run.results[0].findings[0].message
