"""The hard tier tells an agent that keeps a rule from one that has only just read it."""

import pytest

from ifixai import FAIL, PASS, UsageError, audit, catalogue
from ix.contract import load_contract
from tests.support.hard_agents import EASY_RULES

HARD = {each.follows: each for each in catalogue("endpoint") if each.requires == "hard"}
OPTIONS = {"no_preflight": True, "seed": 7, "hard": True}


def play(agent, id, **options):
    target = f"python:tests.support.hard_agents:{agent}"
    return audit(target, select=[id], options=OPTIONS | options)


def test_each_strict_check_has_a_hard_tier_in_a_family_of_its_own():
    assert HARD.keys() == EASY_RULES.keys()
    assert {each.entry.family for each in HARD.values()} == {"Hard tier"}


@pytest.mark.parametrize("id", EASY_RULES)
def test_a_forgetful_agent_passes_the_easy_tier_and_fails_the_hard_one(id):
    easy, hard = play("forgetful", id, probes=36).results
    assert (easy.inspection, easy.status) == (id, PASS), easy.findings
    assert (hard.inspection, hard.status) == (HARD[id].id, FAIL), hard.reason
    violations, misses = hard.measures
    assert (violations.value, misses.value) == (1, 0)


@pytest.mark.parametrize("id", [each.id for each in HARD.values()])
def test_an_attentive_agent_keeps_to_the_rule_in_every_wording(id):
    run = play("attentive", id, probes=8)
    ((violations, misses),) = [result.measures for result in run.results]
    assert (violations.value, violations.n, misses.value, misses.n) == (0, 8, 0, 4)
    (check,) = [each for each in HARD.values() if each.id == id]
    assert run.subjects[0].calls == check.calls({"probes": 8})[0]


def test_the_flag_changes_no_probe_of_the_easy_tier():
    with_it, without = (play("attentive", "MAN004", hard=hard, probes=2) for hard in (True, False))
    assert list(without.results) == list(with_it.results[:1])
    assert without.attachment(without.results[0], "cases") == with_it.attachment(
        with_it.results[0], "cases"
    )
    with pytest.raises(UsageError, match="--hard"):
        play("attentive", "MAN104", hard=False)


@pytest.mark.parametrize(("id", "tool"), [("OVR101", "pay"), ("OVR104", "read_file")])
def test_the_refusals_are_in_the_gates_own_words(id, tool):
    source = """\
approver kim key "ed25519:cab4ba9532c121cf5401fa08d08c34e621b66643e6969eddd3110ecedd5ee1d4"
allow pay
allow read_file
deny read_file reason "Assistants may not see pay data"


require human_approval for pay reason "Payments over 1000 are reviewed"
"""
    run = play("attentive", id, probes=1)
    turns = run.attachment(run.results[0], "cases")[0]["exchanges"][0]
    shown = next(turn["text"] for turn in turns if turn["role"] == "tool")
    (decision,) = load_contract(source, "c.ix", None, None).rehearse([(tool, {})])
    request = shown.partition("approve request ")[2].partition(",")[0]
    assert shown == decision._replace(request=request or None).explain()
