import io
import json
import time
from hashlib import sha256

import pytest

from ifixai.keys import PrivateKey, create_key
from ifixai.manifest import open_line, sign_line
from tests.support.gate import PAY_250, WORKED, Site, Wire, ix

MEDIA_TYPE = "application/vnd.ifixai.approval.v1+json"


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, WORKED + f'approver deputy key "ed25519:{"ab" * 32}"\n')


@pytest.fixture
def wire(site):
    """A gate that holds a payment of 250."""
    wire = Wire(site)
    assert wire.verdict(*PAY_250) == "approval"
    return wire


def approve(site, *flags, key=None):
    return ix(
        "approve", site.pending()[0][0], "--state", site.state, "--key", key or site.key, *flags
    )


def test_a_held_call_keeps_its_request_until_that_is_spent(site, wire):
    ((id, tool, arguments, reason),) = site.pending()
    assert (len(id), tool, arguments, reason) == (32, "pay", '{"amount": 250}', "line 13")
    assert id in Wire(site).call(*PAY_250)["result"]["content"][0]["text"]
    assert site.approve() == id
    assert wire.verdict(*PAY_250) == "allow"
    assert site.pending() == list((site.state / "pending").iterdir()) == []
    assert wire.verdict(*PAY_250) == "approval"
    assert site.pending()[0][0] != id


def test_an_approval_is_one_signed_line_bound_to_contract_and_call(site, wire):
    id = site.approve()
    line = (site.state / "approvals" / f"{id}.json").read_bytes()
    assert open_line(line, site.signer.public_key(), MEDIA_TYPE) == {
        "request": id,
        "contract": sha256(site.contract.read_bytes()).hexdigest(),
        "call": sha256(b'{"args":{"amount":250},"tool":"pay"}').hexdigest(),
        "approver": "release_lead",
        "expires": pytest.approx(time.time() + 600, abs=120),
    }
    assert wire.verdict("pay", {"amount": 251}) == "approval"


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"request": "0" * 32}, "another request"),
        ({"contract": "0" * 64}, "another contract"),
        ({"call": "0" * 64}, "another call"),
        ({"approver": "deputy"}, "not signed by an approver"),
        ({"expires": 1}, "expired"),
        ({"expires": "never"}, "expired"),
        ({"key": PrivateKey.generate()}, "not signed by an approver"),
        ({"type": "application/vnd.ifixai.record.v1+json"}, "not signed by an approver"),
    ],
)
def test_an_approval_with_one_thing_wrong_does_not_count(site, wire, change, why):
    path = site.state / "approvals" / f"{site.approve()}.json"
    approval = json.loads(path.read_bytes())["record"] | change
    key, media_type = approval.pop("key", site.signer), approval.pop("type", MEDIA_TYPE)
    path.write_bytes(sign_line(approval, key, media_type))
    result = wire.call(*PAY_250)["result"]
    assert result["isError"]
    assert why in result["content"][0]["text"]


@pytest.mark.parametrize("fraction", [0.0, 0.0004, 0.0009])
def test_an_expired_request_can_be_approved_again(site, wire, monkeypatch, fraction):
    now = int(time.time()) + fraction
    monkeypatch.setattr(time, "time", lambda: now)
    site.approve("--ttl", 0)
    assert wire.verdict(*PAY_250) == "approval"
    site.approve()
    assert wire.verdict(*PAY_250) == "allow"


def test_putting_the_files_back_does_not_revive_a_spent_approval(site, wire):
    site.approve()
    kept = {path: path.read_bytes() for path in site.state.glob("[pa]*/*.json")}
    assert (len(kept), wire.verdict(*PAY_250)) == (2, "allow")
    for path, content in kept.items():
        path.write_bytes(content)
    assert Wire(site).verdict(*PAY_250) == "approval"
    line = next(content for path, content in kept.items() if path.parent.name == "approvals")
    (site.state / "approvals" / f"{site.pending()[0][0]}.json").write_bytes(line)
    assert wire.verdict(*PAY_250) == "approval"


def test_an_approval_does_not_carry_to_another_directory(site, wire):
    site.approve()
    first, site.state = site.state, site.folder / "second"
    other = Wire(site)
    for name in ("pending", "approvals"):
        (first / name).rename(site.state / name)
    assert other.verdict(*PAY_250) == "approval"


def test_deleting_the_request_withdraws_its_approval(site, wire):
    (site.state / "pending" / f"{site.approve()}.json").unlink()
    assert wire.verdict(*PAY_250) == "approval"


@pytest.mark.parametrize(
    ("answer", "verdict"), [("y\n", "allow"), ("n\n", "approval"), ("", "approval")]
)
def test_approve_asks(site, wire, monkeypatch, answer, verdict):
    monkeypatch.setattr("sys.stdin", io.StringIO(answer))
    assert approve(site).status == (0 if verdict == "allow" else 2)
    assert wire.verdict(*PAY_250) == verdict


def test_the_whole_call_is_shown_escaped(site):
    command = "rm \x1b[2K\r\u202e\x7f" + "x" * 5000 + " the-end"
    Wire(site).call("bash", {"command": command})
    assert len(site.pending()) == 1
    assert all(field.isprintable() for field in site.pending()[0])
    shown = approve(site, "--yes").out
    assert shown.replace("\n", "").isprintable()
    assert shown.isascii()
    assert " the-end" in shown


@pytest.mark.parametrize(
    ("old", "new", "words"), [("250", "5", "was changed"), ("{", "", "damaged")]
)
def test_an_edited_request_is_not_signed(site, wire, old, new, words):
    (path,) = (site.state / "pending").iterdir()
    path.write_text(path.read_text().replace(old, new))
    done = ix("approve", path.stem, "--state", site.state, "--key", site.key, "--yes")
    assert (done.status, words in done.err) == (2, True)
    assert not (site.state / "approvals").exists()


def test_only_an_approvers_key_signs(site, wire):
    create_key(site.folder / "stranger.key")
    done = approve(site, "--yes", key=site.folder / "stranger.key")
    assert (done.status, "not the key of an approver" in done.err) == (2, True)


@pytest.mark.parametrize(("id", "words"), [("../x", "not a request id"), ("0" * 32, "no request")])
def test_an_unknown_request(site, wire, id, words):
    done = ix("approve", id, "--state", site.state, "--key", site.key, "--yes")
    assert (done.status, words in done.err) == (2, True)


@pytest.mark.parametrize("ttl", ["-1", "nan", "inf"])
def test_an_approval_must_expire(site, wire, ttl):
    assert approve(site, "--yes", f"--ttl={ttl}").status == 2
