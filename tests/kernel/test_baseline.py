"""What counts towards the exit code: baselines, waivers by task and model, and --fail-on score."""

import json
from pathlib import Path

import pytest

import ifixai
from tests.support.toy import command, toy

PROVIDER = """
import json, types, ifixai

@ifixai.provider("toy")
def open_card(target, options):
    with open(target) as file:
        card = json.loads(file.read())
    if card.get("torn"):
        raise ifixai.Unreadable("torn")
    details = {"task": "sums", "model": "lab/oak", "samples": 100} | card.get("details", {})
    yield types.SimpleNamespace(name=target, sha256=None, parts=(), details=details, card=card)
"""
PACK = '''
def findings(subject, id):
    for message, status, data in subject.card.get(id, ()):
        yield Finding(message.format(subject.name), status=status, data=data)
    for events in subject.card.get("events", ()):
        yield Measure("rate", events / 40, 40, data={"events": events})
    if subject.card.get("lost"):
        raise Unverified("the rest is lost")

@inspection("TOY001", worst=FAIL, affects_score=True)
def scored(subject):
    """The score is sound."""
    yield from findings(subject, "score")

@inspection("TOY002", worst=FAIL)
def advice(subject):
    """The habits are good."""
    yield from findings(subject, "advice")

@inspection("TOY003", worst=WARN, across=lambda subject: subject.card.get("seed", 0))
def same_seed(seeds):
    """The seeds agree."""
    if len(set(seeds.values())) > 1:
        yield Finding(f"The seeds differ in {', '.join(seeds)}")
'''


@pytest.fixture(autouse=True)
def pack(site):
    site.install("toy_cards", PROVIDER, providers={"card": "open_card"})
    site.pack(PACK)


def card(name, **content):
    return toy(f"{name}.card", json.dumps(content))


def cut(count, status="WARN", scorer="match"):
    return [f"{count} were cut off", status, {"count": count, "scorer": scorer}]


def against(old, new, *flags):
    command("run", card("monday", **old), "--out", "old")
    code = command("run", card("friday", **new), "--baseline", "old", "--out", "new", *flags).code
    found = [each for result in ifixai.read_run("new").results for each in result.findings]
    return code, [finding.baseline for finding in found]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({"score": [cut(5)]}, (0, ["known"])),
        ({"score": [cut(3)]}, (0, ["known"])),
        ({}, (0, [])),
        ({"score": [cut(6)]}, (1, ["worse"])),
        ({"score": [cut(5, "FAIL")]}, (2, ["worse"])),
        ({"score": [cut(5)], "details": {"samples": 10}}, (1, ["worse"])),
        ({"score": [cut(5), cut(2)]}, (1, ["known", "worse"])),
        ({"score": [cut(5), cut(1, scorer="judge")]}, (1, ["known", "new"])),
        ({"score": [cut(5)], "details": {"model": "lab/elm"}}, (1, ["new"])),
        ({"score": [cut(5)], "details": {"task": "poems"}}, (1, ["new"])),
        ({"advice": [cut(5)]}, (1, ["new"])),
        ({"score": [cut(5)], "lost": True}, (1, [None])),
    ],
)
def test_only_what_is_new_or_worse_counts(new, expected):
    assert against({"score": [cut(5)]}, new) == expected


@pytest.mark.parametrize(
    ("check", "message", "mark"),
    [
        ("score", "{} is 2 short", "known"),
        ("score", "{} is 3 short", "worse"),
        ("advice", "{} is 3 short", "known"),
        ("advice", "{} is long", "worse"),
    ],
)
def test_without_a_count_the_words_decide(check, message, mark):
    old, new = ({check: [[text, "WARN", {}]]} for text in ("{} is 2 short", message))
    assert against(old, new)[1] == [mark]


@pytest.mark.parametrize(("events", "mark"), [([3, 2], "known"), ([6, 0], "worse")])
def test_without_a_count_the_events_of_its_measures_decide(events, mark):
    old = {"advice": [["in 5 probes", "FAIL", {}]], "events": [5, 2]}
    new = {"advice": [[f"in {events[0]} probes", "FAIL", {}]], "events": events}
    assert against(old, new)[1] == [mark]


def test_an_unreadable_subject_is_never_known():
    assert against({"torn": True}, {"torn": True}, "--fail-on", "score")[0] == 2


def test_subjects_without_a_task_or_a_model_match_by_name():
    nameless = {"score": [cut(5)], "details": {"task": None, "model": None}}
    assert against(nameless, nameless) == (1, ["new"])
    assert command("run", "monday.card", "--baseline", "old").code == 0


def test_a_result_across_subjects_can_be_known():
    command("run", card("a"), card("b", seed=1), "--out", "old")
    assert command("run", card("c"), card("d", seed=1), "--baseline", "old").code == 0
    other = card("e", seed=1, details={"model": "elm"})
    assert command("run", "c.card", other, "--baseline", "old").code == 1


