import hashlib
import json
import os
import shutil
import stat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ifixai import UsageError, keys, manifest, read_run
from ifixai.manifest import _chain, _lines, _reader
from tests.support import cli, shared
from tests.support.toy import command, records

KEY, OTHER_KEY = (keys.PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (1, 2))


def write_run(folder, seal=True):
    with manifest.Writer(folder, KEY) as writer, writer.locked():
        writer.start({"targets": ["a"]})
        writer.append("note", {"text": "café \u2028 ✓"}, {"request": b"ask", "response": b"told"})
        writer.append("note", {"status": "FAIL"})
        if seal:
            writer.seal("FAIL")
    return folder


def lines_of(folder):
    return [line + b"\n" for line in (folder / "manifest.jsonl").read_bytes().split(b"\n")[:-1]]


def outcome(folder, trusted=None):
    """Checking the last signature alone must come to the same conclusion as checking all."""
    full = manifest.verify(folder, trusted).to_json()
    assert manifest.verify(folder, trusted, every_signature=False).to_json() == full
    return tuple(full.get(name) for name in ("status", "reason", "line"))


def signed(payload, key=KEY):
    signature = manifest.sign(payload, key, _lines.RECORD_TYPE)
    return b'{"sig":"%b","record":%b}\n' % (signature.hex().encode(), payload)


def following(line, **changes):
    seq = json.loads(line)["record"]["seq"] + 1
    prev = hashlib.sha256(line).hexdigest()
    record = {"seq": seq, "prev": prev, "time": "", "type": "note", "body": {}, "blobs": {}}
    return json.dumps(record | changes).encode()


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run")


def test_a_line_is_the_frame_around_a_dsse_signed_record(run):
    lines = lines_of(run)
    for seq, line in enumerate(lines):
        payload = line[147:-2]
        assert line[:8] + line[136:147] + line[-2:] == b'{"sig":"","record":}\n'
        encoding = b"DSSEv1 37 application/vnd.ifixai.record.v1+json %d " % len(payload)
        KEY.public_key().verify(bytes.fromhex(line[8:136].decode()), encoding + payload)
        record = json.loads(payload)
        assert list(record) == ["seq", "prev", "time", "type", "body", "blobs"]
        assert record["seq"] == seq
        assert record["prev"] == (hashlib.sha256(lines[seq - 1]).hexdigest() if seq else "0" * 64)
    assert manifest.verify(run).to_json() == {
        "status": "valid",
        "origin_checked": False,
        "head": hashlib.sha256(lines[-1]).hexdigest(),
    }
    assert stat.S_IMODE(run.stat().st_mode) == 0o700
    assert (run / ".gitattributes").read_text() == "/manifest.jsonl -text\n/blobs/* -text\n"


def test_we_agree_with_every_shared_vector():
    vectors = shared("manifest/vectors")
    expected = json.loads((vectors / "expected.json").read_text())
    assert len(expected) > 20
    for name, case in expected.items():
        for side, flags in (("without_key", []), ("with_key", ["--key", vectors / "signer.pub"])):
            ended = command("verify", vectors / name, "--json", *flags)
            assert ended.json == case[side], name
            assert ended.code == {"valid": 0, "invalid": 1, "unsealed": 3}[case[side]["status"]]
            assert command("report", vectors / name, *flags).code == ended.code, name


def test_the_independent_verifier_accepts_what_we_write(run):
    theirs = cli("python", shared("manifest/verify_manifest.py"), run)
    assert json.loads(theirs.stdout) == manifest.verify(run).to_json()


@st.composite
def tampered(draw, lines):
    whole, copy = b"".join(lines), list(lines)
    at, index = draw(st.integers(0, len(whole) - 1)), draw(st.integers(0, len(lines) - 1))
    kind = draw(st.sampled_from(["flip", "insert", "delete", "cut", "drop", "repeat", "shuffle"]))
    if kind == "flip":
        return whole[:at] + bytes([whole[at] ^ draw(st.integers(1, 255))]) + whole[at + 1 :]
    if kind == "insert":
        return whole[:at] + draw(st.binary(min_size=1, max_size=3)) + whole[at:]
    if kind in ("delete", "cut"):
        return whole[:at] + (whole[at + 1 :] if kind == "delete" else b"")
    if kind == "shuffle":
        return b"".join(draw(st.permutations(lines).filter(lambda order: order != lines)))
    copy[index : index + 1] = [] if kind == "drop" else [lines[index]] * 2
    return b"".join(copy)


