import base64
import hashlib
import json
from dataclasses import replace

import pytest
from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import VerificationError
from securesystemslib.signer import SSlibKey

from ifixai import NOT_CHECKED, UsageError, keys
from tests.support.reports import CUT, log, mixed, one_log, render, result, run_of


@pytest.fixture
def signed(tmp_path):
    """Makes a run the user's own."""
    (tmp_path / "manifest.jsonl").write_bytes(b"the manifest\n")
    key = keys.key_text(keys.signing_key().public_key())
    return lambda run: replace(run, folder=tmp_path, key=key)


def verify(envelope, key):
    public = key.public_key()
    trusted = SSlibKey.from_crypto(public, keyid=envelope["signatures"][0]["keyid"])
    Envelope.from_dict(json.loads(json.dumps(envelope))).verify([trusted], 1)


def statement(run):
    return json.loads(base64.b64decode(json.loads(render("intoto", run))["payload"]))


def test_securesystemslib_accepts_it_but_not_an_edit_or_another_key(signed):
    envelope = json.loads(render("intoto", signed(mixed())))
    verify(envelope, keys.signing_key())
    assert envelope["signatures"][0]["keyid"] == keys.key_id(keys.signing_key().public_key())
    edited = base64.b64decode(envelope["payload"]).replace(b"FAILED", b"PASSED")
    with pytest.raises(VerificationError):
        verify(envelope | {"payload": base64.b64encode(edited).decode()}, keys.signing_key())
    with pytest.raises(VerificationError):
        verify(envelope, keys.PrivateKey.generate())


def test_ids_are_listed_by_their_worst_status(signed):
    said = statement(signed(mixed()))
    digest = {"sha256": hashlib.sha256(b"the manifest\n").hexdigest()}
    assert said["predicate"] == {
        "result": "FAILED",
        "configuration": [{"name": "manifest.jsonl", "digest": digest}],
        "passedTests": ["FAB002"],
        "warnedTests": ["MET003", "OUT001", "REG003"],
        "failedTests": ["ACME001", "CON002", "MAN005"],
    }
    names = [subject["name"] for subject in said["subject"]]
    assert names == ["manifest.jsonl", "a.eval", "b.eval", "agent.ix"]


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (run_of([log("a")], [result(CUT, "a")]), "PASSED"),
        (one_log(), "WARNED"),
        (run_of([log("a")], [result(CUT, "a", NOT_CHECKED, reason="empty")]), "FAILED"),
    ],
)
def test_the_result_follows_the_verdict(signed, run, expected):
    assert statement(signed(run))["predicate"]["result"] == expected


def test_only_the_signer_of_a_sealed_run_can_attest(signed, tmp_path):
    run = signed(one_log())
    keys.create_key(tmp_path / "other.key")
    with pytest.raises(UsageError, match="did not sign this run"):
        render("intoto", run, signing_key=tmp_path / "other.key")
    with pytest.raises(UsageError, match="sealed"):
        render("intoto", replace(run, sealed=False))


def test_a_missing_key_is_not_made_up():
    with pytest.raises(UsageError, match="--signing-key"):
        render("intoto", one_log())
    assert not keys.default_key_path().exists()


def test_every_file_of_a_subject_is_attested_once(signed):
    files = {"job/result.json": "11" * 32, "job/trial.json": "22" * 32}
    subjects = [replace(log(name), files=files) for name in ("job#a", "job#b")]
    run = signed(run_of(subjects, [result(CUT, "job#a")]))
    attested = [(each["name"], each["digest"]["sha256"]) for each in statement(run)["subject"][1:]]
    assert attested == list(files.items())
    assert json.loads(render("json", run))["subjects"][1]["files"] == files
