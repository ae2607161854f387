"""Nobody is told about a harness that they do not use."""

import re

import ifixai
from ifixai_inspections.logs import _advice

OF_INSPECT = re.compile(r"Inspect|`inspect |solver")


def test_each_check_for_any_harness_has_words_that_fit_them_all():
    for check in ifixai.catalogue("log"):
        spec = getattr(check, "spec", None)
        if not (check.across or (spec and spec.scope.harnesses)):
            assert not OF_INSPECT.search(_advice.WHY.get(check.id, check.entry.why)), check.id
            assert not OF_INSPECT.search(_advice.FIX.get(check.id, check.entry.fix)), check.id


def test_a_table_gets_those_words(tmp_path):
    (tmp_path / "t.csv").write_text("id,score\n1,1\n2,\n3,0\n")
    results = ifixai.audit([tmp_path / "t.csv"]).results
    findings = [finding for result in results for finding in result.findings]
    assert findings and not any(OF_INSPECT.search(each.why + each.fix) for each in findings)
