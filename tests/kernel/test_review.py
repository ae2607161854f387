"""What a reviewer does with a run folder and a public key."""

import os
import shutil
import subprocess

import pytest

from ifixai import read_run
from tests.support.toy import command, toy

PACK = '''
@inspection("TOY001", worst=FAIL, scan=lambda item: item == "bad")
def check(subject, facts):
    """Title."""
    if facts:
        yield Finding("bad")
'''


@pytest.fixture(autouse=True)
def key(site):
    """The line that `keygen` printed for the key that signed the folder `run`."""
    site.pack(PACK)
    toy("all/1.toy", "series", "replaced")
    toy("all/2.toy", "series", "bad")
    line = command("keygen", "team.key").out.strip()
    command("run", "all", "--key", "team.key", "--out", "run")
    return line


def test_valid_is_not_mistaken_for_a_pass(key):
    ended = command("verify", "run", "--key", key)
    assert ended.code == 0 and "verdict FAIL" in ended.out and f"signed by {key}" in ended.out
    assert command("verify", "run", "--key", command("keygen", "other").out.strip()).code == 1


def test_a_file_is_tied_to_the_run_by_its_bytes():
    shutil.copy("all/2.toy", "renamed")
    ended = command("verify", "run", "--file", "renamed")
    assert ended.code == 0 and "renamed was audited as all/2.toy" in ended.out


@pytest.mark.parametrize("content", [("series", "good"), ("series", "replaced")])
def test_an_edited_or_superseded_file_is_a_mismatch(content):
    flags = ["--file", "all/2.toy", "--file", toy("held", *content)]
    ended = command("verify", "run", *flags)
    assert ended.code == 1 and "held is not among" in ended.out and "VALID" not in ended.out
    assert command("verify", "run", *flags, "--json").json["status"] == "invalid"


def test_the_head_exposes_a_run_that_the_key_holder_made_again():
    head = read_run("run").head
    assert command("verify", "run", "--head", head.upper()).code == 0
    command("run", "all", "--key", "team.key", "--out", "again")
    assert command("verify", "again", "--key", "team.key.pub", "--head", head).code == 1


def test_files_that_travel_in_the_folder_are_not_passed_off_as_signed():
    assert "NOT" not in command("verify", "run").out
    toy("run/report.html", "VERDICT: PASS")
    assert "NOT report.html" in command("verify", "run").out


def test_a_report_without_a_key_says_that_the_origin_is_unknown():
    assert "Origin not checked" in command("report", "run").err
    assert command("report", "run", "--key", "team.key.pub").err == ""


def test_the_page_gives_each_files_digest():
    page = command("report", "run", "--report", "html").out
    assert read_run("run").subjects[1].sha256 in page


def test_the_folder_above_a_run_points_to_it():
    assert "Did you mean run?" in command("verify", ".").err


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_run_survives_a_checkout_that_converts_line_ends():
    def git(*words):
        subprocess.run(["git", "-c", "core.autocrlf=true", *words], check=True, capture_output=True)

    git("init")
    git("add", "run", "team.key.pub")
    git("checkout-index", "--all", "--prefix", f"{os.getcwd()}/clone/")
    assert command("verify", "clone/run", "--key", "clone/team.key.pub").code == 0


def test_verify_says_what_a_pass_set_aside(site):
    site.pack(PACK.replace("TOY001", "TOY002"), module="toy_second")
    toy("all/1.toy", "series", "bad")
    toy("ifixai.yaml", "ignore: TOY002", "waivers: [{check: TOY001, reason: Known.}]")
    command("run", "all", "--out", "lenient")
    said = command("verify", "lenient").out
    assert "verdict PASS (results waived: 1, checks left out: 1)" in said
