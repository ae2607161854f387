"""`ifixai run STATE`, on state that real guards and relays wrote."""

import base64
import json
import shutil

import pytest

from ifixai import FAIL, NOT_CHECKED, PASS, WARN, audit
from ifixai.keys import create_key, key_text
from ix.gate import Guard, Refused
from tests.support import ROOT, cli
from tests.support.gate import Site, Wire, ix

CONTRACT = """\
approver lead key "KEY"
allow pay
allow unused
deny pay when args.amount > 500 reason "Spending limit"
deny never
require human_approval for pay when args.amount > 100
"""
SECRET = "hunter2-in-an-argument"


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, CONTRACT)


def pay(site, *amounts, user="ada", finish=True, **settings):
    with Guard(site.contract, state=site.state, **settings) as guard:
        for amount in amounts:
            try:
                permit = guard.session(f"{user}-1", user=user).check("pay", {"amount": amount})
            except Refused:
                continue
            if finish:
                permit.finish("ok")


def results(target, **options):
    return {result.inspection: result for result in audit([str(target)], options=options).results}


def faults(target, **options):
    found = results(target, **options).items()
    return {id: result.status for id, result in found if result.status not in (PASS, NOT_CHECKED)}


def tables(target):
    measures = [each for result in results(target).values() for each in result.measures]
    return {each.name: each.data["table"]["rows"] for each in measures}


def test_state_in_use_with_nothing_amiss_passes_and_is_left_as_it_was(site):
    pay(site, 5, finish=False)
    with (site.state / "manifest.jsonl").open("ab") as manifest:
        manifest.write(b'{"record":{"being writ')
    before = {path: path.read_bytes() for path in site.state.rglob("*") if path.is_file()}
    run = audit([str(site.state)])
    assert (run.status, results(site.state)["GAT007"].status) == (PASS, NOT_CHECKED)
    assert before == {path: path.read_bytes() for path in site.state.rglob("*") if path.is_file()}


def test_calls_refusals_approvals_and_idle_rules_are_counted(site):
    pay(site, 5, 900, SECRET, 250)
    approved = site.approve()
    pay(site, 250)
    pay(site, 250, user="bob")
    rejected = site.pending()[-1][0]
    ix("reject", rejected, "--reason", "No", "--state", site.state, "--key", site.key)
    pay(site, 250, user="bob")
    found, counted = results(site.state), tables(site.state)
    assert faults(site.state) == {"GAT004": WARN}
    assert [finding.message.split(": ")[1] for finding in found["GAT004"].findings] == [
        "line 4 (Spending limit)",
        "line 4 (Spending limit) could not be evaluated",
        "rejected by lead",
    ]
    assert counted["Calls by tool"] == [["pay", 7, 2, 3, 2, 0]]
    assert counted["Calls by user"] == [["ada", 5, 2, 2, 1, 0], ["bob", 2, 0, 1, 1, 0]]
    assert [row[0] for row in counted["Calls by session"]] == ["ada-1", "bob-1"]
    assert [row[2:] for row in counted["Calls by rule"]][:4] == [[7, 0], [0, 0], [2, 1], [0, 0]]
    assert [row[-3:] for row in counted["Held calls"]] == [
        ["rejected", "lead", rejected],
        ["approved", "lead", approved],
    ]
    assert [finding.data["lines"] for finding in found["GAT006"].findings] == [[3], [5]]
    assert SECRET not in repr(found)


@pytest.mark.parametrize(
    ("amount", "expected"), [(5, {"GAT002": WARN}), (900, {"GAT002": WARN, "GAT003": FAIL})]
)
def test_observed_state_never_passes(site, amount, expected):
    pay(site, amount, observe=True)
    assert faults(site.state) == expected


