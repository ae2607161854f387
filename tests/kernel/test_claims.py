"""Targets that a provider recognises by content, with several files and several subjects."""

import hashlib
import os
import pickle
from pathlib import Path

import pytest

import ifixai
from ifixai import _storage
from tests.support.toy import command, records, statuses, toy

SHELF = """
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
import os, ifixai

@dataclass
class Book:
    name: str
    files: dict
    parts: tuple
    details: dict
    sha256: None = None

def find(files, options):
    for file in files:
        if (head := file.head(5)) == b"crash":
            raise KeyError("finder bug")
        if head in (b"shelf", b"notes"):
            found = [f for f in file.parent.children() if f.head(5) in (b"shelf", b"notes")]
            shelf = next(each for each in found if each.head(5) == b"shelf")
            yield ifixai.Claim(shelf.name, found, "a note")

def open_claim(claim, options):
    with open(os.environ["OPENED"], "a") as tally:
        tally.write(claim.note + "\\n")
    contents = {}
    for file in claim.files:
        with ifixai.local_path(file.name) as path:
            contents[file.name] = path.read_bytes()
    files = {name: sha256(content).hexdigest() for name, content in contents.items()}
    titles = contents[claim.name].decode().splitlines()[1:]
    for title in titles:
        if title == "damaged":
            raise ifixai.Unreadable("a book is damaged")
        name = claim.name if len(titles) == 1 else f"{claim.name}#{title}"
        yield Book(name, files, (partial(list, [title]),), {"title": title})

@ifixai.provider("toy", claims=ifixai.Claims(find, open_claim))
def open_shelf(target, options):
    raise ifixai.NotASubject("no shelf", fix="Name a shelf.")
    yield
"""
PACK = '''
@inspection("TOY001", worst=FAIL, scan=lambda title: title)
def titles(book, found):
    """Titles are good."""
    if found == [os.environ.get("STOP_AT")]:
        raise Stop("enough")
    if found == ["lost"]:
        raise Unverified("its pages are lost")
    if found == ["bad"]:
        yield Finding("bad title")

@inspection("TOY002", worst=WARN, across=lambda book: book.name)
def many(names):
    """There are few."""
    yield Measure("books", len(names), len(names))

@inspection("TOY003", worst=WARN)
def dust(book):
    """There is no dust."""
    if book.details.get("title") == "dusty":
        yield Finding("dust")
'''


