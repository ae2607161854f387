import json

import pytest

from ifixai_inspections.logs._roster import UNKNOWN, Roster
from ifixai_inspections.logs.across import same_samples, same_settings
from tests.support.checks import judged_by, outcome, results, scored
from tests.support.logs import DROP, sample, write_log

IDS = ["XRN001", "XRN002", "XRN003", "XRN004", "XRN005"]


@pytest.fixture
def across(tmp_path):
    def run(id, *logs):
        paths = [
            write_log(tmp_path / f"{n}.eval", **log) for n, log in zip("abcd", logs, strict=False)
        ]
        return results(*paths, select=[id])[id]

    return run


def judge(model):
    return {"samples": [sample(1, events=judged_by(model))]}


def setting(**config):
    return {"plan": {"config": config}}


def config(**values):
    return {"eval": {"config": values}}


@pytest.mark.parametrize("id", IDS)
def test_only_logs_of_one_task_are_compared(across, id):
    odd = judge("elm") | setting(seed=9, top_p=1) | {"eval": {"task": "other", "task_version": 2}}
    assert across(id, judge("oak"), odd).status.name == "NOT_CHECKED"
    assert across(id, judge("oak"), odd, judge("oak")).status.name == "PASS"


def test_other_judges(across):
    assert outcome(across("XRN001", judge("elm"), judge("oak"), judge("oak"), {})) == (
        "WARN sums: the judges of match differ: oak in 2 logs, elm in a.eval"
    )
    assert outcome(across("XRN001", judge("oak"), {})) == "NOT_CHECKED"


def test_other_settings_name_only_the_logs_that_set_them(across):
    result = across("XRN002", setting(top_p=0.5), {}, setting(top_p=1.0))
    assert outcome(result) == "WARN sums: top_p differs: 0.5 in a.eval, 1 in c.eval"
    assert [name[-6:] for name in result.findings[0].subjects] == ["a.eval", "c.eval"]


@pytest.mark.parametrize("other", [setting(temperature=0), setting(top_p=1, max_connections=2)])
def test_equal_or_absent_settings_do_not_differ(across, other):
    assert outcome(across("XRN002", setting(max_connections=9), other)) == "PASS"


def test_a_setting_pinned_on_one_side(across):
    assert outcome(across("XRN003", setting(top_p=1), {})) == (
        "WARN sums: top_p is pinned only in part: set in a.eval, not set in b.eval"
    )
    assert outcome(across("XRN003", setting(top_p=1), setting(top_p=0.5))) == "PASS"


def listing(ids):
    return {"samples": [], "eval": {"dataset": {"sample_ids": ids}}}


def test_other_ids(across):
    assert outcome(across("XRN004", {"samples": scored(*"CCC")}, listing([2, 3, 4, 5]))) == (
        "WARN sums: only 2 of 5 samples are in every log (not ids 1, 4, 5): "
        "3 samples in a.eval, 4 samples in b.eval"
    )
    assert outcome(across("XRN004", {}, listing(["2", "1"]))) == "PASS"
    assert outcome(across("XRN004", {}, listing(DROP))) == "NOT_CHECKED"


CHOICE = {"choices": ["x", "y"], "target": "A"}


@pytest.mark.parametrize(
    ("one", "other", "differs"),
    [
        ({}, {"input": "Another question"}, True),
        ({}, {"target": "5"}, True),
        ({}, {"input": "", "target": ""}, False),
        ({"input": "x", "target": "y"}, {"input": "y", "target": "x"}, True),
        (CHOICE, CHOICE | {"choices": ["x", "z"]}, True),
        (CHOICE, CHOICE | {"target": "B"}, True),
        (CHOICE, {"choices": ["y", "x"], "target": "B"}, False),
        ({"input": "a  b", "target": ["4", "5"]}, {"input": "a b", "target": ["5", "4"]}, False),
        ({}, {"target": ["4"], "metadata": {"a": 1}}, False),
    ],
)
def test_other_content_under_one_id(across, one, other, differs):
    logs = {"samples": [sample(1), sample(2, **one)]}, {"samples": [sample(2, **other), sample(1)]}
    warning = "WARN sums: 1 sample had another question or target in some logs (id 2)"
    assert outcome(across("XRN004", *logs)) == (warning if differs else "PASS")


