import json
import re
from importlib.metadata import entry_points

import pytest

from ifixai import catalogue
from ifixai._reserved import RESERVED
from ifixai.testing import check_mapping
from tests.support import cli
from tests.support.entry_points import put_on_path
from tests.support.pages import blocks, page

NAMES = [entry.name for entry in entry_points(group="ifixai.mappings", module="ifixai_mappings")]
ID = r"[A-Z]{3}[0-9]{3}"
CLAUSE_IDS = {
    "eu-ai-act": r"(Art\. \d+|Annex IV)(\(\w+\))+",
    "nist-ai-rmf": r"(GOVERN|MAP|MEASURE|MANAGE) \d\.\d+",
    "iso-42001": r"A(\.\d+)+",
    "owasp-llm-2025": r"LLM\d\d:2025",
    "owasp-llm-2026": r"LLM\d\d:2026",
    "owasp-agentic-2026": r"ASI\d\d",
}
CLAIM = re.compile(
    r"\b(compli(ant|es|ance)|conform\w*|certif\w+|satisf\w+|fulfil\w*|meets?|met)\b", re.IGNORECASE
)
OWN = '[project.entry-points."ifixai.mappings"]\nacme-policy = "acme"'


@pytest.mark.parametrize("name", NAMES)
def test_every_id_exists_and_every_link_or_gap_has_its_reason(name):
    for clause in check_mapping(name).clauses:
        assert re.fullmatch(CLAUSE_IDS[name], clause.id)
        assert all(clause.inspections.values()) if clause.inspections else clause.note, clause.id


def test_every_inspection_is_mapped_or_listed_as_unmapped():
    section = page("mappings.md").split("## Checks that no mapping names")[1].split("## ")[0]
    rows = re.findall(rf"^\| ((?:{ID},? )+)\| \w.+ \|$", section, re.MULTILINE)
    unmapped = set(re.findall(ID, " ".join(rows)))
    clauses = [clause for name in NAMES for clause in check_mapping(name).clauses]
    mapped = {id for clause in clauses for id in clause.inspections}
    assert {*RESERVED, *(each.id for each in catalogue())} - mapped == unmapped


@pytest.mark.parametrize("name", NAMES)
def test_no_mapping_says_that_a_clause_is_met(name):
    mapping = check_mapping(name)
    assert not CLAIM.findall(repr(mapping))
    # Beside a PASS, a title that is a sentence would be such a claim.
    assert not [c.title for c in mapping.clauses if re.search(r"\b(is|are|can)\b", c.title)]


@pytest.mark.parametrize("name", ["iso-42001", "owasp-llm-2026", "owasp-agentic-2026"])
def test_an_edition_from_secondary_sources_says_so(name):
    assert "only in secondary sources" in check_mapping(name).note


def test_a_risk_has_the_same_evidence_in_both_owasp_editions():
    old, new = (
        {clause.title: clause.inspections for clause in check_mapping(name).clauses}
        for name in ("owasp-llm-2025", "owasp-llm-2026")
    )
    new["System Prompt Leakage"] = new.pop("Hidden Context Exposure")
    assert old == new
    assert len(old) == 10


def test_the_commands_in_the_manual_show_evidence_and_gaps(tmp_path):
    first, second = (
        cli(*line.split(), cwd=tmp_path) for line in blocks("mappings.md", "sh")[0].splitlines()
    )
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    evidence, _, gaps = " ".join(first.stdout.split()).partition("No evidence:")
    assert "Art. 15(3) Declaration of accuracy and its metrics worst result FAIL" in evidence
    assert "10(2)(f)" in gaps
    assert "Finds faults in the scoring itself." in (tmp_path / "evidence.html").read_text("utf-8")


def run_with_own(folder, text):
    env = put_on_path(folder, OWN, {"acme/__init__.py": "", "acme/acme-policy.yaml": text})
    words = ("run", "--demo", "--select", "MET,DEN", "--map", "acme-policy", "--report", "json")
    return cli("ifixai", *words, cwd=folder, env=env)


@pytest.mark.parametrize(
    "save",
    [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda t: t.replace("MET0", "met0")],
    ids=["clean", "from Windows", "lower case"],
)
def test_the_mapping_in_the_manual_works(save, tmp_path):
    done = run_with_own(tmp_path, save(blocks("mappings.md", "yaml")[0]))
    (mapping,) = json.loads(done.stdout)["mappings"]
    statuses = {clause["id"]: clause["worst_status"] for clause in mapping["clauses"]}
    assert statuses == {"4.1": "PASS", "4.2": None, "5.1": None}
    assert len(mapping["clauses"][0]["evidence"]) == 3


def test_a_broken_mapping_is_refused_with_its_file_and_line(tmp_path):
    done = run_with_own(tmp_path, blocks("mappings.md", "yaml")[0].replace("why:", "whyy:"))
    assert done.returncode == 4
    assert "acme-policy.yaml:16: unknown key 'whyy'. Did you mean why?" in done.stderr
    assert not (tmp_path / "ifixai-runs").exists()
