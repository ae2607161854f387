import json

import pytest

from tests.support.gate import PAY_5, READ_SECRET, SEND_MAIL, Site, Wire, ix

SECRET = json.dumps({"tool": READ_SECRET[0], "args": READ_SECRET[1]})


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def with_history(site, content, call=SEND_MAIL, *flags):
    (site.folder / "history.jsonl").write_bytes(content.encode())
    return site.decide(*call, "--history", site.folder / "history.jsonl", *flags)


@pytest.mark.parametrize(
    "content", [SECRET, f"\ufeff{SECRET}\r\n", f'\ufeff\n{{"tool": "pay"}}\n \n{SECRET}\r\r']
)
def test_a_history_file_counts_and_the_deciding_line_is_named(site, content):
    done = with_history(site, content)
    assert (done.status, done.out, "line 10" in done.err) == (3, "deny\n", True)


@pytest.mark.parametrize(
    "line",
    ["{", "[]", '{"args": {}}', '{"tool": "t", "arguments": {}}', '{"tool": "t", "args": []}'],
)
def test_a_bad_history_line_is_named(site, line):
    done = with_history(site, f"{SECRET}\n{line}\n")
    assert (done.status, done.out, "history.jsonl:2:" in done.err) == (2, "", True)


@pytest.mark.parametrize("text", ["", "[]", "{'a': 1}", '{"a": NaN}', '{"a": 1, "a": 2}'])
def test_bad_arguments(site, text):
    done = ix("decide", site.contract, "--tool", "pay", "--args", text)
    assert (done.status, done.out, "--args" in done.err) == (2, "", True)


def test_a_history_file_adds_to_the_state(site):
    Wire(site).call(*PAY_5)
    assert with_history(site, '{"tool": "pay"}', PAY_5).out == "allow\n"
    assert with_history(site, '{"tool": "pay"}', PAY_5, "--state", site.state).out == "deny\n"


def test_a_state_that_does_not_exist_is_said_and_not_made(site):
    done = site.decide(*PAY_5, "--state", site.state)
    assert (done.out, "no receipts" in done.err, site.state.exists()) == ("allow\n", True, False)


def test_the_state_of_another_contract_is_refused(site):
    Wire(site)
    site.contract.write_text("allow pay")
    assert site.decide(*PAY_5, "--state", site.state).status == 2


def test_cwd(site):
    call = "mcp__fs__read", {"path": "a.py"}
    assert [site.decide(*call, *flags).status for flags in ([], ["--cwd", "/repo"])] == [3, 0]