@pytest.mark.parametrize(
    "ids",
    [
        [],
        ["7", "8", "9", "10", "12", "13"],
        ["0", "00", "01", "1", "2", "02"],
        ["q-098", "q-099", "q-100", "r-101", "r-102"],
        ["-1", "-2", "", "a", "1a", "2a", "²", "³", "\ud800"],
        ["9" * 18, "1" + "0" * 18, "9" * 5000, "1" + "0" * 5000],
    ],
)
def test_a_roster_gives_back_every_id_and_digest(ids):
    digests = [2**32 - 1 - 997 * n for n in range(len(ids))]
    assert list(Roster.of(ids, digests).digests()) == list(zip(ids, digests, strict=True))


@pytest.mark.parametrize("form", ["{}", "HumanEval/{}", "q{:04}"])
def test_numbered_samples_take_under_six_bytes_each(form):
    roster = Roster.of([form.format(n) for n in range(400)], range(400))
    assert len(json.dumps(roster)) < 5.5 * 400


@pytest.mark.parametrize(("third", "changed"), [(0xFFFFFFFF, []), (UNKNOWN, []), (5, [["3"]])])
def test_a_summary_from_release_1_1_0_is_compared_with_one_of_today(third, changed):
    kin = {"task": "t", "kin": ["inspect", "", 1]}
    old = kin | {"ids": '["1","2","3"]', "digests": "0000002a--------ffffffff"}
    new = kin | Roster.of(["1", "2", "3"], [42, 7, third])._asdict()
    assert [finding.data["ids"] for finding in same_samples.body({"a": old, "b": new})] == changed


@pytest.mark.parametrize(
    ("other", "what"),
    [
        ({"eval": {"task_version": 2}}, "task_version"),
        ({"samples": [sample(1, scorer="includes")]}, "scorers"),
        (config(epochs=2), "epochs"),
        (config(epochs_reducer=["max"]), "epochs_reducer"),
        (config(epochs_reducer=[]), "epochs_reducer"),
        *(
            (config(**{f"{kind}_limit": 5}), f"{kind}_limit")
            for kind in ("message", "token", "turn", "time", "working", "cost")
        ),
    ],
)
def test_another_protocol(across, other, what):
    [finding] = across("XRN005", {}, other).findings
    assert finding.message.startswith(f"sums: they differ in {what}: ")


@pytest.mark.parametrize(
    "other",
    [
        config(epochs=DROP, epochs_reducer=["mean"], max_samples=9, time_limit=None),
        {"eval": {"model": "acme/other", "task_version": DROP}},
        {"eval": {"scorers": DROP}},
        {"eval": {"scorers": DROP}, "results": DROP},
    ],
)
def test_the_same_protocol(across, other):
    assert outcome(across("XRN005", {}, other)) == "PASS"


def test_ten_thousand_logs_that_all_differ_give_one_short_finding():
    settings = {
        f"{n}.eval": {"task": "t", "kin": ["inspect", "", 1], "values": {"seed": str(n)}}
        for n in range(10_000)
    }
    samples = {
        f"{n}.eval": {"task": "t", "kin": ["inspect", "", 1], "ids": f'["{n}"]', "digests": "0" * 8}
        for n in range(10_000)
    }
    for check, summaries in ((same_settings, settings), (same_samples, samples)):
        [finding] = check.body(summaries)
        assert len(finding.message) < 200
        assert len(finding.subjects) == 10_000


@pytest.mark.parametrize(
    ("folder", "changes", "expected"),
    [
        ("ours", {"created": "2024-01-01T00:00:00"}, "WARN"),
        ("theirs", {"created": "2026-01-10T00:00:00"}, "WARN"),
        ("theirs", {"created": DROP}, "WARN"),
        ("theirs", {"created": "2024-01-01T00:00:00"}, "NOT_CHECKED"),
        ("theirs", {"dataset": {"name": "another"}}, "NOT_CHECKED"),
    ],
)
def test_logs_that_only_share_a_name_are_not_compared(tmp_path, folder, changes, expected):
    for name in {"ours", folder}:
        (tmp_path / name).mkdir()
    a = write_log(tmp_path / "ours" / "a.eval", **setting(top_p=0.5))
    b = write_log(tmp_path / folder / "b.eval", **setting(top_p=1), eval=changes)
    assert results(a, b, select=["XRN002"])["XRN002"].status.name == expected
