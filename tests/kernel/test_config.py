from pathlib import Path

import jsonschema
import pytest
import yaml

from ifixai import UsageError, read_run
from ifixai.documents import load_yaml
from tests.support.toy import command, toy

PACK = '''
def body(subject, facts):
    """Title."""
    yield from map(Finding, facts)
WARNS = inspection("TOY001", worst=WARN, scan=lambda i: i if i == "warn" else None)(body)
FAILS = inspection("TOY002", worst=FAIL, scan=lambda i: i if i == "fail" else None)(body)
'''

CONFIG = """\
targets: [all]
reports: [json=report.json]
options: {flavour: mint}
waivers:
  - check: toy002
    subjects: "old-*.toy"
    reason: Known, and tracked elsewhere.
  - {check: TOY001, subjects: [none.toy], reason: Stale.}
"""


@pytest.fixture(autouse=True)
def pack(site):
    site.pack(PACK)


def test_a_waived_finding_stays_visible_and_stops_counting():
    toy("project/all/old-1.toy", "fail")
    Path("project/ifixai.yaml").write_text(CONFIG)
    assert command("run", "--config", "project/ifixai.yaml", "--out", "run").code == 0
    run = read_run("run")
    waived = run.results[1]
    assert (waived.status, waived.waiver) == ("FAIL", "Known, and tracked elsewhere.")
    assert (run.status, [waiver.reason for waiver in run.unused_waivers]) == ("PASS", ["Stale."])
    assert run.options["flavour"] == "mint"
    assert "Known, and tracked" in Path("project/report.json").read_text()
    assert "Known, and tracked" in command("report", "run").out
    toy("project/all/new-1.toy", "fail")
    assert command("run", "--config", "project/ifixai.yaml").code == 2
    jsonschema.validate(yaml.safe_load(CONFIG), command("schema", "config").json)


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("all/a[1].toy", True), ("./all/*", True), ("a?1?.toy", True), ("ll/*", False)],
)
def test_a_waiver_covers_one_check_on_the_subjects_that_it_matches(pattern, matches):
    toy("all/a[1].toy", "fail", "warn")
    Path("ifixai.yaml").write_text(
        f"waivers: [{{check: TOY002, subjects: '{pattern}', reason: x}}]"
    )
    assert command("run", "all").code == (1 if matches else 2)


def test_an_unreadable_log_cannot_be_waived_or_ignored_into_a_pass():
    Path("ifixai.yaml").write_text("waivers: [{check: RUN000, reason: No matter.}]")
    assert command("run", "absent.eval").code == 2
    assert command("run", "absent.eval", "--ignore", "RUN000").code == 2


def test_flags_win_over_the_file():
    toy("a.toy", "fail"), toy("b.toy", "warn")
    Path("ifixai.yaml").write_text("targets: a.toy\nignore: TOY002\nfail_on: Fail\nwaivers:\n")
    assert command("run").code == 0
    assert command("run", "--ignore", "TOY001").code == 2
    assert command("run", "--select", "TOY002").code == 2
    assert command("run", "b.toy").code == 0
    assert command("run", "b.toy", "--fail-on", "warn").code == 1


