"""What someone gets wrong in a first contract, and what they are told."""

import pytest

from ifixai.keys import create_key, key_text
from tests.support import cli
from tests.support.gate import ECHO_SERVER, PAY_250, Site, Wire, ix


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ('approver lead key "-----BEGIN PUBLIC KEY-----\nMCowBQ', "not the text of the .pub file"),
        ('deny t when args.path.endswith(".env")', 'glob(x, "*.txt")'),
        ("allow t when within(args.path, root)", "set it with 'let'"),
    ],
)
def test_an_error_says_what_to_write(tmp_path, source, hint):
    done = ix("check", Site(tmp_path, source).contract)
    assert done.status == 2
    assert hint in done.err


@pytest.mark.parametrize(("text", "warns"), [("{root}/*", True), ("{other}/*", False)])
def test_a_placeholder_in_a_condition_is_pointed_out(tmp_path, text, warns):
    site = Site(tmp_path, f'let root = "/a"\ndeny t when glob(args.path, "{text}")')
    done = ix("check", site.contract)
    assert done.status == 0
    assert (":2:1: warning: '{root}' is not filled in" in done.err) == warns


def test_decide_and_gate_warn_of_lines_that_guard_nothing(tmp_path):
    site = Site(tmp_path, "allow t reason small when args.n < 5\nrequire human_approval")
    decided = site.decide("t", {"n": 9})
    gated = cli("ix", "gate", site.contract, "--", *ECHO_SERVER, tmp_path / "log", input="")
    assert (decided.out, gated.stdout) == ("allow\n", "")
    for stderr in decided.err, gated.stderr:
        assert ":1:1: warning: this rule allows always" in stderr
        assert ":2:1: warning: this line holds no call" in stderr


@pytest.mark.parametrize(
    ("tool", "hints"),
    [("read", True), ("mcp__fs__raed", True), ("mcp__fs__read", False), ("zip", False)],
)
def test_decide_suggests_the_name_that_the_contract_uses(tmp_path, tool, hints):
    done = Site(tmp_path, "allow mcp__fs__read when false").decide(tool, {})
    assert done.out == "deny\n"
    assert ("did you mean 'mcp__fs__read'?" in done.err) == hints


def test_a_key_that_is_no_approver_is_shown_as_a_contract_would_name_it(tmp_path):
    site, other = Site(tmp_path), create_key(tmp_path / "other.key")
    Wire(site).call(*PAY_250)
    request = site.pending()[0][0]
    done = ix("approve", request, "--state", site.state, "--key", tmp_path / "other.key", "--yes")
    assert done.status == 2
    assert key_text(other.public_key()) in done.err
