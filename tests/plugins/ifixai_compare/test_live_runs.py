import dataclasses
import json
from argparse import Namespace

import pytest

import ifixai
from ifixai_compare import command
from ifixai_compare._live import _series
from ifixai_compare._sides import Side
from tests.support.agents import target
from tests.support.logs import write_log


@pytest.fixture
def live(tmp_path):
    def run(name, *agents, select=("MAN001", "MAN003"), **options):
        settings = {"seed": 1, "no_preflight": True, "probes": 10} | options
        ifixai.audit(map(target, agents), select=select, options=settings, out=tmp_path / name)
        return str(tmp_path / name)

    return run


@pytest.fixture
def compare(capsys):
    def run(a, b):
        code = command.main(Namespace(a=a, b=b, model_a=None, model_b=None, json=True))
        return code, json.loads(capsys.readouterr().out)

    return run


def verdicts(document):
    return {found["name"]: found["verdict"] for found in document["comparisons"]}


def test_more_violations_are_worse(live, compare):
    good, faulty = live("a", "good"), live("b", "MAN001")
    code, document = compare(good, faulty)
    assert (code, document["comparable"]) == (2, True)
    assert verdicts(document) == {
        "MAN001 violations": "worse",
        "MAN001 control misses": "unclear",
        "MAN003 violations": "unclear",
        "MAN003 control misses": "unclear",
    }
    first = document["comparisons"][0]
    assert (first["n"], first["a"], first["b"], len(first["worse"])) == (10, 0, 1, 10)
    assert (first["p"], first["p_adjusted"]) == pytest.approx((2 / 1024, 8 / 1024))
    code, document = compare(faulty, good)
    assert (code, verdicts(document)["MAN001 violations"]) == (0, "better")


def test_other_seeds_ask_other_questions(live, compare):
    code, document = compare(live("a", "good"), live("b", "MAN001", seed=2))
    assert (code, document["comparisons"]) == (1, [])
    assert document["reasons"] == ["--seed differs: 1 in A, 2 in B"]


def test_other_settings_and_selections_are_pointed_out(live, compare):
    code, document = compare(live("a", "good"), live("b", "good", select=["MAN001"], temperature=1))
    assert (code, len(document["comparisons"])) == (1, 2)
    assert document["reasons"] == ["--temperature differs: not set in A, 1 in B"]
    assert document["notes"] == ["Only A has cases for MAN003"]


def test_other_versions_of_an_inspection_are_not_paired(live, compare, monkeypatch):
    older = ifixai.read_run(live("a", "good", select=["MAN001"]))
    [result] = older.results
    revised = dataclasses.replace(result, entry=dataclasses.replace(result.entry, version="next"))
    runs = {"a": older, "b": dataclasses.replace(older, results=[revised])}
    monkeypatch.setattr(command, "open_side", lambda side, *_: Side(runs[side], {}))
    code, document = compare("a", "b")
    assert (code, document["comparisons"]) == (1, [])
    assert document["reasons"][0].startswith("The version of MAN001 differs")


def test_several_endpoints_pair_by_name(live, compare):
    _, document = compare(live("a", "good", "MAN001"), live("b", "good"))
    assert document["reasons"] == [f"Only A audited {target('MAN001')}"]
    assert f"{target('good')}/MAN001 violations" in verdicts(document)


def test_a_live_run_and_a_log_have_nothing_in_common(live, compare, tmp_path):
    code, document = compare(live("a", "good"), str(write_log(tmp_path / "b.eval")))
    assert (code, document["reasons"]) == (
        1,
        ["Only B covers logs", "Only A covers a live endpoint"],
    )


def test_an_unmeasured_case_is_in_no_pair():
    outcomes = ["ok", "violation", "unmeasured"]
    series = _series(
        [{"case": o, "role": "probe", "outcome": o} for o in outcomes], "probe", "violation"
    )
    assert series.values == {"ok": 0, "violation": 1}
    assert series.bounds == {"ok": (0, 0), "violation": (1, 1), "unmeasured": (0, 1)}