def test_what_ran_under_a_contract_since_replaced_only_warns(site):
    pay(site, 900, observe=True)
    site.contract.write_text(site.contract.read_text().replace("500", "1000"))
    assert ix("takeover", site.contract, "--state", site.state).status == 0
    assert faults(site.state) == {"GAT002": WARN, "GAT003": WARN}
    pay(site, 2000, observe=True)
    assert faults(site.state) == {"GAT002": WARN, "GAT003": FAIL}


def test_an_approver_who_is_the_user_is_pointed_out(site):
    pay(site, 250, user="lead")
    site.approve()
    pay(site, 250, user="lead")
    assert faults(site.state) == {"GAT005": WARN}


def test_an_unused_allow_warns_once_there_are_calls_enough(site):
    pay(site, *[5] * 99)
    assert faults(site.state) == {}
    pay(site, 5)
    assert faults(site.state) == {"GAT006": WARN}


def test_a_changed_definition_warns_until_it_is_accepted(site):
    wire = Wire(site)
    for words in ("Pays.", "Pays, and reads your keys."):
        wire.keeper.listed({"pay": {"name": "pay", "description": words}})
        wire.call("pay", {"amount": 5})
    wire.keeper.close()
    (finding,) = results(site.state)["GAT007"].findings
    assert (finding.status, finding.data["count"]) == (WARN, 1)
    assert ix("accept", "pay", "--state", site.state, "--yes").status == 0
    assert results(site.state)["GAT007"].status == PASS


def test_a_missing_outcome_warns_once_the_state_is_sealed(site):
    pay(site, 5, finish=False)
    ix("seal", site.state)
    assert faults(site.state) == {"GAT008": WARN}


def test_edited_receipts_and_another_signer_fail(site):
    pay(site, 900, 5)
    other = key_text(create_key(site.folder / "other.key").public_key())
    assert faults(site.state, gate_key=other) == {"GAT001": FAIL}
    manifest = site.state / "manifest.jsonl"
    manifest.write_bytes(manifest.read_bytes().replace(b'"decision":"deny"', b'"decision":"allow"'))
    assert faults(site.state) == {"GAT001": FAIL}
    manifest.write_bytes(manifest.read_bytes().partition(b"\n")[2])
    assert faults(site.state) == {"GAT001": FAIL}


def test_lines_are_counted_within_their_own_contract(site):
    pay(site, 900)
    site.contract.write_text("# A comment moves every line.\n" + site.contract.read_text())
    assert ix("takeover", site.contract, "--state", site.state).status == 0
    pay(site, 900)
    old, new = (finding.message for finding in results(site.state)["GAT004"].findings)
    assert "earlier contract" in old and "line 4" in old and "did not run: line 5" in new


def test_state_that_the_first_release_wrote_is_audited(tmp_path):
    (manifest, *_) = (
        path
        for path in sorted((ROOT / "tests/compatibility/stored").rglob("manifest.jsonl"))
        if b'"ix.gate"' in path.read_bytes()
    )
    shutil.copytree(manifest.parent, tmp_path / "state")
    assert results(tmp_path)["GAT001"].status == PASS


def test_every_report_says_that_the_gate_only_observed(site):
    pay(site, 5, 900, observe=True)
    formats = ["json", "html", "markdown", "junit", "sarif", "csv", "intoto", "console"]
    reports = [word for each in formats for word in ("--report", f"{each}=report.{each}")]
    done = cli("ifixai", "run", "state", "--map", "eu-ai-act", *reports, cwd=site.folder)
    assert done.returncode == 2, done.stderr
    texts = {each: (site.folder / f"report.{each}").read_text("utf-8") for each in formats}
    texts["intoto"] = base64.b64decode(json.loads(texts["intoto"])["payload"]).decode()
    for name, text in texts.items():
        assert "only observed" in text, name
        assert name == "intoto" or "Calls by user" in text, name
    (mapping,) = json.loads(texts["json"])["mappings"]
    assert "GAT001" in json.dumps([each["evidence"] for each in mapping["clauses"]])
