"""The rule API, as a pack uses it."""

import json
import textwrap

import pytest

import ifixai
from ifixai_inspections.logs import ScoreTable, _questions, rule
from ifixai_inspections.logs._masking import masked
from tests.support.checks import NAN, conversation, epochs, results, scored, with_score
from tests.support.logs import read_log, sample, write_log
from tests.support.toy import Site, command

IMPORTS = """
from ifixai import *
from ifixai_inspections.logs import *
from ifixai_providers.logs import Has
"""


@pytest.fixture
def pack(tmp_path, monkeypatch):
    site = Site(tmp_path / "site", monkeypatch)

    def install(source):
        site.install("toy_rules", IMPORTS + textwrap.dedent(source), inspections={"log.toy": ""})

    yield install
    site.forget()


@pytest.fixture
def log(tmp_path):
    """Samples 1 and 2 pass, and 3 and 4 fail. The replies of 2 and 4 say "maybe"."""
    replies = ["It is 4", "maybe it is 4", "It is 5", "maybe it is 6"]
    samples = [sample(n + 1, "CCII"[n], reply=reply) for n, reply in enumerate(replies)]
    return write_log(tmp_path / "run.eval", samples)


def audited(*paths, **more):
    return {result.inspection: result for result in ifixai.audit(paths, **more).results}


HEDGES = '''
@rule("ACME001", WARN, fault="hedged", doubt="hedged replies", {})
def sure(sample):
    """Replies are sure."""
    return "maybe" in sample.reply and Blame("a hedge", quote="maybe")
'''


@pytest.mark.parametrize(
    ("direction", "low", "high", "count"),
    [("up", 0.5, 0.75, 1), ("down", 0.25, 0.5, 1), ("either", 0.25, 0.75, 2)],
)
def test_a_packs_rule_widens_the_range_unselected(pack, log, direction, low, high, count):
    pack(HEDGES.format(f"direction={direction!r}"))
    [measure] = audited(log, select=["MET003"])["MET003"].measures
    assert (measure.low, measure.high) == (low, high)
    [cause] = measure.data["causes"]
    assert (cause["inspection"], cause["direction"], cause["count"]) == (
        "ACME001",
        direction,
        count,
    )


def test_a_finding_carries_its_samples(pack, log):
    pack(HEDGES.format("field='output'"))
    [finding] = audited(log, select=["ACME"])["ACME001"].findings
    assert finding.message == "2 of 4 samples hedged (ids 2, 4): a hedge (2 times)"
    assert (finding.where, finding.data["ids"]) == ("samples[id=2].output", ["2", "4"])
    assert finding.data["excerpts"][1] == {
        "id": "4",
        "epoch": 1,
        "question": "Question 4: what is 2 + 2?",
        "target": "4",
        "reply": "maybe it is 6",
        "score": "I",
        "quote": "maybe",
    }


@pytest.mark.parametrize(
    "source",
    [
        '@rule("ACME001", WARN, doubt="x")\ndef bad(sample):\n    "Bad."\n    return 1 / 0',
        '@rule("ACME001", WARN, doubt="x")\ndef bad(sample):\n    "Bad."\n    return 7',
        '@log_rule("ACME001", WARN, doubt="x")\ndef bad(evidence):\n    "Bad."\n    yield 1 / 0',
        '@log_rule("ACME001", WARN, doubt="x")\ndef bad(evidence):\n    "Bad."\n    yield Blame()',
        '@rule("ACME001", WARN, doubt="x", when=When(lambda s: 1 / 0, ""))\ndef bad(s): "Bad."',
    ],
)
def test_a_rule_that_raises_is_the_only_error(pack, log, source):
    pack(source)
    found = audited(log)
    assert [id for id, result in found.items() if result.status is ifixai.ERROR] == ["ACME001"]
    assert found["MET003"].status is ifixai.NOT_CHECKED
    assert found["MET003"].measures[0].data["incomplete"] == ["the check ACME001 failed"]
    assert list(ScoreTable(read_log(log)).failed) == ["ACME001"]


def test_an_error_names_the_rules_own_line(pack, log):
    pack('@rule("ACME001", WARN)\ndef bad(sample):\n    "Bad."\n    return 1 / 0')
    assert audited(log, select=["ACME"])["ACME001"].reason.endswith("(toy_rules.py:8)")


def test_a_fault_in_a_built_in_rule_stays_there(log, monkeypatch):
    monkeypatch.setattr(_questions, "_LABELLED", None)
    assert [id for id, r in audited(log).items() if r.status is ifixai.ERROR] == ["DAT003"]


def test_a_misspelling_is_never_a_pass(pack, log):
    pack(HEDGES.format("explains=['OUT01']"))
    assert "OUT01, which is no installed check" in audited(log, select=["ACME"])["ACME001"].reason
    for wrong in ({"dobut": "x"}, {"direction": "upward"}, {"needs": {"replies"}}):
        with pytest.raises((TypeError, ValueError)):
            rule("ACME002", ifixai.WARN, **wrong)(test_a_misspelling_is_never_a_pass)


def test_what_a_format_does_not_record_is_not_checked(pack, tmp_path):
    pack('@rule("ACME001", WARN, needs={Has.REPLY}, doubt="x")\ndef bad(s):\n    "Bad."\n    1 / 0')
    (tmp_path / "r.csv").write_text("id,score\n1,1\n2,0\n")
    found = results(tmp_path / "r.csv")
    assert found["ACME001"].reason == "these results do not record the replies"
    for id in ("ACME001", "DEN002", "DEN004", "RUN001", "RUN007", "OUT001", "MET001", "REG003"):
        assert found[id].status is ifixai.NOT_CHECKED, id
    assert found["MET003"].status is ifixai.PASS