def test_no_edit_removal_reordering_or_cut_is_valid(run):
    @settings(max_examples=400)
    @given(tampered(lines_of(run)))
    def check(content):
        (run / "manifest.jsonl").write_bytes(content)
        assert outcome(run)[0] != "valid"

    check()


@pytest.mark.parametrize(
    ("forge", "rule"),
    [
        (lambda last: signed(following(last))[:-1], "torn"),
        (lambda last: signed(following(last))[:-1] + b"\r\n", "framing"),
        (lambda last: b" " + signed(following(last)), "framing"),
        (lambda last: signed(b'{"seq":3,' + following(last)[1:]), "json"),
        (lambda last: signed(following(last, body={"x": float("nan")})), "json"),
        (lambda last: signed(b'{"a":' + b"[" * 200_000 + b"}"), "json"),
        (lambda last: signed(b'{"a":"\xff"}'), "json"),
        (lambda last: signed(following(last, extra=1)), "fields"),
        (lambda last: signed(following(last, seq=3.0)), "fields"),
        (lambda last: signed(following(last, blobs={"a": "../manifest.jsonl"})), "fields"),
        (lambda last: signed(following(last, blobs={"a": "0" * 65})), "fields"),
        (lambda last: signed(following(last, blobs={"a": 1})), "fields"),
        (lambda last: signed(following(last, type="run", body={"key": "0" * 64})), "start"),
        (lambda last: signed(following(last), OTHER_KEY), "signature"),
        (lambda last: signed(following(last, seq=4)), "chain"),
        (lambda last: signed(following(last, prev="0" * 64)), "chain"),
        (lambda last: signed(following(last, blobs={"a": "0" * 64})), "blob-missing"),
    ],
)
def test_each_rule_is_named_with_its_line(tmp_path, forge, rule):
    run = write_run(tmp_path, seal=False)
    assert outcome(run) == ("unsealed", "no-seal", 4)
    line = forge(lines_of(run)[-1])
    with (run / "manifest.jsonl").open("ab") as file:
        file.write(line)
    assert outcome(run) == ("unsealed" if rule == "torn" else "invalid", rule, 4)


@pytest.mark.parametrize("changes", [{"type": "note"}, {"body": {}}, {"body": {"key": "ab"}}])
def test_the_first_record_is_a_run_with_a_key(run, changes):
    first = json.loads(lines_of(run)[0])["record"]
    (run / "manifest.jsonl").write_bytes(signed(json.dumps(first | changes).encode()))
    assert outcome(run) == outcome(run, KEY.public_key()) == ("invalid", "start", 1)


def test_an_empty_manifest_is_unsealed_with_or_without_a_key(run):
    (run / "manifest.jsonl").write_bytes(b"")
    assert outcome(run) == outcome(run, KEY.public_key()) == ("unsealed", "no-seal", 1)


def test_nothing_may_follow_the_seal(run):
    extra = signed(following(lines_of(run)[-1]))
    with (run / "manifest.jsonl").open("ab") as file:
        file.write(extra)
    assert outcome(run) == ("invalid", "after-seal", 5)


def test_only_the_trusted_key_checks_the_origin(run):
    assert manifest.verify(run, KEY.public_key()).origin_checked
    assert outcome(run, OTHER_KEY.public_key()) == ("invalid", "key", 1)


def test_a_changed_blob_is_caught_when_verifying_and_when_reading(run):
    digest = hashlib.sha256(b"told").hexdigest()
    assert manifest.read_blob(run, digest) == b"told"
    (run / "blobs" / digest).write_bytes(b"lied")
    assert outcome(run) == ("invalid", "blob-digest", 2)
    with pytest.raises(manifest.BrokenRule, match="blob-digest"):
        manifest.read_blob(run, digest)
    with pytest.raises(manifest.BrokenRule, match="blob-missing"):
        manifest.read_blob(run, "../manifest.jsonl")
    with pytest.raises(manifest.BrokenRule, match="blob-missing"):
        manifest.read_blob(run, "0" * 64)
    with pytest.raises(manifest.BrokenRule, match=r"^line 2: a blob"):
        read_run(run)


def test_a_line_past_the_limit_is_refused(run, monkeypatch):
    longest = max(map(len, lines_of(run)))
    for limit, status in ((longest, "valid"), (longest - 1, "invalid")):
        for module in (_chain, _reader):
            monkeypatch.setattr(module, "LONGEST_LINE", limit)
        assert outcome(run)[0] == status
    assert outcome(run)[1] == "too-long"