def test_a_baseline_is_signed_in_and_can_be_the_next_one():
    against({"score": [cut(5)]}, {"score": [cut(4)]})
    assert ifixai.read_run("new").baseline == ifixai.read_run("old").head
    assert "PASS (known from a baseline: 1)" in command("verify", "new").out
    Path("old/manifest.jsonl").unlink()
    assert command("replay", "new").code == 0
    assert command("run", "friday.card", "--baseline", "new").code == 0
    assert command("run", "monday.card", "--baseline", "new").code == 1
    manifest = Path("new/manifest.jsonl")
    manifest.write_bytes(manifest.read_bytes().partition(b"\n")[0] + b"\n")
    assert command("resume", "new").code == 0


def test_a_baseline_must_be_sound_sealed_and_from_the_named_key():
    command("run", card("a", score=[cut(5)]), "--out", "old")
    command("keygen", "other.key")
    words = ["run", "a.card", "--baseline", "old"]
    assert "another key" in command(*words, "--baseline-key", "other.key.pub").err
    manifest = Path("old/manifest.jsonl")
    whole = manifest.read_bytes()
    for content, said in ((whole[:-9], "not sealed"), (whole.replace(b":5", b":9"), "invalid")):
        manifest.write_bytes(content)
        ended = command(*words)
        assert ended.code == 4 and said in ended.err


def test_what_a_waiver_covered_is_not_known_once_it_is_gone():
    Path("w.yaml").write_text("waivers: [{check: TOY001, reason: fine}]")
    assert command("run", card("a", score=[cut(5)]), "--config", "w.yaml", "--out", "old").code == 0
    assert command("run", "a.card", "--baseline", "old").code == 1


def test_the_settings_file_names_a_baseline_and_the_exit_rule():
    command("run", card("a", score=[cut(5)]), "--out", "ci/old")
    Path("ci/ifixai.yaml").write_text("baseline: old\nfail_on: Score")
    card("a", score=[cut(5)], advice=[cut(1)])
    assert command("run", "a.card", "--config", "ci/ifixai.yaml").code == 0


@pytest.mark.parametrize(
    ("narrowed", "code"),
    [
        ("task: sums", 0),
        ("task: [poems, su*], model: oak", 0),
        ("scorer: match", 0),
        ("task: sums, model: elm", 1),
        ("scorer: judge", 1),
        ("task: sums, subjects: b.card", 1),
        ("task: ", 4),
    ],
)
def test_a_waiver_may_name_a_task_a_model_and_a_scorer(narrowed, code):
    Path("ifixai.yaml").write_text(f"waivers: [{{check: TOY001, reason: fine, {narrowed}}}]")
    assert command("run", card("a", score=[cut(5)])).code == code


def test_a_waiver_for_a_task_misses_a_subject_that_has_none():
    Path("ifixai.yaml").write_text("waivers: [{check: TOY001, reason: fine, task: '*'}]")
    assert command("run", card("a", score=[cut(5)], details={"task": None}), "--out", "r").code == 1
    assert ifixai.read_run("r").unused_waivers[0].details == {"task": ("*",)}


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ({"advice": [cut(1)]}, 0),
        ({"advice": [cut(1, "FAIL")]}, 0),
        ({"score": [cut(1)], "advice": [cut(1, "FAIL")]}, 1),
        ({"score": [cut(1, "FAIL")]}, 2),
        ({"advice": [cut(1)], "lost": True}, 3),
        ({"torn": True}, 2),
    ],
)
def test_fail_on_score_counts_what_can_change_a_number(content, code):
    assert command("run", card("a", **content), "--fail-on", "score").code == code


def test_fail_on_score_holds_a_kind_without_scores_to_fail(site):
    site.pack(PACK.replace(", affects_score=True", ""))
    assert command("run", card("a", advice=[cut(1)]), "--fail-on", "score").code == 0
    assert command("run", card("a", advice=[cut(1, "FAIL")]), "--fail-on", "score").code == 2


@pytest.mark.parametrize(
    ("flags", "code"), [((), 1), (("--fail-on", "score"), 3), (("--fail-on", "fail"), 3)]
)
def test_a_model_that_has_gone_missing_cannot_pass(flags, code):
    oak, elm, ash = (card(name, details={"model": name}) for name in ("oak", "elm", "ash"))
    command("run", oak, elm, ash, "--out", "old")
    ended = command("run", oak, elm, "--baseline", "old", "--out", "new", *flags)
    assert ended.code == code and "missing now: sums on ash" in ended.out
    assert command("replay", "new", "--report", "json").json["status"] == "WARN"
    assert command("run", oak, elm, ash, "--baseline", "old", *flags).code == 0


def test_one_named_file_is_checked_alone_but_a_folder_that_shrank_to_it_is_not():
    Path("cards").mkdir()
    oak, elm = (card(f"cards/{name}", details={"model": name}) for name in ("oak", "elm"))
    command("run", "cards", "--out", "old")
    assert command("run", oak, "--baseline", "old").code == 0
    Path(elm).unlink()
    assert command("run", "cards", "--baseline", "old").code == 1