@pytest.fixture
def opened(site, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENED", str(tmp_path / "opened"))
    site.install("toy_shelf", SHELF, providers={"shelf": "open_shelf"})
    site.pack(PACK)
    toy("room/a.txt", "shelf", "one", "bad", "three")
    toy("room/b.md", "notes")
    return lambda: (tmp_path / "opened").read_text().splitlines()


def names(run):
    return [subject.name for subject in run.subjects]


ALL = ["room/a.txt#one", "room/a.txt#bad", "room/a.txt#three"]


@pytest.mark.parametrize("typed", [["room"], ["room/b.md"], ["room/a.txt", "room/b.md", "./room"]])
def test_any_way_to_a_claim_gives_each_subject_once_from_one_opening(opened, typed):
    toy("room/readme.txt", "hello")
    run = ifixai.audit(typed)
    assert names(run) == ALL
    assert opened() == ["a note"]
    assert run.status == "FAIL"
    assert run.results[-1].measures[0].value == 3
    assert run.subjects[0].files["room/b.md"] == hashlib.sha256(b"notes").hexdigest()


def test_a_provider_may_give_its_own_advice_on_what_it_cannot_read(opened):
    (finding,) = ifixai.audit(toy("x.shelf", "junk")).results[0].findings
    assert finding.fix == "Name a shelf."


def test_a_suffix_keeps_its_provider(opened):
    toy("other/x.toy", "shelf", "one", "two")
    assert names(ifixai.audit("other")) == ["other/x.toy"]


def test_a_named_subject_is_the_only_one(opened):
    run = ifixai.audit(["room/a.txt#one", "room/b.md#three"])
    assert (names(run), run.status, len(opened())) == ([ALL[0], ALL[2]], "PASS", 1)
    assert names(ifixai.audit(["room/a.txt#one", "room"])) == ALL


def test_a_subject_that_is_not_there_fails_and_the_others_are_named(opened):
    run = ifixai.audit("room/a.txt#two")
    assert run.status == "FAIL"
    assert "It holds room/a.txt#one," in run.results[0].findings[0].message


def test_damage_after_a_sound_subject_fails_the_target(opened):
    toy("room/a.txt", "shelf", "one", "damaged")
    run = ifixai.audit("room")
    assert (names(run), run.status) == (["room/a.txt#one", "room/a.txt"], "FAIL")


def test_a_fault_while_looking_is_an_error(opened):
    toy("room/c.txt", "crash")
    run = ifixai.audit("room")
    assert run.status == "ERROR"
    assert "finder bug" in run.results[0].reason


def test_a_file_that_cannot_be_looked_at_is_an_error(opened, monkeypatch):
    toy("hall/secret.txt", "shelf")

    def guarded(path, mode):
        if path.endswith("secret.txt"):
            raise PermissionError(13, "Permission denied")
        return open(path, mode)

    monkeypatch.setattr(_storage, "open", guarded, raising=False)
    assert ifixai.audit(["room/a.txt#one", "hall"]).status == "ERROR"


def test_a_file_that_we_may_not_read_is_an_error_and_no_fault_of_its_own(opened, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    for target in (toy("a.toy", "fine"), "room"):
        run = ifixai.audit(target)
        assert run.status == "ERROR" and "no permission to read" in run.results[0].reason


def test_a_target_with_many_subjects_packs_its_records(opened):
    toy("room/a.txt", "shelf", *map(str, range(100)))
    command("run", "room", "--out", "run")
    assert (len(records("run", "results")), len(results("run")), len(opened())) == (90, 201, 1)


def test_verify_knows_every_file_and_replay_notices_a_change(opened):
    command("run", "room", "--out", "run")
    assert command("verify", "run", "--file", "room/b.md", "--file", "room/a.txt").code == 0
    command("replay", "run", "--out", "same")
    assert statuses(ifixai.read_run("same"))["IFX004"] == "PASS"
    toy("room/b.md", "notes, edited")
    assert command("verify", "run", "--file", "room/b.md").code == 1
    command("replay", "run", "--out", "other")
    assert statuses(ifixai.read_run("other"))["IFX004"] == "FAIL"


def results(folder):
    return [(r.subjects, r.inspection, r.status) for r in ifixai.read_run(folder).results]


def test_resume_from_every_record_gives_the_same_results(opened):
    command("run", "room", "--out", "whole")
    lines = Path("whole/manifest.jsonl").read_bytes().splitlines(keepends=True)
    expected = results("whole")
    for kept in range(1, len(lines)):
        Path("whole/manifest.jsonl").write_bytes(b"".join(lines[:kept]))
        finished = any(b'"type":"finished"' in line for line in lines[:kept])
        assert ifixai.read_run("whole").pending == (not finished)
        assert command("resume", "whole").code == 2
        assert results("whole") == expected
        assert len(records("whole", "subject")) == 3


def test_resume_refuses_a_changed_file(opened, monkeypatch):
    monkeypatch.setenv("STOP_AT", "three")
    assert command("run", "room", "--out", "run").code == 3
    toy("room/b.md", "notes, edited")
    assert "room/b.md has changed" in command("resume", "run").err


def test_workers_give_the_same_results(opened):
    for room in "bcde":
        toy(f"room/{room}/a.txt", "shelf", "one", "two")
    command("run", "room", "--out", "one", "--jobs", "1")
    command("run", "room", "--out", "two", "--jobs", "2")
    assert results("one") == results("two")
    assert len(ifixai.read_run("two").subjects) == 11


def test_claims_work_in_remote_storage(opened, monkeypatch):
    url = f"file://{os.getcwd()}/room"
    assert names(ifixai.audit(f"{url}/b.md#bad")) == [f"{url}/a.txt#bad"]
    monkeypatch.setenv("STOP_AT", "three")
    assert command("run", url, "--out", "run").code == 3
    monkeypatch.delenv("STOP_AT")
    assert command("resume", "run").code == 2
    assert names(ifixai.read_run("run")) == [f"{url}{name[4:]}" for name in ALL]


def test_open_targets_gives_the_subjects_of_a_kind(opened):
    assert [book.name for book in ifixai.open_targets("room", {}, "toy")] == ALL
    assert list(ifixai.open_targets("room", {}, "log")) == []
    with pytest.raises(ifixai.Unreadable, match=r"gone\.toy: no such file"):
        list(ifixai.open_targets("gone.toy", {}, "toy"))
    faults = []
    found = ifixai.open_targets(
        ["gone.toy", "room"], {}, "toy", on_error=lambda *f: faults.append(f)
    )
    assert (len(list(found)), faults[0][0]) == (3, "gone.toy")


def test_a_file_knows_its_neighbours(opened):
    toy("room/.hidden", "x")
    toy("room/deep/c.txt", "x")
    room = pickle.loads(pickle.dumps(ifixai.File("room/a.txt").parent))
    assert [(f.name, f.is_folder) for f in room.children()] == [
        ("room/a.txt", False),
        ("room/b.md", False),
        ("room/deep", True),
    ]
    assert [f.name for f in room.walk()] == ["room/a.txt", "room/b.md", "room/deep/c.txt"]
    assert [f.name for f in room.parent.children()] == ["room"]


@pytest.mark.parametrize(
    ("other", "flags", "code"),
    [
        ("one", [], 3),
        ("one", ["--exit-zero"], 3),
        ("dusty", [], 1),
        ("dusty", ["--fail-on", "fail"], 3),
        ("dusty", ["--exit-zero"], 0),
        ("bad", [], 2),
    ],
)
def test_an_unverified_result_never_passes(opened, other, flags, code):
    toy("room/a.txt", "shelf", "lost", other)
    assert command("run", "room", "--out", "run", *flags).code == code
    run = ifixai.read_run("run")
    assert run.results[0].unverified
    assert records("run", "seal")[0]["body"]["status"] == run.status != "PASS"


def test_a_plugins_own_group_loads_lazily_and_is_in_the_census(opened, site):
    site.install("toy_inks", "RED = 1", inks={"red": "RED", "blue": "BLUE"})
    inks = ifixai.plugins("inks")
    assert (list(inks), inks["red"], inks.get("green")) == (["blue", "red"], 1, None)
    with pytest.raises(Exception, match=r"blue .* failed to load"):
        inks["blue"]
    assert ifixai.audit("room").plugins["toy_inks"] == "1.0"


def test_a_run_prints_as_one_line(opened):
    assert repr(ifixai.audit("room")) == "<Run FAIL: 3 subjects, 7 results>"
