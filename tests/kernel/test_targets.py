import os

import pytest

from ifixai import UsageError, audit
from tests.support.toy import command, toy

PACK = '''
@inspection("TOY001", worst=FAIL, scan=lambda item: item if item == "bad" else None)
def check(subject, facts):
    """Title."""
    yield from map(Finding, facts)
'''


@pytest.fixture(autouse=True)
def pack(site):
    site.pack(PACK)


def names(run):
    return [subject.name for subject in run.subjects]


def test_folders_are_searched_in_order_without_hidden_or_foreign_files():
    for name in (
        "z.toy",
        "süb dir/A.TOY",
        "a.toy",
        ".hidden/a.toy",
        "._a.toy",
        "a.txt",
        "a.service",
    ):
        toy(f"all/{name}", "a")
    toy("all/side.toy", "other")
    run = audit(["all"])
    assert names(run) == ["all/a.toy", "all/z.toy", "all/süb dir/A.TOY"]
    assert (run.skipped, run.status) == ({"all/side.toy": "other"}, "PASS")


def test_links_that_loop_end_and_a_file_reached_twice_is_one_subject():
    toy("all/a.toy", "a")
    os.symlink("..", "all/up")
    os.symlink("a.toy", "all/b.toy")
    assert names(audit(["all", "./all/a.toy"])) == ["./all/a.toy"]


def test_a_dangling_link_is_unreadable():
    toy("all/a.toy", "a")
    os.symlink("self.toy", "all/self.toy")
    assert audit(["all"]).status == "FAIL"


def test_a_folder_that_cannot_be_listed_is_an_error(monkeypatch):
    toy("all/a.toy", "a")
    toy("all/locked/b.toy", "bad")
    real = os.scandir

    def scandir(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    (error,) = (result for result in audit(["all"]).results if result.status == "ERROR")
    assert (error.subjects, "Permission denied" in error.reason) == (("all/locked",), True)


def test_a_name_that_is_not_utf8_can_be_recorded_and_reported():
    toy(os.fsdecode(b"all/caf\xe9.toy"), "bad")
    ended = command("run", "all", "--report", "json")
    assert (ended.code, ended.json["subjects"][0]["name"]) == (2, "all/caf?.toy")


def test_an_empty_folder_checks_nothing():
    os.mkdir("empty")
    ended = command("run", "empty", "--exit-zero")
    assert ended.code == 3 and "Found nothing" in ended.err


def test_a_superseded_subject_is_kept_but_does_not_count_unless_it_is_named():
    files = [toy("all/1.toy", "series", "bad"), toy("all/2.toy", "series", "good")]
    run = audit(["all"], out="run")
    assert [subject.superseded_by for subject in run.subjects] == ["all/2.toy", None]
    assert (run.status, len(run.results)) == ("PASS", 1)
    assert audit(files).status == "FAIL"


def test_a_mistyped_scheme_gets_a_suggestion_but_a_file_with_a_colon_opens():
    with pytest.raises(UsageError, match=r"Did you mean service\?"):
        audit(["servise:x"])
    assert audit([toy("run-12:30.toy", "a")]).status == "PASS"


@pytest.mark.parametrize(
    "url",
    [
        "s3://id:hunter2@logs/a",
        "s3://id:hunter2/x@logs/a",
        "https://hunter2@localhost/a.eval",
        "s3://logs/a.eval?Signature=hunter2",
    ],
)
def test_a_url_with_a_credential_is_refused_without_repeating_it(url):
    ended = command("run", url)
    assert ended.code == 4 and "hunter2" not in ended.err + ended.out


def test_a_pipe_in_a_folder_fails_without_being_opened():
    toy("all/a.toy", "a")
    os.mkfifo("all/pipe.toy")
    (failed,) = (result for result in audit(["all"]).results if result.status == "FAIL")
    assert "a pipe" in failed.findings[0].message


def test_names_that_would_be_recorded_alike_are_refused():
    toy(os.fsdecode(b"all/\xe8.toy"), "bad")
    toy(os.fsdecode(b"all/\xe9.toy"), "a")
    with pytest.raises(UsageError, match="Rename"):
        audit(["all"])


def test_an_empty_folder_beside_other_targets_is_no_pass():
    os.mkdir("empty")
    toy("all/a.toy", "a")
    assert audit(["all", "./all"]).status == "PASS"
    (error,) = (r for r in audit(["empty", "all"]).results if r.status == "ERROR")
    assert (error.subjects, error.reason[:18]) == (("empty",), "Nothing to inspect")