def test_a_file_saved_on_windows_reads_the_same():
    toy("all/old-1.toy", "fail")
    Path("ifixai.yaml").write_bytes(b"\xef\xbb\xbf\r\n" + CONFIG.replace("\n", " \r\n").encode())
    assert command("run").code == 0


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("targets: a\nselct: x", "2: unknown key 'selct'. Did you mean select?"),
        ("Targets: a", "1: unknown key 'Targets'. Did you mean targets?"),
        ("waivers:\n- check: TOY001\n  reasn: x", "3: unknown key 'reasn'. Did you mean reason?"),
        ("waivers:\n- check: TOY001", "2: reason is required"),
        ("waivers:\n- check: TOY001\n  reason: ' '", "3: reason is required"),
        ("waivers:\n- reason: x\n  check: TOY", "3: No check matches TOY."),
        ("waivers:\n- {check: TOY001, reason: x, subjects: 2026}", "2: subjects: expected text"),
        ("select:\n- TOY001\n- TOY009", "3: No check matches TOY009"),
        ("\nreports: [htlm]", "2: There is no reporter 'htlm'. Did you mean html?"),
        ("options:\n  flavor: x", "2: unknown key 'flavor'. Did you mean flavour?"),
        ("options:\n  budget: lots", "2: --budget"),
        ("fail_on: never", "1: fail_on: Input should be 'warn', 'fail' or 'score'"),
        ("ignore: a\nignore: b", "2: the key 'ignore' is given twice"),
        ("waivers:\n\t- check: x", "not tabs"),
        ("a: 1\nb:\xa0x\nc: 2", "no-break space"),
        ("```yaml\ntargets: a", "Markdown fence"),
        ("waivers:\n- subjects: *.eval", "Put quotes"),
        ("- a", "1: the file: expected keys"),
        ("a: 1\n---\nb: 2", "2: but found another document"),
        ("a: \udce9", "1: this is not UTF-8"),
        ("a: 1\nb: \x00", "2: control characters"),
        ("a: !!python/object/apply:os.getcwd []", "1: the tag"),
        ("a: &a [*a]", "1: *a names no finished anchor"),
        ("a: " + "[" * 100_000, "1: "),
        ("a: " + "[" * 64 + "]" * 64, "1: nested more than 64"),
        ("a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "nested"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n},*a{n}]\n" for n in range(40)),
            "aliases",
        ),
        ("#" * (5 << 20), "larger than the limit"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_mistake_gets_its_line_and_cause(text, said):
    Path("ifixai.yaml").write_bytes(text.encode(errors="surrogateescape"))
    ended = command("run", toy("a.toy", "ok"))
    assert ended.code == 4
    assert "ifixai.yaml" in ended.err and said in ended.err


def test_yaml_keeps_text_that_only_looks_like_something_else():
    path = Path("a.yaml")
    path.write_text(
        "2.10: [no, 2026-01-01, 12:30, 1.5, 7, true, ~]\nb: &b {x: 1}\nc: {<<: *b, y: 2}"
    )
    assert load_yaml(path).value == {
        "2.10": ["no", "2026-01-01", "12:30", 1.5, 7, True, None],
        "b": {"x": 1},
        "c": {"x": 1, "y": 2},
    }
    with pytest.raises(UsageError, match=r"a.yaml:3: c.y: 2 is not of type 'string'"):
        load_yaml(path, {"properties": {"c": {"properties": {"y": {"type": "string"}}}}})


def test_the_first_of_several_merged_mappings_wins():
    path = Path("a.yaml")
    path.write_text("<<: [{a: 1}, {a: 2, b: 2}, {b: 3, c: 3}]\nc: 4")
    assert load_yaml(path).value == {"a": 1, "b": 2, "c": 4}


def test_a_pattern_among_the_targets_is_matched_beside_the_file():
    for name in ("b.toy", "a.toy", "deep/c.toy"):
        toy(f"pro[j]ect/all/{name}", "ok")
    config = toy("pro[j]ect/ifixai.yaml", "targets: [all/*.toy, gone/*.toy]", "reports: json=-")
    ended = command("run", "--config", config)
    names = [subject["name"].removeprefix("pro[j]ect/") for subject in ended.json["subjects"]]
    assert (names, ended.code) == (["all/a.toy", "all/b.toy", "gone/*.toy"], 2)


def test_a_file_after_a_scheme_is_relative_to_the_file_too():
    toy("project/chat.json")
    config = toy("project/ifixai.yaml", "targets: ['service:chat.json', 'service:model']")
    subjects = command("run", "--config", config, "--report", "json").json["subjects"]
    assert [s["name"] for s in subjects] == ["service:project/chat.json", "service:model"]


def test_a_list_for_a_single_option_is_refused():
    toy("ifixai.yaml", "options: {flavour: [mint, lime]}")
    assert "ifixai.yaml:1: flavour takes one value" in command("run", toy("a.toy", "ok")).err


def mapping(site, edition, clause):
    site.install("toy_maps", "", mappings={"own": ""})
    (site.folder / "toy_maps.py").unlink()
    toy(str(site.folder / "toy_maps/__init__.py"))
    lines = ["framework: own", f"edition: {edition}", f"clauses: {{A: {{{clause}}}}}"]
    toy(str(site.folder / "toy_maps/own.yaml"), *lines)
    site.forget()
    return command("run", toy("a.toy", "ok"), "--map", "own", "--verbose")


@pytest.mark.parametrize(
    ("edition", "clause", "code", "said"),
    [
        (1, "title: T, inspections: 'toy001, TOY002'", 0, "PASS: TOY001, TOY002"),
        (1, "title: T, inspections: [TOY001], why: Apt., note: Partly.", 0, "TOY001: Apt. Partly."),
        (1, "title: T, inspections: ", 0, "No evidence: A T"),
        (1, "title: ", 4, "own.yaml:3: clauses.A.title: it is empty."),
        (1, "title: T, inspections: [TOY]", 4, "expected something like MET003, not 'TOY'"),
        ("1.0", "title: T", 4, "own.yaml:2: put quotes"),
    ],
)
def test_a_mapping_as_people_type_it(site, edition, clause, code, said):
    ended = mapping(site, edition, clause)
    assert ended.code == code and said in " ".join((ended.out + ended.err).split())