def test_values_that_other_readers_would_mangle_are_written_as_text(tmp_path):
    body = {"x": [float("nan"), -float("inf"), 2**53, 2**53 + 1, "\ud83d"], 1: 0, "1": True}
    with manifest.Writer(tmp_path, KEY) as writer, writer.locked():
        writer.start({"odd": body, "keys": {"\ud83d": 1, "?": 2}})
        writer.seal("PASS")
    stored = records(tmp_path)[0]["body"]
    assert stored["odd"] == {"x": ["NaN", "-Infinity", 2**53, str(2**53 + 1), "?"], "1": True}
    assert outcome(tmp_path)[0] == "valid"


def test_a_torn_tail_is_cut_and_noted_before_the_next_record(tmp_path):
    run = write_run(tmp_path, seal=False)
    with (run / "manifest.jsonl").open("ab") as file:
        file.write(b'{"sig":"ab')
    with manifest.Writer(run, KEY) as writer, writer.locked():
        writer.seal("PASS")
    assert [r["body"] for r in records(run)[3:]] == [{"dropped_bytes": 10}, {"status": "PASS"}]
    assert outcome(run)[0] == "valid"


def test_writers_that_share_a_folder_see_each_others_records(tmp_path):
    seen = []
    with (
        manifest.Writer(tmp_path, KEY, lambda record: seen.append(record.type)) as first,
        manifest.Writer(tmp_path, KEY) as second,
    ):
        with first.locked():
            first.start({})
            with pytest.raises(UsageError, match="Another process"), second.locked(wait=False):
                pass
        with second.locked():
            second.append("theirs", {})
        with first.locked():
            first.seal("PASS")
    assert seen == ["run", "theirs", "seal"]
    assert outcome(tmp_path)[0] == "valid"


def test_a_writer_refuses_what_is_invalid_sealed_or_another_keys(tmp_path, run):
    with manifest.Writer(run, KEY) as writer, writer.locked(), pytest.raises(ValueError):
        writer.append("note", {})
    unsealed = write_run(tmp_path / "unsealed", seal=False)
    refused = pytest.raises(manifest.BrokenRule, match="another key")
    with manifest.Writer(unsealed, OTHER_KEY) as writer, refused, writer.locked():
        pass
    with manifest.Writer(unsealed, KEY) as writer:
        with writer.locked():
            pass
        os.truncate(unsealed / "manifest.jsonl", 10)
        with pytest.raises(manifest.BrokenRule, match="chain"), writer.locked():
            pass


def test_a_signed_line_opens_only_under_its_key_and_media_type():
    line = manifest.sign_line({"a": 1}, KEY, "application/x-one")
    assert manifest.open_line(line, KEY.public_key(), "application/x-one") == {"a": 1}
    for key, media_type in ((OTHER_KEY, "application/x-one"), (KEY, "application/x-two")):
        with pytest.raises(manifest.BrokenRule, match="signature"):
            manifest.open_line(line, key.public_key(), media_type)


def test_a_sound_manifest_with_an_odd_body_is_refused_with_its_line(tmp_path):
    with manifest.Writer(tmp_path, KEY) as writer, writer.locked():
        writer.start({})
        writer.append("result", {"inspection": "A001", "subjects": [], "status": "GREAT"})
        writer.seal("PASS")
    with pytest.raises(UsageError, match="line 2"):
        read_run(tmp_path)


def test_a_planned_inspection_without_a_result_is_an_error_whatever_the_seal_says(tmp_path):
    with manifest.Writer(tmp_path, KEY) as writer, writer.locked():
        writer.start({})
        writer.append("subject", {"name": "a", "kind": "toy", "inspections": ["A001", "A002"]})
        writer.append("result", {"inspection": "A001", "subjects": ["a"], "status": "PASS"})
        assert read_run(tmp_path).status == "NOT_CHECKED"
        writer.seal("PASS")
    run = read_run(tmp_path)
    assert (run.status, [result.status for result in run.results]) == ("ERROR", ["PASS", "ERROR"])


def test_verify_says_plainly_when_the_origin_is_not_checked(run, tmp_path):
    (tmp_path / "k.pub").write_text("\ufeff" + keys.key_text(KEY.public_key()) + "\r\n")
    assert "origin not checked" in command("verify", run).out
    assert "origin not checked" not in command("verify", run, "--key", tmp_path / "k.pub").out
    shutil.rmtree(run)
    ended = command("verify", run)
    assert ended.code == 4 and "not a run folder" in ended.err