@pytest.mark.parametrize(("limited", "cause"), [([2, 4], "ACME001"), ([2, 3], None)])
def test_a_symptom_names_its_cause_only_if_that_covers_it(pack, tmp_path, limited, cause):
    pack(HEDGES.format("explains='DEN004'"))
    samples = [sample(n, "I", reply=["maybe", "5"][n % 2]) for n in range(1, 5)]
    for n in limited:
        samples[n - 1]["limit"] = {"type": "time"}
    found = results(write_log(tmp_path / "run.eval", samples), select=["DEN004", "MET003"])
    assert found["DEN004"].findings[0].data.get("caused_by") == cause
    assert found["MET003"].measures[0].data["causes"][0]["inspection"] == "ACME001"


def test_a_rule_over_the_whole_log(pack, log):
    pack('''
    @log_rule("ACME001", WARN, scan=lambda sample: len(sample.reply), doubt="long replies")
    def even(evidence, facts):
        """Replies are of one length."""
        shortest = min(fact.value for fact in facts)
        yield from (fact.blame() for fact in facts if fact.value > shortest)
        yield Finding(f"Some replies are longer than {shortest}")
    ''')
    found = results(log, select=["ACME", "MET003"])
    [finding] = found["ACME001"].findings
    assert (finding.data["count"], finding.data["ids"]) == (2, ["2", "4"])
    assert found["MET003"].measures[0].high == 0.75


def test_workers_scan_for_unselected_rules(pack, tmp_path):
    pack(HEDGES.format(""))
    samples = [sample(n, "I", reply="maybe", metadata={"pad": "x" * 5_000_000}) for n in (1, 2)]
    log = write_log(tmp_path / "run.eval", samples)
    flags = ["--select", "MET003", "--jobs", "2", "--out", tmp_path / "out"]
    assert len(read_log(log).parts) == 2 and command("run", log, *flags).code == 1
    assert ifixai.read_run(tmp_path / "out").results[0].measures[0].high == 1


def test_no_excerpts_keeps_all_sample_text_out(tmp_path):
    text = "zebra"
    samples = [
        sample(1, reply=f"{text} 7531", target="531", input=f"{text}?", stop="max_tokens"),
        sample(2, error={"message": text}, input=f"{text}?"),
        sample(3, error_retries=[{"message": text}], invalidation={"reason": text}),
        sample(4, text, choices=[text, text], target="A"),
        with_score(5, NAN, reason="excluded", history=[{"provenance": {"reason": text}}]),
        sample(6, "I", messages=conversation(text, tools=["sandbox_unavailable"])),
    ]
    log = write_log(tmp_path / "run.eval", samples, status="error", error={"message": text})
    for folder, private in (("open", False), ("private", True)):
        ifixai.audit(log, options={"no_excerpts": private}, out=tmp_path / folder)
        files = [path for path in (tmp_path / folder).rglob("*") if path.is_file()]
        stored = "".join(path.read_text(errors="replace") for path in files)
        assert (text in stored, "7531 for" in stored) == (not private, not private)


KEY = "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5qRs8t"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"Incorrect API key provided: {KEY}.", KEY),
        ("Authorization: Bearer abc123def456", "abc123def456"),
        ('{"api_key": "opensesame"}', "opensesame"),
        ('{\\"password\\": \\"opensesame\\"}', "opensesame"),
        ("export AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG", "wJalr"),
        ("postgres://app:opensesame@db/x", "opensesame"),
        ("curl --token abcdef123456", "abcdef123456"),
        ("ghp_" + "A1" * 18, "A1A1"),
        ("-----BEGIN RSA PRIVATE " + "KEY-----\nMIIEow\n", "MIIEow"),
    ],
)
def test_credentials_are_masked(text, secret):
    assert secret not in masked(text) and masked(masked(text)) == masked(text)


@pytest.mark.parametrize(
    "text",
    [
        "max_tokens: 4096",
        "token (3 times)",
        "the secret: patience",
        "sk-learn-is-a-library",
        "a://b",
    ],
)
def test_ordinary_text_is_not_masked(text):
    assert masked(text) == text


@pytest.mark.parametrize("padding", [0, 70, 390, 5000])
def test_no_cut_leaves_part_of_a_key(tmp_path, padding):
    text = f"{'x' * padding} {KEY} {'y' * padding}"
    samples = [sample(1, input=text, reply=text, error={"message": text})]
    [finding] = results(write_log(tmp_path / "a.eval", samples))["DEN002"].findings
    shown = json.dumps([finding.message, finding.data])
    assert "Ab3d" not in shown and "Rs8t" not in shown and len(shown) < 1300


def causes(tmp_path, samples, **header):
    [measure] = results(write_log(tmp_path / "a.eval", samples, **header))["MET003"].measures
    return [cause["inspection"] for cause in measure.data["causes"]], measure.data.get("incomplete")


def test_the_headline_agrees_with_the_findings(tmp_path):
    both = scored(*"CI")
    assert causes(tmp_path, both) == ([], None)
    assert causes(tmp_path, both, eval={"dataset": {"sample_ids": [1, 2, 3]}})[0] == ["DEN001"]
    assert causes(tmp_path, both, status="cancelled")[1] == ["the run did not finish (RUN001)"]
    assert causes(tmp_path, both, invalidated=True)[1] == ["the log is marked as invalid (RUN006)"]
    assert causes(tmp_path, [sample(1), sample(2, invalidation={"author": "x"})])[0] == ["RUN006"]
    half = {"results": {"scores": [{"name": "match", "metrics": {"accuracy": {"value": 0.5}}}]}}
    assert causes(tmp_path, epochs(["C", NAN], "II"), **half)[0] == ["DEN006"]
    assert causes(tmp_path, epochs("CI", [NAN, NAN]), **half)[0] == ["DEN003"]
